//! A board or a goal that comes from a program: as text, as an array of cells, or as numbers.

use super::{
    InputError,
    layout::{board, read_cells, whole},
    read_goal, read_grid,
    row::{OPEN, bad_cell},
};
use crate::puzzle::{Goal, Grid, Shape};

/// A board or a goal that has yet to be read.
#[derive(Clone, Debug)]
pub enum Given {
    /// Text in any form.
    Text(String),
    /// Cells that are already apart, in rows or all in one.
    Cells(Vec<Vec<String>>),
}

impl Given {
    /// Reads a board, which has this `size` unless it shows its own.
    pub fn board(&self, size: Option<Shape>) -> Result<Grid, InputError> {
        match self {
            Given::Text(text) => read_grid(text, size),
            Given::Cells(rows) => whole(read_cells(rows, size)?),
        }
    }

    /// Reads the goal of a `board`. If that shows its shape, it gives it to the goal.
    pub fn goal(&self, board: Option<&Given>, size: Option<Shape>) -> Result<Goal, InputError> {
        let size = board.and_then(|board| Some(board.board(size).ok()?.shape())).or(size);
        match self {
            Given::Text(text) => read_goal(text, size),
            Given::Cells(rows) => read_cells(rows, size),
        }
    }
}

/// Reads a board from its numbers in reading order. As in text, the blank may be -1, or on a square
/// its number of cells.
pub fn read_numbers(shape: Shape, numbers: &[i64]) -> Result<Grid, InputError> {
    let tile = |&number: &i64| {
        let tile = u32::try_from(number).ok().filter(|&tile| tile != OPEN);
        tile.or((number == -1).then_some(0)).ok_or_else(|| bad_cell(&number.to_string()))
    };
    whole(board(shape, &numbers.iter().map(tile).collect::<Result<Vec<_>, _>>()?)?)
}
