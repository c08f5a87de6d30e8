//! Why a question got no result.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Stats;
use crate::{
    pdb::StoreError,
    puzzle::{BoardError, Goal, Puzzle},
    text::InputError,
};

/// Why a question got no result.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The question was wrongly put.
    #[error(transparent)]
    Input(#[from] InputError),
    /// No moves lead from the board to the goal.
    #[error("{}", why_unsolvable(*.0))]
    Unsolvable(Puzzle),
    /// The search was stopped.
    #[error(transparent)]
    Limit(#[from] Box<Limit>),
    /// The tables could not be opened or built.
    #[error(transparent)]
    Tables(Arc<StoreError>),
    /// The ceiling on memory is under this many bytes, which it takes to start.
    #[error("--memory must be at least {}MiB", .0.div_ceil(1 << 20))]
    TooLittleMemory(u64),
    /// The system refused a thread.
    #[error("cannot start a thread: {0}")]
    Threads(Arc<std::io::Error>),
    /// A fault in taquin stopped this one search.
    #[error("the search failed unexpectedly; please report this board")]
    Internal,
}

/// A search that was stopped, and how far it got.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{reason}{}", lower_bound.map(|bound| format!("; the board needs at least {bound} moves")).unwrap_or_default())]
pub struct Limit {
    /// What stopped it.
    pub reason: Reason,
    /// No solution is shorter than this. Scrambles have none.
    pub lower_bound: Option<u8>,
    /// The work done.
    pub stats: Option<Stats>,
}

/// What stopped a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    /// The time allowed ran out.
    #[error("the time ran out")]
    Timeout,
    /// It would have gone past the ceiling on memory.
    #[error("there is not enough memory; raise --memory")]
    Memory,
    /// No scramble of the distance asked for was found in the tries allowed.
    #[error("no board at that distance was found")]
    Effort,
}

impl From<Reason> for Error {
    fn from(reason: Reason) -> Error {
        Error::Limit(Box::new(Limit { reason, lower_bound: None, stats: None }))
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Error {
        Error::Tables(Arc::new(error))
    }
}

impl From<BoardError> for Error {
    fn from(error: BoardError) -> Error {
        Error::Input(error.into())
    }
}

fn why_unsolvable(puzzle: Puzzle) -> String {
    let reaches = |goal: Goal| Puzzle::new(puzzle.board(), goal).is_ok_and(Puzzle::is_solvable);
    let standard = Goal::STANDARD.into_iter().filter(|&(_, goal)| reaches(goal));
    let options: Vec<String> = standard.map(|(name, _)| format!("--goal {name}")).collect();
    let advice = match &options[..] {
        [] => "it can reach no standard goal, so two tiles may have been swapped".into(),
        _ => format!("it can reach {}", options.join(" or ")),
    };
    format!(
        "the board and the goal {} have opposite parity, which no move changes; {advice}",
        puzzle.goal()
    )
}
