//! A file of solves: each line is a board or a scramble, and then moves.
//!
//! The moves are taken off and kept. What is left goes through the reader as any line does, so
//! titles, labels, serial numbers and goals mean what they always do. Of a spreadsheet's row, only
//! the board's cell is left.

use std::{
    borrow::Cow,
    collections::{BTreeSet, VecDeque},
};

use super::{
    ErrorCode, InputError,
    moves::{self, is_move},
    row::{TileSet, number},
    scan::{Line, is_request, scan},
};
use crate::puzzle::Grid;

/// What may stand between a board and its moves, the most binding first.
const MARKS: [char; 5] = ['\t', '|', ';', ',', ':'];
/// How many places are tried for the start of the moves. Only a label or a serial number makes the
/// first a wrong one.
const TRIES: usize = 4;
/// The most cells in a row that is read as a spreadsheet's. Excel has 16,384 columns.
const MOST_CELLS: usize = 1 << 15;

pub(super) struct Solves {
    /// The board of every line, if the lines do not have their own.
    board: Option<String>,
    /// Whether some text reads as one board.
    reads_as_board: Box<dyn Fn(&str) -> bool + Send + Sync>,
    /// The moves whose boards are still being read, each with its line.
    waiting: VecDeque<(u64, String)>,
}

impl Solves {
    pub fn new(
        board: Option<&Grid>,
        is_board: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Solves {
        let (board, waiting) = (board.map(Grid::to_string), VecDeque::new());
        Solves { board, reads_as_board: Box::new(is_board), waiting }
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

    /// Whether the moves of this line, which is the latest, are being kept.
    pub fn has_moves_on(&self, line: u64) -> bool {
        self.waiting.back().is_some_and(|&(number, _)| number == line)
    }

    /// Forgets the moves of every line that is not `wanted`.
    pub fn retain(&mut self, wanted: &BTreeSet<u64>) {
        self.waiting.retain(|(line, _)| wanted.contains(line));
    }

    /// A line's board and its moves, unless it has none.
    fn split<'a>(&self, line: &'a str) -> Result<Option<(&'a str, &'a str)>, InputError> {
        let uncommented = line.split(" #").next().unwrap_or(line);
        let rows = || MARKS[..4].iter().filter_map(|&mark| cells(uncommented, mark));
        if let Some(solve) = rows().filter(|row| row.len() > 2).find_map(|row| self.in_row(&row)) {
            return Ok(Some(solve));
        }
        let board_before = |at: usize| line[..at].trim_end_matches(is_between);
        let starts: Vec<(usize, bool)> = starts(uncommented).take(TRIES).collect();
        let sure = starts.iter().find(|&&(at, _)| self.is_board(board_before(at)));
        // A broken board, or two that are a pair, should still be read without the letters.
        let likely = starts.iter().find(|&&(at, is_letters)| is_letters && has_cells(&line[..at]));
        if let Some(&(at, _)) = sure.or(likely) {
            return Ok(Some((board_before(at), after_board(line, board_before(at)))));
        }
        // Left to the reader, a solve with a cell that is amiss could pass for a title.
        let is_solve = |row: &Vec<&str>| {
            row.len() > 1 && row.iter().any(|cell| is_moves(cell))
                || row.windows(2).any(|two| !two[1].is_empty() && self.is_board(two[0]))
        };
        match rows().find(is_solve) {
            Some(row) => self.in_row(&row).or_else(|| scrambled(&row)).map(Some).ok_or_else(|| {
                let message =
                    "a solve is a board or a scramble in one cell, and its moves in another";
                ErrorCode::Ambiguous.error(message)
            }),
            None if matches!(scan(line, false), Line::Moves(..)) => {
                let message = "put a tab, |, ; or a comma between a scramble and its solution";
                Err(ErrorCode::Ambiguous.error(message))
            }
            None => Ok(None),
        }
    }

    fn is_board(&self, text: &str) -> bool {
        (self.reads_as_board)(text)
    }

    /// The only board and the only moves among some cells. Any others are names, times and the like.
    fn in_row<'a>(&self, row: &[&'a str]) -> Option<(&'a str, &'a str)> {
        let [moves] = all(row, is_moves)?;
        // Of a board's own rows between bars, one that is nine wide could pass for a board.
        let is_wide = |cell: &str| words(cell).filter_map(|(_, it)| number(it)).nth(8).is_some();
        let [board] = all(row, |cell| is_wide(cell) || self.is_board(cell))?;
        self.is_board(board).then_some((board, moves))
    }
}

/// A scramble and then its solution. If that has a slip, it is still the cell that comes second.
fn scrambled<'a>(row: &[&'a str]) -> Option<(&'a str, &'a str)> {
    let filled = all(row, |cell| !cell.is_empty()).filter(|[scramble, _]| is_moves(scramble));
    all(row, is_moves).or(filled).map(Into::into)
}

/// The cells of some kind, if there are just so many.
fn all<'a, const N: usize>(row: &[&'a str], is_one: impl Fn(&str) -> bool) -> Option<[&'a str; N]> {
    let found = row.iter().copied().filter(|cell| is_one(cell));
    found.take(N + 1).collect::<Vec<_>>().try_into().ok()
}

fn is_moves(cell: &str) -> bool {
    moves::read(cell, moves::MAX_MOVES, false, drop).is_ok_and(|count| count > 0)
}

/// The cells between marks that are not in quotes, less their quotes, unless they are too many for
/// any spreadsheet's row.
fn cells(line: &str, mark: char) -> Option<Vec<&str>> {
    let mut is_quoted = false;
    let parts = |letter| {
        is_quoted ^= letter == '"';
        letter == mark && !is_quoted
    };
    let cells = line.split(parts).map(|cell| cell.trim().trim_matches('"'));
    let cells: Vec<&str> = cells.take(MOST_CELLS + 1).collect();
    (cells.len() <= MOST_CELLS).then_some(cells)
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

fn has_cells(text: &str) -> bool {
    let numbers = || words(text).map(|(_, word)| word).filter(|word| number(word).is_some());
    numbers().count() > 2 || numbers().any(|word| word.len() >= 6)
}

/// Where the moves could start, and whether with letters. A tile's number has stood in the board.
fn starts(line: &str) -> impl Iterator<Item = (usize, bool)> {
    let (mut seen, mut has_digits) = (TileSet::default(), false);
    words(line).filter_map(move |(at, word)| {
        if is_move(word) {
            return has_digits.then_some((at, true));
        } else if has_digits
            && word.get(..1).is_some_and(is_move)
            && !word.ends_with(char::is_numeric)
        {
            // Moves with a slip in them.
            return Some((at, false));
        }
        let is_repeat = number(word).is_some_and(|tile| seen.contains(tile));
        match number(word).filter(|_| word.len() <= 4) {
            Some(tile) => seen.insert(tile),
            None => word.chars().filter_map(|it| it.to_digit(16)).for_each(|it| seen.insert(it)),
        }
        has_digits |= word.contains(|it: char| it.is_ascii_digit());
        is_repeat.then_some((at, false))
    })
}
