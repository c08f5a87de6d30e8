//! A mistake in what a user wrote.

use super::printable;
use crate::{named::named_enum, puzzle::BoardError, remedy::Remedy};

/// Messages are truncated to this many characters. Only quoting a long line exceeds it.
const MAX_MESSAGE_CHARS: usize = 400;

named_enum! {
    /// The kind of an error, as the field `code` of an answer gives it.
    #[non_exhaustive]
    pub enum ErrorCode {
        /// A tile appears twice.
        DuplicateTile = "duplicate_tile",
        /// A tile's number is too large for the board.
        BadTile = "bad_tile",
        /// A cell holds neither a number nor a blank.
        BadCell = "bad_cell",
        /// The number of cells fits no shape.
        WrongCount = "wrong_count",
        /// The rows of a board differ in length.
        RaggedRows = "ragged_rows",
        /// A bracket or a slash leaves a board unfinished.
        Unclosed = "unclosed",
        /// The size cannot be read, or is not supported.
        BadSize = "bad_size",
        /// The input holds no board.
        NoBoard = "no_board",
        /// The text can be read in two ways.
        Ambiguous = "ambiguous",
        /// The goal is unknown, or is in the wrong place.
        BadGoal = "bad_goal",
        /// The goal has another shape, or is not the one that was asked for.
        GoalMismatch = "goal_mismatch",
        /// A move cannot be read.
        BadMove = "bad_move",
        /// A move cannot be played.
        IllegalMove = "illegal_move",
        /// The request is malformed, or its options do not go together.
        BadRequest = "bad_request",
        /// The solver cannot start as it is configured.
        BadOption = "bad_option",
        /// A board, a count or a distance is past a limit.
        TooLarge = "too_large",
        /// A line is past the limit on its length.
        LineTooLong = "line_too_long",
        /// The daemon has no room for the connection or the line.
        Busy = "busy",
        /// The daemon is stopping.
        Stopping = "stopping",
        /// The tables could not be loaded.
        Tables = "tables",
        /// The GPU could not be opened, or has failed.
        Device = "device",
        /// The fault is in taquin itself.
        Internal = "internal",
    }
}

impl ErrorCode {
    /// Creates an error of this kind. `message` is truncated, and escaped for a terminal.
    pub fn error(self, message: impl AsRef<str>) -> InputError {
        let message = message.as_ref();
        let message = match message.char_indices().nth(MAX_MESSAGE_CHARS) {
            Some((cut, _)) => printable(&message[..cut]) + "…",
            None => printable(message),
        };
        InputError { code: self, message, remedy: None }
    }
}

/// A mistake in the input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct InputError {
    code: ErrorCode,
    message: String,
    remedy: Option<Remedy>,
}

impl InputError {
    /// The error that a line gets if reading it panics.
    pub(crate) fn internal() -> InputError {
        ErrorCode::Internal.error("this line could not be read; please report it")
    }

    /// The kind of mistake.
    pub fn code(&self) -> ErrorCode {
        self.code
    }

    /// A suggested fix for the error, if there is one.
    pub fn remedy(&self) -> Option<Remedy> {
        self.remedy.clone()
    }

    /// Sets the error's suggested fix to `remedy`.
    pub(crate) fn with(self, remedy: impl Into<Option<Remedy>>) -> InputError {
        InputError { remedy: remedy.into(), ..self }
    }

    /// Prefixes the error's message with `subject` and a colon.
    pub fn about(self, subject: &str) -> InputError {
        InputError { message: format!("{subject}: {}", self.message), ..self }
    }
}

pub(super) fn never_closed() -> InputError {
    ErrorCode::Unclosed.error("a bracket has no partner, or a slash has no row after it")
}

impl From<BoardError> for InputError {
    fn from(error: BoardError) -> InputError {
        let code = match error {
            BoardError::BadSize
            | BoardError::UnsupportedShape { .. }
            | BoardError::NotPackable(_) => ErrorCode::BadSize,
            BoardError::WrongCount { .. } => ErrorCode::WrongCount,
            BoardError::OutOfRange { .. } | BoardError::NoSuchTile(..) => ErrorCode::BadTile,
            BoardError::Duplicate { .. } | BoardError::PlacedTwice(_) => ErrorCode::DuplicateTile,
            BoardError::GoalShape { .. } => ErrorCode::GoalMismatch,
            BoardError::NotWhole => ErrorCode::BadGoal,
        };
        code.error(error.to_string())
    }
}
