//! What a beam keeps of each board, besides its tiles.

use bytemuck::{Pod, Zeroable};

use super::history::RecentMoves;

/// A beam node's fixed fields, which are stored in front of its board.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BeamNode {
    pub recent: RecentMoves,
    pub score: i32,
    pub hash: u32,
    pub manhattan: i32,
    pub blank: u16,
    /// The bit mask of the moves that do not undo the node's last move.
    pub onward: u16,
    pub row: RowProgress,
}

/// A node's progress on the top row, whose first `placed` tiles are in their goal cells.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RowProgress {
    pub placed: u16,
    /// The current cell of the next tile to be placed.
    pub next: u16,
}
