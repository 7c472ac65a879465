//! The exit statuses of the process.

/// The variants are ordered by severity, so the status of several levels is their maximum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExitStatus {
    Success = 0,
    ExpectationFailed = 1,
    /// Also the status of invalid usage and of a write error.
    InvalidInput = 2,
}
