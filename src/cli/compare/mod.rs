//! `taquin compare`.

mod rows;

use std::{task::Poll, time::Duration};

use clap::{Args, ValueEnum};

use self::rows::{MEANS_HEADER, RowTable, csv_mean, tie_note};
use super::{
    Failure,
    arguments::{Conventions, Machine},
    csv::{self, COMPARE_COLUMNS},
    input::{Boards, Messages},
    line_memory::LineMemory,
    output::{Printer, Style},
};
use crate::{
    api::{Algorithm, Heuristic, Options, Session},
    flags,
    picture::{Means, chart_svg},
    protocol::{Answer, Comparison, Message},
};

/// The most boards in one chart.
const MOST_PANELS: usize = 100;

#[derive(Args)]
pub(super) struct CompareCommand {
    /// How to print the rows
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: CompareFormat,
    /// Print one JSON object a row
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Print only the mean counts for each solution length, and no rows
    #[arg(long)]
    means: bool,
    /// Only these algorithms, with commas between [default: both]
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',')]
    algorithm: Vec<Algorithm>,
    /// Only these heuristics, with commas between [default: all]
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',')]
    heuristic: Vec<Heuristic>,
    /// Time allowed for each row [default: 2s]
    #[arg(long, value_name = "DURATION", value_parser = crate::text::read_duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    boards: Boards,
    #[command(flatten)]
    conventions: Conventions,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum CompareFormat {
    /// Columns, for reading
    #[default]
    Table,
    /// Comma-separated values
    Csv,
    /// A chart on a log scale
    Svg,
}

impl CompareCommand {
    pub fn run(self) -> Result<u8, Failure> {
        let defaults =
            self.conventions.defaults(Options { timeout: self.timeout, ..Options::default() })?;
        let solver = self.machine.solver()?;
        let messages = self.boards.messages(defaults, LineMemory::of(&solver))?;
        // Rows have no room for an error's reason, so the plain style puts it on standard error.
        let style = if self.json && !self.means { Style::Json } else { Style::Plain };
        let printer = Printer::new(style, self.means);
        let table = RowTable::new(printer.screen.columns);
        let mut run = CompareRun {
            command: self,
            printer,
            table,
            panels: Vec::new(),
            means: Means::default(),
        };
        let outcome = run.measure_all(messages, &solver.session());
        let summary = run.print_summary();
        Ok(run.printer.finish(summary.and(outcome)))
    }

    /// The comparison that `message` asks for, or the answer that refuses it.
    fn comparison(&self, message: Message) -> Result<Comparison, Box<Answer>> {
        let request = message.into_request()?;
        Comparison::new(&request, &self.algorithm, &self.heuristic)
            .map_err(|error| Answer::from(error).tagged(request.tag).into())
    }
}

struct CompareRun {
    command: CompareCommand,
    printer: Printer,
    table: RowTable,
    /// The rows of each board so far, if the output is a chart of the boards.
    panels: Vec<Vec<Answer>>,
    means: Means,
}

impl CompareRun {
    fn measure_all(&mut self, messages: Messages, session: &Session) -> Result<(), Failure> {
        if self.command.format == CompareFormat::Csv && !self.command.means {
            self.printer.write(&csv::header(COMPARE_COLUMNS))?;
        }
        for message in messages {
            let rows = self.measure(message?, session)?;
            self.means.add(&rows);
            if self.command.format == CompareFormat::Svg && !self.command.means {
                if self.panels.len() == MOST_PANELS {
                    return Err(Failure::usage(format!(
                        "a chart holds at most {MOST_PANELS} boards, unless it is of their --means"
                    )));
                }
                self.panels.push(rows);
            }
        }
        Ok(())
    }

    /// Measures the board in `message`, printing each row as it comes, and returns the rows.
    fn measure(&mut self, message: Message, session: &Session) -> Result<Vec<Answer>, Failure> {
        let mut comparison = match self.command.comparison(message) {
            Ok(comparison) => comparison,
            Err(refusal) => return Ok(vec![self.print_row(*refusal, true)?]),
        };
        let mut rows = Vec::new();
        while let Poll::Ready(Some(row)) = comparison.next_within(session, Duration::MAX) {
            rows.push(self.print_row(row, rows.is_empty())?);
        }
        let CompareCommand { format, json, means, .. } = self.command;
        let is_read_by_a_person = self.printer.screen.columns.is_some() && !json && !means;
        if is_read_by_a_person && format == CompareFormat::Table {
            self.printer.say(&tie_note(&rows).unwrap_or_default())?;
        }
        Ok(rows)
    }

    /// Prints `row` if the format has rows, and hands it back. `is_first` marks a board's first row.
    fn print_row(&mut self, mut row: Answer, is_first: bool) -> Result<Answer, Failure> {
        let CompareRun { command, printer, table, .. } = self;
        row.reword_remedy(flags::words);
        match command.format {
            _ if command.means => printer.progress.add(is_first.into()),
            _ if command.json => printer.answer(row.clone())?,
            CompareFormat::Table => printer.say(&table.lines(&row, is_first))?,
            CompareFormat::Csv => printer.write(&csv::row(COMPARE_COLUMNS, &row))?,
            CompareFormat::Svg => {}
        }
        // A row that reached a limit shows that itself, so standard error need not repeat it.
        row.message.take_if(|_| row.algorithm.is_some());
        if command.means || !command.json {
            printer.note(&row);
        }
        printer.flush().map(|()| row)
    }

    /// Prints what needs every board to be done: the means, or the chart.
    fn print_summary(&mut self) -> Result<(), Failure> {
        let CompareRun { command, printer, panels, means, .. } = self;
        let text = match (command.means, command.format) {
            (true, _) if command.json => {
                means.all().map(|mean| format!("{}\n", serde_json::json!(mean))).collect()
            }
            (true, CompareFormat::Table) => return printer.say(&means.text()),
            (true, CompareFormat::Csv) => {
                format!("{MEANS_HEADER}\n{}", means.all().map(csv_mean).collect::<String>())
            }
            (true, CompareFormat::Svg) => means.svg(),
            (false, CompareFormat::Table) if !command.json && means.boards() > 1 => {
                return printer.say(&format!("\n{}", means.text()));
            }
            (false, CompareFormat::Svg) if !panels.is_empty() => chart_svg(panels),
            (false, _) => return Ok(()),
        };
        printer.write(text.as_bytes())
    }
}
