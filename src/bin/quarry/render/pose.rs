//! Selects the animation pose of an actor or a corpse.

use quarry2d::base::{Atoms, Ticks};
use quarry2d::brain::State;
use quarry2d::combat::Corpse;
use quarry2d::sim::Actor;

/// The time for which the attack pose or the hit flash is shown.
pub const IMPACT_DURATION: Ticks = Ticks(8);

const RUN_CYCLE: [Pose; 4] =
    [Pose::RunExtended, Pose::RunPassing, Pose::RunTucked, Pose::RunPassing];
/// The run cycle advances by distance, so that it matches any speed.
const RUN_FRAME_DISTANCE: Atoms = 5;
const DEATH_SEQUENCE: [Pose; 3] = [Pose::HitFlash, Pose::Stunned, Pose::Collapsing];

const DEATH_FRAME_TICKS: u32 = 6;
const WIND_UP_FRAME_TICKS: u32 = 4;
const CLIMB_FRAME_TICKS: u32 = 6;
const TAUNT_FRAME_TICKS: u32 = 12;
const IDLE_FRAME_TICKS: u32 = 36;
/// The phase offset per actor id, which keeps a group from animating in unison.
const PHASE_OFFSET_TICKS: u32 = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pose {
    Idle,
    IdleExhale,
    RunExtended,
    RunPassing,
    RunTucked,
    Rising,
    Falling,
    WindUp,
    WindUpLeaning,
    Attack,
    HitFlash,
    Stunned,
    Collapsing,
    Corpse,
}

impl Pose {
    /// All poses in declaration order, so that `pose as usize` is an index into this array.
    pub const ALL: [Self; 14] = [
        Self::Idle,
        Self::IdleExhale,
        Self::RunExtended,
        Self::RunPassing,
        Self::RunTucked,
        Self::Rising,
        Self::Falling,
        Self::WindUp,
        Self::WindUpLeaning,
        Self::Attack,
        Self::HitFlash,
        Self::Stunned,
        Self::Collapsing,
        Self::Corpse,
    ];

    /// Never returns [`Self::HitFlash`], which depends on events and not on the actor's state.
    pub fn from_actor(actor: Actor, now: Ticks) -> Self {
        let body = actor.body;
        let phase = now.0 + PHASE_OFFSET_TICKS * actor.identity.id.0;
        let alternate_poses = |frame_ticks: u32, first, second| {
            if (phase / frame_ticks).is_multiple_of(2) { first } else { second }
        };
        let has_just_attacked =
            actor.arsenal.last_attack_tick().is_some_and(|tick| now.since(tick) < IMPACT_DURATION);

        if actor.condition.is_reeling() {
            Self::Stunned
        } else if body.is_dashing() || has_just_attacked {
            Self::Attack
        } else if actor.arsenal.winding().is_some() {
            alternate_poses(WIND_UP_FRAME_TICKS, Self::WindUp, Self::WindUpLeaning)
        } else if body.is_climbing_or_flying {
            alternate_poses(CLIMB_FRAME_TICKS, Self::RunExtended, Self::RunTucked)
        } else if !body.grounded {
            if body.velocity.y.0 < 0 { Self::Rising } else { Self::Falling }
        } else if !body.is_still() {
            let frame_number = body.at.x.div_euclid(RUN_FRAME_DISTANCE);
            RUN_CYCLE[frame_number.rem_euclid(RUN_CYCLE.len() as i32) as usize]
        } else if actor.decision.state == State::Taunt {
            alternate_poses(TAUNT_FRAME_TICKS, Self::Idle, Self::WindUp)
        } else {
            alternate_poses(IDLE_FRAME_TICKS, Self::Idle, Self::IdleExhale)
        }
    }

    pub fn from_corpse(corpse: &Corpse, now: Ticks) -> Self {
        let index = now.since(corpse.died_at).0 / DEATH_FRAME_TICKS;
        DEATH_SEQUENCE.get(index as usize).copied().unwrap_or(Self::Corpse)
    }
}
