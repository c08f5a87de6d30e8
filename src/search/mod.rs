//! IDA* and A*, as values that run in short turns.

mod astar;
mod engine;
mod ida;

pub(crate) use astar::{AStar, Ending, Pace, Report};
pub use astar::{Child, Fate, Step};
pub(crate) use engine::{Engine, Position};
pub(crate) use ida::Ida;
pub use ida::Kernel;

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
