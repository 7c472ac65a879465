//! The systems of a tick. `sim/schedule.rs` lists them in execution order.
//!
//! Each file defines its systems and the resources that they own. A queue belongs to the file that
//! drains it.
//!
//! Query iteration order changes after a despawn or a restore. A system whose result depends on the
//! order must therefore sort its actors, or its events, by actor id.

pub(super) mod agent;
pub(super) mod attack_tokens;
pub(super) mod bodies;
pub(super) mod broad_phase;
pub(super) mod charges;
pub(super) mod clock;
pub(super) mod damage;
pub(super) mod death;
pub(super) mod decision;
pub(super) mod firing;
pub(super) mod firing_positions;
pub(super) mod game_damage;
pub(super) mod hazards;
pub(super) mod hit_reactions;
pub(super) mod memory;
pub(super) mod movement;
pub(super) mod noise;
pub(super) mod perception;
pub(super) mod projectiles;
pub(super) mod pruning;
pub(super) mod script;
pub(super) mod sleep;
pub(super) mod summon;
pub(super) mod terrain;
pub(super) mod triggers;
pub(super) mod weapons;
pub(super) mod win_condition;
