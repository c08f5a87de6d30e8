//! Where a search of packed boards starts.

use crate::{heuristic::Memo, puzzle::Board};

/// A board with its heuristic's memo.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Position {
    pub board: Board,
    pub(super) memo: Memo,
}

impl Position {
    pub fn estimate(self) -> u8 {
        self.memo.estimate()
    }
}
