//! Records: the rows of a table, and the JSON objects in a file that have no `op`.
//!
//! A record may have columns that taquin does not know, unlike a request. They are passed over,
//! once [`check_unused`] has found that they are not meant to change the answer.

use super::{
    Message,
    fields::Fields,
    unused::{Settled, check_unused},
    value::Value,
};
use crate::{
    api::{Algorithm, Defaults, Heuristic},
    puzzle::Puzzle,
    text::{ColumnRole, ErrorCode, Row},
};

/// The fields of a request that a column can give, besides those of a [`ColumnRole`].
const SETTINGS: [&str; 14] = [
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
    "splits",
    "timeout",
];

/// What R, pandas and databases write in a cell that has no value.
const MISSING: [&str; 3] = ["na", "nan", "null"];

/// One value of a record, with its column's name and role.
type Entry<'a> = (&'a str, Option<ColumnRole>, Value<'a>);

/// The message for a `row` of a table, which is on that `line` of the input.
pub(super) fn read_row(row: &Row, line: Option<u64>, defaults: &Defaults) -> Message {
    let entries = row.layout.iter().zip(&row.cells).filter_map(|((name, role), cell)| {
        // An empty cell gives nothing, except that empty moves are an attempt with no moves.
        let is_missing =
            *role != Some(ColumnRole::Id) && MISSING.iter().any(|it| cell.eq_ignore_ascii_case(it));
        let cell = if is_missing { "" } else { cell };
        let is_given = !cell.is_empty() || *role == Some(ColumnRole::Moves);
        is_given.then_some((name.as_str(), *role, Value::Cell(cell)))
    });
    let entries = Vec::from_iter(entries);
    let has = |wanted| row.layout.iter().any(|&(_, role)| role == Some(wanted));
    let has_goal = has(ColumnRole::Goal);
    let size = row.scramble_size.filter(|_| has(ColumnRole::Scramble));
    let sized = size.map(|size| Defaults { size: Some(size), ..defaults.clone() });
    let message = read_entries(&entries, has_goal, line, sized.as_ref().unwrap_or(defaults));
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
    let is_result = entries.iter().any(|&(name, ..)| name == "status");
    for &(name, role, value) in entries {
        match role
            .map(ColumnRole::name)
            .or_else(|| setting_called(name).filter(|it| is_meant(it, value, is_result)))
        {
            Some(field) => repeated = repeated.or(fields.insert(field, value).then_some(field)),
            None => others.push((name, value)),
        }
    }
    let tag = fields.tag(line);
    let read = || {
        if let Some(field) = repeated {
            return Err(ErrorCode::Ambiguous.error(format!("two columns could hold the {field}")));
        }
        let has = |wanted| fields.iter().any(|(name, _)| name == wanted);
        if !has("board") && !has("scramble") && !has("op") {
            return Err(ErrorCode::NoBoard.error("the board's cell is empty"));
        }
        let has_size = has("size") || defaults.shape().is_some();
        let has_goal =
            has_goal || defaults.goal_is_given || defaults.columns.settles(ColumnRole::Goal);
        let message = fields.read(defaults, &tag)?;
        if let Message::Request(request) = &message
            && let Some(shape) = request.task.puzzle().map(Puzzle::shape)
        {
            let settled = Settled { goal: has_goal, size: has_size };
            others
                .iter()
                .try_for_each(|&(name, value)| check_unused(name, value, shape, settled))?;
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

/// Whether `value` is meant as the `setting`. Tables of results also name other programs' algorithms
/// and heuristics, and say whether they timed out. A record that `is_result` of taquin's own only
/// reports the search that was used. None of that could change a length.
fn is_meant(setting: &str, value: Value, is_result: bool) -> bool {
    match setting {
        "algorithm" => !is_result && value.parse::<Algorithm>().is_ok(),
        "heuristic" => !is_result && value.parse::<Heuristic>().is_ok(),
        "timeout" => value.parse::<bool>().is_err(),
        _ => true,
    }
}
