//! Draws alarm points, health pickups, and the bars and status icons above actors.
//!
//! All lengths in this file are in atoms.

use macroquad::prelude::*;
use quarry2d::base::{Atoms, Ticks};
use quarry2d::combat::HitReaction;
use quarry2d::sim::{Actor, Sim};

use super::camera::{Camera, to_vec2};
use crate::game::colors;
use crate::game::drawing::{LARGE_FONT, draw_centered_label};

struct IconPart {
    /// The rectangle relative to the icon's position.
    area: Rect,
    color: Color,
}

/// The pole, the arm, the bell and the bell's rim.
const ALARM_ICON: [IconPart; 4] = [
    IconPart { area: Rect::new(-1.0, -18.0, 1.0, 18.0), color: colors::LIGHT_GRAY },
    IconPart { area: Rect::new(-1.0, -18.0, 6.0, 1.0), color: colors::LIGHT_GRAY },
    IconPart { area: Rect::new(2.0, -17.0, 3.0, 3.0), color: colors::YELLOW },
    IconPart { area: Rect::new(1.0, -14.0, 5.0, 1.0), color: colors::ORANGE },
];
/// A green cross with a black outline.
const PICKUP_ICON: [IconPart; 4] = [
    IconPart { area: Rect::new(-4.0, -2.0, 8.0, 4.0), color: colors::BLACK },
    IconPart { area: Rect::new(-2.0, -4.0, 4.0, 8.0), color: colors::BLACK },
    IconPart { area: Rect::new(-3.0, -1.0, 6.0, 2.0), color: colors::GREEN },
    IconPart { area: Rect::new(-1.0, -3.0, 2.0, 6.0), color: colors::GREEN },
];
const PICKUP_HOVER_HEIGHT: f32 = 6.0;
const PICKUP_BOB_TICKS_PER_RADIAN: f32 = 10.0;

const MIN_BAR_WIDTH: Atoms = 10;
const BAR_THICKNESS: f32 = 1.0;
/// The distances above the top of an actor's collider.
const WIND_UP_BAR_OFFSET: f32 = 3.5;
const HEALTH_BAR_OFFSET: f32 = 5.0;
const STATUS_ICON_OFFSET: f32 = 11.0;
const ALERT_ICON_DURATION: Ticks = Ticks(60);

pub fn draw_alarm_points(sim: &Sim, camera: &Camera) {
    for &position in sim.rules().alarms.iter() {
        draw_icon(&ALARM_ICON, to_vec2(position), camera);
    }
}

pub fn draw_pickups(sim: &Sim, camera: &Camera) {
    let height = PICKUP_HOVER_HEIGHT + libm::sinf(sim.now().0 as f32 / PICKUP_BOB_TICKS_PER_RADIAN);
    for pickup in &sim.corpses_and_pickups().pickups {
        draw_icon(&PICKUP_ICON, to_vec2(pickup.position) - Vec2::Y * height, camera);
    }
}

/// Draws the health of a damaged enemy, and the progress of any actor's wind-up.
pub fn draw_actor_bars(sim: &Sim, actor: Actor, foot_position: Vec2, camera: &Camera) {
    let kind = sim.kind_of(actor);
    let width = kind.size.width().max(MIN_BAR_WIDTH) as f32;
    let draw_bar = |offset: f32, fraction: f32, color| {
        let top_left = foot_position - vec2(width / 2.0, kind.size.height() as f32 + offset);
        camera.fill_world_rect(top_left, vec2(width, BAR_THICKNESS), colors::BLACK);
        camera.fill_world_rect(top_left, vec2(width * fraction, BAR_THICKNESS), color);
    };
    if actor.health.0 < actor.max_health.0 && !kind.player {
        draw_bar(HEALTH_BAR_OFFSET, actor.health.0 as f32 / actor.max_health.0 as f32, colors::RED);
    }
    if let Some((weapon_id, release_tick)) = actor.arsenal.winding()
        && let Some(weapon) = kind.weapons.get(weapon_id)
    {
        let remaining_fraction = release_tick.since(sim.now()).0 as f32 / weapon.wind_up.0 as f32;
        draw_bar(WIND_UP_BAR_OFFSET, 1.0 - remaining_fraction, colors::ORANGE);
    }
}

/// Draws "F" above a staggered actor, "!" above an enemy that has just acquired a target, and "?"
/// above an alert enemy that has no target.
pub fn draw_status_icon(sim: &Sim, actor: Actor, foot_position: Vec2, camera: &Camera) {
    let kind = sim.kind_of(actor);
    let center = foot_position - vec2(0.0, kind.size.height() as f32 + STATUS_ICON_OFFSET);
    let draw_symbol =
        |symbol, color| draw_centered_label(symbol, camera.to_screen(center), LARGE_FONT, color);

    if actor.condition.reaction() == Some(HitReaction::Stagger) {
        draw_symbol("F", colors::ORANGE);
        return;
    }
    if actor.identity.hunts || kind.player {
        return;
    }
    let has_target = actor.memory.contact().is_some();
    if has_target && sim.now().since(actor.memory.alerted_at()) < ALERT_ICON_DURATION {
        draw_symbol("!", colors::RED);
    } else if !has_target && actor.memory.is_alert() {
        draw_symbol("?", colors::YELLOW);
    }
}

fn draw_icon(parts: &[IconPart], position: Vec2, camera: &Camera) {
    for part in parts {
        camera.fill_world_rect(position + part.area.point(), part.area.size(), part.color);
    }
}
