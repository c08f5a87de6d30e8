//! The command line: arguments in, text out, and one file for each command.

mod arguments;
mod check;
mod compare;
mod control;
mod failure;
mod feed;
mod input;
mod manual;
mod output;
mod pipeline;
mod progress;
mod scramble;
mod serve;
mod show;
mod solve;
mod trace;
mod wording;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use arguments::Machine;
pub use failure::Failure;
pub use manual::Manual;

use crate::api::Kernel;

const AFTER_HELP: &str = "\
Try:
  taquin solve '5 1 2 4/9 6 3 8/13 10 7 11/0 14 15 12'
  taquin scramble --count 100 | taquin solve

Exit status, the highest that applies: 0 all solved, 1 unsolvable or unfinished, 2 bad input,
3 a limit was reached, 4 the tables, socket or disk failed.";

/// Solve the 15-puzzle, and every smaller sliding puzzle, in the fewest moves
#[derive(Parser)]
#[command(name = "taquin", after_help = AFTER_HELP, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find optimal solutions
    Solve(solve::Solve),
    /// Give the distance left and every move that shortens it
    Hint(solve::Hint),
    /// Say whether some moves solve a board, and where they were wasted
    Check(check::Check),
    /// Make random solvable boards
    Scramble(scramble::Scramble),
    /// Draw a board, or replay moves on it
    Show(show::Show),
    /// Run each algorithm with each heuristic on the same board
    Compare(compare::Compare),
    /// Follow A* step by step, or draw its search graph
    Trace(trace::Trace),
    /// Run the daemon, in the foreground
    Serve(serve::Serve),
    /// Show what the daemon is doing
    Status(control::Control),
    /// Stop the daemon
    Stop(control::Control),
    /// Print the answers to the daemon's own standard input
    Watch(control::Control),
    #[command(hide = true)]
    Manual(Manual),
}

/// The `taquin` command.
pub fn main() -> ExitCode {
    run(|| {
        let kernel = Kernel::from_env().map_err(Failure::usage)?;
        let version = format!("{} ({kernel} kernel)", env!("CARGO_PKG_VERSION"));
        let matches = Arguments::command()
            .version(version)
            .get_matches_from(std::env::args_os().map(input::protect_blank));
        match Arguments::from_arg_matches(&matches).map_err(Failure::usage)?.command {
            Command::Solve(solve) => solve.run(),
            Command::Hint(hint) => hint.run(),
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

/// Sets the process up, runs a command, and turns its result into an exit status.
pub fn run(command: impl FnOnce() -> Result<u8, Failure>) -> ExitCode {
    crate::pdb::survive_truncation();
    command().unwrap_or_else(Failure::report).into()
}
