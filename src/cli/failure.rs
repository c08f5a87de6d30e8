//! What ends a command early.

use std::{
    fmt::Display,
    io::{self, Write},
};

use crate::{
    api::{Answer, Error},
    puzzle::BoardError,
    text::InputError,
};

/// A message for standard error, and an exit status.
#[derive(Debug)]
pub struct Failure {
    status: u8,
    message: Option<String>,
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
        Failure { status: 4, message: Some(message.to_string()) }
    }

    pub(super) fn into_message(self) -> Option<String> {
        self.message
    }

    /// Prints the message and returns the exit status.
    pub fn report(self) -> u8 {
        self.message.inspect(|message| complain(message));
        self.status
    }
}

/// Writes a line to standard error, if that is still there.
pub(super) fn complain(message: impl Display) {
    let _ = io::stderr().write_all(format!("taquin: {message}\n").as_bytes());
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

impl From<Answer> for Failure {
    fn from(answer: Answer) -> Failure {
        Failure { status: answer.exit_status(), message: answer.message }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Answer::from(error).into()
    }
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Failure {
        Failure::usage(error)
    }
}

impl From<BoardError> for Failure {
    fn from(error: BoardError) -> Failure {
        Failure::usage(error)
    }
}
