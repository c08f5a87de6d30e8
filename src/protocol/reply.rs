//! Any result, with its moves written out: what a front end prints or sends.

use std::{borrow::Cow, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{Tag, request::large_board_bytes};
use crate::{
    api::{Error, Heuristic, Reason, Remedy, Scramble, Scrambles},
    puzzle::{Grid, Metric, Puzzle},
    runtime::Lease,
    text::{ErrorCode, InputError, Notation, Spelling},
};

/// The reply to a [`Request`](super::Request).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reply {
    /// What ties it to its request.
    pub tag: Tag,
    /// The board and the goal, if it is about a board that could be read.
    pub puzzle: Option<Puzzle>,
    /// What came of the request.
    pub outcome: Outcome,
    /// How its moves are written, if it can have any.
    pub notation: Option<Notation>,
    /// How they are counted, if it is about a board.
    pub metric: Option<Metric>,
    /// What a review adds where it is asked for the detours.
    pub commentary: Option<Box<Commentary>>,
    /// What the search did, if there was one.
    pub work: Option<Work>,
    /// An explanation for people.
    pub message: Option<String>,
    /// What might be done about it. An [`Answer`](super::Answer) adds this to the message.
    pub remedy: Option<Remedy>,
    /// The share of the budget that long lists hold until they have been passed on.
    pub(crate) lease: Option<Arc<Lease>>,
}

/// What came of a request. Every `length` of a solution is proven optimal, but for `Found`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are those of `Answer`")]
pub enum Outcome {
    /// One solution.
    Solved { length: usize, moves: String },
    /// One that is not proven optimal, and what ended the search.
    Found { length: usize, moves: String, lower_bound: usize, reason: Reason },
    /// One, how many there are, and the first of them.
    Listed { length: usize, moves: String, count: u64, solutions: Vec<String> },
    /// Every move that shortens the distance.
    Hinted { length: usize, best: Vec<String> },
    /// A review of `length` moves. Each mistake is its number, and a better move if there was one.
    Reviewed {
        length: usize,
        optimal: usize,
        remaining: usize,
        mistakes: Vec<(usize, Option<String>)>,
    },
    /// A review that could not prove the mistakes, for a `reason`. The board's optimal length is
    /// within the bounds.
    Replayed {
        length: usize,
        is_finished: bool,
        lower_bound: usize,
        upper_bound: usize,
        reason: Reason,
    },
    /// All the scrambles that were asked for.
    Scrambled(Box<ScrambleList>),
    /// No moves lead to the goal.
    Unsolvable,
    /// The search was stopped.
    Limit { reason: Reason, lower_bound: Option<usize>, made: Option<Box<ScrambleList>> },
    /// The daemon has done as it was told.
    Done,
    /// Something was wrong.
    Failed { code: ErrorCode },
}

/// What can be said of some moves with no goal in view.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are those of `Answer`")]
pub struct Commentary {
    pub single_length: usize,
    pub multi_length: usize,
    pub detours: Vec<WrittenDetour>,
}

/// A [`Detour`](crate::api::Detour), with its moves written out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WrittenDetour {
    /// The number of its first move.
    pub first: usize,
    /// That of its last.
    pub last: usize,
    /// What could take their place, which for a loop is nothing.
    pub better: String,
    /// How many moves that saves.
    pub saved: usize,
    /// The first and the last move of the longest loop within it.
    #[serde(rename = "loop", skip_serializing_if = "Option::is_none")]
    pub inner_loop: Option<[usize; 2]>,
}

/// Scrambles, and what gives them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScrambleList {
    /// The board that was scrambled.
    pub goal: Grid,
    /// The seed.
    pub seed: u64,
    /// The boards.
    pub boards: Vec<Grid>,
    /// The moves that set each of them up, if those were asked for.
    pub moves: Option<Vec<String>>,
    /// The distance of them all, if one was asked for.
    pub length: Option<usize>,
    /// The distance of each, if a range was asked for.
    pub lengths: Option<Vec<usize>>,
}

/// What a search did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are those of `Answer`")]
pub struct Work {
    pub algorithm: Cow<'static, str>,
    pub heuristic: Heuristic,
    pub estimate: Option<usize>,
    pub generated: u64,
    pub expanded: u64,
    pub peak_open: Option<u64>,
    pub peak_closed: Option<u64>,
    pub branching_factor: Option<f64>,
    pub memory: Option<u64>,
    pub seconds: f64,
}

impl Reply {
    /// A reply with nothing but an outcome.
    pub fn new(outcome: Outcome) -> Reply {
        let (tag, puzzle, notation, metric, commentary) = Default::default();
        let (work, message, remedy, lease) = Default::default();
        Reply { tag, puzzle, outcome, notation, metric, commentary, work, message, remedy, lease }
    }

    /// An error.
    pub fn error(code: ErrorCode, message: impl ToString) -> Reply {
        let failed = Reply::new(Outcome::Failed { code });
        Reply { message: Some(message.to_string()), ..failed }
    }

    /// The reply to `wanted`, of which these were `made`, before an `error` if there was one.
    pub fn scrambled(
        wanted: &Scrambles,
        spelling: Spelling,
        made: &[Scramble],
        error: Option<Error>,
    ) -> Reply {
        let written = |one: &Scramble| Some(spelling.write(&wanted.goal, one.moves.as_ref()?));
        let is_range = wanted.distance.is_some_and(|range| range.least() < range.most());
        let list = Box::new(ScrambleList {
            goal: wanted.goal.clone(),
            seed: wanted.seed,
            boards: made.iter().map(|one| one.board.clone()).collect(),
            moves: wanted.with_moves.then(|| made.iter().filter_map(written).collect()),
            length: wanted.distance_of(0).filter(|_| !is_range),
            lengths: is_range
                .then(|| (0..made.len()).filter_map(|at| wanted.distance_of(at)).collect()),
        });
        let mut reply = error.map_or(Reply::new(Outcome::Done), Reply::from);
        match &mut reply.outcome {
            Outcome::Done => reply.outcome = Outcome::Scrambled(list),
            Outcome::Limit { made, .. } => *made = Some(list),
            _ => return reply,
        }
        Reply { notation: wanted.with_moves.then_some(spelling.notation), ..reply }
    }

    /// The same reply, echoing `tag`.
    pub fn tagged(self, tag: Tag) -> Reply {
        Reply { tag, ..self }
    }

    /// The scrambles that it carries.
    pub fn scrambles(&self) -> Option<&ScrambleList> {
        match &self.outcome {
            Outcome::Scrambled(list) | Outcome::Limit { made: Some(list), .. } => Some(list),
            _ => None,
        }
    }

    /// The same reply, with its remedy added to its message in these `words`.
    pub fn advised(mut self, words: impl FnOnce(&Remedy) -> String) -> Reply {
        if let (Some(remedy), Some(message)) = (self.remedy.take(), &mut self.message) {
            *message += &format!("; {}", words(&remedy));
        }
        self
    }

    /// The memory that its lists take, here and again in a growing buffer of JSON.
    pub(super) fn listed_bytes(&self) -> usize {
        let (texts, items) = match (&self.outcome, self.scrambles()) {
            (_, Some(list)) => (list.moves.as_deref().unwrap_or_default(), list.boards.len()),
            (Outcome::Solved { moves, .. } | Outcome::Found { moves, .. }, _) => {
                (std::slice::from_ref(moves), 0)
            }
            (Outcome::Listed { solutions, .. }, _) => (&solutions[..], 0),
            (Outcome::Reviewed { mistakes, .. }, _) => (&[][..], mistakes.len()),
            _ => (&[][..], 0),
        };
        let boards = match (&self.puzzle, self.scrambles()) {
            (Some(puzzle), _) => 2 * large_board_bytes(puzzle.shape()),
            (_, list) => list.map_or(0, |list| (items + 1) * large_board_bytes(list.goal.shape())),
        };
        let items = items + self.commentary.as_ref().map_or(0, |it| 3 * it.detours.len());
        texts.iter().map(|text| 3 * text.len() + 48).sum::<usize>() + 128 * items + boards
    }
}

impl From<InputError> for Reply {
    fn from(error: InputError) -> Reply {
        Error::Input(error).into()
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Reply {
        let failed = |code: ErrorCode| Outcome::Failed { code };
        let outcome = match &error {
            Error::Input(error) => failed(error.code()),
            Error::Unsolvable(_) => Outcome::Unsolvable,
            Error::Limit(limit) => {
                Outcome::Limit { reason: limit.reason, lower_bound: limit.lower_bound, made: None }
            }
            Error::Unproven(solution) => {
                let reason = solution.reason.unwrap_or(Reason::Effort);
                Outcome::Limit { reason, lower_bound: Some(solution.lower_bound), made: None }
            }
            Error::Tables(_) => failed(ErrorCode::Tables),
            Error::TooLittleMemory(_) => failed(ErrorCode::BadOption),
            Error::Threads(_) | Error::Internal => failed(ErrorCode::Internal),
        };
        Reply { message: Some(error.to_string()), remedy: error.remedy(), ..Reply::new(outcome) }
    }
}
