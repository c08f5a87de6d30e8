//! Requests as JSON objects.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::{
    Algorithm, Defaults, Heuristic, Message, Options, Request, Scrambles, Tag, Task,
    answer::any_value,
};
use crate::{
    puzzle::{Board, Puzzle},
    text::{InputError, Notation, read_board, read_goal},
};

/// The most scrambles or listed solutions that a request can ask for.
pub const MAX_COUNT: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Op {
    Solve,
    Hint,
    Check,
    Scramble,
    Status,
    Watch,
    Stop,
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    #[serde(default, deserialize_with = "any_value")]
    id: Option<Box<RawValue>>,
    op: Option<Op>,
    board: Option<Box<RawValue>>,
    scramble: Option<Box<RawValue>>,
    goal: Option<Box<RawValue>>,
    size: Option<String>,
    algorithm: Option<Algorithm>,
    heuristic: Option<Heuristic>,
    notation: Option<Notation>,
    timeout: Option<Box<RawValue>>,
    all: Option<bool>,
    max_solutions: Option<usize>,
    moves: Option<Box<RawValue>>,
    count: Option<usize>,
    seed: Option<u64>,
    distance: Option<usize>,
    as_moves: Option<bool>,
}

/// All that is wanted of a request that is otherwise wrong.
#[derive(Deserialize)]
struct OnlyId {
    #[serde(default, deserialize_with = "any_value")]
    id: Option<Box<RawValue>>,
}

fn bad_request(message: impl AsRef<str>) -> InputError {
    InputError::new("bad_request", message)
}

impl Defaults {
    pub(super) fn read_json(&self, json: &str, line: Option<u64>) -> Message {
        let mut fields: Fields = match serde_json::from_str(json) {
            Ok(fields) => fields,
            Err(error) => {
                let id = serde_json::from_str(json).ok().and_then(|OnlyId { id }| id);
                return Message::Mistake(
                    Tag { id, line },
                    bad_request(error.to_string().replace(" at line 1 column", " at column")),
                );
            }
        };
        let tag = Tag { id: fields.id.take(), line };
        match fields.op {
            Some(Op::Status) => Message::Status(tag),
            Some(Op::Watch) => Message::Watch(tag),
            Some(Op::Stop) => Message::Stop(tag),
            _ => match fields.resolve(*self) {
                Ok((settings, task)) => Message::Request(settings.request(task, tag)),
                Err(error) => Message::Mistake(tag, error),
            },
        }
    }
}

/// A string's contents, or any other value as it was written: the readers know brackets.
fn text_of(value: &RawValue) -> String {
    serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().into())
}

impl Fields {
    fn resolve(self, mut settings: Defaults) -> Result<(Defaults, Task), InputError> {
        let op = self.op.unwrap_or(if settings.hint { Op::Hint } else { Op::Solve });
        self.check_fit(op)?;
        let at_most = |name: &str, value: usize| match value {
            ..=MAX_COUNT => Ok(value),
            _ => Err(InputError::new("too_large", format!("{name} is at most {MAX_COUNT}"))),
        };
        let timeout = self
            .timeout
            .as_deref()
            .map(|timeout| crate::text::read_duration(&text_of(timeout)))
            .transpose();
        settings.options = Options {
            algorithm: self.algorithm.unwrap_or(settings.options.algorithm),
            heuristic: self.heuristic.unwrap_or(settings.options.heuristic),
            timeout: timeout
                .map_err(|error| bad_request(format!("timeout: {error}")))?
                .or(settings.options.timeout),
        };
        settings.notation = self.notation.unwrap_or(settings.notation);
        settings.size = self.size.as_deref().map(str::parse).transpose()?.or(settings.size);
        (settings.hint, settings.all) = (op == Op::Hint, self.all.unwrap_or(settings.all));
        settings.max_solutions =
            at_most("max_solutions", self.max_solutions.unwrap_or(settings.max_solutions))?;

        // Whichever of the board and the goal shows its shape gives it to the other.
        let board = self.board.as_deref().map(text_of);
        if let Some(goal) = self.goal.as_deref().map(text_of) {
            let shown = board
                .as_ref()
                .and_then(|board| read_board(board, settings.size).ok())
                .map(Board::shape);
            settings.goal = read_goal(&goal, shown.or(settings.size))?;
        }
        if op == Op::Scramble {
            let wanted = Scrambles {
                count: at_most("count", self.count.unwrap_or(1))?,
                distance: self.distance,
                with_moves: self.as_moves.unwrap_or(false),
                ..Scrambles::new(
                    settings.goal_board()?,
                    self.seed.unwrap_or_else(Scrambles::random_seed),
                )
            };
            return Ok((settings, Task::Scramble(wanted)));
        }
        let board = match (board, self.scramble) {
            (Some(board), None) => read_board(&board, settings.shape())?,
            (None, Some(moves)) => settings.scrambled(&text_of(&moves))?,
            _ => return Err(bad_request("give either a board or a scramble")),
        };
        let puzzle = Puzzle::new(board, settings.goal)?;
        let task = match (op, self.moves) {
            (Op::Check, Some(moves)) => {
                Task::Check(puzzle, settings.notation.read_towards(puzzle, &text_of(&moves))?)
            }
            (Op::Check, None) => return Err(bad_request("check needs moves")),
            _ => settings.task_for(puzzle),
        };
        Ok((settings, task))
    }

    /// Refuses a field that the op would ignore: the op is most likely not the one meant.
    fn check_fit(&self, op: Op) -> Result<(), InputError> {
        let fields = [
            ("board", self.board.is_some(), op != Op::Scramble),
            ("scramble", self.scramble.is_some(), op != Op::Scramble),
            ("all", self.all == Some(true), op == Op::Solve),
            ("moves", self.moves.is_some(), op == Op::Check),
            ("count", self.count.is_some(), op == Op::Scramble),
            ("seed", self.seed.is_some(), op == Op::Scramble),
            ("distance", self.distance.is_some(), op == Op::Scramble),
            ("as_moves", self.as_moves == Some(true), op == Op::Scramble),
        ];
        match fields.into_iter().find(|&(_, present, fits)| present && !fits) {
            Some((name, ..)) => {
                Err(bad_request(format!("the field {name} does not go with this op")))
            }
            None => Ok(()),
        }
    }
}

impl Request {
    /// The request as a line for the socket, without its tag. The socket cannot carry
    /// [`Task::Measure`], or scrambles that skip some.
    pub fn to_line(&self) -> Option<String> {
        let raw = |text: String| to_raw_value(&text).ok();
        let puzzle = self.task.puzzle();
        let common = Fields {
            board: puzzle.and_then(|puzzle| raw(puzzle.board().to_string())),
            goal: puzzle.and_then(|puzzle| raw(puzzle.goal().to_string())),
            algorithm: Some(self.options.algorithm),
            heuristic: Some(self.options.heuristic),
            notation: Some(self.notation),
            timeout: self
                .options
                .timeout
                .and_then(|timeout| raw(humantime::format_duration(timeout).to_string())),
            ..Fields::default()
        };
        let fields = match self.task {
            Task::Solve(_) => common,
            Task::SolveAll(_, most) => {
                Fields { all: Some(true), max_solutions: Some(most), ..common }
            }
            Task::Hint(_) => Fields { op: Some(Op::Hint), ..common },
            Task::Check(puzzle, ref moves) => Fields {
                op: Some(Op::Check),
                moves: raw(self.notation.write(puzzle.board(), moves)),
                ..common
            },
            Task::Scramble(wanted) if wanted.skip == 0 => Fields {
                op: Some(Op::Scramble),
                goal: raw(wanted.goal.to_string()),
                count: Some(wanted.count),
                seed: Some(wanted.seed),
                distance: wanted.distance,
                as_moves: Some(wanted.with_moves),
                ..common
            },
            Task::Scramble(_) | Task::Measure(_) => return None,
        };
        Some(serde_json::to_string(&fields).ok()? + "\n")
    }
}
