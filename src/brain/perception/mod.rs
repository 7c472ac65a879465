//! Stage 1: sight and hearing. This is the only stage that reads the true state of other actors.

mod breadcrumbs;
mod config;
mod debug_draw;
mod hearing;
pub(super) mod proximity_grid;
pub(super) mod sight;
pub(super) mod state;
mod update;

pub(crate) use breadcrumbs::BreadcrumbTrail;
pub(crate) use config::{MAX_CONE_DEGREES, MAX_SIGHT_RANGE};
pub use config::{PerceptionConfig, StimulusConfig};
pub(crate) use debug_draw::collect_sight_debug_shapes;
pub(crate) use hearing::{NoiseEvent, NoisePropagation};
pub use proximity_grid::AllyInfo;
pub(crate) use proximity_grid::ProximityGrid;
pub use sight::SightStimulus;
pub use state::Perception;
pub(crate) use update::{PerceptionInput, PlayerStimulus};
