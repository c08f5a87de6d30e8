//! The record of one step of A*, for a trace.

use crate::puzzle::{Board, Move};

/// One step of A*, which takes a board from OPEN and expands it unless it is the goal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The board taken from OPEN.
    pub board: Board,
    /// The number of moves from the start to the board.
    pub g: u8,
    /// The board's heuristic value.
    pub h: u8,
    /// The board's children. The move back to the board's parent is not tried.
    pub children: Vec<Child>,
}

/// A board that A* generated while expanding its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Child {
    /// The move from the parent to this child.
    pub step: Move,
    /// The child's board.
    pub board: Board,
    /// The child's heuristic value.
    pub h: u8,
    /// What A* did with the child.
    pub fate: Fate,
}

/// What A* did with a child that it generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The child was new, and went into OPEN.
    New,
    /// The child was already in OPEN by a longer path, which the new path replaced.
    Shorter,
    /// The child was already in OPEN by a path at least as short, and was dropped.
    Open,
    /// The child was already in CLOSED, and was dropped.
    Closed,
}
