//! IDA*, A*, beams and breadth-first search, as values that run in short turns.

mod astar;
pub(crate) mod beam;
mod bidirectional;
mod detours;
mod engine;
mod ida;
mod linear_conflict;
mod multi;
mod partial;
mod position;
mod prover;
mod race;

pub(crate) use astar::{AStar, Ending, Summary};
pub use astar::{Child, Fate, Step};
pub(crate) use bidirectional::BidirectionalBfs;
pub use detours::Detour;
pub(crate) use detours::detours;
pub(crate) use engine::Engine;
pub use ida::Kernel;
pub(crate) use ida::{HeadStart, Ida, LONGEST, Space};
pub(crate) use linear_conflict::LinearConflictIda;
pub(crate) use multi::MultiSearch;
pub(crate) use partial::PartialSearch;
pub(crate) use position::Position;
pub(crate) use prover::{Prover, Variant};
pub(crate) use race::Race;

/// How a search goes about its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SearchMode {
    /// As fast as it can.
    FirstSolution,
    /// The same, to whichever optimal solution comes first, and not to the alphabetically first.
    AnySolution,
    /// One node at a time on one thread, so that its counts are the textbook's.
    Textbook,
    /// The same, recording each step, and stopping after so many.
    Traced(usize),
}

impl SearchMode {
    pub fn is_batched(self) -> bool {
        matches!(self, SearchMode::FirstSolution | SearchMode::AnySolution)
    }
}

/// How much work a search did. `docs/experiment.md` defines each count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Children made, whether or not they were then pruned.
    pub generated: u64,
    /// Nodes whose children were made.
    pub expanded: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, more: Counts) {
        self.generated += more.generated;
        self.expanded += more.expanded;
    }
}
