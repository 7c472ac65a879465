//! The version of the simulation's behavior.

/// The version of the simulation's behavior. It is incremented by every change that makes the same
/// level and inputs produce a different hash, and by every change to the layout of the derived
/// navigation data in a save.
pub const REVISION: u32 = 4;
