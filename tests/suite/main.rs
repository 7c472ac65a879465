//! All integration tests apart from the scenario files, in one binary so that it links once.

mod app;
mod base;
mod body;
mod built_in_levels;
mod docs;
mod level;
mod nav;
#[cfg(feature = "app")]
mod prelude;
mod saves;
mod scenario;
mod sim;
mod stored_formats;
mod support;
mod terrain;
