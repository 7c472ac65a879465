//! Measures the [`Gait`] of any [`Mover`] by simulating it on a flat floor.

use std::sync::LazyLock;

use super::capabilities::{Gait, MAX_GAIT_TICKS};
use super::config::MAX_AIR_JUMPS;
use super::controls::Controls;
use super::mover::Mover;
use crate::base::{AtomRect, Atoms, Fixed, Point, Size};
use crate::terrain::{MaterialId, Materials, Space, Terrain};

/// The length of the calibration floor. Its top is row 0, and it ends in a ledge at column 0.
const FLOOR_LENGTH: Atoms = 4096;
const FLOOR_THICKNESS: Atoms = 8;
/// The width of the empty space to the right of the ledge.
const PIT_WIDTH: Atoms = 256;
/// The start of the run and jump measurements, near the left end of the floor.
const RUN_START: Point = Point::new(-4000, 0);
/// The start of the coyote time measurement, just before the ledge.
const LEDGE_RUN_START: Point = Point::new(-8, 0);
/// The rise that counts as an air jump. A smaller rise can be left over from the previous jump.
const MIN_AIR_JUMP_HEIGHT: Atoms = 2;

const RUN_RIGHT: Controls = Controls::moving(1, false);
const HOLD_JUMP: Controls = Controls::moving(0, true);

static CALIBRATION_TERRAIN: LazyLock<Terrain> = LazyLock::new(|| {
    let bounds = AtomRect::new(-FLOOR_LENGTH, 0, FLOOR_LENGTH + PIT_WIDTH, FLOOR_THICKNESS);
    let material_at = |atom: Point| if atom.x < 0 { MaterialId::WALL } else { MaterialId::AIR };
    Terrain::from_fn(Materials::default(), bounds, material_at)
        .expect("the calibration terrain is within the size limits")
});

impl Gait {
    /// Measures the capabilities of `mover` by simulating runs and jumps on a flat floor.
    ///
    /// `size` and `step_height` are copied to the result, whose collider cannot climb.
    pub fn measure<M: Mover>(mover: &M, size: Size, step_height: Atoms) -> Self {
        let context = CalibrationContext { mover, space: CALIBRATION_TERRAIN.space(size) };
        let start_state = mover.rest(RUN_START, &context.space);

        let run = context.measure_run(start_state);
        let jump = context.measure_jump(start_state);
        let air_jumps = context.count_air_jumps(jump.apex_state);
        // An air jump cannot be distinguished from a jump in coyote time.
        let coyote_ticks =
            if air_jumps == 0 { context.measure_coyote_ticks(jump.height) } else { 0 };

        Self {
            hull: size.into(),
            step_height,
            run_speed: run.top_speed,
            acceleration_ticks: run.acceleration_ticks,
            jump_height: jump.height,
            apex_ticks: jump.apex_ticks,
            coyote_ticks,
            air_jumps,
            min_move_distance: run.min_move_distance,
        }
    }
}

/// A mover, and its view of [`CALIBRATION_TERRAIN`].
struct CalibrationContext<'a, M> {
    mover: &'a M,
    space: Space<'a>,
}

struct RunMeasurement {
    /// The speed over the second half of the run, in atoms per tick.
    top_speed: Fixed,
    acceleration_ticks: u16,
    min_move_distance: Atoms,
}

struct JumpMeasurement<S> {
    height: Atoms,
    apex_ticks: u16,
    /// The state just after the apex, with jump released so that an air jump can follow.
    apex_state: S,
}

impl<M: Mover> CalibrationContext<'_, M> {
    /// Returns `start_state`, followed by the state after each of [`MAX_GAIT_TICKS`] ticks of `input`.
    fn simulate_input(&self, start_state: M::State, input: Controls) -> Vec<M::State> {
        let mut states = Vec::with_capacity(usize::from(MAX_GAIT_TICKS) + 1);
        let mut state = start_state;
        states.push(state);
        for _ in 0..MAX_GAIT_TICKS {
            self.mover.advance(&mut state, input, &self.space);
            states.push(state);
        }
        states
    }

    fn measure_run(&self, start_state: M::State) -> RunMeasurement {
        let states = self.simulate_input(start_state, RUN_RIGHT);

        // Samples stop before a box of any size reaches the ledge.
        let columns: Vec<f64> = states
            .iter()
            .map(|state| self.mover.feet(state).x)
            .take_while(|&x| x < -Size::LIMIT)
            .map(f64::from)
            .collect();
        let column_at = |tick: usize| columns.get(tick).copied().unwrap_or_default();
        let middle_tick = columns.len() / 2;
        let last_tick = columns.len().saturating_sub(1);
        let top_speed = (column_at(last_tick) - column_at(middle_tick))
            / (last_tick - middle_tick).max(1) as f64;

        // Compared with starting at top speed, uniform acceleration loses half of its duration.
        let lost_ticks = last_tick as f64 - (column_at(last_tick) - column_at(0)) / top_speed;
        let acceleration_ticks = (2.0 * lost_ticks).ceil().max(1.0) as u16;

        let start_column = self.mover.feet(&start_state).x;
        let min_move_distance = states
            .iter()
            .map(|state| self.mover.stops_at(state, 0) - start_column)
            .find(|&distance| distance > 0)
            .unwrap_or(0);

        RunMeasurement {
            top_speed: Fixed((top_speed * f64::from(Fixed::ATOM.0)) as i32),
            acceleration_ticks,
            min_move_distance,
        }
    }

    /// Measures a vertical jump from `start_state` with the button held.
    fn measure_jump(&self, start_state: M::State) -> JumpMeasurement<M::State> {
        let states = self.simulate_input(start_state, HOLD_JUMP);
        let get_row = |state: &M::State| self.mover.feet(state).y;

        // Rows are integers, so the mover spends several ticks in the highest one.
        let last_apex_tick =
            states.windows(2).position(|pair| get_row(&pair[1]) > get_row(&pair[0])).unwrap_or(0);
        let mut apex_state = states[last_apex_tick];
        let apex_row = get_row(&apex_state);
        let first_apex_tick =
            states.iter().position(|state| get_row(state) == apex_row).unwrap_or(0);

        self.mover.advance(&mut apex_state, Controls::default(), &self.space);
        JumpMeasurement {
            height: get_row(&start_state) - apex_row,
            apex_ticks: first_apex_tick.midpoint(last_apex_tick) as u16,
            apex_state,
        }
    }

    /// Counts the consecutive jumps that succeed from `apex_state`, up to [`MAX_AIR_JUMPS`].
    fn count_air_jumps(&self, mut apex_state: M::State) -> u8 {
        let mut air_jump_count = 0;
        for _ in 0..MAX_AIR_JUMPS {
            let jump = self.measure_jump(apex_state);
            if jump.height < MIN_AIR_JUMP_HEIGHT {
                break;
            }
            air_jump_count += 1;
            apex_state = jump.apex_state;
        }
        air_jump_count
    }

    /// Counts the ticks after running off the ledge in which a jump still rises by more than half
    /// of `full_jump_height`.
    fn measure_coyote_ticks(&self, full_jump_height: Atoms) -> u16 {
        let start_state = self.mover.rest(LEDGE_RUN_START, &self.space);
        self.simulate_input(start_state, RUN_RIGHT)
            .into_iter()
            .skip_while(|state| self.mover.is_supported(state))
            .take_while(|&state| self.measure_jump(state).height > full_jump_height / 2)
            .count() as u16
    }
}
