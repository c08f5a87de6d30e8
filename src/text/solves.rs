//! A file of solves: each line is a board or a scramble, and then moves.
//!
//! The moves are taken off and kept. What is left goes through the reader as any line does, so
//! titles, labels, serial numbers and goals mean what they always do.

use std::{borrow::Cow, collections::VecDeque};

use super::{
    Content, InputError, Reader,
    moves::is_move,
    row::{TileSet, number},
    scan::{Line, is_request, scan},
};
use crate::puzzle::{Grid, Shape};

/// What may stand between a board and its moves, the most binding first.
const MARKS: [char; 5] = ['\t', '|', ';', ',', ':'];
/// How many places are tried for the start of the moves. Only a label or a serial number makes the
/// first a wrong one.
const TRIES: usize = 4;

pub(super) struct Solves {
    /// The board of every line, if the lines do not have their own.
    board: Option<String>,
    size: Option<Shape>,
    /// The moves whose boards are still being read, each with its line.
    waiting: VecDeque<(u64, String)>,
}

impl Solves {
    pub fn new(board: Option<&Grid>, size: Option<Shape>) -> Solves {
        Solves { board: board.map(|grid| format!("{grid}")), size, waiting: VecDeque::new() }
    }

    /// Keeps the moves of line `number`, and returns the rest.
    pub fn without_moves<'a>(
        &mut self,
        number: u64,
        line: &'a str,
    ) -> Result<Cow<'a, str>, InputError> {
        let (rest, moves) = match &self.board {
            _ if is_request(line) => return Ok(line.into()),
            _ if let Line::Empty | Line::Comment(_) = scan(line, false) => return Ok(line.into()),
            Some(board) => (board.clone().into(), line),
            None => match self.split(line)? {
                Some((rest, moves)) => (rest.into(), moves),
                None => return Ok(line.into()),
            },
        };
        let moves = moves.trim_matches(|it: char| it.is_whitespace() || MARKS.contains(&it));
        // The quote that opens a cell of a spreadsheet may have been left behind.
        let moves = moves.strip_suffix('"').filter(|rest| !rest.contains('"')).unwrap_or(moves);
        self.waiting.push_back((number, moves.into()));
        Ok(rest)
    }

    /// The moves that were on a line. Those of earlier lines are forgotten.
    pub fn moves_on(&mut self, line: u64) -> Option<String> {
        while self.waiting.pop_front_if(|(number, _)| *number < line).is_some() {}
        self.waiting.pop_front_if(|(number, _)| *number == line).map(|(_, moves)| moves)
    }

    /// A line's board and its moves, unless it has none.
    fn split<'a>(&self, line: &'a str) -> Result<Option<(&'a str, &'a str)>, InputError> {
        let uncommented = line.split(" #").next().unwrap_or(line);
        let board_before = |at: usize| line[..at].trim_end_matches(is_between);
        let content = |at: usize| Reader::new(self.size).read_one(board_before(at)).content;
        let starts: Vec<(usize, bool)> = starts(uncommented).take(TRIES).collect();
        let sure = starts.iter().find(|&&(at, _)| matches!(content(at), Ok(Content::Board(_))));
        // A broken board, or two that are a pair, should still be read without the letters.
        let likely =
            starts.iter().find(|&&(at, is_letters)| is_letters && numbers(&line[..at]) > 2);
        match sure.or(likely) {
            Some(&(at, _)) => Ok(Some((board_before(at), after_board(line, board_before(at))))),
            None if matches!(scan(line, false), Line::Moves(..)) => split_scramble(line).map(Some),
            None => Ok(None),
        }
    }
}

fn is_between(letter: char) -> bool {
    letter.is_whitespace() || MARKS.contains(&letter) || "[(\"'".contains(letter)
}

/// The moves after `board`, less the quote that closes it.
fn after_board<'a>(line: &'a str, board: &str) -> &'a str {
    let rest = &line[board.len()..];
    rest.strip_prefix(['"', '\'']).filter(|_| !board.is_empty()).unwrap_or(rest)
}

/// Each word of a line, and where it starts.
fn words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = line.split(|it: char| it.is_whitespace() || it.is_ascii_punctuation());
    let words = words.filter(|word| !word.is_empty());
    words.map(move |word| (word.as_ptr().addr() - line.as_ptr().addr(), word))
}

fn numbers(text: &str) -> usize {
    words(text).filter(|(_, word)| number(word).is_some()).count()
}

/// Where the moves could start, and whether with letters. A tile's number has stood in the board.
fn starts(line: &str) -> impl Iterator<Item = (usize, bool)> {
    let (mut seen, mut has_cells) = (TileSet::default(), false);
    words(line).filter_map(move |(at, word)| {
        if is_move(word) {
            return has_cells.then_some((at, true));
        }
        let is_repeat = number(word).is_some_and(|tile| seen.contains(tile));
        match number(word).filter(|_| word.len() <= 4) {
            Some(tile) => seen.insert(tile),
            None => word.chars().filter_map(|it| it.to_digit(16)).for_each(|it| seen.insert(it)),
        }
        has_cells |= word.contains(|it: char| it.is_ascii_digit());
        is_repeat.then_some((at, false))
    })
}

/// A scramble and a solution look alike, so exactly one mark must stand between them.
fn split_scramble(line: &str) -> Result<(&str, &str), InputError> {
    let parts = line.split_once("\",\"").or_else(|| {
        let mark = MARKS[..4].iter().copied().find(|&mark| line.contains(mark))?;
        line.split_once(mark).filter(|(_, moves)| !moves.trim_end_matches(mark).contains(mark))
    });
    parts.map(|(scramble, moves)| (scramble.trim_start_matches('"'), moves)).ok_or_else(|| {
        let message = "put one tab, semicolon or comma between a scramble and its solution";
        InputError::new("ambiguous", message)
    })
}
