//! Enemy AI, in five stages that run in this order on each tick.
//!
//! | Stage | Output |
//! |---|---|
//! | [`Perception`] | The actors, breadcrumbs and noises that the agent senses |
//! | [`Memory`] | The target, and an estimate of its position |
//! | [`Decision`] | A [`State`], a move goal and an attack goal |
//! | Movement | The run, jump and climb inputs that lead to the move goal |
//! | [`Firing`] | The aim and trigger inputs for the attack goal |
//!
//! An *agent* is the actor that a stage runs for. The stages affect its body and weapons only
//! through [`Controls`](crate::body::Controls). A game reads their results from an
//! [`Actor`](crate::sim::Actor), and can replace the decision stage with an [`Intent`].
//!
//! The configuration types are read from a kind's tables in a level file. Their field docs give
//! each range in the level file's units: atoms, atoms per second and seconds.

mod agent;
mod decision;
pub(crate) mod firing;
mod memory;
pub(crate) mod movement;
pub(crate) mod perception;

pub use agent::AgentContext;
pub(crate) use agent::compute_head_position;
pub use decision::{AttackGoal, Decision, Intent, Patrol, Reason, State, Tactics};
pub(crate) use decision::{DecisionInput, FiringPositionCache, PatrolState, PositionQuery};
pub use firing::{FireBlockReason, Firing};
pub(crate) use firing::{FiringContext, solve_aim};
pub use memory::{Memory, MemoryConfig, StimulusType, TargetEstimate, TrackedTarget};
pub(crate) use movement::{Formation, MovementContext};
pub use perception::{AllyInfo, Perception, PerceptionConfig, SightStimulus, StimulusConfig};
pub(crate) use perception::{
    BreadcrumbTrail, NoiseEvent, NoisePropagation, PerceptionInput, PlayerStimulus, ProximityGrid,
};
pub(crate) use perception::{MAX_CONE_DEGREES, MAX_SIGHT_RANGE};
