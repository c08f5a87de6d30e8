//! `taquin show`.

use std::{
    io::{self, Write},
    time::Duration,
};

use clap::{Args, ValueEnum};

use super::{
    Failure,
    arguments::{Conventions, MachineAndDevice},
    failure::{STOPPED, complain},
    one_board::OneBoard,
    progress::ProgressLine,
    screen::Screen,
};
use crate::{
    api::{Effort, Options, Reason},
    flags,
    picture::{board_text, replay_svg, strip_svg},
    puzzle::{Grid, Metric, Move, Puzzle},
    text::Spelling,
};

/// The most moves in an animation. More would be too large for a browser, and too close together
/// for the precision of the times in the SVG.
const MOST_IN_SVG: usize = 100_000;
/// The most cells in a strip: those of 4000 4x4 boards, or some sixty pages.
const MOST_IN_STRIP: usize = 64_000;

#[derive(Args)]
#[command(override_usage = "taquin show [OPTIONS] [BOARD] [MOVES]")]
pub(super) struct ShowCommand {
    /// Replay the solution that `solve` gives
    #[arg(long)]
    solve: bool,
    /// With --solve, settle for a short solution after a fixed amount of work
    #[arg(long, value_name = "0..9", requires = "solve")]
    effort: Option<Effort>,
    /// What counts as one move
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    metric: Metric,
    /// The kind of picture
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    format: ShowFormat,
    /// The time that each move takes
    #[arg(long, value_name = "DURATION", default_value = "200ms", value_parser = crate::text::read_duration)]
    delay: Duration,
    #[command(flatten)]
    board: OneBoard,
    #[command(flatten)]
    conventions: Conventions,
    #[command(flatten)]
    machine: MachineAndDevice,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum ShowFormat {
    /// Animated on a terminal, and frame after frame in a pipe
    #[default]
    Text,
    /// A self-contained animated picture
    Svg,
    /// A still picture of every board on the way, in SVG, for printing
    Strip,
}

impl ShowCommand {
    pub fn run(self) -> Result<u8, Failure> {
        let options = Options { effort: self.effort, metric: self.metric, ..Options::default() };
        let defaults = self.conventions.defaults(options)?;
        let spelling = defaults.spelling();
        let (puzzle, written) = self.board.read(&defaults)??;
        let (moves, status) = match (written, self.solve) {
            (Some(_), true) => return Err(Failure::usage("give either moves or --solve")),
            (None, true) => self.solution(&puzzle, options)?,
            (written, false) => (spelling.read_towards(&puzzle, &written.unwrap_or_default())?, 0),
        };
        let most = MOST_IN_STRIP / puzzle.shape().cells();
        match self.format {
            ShowFormat::Svg if moves.len() > MOST_IN_SVG => {
                return Err(Failure::usage(format!("a picture plays at most {MOST_IN_SVG} moves")));
            }
            ShowFormat::Strip if self.metric.length(&moves) > most => {
                let shape = puzzle.shape();
                return Err(Failure::usage(format!(
                    "a strip of {shape} boards has at most {most} moves"
                )));
            }
            ShowFormat::Svg => {
                let picture = replay_svg(&puzzle, &moves, self.metric, self.delay);
                io::stdout().write_all(picture.as_bytes())?
            }
            ShowFormat::Strip => {
                io::stdout().write_all(strip_svg(&puzzle, &moves, spelling).as_bytes())?
            }
            ShowFormat::Text => self.play(&puzzle, &moves, spelling)?,
        }
        Ok(status)
    }

    /// Solves `puzzle`, and returns the moves to replay and the exit status.
    fn solution(&self, puzzle: &Puzzle, options: Options) -> Result<(Vec<Move>, u8), Failure> {
        let solver = self.machine.solver()?;
        let session = solver.session();
        let ticket = session.solve(puzzle.clone(), options);
        if ProgressLine::new(false).follow(&ticket, "") {
            ticket.cancel();
        }
        let solution = ticket.wait()?;
        if let Some(caveat) = solution.caveat() {
            let advice = solution.remedy().map(|remedy| format!("; {}", flags::words(&remedy)));
            complain(format!("this solution is {caveat}{}", advice.unwrap_or_default()));
        }
        let is_stopped = solution.reason.is_some_and(|reason| reason != Reason::Effort);
        Ok((solution.moves, if is_stopped { STOPPED } else { 0 }))
    }

    fn play(&self, puzzle: &Puzzle, moves: &[Move], spelling: Spelling) -> io::Result<()> {
        let mut out = io::stdout().lock();
        let screen = Screen::of(&out);
        let mut board = puzzle.board();
        let goal = puzzle.goal();
        // With colour, each cell takes one more column.
        let width = board_text(&board, None).find('\n').unwrap_or(0) + board.shape().width();
        let animate = screen.columns.is_some_and(|columns| width <= columns)
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let colour = animate && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let draw = |board: &Grid| match colour {
            true => board_text(board, Some(&goal)),
            false => screen.fit(&board_text(board, None)).into_owned(),
        };
        write!(out, "{}{}", if moves.is_empty() { "" } else { "start\n" }, draw(&board))?;
        let length = self.metric.length(moves);
        for (number, slide) in (1..).zip(self.metric.slides(moves)) {
            let caption =
                format!("move {number} of {length}: {}", spelling.write_slide(&board, slide));
            slide.moves().for_each(|step| _ = board.slide(step));
            if animate {
                std::thread::sleep(self.delay);
                // Go back up to the caption, and clear it.
                let lines = board.shape().height() + 1;
                write!(out, "\x1b[{lines}F\x1b[K{caption}\n{}", draw(&board))?;
            } else {
                write!(out, "\n{caption}\n{}", draw(&board))?;
            }
        }
        Ok(())
    }
}
