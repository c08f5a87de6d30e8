//! A board or a goal that comes from a program: as text, as an array of cells, or as numbers.

use super::{
    InputError,
    layout::{board, into_grid, read_cells},
    read_goal, read_grid,
    row::{MINUS_ONE, bad_cell},
};
use crate::puzzle::{Goal, Grid, Shape};

/// A board or a goal that has not been parsed yet.
#[derive(Clone, Debug)]
pub enum Given {
    /// Text in any form that the reader accepts, such as `1 2 3/4 5 0`.
    Text(String),
    /// One string per cell, either row by row or all in a single list.
    Cells(Vec<Vec<String>>),
}

impl Given {
    /// Parses this input as a board. `size` applies if the input does not show its own shape.
    pub fn board(&self, size: Option<Shape>) -> Result<Grid, InputError> {
        match self {
            Given::Text(text) => read_grid(text, size),
            Given::Cells(rows) => into_grid(read_cells(rows, size)?),
        }
    }

    /// Parses this input as the goal of `board`. A valid `board`'s shape replaces `size`.
    pub fn goal(&self, board: Option<&Given>, size: Option<Shape>) -> Result<Goal, InputError> {
        let size = board.and_then(|board| Some(board.board(size).ok()?.shape())).or(size);
        match self {
            Given::Text(text) => read_goal(text, size),
            Given::Cells(rows) => read_cells(rows, size),
        }
    }
}

/// Reads a board from its numbers in reading order. As in text, the blank may be 0, -1, or on a
/// square board the number of cells (16 on 4x4).
pub fn read_numbers(shape: Shape, numbers: &[i64]) -> Result<Grid, InputError> {
    let tile = |&number: &i64| {
        let tile = u32::try_from(number).ok().filter(|&tile| tile < MINUS_ONE);
        tile.or((number == -1).then_some(MINUS_ONE)).ok_or_else(|| bad_cell(&number.to_string()))
    };
    into_grid(board(shape, &numbers.iter().map(tile).collect::<Result<Vec<_>, _>>()?)?)
}
