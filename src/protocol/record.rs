//! Records: the rows of a table, and the JSON objects in a file that have no `op`.
//!
//! A record may have columns that taquin does not know, unlike a request. They are passed over,
//! unless they look as if they were meant to change the answer.

use super::{Message, fields::Fields, value::Value};
use crate::{
    api::Defaults,
    puzzle::{Goal, Shape},
    remedy::Remedy,
    text::{ColumnRole, ErrorCode, InputError, Row, plain_name, read_goal},
};

/// The fields of a request that a column can give, besides those of a [`ColumnRole`].
const SETTINGS: [&str; 13] = [
    "algorithm",
    "all",
    "at_most",
    "compact",
    "detours",
    "effort",
    "heuristic",
    "max_solutions",
    "metric",
    "notation",
    "op",
    "size",
    "timeout",
];
/// The fields whose misspelling is reported, since passing one over would change the answer. The
/// other names are too close to ordinary words.
const WATCHED: [&str; 6] = ["at_most", "effort", "goal", "metric", "notation", "timeout"];

/// One value of a record, with its column's name and role.
type Entry<'a> = (&'a str, Option<ColumnRole>, Value<'a>);

/// The message for a `row` of a table, which is on that `line` of the input.
pub(super) fn read_row(row: &Row, line: Option<u64>, defaults: &Defaults) -> Message {
    let entries = row.layout.iter().zip(&row.cells).filter_map(|((name, role), cell)| {
        // An empty cell gives nothing, except that empty moves are an attempt with no moves.
        let is_given = !cell.is_empty() || *role == Some(ColumnRole::Moves);
        is_given.then_some((name.as_str(), *role, Value::Cell(cell)))
    });
    let entries = Vec::from_iter(entries);
    let has_goal = row.layout.iter().any(|(_, role)| *role == Some(ColumnRole::Goal));
    let message = read_entries(&entries, has_goal, line, defaults);
    // As with any goal in the text, a row's goal must agree with one that the user has chosen.
    if let Message::Request(request) = &message
        && let Some(puzzle) = request.task.puzzle().filter(|_| has_goal && defaults.goal_is_given)
        && let Err(error) = defaults.with_goal(Some(puzzle.goal()))
    {
        return Message::Mistake(request.tag.clone(), error);
    }
    message
}

/// The message for a JSON object that has these `fields`, and is on that `line` of the input.
pub(super) fn read_object(fields: &Fields, line: Option<u64>, defaults: &Defaults) -> Message {
    let (names, values): (Vec<&str>, Vec<Value>) = fields.iter().unzip();
    match defaults.columns.assign(&names, defaults.operation.needed_columns()) {
        Ok(roles) => {
            let has_goal = roles.contains(&Some(ColumnRole::Goal));
            let entries = names.into_iter().zip(roles).zip(values);
            let entries = Vec::from_iter(entries.map(|((name, role), value)| (name, role, value)));
            read_entries(&entries, has_goal, line, defaults)
        }
        Err(error) => Message::Mistake(fields.tag(line), error),
    }
}

/// The message for a record's `entries`. `has_goal` says that some column is the goal's.
fn read_entries(
    entries: &[Entry],
    has_goal: bool,
    line: Option<u64>,
    defaults: &Defaults,
) -> Message {
    let (mut fields, mut others, mut repeated) = (Fields::of_record(), Vec::new(), None);
    for &(name, role, value) in entries {
        match role.map(ColumnRole::name).or_else(|| setting_called(name)) {
            Some(field) => repeated = repeated.or(fields.insert(field, value).then_some(field)),
            None => others.push((name, value)),
        }
    }
    let tag = fields.tag(line);
    let read = || {
        if let Some(field) = repeated {
            return Err(ErrorCode::Ambiguous.error(format!("two columns could hold the {field}")));
        }
        let message = fields.read(defaults, &tag)?;
        let is_goal_settled =
            has_goal || defaults.goal_is_given || defaults.columns.settles(ColumnRole::Goal);
        if let Message::Request(request) = &message {
            let shape = request.task.puzzle().filter(|_| !is_goal_settled).map(|it| it.shape());
            others.iter().try_for_each(|&(name, value)| check_unused(name, value, shape))?;
        }
        Ok(message)
    };
    read().unwrap_or_else(|error| Message::Mistake(tag.clone(), error))
}

/// The setting that a column called `name` gives, in any letter case: `Metric`, `at most`.
fn setting_called(name: &str) -> Option<&'static str> {
    let letters =
        || name.bytes().map(|it| if b" -".contains(&it) { b'_' } else { it.to_ascii_lowercase() });
    SETTINGS
        .into_iter()
        .find(|setting| setting.len() == name.len() && setting.bytes().eq(letters()))
}

/// Fails if the unused column `name` is a misspelt field, or if its `value` might be the goal of a
/// board whose `shape` is given.
fn check_unused(name: &str, value: Value, shape: Option<Shape>) -> Result<(), InputError> {
    let is_one_slip_from = |field: &&str| {
        name.len().abs_diff(field.len()) <= 1
            && name.get(..1).is_some_and(|initial| initial.eq_ignore_ascii_case(&field[..1]))
            && !name.ends_with(['s', 'S'])
            && strsim::osa_distance(&name.to_lowercase(), field) == 1
    };
    if let Some(field) = WATCHED.into_iter().find(is_one_slip_from) {
        let message =
            format!("\"{name}\" looks like a misspelling of \"{field}\"; correct it, or rename it");
        Err(ErrorCode::BadRequest.error(message))
    } else if shape.is_some_and(|shape| may_be_goal(name, value, shape)) {
        let message = format!("\"{name}\" may hold the goal");
        Err(ErrorCode::Ambiguous.error(message).with(Remedy::GoalColumn))
    } else {
        Ok(())
    }
}

/// Whether `value` is a board of `shape`, a goal's name under a `name` that speaks of a goal, or an
/// object with a goal inside.
fn may_be_goal(name: &str, value: Value, shape: Shape) -> bool {
    let speaks_of_goal =
        |text: &str| plain_name(text).split('_').any(|it| ["goal", "target"].contains(&it));
    let text = value.text();
    if text.starts_with("{\"") || text.starts_with("{ ") {
        return text.split('"').any(|key| ColumnRole::of(key) == Some(ColumnRole::Goal));
    } else if Goal::STANDARD.iter().any(|(goal, _)| text.eq_ignore_ascii_case(goal)) {
        return speaks_of_goal(name);
    }
    // Most times and counts fail this quick test. Tiles that are numbers have every low digit, unless
    // some cells are open.
    let mut low_digits = ('1'..='7').take(shape.cells() - 2);
    let has_numbers = text.contains(|it: char| it.is_ascii_digit() && it != '0');
    if text.len() + 1 < shape.cells()
        || has_numbers && !text.contains('?') && !low_digits.all(|it| text.contains(it))
    {
        return false;
    }
    // A spreadsheet drops the leading zero of a packed board.
    let goal = match text.len() < shape.cells() {
        true => read_goal(&format!("0{text}"), Some(shape)),
        false => value.given().goal(None, Some(shape)),
    };
    goal.is_ok_and(|goal| goal.shape() == Some(shape))
}
