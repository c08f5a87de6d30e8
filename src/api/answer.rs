//! Any result, as the flat object that JSON carries. `docs/protocol.md` says which fields go together.

use std::{borrow::Cow, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Error, Heuristic, Reason, Tag};
use crate::{
    puzzle::Board,
    runtime::Lease,
    text::{InputError, Notation},
};

/// What kind of answer an [`Answer`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The length is proven optimal.
    Solved,
    /// No moves lead to the goal.
    Unsolvable,
    /// The reviewed moves solve the board.
    Finished,
    /// The reviewed moves are legal, but do not solve the board.
    Unfinished,
    /// Here are the scrambles.
    Scrambled,
    /// The search was stopped.
    Limit,
    /// The daemon has done as it was told.
    Ok,
    /// Something was wrong.
    #[default]
    Error,
}

/// The answer to a [`Request`](super::Request). Fields that do not apply are left out of its JSON.
#[serde_with::skip_serializing_none]
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Answer {
    /// The request's `id`, or the board's serial number.
    #[serde(default, deserialize_with = "any_value")]
    pub id: Option<Box<RawValue>>,
    /// What kind of answer this is.
    pub status: Status,
    /// What stopped the search.
    pub reason: Option<Reason>,
    /// No solution is shorter than this.
    pub lower_bound: Option<u8>,
    /// The kind of error.
    pub code: Option<Cow<'static, str>>,
    /// The board.
    pub board: Option<Board>,
    /// The goal.
    pub goal: Option<Board>,
    /// The optimal length; in a review, that of the moves given.
    pub length: Option<usize>,
    /// An optimal solution.
    pub moves: Option<String>,
    /// How many optimal solutions there are.
    pub count: Option<u64>,
    /// The first of them, in alphabetical order of the blank's letters.
    pub solutions: Option<Vec<String>>,
    /// Every move that shortens the distance.
    pub best: Option<Vec<String>>,
    /// The reviewed board's optimal length.
    pub optimal: Option<usize>,
    /// How many moves the mistakes cost.
    pub excess: Option<usize>,
    /// The distance left after the reviewed moves.
    pub remaining: Option<usize>,
    /// The numbers of the moves that led away from the goal, from 1.
    pub mistakes: Option<Vec<usize>>,
    /// For each mistake a better move, or nothing if the board was already solved.
    pub better: Option<Vec<Option<String>>>,
    /// Scrambled boards.
    pub boards: Option<Vec<Board>>,
    /// The moves that set each of them up.
    pub scrambles: Option<Vec<String>>,
    /// The seed that gives them.
    pub seed: Option<u64>,
    /// How moves are written.
    pub notation: Option<Notation>,
    /// `ida`, `astar` or `astar+ida`.
    pub algorithm: Option<Cow<'static, str>>,
    /// The heuristic.
    pub heuristic: Option<Heuristic>,
    /// The heuristic's value for the board.
    pub estimate: Option<u8>,
    /// Nodes generated.
    pub generated: Option<u64>,
    /// Nodes expanded.
    pub expanded: Option<u64>,
    /// The most states in OPEN.
    pub peak_open: Option<u64>,
    /// The most states in CLOSED.
    pub peak_closed: Option<u64>,
    /// The effective branching factor.
    pub branching_factor: Option<f64>,
    /// The most bytes that the search's own lists or stack took.
    pub memory: Option<u64>,
    /// The time taken.
    pub seconds: Option<f64>,
    /// An explanation for people.
    pub message: Option<String>,
    /// The line of the input.
    pub line: Option<u64>,
    /// The share of the budget that a large answer holds for as long as it lives.
    #[serde(skip)]
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "it is only held"))]
    pub(crate) lease: Option<Arc<Lease>>,
}

impl Answer {
    /// An answer with nothing but a status.
    pub fn new(status: Status) -> Answer {
        Answer { status, ..Answer::default() }
    }

    /// An error answer.
    pub fn error(code: &'static str, message: impl ToString) -> Answer {
        Answer { code: Some(code.into()), message: Some(message.to_string()), ..Answer::default() }
    }

    /// The same answer, echoing `tag`.
    pub fn tagged(self, Tag { id, line }: Tag) -> Answer {
        Answer { id, line, ..self }
    }

    /// The exit status that this answer calls for: see `docs/commands.md`.
    pub fn exit_status(&self) -> u8 {
        match (self.status, self.code.as_deref()) {
            (Status::Solved | Status::Finished | Status::Scrambled | Status::Ok, _) => 0,
            (Status::Unsolvable | Status::Unfinished, _) => 1,
            (Status::Limit, _) => 3,
            (Status::Error, Some("tables" | "internal" | "busy" | "stopping")) => 4,
            (Status::Error, _) => 2,
        }
    }

    /// The memory that its lists take, here and again in a growing buffer of JSON.
    pub(super) fn listed_bytes(&self) -> usize {
        let texts = self.solutions.iter().chain(&self.scrambles).flatten();
        let items =
            self.boards.as_ref().map_or(0, Vec::len) + self.mistakes.as_ref().map_or(0, Vec::len);
        texts.map(|text| 3 * text.len() + 48).sum::<usize>() + 128 * items
    }

    /// Appends the answer to `buffer` as one line of JSON.
    pub fn write_line(&self, buffer: &mut Vec<u8>) {
        serde_json::to_writer(&mut *buffer, self).expect("plain data can be written to memory");
        buffer.push(b'\n');
    }
}

impl std::fmt::Debug for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| std::fmt::Error)?)
    }
}

impl From<InputError> for Answer {
    fn from(error: InputError) -> Answer {
        Answer::error(error.code(), error)
    }
}

impl From<Error> for Answer {
    fn from(error: Error) -> Answer {
        let message = Some(error.to_string());
        match error {
            Error::Input(error) => error.into(),
            Error::Unsolvable(_) => Answer { message, ..Answer::new(Status::Unsolvable) },
            Error::Limit(limit) => Answer {
                reason: Some(limit.reason),
                lower_bound: limit.lower_bound,
                message,
                ..Answer::new(Status::Limit)
            },
            Error::Tables(_) => Answer::error("tables", error),
            Error::TooLittleMemory(_) => Answer::error("bad_option", error),
            Error::Threads(_) | Error::Internal => Answer::error("internal", error),
        }
    }
}

/// Keeps any value that is present, even `null`.
pub(super) fn any_value<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Box<RawValue>>, D::Error> {
    Box::deserialize(deserializer).map(Some)
}

impl Serialize for Board {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Board {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Board, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
