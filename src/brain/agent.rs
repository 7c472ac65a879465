//! The agent's own state, which every stage can read.

use crate::base::{ActorId, AtomRect, Atoms, Facing, Point, Ticks};
use crate::body::{Body, Physics};
use crate::combat::{WeaponState, Weapons};
use crate::terrain::{Space, Terrain};

/// 2³² divided by the golden ratio: the multiplier of Fibonacci hashing.
const FIBONACCI_MULTIPLIER: u32 = 0x9e37_79b9;

/// The data that an agent can use without perceiving it: its own state, the terrain and the tick.
#[derive(Clone, Copy)]
pub struct AgentContext<'a> {
    /// The agent's id.
    pub id: ActorId,
    /// The agent's position and velocity.
    pub body: &'a Body,
    /// The agent's size and movement parameters.
    pub physics: &'a Physics,
    /// The direction that the agent faces.
    pub facing: Facing,
    /// The weapons of the agent's kind.
    pub weapons: &'a Weapons,
    /// The agent's weapon timers and mana.
    pub weapon_state: &'a WeaponState,
    /// The level's terrain.
    pub terrain: &'a Terrain,
    /// The current tick.
    pub now: Ticks,
}

impl<'a> AgentContext<'a> {
    /// Returns the atoms that the agent's body covers.
    pub fn rect(&self) -> AtomRect {
        self.physics.size().at(self.body.at)
    }

    /// Returns the origin of the agent's sight rays.
    pub fn eye_position(&self) -> Point {
        compute_head_position(self.rect())
    }

    /// Returns the terrain's collision view for the agent's collider.
    #[inline]
    pub fn space(&self) -> Space<'a> {
        self.terrain.space(self.physics.hull())
    }

    /// Returns the foot position at which a walk from `start` toward `target_column` ends: at that
    /// column, or at the first wall or ledge.
    pub fn find_walk_limit(&self, start: Point, target_column: Atoms) -> Point {
        let step_height = self.physics.step_height;
        self.space().walk_to_column(start, target_column, step_height).last().unwrap_or(start)
    }

    /// Returns a value in `0..span` that depends only on the agent's id, or 0 if that range is
    /// empty. Consecutive ids get values that are far apart.
    pub(super) fn hash_id_into(&self, span: i32) -> i32 {
        let hash = self.id.0.wrapping_mul(FIBONACCI_MULTIPLIER);
        ((u64::from(hash) * span.max(0) as u64) >> u32::BITS) as i32
    }
}

/// Returns the centre of the top quarter of `body_rect`.
pub(crate) fn compute_head_position(body_rect: AtomRect) -> Point {
    Point::new(body_rect.centre().x, body_rect.top + body_rect.height() / 8)
}
