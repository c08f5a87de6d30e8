//! Answers as rows of CSV, for `solve` and `compare`.

use serde_json::value::RawValue;

use crate::protocol::Answer;

/// A column's name, and its cell for an answer.
pub(super) type CsvColumn = (&'static str, fn(&Answer) -> Option<String>);

/// The column that has an answer's `field`, as its JSON has it.
macro_rules! column {
    ($field:ident) => {
        (stringify!($field), |answer| answer.$field.as_ref().map(ToString::to_string))
    };
    ($field:ident.name()) => {
        (stringify!($field), |answer| answer.$field.map(|value| value.name().into()))
    };
}

const ID: CsvColumn = ("id", |answer| answer.id.as_deref().map(id_cell));
const STATUS: CsvColumn = ("status", |answer| Some(answer.status.name().into()));

pub(super) const SOLVE_COLUMNS: &[CsvColumn] = &[
    ID,
    column!(board),
    column!(goal),
    column!(metric.name()),
    column!(notation.name()),
    STATUS,
    column!(length),
    column!(lower_bound),
    column!(moves),
    column!(estimate),
    column!(generated),
    column!(expanded),
    column!(seconds),
];

pub(super) const COMPARE_COLUMNS: &[CsvColumn] = &[
    column!(board),
    column!(goal),
    column!(algorithm),
    column!(heuristic.name()),
    STATUS,
    column!(reason.name()),
    column!(length),
    column!(lower_bound),
    column!(estimate),
    column!(expanded),
    column!(generated),
    column!(peak_open),
    column!(peak_closed),
    column!(branching_factor),
    column!(memory),
    column!(seconds),
    ID,
];

pub(super) fn header(columns: &[CsvColumn]) -> Vec<u8> {
    line(columns.iter().map(|(name, _)| name))
}

pub(super) fn row(columns: &[CsvColumn], answer: &Answer) -> Vec<u8> {
    line(columns.iter().map(|(_, cell)| cell(answer).unwrap_or_default()))
}

fn line(cells: impl Iterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    // With a comment character, an id such as `#7` is quoted, so that no reader skips its row.
    let mut builder = csv::WriterBuilder::new();
    let mut writer = builder.comment(Some(b'#')).buffer_capacity(256).from_writer(Vec::new());
    writer.write_record(cells).expect("memory can be written to");
    writer.into_inner().expect("memory can be written to")
}

/// The cell for an `id`: a string's contents on one line, or any other value as its JSON. Text that a
/// spreadsheet would run as a formula gets an apostrophe in front.
fn id_cell(id: &RawValue) -> String {
    let string = serde_json::from_str::<String>(id.get()).ok();
    let mut cell = String::new();
    if string.as_ref().is_some_and(|text| text.trim_start().starts_with(['=', '+', '-', '@'])) {
        cell.push('\'');
    }
    for letter in string.as_deref().unwrap_or(id.get()).chars() {
        if letter.is_control() { cell.extend(letter.escape_debug()) } else { cell.push(letter) }
    }
    cell
}
