//! Any result, as the flat object that JSON carries. `docs/protocol.md` says which fields go together.

use std::{borrow::Cow, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::Tag;
use crate::{
    api::{Device, Error, Heuristic, Reason, Remedy},
    named::named_enum,
    puzzle::{Board, Goal, Grid, Metric, Puzzle},
    runtime::Lease,
    text::{ErrorCode, InputError, Notation},
};

named_enum! {
    /// What kind of answer an [`Answer`] is.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Status {
        /// The solution's length is proven optimal.
        Solved = "solved",
        /// The answer has a solution, which is not proven optimal.
        Found = "found",
        /// No moves lead to the goal.
        Unsolvable = "unsolvable",
        /// The reviewed moves solve the board.
        Finished = "finished",
        /// The reviewed moves are legal, but do not solve the board.
        Unfinished = "unfinished",
        /// The answer has a heuristic's value for the board.
        Estimated = "estimated",
        /// The answer lists the scrambles that were asked for.
        Scrambled = "scrambled",
        /// The search was stopped.
        Limit = "limit",
        /// The daemon has carried out a request such as `stop` or `watch`.
        Ok = "ok",
        /// The request failed. The answer's `code` and `message` say why.
        #[default]
        Error = "error",
    }
}

/// The answer to a [`Request`](super::Request). Fields that do not apply are left out of its JSON.
#[serde_with::skip_serializing_none]
#[derive(Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer {
    /// The request's `id`, or the board's serial number.
    #[serde(default, deserialize_with = "any_value")]
    pub id: Option<Box<RawValue>>,
    /// What kind of answer this is.
    pub status: Status,
    /// What stopped the search.
    pub reason: Option<Reason>,
    /// A length that no solution is shorter than.
    pub lower_bound: Option<usize>,
    /// In a review with no `optimal`, the length of the shortest solution known.
    pub upper_bound: Option<usize>,
    /// In a review with no `optimal`, the solution whose length is `upper_bound`.
    pub shortest: Option<String>,
    /// The kind of error.
    pub code: Option<ErrorCode>,
    /// The board that the request was about.
    pub board: Option<Grid>,
    /// The goal: a board, or a partial one.
    pub goal: Option<Goal>,
    /// The length of the solution; in a review, that of the moves given.
    pub length: Option<usize>,
    /// The moves of a solution.
    pub moves: Option<String>,
    /// How many optimal solutions there are.
    pub count: Option<u64>,
    /// The first optimal solutions, in alphabetical order of the blank's letters.
    pub solutions: Option<Vec<String>>,
    /// Every move that shortens the distance.
    pub best: Option<Vec<String>>,
    /// The reviewed board's optimal length.
    pub optimal: Option<usize>,
    /// How many moves the mistakes cost.
    pub excess: Option<usize>,
    /// The distance left after the reviewed moves.
    pub remaining: Option<usize>,
    /// The numbers of the moves that led no nearer to the goal, from 1.
    pub mistakes: Option<Vec<usize>>,
    /// For each mistake, a better move, or `None` if the board was already solved.
    pub better: Option<Vec<Option<String>>>,
    /// The stretches of the reviewed moves that fewer moves could replace.
    pub detours: Option<Vec<WrittenDetour>>,
    /// The stages that the reviewed moves finish.
    pub splits: Option<Vec<WrittenStage>>,
    /// With the detours, the length of the reviewed moves in single tiles.
    pub single_length: Option<usize>,
    /// With the detours, the length of the reviewed moves in the multi-tile metric.
    pub multi_length: Option<usize>,
    /// Scrambled boards.
    pub boards: Option<Vec<Grid>>,
    /// The moves that set up each scrambled board.
    pub scrambles: Option<Vec<String>>,
    /// The distance of each scrambled board, if a range was asked for.
    pub lengths: Option<Vec<usize>>,
    /// Whether every scrambled board was drawn uniformly.
    pub uniform: Option<bool>,
    /// The seed that gives the scrambled boards.
    pub seed: Option<u64>,
    /// How moves are written.
    pub notation: Option<Notation>,
    /// How moves are counted.
    pub metric: Option<Metric>,
    /// The algorithm that was used: `ida`, `astar`, `astar+ida`, `beam+ida` or `bfs`.
    pub algorithm: Option<Cow<'static, str>>,
    /// The GPU, if that ran some of the search.
    pub device: Option<Device>,
    /// The heuristic that guided the search.
    pub heuristic: Option<Heuristic>,
    /// The heuristic's value for the board.
    pub estimate: Option<usize>,
    /// Nodes generated.
    pub generated: Option<u64>,
    /// Nodes expanded.
    pub expanded: Option<u64>,
    /// The most states that A*'s OPEN list held.
    pub peak_open: Option<u64>,
    /// The most states that A*'s CLOSED list held.
    pub peak_closed: Option<u64>,
    /// The effective branching factor.
    pub branching_factor: Option<f64>,
    /// The most bytes that the search's own lists or stack took.
    pub memory: Option<u64>,
    /// The time that the search took, in seconds.
    pub seconds: Option<f64>,
    /// An explanation for people.
    pub message: Option<String>,
    /// The number of the input line that the request came from.
    pub line: Option<u64>,
    /// What the user might do about the outcome. `message` ends with this advice.
    #[serde(skip)]
    pub remedy: Option<Remedy>,
    /// The memory leased for the answer's long lists, which is held until they have been passed on.
    #[serde(skip)]
    pub(crate) lease: Option<Arc<Lease>>,
}

/// A [`Detour`](crate::api::Detour), with its moves written out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WrittenDetour {
    /// The number of the detour's first move.
    pub first: usize,
    /// The number of the detour's last move.
    pub last: usize,
    /// The detour's own moves.
    pub moves: String,
    /// The moves that could replace the detour. For a loop there are none.
    pub better: String,
    /// How many moves are saved by playing `better` in place of the detour.
    pub saved: usize,
    /// The first and the last move of the longest loop within the detour.
    #[serde(rename = "loop", skip_serializing_if = "Option::is_none")]
    pub inner_loop: Option<[usize; 2]>,
}

/// A [`Stage`](crate::api::Stage), with its moves written out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WrittenStage {
    /// What the stage finished, such as `row 1`, `fringe 2` or `last 4x4`.
    pub stage: String,
    /// The number of the stage's last move.
    pub last: usize,
    /// How many moves the stage took.
    pub length: usize,
    /// The fewest moves that were found for the stage. It is never above `length`.
    pub best: usize,
    /// The moves that `best` counts.
    pub best_moves: String,
    /// Whether `best` is proven optimal.
    pub proven: bool,
}

impl Answer {
    /// An answer with nothing but a status.
    pub fn new(status: Status) -> Answer {
        Answer { status, ..Answer::default() }
    }

    /// An answer with the status [`Status::Error`], and with `code` and `message`.
    pub fn error(code: ErrorCode, message: impl ToString) -> Answer {
        Answer {
            code: Some(code),
            message: Some(message.to_string()),
            ..Answer::new(Status::Error)
        }
    }

    /// This answer, echoing `tag`.
    pub fn tagged(mut self, Tag { id, line }: Tag) -> Answer {
        (self.id, self.line) = (id, line);
        self
    }

    /// The board and the goal that the answer is about.
    pub fn puzzle(&self) -> Option<Puzzle> {
        Puzzle::on_grid(self.board.clone()?, self.goal.as_ref()?).ok()
    }

    /// Whether the search was cancelled before it had any solution.
    #[cfg(feature = "cli")]
    pub(crate) fn is_cancelled(&self) -> bool {
        self.status == Status::Limit && self.reason == Some(Reason::Cancelled)
    }

    /// Sets the answer's `message`, and appends `remedy` in words that suit any front end.
    pub(crate) fn explain(&mut self, message: Option<String>, remedy: Option<Remedy>) {
        let advice = remedy.as_ref().map(|remedy| format!("; {remedy}")).unwrap_or_default();
        (self.message, self.remedy) = (message.map(|message| message + &advice), remedy);
    }

    /// Replaces the remedy at the end of the message with what `words` makes of it, so that a front
    /// end can name its own options.
    pub fn reword_remedy(&mut self, words: impl FnOnce(&Remedy) -> String) {
        if let (Some(remedy), Some(message)) = (&self.remedy, &mut self.message)
            && let Some(rest) = message.strip_suffix(&remedy.to_string())
        {
            *message = format!("{rest}{}", words(remedy));
        }
    }

    /// Appends the answer to `buffer` as one line of JSON.
    pub fn write_line(&self, buffer: &mut Vec<u8>) {
        serde_json::to_writer(&mut *buffer, self).expect("plain data can be written to memory");
        buffer.push(b'\n');
    }
}

impl From<InputError> for Answer {
    fn from(error: InputError) -> Answer {
        Error::Input(error).into()
    }
}

impl From<Error> for Answer {
    fn from(error: Error) -> Answer {
        let limit =
            |reason, lower_bound| Answer { reason, lower_bound, ..Answer::new(Status::Limit) };
        let mut answer = match &error {
            Error::Input(error) => Answer::error(error.code(), ""),
            Error::Unsolvable(_) => Answer::new(Status::Unsolvable),
            Error::Limit(it) => limit(Some(it.reason), it.lower_bound),
            Error::Unproven(it) => limit(it.reason, Some(it.lower_bound)),
            Error::Tables(_) => Answer::error(ErrorCode::Tables, ""),
            Error::Gpu(_) => Answer::error(ErrorCode::Device, ""),
            Error::TooLittleMemory(_) => Answer::error(ErrorCode::BadOption, ""),
            Error::Threads(_) | Error::Internal => Answer::error(ErrorCode::Internal, ""),
        };
        answer.explain(Some(error.to_string()), error.remedy());
        answer
    }
}

impl std::fmt::Debug for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| std::fmt::Error)?)
    }
}

/// Deserializes any JSON value as `Some`, even `null`.
pub(super) fn any_value<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Box<RawValue>>, D::Error> {
    Box::deserialize(deserializer).map(Some)
}

/// Implements `Serialize` and `Deserialize` for boards and goals, as the strings that they display
/// as.
macro_rules! as_text {
    ($($board:ty),*) => {$(
        impl Serialize for $board {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $board {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<$board, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}
as_text!(Board, Grid, Goal);
