//! Reads saves of every format version.
//!
//! This module implements `Deserialize` for the saved types, and no other module names it. An
//! older format is first converted to the sections of the current one, so the saved types
//! themselves read a single format.

mod deserialize;
mod format_1;
