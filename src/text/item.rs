//! What the reader gives.

use super::InputError;
use crate::puzzle::{Goal, Grid};

/// One thing that the input asks for, or one mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Item {
    /// The line on which it starts, from 1. With 0 it has none.
    pub line: u64,
    /// Its serial number.
    pub serial: Option<u32>,
    /// What it is.
    pub content: Result<Content, InputError>,
    /// The goal that the text gives it, if any.
    pub goal: Option<Goal>,
    /// In a file of solves, the moves that are written after it.
    pub moves: Option<String>,
}

/// What an [`Item`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// A board.
    Board(Grid),
    /// Moves that scramble the goal.
    Scramble(String),
    /// A request in JSON.
    Request(String),
}

impl Item {
    /// An item that is on no line.
    pub fn new(content: Result<Content, InputError>) -> Item {
        Item { line: 0, serial: None, content, goal: None, moves: None }
    }
}
