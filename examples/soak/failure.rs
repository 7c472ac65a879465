//! The ways in which a soak run can fail.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub enum Violation {
    Panic,
    TerrainPenetration,
    Oscillation,
    PlanningTimeout,
    StuckOnPath,
    TravelTimeout,
    LeakedToken,
    TokenLimitExceeded,
    UnboundedGrowth,
    ReplayMismatch,
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Panic => "panic",
            Self::TerrainPenetration => "terrain penetration",
            Self::Oscillation => "oscillation",
            Self::PlanningTimeout => "planning timeout",
            Self::StuckOnPath => "stuck on a path",
            Self::TravelTimeout => "travel timeout",
            Self::LeakedToken => "leaked attack token",
            Self::TokenLimitExceeded => "attack token limit exceeded",
            Self::UnboundedGrowth => "unbounded state growth",
            Self::ReplayMismatch => "replay hash mismatch",
        })
    }
}

pub struct SoakFailure {
    pub tick: u32,
    pub violation: Violation,
    /// The state of the actor that caused the violation, if one actor did.
    pub actor_description: Option<String>,
}

impl SoakFailure {
    pub fn new(tick: u32, violation: Violation) -> Self {
        Self { tick, violation, actor_description: None }
    }
}

impl fmt::Display for SoakFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "tick {}: {}", self.tick, self.violation)?;
        if let Some(description) = &self.actor_description {
            write!(formatter, " ({description})")?;
        }
        Ok(())
    }
}
