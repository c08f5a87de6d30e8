//! `taquin scramble`.

use clap::Args;
use rustix::fs::{FileType, fstat};

use super::{
    Failure,
    arguments::Asking,
    output::Printer,
    pipeline::{self, Sink},
};
use crate::api::{Answer, MAX_COUNT, Message, Scrambles, Status, Tag, Task};

/// Scrambles in one request. Splitting a long run lets it stream, and use every thread.
const PART: usize = 32;
/// The most scrambles in one JSON object, which has to be held in memory.
const MOST_IN_JSON: usize = 100_000;

#[derive(Args)]
pub(super) struct Scramble {
    /// How many boards
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: usize,
    /// The same seed gives the same boards on every platform [default: random]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Make boards whose optimal length is exactly this [default: uniform boards]
    #[arg(long, value_name = "D")]
    distance: Option<usize>,
    /// Print the fewest moves that set each board up
    #[arg(long)]
    as_moves: bool,
    #[command(flatten)]
    asking: Asking,
}

/// Takes the parts of a run: prints each, or joins them into one object.
struct Parts {
    printer: Printer,
    json: bool,
    whole: Option<Answer>,
}

impl Scramble {
    pub fn run(self) -> Result<u8, Failure> {
        let (defaults, count, json) = (self.asking.defaults()?, self.count, self.asking.json);
        let is_remote = self.asking.place.is_remote();
        if is_remote && count > MAX_COUNT {
            return Err(Failure::usage(format!("--count is at most {MAX_COUNT} with the daemon")));
        } else if json && count > MOST_IN_JSON {
            return Err(Failure::usage(format!("--count is at most {MOST_IN_JSON} with --json")));
        }
        let seed = self.seed.unwrap_or_else(Scrambles::random_seed);
        let wanted = Scrambles {
            distance: self.distance,
            with_moves: self.as_moves,
            ..Scrambles::new(defaults.goal_board()?, seed)
        };
        let part = if is_remote { MAX_COUNT } else { PART };
        let messages = (0..count.max(1)).step_by(part).map(move |skip| {
            let task = Task::Scramble(Scrambles {
                skip: skip as u64,
                count: part.min(count - skip),
                ..wanted
            });
            Ok(Message::Request(defaults.request(task, Tag::default())))
        });
        let mut parts =
            Parts { printer: Printer::new(json).with_progress(!is_piped()), json, whole: None };
        let outcome = pipeline::run(self.asking.place.backend()?, Box::new(messages), &mut parts);
        let outcome =
            outcome.and_then(|()| parts.whole.map_or(Ok(()), |whole| parts.printer.answer(whole)));
        Ok(parts.printer.finish(outcome))
    }
}

/// Whether the boards go to another program, which will show its own progress.
fn is_piped() -> bool {
    fstat(std::io::stdout())
        .is_ok_and(|found| FileType::from_raw_mode(found.st_mode) == FileType::Fifo)
}

impl Sink for Parts {
    fn answer(&mut self, part: Answer) -> Result<(), Failure> {
        match &mut self.whole {
            _ if part.status != Status::Scrambled => {
                return self.printer.answer(part).and(Err(Failure::QUIET));
            }
            _ if !self.json => self.printer.answer(part)?,
            None => self.whole = Some(part),
            Some(whole) => {
                whole.boards.get_or_insert_default().extend(part.boards.into_iter().flatten());
                whole
                    .scrambles
                    .iter_mut()
                    .zip(part.scrambles)
                    .for_each(|(all, more)| all.extend(more));
            }
        }
        Ok(())
    }

    fn idle(&mut self) -> Result<(), Failure> {
        self.printer.idle()
    }
}
