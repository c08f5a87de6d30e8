//! `taquin solve`, `taquin hint` and `taquin estimate`.

use clap::{Args, ValueEnum, value_parser};

use super::{
    Failure,
    arguments::RequestArguments,
    csv::{self, SOLVE_COLUMNS},
    input::Boards,
    output::{Printer, Style},
    pipeline,
};
use crate::{
    api::{Defaults, Operation},
    protocol::MAX_COUNT,
};

#[derive(Args)]
pub(super) struct SolveCommand {
    /// Count the optimal solutions, and list them in alphabetical order
    #[arg(long)]
    all: bool,
    /// List at most this many
    #[arg(long, value_name = "N", requires = "all", default_value_t = Defaults::default().max_solutions as u16, value_parser = value_parser!(u16).range(..=MAX_COUNT as i64))]
    max_solutions: u16,
    /// How to print the answers [default: text]
    #[arg(long, value_enum, ignore_case = true, conflicts_with = "json")]
    format: Option<SolveFormat>,
    #[command(flatten)]
    questions: Questions,
}

#[derive(Clone, Copy, ValueEnum)]
enum SolveFormat {
    /// One line a board, or sentences on a terminal
    Text,
    /// A header, and one row a board
    Csv,
    /// One JSON object a line
    Json,
}

/// The arguments that `solve`, `hint` and `estimate` share.
#[derive(Args)]
pub(super) struct Questions {
    #[command(flatten)]
    boards: Boards,
    #[command(flatten)]
    request: RequestArguments,
}

impl SolveCommand {
    pub fn run(&self) -> Result<u8, Failure> {
        let style = match self.format {
            Some(SolveFormat::Csv) if self.all => {
                return Err(Failure::usage(
                    "a row of CSV holds one solution; with --all, use --json",
                ));
            }
            Some(SolveFormat::Csv) => Some(Style::Csv),
            Some(SolveFormat::Json) => Some(Style::Json),
            Some(SolveFormat::Text) | None => None,
        };
        self.questions.run(Operation::Solve, self.all.then_some(self.max_solutions.into()), style)
    }
}

impl Questions {
    /// Answers every board with `operation`. With `most_listed`, a board's optimal solutions are
    /// counted, and up to that many are listed. A `style` replaces the usual one.
    pub fn run(
        &self,
        operation: Operation,
        most_listed: Option<usize>,
        style: Option<Style>,
    ) -> Result<u8, Failure> {
        let usual = self.request.defaults()?;
        let max_solutions = most_listed.unwrap_or(usual.max_solutions);
        let defaults = Defaults { operation, all: most_listed.is_some(), max_solutions, ..usual };
        let style = style.unwrap_or(Style::new(self.request.json));
        let mut printer = Printer::new(style, !self.boards.is_interactive());
        let service = self.request.service()?;
        let messages = self.boards.messages(defaults, service.line_memory())?;
        if style == Style::Csv {
            printer.write(&csv::header(SOLVE_COLUMNS))?;
        }
        let outcome = pipeline::run(service, messages, &mut printer);
        Ok(printer.finish(outcome))
    }
}
