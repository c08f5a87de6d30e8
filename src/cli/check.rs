//! `taquin check`.

use clap::Args;

use super::{Failure, arguments::Asking, one_board::OneBoard, output::Printer};
use crate::protocol::{Message, Tag, Task};

#[derive(Args)]
#[command(override_usage = "taquin check [OPTIONS] <BOARD> <MOVES>")]
pub(super) struct Check {
    #[command(flatten)]
    board: OneBoard,
    #[command(flatten)]
    asking: Asking,
}

impl Check {
    pub fn run(self) -> Result<u8, Failure> {
        let defaults = self.asking.defaults()?;
        let task = match self.board.read(&defaults)? {
            Ok((puzzle, Some(moves))) => defaults
                .notation
                .read_towards(&puzzle, &moves)
                .map(|moves| Task::Check(puzzle, moves)),
            Ok((_, None)) => return Err(Failure::usage("give the moves to check after the board")),
            Err(error) => Err(error),
        };
        let message = match task {
            Ok(task) => Message::Request(defaults.request(task, Tag::default())),
            Err(error) => Message::Mistake(Tag::default(), error),
        };
        Ok(Printer::new(self.asking.json)
            .print_all(self.asking.place.backend()?, Box::new([Ok(message)].into_iter())))
    }
}
