//! A mistake in what a user wrote.

use super::printable;
use crate::{puzzle::BoardError, remedy::Remedy};

/// Longer messages are cut: they can only come from quoting a long line.
const LONGEST_MESSAGE: usize = 400;

/// A mistake in the input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct InputError {
    code: &'static str,
    message: String,
    remedy: Option<Remedy>,
}

impl InputError {
    /// An error whose message is safe to show on a terminal, whatever it quotes.
    pub fn new(code: &'static str, message: impl AsRef<str>) -> InputError {
        let message = message.as_ref();
        let message = match message.char_indices().nth(LONGEST_MESSAGE) {
            Some((cut, _)) => printable(&message[..cut]) + "…",
            None => printable(message),
        };
        InputError { code, message, remedy: None }
    }

    /// What a line gets if reading it panics.
    pub(crate) fn internal() -> InputError {
        InputError::new("internal", "this line could not be read; please report it")
    }

    /// The kind of mistake, such as `duplicate_tile`. `docs/protocol.md` lists them.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// What might put it right.
    pub fn remedy(&self) -> Option<Remedy> {
        self.remedy.clone()
    }

    /// The same error, with what might put it right.
    pub(crate) fn with(self, remedy: impl Into<Option<Remedy>>) -> InputError {
        InputError { remedy: remedy.into(), ..self }
    }

    /// The same error, saying first what it is about.
    pub fn about(self, subject: &str) -> InputError {
        InputError { message: format!("{subject}: {}", self.message), ..self }
    }
}

pub(super) fn never_closed() -> InputError {
    InputError::new("unclosed", "a bracket has no partner, or a slash has no row after it")
}

impl From<BoardError> for InputError {
    fn from(error: BoardError) -> InputError {
        let code = match error {
            BoardError::BadSize
            | BoardError::UnsupportedShape { .. }
            | BoardError::NotPackable(_) => "bad_size",
            BoardError::WrongCount { .. } => "wrong_count",
            BoardError::OutOfRange { .. } | BoardError::NoSuchTile(..) => "bad_tile",
            BoardError::Duplicate { .. } | BoardError::PlacedTwice(_) => "duplicate_tile",
            BoardError::GoalShape { .. } => "goal_mismatch",
            BoardError::PartialTooLarge(_) => "too_large",
            BoardError::NotWhole => "bad_goal",
        };
        InputError::new(code, error.to_string())
    }
}
