//! Stage 4: computes the inputs that move an agent to its move goal, in formation with its pack.

mod formation;
mod steering;

pub(crate) use formation::Formation;
pub(crate) use steering::{MovementContext, get_reached_goal, is_at_rest, steer_to_move_goal};
