//! Stage 5: computes the aim and trigger inputs for an agent's attack goal.

pub(super) mod aim_solver;
pub(super) mod block_reason;
mod debug_draw;
mod state;

pub(crate) use aim_solver::solve_aim;
pub use block_reason::FireBlockReason;
pub(crate) use debug_draw::collect_firing_debug_shapes;
pub use state::Firing;
pub(crate) use state::FiringContext;
