//! From what was read to what is asked, with the options filling in whatever it leaves unsaid.

use serde_json::value::to_raw_value;

use super::{Options, Request, Tag, Task};
use crate::{
    puzzle::{Board, Goal, Puzzle, Shape},
    text::{Content, InputError, Item, Notation, Reader, is_request},
};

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

    pub(super) fn task_for(&self, puzzle: Puzzle) -> Task {
        match (self.hint, self.all) {
            (true, _) => Task::Hint(puzzle),
            (false, true) => Task::SolveAll(puzzle, self.max_solutions),
            (false, false) => Task::Solve(puzzle),
        }
    }
}
