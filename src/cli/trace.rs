//! `taquin trace`.

use std::io::{self, Write};

use clap::{Args, ValueEnum, value_parser};

use super::{
    Failure,
    arguments::{Conventions, Machine},
    failure::{STOPPED, complain},
    one_board::OneBoard,
};
use crate::{
    api::{Algorithm, Heuristic, Options},
    picture::{counted, trace_dot, trace_svg, trace_text},
};

#[derive(Args)]
#[command(override_usage = "taquin trace [OPTIONS] <BOARD>")]
pub(super) struct Trace {
    /// The steps as text, or the search graph
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    /// Stop after this many steps
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = value_parser!(u16).range(1..=2000))]
    steps: u16,
    /// The lower bound that guides A*
    #[arg(long, value_enum, ignore_case = true, default_value_t = Heuristic::Manhattan)]
    heuristic: Heuristic,
    #[command(flatten)]
    board: OneBoard,
    #[command(flatten)]
    conventions: Conventions,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Dot,
    Svg,
}

impl Trace {
    pub fn run(self) -> Result<u8, Failure> {
        let options = Options {
            algorithm: Algorithm::Astar,
            heuristic: self.heuristic,
            ..Options::default()
        };
        let defaults = self.conventions.defaults(options)?;
        let (puzzle, None) = self.board.read(&defaults)?? else {
            return Err(Failure::usage("trace takes exactly one board"));
        };
        let trace = self.machine.solver()?.trace(puzzle, self.steps.into(), options)?;
        let draw = match self.format {
            Format::Text => trace_text,
            Format::Dot => trace_dot,
            Format::Svg => trace_svg,
        };
        io::stdout().write_all(draw(&trace, defaults.notation).as_bytes())?;
        if trace.solution.is_some() {
            return Ok(0);
        }
        complain(format!(
            "stopped after {}; --steps allows more",
            counted(self.steps.into(), "step")
        ));
        Ok(STOPPED)
    }
}
