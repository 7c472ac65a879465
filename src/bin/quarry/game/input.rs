//! Converts keyboard, mouse and touch input to the player's [`Controls`].

use std::mem;

use macroquad::prelude::*;
use quarry2d::base::{Atoms, Point, WeaponId};
use quarry2d::body::Controls;
use quarry2d::combat::{HitReaction, TeamId, Weapon};
use quarry2d::sim::{Actor, Sim};

use super::pointers::PointerId;
use super::ui::Ui;
use super::view::camera::Camera;

/// The side length of a touch button, in pixels.
pub const TOUCH_BUTTON_SIZE: f32 = 76.0;
/// The pixels between the touch buttons and the edge of the screen.
const TOUCH_BUTTON_MARGIN: f32 = 8.0;

const SPELL_KEYS: [KeyCode; 6] =
    [KeyCode::Key1, KeyCode::Key2, KeyCode::Key3, KeyCode::Key4, KeyCode::Key5, KeyCode::Key6];
/// A projectile that is aimed within this distance of an enemy is redirected to lead that enemy.
const AIM_ASSIST_RADIUS: Atoms = 14;
/// Enemies are located by their feet, so the aim assist searches slightly below the cursor.
const AIM_ASSIST_OFFSET: Point = Point::new(0, 4);
/// The distance within which a staggered enemy becomes the target of the finisher.
const FINISHER_RADIUS: Atoms = 16;

/// A weapon that the player can select.
pub struct Spell<'a> {
    pub id: WeaponId,
    pub name: &'a str,
    pub weapon: &'a Weapon,
}

/// Returns the selectable weapons of `player`. A finisher is excluded, because it has its own key.
pub fn iter_spells<'a>(sim: &'a Sim, player: Actor) -> impl Iterator<Item = Spell<'a>> + use<'a> {
    let weapons = &sim.kind_of(player).weapons;
    weapons
        .iter()
        .zip(weapons.names())
        .map(|((id, weapon), name)| Spell { id, name, weapon })
        .filter(|spell| !is_finisher(spell.weapon) && !spell.weapon.is_passive())
        .take(SPELL_KEYS.len())
}

#[derive(Default)]
pub struct PlayerInput {
    /// The index in [`iter_spells`] of the spell that a click or tap casts.
    pub selected_spell_index: usize,
    /// Whether the user has pressed anything in this level. Until then a script controls the player.
    pub has_received_input: bool,
    held: ButtonState,
    /// The buttons that were down at any time since the last tick, so that a short tap is not lost.
    buffered: ButtonState,
    /// The touch buttons that were held when they were last shown.
    touch_buttons: ButtonState,
    /// The aim position, in pixels.
    cursor_position: Vec2,
    is_climbing: bool,
}

impl PlayerInput {
    /// Reads this frame's input. Clicks and taps on the world are ignored unless `can_pointer_cast`.
    pub fn read_devices(&mut self, ui: &Ui, can_pointer_cast: bool) {
        let mut pointer_buttons = ButtonState::default();
        self.cursor_position = mouse_position().into();
        if can_pointer_cast && let Some(pointer) = ui.pointers.iter_uncaptured().last() {
            pointer_buttons.blast = pointer.id == PointerId::Mouse(MouseButton::Right);
            pointer_buttons.cast = !pointer_buttons.blast;
            self.cursor_position = pointer.position;
        }
        let touch_buttons = mem::take(&mut self.touch_buttons);
        self.held = ButtonState::from_keys(is_key_down).union(pointer_buttons).union(touch_buttons);
        self.buffered =
            self.buffered.union(self.held).union(ButtonState::from_keys(is_key_pressed));
        self.has_received_input |= self.buffered != ButtonState::default();
        if let Some(index) = SPELL_KEYS.into_iter().position(is_key_pressed) {
            self.selected_spell_index = index;
        }
    }

    /// Shows left and right in the bottom left corner, and down and up in the bottom right corner.
    pub fn show_touch_buttons(&mut self, ui: &mut Ui) {
        let top = screen_height() - TOUCH_BUTTON_SIZE - TOUCH_BUTTON_MARGIN;
        let left_edge = TOUCH_BUTTON_MARGIN;
        let right_edge = screen_width() - TOUCH_BUTTON_MARGIN;
        let mut show_button = |x: f32, label, direction| {
            let area = Rect::new(x, top, TOUCH_BUTTON_SIZE, TOUCH_BUTTON_SIZE);
            ui.show_touch_button(area, label, direction)
        };
        self.touch_buttons = ButtonState {
            left: show_button(left_edge, "left", -Vec2::X),
            right: show_button(left_edge + TOUCH_BUTTON_SIZE, "right", Vec2::X),
            down: show_button(right_edge - 2.0 * TOUCH_BUTTON_SIZE, "down", Vec2::Y),
            up: show_button(right_edge - TOUCH_BUTTON_SIZE, "up", -Vec2::Y),
            ..ButtonState::default()
        };
    }

    /// Consumes the buffered input and returns the controls for the next tick, or `None` if the
    /// user has not pressed anything yet.
    pub fn take_controls(&mut self, sim: &Sim, player: Actor, camera: &Camera) -> Option<Controls> {
        let buttons = self.held.union(mem::take(&mut self.buffered));
        // `up` climbs at a ladder, and jumps elsewhere.
        self.is_climbing = buttons.up
            && (self.is_climbing || sim.me(player).space().can_climb_or_fly_at(player.body.at));
        if !self.has_received_input {
            return None;
        }
        let cursor = camera.to_atom(self.cursor_position);
        let attack = self.compute_attack(sim, player, buttons, cursor).unwrap_or_default();
        Some(Controls {
            run: i8::from(buttons.right) - i8::from(buttons.left),
            jump: buttons.jump || buttons.up && !self.is_climbing,
            climb: i8::from(buttons.down) - i8::from(buttons.up),
            ..attack
        })
    }

    /// Returns controls with `aim` and `fire` set, or `None` if `buttons` select no weapon.
    fn compute_attack(
        &self,
        sim: &Sim,
        player: Actor,
        buttons: ButtonState,
        cursor: Point,
    ) -> Option<Controls> {
        let weapons = &sim.kind_of(player).weapons;
        let find_weapon =
            |is_match: fn(&Weapon) -> bool| weapons.iter().find(|(_, weapon)| is_match(weapon));
        let staggered_enemy = iter_enemies_near(sim, player.body.at, FINISHER_RADIUS)
            .find(|enemy| enemy.condition.reaction() == Some(HitReaction::Stagger));
        // A touch screen has no finisher key, so casting next to a staggered enemy also uses it.
        let uses_finisher = buttons.finish || buttons.cast && staggered_enemy.is_some();

        let (weapon_id, weapon) = if uses_finisher {
            find_weapon(is_finisher)?
        } else if buttons.blast {
            find_weapon(|weapon| weapon.get_crater_radius().is_some())?
        } else if buttons.dig {
            find_weapon(Weapon::is_dig_tool)?
        } else if buttons.cast {
            let spell = iter_spells(sim, player).nth(self.selected_spell_index)?;
            (spell.id, spell.weapon)
        } else {
            return None;
        };

        let target = if uses_finisher {
            staggered_enemy
        } else if weapon.get_ballistics().is_some() {
            iter_enemies_near(sim, cursor + AIM_ASSIST_OFFSET, AIM_ASSIST_RADIUS)
                .min_by_key(|enemy| enemy.body.at.distance_squared(cursor))
        } else {
            None
        };
        let target_position = target.map_or(cursor, |enemy| sim.me(enemy).rect().centre());
        let offset = target_position - Weapon::get_muzzle_position(sim.me(player).rect());
        let aim = compute_aim(weapon, offset, target);
        Some(Controls { aim, fire: Some(weapon_id), ..Controls::default() })
    }
}

fn is_finisher(weapon: &Weapon) -> bool {
    weapon.finisher.0 > 0
}

fn iter_enemies_near(sim: &Sim, center: Point, radius: Atoms) -> impl Iterator<Item = Actor<'_>> {
    sim.bodies()
        .filter(move |(identity, body)| {
            identity.team == TeamId::Enemies && body.at.is_within(radius, center)
        })
        .filter_map(|(identity, _)| sim.actor(identity.id))
}

/// Returns the aim that sends a projectile through `offset` from the muzzle, leading the horizontal
/// velocity of `target` if there is one.
fn compute_aim(weapon: &Weapon, offset: Point, target: Option<Actor>) -> Point {
    let Some(ballistics) = weapon.get_ballistics() else { return offset };
    let distance = offset.distance_squared(Point::ZERO).isqrt();
    let target_speed = target.map_or(0, |enemy| i64::from(enemy.body.velocity.x.0));
    let lead = distance * target_speed / i64::from(ballistics.speed.0.max(1));
    ballistics.solve_low_arc(offset + Point::new(lead as i32, 0)).unwrap_or(offset).clamp_to_world()
}

/// The logical buttons, independent of the input device.
#[derive(Clone, Copy, Default, PartialEq)]
struct ButtonState {
    left: bool,
    right: bool,
    up: bool,
    down: bool,
    jump: bool,
    cast: bool,
    blast: bool,
    dig: bool,
    finish: bool,
}

impl ButtonState {
    fn from_keys(is_active: fn(KeyCode) -> bool) -> Self {
        Self {
            left: is_active(KeyCode::A) || is_active(KeyCode::Left),
            right: is_active(KeyCode::D) || is_active(KeyCode::Right),
            up: is_active(KeyCode::W) || is_active(KeyCode::Up),
            down: is_active(KeyCode::S) || is_active(KeyCode::Down),
            jump: is_active(KeyCode::Space),
            cast: false,
            blast: is_active(KeyCode::E),
            dig: is_active(KeyCode::Q),
            finish: is_active(KeyCode::F),
        }
    }

    fn union(self, other: Self) -> Self {
        Self {
            left: self.left || other.left,
            right: self.right || other.right,
            up: self.up || other.up,
            down: self.down || other.down,
            jump: self.jump || other.jump,
            cast: self.cast || other.cast,
            blast: self.blast || other.blast,
            dig: self.dig || other.dig,
            finish: self.finish || other.finish,
        }
    }
}
