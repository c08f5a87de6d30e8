//! Heuristics: lower bounds on a board's distance from a goal, updated move by move.

mod additive;
mod classic;
mod partial;
mod seven_eight;
mod six_tile;
mod split;
#[cfg(test)]
mod tests;

pub(crate) use additive::{Additive, SplitState};
pub(crate) use classic::{Classic, Conflicts};
pub(crate) use partial::PartialHeuristic;
pub(crate) use seven_eight::SevenEight;
pub(crate) use six_tile::{OrientedPartition, PartitionPair, PartitionState};
pub(crate) use split::Splits;

use crate::{
    named::named_enum,
    puzzle::{Board, Move},
};

named_enum! {
    /// A lower bound on the moves that a board needs, the strongest first.
    #[derive(Default)]
    pub enum Heuristic {
        /// Additive pattern databases
        #[default]
        Pdb = "pdb",
        /// Manhattan distance, plus 2 for each tile that must leave its line
        LinearConflict = "linear-conflict",
        /// The sum of the tiles' distances from their places
        Manhattan = "manhattan",
        /// The number of tiles out of place (also hamming)
        Misplaced = "misplaced" | "hamming",
        /// Always 0, which makes A* a breadth-first search (also bfs)
        None = "none" | "bfs",
    }
}

/// A heuristic that a search updates incrementally, move by move.
///
/// The heuristic value is the largest of one or more bounds, or *stages*. A stage's update is begun
/// and later finished, so that a search can begin many and overlap their cache misses. A child that
/// one stage prunes needs no other. Every heuristic is consistent: a move changes it by at most 1.
pub(crate) trait Incremental: Send + Sync + 'static {
    /// Everything that the heuristic keeps about one board.
    type State: Copy + Send + Sync;
    /// A pending lookup, which `begin` returns and `finish` completes.
    type Probe<'a>: Copy + Default;
    const STAGES: usize;

    /// Applies the move `step` to the part of `state` for `stage`, and locates the entry to read.
    fn begin(&self, stage: usize, state: &mut Self::State, step: Move) -> Self::Probe<'_>;
    /// Prefetches what `finish` will read. Call it in a tight loop: a TLB miss holds up the
    /// instructions after it, so only prefetches that are close together overlap.
    fn prefetch(_: Self::Probe<'_>) {}
    /// Completes the lookup `probe`, updates `state`, and returns that stage's bound.
    fn finish(&self, state: &mut Self::State, probe: Self::Probe<'_>) -> u8;

    /// The heuristic value of `state`: the largest of its stages' bounds.
    fn estimate(&self, state: &Self::State) -> u8;
    /// Whether a state whose heuristic value is 0 is the goal. With tables, it always is.
    #[inline]
    fn is_goal(&self, _: &Self::State) -> bool {
        true
    }

    /// Applies the move `step` to `state`, beginning and finishing every stage at once.
    fn advance(&self, state: &mut Self::State, step: Move) {
        for stage in 0..Self::STAGES {
            let probe = self.begin(stage, state, step);
            self.finish(state, probe);
        }
    }
}

/// A heuristic for packed boards, whose state can be saved as a [`Memo`] and restored.
pub(crate) trait Estimator: Incremental {
    /// Evaluates `board` from scratch. Returns `None` if a table is damaged.
    fn evaluate(&self, board: Board) -> Option<Memo>;
    /// Rebuilds the state of `board` from its `memo`, without reading any table.
    fn restore(&self, board: Board, memo: Memo) -> Self::State;
    fn memo(&self, state: &Self::State) -> Memo;
}

/// The part of a heuristic's state that is costly to recompute from the board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Memo {
    /// Up to two lower bounds, the larger of which is the heuristic value.
    bounds: [u8; 2],
    /// Extra data for each bound: for pattern databases, each pattern's value modulo 4.
    details: [u8; 2],
}

impl Memo {
    #[inline]
    pub fn estimate(self) -> u8 {
        self.bounds[0].max(self.bounds[1])
    }
}
