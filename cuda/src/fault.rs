//! Why a call does not succeed.

use warpwise_emulator as emulator;

use crate::status::Status;

pub type Result<T = (), E = Fault> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub enum Fault {
    /// The program gets this code, and goes on.
    Status(Status),
    /// The program must end.
    Stop(Stop),
    /// It has ended, or must end for a reason that is reported already.
    Ended,
}

/// What kept a program from being checked to its end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Stop {
    /// One of the kinds of error in a report, such as `unsupported`.
    pub kind: &'static str,
    /// The cause and the cure, in one line.
    pub message: String,
}

impl Fault {
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::Stop(Stop { kind: "unsupported", message: message.into() })
    }

    /// For a call, or one use of it, that is not there.
    pub fn lacking(what: impl std::fmt::Display) -> Self {
        Self::unsupported(format!(
            "the program uses {what}, which warpwise lacks; run the parts of it that do without"
        ))
    }

    /// `subject` is what the emulator could not load or run.
    pub fn of_emulator(subject: &str, error: &emulator::Error) -> Self {
        let (kind, cure) = match error {
            emulator::Error::OverLimit { .. } | emulator::Error::OutOfMemory { .. } => {
                ("limit", "give it a smaller input, or leave it unchecked with --skip")
            }
            emulator::Error::Unsupported { .. } => {
                ("unsupported", "run the parts of the program that do without it")
            }
            _ => ("input", "see whether ptxas takes its PTX"),
        };
        Self::Stop(Stop { kind, message: format!("{subject}: {error}; {cure}") })
    }
}

impl From<Status> for Fault {
    fn from(status: Status) -> Self {
        Self::Status(status)
    }
}

/// Fails with `status` unless `condition` holds.
pub fn require(condition: bool, status: Status) -> Result {
    if condition { Ok(()) } else { Err(status.into()) }
}

/// The same, with the commonest code.
pub fn valid(condition: bool) -> Result {
    require(condition, Status::INVALID_VALUE)
}
