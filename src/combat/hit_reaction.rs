//! Hit reactions, and the other temporary effects that damage has on an actor.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::validation::{MAX_SECONDS, define_limits, deserialize_seconds, validate_value};
use crate::base::{
    Facing, Fixed, FixedVec2, Point, SeededRng, TICKS_PER_SECOND, Ticks, ValueError,
};
use crate::body::Body;

/// An effect of a hit besides its damage, ordered from weakest to strongest. Every reaction except
/// `Twitch` locks the victim's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HitReaction {
    /// The victim's maximum miss rises to the weapon's `aim.miss_limit`.
    Twitch,
    /// The victim loses its horizontal and upward velocity, even during a jump.
    Falter,
    /// The victim is pushed away horizontally.
    PushBack,
    /// The victim is launched away and upward at 45 degrees.
    KnockDown,
    /// The victim is stopped as by `Falter`, by default for longer.
    Stun,
    /// The victim is stopped as by `Falter`, and a finisher weapon kills it in one hit.
    Stagger,
}

impl HitReaction {
    fn get_default_duration(self) -> Ticks {
        Ticks::from_seconds(match self {
            Self::Twitch => 0.5,
            Self::Falter => 0.3,
            Self::PushBack => 0.4,
            Self::KnockDown => 1.0,
            Self::Stun => 2.0,
            Self::Stagger => 3.0,
        })
    }
}

/// A duration that is stored in ticks, and written in a level file as 0 to 3,600 seconds.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct DurationSeconds(#[serde(deserialize_with = "deserialize_seconds")] pub Ticks);

/// Hit reaction and armour settings: a kind's `pain` table. By default a kind has no reactions.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HitReactionConfig {
    /// The minimum damage in one hit that causes each reaction. The strongest eligible reaction
    /// applies.
    pub thresholds: BTreeMap<HitReaction, u32>,
    /// The probability that a hit can cause a reaction stronger than `Twitch`: 0 to 1.
    #[serde(deserialize_with = "deserialize_hit_reaction::chance")]
    pub chance: f64,
    /// Overrides of the reactions' default durations.
    pub times: BTreeMap<HitReaction, DurationSeconds>,
    /// The launch speed of `PushBack` and `KnockDown`: 0 to 6,000 atoms per second.
    #[serde(deserialize_with = "deserialize_hit_reaction::push")]
    pub push: Fixed,
    /// A hit that lowers health to this fraction of full health, or below, causes `Stagger`: 0 to
    /// 1.
    #[serde(deserialize_with = "deserialize_hit_reaction::stagger_below")]
    pub stagger_below: f64,
    /// The fraction of full health to which the victim heals when a `Stagger` expires: 0 to 1.
    #[serde(deserialize_with = "deserialize_hit_reaction::second_wind")]
    pub second_wind: f64,
    /// The probability that a reaction provokes an immediate counter-attack: 0 to 1.
    #[serde(deserialize_with = "deserialize_hit_reaction::counter")]
    pub counter: f64,
    /// The damage multiplier for a hit from the front: 0 to 100.
    #[serde(deserialize_with = "deserialize_hit_reaction::front")]
    pub front: f64,
    /// The damage multiplier for a hit from behind: 0 to 100.
    #[serde(deserialize_with = "deserialize_hit_reaction::back")]
    pub back: f64,
}

define_limits!(HitReactionConfig, mod deserialize_hit_reaction {
    chance: 0..=1,
    push: 0..=6000,
    stagger_below: 0..=1,
    second_wind: 0..=1,
    counter: 0..=1,
    front: 0..=100,
    back: 0..=100,
});

impl Default for HitReactionConfig {
    fn default() -> Self {
        Self {
            thresholds: BTreeMap::new(),
            chance: 1.0,
            times: BTreeMap::new(),
            push: Fixed::from_atoms_per_second(150.0),
            stagger_below: 0.0,
            second_wind: 0.0,
            counter: 0.0,
            front: 1.0,
            back: 1.0,
        }
    }
}

impl HitReactionConfig {
    /// Checks every value against the limit that it has in a level file.
    pub(crate) fn validate(&self) -> Result<(), ValueError> {
        for duration in self.times.values() {
            validate_value("times", duration.0, 0..=MAX_SECONDS)?;
        }
        self.validate_limits()
    }

    /// Applies the `front` or `back` multiplier to the `damage` of a hit that travels in
    /// `hit_direction`.
    pub(crate) fn scale_damage(
        &self,
        damage: i32,
        hit_direction: Facing,
        victim_facing: Facing,
    ) -> i32 {
        let multiplier = if hit_direction == victim_facing { self.back } else { self.front };
        (f64::from(damage) * multiplier).round() as i32
    }

    /// Returns the reaction to a hit of `damage`. `fraction_before` and `fraction_after` are the
    /// victim's fractions of full health before and after the hit.
    pub(crate) fn select_reaction(
        &self,
        damage: i32,
        fraction_before: f64,
        fraction_after: f64,
        rng: &mut SeededRng,
    ) -> Option<HitReaction> {
        if fraction_before > self.stagger_below && fraction_after <= self.stagger_below {
            return Some(HitReaction::Stagger);
        }
        let max_reaction =
            if rng.chance(self.chance) { HitReaction::Stagger } else { HitReaction::Twitch };
        self.thresholds
            .range(..=max_reaction)
            .rfind(|(_, threshold)| i64::from(damage) >= i64::from(**threshold))
            .map(|(reaction, _)| *reaction)
    }

    fn get_duration(&self, reaction: HitReaction) -> Ticks {
        self.times.get(&reaction).map_or(reaction.get_default_duration(), |duration| duration.0)
    }
}

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
struct ActiveReaction {
    reaction: HitReaction,
    end_tick: Ticks,
}

/// An actor's current hit reaction, invulnerability and related timers.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct StatusEffects {
    /// The generator for this actor's reactions, counter-attacks and drops.
    pub(crate) rng: SeededRng,
    /// The actor takes no damage before this tick.
    pub invulnerable_until: Ticks,
    /// The hazard damage that has not yet added up to a hit point, in sixtieths: 0 to 59.
    hazard_remainder: u8,
    /// Whether a counter-attack is pending, which gives the actor priority for attack tokens.
    pub is_provoked: bool,
    active_reaction: Option<ActiveReaction>,
}

impl StatusEffects {
    /// Creates a state with no active effect.
    pub(crate) fn new(rng: SeededRng) -> Self {
        Self {
            rng,
            invulnerable_until: Ticks(0),
            hazard_remainder: 0,
            is_provoked: false,
            active_reaction: None,
        }
    }

    /// Returns the active hit reaction.
    pub fn reaction(&self) -> Option<HitReaction> {
        self.active_reaction.map(|active| active.reaction)
    }

    /// Returns whether a hit reaction locks the actor's input.
    pub fn is_reeling(&self) -> bool {
        self.reaction() > Some(HitReaction::Twitch)
    }

    /// Starts `reaction` to a hit that travels in `hit_direction`, and applies its knockback to
    /// `body`. Returns `false` and does nothing during a stronger reaction or a stagger.
    pub(crate) fn start_reaction(
        &mut self,
        reaction: HitReaction,
        config: &HitReactionConfig,
        hit_direction: Facing,
        body: &mut Body,
        now: Ticks,
    ) -> bool {
        if self.reaction() > Some(reaction) || self.reaction() == Some(HitReaction::Stagger) {
            return false;
        }
        let end_tick = now + config.get_duration(reaction);
        self.active_reaction = Some(ActiveReaction { reaction, end_tick });

        let away = Point::new(2 * hit_direction.sign(), 0);
        let away_and_up = Point::new(away.x, -2);
        match reaction {
            HitReaction::Twitch => {}
            HitReaction::PushBack => {
                body.apply_knockback(FixedVec2::from_direction(away, config.push));
            }
            HitReaction::KnockDown => {
                body.apply_knockback(FixedVec2::from_direction(away_and_up, config.push));
            }
            HitReaction::Falter | HitReaction::Stun | HitReaction::Stagger => {
                let fall_speed = body.velocity.y.max(Fixed::ZERO);
                body.apply_knockback(FixedVec2 { x: Fixed::ZERO, y: fall_speed });
            }
        }
        true
    }

    /// Adds one tick of contact with a hazard of `damage_per_second`, and returns the whole hit
    /// points that are now due. The fraction carries over to the next contact.
    pub(crate) fn accumulate_hazard_damage(&mut self, damage_per_second: i32) -> i32 {
        let total = damage_per_second.max(0) as u32 + u32::from(self.hazard_remainder);
        self.hazard_remainder = (total % TICKS_PER_SECOND) as u8;
        (total / TICKS_PER_SECOND) as i32
    }

    /// Returns the active reaction if its duration has elapsed.
    pub(crate) fn get_expired_reaction(&self, now: Ticks) -> Option<HitReaction> {
        self.active_reaction.filter(|active| now >= active.end_tick).map(|active| active.reaction)
    }

    /// Removes and returns the active reaction if its duration has elapsed.
    pub(crate) fn take_expired_reaction(&mut self, now: Ticks) -> Option<HitReaction> {
        self.active_reaction.take_if(|active| now >= active.end_tick).map(|active| active.reaction)
    }
}
