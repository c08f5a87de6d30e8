//! From a question to its result. `docs/architecture.md` follows one through.
//!
//! [`choose`] picks the method, a [`Proof`](proof::Proof) gets that method its tables and its search,
//! and [`deepen`] raises the bound until there is a solution. Hints, reviews and scrambles are each
//! written once on top of that. A [batch] answers many short questions in one task.

mod astar;
mod batch;
mod beams;
mod choose;
mod completions;
mod deepen;
mod error;
mod estimate;
mod hint;
mod job;
mod large;
mod options;
mod packed;
mod partial;
mod proof;
mod race;
mod result_memory;
mod results;
mod review;
pub(crate) mod scramble;
mod solve;
mod splits;
mod ticket;

pub(crate) use batch::{Member, OpenBatch};
pub(crate) use choose::batch_puzzle;
use error::UsedUp;
pub use error::{Error, Limit};
pub(crate) use estimate::estimates;
pub(crate) use hint::hint;
pub(crate) use job::{Job, Resources, SessionState, packed_kinds};
pub use options::{Algorithm, Options};
pub use results::{
    AllSolutions, Estimate, Hint, Mistake, Review, Scramble, Solution, Stats, Trace,
};
pub(crate) use review::{check, detours, most_reviewed};
pub(crate) use solve::{solve, solve_all, trace};
pub(crate) use splits::splits;
pub use splits::{Stage, StageKind};
pub use ticket::Ticket;
pub(crate) use ticket::{Answerer, Mailbox, OnAnswer};

use crate::{
    backend::SearchMode,
    puzzle::{Move, MoveSet},
};

/// What is asked about a puzzle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Question<'a> {
    /// One optimal solution.
    Solve(SearchMode),
    /// An optimal solution among those that start with one of these moves.
    SolveStartingWith(MoveSet),
    /// The solution of a scramble that is of use only if it is at least this long.
    Scramble(usize),
    /// The number of optimal solutions, and a list of at most this many.
    All(usize),
    /// The first steps of A*, up to this many.
    Trace(usize),
    Hint,
    /// A review of these legal moves.
    Check(&'a [Move]),
}

impl Question<'_> {
    /// How the question's searches go about their work.
    fn mode(self) -> SearchMode {
        match self {
            Question::Solve(mode) => mode,
            Question::Trace(_) => SearchMode::Textbook,
            _ => SearchMode::FirstSolution,
        }
    }
}
