//! The searches: IDA* on each kind of heuristic, A*, bidirectional breadth-first search and beams.
//!
//! Each search runs in short turns, and knows nothing of questions or of where its tables come
//! from. The searches that prove lengths implement [`Search`].

mod astar;
pub(crate) mod beam;
mod bidirectional;
mod completions;
mod detours;
mod ida;
mod linear_conflict;
mod multi;
mod race;

pub(crate) use astar::{AStar, Summary};
pub use astar::{Child, Fate, Step};
pub(crate) use bidirectional::BidirectionalBfs;
pub(crate) use completions::Completions;
pub use detours::Detour;
pub(crate) use detours::detours;
pub(crate) use ida::{Ida, Space};
pub(crate) use linear_conflict::LinearConflictIda;
pub(crate) use multi::MultiSearch;
pub(crate) use race::Race;

use crate::{
    backend::{Counts, Work},
    puzzle::{Move, MoveSet},
    runtime::Reason,
};

/// An exact search, which tells whether its present board has a solution of a given length.
pub(crate) trait Search {
    /// The heuristic's value for the present board. No solution is shorter.
    fn estimate(&self) -> usize;

    /// The length of the present board's solutions modulo 2, if it is the same for all of them.
    fn parity(&self) -> Option<usize> {
        None
    }

    /// Applies `step`, which must be legal, to the present board.
    fn play(&mut self, step: Move);

    /// A solution of `length` moves, for a board that has no shorter one.
    ///
    /// In the single-tile metric the solution is the alphabetically first. Only the moves in
    /// `first` may start it, and no solution may start with an earlier move outside `first`.
    async fn solution_of(
        &mut self,
        first: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, Reason>;

    /// Whether the last solution was sought in alphabetical order. One that was found by searching
    /// from the goal to the board was not.
    fn is_alphabetical(&self) -> bool {
        true
    }

    /// Tells the search the length of the shortest solution in hand, which is where it will stop.
    fn set_known_length(&mut self, _: usize) {}

    /// The cost of ruling out every length from `_from` up to `_last`, if it can be estimated.
    fn forecast(&self, _from: usize, _last: usize) -> Option<Forecast> {
        None
    }

    fn work(&self) -> Work;

    /// The least length from `bound` up that a solution of the present board could have.
    fn possible_length(&self, bound: usize) -> usize {
        bound + self.parity().map_or(0, |parity| (bound + parity) % 2)
    }
}

/// How many nodes some iterations are expected to generate.
#[derive(Clone, Copy)]
pub(crate) enum Forecast {
    Nodes {
        next: u64,
        in_all: f64,
    },
    /// The next iteration is past what the search can do, or is allowed to.
    OutOfReach,
}
