//! `taquin show`.

use std::{
    io::{self, IsTerminal, Write},
    time::Duration,
};

use clap::{Args, ValueEnum};

use super::{
    Failure,
    arguments::{Conventions, Machine},
    one_board::OneBoard,
};
use crate::{
    api::Options,
    picture::{board_text, replay_svg},
    puzzle::{Grid, Move, Puzzle},
    text::Notation,
};

#[derive(Args)]
#[command(override_usage = "taquin show [OPTIONS] <BOARD> [MOVES]")]
pub(super) struct Show {
    /// Replay an optimal solution
    #[arg(long)]
    solve: bool,
    /// What to draw with
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: Format,
    /// The time that each move takes
    #[arg(long, value_name = "DURATION", default_value = "200ms", value_parser = crate::text::read_duration)]
    delay: Duration,
    #[command(flatten)]
    board: OneBoard,
    #[command(flatten)]
    conventions: Conventions,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// Animated on a terminal, and frame after frame in a pipe
    #[default]
    Text,
    /// A self-contained animated picture
    Svg,
}

impl Show {
    pub fn run(self) -> Result<u8, Failure> {
        let defaults = self.conventions.defaults(Options::default())?;
        let (puzzle, written) = self.board.read(&defaults)??;
        let moves = match (written, self.solve) {
            (Some(_), true) => return Err(Failure::usage("give either moves or --solve")),
            (None, true) => self.machine.solver()?.solve(puzzle.clone(), defaults.options)?.moves,
            (written, false) => {
                defaults.notation.read_towards(&puzzle, &written.unwrap_or_default())?
            }
        };
        match self.format {
            Format::Svg => {
                io::stdout().write_all(replay_svg(&puzzle, &moves, self.delay).as_bytes())?
            }
            Format::Text => self.play(&puzzle, &moves, defaults.notation)?,
        }
        Ok(0)
    }

    fn play(&self, puzzle: &Puzzle<Grid>, moves: &[Move], notation: Notation) -> io::Result<()> {
        let mut out = io::stdout().lock();
        let animate =
            out.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let colour = animate && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let goal = colour.then(|| puzzle.goal());
        let draw = |board: &Grid| board_text(board, goal.as_ref());
        let mut board = puzzle.board();
        write!(out, "{}{}", if moves.is_empty() { "" } else { "start\n" }, draw(&board))?;
        for (number, &step) in (1..).zip(moves) {
            let caption =
                format!("move {number} of {}: {}", moves.len(), notation.write(&board, &[step]));
            board.slide(step);
            if animate {
                std::thread::sleep(self.delay);
                // Go back up to the caption, and clear it.
                write!(
                    out,
                    "\x1b[{}F\x1b[K{caption}\n{}",
                    board.shape().height() + 1,
                    draw(&board)
                )?;
            } else {
                write!(out, "\n{caption}\n{}", draw(&board))?;
            }
        }
        Ok(())
    }
}
