//! `taquin compare`.

mod rows;

use std::{task::Poll, time::Duration};

use clap::{Args, ValueEnum};

use self::rows::{CSV_HEADER, MEANS_HEADER, Table, csv_mean, csv_row};
use super::{
    Failure,
    arguments::{Conventions, Machine},
    input::{Boards, Messages},
    line_room::LineRoom,
    output::Printer,
    pipeline::Sink,
};
use crate::{
    api::{Algorithm, Heuristic, Options, Solver},
    flags,
    picture::{Means, chart_svg},
    protocol::{Answer, Comparison},
};

/// The most boards in one chart.
const MOST_PANELS: usize = 100;

#[derive(Args)]
pub(super) struct Compare {
    /// How to print the rows
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    /// Print one JSON object a row
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Give only the means by solution length, in that format. A table of several boards ends with
    /// them in any case.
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
enum Format {
    /// Columns, for reading
    #[default]
    Table,
    /// Comma-separated values
    Csv,
    /// A chart on a log scale
    Svg,
}

impl Compare {
    pub fn run(self) -> Result<u8, Failure> {
        let defaults =
            self.conventions.defaults(Options { timeout: self.timeout, ..Options::default() })?;
        let solver = self.machine.solver()?;
        let messages = self.boards.messages(defaults, LineRoom::of(&solver))?;
        let mut printer =
            Printer::new(self.json && !self.means).always_complaining().with_progress(self.means);
        let (mut panels, mut means) = (Vec::new(), Means::default());
        let outcome = self.measure_all(messages, &solver, &mut printer, |rows| {
            means.add(&rows);
            if self.format == Format::Svg && !self.means {
                if panels.len() == MOST_PANELS {
                    let most = format!(
                        "a chart holds at most {MOST_PANELS} boards, unless it is of their --means"
                    );
                    return Err(Failure::usage(most));
                }
                panels.push(rows);
            }
            Ok(())
        });
        let ending = match self.format {
            _ if self.means => self.print_means(&means, &mut printer),
            Format::Table if !self.json && means.boards() > 1 => {
                printer.say(&format!("\n{}", means.text()))
            }
            Format::Svg if !panels.is_empty() => printer.write(chart_svg(&panels).as_bytes()),
            _ => Ok(()),
        };
        Ok(printer.finish(ending.and(outcome)))
    }

    fn print_means(&self, means: &Means, printer: &mut Printer) -> Result<(), Failure> {
        let text = match self.format {
            _ if self.json => {
                means.all().map(|mean| format!("{}\n", serde_json::json!(mean))).collect()
            }
            Format::Table => return printer.say(&means.text()),
            Format::Csv => {
                format!("{MEANS_HEADER}\n{}", means.all().map(csv_mean).collect::<String>())
            }
            Format::Svg => means.svg(),
        };
        printer.write(text.as_bytes())
    }

    /// Prints each row as it comes, if the format has rows, and gives each board's to `collect`.
    fn measure_all(
        &self,
        messages: Messages,
        solver: &Solver,
        printer: &mut Printer,
        mut collect: impl FnMut(Vec<Answer>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        if self.format == Format::Csv && !self.means {
            printer.write(format!("{CSV_HEADER}\n").as_bytes())?;
        }
        let (session, mut table) = (solver.session(), Table::new(printer.screen.columns));
        for message in messages {
            let mut comparison = message?
                .into_request()
                .and_then(|request| {
                    let comparison = Comparison::new(&request, &self.algorithm, &self.heuristic);
                    comparison.map_err(|error| Answer::from(error).tagged(request.tag).into())
                })
                .map_err(Some);
            let mut rows = Vec::new();
            while let Poll::Ready(Some(mut row)) = match &mut comparison {
                Ok(comparison) => comparison.next_within(&session, Duration::MAX),
                Err(refusal) => Poll::Ready(refusal.take().map(|refusal| *refusal)),
            } {
                row.reword_remedy(flags::words);
                match self.format {
                    _ if self.means => printer.count(rows.is_empty().into()),
                    _ if self.json => printer.answer(row.clone())?,
                    Format::Table => printer.say(&table.lines(&row, rows.is_empty()))?,
                    Format::Csv => printer.write(csv_row(&row).as_bytes())?,
                    Format::Svg => {}
                }
                // A row that reached a limit says so itself.
                row.message.take_if(|_| row.algorithm.is_some());
                if self.means || !self.json {
                    printer.note(&row);
                }
                printer.idle()?;
                rows.push(row);
            }
            collect(rows)?;
        }
        Ok(())
    }
}
