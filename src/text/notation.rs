//! The three ways to write moves.

use super::{
    InputError,
    letters::{direction, normalise},
};
use crate::{
    named::named_enum,
    puzzle::{Board, Move, Puzzle},
};

/// The most moves that are read at once.
pub const MAX_MOVES: usize = 10_000;

named_enum! {
    /// How moves are written.
    pub enum Notation {
        /// Letters for the direction of the blank
        #[default]
        Blank = "blank",
        /// Letters for the direction of the tile
        Tile = "tile",
        /// The numbers of the tiles moved
        Numbers = "numbers",
    }
}

/// A move as it was written.
#[derive(Clone, Copy)]
enum Written {
    Direction(Move),
    Tile(usize),
}

impl Notation {
    /// Writes legal moves that start from `board`.
    pub fn write(self, mut board: Board, moves: &[Move]) -> String {
        match self {
            Notation::Blank => moves.iter().map(|step| step.letter()).collect(),
            Notation::Tile => moves.iter().map(|step| step.opposite().letter()).collect(),
            Notation::Numbers => {
                let tile = |&step: &Move| {
                    let before = board;
                    board = board.after(step)?;
                    Some(board.tile(before.blank()).to_string())
                };
                moves.iter().map_while(tile).collect::<Vec<_>>().join(",")
            }
        }
    }

    /// Reads moves that start from `board`, and checks that each is legal.
    pub fn read(self, mut board: Board, text: &str) -> Result<Vec<Move>, InputError> {
        let text = normalise(text);
        let written = if self == Notation::Numbers { numbers(&text)? } else { letters(&text)? };
        let mut moves = Vec::with_capacity(written.len());
        for (position, written) in (1..).zip(written) {
            let step = self
                .interpret(board, written)
                .map_err(|why| InputError::new("illegal_move", format!("move {position} {why}")))?;
            board = board.slide(step);
            moves.push(step);
        }
        Ok(moves)
    }

    /// Reads moves that are meant to solve `puzzle`. If they cannot be played, but would solve it
    /// in another notation, the error says so.
    pub fn read_towards(self, puzzle: Puzzle, text: &str) -> Result<Vec<Move>, InputError> {
        self.read(puzzle.board(), text).map_err(|error| match self.solved_otherwise(puzzle, text) {
            Some(advice) => InputError::new(error.code(), format!("{error}; {advice}")),
            None => error,
        })
    }

    /// Advice to use another notation, if `text` solves `puzzle` in one.
    pub(crate) fn solved_otherwise(self, puzzle: Puzzle, text: &str) -> Option<String> {
        let solves = |moves: Vec<Move>| puzzle.board().replay(&moves) == Ok(puzzle.goal());
        let other =
            self.others().find(|other| other.read(puzzle.board(), text).is_ok_and(solves))?;
        Some(format!("these moves do solve the board with --notation {}", other.name()))
    }

    /// The other notations, for a reader to try when this one fails.
    pub(crate) fn others(self) -> impl Iterator<Item = Notation> {
        Notation::ALL.into_iter().filter(move |&other| other != self)
    }

    fn interpret(self, board: Board, written: Written) -> Result<Move, String> {
        match written {
            Written::Direction(direction) => {
                let (step, why) = match self {
                    Notation::Tile => (direction.opposite(), "has no tile to move that way"),
                    _ => (direction, "would take the blank off the board"),
                };
                board
                    .after(step)
                    .map(|_| step)
                    .ok_or_else(|| format!("({}) {why}", direction.letter()))
            }
            Written::Tile(tile) => {
                let moves_it =
                    |&step: &Move| usize::from(board.slide(step).tile(board.blank())) == tile;
                board
                    .moves()
                    .iter()
                    .find(moves_it)
                    .ok_or_else(|| format!("(tile {tile}) is not next to the blank"))
            }
        }
    }
}

fn is_gap(letter: char) -> bool {
    letter.is_whitespace() || ",;[]\"'".contains(letter)
}

fn letters(mut text: &str) -> Result<Vec<Written>, InputError> {
    let mut written = Vec::new();
    while let Some(letter) = text.chars().next() {
        text = &text[letter.len_utf8()..];
        if is_gap(letter) {
            continue;
        }
        let direction = direction(letter)
            .ok_or_else(|| unreadable(written.len(), letter, "U, D, L, R or an arrow"))?;
        let rest = text.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let count = match &text[..text.len() - rest.len()] {
            "" => 1,
            digits => digits.parse().unwrap_or(usize::MAX),
        };
        if count == 0 {
            return Err(unreadable(written.len(), format!("{letter}0"), "a move"));
        } else if count > MAX_MOVES - written.len() {
            return Err(too_many());
        }
        written.extend(std::iter::repeat_n(Written::Direction(direction), count));
        text = rest;
    }
    Ok(written)
}

fn numbers(text: &str) -> Result<Vec<Written>, InputError> {
    let tile = |(before, word): (usize, &str)| match word.parse() {
        _ if before == MAX_MOVES => Err(too_many()),
        Ok(tile) => Ok(Written::Tile(tile)),
        Err(_) => Err(unreadable(before, word, "a tile's number")),
    };
    text.split(is_gap).filter(|word| !word.is_empty()).enumerate().map(tile).collect()
}

fn unreadable(before: usize, found: impl std::fmt::Display, expected: &str) -> InputError {
    InputError::new(
        "bad_move",
        format!("move {} is \"{found:.20}\", which is not {expected}", before + 1),
    )
}

fn too_many() -> InputError {
    InputError::new("too_large", format!("there are more than {MAX_MOVES} moves"))
}
