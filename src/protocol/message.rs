//! What a line or an item of the input asks for.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::value::to_raw_value;

use super::{Request, Tag, Task};
use crate::{
    api::Defaults,
    puzzle::{Grid, Puzzle},
    text::{Content, InputError, Item, Reader, is_request},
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

impl Defaults {
    /// The request for `task` with these options.
    pub fn request(&self, task: Task, tag: Tag) -> Request {
        Request { task, options: self.options, notation: self.notation, tag }
    }

    /// What an item of a stream asks for.
    pub fn read_item(&self, Item { line, serial, content }: Item) -> Message {
        let line = (line > 0).then_some(line);
        guarded(line, || {
            let tag = Tag { id: serial.and_then(|serial| to_raw_value(&serial).ok()), line };
            let grid = match content {
                Ok(Content::Request(json)) => return self.read_json(&json, line),
                Ok(Content::Board(grid)) => Ok(grid),
                Ok(Content::Goal(grid)) => self.stated_goal(grid),
                Ok(Content::Scramble(moves)) => self.scrambled(&moves),
                Err(error) => Err(error),
            };
            match grid.and_then(|grid| self.puzzle(grid)) {
                Ok(puzzle) => Message::Request(self.request(self.task_for(puzzle), tag)),
                Err(error) => Message::Mistake(tag, error),
            }
        })
    }

    /// What a line that stands alone asks for, as on the socket.
    pub fn read_line(&self, line: &str) -> Message {
        guarded(None, || match is_request(line) {
            true => self.read_json(line.trim_start_matches('\u{feff}'), None),
            false => self.read_item(Item { line: 0, ..Reader::read_one(line, self.shape()) }),
        })
    }

    pub(super) fn task_for(&self, puzzle: Puzzle<Grid>) -> Task {
        match (self.hint, self.all) {
            (true, _) => Task::Hint(puzzle),
            (false, true) => Task::SolveAll(puzzle, self.max_solutions),
            (false, false) => Task::Solve(puzzle),
        }
    }
}

/// Keeps a fault in reading one line from costing any other its answer.
fn guarded(line: Option<u64>, read: impl FnOnce() -> Message) -> Message {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Message::Mistake(Tag { id: None, line }, InputError::internal()))
}
