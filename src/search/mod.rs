//! IDA*, A*, beams and breadth-first search, as values that run in short turns.

mod astar;
mod detours;
mod engine;
mod ida;
mod meeting;
mod multi;
mod partial;
mod position;
mod prover;
pub(crate) mod quick;
mod race;

pub(crate) use astar::{AStar, Ending, Summary};
pub use astar::{Child, Fate, Step};
pub use detours::Detour;
pub(crate) use detours::detours;
pub(crate) use engine::Engine;
pub use ida::Kernel;
pub(crate) use ida::{HeadStart, Ida, LONGEST, Space};
pub(crate) use meeting::Meeting;
pub(crate) use multi::MultiSearch;
pub(crate) use partial::PartialSearch;
pub(crate) use position::Position;
pub(crate) use prover::{Prover, Unproven, Variant};
pub(crate) use race::Race;

/// How a search goes about its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    /// As fast as it can.
    Batched,
    /// The same, to whichever optimal solution comes first, and not to the alphabetically first.
    Hasty,
    /// One node at a time on one thread, so that its counts are the textbook's.
    Textbook,
    /// The same, recording each step, and stopping after so many.
    Traced(usize),
}

impl Pace {
    pub fn is_batched(self) -> bool {
        matches!(self, Pace::Batched | Pace::Hasty)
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
