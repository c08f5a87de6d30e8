//! `taquin solve` and `taquin hint`.

use clap::{Args, value_parser};

use super::{
    Failure,
    arguments::RequestArguments,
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
    #[command(flatten)]
    pub questions: Questions,
}

/// The arguments that `solve` and `hint` share.
#[derive(Args)]
pub(super) struct Questions {
    #[command(flatten)]
    boards: Boards,
    #[command(flatten)]
    request: RequestArguments,
}

impl SolveCommand {
    /// With `--all`, the most solutions to list for a board.
    pub fn most_listed(&self) -> Option<usize> {
        self.all.then_some(self.max_solutions.into())
    }
}

impl Questions {
    /// Answers every board with `operation`. With `most_listed`, a board's optimal solutions are
    /// counted, and up to that many are listed.
    pub fn run(&self, operation: Operation, most_listed: Option<usize>) -> Result<u8, Failure> {
        let usual = self.request.defaults()?;
        let max_solutions = most_listed.unwrap_or(usual.max_solutions);
        let defaults = Defaults { operation, all: most_listed.is_some(), max_solutions, ..usual };
        let mut printer =
            Printer::new(Style::new(self.request.json), !self.boards.is_interactive());
        let service = self.request.service()?;
        let messages = self.boards.messages(defaults, service.line_memory())?;
        let outcome = pipeline::run(service, messages, &mut printer);
        Ok(printer.finish(outcome))
    }
}
