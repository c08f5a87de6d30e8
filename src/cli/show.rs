//! `taquin show`.

use std::{
    io::{self, IsTerminal, Write},
    time::Duration,
};

use clap::{Args, ValueEnum};

use super::{
    Failure,
    arguments::{Conventions, Machine},
    failure::{STOPPED, complain},
    one_board::OneBoard,
    progress::Tally,
};
use crate::{
    api::{Effort, Options, Reason},
    picture::{board_text, replay_svg},
    puzzle::{Grid, Move, Puzzle},
    text::Notation,
};

/// More would be too large for a browser, and too close together for the times that are written.
const MOST_IN_SVG: usize = 100_000;

#[derive(Args)]
#[command(override_usage = "taquin show [OPTIONS] <BOARD> [MOVES]")]
pub(super) struct Show {
    /// Replay the solution that `solve` gives
    #[arg(long)]
    solve: bool,
    /// With --solve, settle for a short one after a fixed amount of work
    #[arg(long, value_name = "0..9", requires = "solve")]
    effort: Option<Effort>,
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
        let options = Options { effort: self.effort, ..Options::default() };
        let defaults = self.conventions.defaults(options)?;
        let (puzzle, written) = self.board.read(&defaults)??;
        let (moves, status) = match (written, self.solve) {
            (Some(_), true) => return Err(Failure::usage("give either moves or --solve")),
            (None, true) => self.solution(&puzzle, options)?,
            (written, false) => {
                (defaults.notation.read_towards(&puzzle, &written.unwrap_or_default())?, 0)
            }
        };
        match self.format {
            Format::Svg if moves.len() > MOST_IN_SVG => {
                return Err(Failure::usage(format!("a picture plays at most {MOST_IN_SVG} moves")));
            }
            Format::Svg => {
                io::stdout().write_all(replay_svg(&puzzle, &moves, self.delay).as_bytes())?
            }
            Format::Text => self.play(&puzzle, &moves, defaults.notation)?,
        }
        Ok(status)
    }

    /// The moves to replay, and the exit status.
    fn solution(
        &self,
        puzzle: &Puzzle<Grid>,
        options: Options,
    ) -> Result<(Vec<Move>, u8), Failure> {
        let solver = self.machine.solver()?;
        let session = solver.session();
        let ticket = session.solve(puzzle.clone(), options);
        if Tally::new(false).attend(&ticket) {
            ticket.cancel();
        }
        let solution = ticket.wait()?;
        solution.caveat().inspect(|caveat| complain(format!("this solution is {caveat}")));
        let is_stopped = solution.reason.is_some_and(|reason| reason != Reason::Effort);
        Ok((solution.moves, if is_stopped { STOPPED } else { 0 }))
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
