//! Text that is one board or one goal, as in an argument or a request.

use std::str::FromStr;

use super::{Content, InputError, Reader, row::distinct_digits, scan::named_goal};
use crate::puzzle::{Board, BoardError, Goal, Grid, Shape};

/// Reads text that holds exactly one board, in any form.
pub fn read_grid(text: &str, size: Option<Shape>) -> Result<Grid, InputError> {
    let item = Reader::new(size).ignoring_roles().read_one(text);
    match item.content? {
        Content::Board(grid) if item.serial.is_some() => {
            let shape = grid.shape();
            Err(BoardError::WrongCount { shape, found: shape.cells() + 1 }.into())
        }
        Content::Board(grid) => Ok(grid),
        _ => Err(InputError::new("bad_cell", "expected a board's tiles")),
    }
}

/// The same, for a board of up to 16 cells.
pub fn read_board(text: &str, size: Option<Shape>) -> Result<Board, InputError> {
    Ok(Board::try_from(&read_grid(text, size)?)?)
}

/// Reads `last`, `first`, `snail` or a board.
pub fn read_goal(text: &str, size: Option<Shape>) -> Result<Goal<Grid>, InputError> {
    match text.trim() {
        name if distinct_digits(name) == 0 && name.is_ascii() => named_goal(name),
        _ => read_grid(text, size).map(Goal::Board).map_err(|error| error.about("the goal")),
    }
}

impl FromStr for Board {
    type Err = InputError;

    /// Reads a board in any form.
    fn from_str(text: &str) -> Result<Board, InputError> {
        read_board(text, None)
    }
}

impl FromStr for Grid {
    type Err = InputError;

    /// Reads a board in any form.
    fn from_str(text: &str) -> Result<Grid, InputError> {
        read_grid(text, None)
    }
}
