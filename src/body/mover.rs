//! The interface through which the planner simulates a character controller.

use super::capabilities::Gait;
use super::controls::Controls;
use crate::base::{Atoms, Point};
use crate::terrain::Space;

/// A character controller that the planner can simulate. [`Physics`](super::Physics) implements it,
/// and a game can implement it for its own controller.
pub trait Mover: Clone + PartialEq {
    /// All the state that the next tick depends on, apart from the input and the terrain.
    type State: Copy + PartialEq;

    /// Returns the collider and the movement limits. [`Gait::measure`] can compute them.
    fn gait(&self) -> Gait;

    /// Returns the state of a character at rest at `foot_position`.
    fn rest(&self, foot_position: Point, space: &Space) -> Self::State;

    /// Advances `state` by one tick of `controls`. It must modify nothing but `state`.
    fn advance(&self, state: &mut Self::State, controls: Controls, space: &Space);

    /// Returns the foot position: the bottom centre of the box, in atoms.
    fn feet(&self, state: &Self::State) -> Point;

    /// Returns whether the character is on the ground or on a ladder.
    fn is_supported(&self, state: &Self::State) -> bool;

    /// Returns whether the character is supported and has zero velocity.
    fn is_still(&self, state: &Self::State) -> bool;

    /// Returns the column where the character would stop, ignoring terrain. If `run_direction` is 0,
    /// the input is released now. If it is -1 or 1, the character first runs that way for one tick.
    fn stops_at(&self, state: &Self::State, run_direction: i32) -> Atoms;

    /// Returns a quantised summary of `state` for input searches, which merge states that have the
    /// same foot position and key. A finer key finds more paths, and makes searches slower.
    fn key(&self, state: &Self::State) -> u32;

    /// Returns the inputs that an input search tries from `state`. The default is left, right and
    /// no direction, each with and without jump.
    fn get_candidate_inputs(&self, _state: &Self::State, _space: &Space) -> &[Controls] {
        &CANDIDATE_INPUTS[..FIRST_CLIMB_INPUT]
    }
}

/// The index in [`CANDIDATE_INPUTS`] of the first input that does not hold jump.
pub(super) const FIRST_RUN_INPUT: usize = 3;
/// The index in [`CANDIDATE_INPUTS`] of the first input that holds up or down.
pub(super) const FIRST_CLIMB_INPUT: usize = 6;

/// Jump inputs, then run inputs, then climb inputs, so that each useful subset is one slice.
#[rustfmt::skip]
pub(super) const CANDIDATE_INPUTS: [Controls; 12] = [
    create_input(1, true, 0), create_input(-1, true, 0), create_input(0, true, 0),
    create_input(1, false, 0), create_input(-1, false, 0), create_input(0, false, 0),
    create_input(1, false, -1), create_input(-1, false, -1), create_input(0, false, -1),
    create_input(1, false, 1), create_input(-1, false, 1), create_input(0, false, 1),
];

const fn create_input(run: i32, jump: bool, climb: i8) -> Controls {
    Controls { climb, ..Controls::moving(run, jump) }
}
