//! Any result, as the flat object that JSON carries. `docs/protocol.md` says which fields go together.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::WrittenDetour;
use crate::{
    api::{Heuristic, Reason},
    named::named_enum,
    puzzle::{Board, Goal, Grid, Metric},
    text::{ErrorCode, Notation},
};

named_enum! {
    /// What kind of answer an [`Answer`] is.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Status {
        /// The length is proven optimal.
        Solved = "solved",
        /// Here is a solution, which is not proven optimal.
        Found = "found",
        /// No moves lead to the goal.
        Unsolvable = "unsolvable",
        /// The reviewed moves solve the board.
        Finished = "finished",
        /// The reviewed moves are legal, but do not solve the board.
        Unfinished = "unfinished",
        /// Here are the scrambles.
        Scrambled = "scrambled",
        /// The search was stopped.
        Limit = "limit",
        /// The daemon has done as it was told.
        Ok = "ok",
        /// Something was wrong.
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
    /// No solution is shorter than this.
    pub lower_bound: Option<usize>,
    /// In a review with no `optimal`, the length of the shortest solution known.
    pub upper_bound: Option<usize>,
    /// The kind of error.
    pub code: Option<ErrorCode>,
    /// The board.
    pub board: Option<Grid>,
    /// The goal: a board, or a partial one.
    pub goal: Option<Goal>,
    /// The length of the solution; in a review, that of the moves given.
    pub length: Option<usize>,
    /// A solution.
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
    /// The numbers of the moves that led no nearer to the goal, from 1.
    pub mistakes: Option<Vec<usize>>,
    /// For each mistake a better move, or nothing if the board was already solved.
    pub better: Option<Vec<Option<String>>>,
    /// The stretches of the reviewed moves that fewer could replace.
    pub detours: Option<Vec<WrittenDetour>>,
    /// With those, the length of the reviewed moves in single tiles.
    pub single_length: Option<usize>,
    /// And in the multi-tile metric.
    pub multi_length: Option<usize>,
    /// Scrambled boards.
    pub boards: Option<Vec<Grid>>,
    /// The moves that set each of them up.
    pub scrambles: Option<Vec<String>>,
    /// The distance of each, if a range was asked for.
    pub lengths: Option<Vec<usize>>,
    /// The seed that gives them.
    pub seed: Option<u64>,
    /// How moves are written.
    pub notation: Option<Notation>,
    /// How they are counted.
    pub metric: Option<Metric>,
    /// `ida`, `astar`, `astar+ida`, `beam+ida` or `bfs`.
    pub algorithm: Option<Cow<'static, str>>,
    /// The heuristic.
    pub heuristic: Option<Heuristic>,
    /// The heuristic's value for the board.
    pub estimate: Option<usize>,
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
}

impl Answer {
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

/// Keeps any value that is present, even `null`.
pub(super) fn any_value<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Box<RawValue>>, D::Error> {
    Box::deserialize(deserializer).map(Some)
}

/// A board is a string, as it displays.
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
