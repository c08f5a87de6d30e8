//! Reports a record's column that taquin does not use, if it may be meant to change the answer.

use super::value::Value;
use crate::{
    puzzle::{Goal, Shape},
    remedy::Remedy,
    text::{ColumnRole, ErrorCode, InputError, plain_name, read_goal},
};

/// The fields whose misspelling is reported, since passing one over would change the answer. The
/// other names are too close to ordinary words.
const WATCHED: [&str; 6] = ["at_most", "effort", "goal", "metric", "notation", "timeout"];
/// Names of columns whose numbers may be a board's side, or its count of cells or tiles.
const SIDES: [&str; 9] = [
    "board_size",
    "cols",
    "columns",
    "grid_size",
    "height",
    "puzzle_size",
    "rows",
    "side",
    "width",
];

/// What the record or the options have said, so that no other column can be meant to say it.
#[derive(Clone, Copy)]
pub(super) struct Settled {
    pub goal: bool,
    pub size: bool,
}

/// Fails if the column `name` is a misspelt field, or if its `value` may be the goal or the true size
/// of a board that was read as having this `shape`.
pub(super) fn check_unused(
    name: &str,
    value: Value,
    shape: Shape,
    settled: Settled,
) -> Result<(), InputError> {
    let is_one_slip_from = |field: &&str| {
        name.len().abs_diff(field.len()) <= 1
            && name.get(..1).is_some_and(|initial| initial.eq_ignore_ascii_case(&field[..1]))
            && !name.ends_with(['s', 'S'])
            && strsim::osa_distance(&name.to_lowercase(), field) == 1
    };
    let ambiguous = |problem: &str| ErrorCode::Ambiguous.error(format!("\"{name}\" {problem}"));
    if let Some(field) = WATCHED.into_iter().find(is_one_slip_from) {
        let problem = format!("\"{name}\" looks like a misspelling of \"{field}\"");
        Err(ErrorCode::BadRequest.error(problem + "; correct it, or rename it"))
    } else if !settled.goal && may_be_goal(name, value, shape) {
        Err(ambiguous("may hold the goal").with(Remedy::GoalColumn))
    } else if !settled.size && is_other_size(name, &value.text(), shape) {
        Err(ambiguous(&format!(
            "says that the board is not {shape}; give its size in a column \"size\""
        )))
    } else {
        Ok(())
    }
}

/// Whether `text`, in the column `name`, gives a size that `shape` does not have either way round.
fn is_other_size(name: &str, text: &str, shape: Shape) -> bool {
    let (sides, cells) = ([shape.width(), shape.height()], shape.cells());
    match (text.parse::<u8>(), text.parse::<Shape>()) {
        (Ok(number), _) => {
            let letters =
                || name.bytes().map(|it| if it == b' ' { b'_' } else { it.to_ascii_lowercase() });
            !sides.into_iter().chain([cells, cells - 1]).any(|it| it == usize::from(number))
                && SIDES.iter().any(|side| side.bytes().eq(letters()))
        }
        (_, Ok(size)) => size.cells() != cells || !sides.contains(&size.width()),
        _ => false,
    }
}

/// Whether `value` is a board of `shape`, an object with a goal inside, a word that calls the row a
/// goal, or a goal's name or tiles under a `name` that speaks of a goal.
fn may_be_goal(name: &str, value: Value, shape: Shape) -> bool {
    let is_goal_word = |word: &str| {
        ["goal", "goals", "target", "targets"].iter().any(|it| word.eq_ignore_ascii_case(it))
    };
    let speaks_of_goal = || plain_name(name).split('_').any(|it| is_goal_word(it) || it == "blank");
    let text = value.text();
    if text.starts_with("{\"") || text.starts_with("{ ") {
        return text.split('"').any(|key| ColumnRole::of(key) == Some(ColumnRole::Goal));
    } else if Goal::named().any(|(goal, _)| text.eq_ignore_ascii_case(goal)) {
        return speaks_of_goal();
    }
    // Most times and counts fail this quick test. Tiles that are numbers have every low digit, unless
    // some cells are open.
    let mut low_digits = ('1'..='7').take(shape.cells() - 2);
    let has_numbers = text.contains(|it: char| it.is_ascii_digit() && it != '0');
    if is_goal_word(&text) {
        return true;
    } else if text.len() + 1 < shape.cells()
        || has_numbers && !text.contains('?') && !low_digits.all(|it| text.contains(it))
    {
        return false;
    }
    // A spreadsheet drops the leading zero of a packed board.
    let goal = match text.len() < shape.cells() {
        true => read_goal(&format!("0{text}"), Some(shape)),
        false => value.given().goal(None, Some(shape)),
    };
    goal.is_ok_and(|goal| goal.shape() == Some(shape)) || text.contains('[') && speaks_of_goal()
}
