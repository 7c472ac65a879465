//! Debug shapes for sight rays and the view cone.

use super::config::PerceptionConfig;
use super::sight::is_in_field_of_view;
use super::update::PlayerStimulus;
use crate::base::{Atoms, DebugCategory, DebugShape, Point};
use crate::brain::agent::AgentContext;
use crate::brain::memory::state::Memory;
use crate::terrain::Layer;

/// The maximum angle between adjacent vertices of the view cone's outline, in degrees.
const MAX_CONE_SEGMENT_DEGREES: f64 = 3.0;

/// Adds the agent's sight rays to `players`, and its view cone unless it is alert.
pub(crate) fn collect_sight_debug_shapes(
    agent: &AgentContext,
    config: &PerceptionConfig,
    memory: &Memory,
    players: &[PlayerStimulus],
    shapes: &mut Vec<DebugShape>,
) {
    let eye_position = agent.eye_position();
    for player in players {
        if !is_in_field_of_view(agent, config, memory.is_alert(), player.sight.at) {
            continue;
        }
        for target in player.sight.get_ray_targets() {
            shapes.push(match agent.terrain.cast_ray(eye_position, target, Layer::Sight) {
                Some(hit) => DebugCategory::SightBlocked.create_line(eye_position, hit.position),
                None => DebugCategory::SightClear.create_line(eye_position, target),
            });
        }
    }
    if !memory.is_alert() {
        let outline = compute_cone_outline(agent, config);
        shapes.extend(DebugCategory::ViewCone.create_polyline(&outline));
    }
}

/// Returns the closed outline of the view cone, clipped by terrain.
fn compute_cone_outline(agent: &AgentContext, config: &PerceptionConfig) -> Vec<Point> {
    let eye_position = agent.eye_position();
    let range = f64::from(config.sight);
    let segment_count = (config.cone / MAX_CONE_SEGMENT_DEGREES).ceil().max(1.0);
    let mut outline = vec![eye_position];
    for index in 0..=segment_count as u32 {
        let degrees = (f64::from(index) / segment_count - 0.5) * config.cone;
        let (sin, cos) = libm::sincos(degrees.to_radians());
        let offset = Point::new(
            (cos * f64::from(agent.facing.sign()) * range) as Atoms,
            (sin * range) as Atoms,
        );
        let end = eye_position + offset;
        let hit = agent.terrain.cast_ray(eye_position, end, Layer::Sight);
        outline.push(hit.map_or(end, |hit| hit.last_free_position));
    }
    outline.push(eye_position);
    outline
}
