//! What a beam keeps of each board, besides its tiles.

use bytemuck::{Pod, Zeroable};

use super::trail::RecentMoves;

/// What is kept in front of a board.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    pub trail: RecentMoves,
    pub score: i32,
    pub hash: u32,
    pub manhattan: i32,
    pub blank: u16,
    /// The moves that do not undo its last.
    pub onward: u16,
    pub row: Row,
}

/// How far a node has got with the top row.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Row {
    pub placed: u16,
    /// The cell of the tile that comes next.
    pub next: u16,
}
