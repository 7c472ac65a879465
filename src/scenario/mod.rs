//! Headless runs of a level: expectation checks, traces, replays, the autopilot and reachability tests.

mod autopilot;
mod checker;
pub mod reach;
mod recording;
mod replay;
mod run;
mod trace;

pub use autopilot::{Autopilot, Style};
pub use checker::Failure;
pub use replay::{StateTransition, Timeline};
pub use run::Run;
pub use trace::TraceRecord;
