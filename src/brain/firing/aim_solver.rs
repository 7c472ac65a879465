//! Finds the aim with which a weapon hits a target, by simulating the attack.

use crate::base::{AtomRect, Atoms, Fixed, Point};
use crate::body::Controls;
use crate::brain::agent::AgentContext;
use crate::brain::perception::sight::SightStimulus;
use crate::combat::{
    ArcHeight, Ballistics, BroadPhase, ChargeConfig, Projectile, Trajectory, Weapon, WeaponAction,
};
use crate::terrain::{Collider, Layer};

/// The multipliers tried on a requested miss, in order: the miss itself, its mirror image, then
/// smaller misses.
const MISS_SCALES: [f64; 5] = [1.0, -1.0, 0.5, -0.5, 0.0];
/// The number of fixed-point iterations between the flight time and the lead distance.
const LEAD_ITERATIONS: usize = 4;
/// The limit on the lead distance, in atoms. It keeps the predicted position from overflowing.
const MAX_LEAD_DISTANCE: f64 = 10_000.0;
/// The minimum clearance between a planned trajectory and an ally.
const ALLY_CLEARANCE: Atoms = 2;
/// The horizontal ally speed that the broad-phase query allows for, in atoms per tick.
const ASSUMED_ALLY_SPEED: Atoms = 2;

/// Returns the aim with which `weapon` hits a stationary target that covers `target_rect`, or
/// `None` if the target is out of range or terrain is in the way. Allies and aim error are ignored.
pub(crate) fn solve_aim(
    agent: &AgentContext,
    weapon: &Weapon,
    target_rect: AtomRect,
) -> Option<Point> {
    if !weapon.range.compute_bounds(agent.rect()).overlaps(target_rect) {
        return None;
    }
    let muzzle = Weapon::get_muzzle_position(agent.rect());
    let target_offset = target_rect.centre() - muzzle;
    let Some(ballistics) = weapon.get_ballistics() else {
        let can_hit = match &weapon.action {
            WeaponAction::Charge(charge) => can_charge_safely(agent, charge, target_rect),
            _ => {
                let nearest_atom = target_rect.clamp_point(muzzle);
                agent.terrain.cast_ray(muzzle, nearest_atom, Layer::Bodies).is_none()
            }
        };
        return can_hit.then_some(target_offset);
    };
    ArcHeight::ALL
        .into_iter()
        .filter_map(|height| ballistics.solve_arc(target_offset, height))
        .map(|arc| arc.launch_direction)
        .find(|&aim| {
            Trajectory::new(&ballistics, muzzle, aim)
                .simulate(agent.terrain)
                .any(|segment_bounds| segment_bounds.overlaps(target_rect))
        })
}

/// Returns whether a charge would touch `target_rect`, and would end above safe ground if the
/// target moved away.
fn can_charge_safely(agent: &AgentContext, charge: &ChargeConfig, target_rect: AtomRect) -> bool {
    if !agent.body.is_supported() {
        return false;
    }
    let physics = agent.physics;
    let aim = target_rect.centre() - Weapon::get_muzzle_position(agent.rect());
    let facing = agent.facing.turn_toward(aim.x);
    let dig_space =
        agent.terrain.space(Collider { dig_strength: charge.dig_strength, ..physics.hull() });

    let mut body = *agent.body;
    body.start_dash(charge.compute_velocity(aim, facing, physics.flies()), charge.duration);
    let mut touches_target = false;
    while body.is_dashing() {
        physics.step(&mut body, Controls::default(), &dig_space);
        touches_target |= physics.size().at(body.at).overlaps(target_rect);
    }
    if !touches_target {
        return false;
    }

    // A body that does not fit has ended inside terrain that the charge digs out.
    let space = agent.space();
    physics.flies()
        || !space.fits(body.at)
        || space.find_ground_below(body.at).is_some_and(|ground| !space.touches_hazard(ground))
}

/// The parameters of a projectile attack on a moving target.
#[derive(Clone, Copy)]
pub(super) struct ShotRequest<'a> {
    pub target: SightStimulus,
    /// The signed distance by which to pass the target's centre, perpendicular to the trajectory,
    /// in atoms.
    pub miss: f64,
    /// The hitboxes that the projectile must avoid.
    pub allies: &'a BroadPhase,
}

/// Returns an aim that leads the target, misses by `request.miss`, and is clear of terrain and
/// allies.
///
/// If that trajectory is blocked, the fallbacks are the other [`MISS_SCALES`], then the high arc,
/// then an aim with no lead.
pub(super) fn plan_shot(
    agent: &AgentContext,
    weapon: &Weapon,
    request: ShotRequest,
) -> Option<Point> {
    let ballistics = weapon.get_ballistics()?;
    if !weapon.range.compute_bounds(agent.rect()).overlaps(request.target.rect()) {
        return None;
    }
    let target_velocity = f64::from(request.target.velocity.x.0) / f64::from(Fixed::ATOM.0);
    let full_lead = target_velocity * weapon.aim.lead;
    let lead_velocities: &[f64] = if full_lead == 0.0 { &[0.0] } else { &[full_lead, 0.0] };
    let miss_scales: &[f64] = if request.miss == 0.0 { &[0.0] } else { &MISS_SCALES };
    for &lead_velocity in lead_velocities {
        for height in ArcHeight::ALL {
            for miss_scale in miss_scales {
                let scaled_request = ShotRequest { miss: request.miss * miss_scale, ..request };
                let aim = try_shot(agent, &ballistics, scaled_request, lead_velocity, height);
                if aim.is_some() {
                    return aim;
                }
            }
        }
    }
    None
}

/// Returns the aim for one combination of miss, lead and arc, if its trajectory is clear.
/// `lead_velocity` is the target's assumed horizontal velocity, in atoms per tick.
fn try_shot(
    agent: &AgentContext,
    ballistics: &Ballistics,
    request: ShotRequest,
    lead_velocity: f64,
    height: ArcHeight,
) -> Option<Point> {
    let muzzle = Weapon::get_muzzle_position(agent.rect());
    let mut target_rect = request.target.rect();
    let mut arc = ballistics.solve_arc(target_rect.centre() - muzzle, height)?;
    if lead_velocity != 0.0 {
        for _ in 0..LEAD_ITERATIONS {
            let lead_distance = (lead_velocity * arc.flight_ticks)
                .clamp(-MAX_LEAD_DISTANCE, MAX_LEAD_DISTANCE)
                as Atoms;
            target_rect = request.target.size.at(request.target.at + Point::new(lead_distance, 0));
            arc = ballistics.solve_arc(target_rect.centre() - muzzle, height)?;
        }
    }
    let aim_point = target_rect.centre() + compute_miss_offset(arc.arrival_direction, request.miss);
    let aim = ballistics.solve_arc(aim_point - muzzle, height)?.launch_direction;

    // The shot is valid if it hits the target, or passes within the miss distance of it.
    let miss_distance = request.miss.abs() as Atoms;
    let near_miss_bounds = target_rect.grown(miss_distance, miss_distance);
    let mut has_passed_target = false;
    let segments = Trajectory::new(ballistics, muzzle, aim).simulate(agent.terrain);
    for (elapsed_ticks, segment_bounds) in (1..).zip(segments) {
        if ballistics.friendly_fire
            && is_blocked_by_ally(agent, &request, segment_bounds, elapsed_ticks)
        {
            return None;
        }
        if segment_bounds.overlaps(target_rect) {
            return Some(aim);
        }
        has_passed_target |= segment_bounds.overlaps(near_miss_bounds);
    }
    has_passed_target.then_some(aim)
}

/// Returns the vector of signed length `miss` that is perpendicular to `direction`.
fn compute_miss_offset(direction: Point, miss: f64) -> Point {
    let scale = miss / (direction.distance_squared(Point::ZERO) as f64).sqrt().max(1.0);
    Point::new(
        (f64::from(-direction.y) * scale).round() as Atoms,
        (f64::from(direction.x) * scale).round() as Atoms,
    )
}

/// Returns whether an ally that keeps its horizontal velocity is in `segment_bounds` after
/// `elapsed_ticks`.
#[inline]
fn is_blocked_by_ally(
    agent: &AgentContext,
    request: &ShotRequest,
    segment_bounds: AtomRect,
    elapsed_ticks: i32,
) -> bool {
    let horizontal_margin = ALLY_CLEARANCE + ASSUMED_ALLY_SPEED * elapsed_ticks;
    let query_bounds = segment_bounds.grown(horizontal_margin, ALLY_CLEARANCE);
    request.allies.has_candidate(query_bounds, |ally| {
        let predicted_rect = ally
            .rect
            .grown(ALLY_CLEARANCE, ALLY_CLEARANCE)
            .translated(Point::new(ally.displacement.x * elapsed_ticks, 0));
        // During infighting the target is itself an ally.
        ally.actor != request.target.actor
            && Projectile::can_hit_ally(agent.id, agent.body.at, ally)
            && predicted_rect.overlaps(segment_bounds)
    })
}
