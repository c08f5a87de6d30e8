//! A file of solves: each line is a board or a scramble, and then moves.
//!
//! The moves are split off and stored. The rest of the line goes through the reader as usual, so
//! titles, labels, serial numbers and goals still work. Of a spreadsheet row, only the board's cell
//! goes to the reader.

use std::{
    borrow::Cow,
    collections::{BTreeSet, VecDeque},
};

use super::{
    ErrorCode, InputError,
    moves::{self, is_move, words},
    row::{TileSet, number},
    scan::{LineKind, is_request, scan},
};
use crate::puzzle::Grid;

/// Separators between a board and its moves, in the order in which they are tried.
const SEPARATORS: [char; 5] = ['\t', '|', ';', ',', ':'];
/// How many candidate starts of the moves are tried. The first is wrong only if the line has a
/// label or a serial number.
const MAX_STARTS: usize = 4;
/// The most cells in a row that is read as a spreadsheet's. Excel has 16,384 columns.
const MAX_COLUMNS: usize = 1 << 15;

pub(super) struct SolveSplitter {
    /// The board that all lines share, if the lines hold only moves.
    board: Option<String>,
    /// Tests whether a string parses as exactly one board.
    is_board: Box<dyn Fn(&str) -> bool + Send + Sync>,
    /// The line number and moves of each solve whose board is still in the reader.
    waiting: VecDeque<(u64, String)>,
}

impl SolveSplitter {
    pub fn new(
        board: Option<&Grid>,
        is_board: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> SolveSplitter {
        let board = board.map(Grid::to_string);
        SolveSplitter { board, is_board: Box::new(is_board), waiting: VecDeque::new() }
    }

    /// Stores the moves found in `line` under its line `number`, and returns the rest of the line.
    pub fn without_moves<'a>(
        &mut self,
        number: u64,
        line: &'a str,
    ) -> Result<Cow<'a, str>, InputError> {
        let (rest, moves) = match &self.board {
            _ if is_request(line) => return Ok(line.into()),
            _ if let LineKind::Empty | LineKind::Comment(_) = scan(line, false) => {
                return Ok(line.into());
            }
            Some(board) => (board.clone().into(), line),
            None => match self.split(line)? {
                Some((rest, moves)) => (rest.into(), moves),
                None => return Ok(line.into()),
            },
        };
        let moves = moves.trim_matches(|it: char| it.is_whitespace() || SEPARATORS.contains(&it));
        // Drop the closing quote of a spreadsheet cell whose opening quote was split off.
        let moves = moves.strip_suffix('"').filter(|rest| !rest.contains('"')).unwrap_or(moves);
        self.waiting.push_back((number, moves.into()));
        Ok(rest)
    }

    /// Removes and returns the moves of `line`, discarding those of earlier lines.
    pub fn moves_on(&mut self, line: u64) -> Option<String> {
        while self.waiting.pop_front_if(|(number, _)| *number < line).is_some() {}
        self.waiting.pop_front_if(|(number, _)| *number == line).map(|(_, moves)| moves)
    }

    /// Whether moves are stored for `line`, which must be the latest line.
    pub fn has_moves_on(&self, line: u64) -> bool {
        self.waiting.back().is_some_and(|&(number, _)| number == line)
    }

    /// Forgets the moves of every line that is not `wanted`.
    pub fn retain(&mut self, wanted: &BTreeSet<u64>) {
        self.waiting.retain(|(line, _)| wanted.contains(line));
    }

    /// Splits `line` into its board and its moves, or returns `None` if it has no moves.
    fn split<'a>(&self, line: &'a str) -> Result<Option<(&'a str, &'a str)>, InputError> {
        let uncommented = line.split(" #").next().unwrap_or(line);
        let rows = || SEPARATORS[..4].iter().filter_map(|&mark| cells(uncommented, mark));
        let mut wide_rows = rows().filter(|row| row.len() > 2);
        if let Some(solve) = wide_rows.find_map(|row| self.solve_in_row(&row)) {
            return Ok(Some(solve));
        }
        let board_before = |at: usize| line[..at].trim_end_matches(is_separator);
        let starts: Vec<(usize, bool)> = move_starts(uncommented).take(MAX_STARTS).collect();
        let sure = starts.iter().find(|&&(at, _)| (self.is_board)(board_before(at)));
        // Strip move letters even after an invalid board or a start-goal pair, which is then read.
        let likely = starts.iter().find(|&&(at, is_letters)| is_letters && has_cells(&line[..at]));
        if let Some(&(at, _)) = sure.or(likely) {
            return Ok(Some((board_before(at), after_board(line, board_before(at)))));
        }
        // Catch a solve with a malformed cell here, since the reader could skip it as a title.
        let is_solve = |row: &Vec<&str>| {
            row.len() > 1 && row.iter().any(|cell| is_moves(cell))
                || row.windows(2).any(|two| !two[1].is_empty() && (self.is_board)(two[0]))
        };
        match rows().find(is_solve) {
            Some(row) => {
                let solve = self.solve_in_row(&row).or_else(|| scramble_in_row(&row));
                let message =
                    "a solve is a board or a scramble in one cell, and its moves in another";
                solve.map(Some).ok_or_else(|| ErrorCode::Ambiguous.error(message))
            }
            None if matches!(scan(line, false), LineKind::Moves(..)) => {
                let message = "put a tab, |, ; or a comma between a scramble and its solution";
                Err(ErrorCode::Ambiguous.error(message))
            }
            None => Ok(None),
        }
    }

    /// The board and the moves in `row`, if it has one of each. Other cells hold names, times, etc.
    fn solve_in_row<'a>(&self, row: &[&'a str]) -> Option<(&'a str, &'a str)> {
        let [moves] = exactly(row, is_moves)?;
        // In a wide board with `|` between its rows, a nine-tile row could pass for a board.
        let is_wide = |cell: &str| words(cell).filter_map(|(_, it)| number(it)).nth(8).is_some();
        let [board] = exactly(row, |cell| is_wide(cell) || (self.is_board)(cell))?;
        (self.is_board)(board).then_some((board, moves))
    }
}

/// The scramble and solution in `row`. Of two filled cells, the second may have a typo.
fn scramble_in_row<'a>(row: &[&'a str]) -> Option<(&'a str, &'a str)> {
    let filled = exactly(row, |cell| !cell.is_empty()).filter(|[scramble, _]| is_moves(scramble));
    exactly(row, is_moves).or(filled).map(Into::into)
}

/// The cells of `row` that satisfy `test`, if there are exactly `N`.
fn exactly<'a, const N: usize>(
    row: &[&'a str],
    test: impl Fn(&str) -> bool,
) -> Option<[&'a str; N]> {
    let found = row.iter().copied().filter(|cell| test(cell));
    found.take(N + 1).collect::<Vec<_>>().try_into().ok()
}

fn is_moves(cell: &str) -> bool {
    moves::read(cell, moves::MAX_MOVES, false, drop).is_ok_and(|count| count > 0)
}

/// Splits `line` at each unquoted `mark` and unquotes the cells. `None` if there are too many.
fn cells(line: &str, mark: char) -> Option<Vec<&str>> {
    let mut is_quoted = false;
    let parts = |letter| {
        is_quoted ^= letter == '"';
        letter == mark && !is_quoted
    };
    let cells = line.split(parts).map(|cell| cell.trim().trim_matches('"'));
    let cells: Vec<&str> = cells.take(MAX_COLUMNS + 1).collect();
    (cells.len() <= MAX_COLUMNS).then_some(cells)
}

fn is_separator(letter: char) -> bool {
    letter.is_whitespace() || SEPARATORS.contains(&letter) || "[(\"'".contains(letter)
}

/// The rest of `line` after its prefix `board`, without the board's closing quote.
fn after_board<'a>(line: &'a str, board: &str) -> &'a str {
    let rest = &line[board.len()..];
    rest.strip_prefix(['"', '\'']).filter(|_| !board.is_empty()).unwrap_or(rest)
}

fn has_cells(text: &str) -> bool {
    let numbers = || words(text).map(|(_, word)| word).filter(|word| number(word).is_some());
    numbers().count() > 2 || numbers().any(|word| word.len() >= 6)
}

/// Each offset at which the moves could start, and whether valid move letters are there. Moves
/// written as tile numbers are recognised by repeating a tile of the board.
fn move_starts(line: &str) -> impl Iterator<Item = (usize, bool)> {
    let (mut seen, mut has_digits) = (TileSet::default(), false);
    words(line).filter_map(move |(at, word)| {
        if is_move(word) {
            return has_digits.then_some((at, true));
        } else if has_digits
            && word.get(..1).is_some_and(is_move)
            && !word.ends_with(char::is_numeric)
        {
            // A word that only starts like a move, such as `RUX`, may be moves with a typo.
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
