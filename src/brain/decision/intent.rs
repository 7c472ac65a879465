//! The commands with which a game replaces the decision state machine.

use serde::{Deserialize, Serialize};

use super::state::State;
use crate::base::Point;

/// A behaviour that the game selects for an agent. It replaces the state machine's transitions; the
/// other four stages run as usual.
///
/// ```
/// use quarry2d::brain::{Intent, Reason, State};
/// use quarry2d::level::Level;
/// use quarry2d::script::Order;
///
/// let level = Level::parse("example", "terrain = { scale = 8, map = \"....\\n.h..\\ndddd\" }")?;
/// let mut sim = level.start();
/// let hound = sim.actors().next().unwrap().identity.id;
/// sim.order(hound, Order::Intend(Intent::Patrol));
/// sim.tick();
/// let decision = sim.actor(hound).unwrap().decision;
/// assert_eq!((decision.state, decision.reason), (State::Patrol, Reason::Directed));
/// # Ok::<(), quarry2d::level::LevelError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Intent {
    /// Stand still.
    Wait,
    /// Walk between the patrol waypoints.
    Patrol,
    /// Move to this foot position, in atoms.
    Go(Point),
    /// Move to the target's estimated position, and search around it.
    Search,
    /// Approach the target without attacking.
    Chase,
    /// Attack the target, and approach it while no weapon can hit.
    Attack,
}

impl Intent {
    /// Returns the state that carries out this intent. `has_shot` is whether a weapon can hit.
    pub(super) fn to_state(self, has_shot: bool) -> State {
        match self {
            Self::Wait => State::Idle,
            Self::Patrol => State::Patrol,
            Self::Go(_) => State::Travel,
            Self::Search => State::Search,
            Self::Attack if has_shot => State::Attack,
            Self::Chase | Self::Attack => State::Chase,
        }
    }
}
