//! Requests as JSON objects.
//!
//! Each op takes the fields that it knows, and any that is left is an error: the op is most likely
//! not the one meant. The fields of [`Options`] are found by their own names.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json, value::RawValue};

use super::{Message, Request, Tag, Task, answer::any_value};
use crate::{
    api::{Defaults, Distances, Options, Scrambles},
    puzzle::{Goal, Grid, Shape},
    text::{InputError, MAX_LINE_BYTES, read_cells, read_goal, read_grid, too_long},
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

/// The fields that have not been taken yet.
#[derive(Deserialize)]
struct Fields<'a>(
    #[serde(borrow, with = "serde_with::rust::maps_duplicate_key_is_error")]
    BTreeMap<String, &'a RawValue>,
);

/// All that is wanted of a request that is otherwise wrong.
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
    InputError::new("bad_request", message)
}

/// What is wrong with a field's value. Where that is within the value would only mislead.
fn bad_field(name: &str, error: serde_json::Error) -> InputError {
    let message = error.to_string();
    bad_request(format!("{name}: {}", message.split(" at line ").next().unwrap_or_default()))
}

impl Defaults {
    pub(super) fn read_json(&self, json: &str, line: Option<u64>) -> Message {
        if json.len() > MAX_LINE_BYTES && json.len() - LongFields::bytes(json) > MAX_LINE_BYTES {
            return Message::Mistake(Tag { id: None, line }, too_long(MAX_LINE_BYTES));
        }
        match serde_json::from_str::<Fields>(json) {
            Ok(mut fields) => {
                let id = fields.0.remove("id");
                let tag = || Tag { id: id.map(RawValue::to_owned), line };
                fields.read(self, tag).unwrap_or_else(|error| Message::Mistake(tag(), error))
            }
            Err(error) => {
                let id = serde_json::from_str(json).ok().and_then(|OnlyId { id }| id);
                let message = error.to_string().replace(" at line 1 column", " at column");
                Message::Mistake(Tag { id, line }, bad_request(message))
            }
        }
    }
}

impl<'a> Fields<'a> {
    fn read(mut self, defaults: &Defaults, tag: impl Fn() -> Tag) -> Result<Message, InputError> {
        self.0.retain(|_, value| value.get() != "null");
        let op = self.take("op")?.unwrap_or(if defaults.hint { Op::Hint } else { Op::Solve });
        let order = match op {
            Op::Status => Message::Status,
            Op::Watch => Message::Watch,
            Op::Stop => Message::Stop,
            Op::Solve | Op::Hint | Op::Check | Op::Scramble => {
                let mut settings = Defaults { hint: op == Op::Hint, ..defaults.clone() };
                let task = self.task(op, &mut settings)?;
                return Ok(Message::Request(settings.request(task, tag())));
            }
        };
        self.finish(op).map(|()| order(tag()))
    }

    /// Takes every field before any board is read, so that a misspelt one is the error named.
    fn task(mut self, op: Op, settings: &mut Defaults) -> Result<Task, InputError> {
        settings.options = self.options(settings.options)?;
        settings.notation = self.take("notation")?.unwrap_or(settings.notation);
        let size = self.take::<String>("size")?.map(|size| size.parse::<Shape>());
        settings.size = size.transpose()?.or(settings.size);
        let goal = self.0.remove("goal");
        if op == Op::Scramble {
            let (count, distance) = (self.count("count", 1)?, self.distances()?);
            let seed = self.take("seed")?.unwrap_or_else(Scrambles::random_seed);
            let with_moves = self.take("as_moves")?.unwrap_or(false);
            self.finish(op)?;
            set_goal(settings, goal, None)?;
            let goal = settings.goal_board()?;
            return Ok(Task::Scramble(Scrambles { goal, seed, count, distance, with_moves }));
        }
        let (board, scramble) = (self.0.remove("board"), self.0.remove("scramble"));
        let moves = (op == Op::Check).then(|| self.0.remove("moves"));
        if op == Op::Solve {
            settings.all = self.take("all")?.unwrap_or(settings.all);
            settings.max_solutions = self.count("max_solutions", settings.max_solutions)?;
        }
        self.finish(op)?;
        set_goal(settings, goal, board)?;
        let puzzle = settings.puzzle(match (board, scramble) {
            (Some(board), None) => grid_of(board, settings.shape())?,
            (None, Some(moves)) => settings.scrambled(&text_of(moves))?,
            _ => return Err(bad_request("give either a board or a scramble")),
        })?;
        let Some(moves) = moves else { return Ok(settings.task_for(puzzle)) };
        let moves = text_of(moves.ok_or_else(|| bad_request("check needs moves"))?);
        let moves = settings.notation.read_towards(&puzzle, &moves)?;
        Ok(Task::Check(puzzle, moves))
    }

    fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, InputError> {
        let value = self.0.remove(name).map(|value| serde_json::from_str(value.get()));
        value.transpose().map_err(|error| bad_field(name, error))
    }

    fn count(&mut self, name: &str, otherwise: usize) -> Result<usize, InputError> {
        match self.take(name)?.unwrap_or(otherwise) {
            count @ ..=MAX_COUNT => Ok(count),
            _ => Err(InputError::new("too_large", format!("{name} is at most {MAX_COUNT}"))),
        }
    }

    /// `30`, `"20-29"` or `[20, 29]`.
    fn distances(&mut self) -> Result<Option<Distances>, InputError> {
        let read = |value: &RawValue| match serde_json::from_str::<[usize; 2]>(value.get()) {
            Ok([least, most]) => format!("{least}-{most}").parse(),
            Err(_) => text_of(value).parse(),
        };
        self.0.remove("distance").map(read).transpose()
    }

    /// `options`, with those that the request gives in their place.
    fn options(&mut self, mut options: Options) -> Result<Options, InputError> {
        let Value::Object(mut all) = json!(options) else { unreachable!("it is a struct") };
        for name in all.keys().cloned().collect::<Vec<_>>() {
            if let Some(value) = self.take::<Value>(&name)?.filter(|value| *value != all[&name]) {
                all[&name] = value;
                options = Options::deserialize(&all).map_err(|error| bad_field(&name, error))?;
            }
        }
        Ok(options)
    }

    fn finish(&self, op: Op) -> Result<(), InputError> {
        let Some(name) = self.0.keys().next() else { return Ok(()) };
        Err(bad_request(format!("the op {} has no field \"{name}\"", json!(op))))
    }
}

/// Whichever of the board and the goal shows its shape gives it to the other.
fn set_goal(
    settings: &mut Defaults,
    goal: Option<&RawValue>,
    board: Option<&RawValue>,
) -> Result<(), InputError> {
    let Some(goal) = goal else { return Ok(()) };
    let shown = board.and_then(|board| grid_of(board, settings.size).ok());
    let size = shown.map(|board| board.shape()).or(settings.size);
    settings.goal = match goal.get().starts_with('[') {
        true => Goal::Board(grid_of(goal, size).map_err(|error| error.about("the goal"))?),
        false => read_goal(&text_of(goal), size)?,
    };
    Ok(())
}

/// A string's contents, or any other value as it was written.
fn text_of(value: &RawValue) -> String {
    serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().into())
}

/// An array is cells, or rows of them. Anything else is text.
fn grid_of(value: &RawValue, size: Option<Shape>) -> Result<Grid, InputError> {
    let items = |value| serde_json::from_str::<Vec<&RawValue>>(RawValue::get(value)).ok();
    let Some(outer) = items(value) else { return read_grid(&text_of(value), size) };
    let row_of = |row| match items(row) {
        Some(cells) => Some(cells.into_iter().map(text_of).collect()),
        // A row may also be a string of cells.
        None => Some(text_of(row).replace(',', " ").split_whitespace().map(String::from).collect())
            .filter(|cells: &Vec<String>| cells.len() > 1),
    };
    let rows: Option<Vec<_>> = outer.iter().copied().map(row_of).collect();
    read_cells(&rows.unwrap_or_else(|| vec![outer.into_iter().map(text_of).collect()]), size)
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
                json!({"op": Op::Check, "moves": self.notation.write(puzzle.board(), moves)})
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
        fields["notation"] = json!(self.notation);
        fields.as_object_mut()?.append(json!(self.options).as_object_mut()?);
        Some(format!("{fields}\n"))
    }
}
