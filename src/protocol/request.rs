//! A request: a task for the solver, with how to search and how to write the answer.

use std::time::Duration;

use serde_json::value::RawValue;

use crate::{
    api::{Defaults, Options, Scrambles, StageKind},
    puzzle::{Move, Puzzle, Shape},
    solver::most_reviewed,
    text::{Notation, Spelling},
};

/// The bytes that one listed solution or scramble takes: as moves, as text, and in a line of JSON.
pub(crate) const LISTED_BYTES: usize = 1 << 10;
/// The bytes that one reviewed move takes if it is a mistake: in the result, as text, and in JSON.
const REVIEWED_BYTES: usize = 128;

/// A question for the solver.
#[derive(Clone, Debug)]
pub struct Request {
    /// What the solver is asked to do.
    pub task: Task,
    /// How to search.
    pub options: Options,
    /// How to write moves.
    pub notation: Notation,
    /// Whether repeated moves are written with counts, as in `R3U2`.
    pub compact: bool,
    /// Whether a review names the detours.
    pub detours: bool,
    /// The stages that a review is divided into, if it is divided.
    pub splits: Option<StageKind>,
    /// The tag that the answer will echo.
    pub tag: Tag,
}

/// What ties an answer to its question.
#[derive(Clone, Debug, Default)]
pub struct Tag {
    /// The request's `id`, which may be any JSON value.
    pub id: Option<Box<RawValue>>,
    /// The number of the input line that the request came from.
    pub line: Option<u64>,
}

/// What a request can ask the solver to do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// See [`Solver::solve`](crate::Solver::solve).
    Solve(Puzzle),
    /// See [`Solver::solve_all`](crate::Solver::solve_all).
    SolveAll(Puzzle, usize),
    /// See [`Solver::measure`](crate::Solver::measure).
    Measure(Puzzle),
    /// See [`Solver::hint`](crate::Solver::hint).
    Hint(Puzzle),
    /// See [`Solver::check`](crate::Solver::check).
    Check(Puzzle, Vec<Move>),
    /// See [`Solver::estimates`](crate::Solver::estimates).
    Estimate(Puzzle),
    /// See [`Solver::scramble`](crate::Solver::scramble).
    Scramble(Scrambles),
}

impl Task {
    /// The board and goal that the task is about. A scramble task has none.
    pub fn puzzle(&self) -> Option<&Puzzle> {
        match self {
            Task::Solve(puzzle)
            | Task::SolveAll(puzzle, _)
            | Task::Measure(puzzle)
            | Task::Hint(puzzle)
            | Task::Estimate(puzzle)
            | Task::Check(puzzle, _) => Some(puzzle),
            Task::Scramble(_) => None,
        }
    }
}

/// The extra bytes that a board of `shape` takes, as a grid and in a line of JSON. Up to 16 cells
/// there are none.
pub(super) fn large_board_bytes(shape: Shape) -> usize {
    if shape.is_packable() { 0 } else { 16 * shape.cells() }
}

/// The bytes that so many `moves` take in a result. In the `notation` of numbers, a move is written
/// in up to five bytes.
fn written_bytes(moves: usize, notation: Notation) -> usize {
    3 * moves * if notation == Notation::Numbers { 5 } else { 1 }
}

/// The extra bytes that the longest solution of a `shape` of more than 16 cells takes in a result.
fn large_solution_bytes(shape: Shape, notation: Notation) -> usize {
    if shape.is_packable() { 0 } else { written_bytes(shape.most_moves(), notation) }
}

/// The bytes that each of the `wanted` scrambles takes in a result.
pub(crate) fn scramble_bytes(wanted: &Scrambles, notation: Notation) -> usize {
    let shape = wanted.goal.shape();
    let moves = LISTED_BYTES / 4 * 3 + large_solution_bytes(shape, notation);
    LISTED_BYTES / 4 + large_board_bytes(shape) + if wanted.with_moves { moves } else { 0 }
}

impl Request {
    /// The most bytes that the request's result can take, beyond those of a plain solution of 16
    /// cells.
    pub(super) fn result_bytes(&self) -> usize {
        let boards = self.task.puzzle().map_or(0, |puzzle| 2 * large_board_bytes(puzzle.shape()));
        boards.saturating_add(match &self.task {
            Task::SolveAll(_, most) => most.saturating_mul(LISTED_BYTES),
            Task::Scramble(wanted) => {
                wanted.count.saturating_mul(scramble_bytes(wanted, self.notation))
            }
            Task::Check(puzzle, moves) => {
                let (shape, most) = (puzzle.shape(), most_reviewed(puzzle.shape()));
                // Looking for detours takes twice the memory that listing the mistakes does.
                let lists = usize::from(moves.len() <= most) + 2 * usize::from(self.detours);
                let each = REVIEWED_BYTES + large_board_bytes(shape) / 8;
                // The detours' own moves, their replacements and the stages' best moves are each at
                // most as many as were played.
                let quotes = 2 * usize::from(self.detours) + usize::from(self.splits.is_some());
                moves.len()
                    + lists * moves.len().min(most) * each
                    + quotes * written_bytes(moves.len(), self.notation)
                    + self.splits.map_or(0, |_| Shape::MAX_SIDE * each)
                    + large_solution_bytes(shape, self.notation)
            }
            Task::Solve(puzzle) | Task::Hint(puzzle) => {
                large_solution_bytes(puzzle.shape(), self.notation)
            }
            Task::Measure(_) | Task::Estimate(_) => 0,
        })
    }

    /// A request for `task` with default options.
    pub fn new(task: Task) -> Request {
        Defaults::default().request(task, Tag::default())
    }

    /// How the request's moves are written and read.
    pub fn spelling(&self) -> Spelling {
        Spelling { notation: self.notation, metric: self.options.metric, compact: self.compact }
    }

    /// This request, with its timeout lowered to `limit` if it was longer or absent.
    pub fn within(mut self, limit: Duration) -> Request {
        self.options.timeout =
            Some(self.options.timeout.map_or(limit, |timeout| timeout.min(limit)));
        self
    }
}
