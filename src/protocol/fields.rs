//! A request's fields, which come from a JSON object or from a [record](super::record).
//!
//! Each op takes the fields that it knows. In a request, any field left over is an error, since the
//! op is then most likely not the one that was meant.

use std::{borrow::Cow, collections::BTreeMap};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{json, value::RawValue};

use super::{Message, Request, Tag, Task, answer::any_value, record::read_object, value::Value};
use crate::{
    api::{Defaults, Distances, Operation, Options, Remedy, Scrambles},
    puzzle::{Goal, Grid, Shape},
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
    Estimate,
    Scramble,
    Status,
    Watch,
    Stop,
}

/// The fields that have not been read yet.
#[derive(Default)]
pub(super) struct Fields<'a> {
    values: BTreeMap<Cow<'a, str>, Value<'a>>,
    /// Whether fields that the op does not take are passed over.
    is_record: bool,
}

/// A JSON object's fields. A repeated one is an error.
#[derive(Deserialize)]
struct Object<'a>(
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
    #[serde(borrow, alias = "solution", alias = "attempt")]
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

/// The message for the request in `json`, which is on that `line` of the input. If it `is_in_file`
/// and has no `op`, it is read as a record.
pub(super) fn read_json(
    json: &str,
    line: Option<u64>,
    is_in_file: bool,
    defaults: &Defaults,
) -> Message {
    if json.len() > MAX_LINE_BYTES && json.len() - LongFields::bytes(json) > MAX_LINE_BYTES {
        let message = format!("{}; put each object on a line of its own", too_long(MAX_LINE_BYTES));
        return Message::Mistake(Tag { id: None, line }, ErrorCode::LineTooLong.error(message));
    }
    match serde_json::from_str(json) {
        Ok(Object(mut object)) => {
            object.retain(|name, value| name == "id" || value.get() != "null");
            let is_record = is_in_file && !object.contains_key("op");
            let values = object.into_iter().map(|(name, value)| (name.into(), Value::Json(value)));
            let fields = Fields { values: values.collect(), is_record };
            if is_record {
                return read_object(&fields, line, defaults);
            }
            let tag = fields.tag(line);
            fields.read(defaults, &tag).unwrap_or_else(|error| Message::Mistake(tag, error))
        }
        Err(error) => {
            let id = serde_json::from_str(json).ok().and_then(|OnlyId { id }| id);
            let message = error.to_string().replace(" at line 1 column", " at column");
            Message::Mistake(Tag { id, line }, bad_request(message))
        }
    }
}

impl<'a> Fields<'a> {
    /// The fields of a record, of which there are none yet.
    pub fn of_record() -> Fields<'a> {
        Fields { is_record: true, ..Fields::default() }
    }

    /// Adds a field, and returns whether it was there already.
    pub fn insert(&mut self, name: &'static str, value: Value<'a>) -> bool {
        self.values.insert(name.into(), value).is_some()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Value<'a>)> {
        self.values.iter().map(|(name, &value)| (name.as_ref(), value))
    }

    /// The tag for the answer to these fields, which are on that `line` of the input.
    pub fn tag(&self, line: Option<u64>) -> Tag {
        Tag { id: self.values.get("id").and_then(|id| id.as_id()), line }
    }

    pub fn read(mut self, defaults: &Defaults, tag: &Tag) -> Result<Message, InputError> {
        self.values.remove("id");
        let tag = || tag.clone();
        let op = self.take("op")?.unwrap_or(match defaults.operation {
            Operation::Solve => Op::Solve,
            Operation::Hint => Op::Hint,
            Operation::Check => Op::Check,
            Operation::Estimate => Op::Estimate,
        });
        let operation = match op {
            Op::Status => return self.finish(op).map(|()| Message::Status(tag())),
            Op::Watch => return self.finish(op).map(|()| Message::Watch(tag())),
            Op::Stop => return self.finish(op).map(|()| Message::Stop(tag())),
            Op::Solve | Op::Scramble => Operation::Solve,
            Op::Hint => Operation::Hint,
            Op::Check => Operation::Check,
            Op::Estimate => Operation::Estimate,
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
        // A lone number is the side of a square.
        let size = self.values.remove("size").map(Value::text).map(|size| match size.parse() {
            Ok(side) => Ok(Shape::new(side, side)?),
            Err(_) => Ok(size.parse()?),
        });
        settings.size = size.transpose().map_err(in_field("size"))?.or(settings.size);
        let goal = self.values.remove("goal").map(Value::given);
        if op == Op::Scramble {
            let (count, distance) =
                (self.count("count", 1)?, self.distances().map_err(in_field("distance"))?);
            let seed = self.take("seed")?.unwrap_or_else(Scrambles::random_seed);
            let with_moves = self.take("as_moves")?.unwrap_or(false);
            self.finish(op)?;
            set_goal(settings, goal, settings.size)?;
            let goal = settings.goal_board().map_err(in_field("goal"))?;
            return Ok(Task::Scramble(Scrambles { goal, seed, count, distance, with_moves }));
        }
        let (board, scramble) =
            (self.values.remove("board").map(Value::given), self.values.remove("scramble"));
        let moves = (op == Op::Check).then(|| self.values.remove("moves"));
        if op == Op::Check {
            settings.detours = self.take("detours")?.unwrap_or(settings.detours);
            settings.splits = self.take("splits")?.or(settings.splits);
        } else if op == Op::Solve {
            settings.all = self.take("all")?.unwrap_or(settings.all);
            settings.max_solutions = self.count("max_solutions", settings.max_solutions)?;
        }
        self.finish(op)?;
        // A goal that shows no shape takes the board's, and a board that shows none takes the goal's.
        let alone =
            board.as_ref().filter(|_| goal.is_some()).and_then(|it| it.board(settings.size).ok());
        set_goal(settings, goal, alone.as_ref().map(Grid::shape).or(settings.size))?;
        let alone = alone.filter(|grid| settings.shape().is_none_or(|it| it == grid.shape()));
        let puzzle = settings.puzzle(match (board, scramble) {
            (Some(_), None) if let Some(grid) = alone => grid,
            (Some(board), None) => board.board(settings.shape()).map_err(in_field("board"))?,
            (None, Some(moves)) => {
                settings.scrambled(&moves.text()).map_err(in_field("scramble"))?
            }
            (Some(_), Some(_)) if self.is_record => {
                let error = ErrorCode::Ambiguous.error("there is both a board and a scramble");
                return Err(error.with(Remedy::Column("scramble")));
            }
            _ => return Err(bad_request("give either a board or a scramble")),
        })?;
        let moves = moves.map(|moves| moves.ok_or_else(|| bad_request("check needs moves")));
        let moves = moves.transpose()?.map(Value::text);
        settings.task_for(puzzle, moves.as_deref()).map_err(in_field("moves"))
    }

    fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, InputError> {
        let value = self.values.remove(name).map(Value::parse);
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
        let read = |value: Value| match value.parse::<[usize; 2]>() {
            Ok([least, most]) => format!("{least}-{most}").parse(),
            Err(_) => value.text().parse(),
        };
        self.values.remove("distance").map(read).transpose()
    }

    /// The options that the request gives, and the `usual` ones for the rest.
    fn options(&mut self, usual: Options) -> Result<Options, InputError> {
        // A numeric timeout is read as text: 0 is accepted, and any other number gets an error that
        // lists the units.
        let duration = |value: Value| {
            read_duration(&value.text()).map_err(|error| bad_request(format!("timeout: {error}")))
        };
        Ok(Options {
            algorithm: self.take("algorithm")?.unwrap_or(usual.algorithm),
            at_most: self.take("at_most")?.or(usual.at_most),
            effort: self.take("effort")?.or(usual.effort),
            heuristic: self.take("heuristic")?.unwrap_or(usual.heuristic),
            metric: self.take("metric")?.unwrap_or(usual.metric),
            timeout: self.values.remove("timeout").map(duration).transpose()?.or(usual.timeout),
        })
    }

    fn finish(&self, op: Op) -> Result<(), InputError> {
        let Some(name) = self.values.keys().next().filter(|_| !self.is_record) else {
            return Ok(());
        };
        Err(bad_request(format!("the op {} has no field \"{name}\"", json!(op))))
    }
}

fn set_goal(
    settings: &mut Defaults,
    goal: Option<Given>,
    size: Option<Shape>,
) -> Result<(), InputError> {
    if let Some(goal) = goal {
        settings.goal = goal.goal(None, size).map_err(in_field("goal"))?;
    }
    Ok(())
}

impl Request {
    /// The request as a line for the socket, without its tag. The socket cannot carry
    /// [`Task::Measure`].
    pub fn to_line(&self) -> Option<String> {
        let mut fields = match &self.task {
            Task::Solve(_) => json!({}),
            Task::SolveAll(_, most) => json!({"all": true, "max_solutions": most}),
            Task::Estimate(_) => json!({"op": Op::Estimate}),
            Task::Hint(_) => json!({"op": Op::Hint}),
            Task::Check(puzzle, moves) => {
                let spelling = Spelling { compact: true, ..self.spelling() };
                let moves = spelling.write(puzzle.board(), moves);
                json!({"op": Op::Check, "moves": moves, "detours": self.detours, "splits": self.splits})
            }
            Task::Scramble(Scrambles { goal, seed, count, distance, with_moves }) => json!({
                "op": Op::Scramble, "goal": goal, "seed": seed, "count": count,
                "distance": distance.map(|range| range.to_string()), "as_moves": with_moves,
            }),
            Task::Measure(_) => return None,
        };
        // Defaults are left out, since in bulk the daemon spends most of its time on reading.
        if let Some(puzzle) = self.task.puzzle() {
            fields["board"] = json!(puzzle.board());
            if !puzzle.goal().agrees_with(&Goal::Last) {
                fields["goal"] = json!(puzzle.goal());
            }
        }
        if (self.notation, self.compact) != Default::default() {
            (fields["notation"], fields["compact"]) = (json!(self.notation), json!(self.compact));
        }
        if self.options != Options::default() {
            fields.as_object_mut()?.append(json!(self.options).as_object_mut()?);
        }
        Some(format!("{fields}\n"))
    }
}
