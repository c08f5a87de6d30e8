//! Exit statuses, and what ends a command early.

use std::{
    fmt::Display,
    io::{self, Write},
};

use super::screen::Screen;
use crate::{
    api::Reason,
    flags,
    protocol::{Answer, Status},
    text::{ErrorCode, printable},
};

/// The exit status for a search that was stopped.
pub(super) const STOPPED: u8 = 3;
/// The exit status for a failure of the tables, the GPU, the socket or the disk.
pub(super) const ENVIRONMENT: u8 = 4;

/// The exit status that an answer calls for: see `docs/commands.md`.
pub(super) fn exit_status(answer: &Answer) -> u8 {
    use ErrorCode::{Busy, Device, Internal, Stopping, Tables};
    match answer.status {
        Status::Limit => STOPPED,
        _ if answer.reason.is_some_and(|reason| reason != Reason::Effort) => STOPPED,
        Status::Solved | Status::Found | Status::Finished => 0,
        Status::Estimated | Status::Scrambled | Status::Ok => 0,
        Status::Unsolvable | Status::Unfinished => 1,
        Status::Error
            if matches!(answer.code, Some(Tables | Device | Internal | Busy | Stopping)) =>
        {
            ENVIRONMENT
        }
        Status::Error => 2,
    }
}

/// A message for standard error, and an exit status.
#[derive(Debug)]
pub struct Failure {
    pub(super) status: u8,
    pub(super) message: Option<String>,
}

impl Failure {
    /// Ends a command with no message, and adds nothing to the exit status.
    pub(super) const QUIET: Failure = Failure { status: 0, message: None };

    /// A failure caused by bad input or bad usage.
    pub fn usage(message: impl Display) -> Failure {
        Failure { status: 2, message: Some(message.to_string()) }
    }

    /// A failure of the tables, the socket or the disk.
    pub fn environment<M: Display>(message: M) -> Failure {
        Failure { status: ENVIRONMENT, message: Some(message.to_string()) }
    }

    /// Prints the message and returns the exit status.
    pub fn report(self) -> u8 {
        self.message.inspect(|message| complain(message));
        self.status
    }
}

/// Formats `message` as a line for standard error.
pub(super) fn complaint(message: impl Display) -> String {
    Screen::of(io::stderr()).fit(&format!("taquin: {}\n", printable(message))).into_owned()
}

/// Writes `message` to standard error as a line. An error in writing is ignored.
pub(super) fn complain(message: impl Display) {
    let _ = io::stderr().write_all(complaint(message).as_bytes());
}

/// Treats an I/O error as a failure to write the output. A closed pipe ends the program quietly.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::QUIET,
            _ => Failure::environment(format!("cannot write the output: {error}")),
        }
    }
}

/// The failure for an answer, or for any error that converts to an answer.
impl<E: Into<Answer>> From<E> for Failure {
    fn from(error: E) -> Failure {
        let mut answer = error.into();
        answer.reword_remedy(flags::words);
        Failure { status: exit_status(&answer), message: answer.message }
    }
}
