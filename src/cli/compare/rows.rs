//! A comparison's rows as columns of text, and its means as CSV.

use std::time::Duration;

use bytesize::ByteSize;

use crate::{
    api::Heuristic,
    cli::wording,
    picture::{Mean, why_stopped, why_tied},
    protocol::{Answer, Status},
};

pub(super) const MEANS_HEADER: &str =
    "length,algorithm,heuristic,boards,stopped,expanded,generated,branching_factor";

/// Each column's heading and width. The first two columns hold words, and the others numbers.
type TableColumns = [(&'static str, usize); 11];

const WIDE: TableColumns = [
    ("algorithm", 9),
    ("heuristic", 15),
    ("length", 6),
    ("estimate", 8),
    ("expanded", 10),
    ("generated", 10),
    ("OPEN", 9),
    ("CLOSED", 9),
    ("b*", 4),
    ("memory", 9),
    ("time", 8),
];
/// The width of the [`WIDE`] columns with a note after them.
const WIDE_WIDTH: usize = 122;

/// The columns for `row` on an 80-column terminal, where each algorithm has a table of its own. A
/// column of width 0 is left out.
fn narrow(row: &Answer) -> TableColumns {
    let (name, [expanded, generated, lists]) =
        if row.peak_open.is_some() { ("A*", [8, 9, 8]) } else { ("IDA*", [17, 18, 0]) };
    [
        ("", 0),
        (name, 15),
        ("moves", 5),
        ("h", 2),
        ("expanded", expanded),
        ("generated", generated),
        ("OPEN", lists),
        ("CLOSED", lists),
        ("b*", 4),
        ("memory", 6),
        ("time", 6),
    ]
}

/// A table that is printed as its rows come.
pub(super) struct RowTable {
    is_narrow: bool,
    /// Whether any board has been printed.
    has_begun: bool,
    /// The headings last printed for the current board.
    columns: Option<TableColumns>,
}

impl RowTable {
    pub fn new(columns: Option<usize>) -> RowTable {
        let is_narrow = columns.is_some_and(|columns| columns < WIDE_WIDTH);
        RowTable { is_narrow, has_begun: false, columns: None }
    }

    /// The line for `row`, after any headings that it needs. `is_first` marks a board's first row.
    pub fn lines(&mut self, row: &Answer, is_first: bool) -> String {
        let mut text = String::new();
        if is_first {
            self.columns = None;
            text.extend(std::mem::replace(&mut self.has_begun, true).then_some('\n'));
            let is_refused = matches!(row.status, Status::Unsolvable | Status::Error);
            if let (Some(board), Some(goal), false) = (&row.board, &row.goal, is_refused) {
                text += &format!("board {board}\ngoal  {goal}\n");
            }
        }
        let Some(seconds) = row.seconds else { return text + &wording::plain(row) };
        let columns = if self.is_narrow { narrow(row) } else { WIDE };
        if self.columns.replace(columns) != Some(columns) {
            text += &(aligned(columns.map(|(name, _)| name.into()), columns) + "\n");
        }
        let time = Duration::from_secs_f64(seconds);
        let memory = row.memory.map(|bytes| ByteSize(bytes).display());
        let cells = [
            cell(row.algorithm.as_ref(), "-"),
            cell(row.heuristic.map(Heuristic::name), "-"),
            cell(row.length, &format!(">={}", row.lower_bound.unwrap_or(0))),
            cell(row.estimate, "-"),
            cell(row.expanded, "-"),
            cell(row.generated, "-"),
            cell(row.peak_open, "-"),
            cell(row.peak_closed, "-"),
            cell(row.branching_factor.map(|factor| format!("{factor:.2}")), "-"),
            cell(memory.map(|it| if self.is_narrow { it.iec_short() } else { it }), "-"),
            Some(format!("{time:.1?}"))
                .filter(|time| !self.is_narrow || time.chars().count() <= 6)
                .unwrap_or(format!("{time:.0?}")),
        ];
        let note = row.reason.map(|reason| {
            let gap = if self.is_narrow { "\n  " } else { "  " };
            format!("{gap}{}", why_stopped(reason))
        });
        text + &aligned(cells, columns) + &note.unwrap_or_default() + "\n"
    }
}

/// If the heuristics in a board's `rows` tie, says why, and how to get a board on which they differ.
pub(super) fn tie_note(rows: &[Answer]) -> Option<String> {
    let why = why_tied(rows)?;
    // Every shape but 2x2 has boards at this distance, and those take no search long.
    let shape = Some(rows[0].board.as_ref()?.shape()).filter(|shape| shape.cells() > 4);
    let size = shape.map_or("3x3".into(), |shape| shape.to_string());
    let harder = format!("taquin scramble --size {size} --distance 16 | taquin compare");
    Some(format!("\nOn this board {why}. A harder board tells them apart:\n  {harder}\n"))
}

fn cell(value: Option<impl ToString>, otherwise: &str) -> String {
    value.map_or(otherwise.into(), |value| value.to_string())
}

fn aligned(cells: [String; 11], columns: TableColumns) -> String {
    let shown = cells.into_iter().zip(columns).enumerate().filter(|(_, (_, column))| column.1 > 0);
    let pad = |(at, (cell, (_, width))): (usize, (String, (&str, usize)))| {
        if at < 2 { format!("{cell:width$}") } else { format!("{cell:>width$}") }
    };
    shown.map(pad).collect::<Vec<_>>().join(" ")
}

/// The CSV line for `mean`, in the order of [`MEANS_HEADER`].
pub(super) fn csv_mean(mean: Mean) -> String {
    let Mean { length, boards, stopped, expanded, generated, .. } = mean;
    let (algorithm, heuristic) = (mean.algorithm.name(), mean.heuristic.name());
    let factor = cell(mean.branching_factor, "");
    format!("{length},{algorithm},{heuristic},{boards},{stopped},{expanded},{generated},{factor}\n")
}
