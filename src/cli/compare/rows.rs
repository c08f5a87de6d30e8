//! A comparison's rows, as columns of text or as CSV.

use std::time::Duration;

use bytesize::ByteSize;

use crate::{
    api::Reason,
    cli::wording,
    picture::Mean,
    protocol::{Outcome, Reply, Work},
};

pub(super) const CSV_HEADER: &str = "board,goal,algorithm,heuristic,status,reason,length,lower_bound,estimate,expanded,generated,peak_open,peak_closed,branching_factor,memory,seconds";
pub(super) const MEANS_HEADER: &str =
    "length,algorithm,heuristic,boards,stopped,expanded,generated,branching_factor";

/// Each column's heading and width. The first two are words, and the rest numbers.
type Columns = [(&'static str, usize); 11];

const WIDE: Columns = [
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
/// What those take with a note after them.
const WIDE_WIDTH: usize = 122;

/// For 80 columns, each algorithm has a table of its own. A column of no width is left out.
fn narrow(work: &Work) -> Columns {
    let (name, [expanded, generated, lists]) =
        if work.peak_open.is_some() { ("A*", [8, 9, 8]) } else { ("IDA*", [17, 18, 0]) };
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
pub(super) struct Table {
    is_narrow: bool,
    /// Whether anything has been printed, and the headings that the present board's rows are under.
    has_begun: bool,
    columns: Option<Columns>,
}

impl Table {
    pub fn new(columns: Option<usize>) -> Table {
        let is_narrow = columns.is_some_and(|columns| columns < WIDE_WIDTH);
        Table { is_narrow, has_begun: false, columns: None }
    }

    /// A row's line, under whatever headings it needs.
    pub fn lines(&mut self, row: &Reply, is_first: bool) -> String {
        let mut text = String::new();
        if is_first {
            self.columns = None;
            text.extend(std::mem::replace(&mut self.has_begun, true).then_some('\n'));
            if let Some(puzzle) = row.puzzle.as_ref().filter(|_| row.outcome != Outcome::Unsolvable)
            {
                text += &format!("board {}\ngoal  {}\n", puzzle.board(), puzzle.goal());
            }
        }
        let Some(work) = &row.work else { return text + &wording::plain(row) };
        let columns = if self.is_narrow { narrow(work) } else { WIDE };
        if self.columns.replace(columns) != Some(columns) {
            text += &(aligned(columns.map(|(name, _)| name.into()), columns) + "\n");
        }
        let (length, reason, lower_bound) = ending(row);
        let time = Duration::from_secs_f64(work.seconds);
        let memory = work.memory.map(|bytes| ByteSize(bytes).display());
        let cells = [
            work.algorithm.to_string(),
            work.heuristic.name().into(),
            cell(length, &format!(">={}", lower_bound.unwrap_or(0))),
            cell(work.estimate, "-"),
            work.expanded.to_string(),
            work.generated.to_string(),
            cell(work.peak_open, "-"),
            cell(work.peak_closed, "-"),
            cell(work.branching_factor.map(|factor| format!("{factor:.2}")), "-"),
            cell(memory.map(|it| if self.is_narrow { it.iec_short() } else { it }), "-"),
            Some(format!("{time:.1?}"))
                .filter(|time| !self.is_narrow || time.chars().count() <= 6)
                .unwrap_or(format!("{time:.0?}")),
        ];
        let note = reason.map(|reason| {
            let gap = if self.is_narrow { "\n  " } else { "  " };
            format!("{gap}out of {}", if reason == Reason::Memory { "memory" } else { "time" })
        });
        text + &aligned(cells, columns) + &note.unwrap_or_default() + "\n"
    }
}

fn cell(value: Option<impl ToString>, otherwise: &str) -> String {
    value.map_or(otherwise.into(), |value| value.to_string())
}

fn aligned(cells: [String; 11], columns: Columns) -> String {
    let shown = cells.into_iter().zip(columns).enumerate().filter(|(_, (_, column))| column.1 > 0);
    let pad = |(at, (cell, (_, width))): (usize, (String, (&str, usize)))| {
        if at < 2 { format!("{cell:width$}") } else { format!("{cell:>width$}") }
    };
    shown.map(pad).collect::<Vec<_>>().join(" ")
}

/// A row's length, or else what stopped it and the bound that it reached.
fn ending(row: &Reply) -> (Option<usize>, Option<Reason>, Option<usize>) {
    match row.outcome {
        Outcome::Solved { length, .. } => (Some(length), None, None),
        Outcome::Limit { reason, lower_bound, .. } => (None, Some(reason), lower_bound),
        _ => (None, None, None),
    }
}

/// The cells under [`CSV_HEADER`]. None can hold a comma or a quote.
pub(super) fn csv_row(row: &Reply) -> String {
    let ((length, reason, lower_bound), puzzle) = (ending(row), row.puzzle.as_ref());
    let of_work = |field: fn(&Work) -> String| row.work.as_ref().map(field).unwrap_or_default();
    let cells = [
        cell(puzzle.map(|puzzle| puzzle.board()), ""),
        cell(puzzle.map(|puzzle| puzzle.goal()), ""),
        of_work(|work| work.algorithm.to_string()),
        of_work(|work| work.heuristic.name().into()),
        row.outcome.status().name().into(),
        cell(reason.map(Reason::name), ""),
        cell(length, ""),
        cell(lower_bound, ""),
        of_work(|work| cell(work.estimate, "")),
        of_work(|work| work.expanded.to_string()),
        of_work(|work| work.generated.to_string()),
        of_work(|work| cell(work.peak_open, "")),
        of_work(|work| cell(work.peak_closed, "")),
        of_work(|work| cell(work.branching_factor.map(|factor| format!("{factor:?}")), "")),
        of_work(|work| cell(work.memory, "")),
        of_work(|work| work.seconds.to_string()),
    ];
    cells.join(",") + "\n"
}

/// The cells under [`MEANS_HEADER`].
pub(super) fn csv_mean(mean: Mean) -> String {
    let Mean { length, boards, stopped, expanded, generated, .. } = mean;
    let (algorithm, heuristic) = (mean.algorithm.name(), mean.heuristic.name());
    let factor = cell(mean.branching_factor, "");
    format!("{length},{algorithm},{heuristic},{boards},{stopped},{expanded},{generated},{factor}\n")
}
