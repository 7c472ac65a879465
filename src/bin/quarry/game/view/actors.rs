//! Draws the layer in front of the terrain: actors, corpses, beams, projectiles and indicators.

use macroquad::prelude::*;
use quarry2d::base::{AtomRect, Atoms, Size};
use quarry2d::combat::{HitReaction, TeamId};
use quarry2d::sim::{Actor, Sim};

use super::camera::{Camera, to_vec2};
use super::effects::Effects;
use super::indicators;
use super::projectiles::{draw_projectiles, draw_sweep_beams};
use super::sprite_atlas::{SpriteAtlas, SpriteInstance};
use crate::game::colors;
use crate::render::pose::Pose;

/// An actor with a passive weapon is drawn this far off screen, because its beams can be visible.
const BEAM_CULL_MARGIN: Atoms = 300;
const STAGGER_BLINK_TICKS: u32 = 8;
const INVULNERABLE_TINT: Color = SKYBLUE;
/// In atoms.
const EYE_GLOW_RADIUS: f32 = 3.5;

/// Returns the foot position of `actor` at `lag` ticks before the current tick, in atoms.
pub fn interpolate_position(actor: Actor, lag: f32) -> Vec2 {
    to_vec2(actor.body.at) - to_vec2(actor.moved.0) * lag
}

/// Draws in passes, because each switch between textured and untextured geometry ends a batch.
pub fn draw_actor_layer(
    sim: &Sim,
    camera: &Camera,
    atlas: &SpriteAtlas,
    effects: &Effects,
    lag: f32,
) {
    let cull_bounds = camera.compute_visible_area().grown(Size::LIMIT, Size::LIMIT);
    let actors = collect_visible_actors(sim, cull_bounds);

    indicators::draw_alarm_points(sim, camera);
    for &actor in &actors {
        draw_sweep_beams(sim, actor, camera);
    }
    draw_corpses(sim, cull_bounds, camera, atlas);
    for &actor in &actors {
        let is_flashing = effects.is_flashing(actor.identity.id);
        let sprite = SpriteInstance {
            kind: sim.kind_of(actor),
            pose: if is_flashing { Pose::HitFlash } else { Pose::from_actor(actor, sim.now()) },
            facing: *actor.facing,
            foot_position: interpolate_position(actor, lag),
            tint: get_status_tint(sim, actor),
        };
        let eye_position = atlas.draw_sprite(&sprite, camera);
        if let Some(position) = eye_position
            && actor.memory.target_id().is_some()
        {
            atlas.draw_glow(position, EYE_GLOW_RADIUS, colors::RED, camera);
        }
    }
    draw_projectiles(sim, cull_bounds, camera, atlas, lag);
    indicators::draw_pickups(sim, camera);
    for &actor in &actors {
        indicators::draw_actor_bars(sim, actor, interpolate_position(actor, lag), camera);
    }
    for &actor in &actors {
        indicators::draw_status_icon(sim, actor, interpolate_position(actor, lag), camera);
    }
}

/// Returns the actors in drawing order. Players are last, so that enemies never hide them.
fn collect_visible_actors(sim: &Sim, cull_bounds: AtomRect) -> Vec<Actor<'_>> {
    let beam_cull_bounds = cull_bounds.grown(BEAM_CULL_MARGIN, BEAM_CULL_MARGIN);
    let mut actors: Vec<_> = sim
        .bodies()
        .filter(|(identity, body)| {
            cull_bounds.contains(body.at)
                || beam_cull_bounds.contains(body.at)
                    && sim.kinds().get(identity.kind).weapons.has_passive()
        })
        .filter_map(|(identity, _)| sim.actor(identity.id))
        .collect();
    actors.sort_by_key(|actor| actor.identity.team == TeamId::Players);
    actors
}

fn draw_corpses(sim: &Sim, cull_bounds: AtomRect, camera: &Camera, atlas: &SpriteAtlas) {
    for corpse in &sim.corpses_and_pickups().corpses {
        if cull_bounds.contains(corpse.position) {
            let sprite = SpriteInstance {
                kind: sim.get_spawn_kind(corpse.actor),
                pose: Pose::from_corpse(corpse, sim.now()),
                facing: corpse.facing,
                foot_position: to_vec2(corpse.position),
                tint: colors::NO_TINT,
            };
            atlas.draw_sprite(&sprite, camera);
        }
    }
}

fn get_status_tint(sim: &Sim, actor: Actor) -> Color {
    let is_staggered = actor.condition.reaction() == Some(HitReaction::Stagger);
    let is_blink_on = (sim.now().0 / STAGGER_BLINK_TICKS).is_multiple_of(2);
    if is_staggered && is_blink_on {
        colors::ORANGE
    } else if sim.now() < actor.condition.invulnerable_until {
        INVULNERABLE_TINT
    } else {
        colors::NO_TINT
    }
}
