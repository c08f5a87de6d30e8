//! The reader's output.

use super::{InputError, Row};
use crate::puzzle::{Goal, Grid};

/// One board, scramble or request from the input, or one error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Item {
    /// The item's first line, counted from 1, or 0 if it did not come from a numbered line.
    pub line: u64,
    /// The serial number written before the board, such as the 7 of `7: 1 2 3/4 5 0`.
    pub serial: Option<u32>,
    /// The board, scramble or request, or the error from reading it.
    pub content: Result<Content, InputError>,
    /// The goal that the text gives for this item, if any.
    pub goal: Option<Goal>,
    /// In a file of solves, the moves written after the board.
    pub moves: Option<String>,
}

/// What an [`Item`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// A board.
    Board(Grid),
    /// Moves that scramble the goal, after any size that the text gives them: `5x5: U L`.
    Scramble(String),
    /// A request in JSON.
    Request(String),
    /// A row of a table.
    Row(Row),
}

impl Item {
    /// An item with only `content`: no line number, serial number, goal or moves.
    pub fn new(content: Result<Content, InputError>) -> Item {
        Item { line: 0, serial: None, content, goal: None, moves: None }
    }
}
