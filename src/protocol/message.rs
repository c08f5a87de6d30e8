//! What a line or an item of the input asks for.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::value::to_raw_value;

use super::{Answer, Request, Tag, Task, fields::read_json, record::read_row};
use crate::{
    api::{Defaults, Operation},
    puzzle::Puzzle,
    text::{Content, ErrorCode, InputError, Item, is_request},
};

/// What one line of input asks for.
#[derive(Clone, Debug)]
pub enum Message {
    /// A request for the solver.
    Request(Request),
    /// A request for the daemon's state.
    Status(Tag),
    /// A request to be sent the answers to the daemon's own standard input.
    Watch(Tag),
    /// A request that the daemon stop.
    Stop(Tag),
    /// Input that could not be read as a request, with the reason.
    Mistake(Tag, InputError),
}

impl Message {
    /// The message for one item of a stream, with `defaults` for whatever the item leaves unsaid.
    pub fn from_item(
        Item { line, serial, content, goal, moves }: Item,
        defaults: &Defaults,
    ) -> Message {
        let line = (line > 0).then_some(line);
        let tag = || Tag { id: serial.and_then(|serial| to_raw_value(&serial).ok()), line };
        let read = || {
            let (content, settings) = (content?, defaults.with_goal(goal)?);
            let grid = match content {
                Content::Request(json) => return Ok(read_json(&json, line, true, &settings)),
                Content::Row(row) => return Ok(read_row(&row, line, &settings)),
                _ if let Some(name) = defaults.columns.names().next() => {
                    let message = format!("this is not in a table with a column \"{name}\"");
                    return Err(ErrorCode::BadRequest.error(message));
                }
                Content::Board(grid) => grid,
                Content::Scramble(moves) => settings.scrambled(&moves)?,
            };
            let task = defaults.task_for(settings.puzzle(grid)?, moves.as_deref())?;
            Ok(Message::Request(defaults.request(task, tag())))
        };
        guarded(line, || read().unwrap_or_else(|error| Message::Mistake(tag(), error)))
    }

    /// The message for a `line` that is read by itself, as lines on the socket are.
    pub fn from_line(line: &str, defaults: &Defaults) -> Message {
        let strictly =
            |json: &str| read_json(json.trim_start_matches('\u{feff}'), None, false, defaults);
        guarded(None, || match (!is_request(line)).then(|| defaults.reader().read_one(line)) {
            None => strictly(line),
            Some(Item { content: Ok(Content::Request(json)), goal: None, .. }) => strictly(&json),
            Some(item) => Message::from_item(item, defaults),
        })
    }

    /// The request for the solver, or else an error to answer with. `status`, `watch` and `stop`
    /// count as errors, so this suits any front end but the daemon.
    pub fn into_request(self) -> Result<Request, Box<Answer>> {
        let (tag, error) = match self {
            Message::Request(request) => return Ok(request),
            Message::Mistake(tag, error) => (tag, error),
            Message::Status(tag) | Message::Watch(tag) | Message::Stop(tag) => {
                let why =
                    "status, watch and stop are commands of their own, or requests on the socket";
                (tag, ErrorCode::BadRequest.error(why))
            }
        };
        Err(Answer::from(error).tagged(tag).into())
    }

    /// This message, with any request in it allowed no more time than `limit`.
    #[cfg(feature = "cli")]
    pub(crate) fn within(self, limit: std::time::Duration) -> Message {
        match self {
            Message::Request(request) => Message::Request(request.within(limit)),
            other => other,
        }
    }
}

impl Defaults {
    /// The request for `task` with these defaults, whose answer will echo `tag`.
    pub fn request(&self, task: Task, tag: Tag) -> Request {
        let Defaults { options, notation, compact, detours, splits, .. } = *self;
        Request { task, options, notation, compact, detours, splits, tag }
    }

    /// The task that these defaults ask for on `puzzle`. `moves` came with the board, and are what
    /// a check reviews.
    pub fn task_for(&self, puzzle: Puzzle, moves: Option<&str>) -> Result<Task, InputError> {
        Ok(match self.operation {
            Operation::Check if moves.is_none() && !puzzle.is_solved_by(&[]) => {
                return Err(ErrorCode::BadMove.error("there are no moves after the board"));
            }
            Operation::Check => {
                let moves = self.spelling().read_towards(&puzzle, moves.unwrap_or_default())?;
                Task::Check(puzzle, moves)
            }
            Operation::Estimate => Task::Estimate(puzzle),
            Operation::Hint => Task::Hint(puzzle),
            Operation::Solve if self.all => Task::SolveAll(puzzle, self.max_solutions),
            Operation::Solve => Task::Solve(puzzle),
        })
    }
}

/// Runs `read`, and turns a panic into an internal error for this `line`, so that other lines are
/// still answered.
fn guarded(line: Option<u64>, read: impl FnOnce() -> Message) -> Message {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Message::Mistake(Tag { id: None, line }, InputError::internal()))
}
