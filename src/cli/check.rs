//! `taquin check`.

use std::io::{self, IsTerminal, Read};

use clap::Args;

use super::{
    Failure,
    arguments::Asking,
    one_board::OneBoard,
    output::Printer,
    stream::{decoded, unreadable},
};
use crate::{
    protocol::{Message, Tag, Task},
    text::{InputError, MAX_MOVES_BYTES},
};

#[derive(Args)]
#[command(override_usage = "taquin check [OPTIONS] <BOARD> [MOVES]")]
#[command(after_help = "Without MOVES, they are read from standard input.")]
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
            Ok((puzzle, moves)) => {
                let moves = moves.filter(|moves| moves != "-").map_or_else(piped_moves, Ok)?;
                let moves = defaults.notation.read_towards(&puzzle, &moves);
                moves.map(|moves| Task::Check(puzzle, moves))
            }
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

/// The moves on standard input. A large board has more than an argument can hold.
fn piped_moves() -> Result<String, Failure> {
    let mut text = Vec::new();
    if !io::stdin().is_terminal() {
        let most = MAX_MOVES_BYTES as u64 + 1;
        decoded(io::stdin()).take(most).read_to_end(&mut text).map_err(unreadable)?;
    }
    match text.len() {
        0 => Err(Failure::usage("give the moves to check after the board, or on standard input")),
        1..=MAX_MOVES_BYTES => Ok(String::from_utf8_lossy(&text).into_owned()),
        _ => {
            Err(InputError::new("too_large", format!("the moves are over {MAX_MOVES_BYTES} bytes"))
                .into())
        }
    }
}
