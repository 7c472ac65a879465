//! Prints to standard output and standard error. Unlike `println!`, a write error is returned.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};

pub fn print_line(line: impl Display) -> Result<()> {
    ignore_broken_pipe(writeln!(io::stdout(), "{line}")).context("cannot write to standard output")
}

pub fn print_diagnostic(line: impl Display) -> Result<()> {
    ignore_broken_pipe(writeln!(io::stderr(), "{line}")).context("cannot write to standard error")
}

/// A reader such as `head` closes its pipe on purpose, so that is not an error.
pub fn ignore_broken_pipe(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
