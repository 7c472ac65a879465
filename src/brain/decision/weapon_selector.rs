//! Selects the weapon with which an agent attacks its target.

use serde::{Deserialize, Serialize};

use super::config::Tactics;
use super::input::DecisionInput;
use crate::base::{AtomRect, Ticks, WeaponId};
use crate::brain::agent::AgentContext;
use crate::brain::firing::aim_solver::solve_aim;
use crate::brain::firing::block_reason::FireBlockReason;
use crate::brain::memory::state::Memory;
use crate::brain::memory::tracked_target::TrackedTarget;
use crate::combat::{Weapon, WeaponAction, WeaponRange};

/// The interval between selections. Each selection simulates trajectories, which is expensive.
const SELECTION_INTERVAL: Ticks = Ticks(6);
/// The interval while the agent waits for an attack token. Most agents in a large group are
/// waiting, and the firing stage checks each shot again when the token is granted.
const WAITING_SELECTION_INTERVAL: Ticks = Ticks(18);
/// The time for which other weapons are preferred after a weapon is denied an attack token.
const TOKEN_DENIAL_DURATION: Ticks = Ticks(30);

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
struct TokenDenial {
    weapon: WeaponId,
    end_tick: Ticks,
}

/// Caches the best weapon that can hit the target from the agent's position.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub(super) struct WeaponSelector {
    selected_weapon: Option<WeaponId>,
    next_selection_tick: Ticks,
    token_denial: Option<TokenDenial>,
}

impl WeaponSelector {
    pub fn selected_weapon(&self) -> Option<WeaponId> {
        self.selected_weapon
    }

    /// Clears the selection as soon as the target is hidden or out of range, and otherwise repeats
    /// the selection when it is due.
    pub fn update(&mut self, agent: &AgentContext, input: &DecisionInput, is_chasing: bool) {
        let Some(target) = input.memory.contact().filter(|target| target.is_in_view) else {
            *self = Self::default();
            return;
        };
        if let Some(FireBlockReason::NoToken(weapon)) = input.fire_block_reason {
            let end_tick = agent.now + TOKEN_DENIAL_DURATION;
            self.token_denial = Some(TokenDenial { weapon, end_tick });
        }
        // A strike is never cancelled once its wind-up has started.
        let winding_weapon = agent.weapon_state.winding().map(|(id, _)| id);
        if winding_weapon.and_then(|id| agent.weapons.get(id)).is_some_and(Weapon::is_strike) {
            self.selected_weapon = winding_weapon;
            return;
        }

        let mut candidates = agent
            .weapons
            .iter()
            .filter(|(_, weapon)| is_candidate(agent, input.tactics, weapon, target, is_chasing))
            .peekable();
        if candidates.peek().is_none() {
            self.selected_weapon = None;
            return;
        }
        if agent.now < self.next_selection_tick {
            return;
        }

        let horizontal_distance = (target.last_sighting.at.x - agent.body.at.x).abs();
        let denied_weapon = self
            .token_denial
            .filter(|denial| agent.now < denial.end_tick)
            .map(|denial| denial.weapon);
        self.selected_weapon = candidates
            .filter(|(_, weapon)| is_effective(agent, input.memory, weapon, target))
            .min_by_key(|&(id, weapon)| {
                let is_other_weapon = Some(id) != winding_weapon;
                let is_too_close = horizontal_distance < weapon.min_range;
                let is_unready = !agent.weapon_state.is_ready(agent.weapons, id, agent.now);
                let was_denied = Some(id) == denied_weapon;
                (is_other_weapon, is_too_close, is_unready, was_denied, weapon.range.x)
            })
            .map(|(id, _)| id);

        let is_waiting = denied_weapon.is_some() && self.selected_weapon == denied_weapon;
        let interval = if is_waiting { WAITING_SELECTION_INTERVAL } else { SELECTION_INTERVAL };
        self.next_selection_tick = agent.now + interval;
    }

    pub fn remap_weapons(&mut self, map_weapon: impl Fn(WeaponId) -> Option<WeaponId>) {
        self.selected_weapon = self.selected_weapon.and_then(&map_weapon);
        self.token_denial = self
            .token_denial
            .and_then(|denial| Some(TokenDenial { weapon: map_weapon(denial.weapon)?, ..denial }));
    }
}

/// Returns whether `weapon` passes the cheap tests: mana, weapon type and range.
fn is_candidate(
    agent: &AgentContext,
    tactics: &Tactics,
    weapon: &Weapon,
    target: &TrackedTarget,
    is_chasing: bool,
) -> bool {
    if !agent.weapon_state.can_afford(weapon) {
        return false;
    }
    match weapon.action {
        // The weapon is used on a corpse, so the distance to the target is irrelevant.
        WeaponAction::Revive => true,
        WeaponAction::Contact { .. } | WeaponAction::Sweep(_) | WeaponAction::Dig { .. } => false,
        _ => {
            let range = if is_chasing {
                compute_approach_range(agent, tactics, weapon)
            } else {
                weapon.range
            };
            range.compute_bounds(agent.rect()).overlaps(predict_target_rect(agent, weapon, target))
        }
    }
}

/// Returns the range at which a chasing agent stops to attack.
///
/// It is 10% below the weapon's range, as hysteresis. A weapon that requires standing still loses
/// up to 25% more, by a different amount for each agent, so that shooters stop at different
/// columns.
fn compute_approach_range(agent: &AgentContext, tactics: &Tactics, weapon: &Weapon) -> WeaponRange {
    let WeaponRange { x, y } = weapon.range;
    let agent_offset = if weapon.requires_standing_still() {
        agent.hash_id_into(2 * tactics.spread).min(x / 4)
    } else {
        0
    };
    WeaponRange { x: x - x / 10 - agent_offset, y: y - y / 10 }
}

/// Returns whether using `weapon` now would summon a minion, revive a corpse or hit `target`.
fn is_effective(
    agent: &AgentContext,
    memory: &Memory,
    weapon: &Weapon,
    target: &TrackedTarget,
) -> bool {
    match &weapon.action {
        WeaponAction::Summon(summons) => agent.weapon_state.minion_count < summons.cap,
        WeaponAction::Revive => memory.revivable_corpse.is_some(),
        _ => solve_aim(agent, weapon, predict_target_rect(agent, weapon, target)).is_some(),
    }
}

/// Returns the rect to test `weapon` against. For a strike this is the target's rect at the end of
/// the wind-up, so that the strike is timed to hit a target as it lands.
fn predict_target_rect(agent: &AgentContext, weapon: &Weapon, target: &TrackedTarget) -> AtomRect {
    if weapon.is_strike() {
        target.predict_rect(agent.now + weapon.wind_up, agent.physics)
    } else {
        target.last_sighting.rect()
    }
}
