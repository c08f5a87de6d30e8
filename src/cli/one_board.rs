//! Exactly one board, and perhaps moves after it.

use std::path::PathBuf;

use clap::Args;

use super::{
    Failure,
    input::{Boards, Messages, join},
    line_memory::LineMemory,
};
use crate::{
    api::Defaults,
    protocol::{Message, Request, Task},
    puzzle::{Grid, Puzzle, Shape},
    text::{ErrorCode, InputError, is_move, read_grid},
};

/// A puzzle and any moves that followed its board, or the error in reading the board.
type PuzzleAndMoves = Result<(Puzzle, Option<String>), InputError>;

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub(super) struct OneBoard {
    /// A board such as '1 2 3/4 0 5/7 8 6', with 0 for the blank [default: standard input]
    #[arg(value_name = "BOARD", allow_negative_numbers = true)]
    words: Vec<String>,
    /// In place of the board, moves that scramble the goal, such as 'U2 L'
    #[arg(long, value_name = "MOVES")]
    scramble: Option<String>,
    /// Read the board from a file
    #[arg(long, value_name = "F", conflicts_with_all = ["words", "scramble"])]
    pub file: Option<PathBuf>,
}

impl OneBoard {
    pub fn is_given(&self) -> bool {
        !self.words.is_empty() || self.scramble.is_some()
    }

    /// Reads the board and any moves after it. With no arguments, the board comes from the file
    /// or from standard input.
    pub fn read(&self, defaults: &Defaults) -> Result<PuzzleAndMoves, Failure> {
        let words = &self.words;
        let rest = |count: usize| (count < words.len()).then(|| words[count..].join("\n"));
        let first = words
            .first()
            .map(|first| Message::from_item(defaults.reader().read_one(first), defaults));
        let found = match (&self.scramble, first) {
            (Some(moves), _) => defaults.scrambled(moves).map(|grid| (grid, 0)),
            (None, Some(Message::Request(Request { task: Task::Solve(puzzle), .. }))) => {
                return Ok(Ok((puzzle, rest(1))));
            }
            (None, Some(Message::Mistake(_, error))) => self.find_board(defaults, error),
            (None, Some(_)) => Err(ErrorCode::BadCell.error("expected a board's tiles")),
            (None, None) => {
                let boards = Boards::of_file(self.file.clone());
                return only_puzzle(boards.messages(defaults.clone(), LineMemory::default())?);
            }
        };
        Ok(found.and_then(|(grid, count)| Ok((defaults.puzzle(grid)?, rest(count)))))
    }

    /// Reads a board that is spread over several arguments, and returns it with the number that it
    /// takes: the likeliest number, or else the most that read as a board. `first` is the error
    /// from reading the first argument alone.
    fn find_board(
        &self,
        defaults: &Defaults,
        first: InputError,
    ) -> Result<(Grid, usize), InputError> {
        let words = &self.words;
        let board_of =
            |count| read_grid(&join(&words[..count]), defaults.shape()).map(|grid| (grid, count));
        // A board takes no more arguments than it has cells, which its highest tile shows.
        let tiles =
            words.iter().take(Shape::MAX_CELLS).flat_map(|word| word.split([' ', ',', ';']));
        let highest = tiles.filter_map(|tile| tile.parse::<usize>().ok()).max().unwrap_or(0);
        let most = if (17..Shape::MAX_CELLS).contains(&highest) { highest + 1 } else { 16 };
        // An unquoted board is a run of bare cells. Trying the whole run first keeps its first cell
        // from being taken for a serial number.
        let unquoted =
            words.iter().take_while(|word| !word.contains(' ') && !is_move(word)).count();
        let likely = if unquoted > 2 { board_of(unquoted.min(most)) } else { Err(first) };
        likely.or_else(|error| {
            (2..=words.len().min(most)).rev().find_map(|count| board_of(count).ok()).ok_or(error)
        })
    }
}

fn only_puzzle(messages: Messages) -> Result<PuzzleAndMoves, Failure> {
    match &messages.take(2).collect::<Result<Vec<_>, _>>()?[..] {
        [Message::Mistake(_, error), ..] => Ok(Err(error.clone())),
        [Message::Request(request)] if let Some(puzzle) = request.task.puzzle() => {
            Ok(Ok((puzzle.clone(), None)))
        }
        _ => Err(Failure::usage("this command takes exactly one board")),
    }
}
