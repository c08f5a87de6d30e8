//! Requests as they are written: a bare board, or a JSON object.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::{Algorithm, Heuristic, Options, Request, Scrambles, Tag, Task, answer::any_value};
use crate::{
    puzzle::{Board, Goal, Puzzle, Shape},
    text::{Content, InputError, Item, Notation, Reader, is_request, read_board, read_goal},
};

/// The most scrambles or listed solutions that a request can ask for.
pub const MAX_COUNT: usize = 10_000;

/// What a line asks for.
#[derive(Clone, Debug)]
pub enum Message {
    /// Work for the solver.
    Request(Request),
    /// The daemon's state.
    Status(Tag),
    /// The answers to the daemon's own standard input.
    Watch(Tag),
    /// That the daemon stop.
    Stop(Tag),
    /// Nothing that can be done.
    Mistake(Tag, InputError),
}

/// What a request means where it does not say.
#[derive(Clone, Copy, Debug)]
pub struct Defaults {
    /// Whether a board asks for a hint, and not a solution.
    pub hint: bool,
    /// Whether a board asks for all its solutions.
    pub all: bool,
    /// How many of them to list.
    pub max_solutions: usize,
    /// The goal.
    pub goal: Goal,
    /// The shape of boards that do not show theirs.
    pub size: Option<Shape>,
    /// How to search.
    pub options: Options,
    /// How moves are written.
    pub notation: Notation,
}

impl Default for Defaults {
    fn default() -> Defaults {
        let (goal, options, notation) = Default::default();
        Defaults {
            hint: false,
            all: false,
            max_solutions: 1000,
            goal,
            size: None,
            options,
            notation,
        }
    }
}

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
    /// The shape of boards that do not show theirs: the size, or else that of the goal.
    pub fn shape(&self) -> Option<Shape> {
        self.size.or(if let Goal::Board(goal) = self.goal { Some(goal.shape()) } else { None })
    }

    /// The goal, where no board gives it a shape.
    pub fn goal_board(&self) -> Result<Board, InputError> {
        Ok(self.goal.board(self.shape().unwrap_or(Shape::FIFTEEN))?)
    }

    /// The goal after some moves.
    pub fn scrambled(&self, moves: &str) -> Result<Board, InputError> {
        let goal = self.goal_board()?;
        let moves = self.notation.read(goal, moves).map_err(|error| {
            let advice = self.notation.others().find(|other| other.read(goal, moves).is_ok());
            let advice =
                advice.map(|other| format!("; it can be read with --notation {}", other.name()));
            InputError::new(
                error.code(),
                format!("the scramble's {error}{}", advice.unwrap_or_default()),
            )
        })?;
        Ok(moves.into_iter().fold(goal, Board::slide))
    }

    /// The request for `task` with these options.
    pub fn request(&self, task: Task, tag: Tag) -> Request {
        Request { task, options: self.options, notation: self.notation, tag }
    }

    /// What an item of a stream asks for.
    pub fn read_item(&self, Item { line, serial, content }: Item) -> Message {
        let tag = Tag {
            id: serial.and_then(|serial| to_raw_value(&serial).ok()),
            line: (line > 0).then_some(line),
        };
        let board = match content {
            Ok(Content::Request(json)) => return self.read_json(&json, tag.line),
            Ok(Content::Goal(goal)) if self.goal.board(goal.shape()) != Ok(goal) => {
                Err(InputError::new(
                    "bad_goal",
                    "the text names a goal, but boards are solved only towards --goal; pass it there",
                ))
            }
            Ok(Content::Board(board) | Content::Goal(board)) => Ok(board),
            Ok(Content::Scramble(moves)) => self.scrambled(&moves),
            Err(error) => Err(error),
        };
        match board.and_then(|board| Ok(Puzzle::new(board, self.goal)?)) {
            Ok(puzzle) => Message::Request(self.request(self.task_for(puzzle), tag)),
            Err(error) => Message::Mistake(tag, error),
        }
    }

    /// What a line that stands alone asks for, as on the socket.
    pub fn read_line(&self, line: &str) -> Message {
        if is_request(line) {
            return self.read_json(line.trim_start_matches('\u{feff}'), None);
        }
        match Reader::read_one(line, self.shape()) {
            Ok(item) => self.read_item(Item { line: 0, ..item }),
            Err(error) => Message::Mistake(Tag::default(), error),
        }
    }

    fn task_for(&self, puzzle: Puzzle) -> Task {
        match (self.hint, self.all) {
            (true, _) => Task::Hint(puzzle),
            (false, true) => Task::SolveAll(puzzle, self.max_solutions),
            (false, false) => Task::Solve(puzzle),
        }
    }

    fn read_json(&self, json: &str, line: Option<u64>) -> Message {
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
            .map(|timeout| humantime::parse_duration(&text_of(timeout)))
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
