//! Why a question got no result.

use std::sync::Arc;

use super::{Scramble, Solution, Stats, scramble::Distances};
use crate::{
    backend::GpuError,
    puzzle::{BoardError, Goal, Puzzle},
    remedy::Remedy,
    runtime::{Reason, TooLarge},
    store::{LoadError, StoreError},
    text::InputError,
};

/// Why a question got no result. Its message is about the puzzle, and [`Error::remedy`] says what
/// might be done.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The question was wrongly put.
    #[error(transparent)]
    Input(#[from] InputError),
    /// No moves lead from the board to the goal.
    #[error("the board cannot be solved for the goal {}; two tiles may have been swapped", .0.goal())]
    Unsolvable(Box<Puzzle>),
    /// The search was stopped.
    #[error(transparent)]
    Limit(#[from] Box<Limit>),
    /// A hint or a review could not be proven with the work allowed. This holds the shortest
    /// solution that was found, with its bound.
    #[error("{}", .0.caveat().unwrap_or_else(|| Reason::Effort.to_string()))]
    Unproven(Box<Solution>),
    /// The tables could not be opened or built.
    #[error(transparent)]
    Tables(Arc<StoreError>),
    /// The solver needs a ceiling on memory of this many bytes to start, and has less.
    #[error("there is too little memory to start")]
    TooLittleMemory(u64),
    /// The GPU that was asked for could not be opened, or has failed.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// The system refused a thread.
    #[error("cannot start a thread: {0}")]
    Threads(Arc<std::io::Error>),
    /// A fault in taquin stopped this one search.
    #[error("the search failed unexpectedly; please report this board")]
    Internal,
}

/// A search that was stopped, and how far it got.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.message())]
#[non_exhaustive]
pub struct Limit {
    /// What stopped the search.
    pub reason: Reason,
    /// No solution is shorter than this, if a search of a board had begun.
    pub lower_bound: Option<usize>,
    /// The work done.
    pub stats: Option<Stats>,
    /// The scrambles that were made before the stop. A stream has given its own already.
    pub scrambles: Vec<Scramble>,
    /// The distance at which no new scramble was found.
    pub distance: Option<usize>,
    /// A ceiling on memory that would be enough, if one is known.
    pub memory_needed: Option<u64>,
    pub(super) used_up: Option<UsedUp>,
}

/// Distances whose boards have all been given as scrambles.
#[derive(Clone, Copy, Debug)]
pub(super) struct UsedUp {
    pub distances: Distances,
    /// Whether the boards were listed. Otherwise the draws only kept finding the same ones.
    pub is_certain: bool,
}

impl Error {
    /// What might put the error right.
    pub fn remedy(&self) -> Option<Remedy> {
        match self {
            Error::Input(error) => error.remedy(),
            Error::Unsolvable(puzzle) => Some(goals_within_reach(puzzle))
                .filter(|goals| !goals.is_empty() && puzzle.partial().is_none())
                .map(Remedy::OtherGoals),
            Error::Limit(limit) => limit.remedy(),
            Error::Tables(error) => error.remedy(),
            Error::TooLittleMemory(needed) => Some(Remedy::Memory(Some(*needed))),
            Error::Unproven(solution) => solution.remedy(),
            Error::Gpu(_) | Error::Threads(_) | Error::Internal => None,
        }
    }
}

impl Limit {
    pub(crate) fn new(reason: Reason) -> Limit {
        let scrambles = Vec::new();
        Limit {
            reason,
            lower_bound: None,
            stats: None,
            scrambles,
            distance: None,
            memory_needed: None,
            used_up: None,
        }
    }

    pub(super) fn remedy(&self) -> Option<Remedy> {
        (self.reason == Reason::Memory).then_some(Remedy::Memory(self.memory_needed))
    }

    fn message(&self) -> String {
        match (self.lower_bound, self.distance) {
            _ if let Some(UsedUp { distances, is_certain }) = self.used_up => {
                let boards =
                    if is_certain { "every board" } else { "every board that can be found" };
                format!("{boards} at distance {distances} has been given")
            }
            (Some(bound), _) => format!("{}; the board needs at least {bound} moves", self.reason),
            (_, Some(distance)) => format!(
                "no new board was found at distance {distance}: such boards are rare, or too hard to prove"
            ),
            _ => self.reason.to_string(),
        }
    }
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Error {
        Error::Limit(Box::new(limit))
    }
}

impl From<Reason> for Error {
    fn from(reason: Reason) -> Error {
        Limit::new(reason).into()
    }
}

impl From<TooLarge> for Error {
    fn from(TooLarge(memory_needed): TooLarge) -> Error {
        Limit { memory_needed, ..Limit::new(Reason::Memory) }.into()
    }
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Error {
        match error {
            LoadError::TooLarge(too_large) => too_large.into(),
            LoadError::Stopped(reason) => reason.into(),
            LoadError::Store(error) => Error::Tables(error),
            LoadError::Thread(error) => Error::Threads(error),
            LoadError::Panic => Error::Internal,
        }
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

/// The names of the standard goals that a puzzle's board can reach.
fn goals_within_reach(puzzle: &Puzzle) -> Vec<&'static str> {
    let reaches =
        |goal: &Goal| Puzzle::on_grid(puzzle.board(), goal).is_ok_and(|it| it.is_solvable());
    Goal::STANDARD.into_iter().filter(|(_, goal)| reaches(goal)).map(|(name, _)| name).collect()
}
