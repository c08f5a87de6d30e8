//! `taquin compare`.

use std::time::Duration;

use bytesize::ByteSize;
use clap::{Args, ValueEnum};

use super::{
    Failure,
    arguments::{Conventions, Machine},
    input::{Boards, Messages},
    output::Printer,
    pipeline::Sink,
    wording,
};
use crate::{
    api::{Algorithm, Error, Heuristic, Options, Reason, Solver, packed},
    flags,
    picture::chart_svg,
    protocol::{Message, Outcome, Reply, Request, Tag, Task, Work},
};

/// The most boards in one chart.
const MOST_PANELS: usize = 100;
const CSV_HEADER: &str = "board,goal,algorithm,heuristic,status,reason,length,lower_bound,estimate,expanded,generated,peak_open,peak_closed,branching_factor,memory,seconds";
/// Each column's heading and width. The first two are words, and the rest numbers.
const COLUMNS: [(&str, usize); 11] = [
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

#[derive(Args)]
pub(super) struct Compare {
    /// How to print the rows
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    /// Print one JSON object a row
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Only these algorithms, with commas between [default: both]
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',')]
    algorithm: Vec<Algorithm>,
    /// Only these heuristics, with commas between [default: all]
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',')]
    heuristic: Vec<Heuristic>,
    /// Time allowed for each row
    #[arg(long, value_name = "DURATION", default_value = "2s", value_parser = crate::text::read_duration)]
    timeout: Duration,
    #[command(flatten)]
    boards: Boards,
    #[command(flatten)]
    conventions: Conventions,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    /// Columns, for reading
    #[default]
    Table,
    /// Comma-separated values
    Csv,
    /// A bar chart on a log scale
    Svg,
}

impl Compare {
    pub fn run(self) -> Result<u8, Failure> {
        let messages = self.boards.messages(self.conventions.defaults(Options::default())?)?;
        let (solver, mut printer) =
            (self.machine.solver()?, Printer::new(self.json).always_complaining());
        let mut panels = Vec::new();
        let mut outcome = self.measure_all(messages, &solver, &mut printer, &mut panels);
        if !panels.is_empty() {
            outcome = printer.write(chart_svg(&panels).as_bytes()).and(outcome);
        }
        Ok(printer.finish(outcome))
    }

    fn measure_all(
        &self,
        messages: Messages,
        solver: &Solver,
        printer: &mut Printer,
        panels: &mut Vec<Vec<Reply>>,
    ) -> Result<(), Failure> {
        if self.format == Format::Csv {
            printer.write(format!("{CSV_HEADER}\n").as_bytes())?;
        }
        for (count, message) in messages.enumerate() {
            if panels.len() == MOST_PANELS {
                return Err(Failure::usage(format!("a chart holds at most {MOST_PANELS} boards")));
            }
            let mut rows = Vec::new();
            // One row runs at a time, so that each has the machine and the memory to itself.
            for row in self.rows(message?, solver).map(flags::advised) {
                match self.format {
                    _ if self.json => printer.reply(row.clone())?,
                    Format::Table if rows.is_empty() => {
                        printer.write((heading(&row, count) + &table_row(&row)).as_bytes())?
                    }
                    Format::Table => printer.write(table_row(&row).as_bytes())?,
                    Format::Csv => printer.write(csv_row(&row).as_bytes())?,
                    Format::Svg => {}
                }
                if !self.json {
                    // A row that reached a limit says so itself.
                    printer.note(&Reply {
                        message: row.message.clone().filter(|_| row.work.is_none()),
                        ..row.clone()
                    });
                }
                printer.idle()?;
                rows.push(row);
            }
            panels.extend((self.format == Format::Svg).then_some(rows));
        }
        Ok(())
    }

    /// A board's rows, each measured when it is asked for.
    fn rows<'a>(
        &'a self,
        message: Message,
        solver: &'a Solver,
    ) -> Box<dyn Iterator<Item = Reply> + 'a> {
        let only = |reply: Reply, tag: Tag| Box::new([reply.tagged(tag)].into_iter());
        let (puzzle, notation, tag) = match message {
            Message::Request(Request { task: Task::Solve(puzzle), notation, tag, .. }) => {
                (puzzle, notation, tag)
            }
            Message::Mistake(tag, error) => return only(error.into(), tag),
            Message::Request(Request { tag, .. })
            | Message::Status(tag)
            | Message::Watch(tag)
            | Message::Stop(tag) => {
                return only(Reply::error("bad_request", "compare takes only boards"), tag);
            }
        };
        if let Err(error) = packed(&puzzle, "a comparison") {
            return only(error.into(), tag);
        } else if !puzzle.is_solvable() {
            let unsolvable = Error::Unsolvable(Box::new(puzzle.clone())).into();
            return only(Reply { puzzle: Some(puzzle), ..unsolvable }, tag);
        }
        let algorithms =
            if self.algorithm.is_empty() { &Algorithm::ALL } else { &self.algorithm[..] };
        let heuristics =
            if self.heuristic.is_empty() { &Heuristic::ALL } else { &self.heuristic[..] };
        let pairs = algorithms.iter().flat_map(move |&algorithm| {
            heuristics.iter().map(move |&heuristic| (algorithm, heuristic))
        });
        Box::new(pairs.map(move |(algorithm, heuristic)| {
            let options =
                Options { algorithm, heuristic, timeout: Some(self.timeout), ..Options::default() };
            solver.answer(Request {
                task: Task::Measure(puzzle.clone()),
                options,
                notation,
                tag: tag.clone(),
            })
        }))
    }
}

fn cell(value: Option<impl ToString>, otherwise: &str) -> String {
    value.map_or(otherwise.into(), |value| value.to_string())
}

fn aligned(cells: [String; 11]) -> String {
    let pad = |(at, (cell, (_, width))): (usize, (String, (&str, usize)))| {
        if at < 2 { format!("{cell:width$}") } else { format!("{cell:>width$}") }
    };
    cells.into_iter().zip(COLUMNS).enumerate().map(pad).collect::<Vec<_>>().join(" ")
}

fn heading(row: &Reply, boards_before: usize) -> String {
    let gap = if boards_before > 0 { "\n" } else { "" };
    match &row.puzzle {
        Some(puzzle) if row.outcome != Outcome::Unsolvable => {
            let names = aligned(COLUMNS.map(|(name, _)| name.into()));
            format!("{gap}board {}\ngoal  {}\n{names}\n", puzzle.board(), puzzle.goal())
        }
        _ => gap.into(),
    }
}

/// A row's length, or else what stopped it and the bound that it reached.
fn ending(row: &Reply) -> (Option<usize>, Option<Reason>, Option<usize>) {
    match row.outcome {
        Outcome::Solved { length, .. } => (Some(length), None, None),
        Outcome::Limit { reason, lower_bound, .. } => (None, Some(reason), lower_bound),
        _ => (None, None, None),
    }
}

fn table_row(row: &Reply) -> String {
    let Some(work) = &row.work else { return wording::plain(row) };
    let (length, reason, lower_bound) = ending(row);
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
        cell(work.memory.map(ByteSize), "-"),
        format!("{:.1?}", Duration::from_secs_f64(work.seconds)),
    ];
    let note = reason
        .map(|reason| if reason == Reason::Memory { "  out of memory" } else { "  out of time" });
    format!("{}{}\n", aligned(cells), note.unwrap_or_default())
}

/// The cells under [`CSV_HEADER`]. None can hold a comma or a quote.
fn csv_row(row: &Reply) -> String {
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
