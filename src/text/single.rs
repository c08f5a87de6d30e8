//! Reads text that holds exactly one board or one goal, as an argument or a request does.

use std::str::FromStr;

use super::{
    Content, ErrorCode, InputError, MAX_LINE_BYTES, Reader,
    layout::into_grid,
    row::{distinct_digits, number},
    scan::named_goal,
};
use crate::puzzle::{Board, BoardError, Goal, Grid, Shape};

/// Reads text that holds exactly one board, in any form.
pub fn read_grid(text: &str, size: Option<Shape>) -> Result<Grid, InputError> {
    into_grid(read_board_or_partial(text, size)?)
}

fn read_board_or_partial(text: &str, size: Option<Shape>) -> Result<Goal, InputError> {
    let item = Reader::new(size).ignoring_roles().read_one(text);
    let cells = match (item.goal, item.content) {
        (Some(partial @ Goal::Partial(_)), _) => partial,
        (_, Ok(Content::Board(grid))) => Goal::Board(grid),
        (_, Ok(_)) => return Err(ErrorCode::BadCell.error("expected a board's tiles")),
        (_, Err(error)) => return Err(error),
    };
    match item.serial.and(cells.shape()) {
        Some(shape) => Err(BoardError::WrongCount { shape, found: shape.cells() + 1 }.into()),
        None => Ok(cells),
    }
}

/// The board in `text`, if that is exactly in the form `1 2 3/4 5 0`. Most boards in tables and requests
/// are, and this is several times faster than a [`Reader`].
pub(super) fn as_taquin_writes_it(text: &str) -> Option<Grid> {
    let mut tiles = Vec::new();
    let width = text.split_once('/')?.0.split(' ').count();
    let shape = Shape::new(width, text.split('/').count()).ok()?;
    for (rows, row) in (1..).zip(text.split('/')) {
        tiles.extend(row.split(' ').take(width + 1).map(|cell| number(cell).unwrap_or(u32::MAX)));
        (tiles.len() == rows * width).then_some(())?;
    }
    Grid::new(shape, &tiles).ok().filter(|_| text.len() <= MAX_LINE_BYTES)
}

/// Reads text that holds exactly one board of up to 16 cells, in any form.
pub fn read_board(text: &str, size: Option<Shape>) -> Result<Board, InputError> {
    Ok(Board::try_from(&read_grid(text, size)?)?)
}

/// Reads a goal: a name such as `last` or `fringe`, or a board in which `?` marks a cell that is ignored.
pub fn read_goal(text: &str, size: Option<Shape>) -> Result<Goal, InputError> {
    match text.trim() {
        name if distinct_digits(name) == 0 && name.is_ascii() && !name.contains('?') => {
            named_goal(name)
        }
        _ => read_board_or_partial(text, size).map_err(|error| error.about("the goal")),
    }
}

impl FromStr for Goal {
    type Err = InputError;

    /// Reads a goal's name or its cells, as [`read_goal`] does.
    fn from_str(text: &str) -> Result<Goal, InputError> {
        read_goal(text, None)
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
