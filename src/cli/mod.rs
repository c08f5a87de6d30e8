//! The command line: arguments in, and text out.

mod arguments;
mod backlog;
mod check;
mod compare;
mod control;
mod csv;
mod failure;
mod feed;
mod input;
mod interrupt;
mod line_memory;
mod manual;
mod one_board;
mod output;
mod pipeline;
mod progress;
mod review;
mod scramble;
mod screen;
mod serve;
mod show;
mod solve;
mod stream;
mod trace;
mod wording;

use std::{ffi::OsString, process::ExitCode};

use clap::{Parser, Subcommand};

pub use arguments::Machine;
pub use failure::Failure;
pub use manual::Manual;
pub use screen::print;

use crate::{
    api::{Kernel, Operation},
    text::printable,
};

const AFTER_HELP: &str = "\
Try:
  taquin solve '5 1 2 4/9 6 3 8/13 10 7 11/0 14 15 12'
  taquin scramble --count 100 | taquin solve

Exit status (the highest that applies):
  0  Every board is solved, or has a short solution
  1  A board is unsolvable, or checked moves do not finish it
  2  Bad input or usage
  3  A search was stopped
  4  The tables, the GPU, the socket or the disk failed";

/// Solve sliding puzzles: optimally up to 5x5, and with short solutions at any size
#[derive(Parser)]
#[command(name = "taquin", after_help = AFTER_HELP, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Solve boards in the fewest moves, or find short solutions of large ones
    Solve(solve::SolveCommand),
    /// Give the distance left and every move that shortens it
    Hint(solve::Questions),
    /// Say whether some moves solve a board, and where they were wasted
    Check(check::CheckCommand),
    /// Give the heuristic's value, a lower bound on the moves, with no search
    Estimate(solve::Questions),
    /// Make random solvable boards
    Scramble(scramble::ScrambleCommand),
    /// Draw a board, or replay moves on it
    Show(show::ShowCommand),
    /// Run each algorithm with each heuristic on the same board
    Compare(compare::CompareCommand),
    /// Follow A* step by step, or draw its search graph
    Trace(trace::TraceCommand),
    /// Run the daemon, in the foreground
    Serve(serve::ServeCommand),
    /// Show what the daemon is doing
    Status(control::ControlCommand),
    /// Stop the daemon
    Stop(control::ControlCommand),
    /// Print the answers to the daemon's own standard input
    Watch(control::ControlCommand),
    #[command(hide = true)]
    Manual(Manual),
}

/// The `taquin` command.
pub fn main() -> ExitCode {
    run(|| {
        let kernel = Kernel::from_env().map_err(Failure::usage)?;
        let version = format!("{} ({kernel} kernel)", env!("CARGO_PKG_VERSION"));
        let arguments = std::env::args_os().map(input::protect_blank).collect();
        match parse::<Arguments>(version, arguments).command {
            Command::Solve(solve) => solve.run(),
            Command::Hint(questions) => questions.run(Operation::Hint, None, None),
            Command::Estimate(questions) => questions.run(Operation::Estimate, None, None),
            Command::Check(check) => check.run(),
            Command::Scramble(scramble) => scramble.run(),
            Command::Show(show) => show.run(),
            Command::Compare(compare) => compare.run(),
            Command::Trace(trace) => trace.run(),
            Command::Serve(serve) => serve.run(),
            Command::Status(control) => control.status(),
            Command::Stop(control) => control.stop(),
            Command::Watch(control) => control.watch(),
            Command::Manual(manual) => manual.write::<Arguments>(),
        }
    })
}

/// Parses `arguments`, or exits after printing the help, the `version` or an error.
pub fn parse<A: Parser>(version: String, arguments: Vec<OsString>) -> A {
    let command = || A::command().version(&version);
    let read = |arguments| {
        command().try_get_matches_from(arguments).and_then(|it| A::from_arg_matches(&it))
    };
    read(arguments.clone()).unwrap_or_else(|error| {
        // Clap's error quotes the bad argument verbatim, control characters included. So parse
        // again with those escaped, and show that error.
        let harmless = arguments.iter().map(|argument| printable(argument.display()).into());
        read(harmless.collect()).err().unwrap_or(error).exit()
    })
}

/// Sets the process up, runs `command`, and turns its result into an exit status.
pub fn run(command: impl FnOnce() -> Result<u8, Failure>) -> ExitCode {
    crate::store::survive_truncation();
    crate::runtime::conserve_address_space();
    command().unwrap_or_else(Failure::report).into()
}
