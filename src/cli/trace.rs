//! `taquin trace`.

use std::io::{self, Write};

use clap::{Args, ValueEnum, value_parser};

use super::{
    Failure,
    arguments::{Conventions, Machine},
    failure::{STOPPED, complain},
    one_board::OneBoard,
    print,
};
use crate::{
    api::{self, Heuristic, Options},
    picture::{Listing, counted, trace_dot, trace_steps, trace_svg, trace_text},
};

#[derive(Args)]
#[command(override_usage = "taquin trace [OPTIONS] [BOARD]")]
#[command(mut_arg("compact", |it| it.help("Draw the search graph without its boards, to fit a page")))]
pub(super) struct TraceCommand {
    /// The steps, or the search graph
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: TraceFormat,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// In text, list OPEN and CLOSED whole, and not just 20 entries of each
    #[arg(long)]
    full: bool,
    /// Stop after this many steps
    #[arg(long, value_name = "N", default_value_t = api::Trace::STEPS, value_parser = value_parser!(u16).range(1..=api::Trace::MOST_STEPS.into()))]
    steps: u16,
    /// The estimate of the moves left that guides A*
    #[arg(long, value_enum, ignore_case = true, default_value_t = api::Trace::HEURISTIC)]
    heuristic: Heuristic,
    #[command(flatten)]
    board: OneBoard,
    #[command(flatten)]
    conventions: Conventions,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum TraceFormat {
    /// The steps, for reading
    #[default]
    Text,
    /// An object for each step, with both lists whole
    Json,
    /// A row for each entry of each step's lists
    Csv,
    /// The search graph for Graphviz
    Dot,
    /// The search graph as a picture
    Svg,
}

impl TraceCommand {
    pub fn run(self) -> Result<u8, Failure> {
        let options = Options { heuristic: self.heuristic, ..Options::default() };
        let defaults = self.conventions.defaults(options)?;
        let (puzzle, None) = self.board.read(&defaults)?? else {
            return Err(Failure::usage("trace takes exactly one board"));
        };
        let trace = self.machine.solver()?.trace(puzzle, self.steps.into(), options)?;
        let notation = defaults.notation;
        let steps = |listing| trace_steps(&trace, notation, listing);
        let write = |text: String| io::stdout().write_all(text.as_bytes());
        match if self.json { TraceFormat::Json } else { self.format } {
            TraceFormat::Text if self.full => {
                steps(Listing::Whole).try_for_each(|text| print(&text))?
            }
            TraceFormat::Text => print(&trace_text(&trace, notation))?,
            TraceFormat::Json => steps(Listing::Json).try_for_each(write)?,
            TraceFormat::Csv => steps(Listing::Csv).try_for_each(write)?,
            TraceFormat::Dot => write(trace_dot(&trace, defaults.spelling()))?,
            TraceFormat::Svg => write(trace_svg(&trace, defaults.spelling()))?,
        }
        if trace.solution.is_some() {
            return Ok(0);
        }
        let steps = counted(self.steps.into(), "step");
        complain(format!("stopped after {steps}; --steps allows more"));
        Ok(STOPPED)
    }
}
