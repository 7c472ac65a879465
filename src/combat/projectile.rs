//! Projectile motion, and collision with terrain, actors and other projectiles.

use serde::{Deserialize, Serialize};

use super::broad_phase::{BroadPhase, Hitbox};
use super::damage::Attack;
use super::team::TeamId;
use super::weapon::ballistics::Ballistics;
use crate::base::save_format::{SaveError, validate_position, validate_vector};
use crate::base::{ActorId, AtomRect, Atoms, Fixed, FixedVec2, Point, Ticks};
use crate::terrain::{Layer, Terrain};

/// 1,000 atoms per tick. Gravity stops at this speed, so that a long fall cannot overflow the
/// velocity. A beam can start faster.
const MAX_FALL_SPEED: Fixed = Fixed(1000 * Fixed::ATOM.0);
/// Allies within this distance of the shooter count as beside it, and its projectiles ignore them.
const FRIENDLY_FIRE_MARGIN: Atoms = 10;
/// An opposing projectile that passes within this distance destroys a fragile projectile.
const INTERCEPT_RADIUS: Atoms = 3;

/// The motion of a point under gravity.
///
/// Aiming and projectiles share this type, so a simulated shot matches the real one exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Trajectory {
    /// The current position, in atoms.
    #[serde(rename = "at")]
    pub position: Point,
    /// The velocity, in sub-atoms per tick.
    pub velocity: FixedVec2,
    /// The fractional part of the position.
    remainder: FixedVec2,
    /// The acceleration, in sub-atoms per tick squared.
    #[serde(rename = "pull")]
    gravity: Fixed,
    ticks_left: Ticks,
}

impl Trajectory {
    /// Creates a trajectory that leaves `origin` in the direction `aim`.
    pub(crate) fn new(ballistics: &Ballistics, origin: Point, aim: Point) -> Self {
        let gravity = ballistics.gravity_per_tick();
        let mut velocity = FixedVec2::from_direction(aim, ballistics.speed);
        // Subtracting half a tick of gravity puts each integrated position on the exact parabola.
        velocity.y += Fixed(-gravity.0 / 2);
        Self {
            position: origin,
            velocity,
            remainder: FixedVec2::default(),
            gravity,
            ticks_left: ballistics.lifetime,
        }
    }

    /// Advances by one tick, stopping at terrain. Returns the blocking atom, if there is one.
    fn advance(&mut self, terrain: &Terrain) -> Option<Point> {
        if self.velocity.y < MAX_FALL_SPEED {
            self.velocity.y = (self.velocity.y + self.gravity).min(MAX_FALL_SPEED);
        }
        self.remainder.x += self.velocity.x;
        self.remainder.y += self.velocity.y;
        self.ticks_left = self.ticks_left.since(Ticks(1));
        let displacement =
            Point::new(self.remainder.x.take_whole_atoms(), self.remainder.y.take_whole_atoms());
        let end = self.position + displacement;
        let hit = terrain.cast_ray(self.position, end, Layer::Bodies);
        self.position = hit.map_or(end, |hit| hit.last_free_position);
        hit.map(|hit| hit.position)
    }

    /// Returns whether the lifetime has elapsed, or the point is falling below the terrain's
    /// bounds.
    pub(crate) fn is_expired(&self, terrain: &Terrain) -> bool {
        let is_out_of_bounds =
            self.position.y > terrain.bounds().bottom && self.velocity.y > Fixed::ZERO;
        self.ticks_left == Ticks(0) || is_out_of_bounds
    }

    /// Simulates the trajectory until it hits terrain or expires, and yields the bounding rect of
    /// each tick's segment.
    pub(crate) fn simulate(mut self, terrain: &Terrain) -> impl Iterator<Item = AtomRect> {
        let mut is_finished = false;
        std::iter::from_fn(move || {
            if is_finished {
                return None;
            }
            let start = self.position;
            let terrain_hit = self.advance(terrain);
            is_finished = terrain_hit.is_some() || self.is_expired(terrain);
            Some(AtomRect::between(start, self.position))
        })
    }

    pub(crate) fn validate_saved(&self) -> Result<(), SaveError> {
        validate_position(self.position)?;
        validate_vector("velocity", self.velocity, 2000)?;
        validate_vector("pull", FixedVec2 { x: Fixed::ZERO, y: self.gravity }, 10)?;
        validate_vector("remainder", self.remainder, 1)
    }
}

/// A projectile in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Projectile {
    /// The projectile's position and velocity.
    #[serde(rename = "flight")]
    pub trajectory: Trajectory,
    /// The attack that fired the projectile.
    pub attack: Attack,
}

/// A projectile's collision with an actor or with terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Impact {
    pub position: Point,
    /// The actor that was hit, or `None` for terrain.
    pub victim: Option<ActorId>,
}

impl Projectile {
    /// Returns whether a projectile that `shooter` fires while standing at `origin` can hit `ally`.
    pub(crate) fn can_hit_ally(shooter: ActorId, origin: Point, ally: &Hitbox) -> bool {
        ally.actor != shooter
            && !ally.rect.grown(FRIENDLY_FIRE_MARGIN, FRIENDLY_FIRE_MARGIN).contains(origin)
    }

    /// Advances by one tick, and returns the first collision with terrain, `opponents` or `allies`.
    /// Pass `None` for `allies` to disable friendly fire.
    pub(crate) fn advance(
        &mut self,
        terrain: &Terrain,
        opponents: &BroadPhase,
        allies: Option<&BroadPhase>,
    ) -> Option<Impact> {
        let start = self.trajectory.position;
        let terrain_hit = self.trajectory.advance(terrain);
        let end = self.trajectory.position;
        let terrain_impact = terrain_hit.map(|position| Impact { position, victim: None });
        let started_inside_terrain = terrain_hit == Some(start);
        if started_inside_terrain {
            return terrain_impact;
        }

        let attack = self.attack;
        let ally_hit = allies.and_then(|allies| {
            allies.sweep_point(start, end, |ally| {
                Some(ally.actor) == attack.intended_target
                    || Self::can_hit_ally(attack.attacker, attack.origin, ally)
            })
        });
        let opponent_hit = opponents.sweep_point(start, end, |_| true);
        let nearest_hit = opponent_hit
            .into_iter()
            .chain(ally_hit)
            .min_by_key(|hit| hit.position.distance_squared(start));
        // The segment ends at the terrain, so any actor on it is hit first.
        match nearest_hit {
            Some(hit) => Some(Impact { position: hit.position, victim: Some(hit.actor) }),
            None => terrain_impact,
        }
    }

    /// Returns whether the two projectiles come within [`INTERCEPT_RADIUS`] during the next tick.
    fn will_intercept(&self, other: &Self) -> bool {
        let offset = other.trajectory.position - self.trajectory.position;
        let closing_velocity = Point::new(
            self.trajectory.velocity.x.whole() - other.trajectory.velocity.x.whole(),
            self.trajectory.velocity.y.whole() - other.trajectory.velocity.y.whole(),
        );
        let speed_squared = compute_dot_product(closing_velocity, closing_velocity);
        let projection = compute_dot_product(offset, closing_velocity);
        // The time of closest approach, as a fraction of the tick.
        let time = (projection / speed_squared.max(1.0)).clamp(0.0, 1.0);
        let min_distance_squared = compute_dot_product(offset, offset) - 2.0 * time * projection
            + time * time * speed_squared;
        min_distance_squared <= f64::from(INTERCEPT_RADIUS * INTERCEPT_RADIUS)
    }
}

fn compute_dot_product(first: Point, second: Point) -> f64 {
    f64::from(first.x) * f64::from(second.x) + f64::from(first.y) * f64::from(second.y)
}

/// Removes and returns the fragile projectiles that an opposing projectile intercepts during the
/// next tick.
pub(crate) fn remove_intercepted_projectiles(
    projectiles: &mut Vec<Projectile>,
    is_fragile: impl Fn(&Projectile) -> bool,
) -> Vec<Projectile> {
    let (player_projectiles, enemy_projectiles): (Vec<Projectile>, Vec<Projectile>) =
        projectiles.iter().partition(|projectile| projectile.attack.team == TeamId::Players);
    let is_intercepted = |projectile: &Projectile| {
        let opposing_projectiles = match projectile.attack.team {
            TeamId::Players => &enemy_projectiles,
            TeamId::Enemies => &player_projectiles,
        };
        opposing_projectiles.iter().any(|other| projectile.will_intercept(other))
    };
    projectiles
        .extract_if(.., |projectile| is_fragile(projectile) && is_intercepted(projectile))
        .collect()
}
