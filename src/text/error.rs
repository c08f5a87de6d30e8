//! A mistake in what a user wrote.

use super::printable;
use crate::puzzle::BoardError;

/// Longer messages are cut: they can only come from quoting a long line.
const LONGEST_MESSAGE: usize = 400;

/// A mistake in the input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct InputError {
    code: &'static str,
    message: String,
}

impl InputError {
    /// An error whose message is safe to show on a terminal, whatever it quotes.
    pub fn new(code: &'static str, message: impl AsRef<str>) -> InputError {
        let message = message.as_ref();
        let message = match message.char_indices().nth(LONGEST_MESSAGE) {
            Some((cut, _)) => printable(&message[..cut]) + "…",
            None => printable(message),
        };
        InputError { code, message }
    }

    /// The kind of mistake, such as `duplicate_tile`. `docs/protocol.md` lists them.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// The same error, saying first what it is about.
    pub fn about(self, subject: &str) -> InputError {
        InputError { message: format!("{subject}: {}", self.message), ..self }
    }
}

impl From<BoardError> for InputError {
    fn from(error: BoardError) -> InputError {
        let code = match error {
            BoardError::BadSize | BoardError::UnsupportedShape { .. } => "bad_size",
            BoardError::WrongCount { .. } => "wrong_count",
            BoardError::OutOfRange { .. } => "bad_tile",
            BoardError::Duplicate { .. } => "duplicate_tile",
            BoardError::GoalShape { .. } => "goal_mismatch",
        };
        InputError::new(code, error.to_string())
    }
}
