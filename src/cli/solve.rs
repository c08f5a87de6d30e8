//! `taquin solve` and `taquin hint`.

use clap::{Args, value_parser};

use super::{Failure, arguments::Asking, input::Boards, output::Printer};
use crate::{
    api::{Defaults, Operation},
    protocol::MAX_COUNT,
};

#[derive(Args)]
pub(super) struct Solve {
    /// Count the optimal solutions, and list them in alphabetical order
    #[arg(long)]
    all: bool,
    /// List at most this many
    #[arg(long, value_name = "N", requires = "all", default_value_t = Defaults::default().max_solutions as u16, value_parser = value_parser!(u16).range(..=MAX_COUNT as i64))]
    max_solutions: u16,
    #[command(flatten)]
    boards: Boards,
    #[command(flatten)]
    asking: Asking,
}

#[derive(Args)]
pub(super) struct Hint {
    #[command(flatten)]
    boards: Boards,
    #[command(flatten)]
    asking: Asking,
}

impl Solve {
    pub fn run(self) -> Result<u8, Failure> {
        let defaults = Defaults {
            all: self.all,
            max_solutions: self.max_solutions.into(),
            ..self.asking.defaults()?
        };
        answer_all(&self.boards, &self.asking, defaults)
    }
}

impl Hint {
    pub fn run(self) -> Result<u8, Failure> {
        answer_all(
            &self.boards,
            &self.asking,
            Defaults { operation: Operation::Hint, ..self.asking.defaults()? },
        )
    }
}

fn answer_all(boards: &Boards, asking: &Asking, defaults: Defaults) -> Result<u8, Failure> {
    let printer = Printer::new(asking.json).with_progress(!boards.is_interactive());
    let service = asking.place.service()?;
    let messages = boards.messages(defaults, service.line_room())?;
    Ok(printer.print_all(service, messages))
}
