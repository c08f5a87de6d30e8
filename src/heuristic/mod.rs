//! Lower bounds on a board's distance from a goal, kept up to date move by move.

mod additive;
mod classic;
mod partial;
mod seven_eight;
mod six_tile;
mod split;
#[cfg(test)]
mod tests;

pub(crate) use additive::{Additive, View};
pub(crate) use classic::{Classic, Conflicts};
pub(crate) use partial::Partial;
pub(crate) use seven_eight::SevenEight;
pub(crate) use six_tile::{OrientedPartition, PartitionPair, Planes};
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
        /// The number of tiles out of place
        Misplaced = "misplaced",
        /// Always 0, which makes A* breadth-first
        None = "none",
    }
}

/// What a kernel asks of a heuristic.
///
/// An estimate is the largest of one or more *stages*. Each stage of a move is begun and later
/// finished, so that a search can begin many, and wait for memory only once. A child that one stage
/// rules out needs no other. Every heuristic is consistent: a move changes it by at most 1.
pub(crate) trait Stages: Send + Sync + 'static {
    /// All that is kept of a board.
    type State: Copy + Send + Sync;
    /// A stage that has been begun.
    type Probe<'a>: Copy + Default;
    const STAGES: usize;

    fn begin(&self, stage: usize, state: &mut Self::State, step: Move) -> Self::Probe<'_>;
    /// Starts to fetch what `finish` will read. Call it in a tight loop: a miss in the TLB
    /// holds up the instructions after it, so only those close together overlap.
    fn prefetch(_: Self::Probe<'_>) {}
    /// Returns this stage's bound.
    fn finish(&self, state: &mut Self::State, probe: Self::Probe<'_>) -> u8;

    /// The largest of the stages' bounds.
    fn estimate(&self, state: &Self::State) -> u8;
    /// Whether a state whose estimate is 0 is the goal.
    fn is_goal(&self, state: &Self::State) -> bool;

    /// Makes a move in one go.
    fn advance(&self, state: &mut Self::State, step: Move) {
        for stage in 0..Self::STAGES {
            let probe = self.begin(stage, state, step);
            self.finish(state, probe);
        }
    }
}

/// A heuristic for packed boards.
pub(crate) trait Estimator: Stages {
    /// Works out a board's memo from nothing, or gives `None` if a table is damaged.
    fn evaluate(&self, board: Board) -> Option<Memo>;
    /// The state of a board whose memo is known. This reads no table.
    fn restore(&self, board: Board, memo: Memo) -> Self::State;
    fn memo(&self, state: &Self::State) -> Memo;
}

/// The part of a state that is costly to work out again from its board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Memo {
    /// Up to two bounds.
    bounds: [u8; 2],
    /// Whatever else the heuristic needs with each.
    details: [u8; 2],
}

impl Memo {
    #[inline]
    pub fn estimate(self) -> u8 {
        self.bounds[0].max(self.bounds[1])
    }
}
