//! Text that is one board or one goal, as in an argument or a request.

use super::{Content, InputError, Reader, row::distinct_digits};
use crate::puzzle::{Board, BoardError, Goal, Shape};

/// Reads text that holds exactly one board, in any form.
pub fn read_board(text: &str, size: Option<Shape>) -> Result<Board, InputError> {
    let item = Reader::read_one(text, size)?;
    match item.content? {
        Content::Board(board) if item.serial.is_some() => {
            Err(BoardError::WrongCount { shape: board.shape(), found: board.shape().cells() + 1 }
                .into())
        }
        Content::Board(board) | Content::Goal(board) => Ok(board),
        _ => Err(InputError::new("bad_cell", "expected a board's tiles")),
    }
}

/// Reads `last`, `first`, `snail` or a board.
pub fn read_goal(text: &str, size: Option<Shape>) -> Result<Goal, InputError> {
    let name = text.trim();
    match Goal::STANDARD.into_iter().find(|(standard, _)| name.eq_ignore_ascii_case(standard)) {
        Some((_, goal)) => Ok(goal),
        None if distinct_digits(name) == 0 && name.is_ascii() => Err(InputError::new(
            "bad_goal",
            format!("the goal is last, first, snail or a board, not \"{name}\""),
        )),
        None => read_board(text, size).map(Goal::Board).map_err(|error| error.about("the goal")),
    }
}

impl std::str::FromStr for Board {
    type Err = InputError;

    /// Reads a board in any form.
    fn from_str(text: &str) -> Result<Board, InputError> {
        read_board(text, None)
    }
}
