//! The input sequences that traverse links, and their simulation.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::{AtomRect, Atoms, Point};
use crate::body::{Controls, Mover};
use crate::nav::steering::compute_run_direction;
use crate::terrain::Space;

/// A simulation fails if the body has not come to rest after this many ticks.
const SIMULATION_TIMEOUT_TICKS: u16 = 4000;
/// An offset to a target column that the body never reaches, so that it runs without braking.
pub const UNBOUNDED_DISTANCE: Atoms = 1 << 20;

/// A parametric input sequence: run, jump, steer to a waypoint column, then steer to a target
/// column.
///
/// A maneuver stores columns and not raw inputs, so it works at any approach speed. The *launch* is
/// the first tick after the run-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Maneuver {
    /// The direction of the run before the launch, and its duration in ticks.
    pub run_up: (i32, u16),
    /// The ticks for which the jump input is held from the launch.
    #[serde(rename = "hold")]
    pub hold_ticks: u16,
    /// The column to steer to first, and for how many ticks from the launch.
    #[serde(rename = "via")]
    pub waypoint: (Atoms, u16),
    /// The column to steer to after the waypoint.
    #[serde(rename = "aim")]
    pub target_column: Atoms,
    /// The interval between jumps in ticks, and the number of air jumps.
    #[serde(rename = "again")]
    pub air_jumps: (u16, u8),
    pub climb: ClimbAction,
}

/// The vertical input of a [`Maneuver`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ClimbAction {
    #[serde(rename = "No")]
    None,
    /// Holds up (-1) or down (1) until the body reaches this row, stops or falls.
    #[serde(rename = "To")]
    ToRow(i8, Atoms),
    /// Holds up in the air from this many ticks after the launch, to catch a ladder.
    #[serde(rename = "Grab")]
    GrabLadder(u16),
}

impl ClimbAction {
    #[inline(never)]
    fn compute_input(self, tick: u16, row: Atoms, is_supported: bool, has_stopped: bool) -> i8 {
        match self {
            Self::ToRow(direction, target_row)
                if (target_row - row) * Atoms::from(direction) > 0
                    && is_supported
                    && !has_stopped =>
            {
                direction
            }
            Self::GrabLadder(start_tick) if tick >= start_tick && !is_supported => -1,
            _ => 0,
        }
    }
}

impl Maneuver {
    /// Creates a jump with no run-up. If `hold_ticks` is 0, the body only steers.
    pub fn new(hold_ticks: u16, target_column: Atoms) -> Self {
        Self {
            run_up: (0, 0),
            hold_ticks,
            waypoint: (0, 0),
            target_column,
            air_jumps: (0, 0),
            climb: ClimbAction::None,
        }
    }

    /// Returns whether the jump input is held at `tick`, counted from the launch.
    #[inline]
    fn is_jump_held(&self, tick: u16) -> bool {
        match self.air_jumps {
            (_, 0) => tick < self.hold_ticks,
            // The input is released for one tick before each air jump, which needs a new press.
            (interval, count) => {
                let is_released = tick % interval == interval - 1 && tick / interval < count.into();
                !is_released && (tick < self.hold_ticks || tick >= interval)
            }
        }
    }
}

/// The inputs that traverse a link.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LinkAction {
    #[serde(rename = "Tape")]
    Maneuver(Maneuver),
    /// One input per tick, found by an input search. It is valid only from the state in which that
    /// search started, which for a link is at rest.
    #[serde(rename = "Recording")]
    InputSequence(Arc<[Controls]>),
}

/// The simulated outcome of a [`LinkAction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Landing {
    /// The ticks from the start of the action to `touchdown`.
    pub ticks: u16,
    /// The position from which the body stays supported.
    pub touchdown: Point,
    /// The position to which the body coasts from `touchdown`.
    pub rest_position: Point,
}

/// The progress through a [`LinkAction`].
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct ActionCursor {
    pub action: LinkAction,
    /// The ticks since the start of the action.
    pub tick: u16,
    /// Whether the body has been airborne or climbing since the launch.
    has_left_ground: bool,
    has_landed: bool,
}

impl ActionCursor {
    pub fn new(action: LinkAction) -> Self {
        Self { action, tick: 0, has_left_ground: false, has_landed: false }
    }

    /// Advances by one tick and returns that tick's input. After the landing, the input is empty.
    #[inline(always)]
    pub fn next_input<M: Mover>(&mut self, mover: &M, state: &M::State) -> Controls {
        let tick = self.tick;
        self.tick += 1;
        let maneuver = match &self.action {
            LinkAction::InputSequence(inputs) => {
                self.has_landed = usize::from(self.tick) > inputs.len();
                return inputs.get(usize::from(tick)).copied().unwrap_or_default();
            }
            LinkAction::Maneuver(maneuver) => maneuver,
        };
        let (run_up_direction, run_up_ticks) = maneuver.run_up;
        let Some(tick) = tick.checked_sub(run_up_ticks) else {
            return Controls::moving(run_up_direction, false);
        };
        let is_supported = mover.is_supported(state);
        let has_stopped = || tick > 0 && mover.is_still(state);
        let climb = match maneuver.climb {
            ClimbAction::None => 0,
            action => action.compute_input(tick, mover.feet(state).y, is_supported, has_stopped()),
        };
        self.has_landed |= is_supported && climb == 0 && (self.has_left_ground || has_stopped());
        self.has_left_ground |= !is_supported || climb != 0;
        if self.has_landed {
            return Controls::default();
        }
        let (waypoint_column, waypoint_ticks) = maneuver.waypoint;
        let column = if tick < waypoint_ticks { waypoint_column } else { maneuver.target_column };
        let x_offset = column - mover.feet(state).x;
        let run = if x_offset.abs() > UNBOUNDED_DISTANCE / 2 {
            x_offset
        } else {
            compute_run_direction(mover, state, column)
        };
        Controls { climb, ..Controls::moving(run, climb == 0 && maneuver.is_jump_held(tick)) }
    }
}

/// Simulates actions with the mover's own step, and records the work done and the terrain read.
pub struct TrajectorySimulator<'a, M> {
    pub mover: &'a M,
    pub space: Space<'a>,
    /// The physics steps spent so far.
    pub step_count: i64,
    /// The bounds of the foot positions on which the results depend.
    pub dependency_bounds: AtomRect,
}

impl<'a, M: Mover> TrajectorySimulator<'a, M> {
    pub fn new(mover: &'a M, space: Space<'a>, start: Point) -> Self {
        Self { mover, space, step_count: 0, dependency_bounds: AtomRect::from_atom(start) }
    }

    pub fn simulate_tick(&mut self, state: &mut M::State, controls: Controls) {
        self.mover.advance(state, controls, &self.space);
        self.step_count += 1;
        self.extend_dependency_bounds(self.mover.feet(state));
    }

    #[inline]
    pub fn extend_dependency_bounds(&mut self, position: Point) {
        self.dependency_bounds = self.dependency_bounds.union(AtomRect::from_atom(position));
    }

    /// Simulates from `cursor` until the body is at rest, and calls `visit_position` after each
    /// tick. Returns `None` after a forbidden move or a timeout.
    #[inline]
    pub fn simulate_to_rest(
        &mut self,
        mut state: M::State,
        mut cursor: ActionCursor,
        mut visit_position: impl FnMut(Point),
    ) -> Option<Landing> {
        let mover = self.mover;
        let space = self.space;
        let first_tick = cursor.tick;
        let mut touchdown_tick = cursor.tick;
        let mut touchdown = mover.feet(&state);
        // The bounds are accumulated in locals, so that they stay in registers during the loop.
        let mut min = touchdown;
        let mut max = touchdown;
        let landing = loop {
            let controls = cursor.next_input(mover, &state);
            let is_coasting = cursor.has_landed && mover.is_supported(&state);
            if is_coasting && mover.is_still(&state) {
                let rest_position = mover.feet(&state);
                break Some(Landing { ticks: touchdown_tick, touchdown, rest_position });
            }
            let previous_position = mover.feet(&state);
            mover.advance(&mut state, controls, &space);
            let position = mover.feet(&state);
            min = Point::new(min.x.min(position.x), min.y.min(position.y));
            max = Point::new(max.x.max(position.x), max.y.max(position.y));
            visit_position(position);
            if space.is_move_forbidden(previous_position, position)
                || cursor.tick >= SIMULATION_TIMEOUT_TICKS
            {
                break None;
            } else if !is_coasting {
                touchdown_tick = cursor.tick;
                touchdown = position;
            }
        };
        self.step_count += i64::from(cursor.tick - first_tick) - i64::from(landing.is_some());
        self.extend_dependency_bounds(min);
        self.extend_dependency_bounds(max);
        landing
    }

    /// Wraps [`Space::walk_to_column`], and records the work and the bounds of each position taken.
    pub fn walk_to_column(
        &mut self,
        start: Point,
        target_column: Atoms,
        step_height: Atoms,
    ) -> impl Iterator<Item = Point> {
        let columns_per_step = if self.space.has_only_solid_surfaces() { 3 } else { 1 };
        self.space.walk_to_column(start, target_column, step_height).inspect(move |&position| {
            self.extend_dependency_bounds(position);
            self.step_count += i64::from(position.x % columns_per_step == 0);
        })
    }
}
