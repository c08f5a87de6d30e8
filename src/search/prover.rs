//! What hints and reviews ask of a search, whatever the size of the board.

use super::Counts;
use crate::{
    heuristic::Heuristic,
    puzzle::{Move, MoveSet},
    runtime::Reason,
};

/// A search that stands on a board, and can tell whether that has a solution of some length.
pub(crate) trait Prover {
    /// Goes on to the board after a legal move.
    fn slide(&mut self, step: Move);

    /// A solution of `length` moves, for a board that has no shorter one.
    ///
    /// In the single-tile metric it is the alphabetically first. Only the moves in `first` may start
    /// it, and no solution may start with an earlier move outside them.
    async fn first_solution(
        &mut self,
        first: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, Reason>;

    /// Whether a move always changes the distance from the goal, and so its parity.
    fn has_parity(&self) -> bool {
        true
    }
}

/// A prover that a whole question is put to: one for the multi-tile metric or for a partial goal.
pub(crate) trait Variant: Prover {
    /// What gives its bounds. With none, it goes breadth first.
    const HEURISTIC: Heuristic;

    /// No solution of the present board is shorter than this.
    fn estimate(&self) -> usize;
    fn counts(&self) -> Counts;
}
