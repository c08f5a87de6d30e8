//! What a line or an item of the input asks for.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::value::to_raw_value;

use super::{Request, Tag, Task};
use crate::{
    api::Defaults,
    puzzle::Puzzle,
    text::{Content, ErrorCode, InputError, Item, is_request},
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

impl Message {
    /// The same message, with any request in it allowed no more time than `limit`.
    #[cfg(feature = "cli")]
    pub(crate) fn within(self, limit: std::time::Duration) -> Message {
        match self {
            Message::Request(request) => Message::Request(request.within(limit)),
            other => other,
        }
    }
}

impl Defaults {
    /// The request for `task` with these options.
    pub fn request(&self, task: Task, tag: Tag) -> Request {
        let Defaults { options, notation, compact, detours, .. } = *self;
        Request { task, options, notation, compact, detours, tag }
    }

    /// What an item of a stream asks for.
    pub fn read_item(&self, Item { line, serial, content, goal, moves }: Item) -> Message {
        let line = (line > 0).then_some(line);
        let tag = || Tag { id: serial.and_then(|serial| to_raw_value(&serial).ok()), line };
        let read = || {
            let (content, settings) = (content?, self.with_goal(goal)?);
            let grid = match content {
                Content::Request(json) => return Ok(settings.read_json(&json, line)),
                Content::Board(grid) => grid,
                Content::Scramble(moves) => settings.scrambled(&moves)?,
            };
            let task = self.task_for(settings.puzzle(grid)?, moves.as_deref())?;
            Ok(Message::Request(self.request(task, tag())))
        };
        guarded(line, || read().unwrap_or_else(|error| Message::Mistake(tag(), error)))
    }

    /// What a line that stands alone asks for, as on the socket.
    pub fn read_line(&self, line: &str) -> Message {
        guarded(None, || match is_request(line) {
            true => self.read_json(line.trim_start_matches('\u{feff}'), None),
            false => self.read_item(self.reader().read_one(line)),
        })
    }

    /// What a board asks for, with the `moves` that came with it.
    pub fn task_for(&self, puzzle: Puzzle, moves: Option<&str>) -> Result<Task, InputError> {
        Ok(match moves {
            None if self.check && !puzzle.is_solved_by(&[]) => {
                return Err(ErrorCode::BadMove.error("there are no moves after the board"));
            }
            _ if self.check => {
                let moves = self.spelling().read_towards(&puzzle, moves.unwrap_or_default())?;
                Task::Check(puzzle, moves)
            }
            _ if self.hint => Task::Hint(puzzle),
            _ if self.all => Task::SolveAll(puzzle, self.max_solutions),
            _ => Task::Solve(puzzle),
        })
    }
}

/// Keeps a fault in reading one line from costing any other its answer.
fn guarded(line: Option<u64>, read: impl FnOnce() -> Message) -> Message {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Message::Mistake(Tag { id: None, line }, InputError::internal()))
}
