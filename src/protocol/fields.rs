//! Requests as JSON objects.
//!
//! Each op takes the fields that it knows. Any field left over is an error, since the op is then
//! most likely not the one that was meant.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{json, value::RawValue};

use super::{Message, Request, Tag, Task, answer::any_value};
use crate::{
    api::{Defaults, Distances, Operation, Options, Scrambles},
    puzzle::Shape,
    text::{ErrorCode, Given, InputError, MAX_LINE_BYTES, Spelling, read_duration, too_long},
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

/// The fields of a JSON request that have not been read yet.
#[derive(Deserialize)]
struct Fields<'a>(
    #[serde(borrow, with = "serde_with::rust::maps_duplicate_key_is_error")]
    BTreeMap<String, &'a RawValue>,
);

/// The `id` alone of a malformed request, which its error answer still echoes.
#[derive(Deserialize)]
struct OnlyId {
    #[serde(default, deserialize_with = "any_value")]
    id: Option<Box<RawValue>>,
}

/// The only fields that may take a request past the usual length of a line.
#[derive(Deserialize)]
struct LongFields<'a> {
    #[serde(borrow)]
    moves: Option<&'a RawValue>,
    scramble: Option<&'a RawValue>,
}

impl LongFields<'_> {
    fn bytes(json: &str) -> usize {
        let Ok(LongFields { moves, scramble }) = serde_json::from_str(json) else { return 0 };
        moves.into_iter().chain(scramble).map(|value| value.get().len()).sum()
    }
}

fn bad_request(message: impl AsRef<str>) -> InputError {
    ErrorCode::BadRequest.error(message)
}

/// The error for a bad value in the field `name`. The position in `error` is dropped, because it
/// counts from the start of the value and would mislead.
fn bad_field(name: &str, error: serde_json::Error) -> InputError {
    let message = error.to_string();
    bad_request(format!("{name}: {}", message.split(" at line ").next().unwrap_or_default()))
}

/// A function that adds the field's `name` to an error, unless the error already starts with that
/// name.
fn in_field(name: &str) -> impl Fn(InputError) -> InputError {
    move |error| match error.to_string().starts_with(&format!("the {name}")) {
        true => error,
        false => error.about(name),
    }
}

/// The message for the request in `json`, which is on that `line` of the input.
pub(super) fn read_json(json: &str, line: Option<u64>, defaults: &Defaults) -> Message {
    if json.len() > MAX_LINE_BYTES && json.len() - LongFields::bytes(json) > MAX_LINE_BYTES {
        return Message::Mistake(Tag { id: None, line }, too_long(MAX_LINE_BYTES));
    }
    match serde_json::from_str::<Fields>(json) {
        Ok(mut fields) => {
            let id = fields.0.remove("id");
            let tag = || Tag { id: id.map(RawValue::to_owned), line };
            fields.read(defaults, tag).unwrap_or_else(|error| Message::Mistake(tag(), error))
        }
        Err(error) => {
            let id = serde_json::from_str(json).ok().and_then(|OnlyId { id }| id);
            let message = error.to_string().replace(" at line 1 column", " at column");
            Message::Mistake(Tag { id, line }, bad_request(message))
        }
    }
}

impl<'a> Fields<'a> {
    fn read(mut self, defaults: &Defaults, tag: impl Fn() -> Tag) -> Result<Message, InputError> {
        self.0.retain(|_, value| value.get() != "null");
        let op = self.take("op")?.unwrap_or(match defaults.operation {
            Operation::Solve => Op::Solve,
            Operation::Hint => Op::Hint,
            Operation::Check => Op::Check,
        });
        let operation = match op {
            Op::Status => return self.finish(op).map(|()| Message::Status(tag())),
            Op::Watch => return self.finish(op).map(|()| Message::Watch(tag())),
            Op::Stop => return self.finish(op).map(|()| Message::Stop(tag())),
            Op::Solve | Op::Scramble => Operation::Solve,
            Op::Hint => Operation::Hint,
            Op::Check => Operation::Check,
        };
        let mut settings = Defaults { operation, ..defaults.clone() };
        let task = self.task(op, &mut settings)?;
        Ok(Message::Request(settings.request(task, tag())))
    }

    /// Reads the task for `op`, and updates `settings` from the fields. Every field is taken before
    /// any board is parsed, so that a misspelt field is the error that gets reported.
    fn task(mut self, op: Op, settings: &mut Defaults) -> Result<Task, InputError> {
        settings.options = self.options(settings.options)?;
        settings.notation = self.take("notation")?.unwrap_or(settings.notation);
        settings.compact = self.take("compact")?.unwrap_or(settings.compact);
        let size = self.take::<String>("size")?.map(|size| Ok(size.parse::<Shape>()?));
        settings.size = size.transpose().map_err(in_field("size"))?.or(settings.size);
        let goal = self.0.remove("goal").map(given);
        if op == Op::Scramble {
            let (count, distance) =
                (self.count("count", 1)?, self.distances().map_err(in_field("distance"))?);
            let seed = self.take("seed")?.unwrap_or_else(Scrambles::random_seed);
            let with_moves = self.take("as_moves")?.unwrap_or(false);
            self.finish(op)?;
            set_goal(settings, goal, None)?;
            let goal = settings.goal_board().map_err(in_field("goal"))?;
            return Ok(Task::Scramble(Scrambles { goal, seed, count, distance, with_moves }));
        }
        let (board, scramble) = (self.0.remove("board").map(given), self.0.remove("scramble"));
        let moves = (op == Op::Check).then(|| self.0.remove("moves"));
        if op == Op::Check {
            settings.detours = self.take("detours")?.unwrap_or(settings.detours);
        } else if op == Op::Solve {
            settings.all = self.take("all")?.unwrap_or(settings.all);
            settings.max_solutions = self.count("max_solutions", settings.max_solutions)?;
        }
        self.finish(op)?;
        set_goal(settings, goal, board.as_ref())?;
        let puzzle = settings.puzzle(match (board, scramble) {
            (Some(board), None) => board.board(settings.shape()).map_err(in_field("board"))?,
            (None, Some(moves)) => {
                settings.scrambled(&text_of(moves)).map_err(in_field("scramble"))?
            }
            _ => return Err(bad_request("give either a board or a scramble")),
        })?;
        let moves = moves.map(|moves| moves.ok_or_else(|| bad_request("check needs moves")));
        let moves = moves.transpose()?.map(text_of);
        settings.task_for(puzzle, moves.as_deref()).map_err(in_field("moves"))
    }

    fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, InputError> {
        let value = self.0.remove(name).map(|value| serde_json::from_str(value.get()));
        value.transpose().map_err(|error| bad_field(name, error))
    }

    fn count(&mut self, name: &str, otherwise: usize) -> Result<usize, InputError> {
        match self.take(name)?.unwrap_or(otherwise) {
            count @ ..=MAX_COUNT => Ok(count),
            _ => Err(ErrorCode::TooLarge.error(format!("{name} is at most {MAX_COUNT}"))),
        }
    }

    /// Takes the `distance` field, which is written as `30`, `"20-29"` or `[20, 29]`.
    fn distances(&mut self) -> Result<Option<Distances>, InputError> {
        let read = |value: &RawValue| match serde_json::from_str::<[usize; 2]>(value.get()) {
            Ok([least, most]) => format!("{least}-{most}").parse(),
            Err(_) => text_of(value).parse(),
        };
        self.0.remove("distance").map(read).transpose()
    }

    /// The options that the request gives, and the `usual` ones for the rest.
    fn options(&mut self, usual: Options) -> Result<Options, InputError> {
        // A numeric timeout is read as text: 0 is accepted, and any other number gets an error that
        // lists the units.
        let duration = |value| {
            read_duration(&text_of(value)).map_err(|error| bad_request(format!("timeout: {error}")))
        };
        Ok(Options {
            algorithm: self.take("algorithm")?.unwrap_or(usual.algorithm),
            at_most: self.take("at_most")?.or(usual.at_most),
            effort: self.take("effort")?.or(usual.effort),
            heuristic: self.take("heuristic")?.unwrap_or(usual.heuristic),
            metric: self.take("metric")?.unwrap_or(usual.metric),
            timeout: self.0.remove("timeout").map(duration).transpose()?.or(usual.timeout),
        })
    }

    fn finish(&self, op: Op) -> Result<(), InputError> {
        let Some(name) = self.0.keys().next() else { return Ok(()) };
        Err(bad_request(format!("the op {} has no field \"{name}\"", json!(op))))
    }
}

fn set_goal(
    settings: &mut Defaults,
    goal: Option<Given>,
    board: Option<&Given>,
) -> Result<(), InputError> {
    if let Some(goal) = goal {
        settings.goal = goal.goal(board, settings.size).map_err(in_field("goal"))?;
    }
    Ok(())
}

/// A string's contents, or any other value as it was written.
fn text_of(value: &RawValue) -> String {
    serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().into())
}

/// A board or a goal from a JSON `value`. An array holds cells, or rows of cells. Anything else is
/// text.
fn given(value: &RawValue) -> Given {
    let items = |value| serde_json::from_str::<Vec<&RawValue>>(RawValue::get(value)).ok();
    let Some(outer) = items(value) else { return Given::Text(text_of(value)) };
    let row_of = |row| match items(row) {
        Some(cells) => Some(cells.into_iter().map(text_of).collect()),
        // A row may also be a string of cells.
        None => Some(text_of(row).replace(',', " ").split_whitespace().map(String::from).collect())
            .filter(|cells: &Vec<String>| cells.len() > 1),
    };
    let rows: Option<Vec<_>> = outer.iter().copied().map(row_of).collect();
    Given::Cells(rows.unwrap_or_else(|| vec![outer.into_iter().map(text_of).collect()]))
}

impl Request {
    /// The request as a line for the socket, without its tag. The socket cannot carry
    /// [`Task::Measure`].
    pub fn to_line(&self) -> Option<String> {
        let mut fields = match &self.task {
            Task::Solve(_) => json!({}),
            Task::SolveAll(_, most) => json!({"all": true, "max_solutions": most}),
            Task::Hint(_) => json!({"op": Op::Hint}),
            Task::Check(puzzle, moves) => {
                let spelling = Spelling { compact: true, ..self.spelling() };
                let moves = spelling.write(puzzle.board(), moves);
                json!({"op": Op::Check, "moves": moves, "detours": self.detours})
            }
            Task::Scramble(Scrambles { goal, seed, count, distance, with_moves }) => json!({
                "op": Op::Scramble, "goal": goal, "seed": seed, "count": count,
                "distance": distance.map(|range| range.to_string()), "as_moves": with_moves,
            }),
            Task::Measure(_) => return None,
        };
        if let Some(puzzle) = self.task.puzzle() {
            (fields["board"], fields["goal"]) = (json!(puzzle.board()), json!(puzzle.goal()));
        }
        (fields["notation"], fields["compact"]) = (json!(self.notation), json!(self.compact));
        fields.as_object_mut()?.append(json!(self.options).as_object_mut()?);
        Some(format!("{fields}\n"))
    }
}
