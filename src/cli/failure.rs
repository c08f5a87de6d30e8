//! Exit statuses, and what ends a command early.

use std::{
    fmt::Display,
    io::{self, Write},
};

use super::screen::Screen;
use crate::{
    api::{Error, Reason},
    flags,
    protocol::{Outcome, Reply, Status},
    text::{ErrorCode, InputError, printable},
};

/// The exit status for a search that was stopped.
pub(super) const STOPPED: u8 = 3;
/// The exit status for a failure of the tables, the socket or the disk.
pub(super) const ENVIRONMENT: u8 = 4;

/// The exit status that an outcome calls for: see `docs/commands.md`.
pub(super) fn exit_status(outcome: &Outcome) -> u8 {
    match (outcome.status(), outcome) {
        (_, Outcome::Found { reason: Reason::Effort, .. }) => 0,
        (_, Outcome::Replayed { reason, .. }) if *reason != Reason::Effort => STOPPED,
        (Status::Solved | Status::Finished | Status::Scrambled | Status::Ok, _) => 0,
        (Status::Unsolvable | Status::Unfinished, _) => 1,
        (Status::Limit | Status::Found, _) => STOPPED,
        (_, Outcome::Failed { code })
            if [ErrorCode::Tables, ErrorCode::Internal, ErrorCode::Busy, ErrorCode::Stopping]
                .contains(code) =>
        {
            ENVIRONMENT
        }
        (Status::Error, _) => 2,
    }
}

/// A message for standard error, and an exit status.
#[derive(Debug)]
pub struct Failure {
    pub(super) status: u8,
    pub(super) message: Option<String>,
}

impl Failure {
    /// An end that needs no message, and adds nothing to the exit status.
    pub(super) const QUIET: Failure = Failure { status: 0, message: None };

    /// Bad input or usage.
    pub fn usage(message: impl Display) -> Failure {
        Failure { status: 2, message: Some(message.to_string()) }
    }

    /// The tables, the socket or the disk failed.
    pub fn environment<M: Display>(message: M) -> Failure {
        Failure { status: ENVIRONMENT, message: Some(message.to_string()) }
    }

    /// Prints the message and returns the exit status.
    pub fn report(self) -> u8 {
        self.message.inspect(|message| complain(message));
        self.status
    }
}

/// The line that standard error gets for a message.
pub(super) fn complaint(message: impl Display) -> String {
    Screen::of(io::stderr()).fit(&format!("taquin: {}\n", printable(message))).into_owned()
}

/// Writes a line to standard error, if that is still there.
pub(super) fn complain(message: impl Display) {
    let _ = io::stderr().write_all(complaint(message).as_bytes());
}

/// An error in writing the output. A closed pipe ends the program quietly.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::QUIET,
            _ => Failure::environment(format!("cannot write the output: {error}")),
        }
    }
}

impl From<Reply> for Failure {
    fn from(reply: Reply) -> Failure {
        Failure { status: exit_status(&reply.outcome), message: flags::advised(reply).message }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Reply::from(error).into()
    }
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Failure {
        Reply::from(error).into()
    }
}
