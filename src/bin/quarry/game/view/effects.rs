//! Visual effects that simulation events trigger: particles, explosion glows and hit flashes.

use std::collections::BTreeMap;
use std::ops::Range;

use macroquad::prelude::*;
use quarry2d::base::{ActorId, Atoms, Point, SeededRng, Ticks, WeaponId};
use quarry2d::combat::{TeamId, Weapon, WeaponAction};
use quarry2d::sim::{ActorEvent, Sim, SimEvent};
use quarry2d::terrain::{Area, Edit, Layer, MaterialId, Terrain};

use super::camera::{Camera, to_vec2};
use super::sprite_atlas::SpriteAtlas;
use crate::game::colors;
use crate::render::pose::IMPACT_DURATION;

const MAX_PARTICLES: usize = 2000;
/// In atoms per tick squared.
const PARTICLE_GRAVITY: f32 = 0.1;
/// The factor applied to a particle's velocity when it hits terrain.
const PARTICLE_BOUNCE: Vec2 = vec2(0.5, -0.35);
/// The initial velocity of a particle, in percent of its burst's speed. Most particles go upward.
const VELOCITY_X_PERCENT: Range<i32> = -100..100;
const VELOCITY_Y_PERCENT: Range<i32> = -150..30;
const PARTICLE_LIFETIME_TICKS: Range<i32> = 15..55;
const BEAM_PARTICLE_LIFETIME_TICKS: i32 = 6;

struct ParticleBurst {
    /// The number of particles of each color.
    count: usize,
    /// In atoms per tick.
    speed: f32,
    colors: &'static [Color],
}

const BLOOD_COLORS: &[Color] = &[colors::RED, colors::DARK_RED];
const DEBRIS_COLORS: &[Color] = &[colors::BROWN, colors::DARK_BROWN, colors::ORANGE];
const HIT_BURST: ParticleBurst = ParticleBurst { count: 4, speed: 0.9, colors: &[colors::RED] };
const IMPACT_BURST: ParticleBurst =
    ParticleBurst { count: 4, speed: 1.0, colors: &[colors::YELLOW] };
const DEATH_BURST: ParticleBurst = ParticleBurst { count: 8, speed: 1.0, colors: BLOOD_COLORS };
const GIB_BURST: ParticleBurst = ParticleBurst { count: 30, speed: 1.8, colors: BLOOD_COLORS };
const HEAL_BURST: ParticleBurst = ParticleBurst { count: 16, speed: 1.0, colors: &[colors::TEAL] };
const DUST_BURST: ParticleBurst = ParticleBurst { count: 2, speed: 1.0, colors: &[colors::BROWN] };
const TELEPORT_BURST: ParticleBurst =
    ParticleBurst { count: 30, speed: 1.2, colors: &[colors::BLUE] };
/// The offsets from a foot position to the origin of a burst.
const DEATH_BURST_OFFSET: Point = Point::new(0, -4);
const TELEPORT_BURST_OFFSET: Point = Point::new(0, -6);

/// A circular carve of at least this radius is shown as an explosion.
pub const MIN_EXPLOSION_RADIUS: Atoms = 6;
/// An explosion emits this many particles of each color per atom of radius, up to the maximum.
const DEBRIS_PER_ATOM: usize = 2;
const MAX_DEBRIS_COUNT: usize = 100;
const DEBRIS_SPEED: f32 = 2.2;
const GLOW_DURATION_TICKS: f32 = 14.0;
/// The radii of an explosion's two glows, as multiples of its radius.
const OUTER_GLOW_SCALE: f32 = 3.0;
const INNER_GLOW_SCALE: f32 = 1.8;

/// Screen shake amplitudes, in atoms.
const PLAYER_HIT_SHAKE: f32 = 1.5;
const EXPLOSION_SHAKE_PER_ATOM: f32 = 0.125;
const MAX_EXPLOSION_SHAKE: f32 = 2.5;

pub struct Explosion {
    pub center: Point,
    radius: Atoms,
}

impl Explosion {
    /// Returns `None` unless `edit` carves a circle of at least [`MIN_EXPLOSION_RADIUS`].
    pub fn from_edit(edit: Edit) -> Option<Self> {
        let Area::Circle { at: center, radius } = edit.area else { return None };
        let is_explosion = edit.material == MaterialId::AIR && radius >= MIN_EXPLOSION_RADIUS;
        is_explosion.then_some(Self { center, radius })
    }
}

struct ExplosionGlow {
    explosion: Explosion,
    remaining_ticks: f32,
}

/// Positions are in atoms, and velocities in atoms per tick.
struct Particle {
    position: Vec2,
    velocity: Vec2,
    color: Color,
    remaining_ticks: i32,
}

impl Particle {
    fn update(&mut self, terrain: &Terrain) {
        self.velocity.y += PARTICLE_GRAVITY;
        let next_position = self.position + self.velocity;
        let next_atom = Point::new(next_position.x as i32, next_position.y as i32);
        if terrain.blocks(next_atom, Layer::Bodies) {
            self.velocity *= PARTICLE_BOUNCE;
        } else {
            self.position = next_position;
        }
        self.remaining_ticks -= 1;
    }
}

pub struct Effects {
    particles: Vec<Particle>,
    glows: Vec<ExplosionGlow>,
    /// The tick on which the hit flash of each recently damaged actor ends.
    flash_end_ticks: BTreeMap<ActorId, Ticks>,
    rng: SeededRng,
}

impl Effects {
    pub fn new(seed: u64) -> Self {
        Self {
            particles: Vec::new(),
            glows: Vec::new(),
            flash_end_ticks: BTreeMap::new(),
            rng: SeededRng::new(seed, "effects"),
        }
    }

    pub fn is_flashing(&self, id: ActorId) -> bool {
        self.flash_end_ticks.contains_key(&id)
    }

    /// Advances the existing effects by one tick, and starts those of the last tick's events.
    pub fn update(&mut self, sim: &Sim, camera: &mut Camera) {
        self.flash_end_ticks.retain(|_, end_tick| *end_tick > sim.now());
        for glow in &mut self.glows {
            glow.remaining_ticks -= 1.0;
        }
        self.glows.retain(|glow| glow.remaining_ticks > 0.0);
        for particle in &mut self.particles {
            particle.update(sim.terrain());
        }
        self.particles.retain(|particle| particle.remaining_ticks > 0);

        for &event in sim.events() {
            match event {
                SimEvent::Actor(id, actor_event) => {
                    self.handle_actor_event(sim, id, actor_event, camera);
                }
                SimEvent::Edit(edit) => match Explosion::from_edit(edit) {
                    Some(explosion) => self.start_explosion(explosion, camera),
                    None => self.emit_burst(edit.area.bounds().centre(), &DUST_BURST),
                },
                _ => {}
            }
        }
    }

    pub fn draw(&self, camera: &Camera, atlas: &SpriteAtlas, lag: f32) {
        for glow in &self.glows {
            let center = to_vec2(glow.explosion.center);
            let radius = glow.explosion.radius as f32;
            let intensity = glow.remaining_ticks / GLOW_DURATION_TICKS;
            let outer_color = colors::ORANGE.with_alpha(intensity);
            atlas.draw_glow(center, radius * OUTER_GLOW_SCALE, outer_color, camera);
            atlas.draw_glow(center, radius * INNER_GLOW_SCALE * intensity, colors::YELLOW, camera);
        }
        for particle in &self.particles {
            let position = particle.position - particle.velocity * lag;
            camera.fill_world_rect(position, Vec2::ONE, particle.color);
        }
    }

    pub fn emit_teleport_particles(&mut self, foot_position: Point) {
        self.emit_burst(foot_position + TELEPORT_BURST_OFFSET, &TELEPORT_BURST);
    }

    fn handle_actor_event(
        &mut self,
        sim: &Sim,
        id: ActorId,
        event: ActorEvent,
        camera: &mut Camera,
    ) {
        // This is `None` if the actor was removed later in the same tick.
        let body_center = sim.actor(id).map(|actor| sim.me(actor).rect().centre());
        match (event, body_center) {
            (ActorEvent::Hit { .. } | ActorEvent::EnvironmentDamage(_), Some(center)) => {
                self.flash_end_ticks.insert(id, sim.now() + IMPACT_DURATION);
                self.emit_burst(center, &HIT_BURST);
                if sim.get_spawn_kind(id).team() == TeamId::Players {
                    camera.start_shake(PLAYER_HIT_SHAKE);
                }
            }
            (ActorEvent::Impact(position), _) => self.emit_burst(position, &IMPACT_BURST),
            (ActorEvent::Death { position, burst: is_gibbed, .. }, _) => {
                let burst = if is_gibbed { &GIB_BURST } else { &DEATH_BURST };
                self.emit_burst(position + DEATH_BURST_OFFSET, burst);
            }
            (ActorEvent::Attack(weapon_id, aim), _) => {
                self.emit_beam_particles(sim, id, weapon_id, aim);
            }
            (ActorEvent::Spawn | ActorEvent::Heal(_), Some(center)) => {
                self.emit_burst(center, &HEAL_BURST);
            }
            _ => {}
        }
    }

    fn start_explosion(&mut self, explosion: Explosion, camera: &mut Camera) {
        let Explosion { center, radius } = explosion;
        let count = (radius as usize * DEBRIS_PER_ATOM).min(MAX_DEBRIS_COUNT);
        self.emit_burst(
            center,
            &ParticleBurst { count, speed: DEBRIS_SPEED, colors: DEBRIS_COLORS },
        );
        self.glows.push(ExplosionGlow { explosion, remaining_ticks: GLOW_DURATION_TICKS });
        if camera.compute_visible_area().contains(center) {
            camera.start_shake((radius as f32 * EXPLOSION_SHAKE_PER_ATOM).min(MAX_EXPLOSION_SHAKE));
        }
    }

    fn emit_burst(&mut self, origin: Point, burst: &ParticleBurst) {
        for &color in burst.colors {
            for _ in 0..burst.count.min(self.remaining_capacity()) {
                let x_percent = self.rng.within(VELOCITY_X_PERCENT);
                let y_percent = self.rng.within(VELOCITY_Y_PERCENT);
                let remaining_ticks = self.rng.within(PARTICLE_LIFETIME_TICKS);
                let velocity = vec2(x_percent as f32, y_percent as f32) / 100.0 * burst.speed;
                let position = to_vec2(origin);
                self.particles.push(Particle { position, velocity, color, remaining_ticks });
            }
        }
    }

    /// A hitscan beam exists for only one tick, so it is shown as a line of short-lived particles.
    fn emit_beam_particles(
        &mut self,
        sim: &Sim,
        shooter_id: ActorId,
        weapon_id: WeaponId,
        aim: Point,
    ) {
        let Some(shooter) = sim.actor(shooter_id) else { return };
        let Some(weapon) = sim.get_spawn_kind(shooter_id).weapons.get(weapon_id) else { return };
        if !matches!(weapon.action, WeaponAction::Beam { .. }) {
            return;
        }
        let muzzle = to_vec2(Weapon::get_muzzle_position(sim.me(shooter).rect()));
        let impact_position = sim.events().iter().find_map(|event| match *event {
            SimEvent::Actor(id, ActorEvent::Impact(position)) if id == shooter_id => Some(position),
            _ => None,
        });
        let length = match impact_position {
            Some(position) => to_vec2(position).distance(muzzle) as Atoms,
            None => weapon.range.x,
        };
        let direction = to_vec2(aim).normalize_or_zero();
        for distance in (0..length).take(self.remaining_capacity()) {
            self.particles.push(Particle {
                position: muzzle + direction * distance as f32,
                velocity: Vec2::ZERO,
                color: colors::PINK,
                remaining_ticks: BEAM_PARTICLE_LIFETIME_TICKS,
            });
        }
    }

    fn remaining_capacity(&self) -> usize {
        MAX_PARTICLES - self.particles.len()
    }
}
