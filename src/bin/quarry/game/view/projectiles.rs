//! Draws projectiles and sweeping beams.

use macroquad::prelude::*;
use quarry2d::base::{AtomRect, Fixed};
use quarry2d::combat::{Projectile, TeamId, WeaponAction};
use quarry2d::sim::{Actor, Sim};

use super::camera::{Camera, to_atom_center};
use super::sprite_atlas::SpriteAtlas;
use crate::game::colors;

/// Lengths are in atoms.
struct ProjectileStyle {
    length: f32,
    width: f32,
    glow_radius: f32,
    color: Color,
}

const EXPLOSIVE_STYLE: ProjectileStyle =
    ProjectileStyle { length: 3.0, width: 3.0, glow_radius: 10.0, color: colors::ORANGE };
const PLAYER_STYLE: ProjectileStyle =
    ProjectileStyle { length: 6.0, width: 1.0, glow_radius: 6.0, color: colors::TEAL };
const ENEMY_STYLE: ProjectileStyle =
    ProjectileStyle { length: 7.0, width: 1.0, glow_radius: 3.0, color: colors::YELLOW };
const GLOW_ALPHA: f32 = 0.7;

struct BeamLayer {
    /// The layer's width as a multiple of the beam's width.
    width_scale: f32,
    color: Color,
}

/// The halo, the body and the core of a beam.
const BEAM_LAYERS: [BeamLayer; 3] = [
    BeamLayer { width_scale: 2.6, color: Color { a: 0.25, ..colors::RED } },
    BeamLayer { width_scale: 1.0, color: colors::RED },
    BeamLayer { width_scale: 0.4, color: colors::WHITE },
];

/// Draws all glows and then all lines, so that each is one batch.
pub fn draw_projectiles(
    sim: &Sim,
    cull_bounds: AtomRect,
    camera: &Camera,
    atlas: &SpriteAtlas,
    lag: f32,
) {
    let visible_projectiles = sim
        .projectiles()
        .iter()
        .filter(|projectile| cull_bounds.contains(projectile.trajectory.position));
    for projectile in visible_projectiles.clone() {
        let style = select_style(sim, projectile);
        let tip = interpolate_tip(projectile, lag);
        atlas.draw_glow(tip, style.glow_radius, style.color.with_alpha(GLOW_ALPHA), camera);
    }
    for projectile in visible_projectiles {
        let style = select_style(sim, projectile);
        let tip = interpolate_tip(projectile, lag);
        let tail = tip - get_velocity(projectile).normalize_or_zero() * style.length;
        camera.draw_world_line(tail, tip, style.width * camera.zoom, style.color);
    }
}

pub fn draw_sweep_beams(sim: &Sim, actor: Actor, camera: &Camera) {
    if actor.condition.is_reeling() {
        return;
    }
    let agent = sim.me(actor);
    for (_, weapon) in agent.weapons.iter() {
        let WeaponAction::Sweep(sweep) = weapon.action else { continue };
        if !actor.arsenal.can_afford(weapon) {
            continue;
        }
        let length = weapon.range.x;
        for beam in sweep.cast_beams(agent.rect(), agent.facing, length, agent.terrain, agent.now) {
            let origin = camera.to_screen(to_atom_center(beam.origin));
            let tip = camera.to_screen(to_atom_center(beam.tip));
            let normal = (tip - origin).normalize_or_zero().perp();
            let half_width = normal * camera.zoom * beam.width as f32 / 2.0;
            for layer in BEAM_LAYERS {
                let offset = half_width * layer.width_scale;
                draw_triangle(origin + offset, origin - offset, tip, layer.color);
            }
        }
    }
}

fn select_style(sim: &Sim, projectile: &Projectile) -> ProjectileStyle {
    let attack = &projectile.attack;
    let weapon = sim.kinds().get(attack.kind).weapons.get(attack.weapon);
    if weapon.is_some_and(|weapon| weapon.get_crater_radius().is_some()) {
        return EXPLOSIVE_STYLE;
    }
    match attack.team {
        TeamId::Players => PLAYER_STYLE,
        TeamId::Enemies => ENEMY_STYLE,
    }
}

/// Returns the velocity in atoms per tick.
fn get_velocity(projectile: &Projectile) -> Vec2 {
    let velocity = projectile.trajectory.velocity;
    vec2(velocity.x.0 as f32, velocity.y.0 as f32) / Fixed::ATOM.0 as f32
}

fn interpolate_tip(projectile: &Projectile, lag: f32) -> Vec2 {
    to_atom_center(projectile.trajectory.position) - get_velocity(projectile) * lag
}
