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
    api::{
        Algorithm, Answer, Error, Heuristic, Message, Options, Reason, Request, Solver, Status,
        Tag, Task,
    },
    picture::chart_svg,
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
        panels: &mut Vec<Vec<Answer>>,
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
            for row in self.rows(message?, solver) {
                match self.format {
                    _ if self.json => printer.answer(row.clone())?,
                    Format::Table if rows.is_empty() => {
                        printer.write((heading(&row, count) + &table_row(&row)).as_bytes())?
                    }
                    Format::Table => printer.write(table_row(&row).as_bytes())?,
                    Format::Csv => printer.write(csv_row(&row).as_bytes())?,
                    Format::Svg => {}
                }
                if !self.json {
                    // A row that reached a limit says so itself.
                    printer.note(&Answer {
                        message: row.message.clone().filter(|_| row.generated.is_none()),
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
    ) -> Box<dyn Iterator<Item = Answer> + 'a> {
        let only = |answer: Answer, tag: Tag| Box::new([answer.tagged(tag)].into_iter());
        let (puzzle, request) = match message {
            Message::Request(request) if let Task::Solve(puzzle) = request.task => {
                (puzzle, request)
            }
            Message::Mistake(tag, error) => return only(error.into(), tag),
            Message::Request(Request { tag, .. })
            | Message::Status(tag)
            | Message::Watch(tag)
            | Message::Stop(tag) => {
                return only(Answer::error("bad_request", "compare takes only boards"), tag);
            }
        };
        if !puzzle.is_solvable() {
            let answer = Answer {
                board: Some(puzzle.board()),
                goal: Some(puzzle.goal()),
                ..Error::Unsolvable(puzzle).into()
            };
            return only(answer, request.tag);
        }
        let algorithms =
            if self.algorithm.is_empty() { &Algorithm::ALL } else { &self.algorithm[..] };
        let heuristics =
            if self.heuristic.is_empty() { &Heuristic::ALL } else { &self.heuristic[..] };
        let pairs = algorithms.iter().flat_map(move |&algorithm| {
            heuristics.iter().map(move |&heuristic| (algorithm, heuristic))
        });
        Box::new(pairs.map(move |(algorithm, heuristic)| {
            let options = Options { algorithm, heuristic, timeout: Some(self.timeout) };
            solver.answer(Request { task: Task::Measure(puzzle), options, ..request.clone() })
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

fn heading(row: &Answer, boards_before: usize) -> String {
    let gap = if boards_before > 0 { "\n" } else { "" };
    match (row.board, row.goal) {
        (Some(board), Some(goal)) if row.status != Status::Unsolvable => {
            format!(
                "{gap}board {board}\ngoal  {goal}\n{}\n",
                aligned(COLUMNS.map(|(name, _)| name.into()))
            )
        }
        _ => gap.into(),
    }
}

fn table_row(row: &Answer) -> String {
    let Some(seconds) = row.seconds else { return wording::plain(row) };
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
        cell(row.memory.map(ByteSize), "-"),
        format!("{:.1?}", Duration::from_secs_f64(seconds)),
    ];
    let note = row
        .reason
        .map(|reason| if reason == Reason::Memory { "  out of memory" } else { "  out of time" });
    format!("{}{}\n", aligned(cells), note.unwrap_or_default())
}

/// The row's JSON fields, in the header's order. None can hold a comma or a quote.
fn csv_row(row: &Answer) -> String {
    let fields = serde_json::to_value(Answer { id: None, ..row.clone() }).unwrap_or_default();
    let value = |name: &str| {
        fields.get(name).map(|value| value.to_string().replace('"', "")).unwrap_or_default()
    };
    CSV_HEADER.split(',').map(value).collect::<Vec<_>>().join(",") + "\n"
}
