//! What hints and reviews ask of a search, whatever the size of the board.

use crate::{
    puzzle::{Move, MoveSet},
    runtime::Stopped,
};

/// A search that stands on a board, and can tell whether that has a solution of some length.
pub(crate) trait Prover {
    /// Goes on to the board after a legal move.
    fn slide(&mut self, step: Move);

    /// The alphabetically first solution of `length` moves, for a board that has no shorter one.
    /// Only the moves in `first` may start it, and no solution may start with an earlier move
    /// outside them.
    async fn first_solution(
        &mut self,
        first: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, Unproven>;
}

/// Why a [`Prover`] left a question open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unproven {
    OutOfNodes,
    Stopped(Stopped),
}
