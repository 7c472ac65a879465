//! A straightforward baseline terrain: one byte per atom, with ray casts and a character step.

use quarry2d::prelude::*;

/// One atom in 16.16 fixed point.
const FIXED_ONE: i32 = 1 << 16;

// The values of `Movement::default`, in fixed-point atoms and ticks.
const RUN_SPEED: i32 = FIXED_ONE * 3 / 2;
const ACCELERATION: i32 = RUN_SPEED / 6;
const GRAVITY: i32 = 9176;
const JUMP_SPEED: i32 = GRAVITY / 2 * 41;
const MAX_FALL_SPEED: i32 = 5 * FIXED_ONE;
/// In whole atoms.
const STEP_HEIGHT: i32 = 3;

pub struct ByteGrid {
    width: i32,
    height: i32,
    /// Material ids in row-major order. Air is 0, and every other material is solid.
    atoms: Vec<u8>,
}

/// A body without coyote time, jump buffering or depenetration, which favours the baseline.
#[derive(Clone, Copy, Default)]
pub struct GridBody {
    /// The bottom centre of the collider, in atoms.
    pub position: Point,
    /// In fixed-point atoms per tick.
    velocity: Point,
    /// The movement of less than one atom that is not yet applied, in fixed point.
    remainder: Point,
    was_jump_held: bool,
}

impl GridBody {
    pub fn new(position: Point) -> Self {
        Self { position, ..Self::default() }
    }
}

impl ByteGrid {
    pub fn new(terrain: &Terrain) -> Self {
        let bounds = terrain.bounds();
        let atoms = bounds.points().map(|atom| terrain.material_at(atom).0).collect();
        Self { width: bounds.width(), height: bounds.height(), atoms }
    }

    /// Returns the index of the first solid atom on a four-connected Bresenham line.
    ///
    /// `start` and `end` must be inside the grid.
    pub fn cast_ray(&self, start: Point, end: Point) -> Option<usize> {
        let Point { x: dx, y: dy } = end - start;
        let column_stride = dx.signum() as isize;
        let row_stride = (dy.signum() * self.width) as isize;
        let mut index = self.get_index(start.x, start.y);
        let mut error = dy.abs() - dx.abs();
        for _ in 0..=dx.abs() + dy.abs() {
            if self.atoms[index] != 0 {
                return Some(index);
            }
            let is_horizontal = error < 0;
            let stride = if is_horizontal { column_stride } else { row_stride };
            let error_change = if is_horizontal { dy.abs() } else { -dx.abs() };
            index = index.wrapping_add_signed(stride);
            error += 2 * error_change;
        }
        None
    }

    /// Advances `body` by one tick. It moves one atom at a time, and tests only the leading edge.
    pub fn step_body(&self, body: &mut GridBody, size: Size, controls: Controls) {
        let mut is_grounded =
            body.velocity.y >= 0 && !self.is_row_clear(size.at(body.position), body.position.y);
        if is_grounded && controls.jump && !body.was_jump_held {
            body.velocity.y = -JUMP_SPEED;
            is_grounded = false;
        }
        body.was_jump_held = controls.jump;

        let target_velocity = RUN_SPEED * i32::from(controls.run);
        body.velocity.x += (target_velocity - body.velocity.x).clamp(-ACCELERATION, ACCELERATION);
        let columns = take_whole_atoms(&mut body.remainder.x, body.velocity.x);
        for _ in 0..columns.abs() {
            let has_moved =
                self.move_one_column(&mut body.position, size, columns.signum(), &mut is_grounded);
            if !has_moved {
                body.velocity.x = 0;
                body.remainder.x = 0;
                break;
            }
        }

        if is_grounded {
            body.velocity.y = 0;
            body.remainder.y = 0;
        } else {
            self.move_vertically(body, size);
        }
    }

    /// Moves one atom in `direction` (-1 or 1), stepping up or snapping down while grounded.
    ///
    /// Returns `false` if terrain blocks the move.
    fn move_one_column(
        &self,
        position: &mut Point,
        size: Size,
        direction: i32,
        is_grounded: &mut bool,
    ) -> bool {
        let current = size.at(*position);
        let next = size.at(*position + Point::new(direction, 0));
        let leading_column = if direction < 0 { next.left } else { next.right - 1 };
        let max_rise = if *is_grounded { STEP_HEIGHT } else { 0 };
        let rise = (next.top..next.bottom)
            .find(|&y| self.is_solid(leading_column, y))
            .map_or(0, |y| next.bottom - y);
        if rise > max_rise {
            return false;
        }
        let has_headroom =
            (current.top - rise..current.top).all(|y| self.is_row_clear(current.union(next), y));
        if !has_headroom {
            return false;
        }

        *position = *position + Point::new(direction, -rise);
        if *is_grounded && rise == 0 {
            let ground_depth =
                (0..=STEP_HEIGHT).find(|depth| !self.is_row_clear(next, position.y + depth));
            position.y += ground_depth.unwrap_or(0);
            *is_grounded = ground_depth.is_some();
        }
        true
    }

    fn move_vertically(&self, body: &mut GridBody, size: Size) {
        body.velocity.y = (body.velocity.y + GRAVITY).min(MAX_FALL_SPEED);
        let rows = take_whole_atoms(&mut body.remainder.y, body.velocity.y);
        for _ in 0..rows.abs() {
            let collider = size.at(body.position);
            let leading_row = if rows < 0 { collider.top - 1 } else { collider.bottom };
            if !self.is_row_clear(collider, leading_row) {
                body.velocity.y = 0;
                body.remainder.y = 0;
                break;
            }
            body.position.y += rows.signum();
        }
    }

    /// Returns whether row `y` is clear in the columns of `rect`.
    fn is_row_clear(&self, rect: AtomRect, y: i32) -> bool {
        (rect.left..rect.right).all(|x| !self.is_solid(x, y))
    }

    /// Atoms left and right of the grid are solid. Those above and below it are clear.
    fn is_solid(&self, x: i32, y: i32) -> bool {
        !(0..self.width).contains(&x)
            || (0..self.height).contains(&y) && self.atoms[self.get_index(x, y)] != 0
    }

    fn get_index(&self, x: i32, y: i32) -> usize {
        (y * self.width + x) as usize
    }
}

/// Adds `velocity` to `remainder`, and removes and returns the whole atoms in the sum.
fn take_whole_atoms(remainder: &mut i32, velocity: i32) -> i32 {
    let whole_atoms = (*remainder + velocity) / FIXED_ONE;
    *remainder += velocity - whole_atoms * FIXED_ONE;
    whole_atoms
}
