//! A floating-point character controller that represents your game's. It does not use Quarry.
//!
//! Lengths are in atoms, times are in seconds, and y increases downward.

/// The index of the horizontal component of a vector.
pub const X: usize = 0;
/// The index of the vertical component of a vector.
pub const Y: usize = 1;

pub const COLLIDER_WIDTH: i32 = 6;
pub const COLLIDER_HEIGHT: i32 = 12;
/// The largest height difference that a character walks up or down.
pub const STEP_HEIGHT: i32 = 3;
const MAX_FALL_SPEED: f32 = 320.0;
/// Releasing the jump button multiplies the upward speed by this factor.
const JUMP_RELEASE_FACTOR: f32 = 0.5;

pub const CONTROLLER: Controller =
    Controller { run_speed: 84.0, acceleration: 700.0, jump_speed: 175.0, gravity: 480.0 };

/// The buttons that are held during one step.
#[derive(Clone, Copy)]
pub struct Input {
    /// -1 runs left, 1 runs right, and 0 brakes.
    pub run: i8,
    pub jump: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Character {
    /// The bottom centre of the collider.
    pub position: [f32; 2],
    pub velocity: [f32; 2],
    pub is_grounded: bool,
    pub was_jump_held: bool,
}

impl Character {
    /// Creates a character at rest on the ground.
    pub fn new(x: i32, y: i32) -> Self {
        Self { position: [x as f32, y as f32], is_grounded: true, ..Self::default() }
    }

    /// Returns the position rounded to whole atoms, which is the position that collisions use.
    pub fn get_atom(&self) -> [i32; 2] {
        self.position.map(round_to_atom)
    }
}

pub fn round_to_atom(coordinate: f32) -> i32 {
    (coordinate + 0.5).floor() as i32
}

/// The movement parameters of a character.
#[derive(Clone, Copy, PartialEq)]
pub struct Controller {
    pub run_speed: f32,
    pub acceleration: f32,
    pub jump_speed: f32,
    pub gravity: f32,
}

impl Controller {
    /// Returns the horizontal velocity after holding `run` for `delta_seconds`.
    pub fn compute_run_velocity(&self, velocity: f32, run: i8, delta_seconds: f32) -> f32 {
        let target_velocity = f32::from(run) * self.run_speed;
        let max_change = self.acceleration * delta_seconds;
        velocity + (target_velocity - velocity).clamp(-max_change, max_change)
    }

    /// Advances `character` by `delta_seconds`.
    ///
    /// `fits(x, y)` returns whether the collider is clear of terrain at that position.
    pub fn step(
        &self,
        character: &mut Character,
        input: Input,
        delta_seconds: f32,
        fits: impl Fn(i32, i32) -> bool,
    ) {
        character.velocity[X] =
            self.compute_run_velocity(character.velocity[X], input.run, delta_seconds);

        let is_jump_pressed = input.jump && !character.was_jump_held;
        let is_jump_released = !input.jump && character.was_jump_held;
        character.was_jump_held = input.jump;
        if is_jump_pressed && character.is_grounded {
            character.velocity[Y] = -self.jump_speed;
            character.is_grounded = false;
        } else if is_jump_released && character.velocity[Y] < 0.0 {
            character.velocity[Y] *= JUMP_RELEASE_FACTOR;
        }

        let fall_speed = (character.velocity[Y] + self.gravity * delta_seconds).min(MAX_FALL_SPEED);
        let fall_distance = if character.is_grounded {
            0.0
        } else {
            character.velocity[Y].midpoint(fall_speed) * delta_seconds
        };
        character.velocity[Y] = fall_speed;

        move_along_axis(character, X, character.velocity[X] * delta_seconds, &fits);
        move_along_axis(character, Y, fall_distance, &fits);

        let [x, y] = character.get_atom();
        character.is_grounded = character.velocity[Y] >= 0.0 && !fits(x, y + 1);
        if character.is_grounded {
            character.position[Y] = y as f32;
            character.velocity[Y] = 0.0;
        }
    }
}

/// Moves `character` in substeps of at most one atom. A grounded character follows slopes.
fn move_along_axis(
    character: &mut Character,
    axis: usize,
    distance: f32,
    fits: &impl Fn(i32, i32) -> bool,
) {
    let follows_ground = character.is_grounded && axis == X;
    let substep_count = distance.abs().ceil();
    for _ in 0..substep_count as u32 {
        let mut moved = *character;
        moved.position[axis] += distance / substep_count;
        let [x, y] = moved.get_atom();

        let y_offset =
            if follows_ground { find_ground_offset(x, y, fits) } else { fits(x, y).then_some(0) };
        let Some(y_offset) = y_offset else {
            character.velocity[axis] = 0.0;
            return;
        };
        moved.position[Y] += y_offset as f32;
        *character = moved;
    }
}

/// Returns the vertical offset that keeps a walking character on the ground, or `None` at a wall.
fn find_ground_offset(x: i32, y: i32, fits: &impl Fn(i32, i32) -> bool) -> Option<i32> {
    if fits(x, y) {
        let step_down = (0..=STEP_HEIGHT).find(|depth| !fits(x, y + depth + 1));
        Some(step_down.unwrap_or(0))
    } else {
        let step_up = (1..=STEP_HEIGHT).find(|height| fits(x, y - height))?;
        Some(-step_up)
    }
}
