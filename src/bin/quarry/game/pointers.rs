//! Tracks mouse buttons and touches as one list of pointers.
//!
//! The list is built from events, because polling would miss a tap that is shorter than a frame.

use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::miniquad::{EventHandler, TouchPhase};
use macroquad::prelude::*;

/// Until the first press, a screen with a side of fewer pixels than this counts as a touch screen.
const MAX_TOUCH_SCREEN_SIZE: f32 = 450.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PointerId {
    Mouse(MouseButton),
    Touch(u64),
}

/// A pressed mouse button or a touch. Positions are in pixels.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub id: PointerId,
    pub position: Vec2,
    pub press_position: Vec2,
    /// The movement during this frame.
    pub delta: Vec2,
    /// Whether the press began on this frame and no button has consumed it.
    pub is_just_pressed: bool,
    /// Whether the press began on a widget, in which case it does not affect the world.
    pub is_captured: bool,
    /// A released pointer stays in the list until the next frame.
    is_released: bool,
}

pub struct PointerTracker {
    /// The pointers that were down at any time during this frame.
    pub active: Vec<Pointer>,
    /// Whether the most recent press was a touch.
    pub is_touch: bool,
    /// Whether the window lost focus on this frame.
    pub has_lost_focus: bool,
    subscriber_id: usize,
}

impl PointerTracker {
    pub fn new() -> Self {
        simulate_mouse_with_touch(false);
        Self {
            active: Vec::new(),
            is_touch: screen_width().min(screen_height()) < MAX_TOUCH_SCREEN_SIZE,
            has_lost_focus: false,
            subscriber_id: register_input_subscriber(),
        }
    }

    /// Applies the input events since the previous call. Call it once per frame.
    pub fn read_events(&mut self) {
        self.active.retain(|pointer| !pointer.is_released);
        for pointer in &mut self.active {
            pointer.is_just_pressed = false;
            pointer.delta = Vec2::ZERO;
        }
        self.has_lost_focus = false;
        repeat_all_miniquad_input(self, self.subscriber_id);
    }

    /// Returns the pointers whose press began on the world and not on a widget.
    pub fn iter_uncaptured(&self) -> impl Iterator<Item = &Pointer> {
        self.active.iter().filter(|pointer| !pointer.is_captured)
    }

    fn press_pointer(&mut self, id: PointerId, position: Vec2) {
        self.release_pointer(id);
        self.is_touch = matches!(id, PointerId::Touch(_));
        self.active.push(Pointer {
            id,
            position,
            press_position: position,
            delta: Vec2::ZERO,
            is_just_pressed: true,
            is_captured: false,
            is_released: false,
        });
    }

    fn move_pointers(&mut self, is_match: impl Fn(PointerId) -> bool, position: Vec2) {
        for pointer in &mut self.active {
            if is_match(pointer.id) && !pointer.is_released {
                pointer.delta += position - pointer.position;
                pointer.position = position;
            }
        }
    }

    fn release_pointer(&mut self, id: PointerId) {
        for pointer in &mut self.active {
            if pointer.id == id {
                pointer.is_released = true;
            }
        }
    }
}

impl EventHandler for PointerTracker {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.move_pointers(|id| matches!(id, PointerId::Mouse(_)), vec2(x, y));
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.press_pointer(PointerId::Mouse(button), vec2(x, y));
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, _: f32, _: f32) {
        self.release_pointer(PointerId::Mouse(button));
    }

    fn touch_event(&mut self, phase: TouchPhase, touch_id: u64, x: f32, y: f32) {
        let id = PointerId::Touch(touch_id);
        match phase {
            TouchPhase::Started => self.press_pointer(id, vec2(x, y)),
            TouchPhase::Moved => self.move_pointers(|other_id| other_id == id, vec2(x, y)),
            TouchPhase::Ended | TouchPhase::Cancelled => self.release_pointer(id),
        }
    }

    fn window_minimized_event(&mut self) {
        self.active.clear();
        self.has_lost_focus = true;
    }
}
