//! `taquin scramble`.

use std::{task::Poll, time::Duration};

use clap::Args;
use rustix::fs::{FileType, fstat};

use super::{
    Failure,
    arguments::RequestArguments,
    interrupt,
    output::{Printer, Style},
    pipeline,
    progress::POLL_INTERVAL,
    wording,
};
use crate::{
    api::{self, Distances, Error, Reason, ScrambleStream, Scrambles},
    protocol::{Answer, MAX_COUNT, Message, Tag, Task, scramble_bytes},
    runtime::Purpose,
    text::Spelling,
};

/// The most scrambles in one JSON object, which has to be held in memory.
const MOST_IN_JSON: usize = 100_000;

#[derive(Args)]
#[command(mut_arg("size", |it| it.help("The boards' width and height [default: 4x4]")))]
#[command(mut_arg("goal", |it| it.help("The goal: last, first, snail or a board [default: last]")))]
#[command(mut_args(|it| {
    let is_irrelevant = ["metric", "algorithm", "heuristic"].contains(&it.get_id().as_str());
    if is_irrelevant { it.hide(true) } else { it }
}))]
pub(super) struct ScrambleCommand {
    /// How many boards
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: usize,
    /// The same seed gives the same boards on every platform [default: random]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Make boards that need exactly this many moves. A range such as 20-29 takes each distance in
    /// turn [default: any solvable board]
    #[arg(long, value_name = "D")]
    distance: Option<Distances>,
    /// Print moves that make each board. They are the fewest on up to 16 cells, or with --distance
    #[arg(long)]
    as_moves: bool,
    #[command(flatten)]
    request: RequestArguments,
}

impl ScrambleCommand {
    pub fn run(self) -> Result<u8, Failure> {
        let ScrambleCommand { count, distance, as_moves: with_moves, ref request, .. } = self;
        let defaults = request.defaults()?;
        let seed = self.seed.unwrap_or_else(Scrambles::random_seed);
        let wanted = Scrambles { goal: defaults.goal_board()?, seed, count, distance, with_moves };
        let mut printer = Printer::new(Style::new(request.json), !is_piped());
        let outcome = if request.uses_daemon() {
            check_count(count, MAX_COUNT, "the daemon")?;
            let message =
                Message::Request(defaults.request(Task::Scramble(wanted), Tag::default()));
            let messages = Box::new([Ok(message)].into_iter());
            pipeline::run(request.service()?, messages, &mut printer)
        } else {
            if request.json {
                check_count(count, MOST_IN_JSON, "--json")?;
            }
            let solver = request.machine.solver()?;
            let spelling = defaults.spelling();
            match solver.scramble_stream(wanted.clone(), defaults.options) {
                Err(error) => printer.answer(error.into()),
                Ok(stream) => {
                    let mut run =
                        ScramblePrinter { stream, wanted, spelling, printer: &mut printer };
                    if request.json { run.print_as_json(&solver) } else { run.print_each() }
                }
            }
        };
        Ok(printer.finish(outcome))
    }
}

/// Fails if `count` is over `most`. `cause` names the option or mode that sets that limit.
fn check_count(count: usize, most: usize, cause: &str) -> Result<(), Failure> {
    let refusal = || Failure::usage(format!("--count is at most {most} with {cause}"));
    if count > most { Err(refusal()) } else { Ok(()) }
}

struct ScramblePrinter<'a> {
    stream: ScrambleStream,
    wanted: Scrambles,
    spelling: Spelling,
    printer: &'a mut Printer,
}

impl ScramblePrinter<'_> {
    /// Prints each board as it comes, so that stopping the program loses none that is made.
    fn print_each(&mut self) -> Result<(), Failure> {
        while let Some(next) = self.next(|| false)? {
            match next {
                Ok(api::Scramble { board, moves, is_uniform, .. }) => {
                    self.printer.note_uniformity(is_uniform);
                    let moves = moves.map(|moves| self.spelling.write(&self.wanted.goal, &moves));
                    self.printer.say(&wording::scramble(&board, moves.as_deref()))?;
                }
                Err(error) => self.printer.answer(error.into())?,
            }
        }
        Ok(())
    }

    /// Prints all the boards as one JSON object at the end. The first Ctrl-C or SIGTERM ends the
    /// run early, with the boards made so far.
    fn print_as_json(&mut self, solver: &api::Solver) -> Result<(), Failure> {
        // Lease the memory for all the boards first, so that the tables are chosen to fit beside
        // it.
        let each = scramble_bytes(&self.wanted, self.spelling.notation);
        let lease = solver.budget().lease(Purpose::Fixed, each * self.wanted.count);
        let mut made = Vec::new();
        let mut error = lease.is_err().then(|| Reason::Memory.into());
        let (gathered, _) = interrupt::catch(|| {
            while error.is_none()
                && let Some(next) = self.next(interrupt::has_come)?
            {
                match next {
                    Ok(scramble) => made.push(scramble),
                    Err(last) => error = Some(last),
                }
            }
            Ok::<_, Failure>(())
        });
        gathered?;
        let made = match error {
            None => Ok(made),
            Some(Error::Limit(mut limit)) => {
                limit.scrambles = made;
                Err(Error::Limit(limit))
            }
            Some(error) => Err(error),
        };
        self.printer.answer(Answer::scrambled(&self.wanted, self.spelling, made))
    }

    /// Waits for the stream's next item while showing progress. Once `is_stopped` returns true, the
    /// item is a cancellation error.
    fn next(
        &mut self,
        is_stopped: fn() -> bool,
    ) -> Result<Option<Result<api::Scramble, Error>>, Failure> {
        let mut patience = Duration::ZERO;
        while !is_stopped() {
            if let Poll::Ready(next) = self.stream.next_within(patience) {
                self.printer.progress.add(matches!(next, Some(Ok(_))).into());
                return Ok(next);
            }
            self.printer.progress.update(self.stream.progress(), "");
            self.printer.flush()?;
            patience = POLL_INTERVAL;
        }
        Ok(Some(Err(Reason::Cancelled.into())))
    }
}

/// Whether the boards go to another program, which will show its own progress.
fn is_piped() -> bool {
    fstat(std::io::stdout())
        .is_ok_and(|found| FileType::from_raw_mode(found.st_mode) == FileType::Fifo)
}
