//! The record of one step of A*, for a trace.

use crate::puzzle::{Board, Move};

/// A* takes a board from OPEN, and expands it unless it is the goal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The board chosen.
    pub board: Board,
    /// The moves that led to it.
    pub g: u8,
    /// Its estimate.
    pub h: u8,
    /// Its children. The move back to its parent is not tried.
    pub children: Vec<Child>,
}

/// A board that an expansion made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Child {
    /// The move that made it.
    pub step: Move,
    /// The board.
    pub board: Board,
    /// Its estimate.
    pub h: u8,
    /// What became of it.
    pub fate: Fate,
}

/// What became of a child.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It was new, and went into OPEN.
    New,
    /// It was in OPEN by a longer path, which this one replaced.
    Shorter,
    /// It was in OPEN by a path as short, and was dropped.
    Open,
    /// It was in CLOSED, and was dropped.
    Closed,
}
