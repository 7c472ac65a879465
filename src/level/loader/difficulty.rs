//! Applies the selected difficulty to a level's kinds and rules.

use std::sync::Arc;

use crate::base::Ticks;
use crate::base::validation::MAX_SECONDS;
use crate::combat::WeaponAction;
use crate::level::schema::LevelFile;
use crate::sim::Rules;

pub(super) const DEFAULT_DIFFICULTY: &str = "normal";

/// Scales the enemy kinds of `file` by its difficulty, and moves its tokens and factions into the
/// returned rules.
pub(super) fn apply_difficulty(file: &mut LevelFile) -> Rules {
    let name = file.difficulty.as_ref().map_or(DEFAULT_DIFFICULTY, |name| name.get_ref());
    let difficulty = file.difficulties.swap_remove(name).unwrap_or_default();
    let max_reaction = Ticks::from_seconds(MAX_SECONDS.into());
    for kind in file.kinds.values_mut().filter(|kind| !kind.player) {
        let reaction_ticks = f64::from(kind.memory.reaction.0) * difficulty.reaction_factor;
        kind.memory.reaction = Ticks(reaction_ticks.round() as u32).min(max_reaction);
        for weapon in kind.weapons.iter_mut() {
            weapon.aim.scale_miss(difficulty.miss_factor);
            if let WeaponAction::Projectile { ballistics, .. } = &mut weapon.action {
                ballistics.scale_speed(difficulty.projectile_speed_factor);
            }
        }
    }
    let mut tokens = std::mem::take(&mut file.tokens);
    for (token_name, token) in &mut tokens {
        token.count = difficulty.token_counts.get(token_name).copied();
    }
    Rules {
        tokens: Arc::new(tokens),
        factions: Arc::new(std::mem::take(&mut file.factions)),
        rise_after: (difficulty.rise_after > Ticks(0)).then_some(difficulty.rise_after),
        ..Rules::default()
    }
}
