//! A row of cells, and what each cell means.

use super::{ErrorCode, InputError, error::never_closed};
use crate::puzzle::Shape;

const BLANKS: [&str; 12] = ["x", "b", "_", "__", ".", "-", "--", "-1", "*", "none", "null", "nan"];

/// The tile that stands for `?`, an open cell of a goal. No number is read as it.
pub(super) const OPEN: u32 = u32::MAX;

/// Cells that stand together: a row of a grid, or a whole board on one line.
#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    pub line: u64,
    /// The cells from the first filled one to the last. A blank is 0, and so is a word.
    pub tiles: Vec<u32>,
    /// Empty cells before them and after them. One of those may be the blank.
    pub empty_before: usize,
    pub empty_after: usize,
    pub starts_with_number: bool,
    /// How many cells are numbers or open, and how many are words.
    pub numbers: usize,
    pub words: usize,
    pub first_word: Option<String>,
    /// Whether it has a bracket at one end only.
    pub is_unclosed: bool,
}

/// The tiles that some rows hold. Numbers that no board has are left out.
pub(super) struct TileSet {
    bits: [u64; Shape::MAX_CELLS / 64],
    count: usize,
}

impl Default for TileSet {
    fn default() -> TileSet {
        TileSet { bits: [0; _], count: 0 }
    }
}

impl TileSet {
    pub fn of(rows: &[Row]) -> TileSet {
        let mut set = TileSet::default();
        set.extend(rows);
        set
    }

    pub fn extend(&mut self, rows: &[Row]) {
        rows.iter().flat_map(|row| &row.tiles).for_each(|&tile| self.insert(tile));
    }

    pub fn insert(&mut self, tile: u32) {
        if let Some(word) = self.bits.get_mut(tile as usize / 64) {
            self.count += usize::from(*word >> (tile % 64) & 1 == 0);
            *word |= 1 << (tile % 64);
        }
    }

    pub fn contains(&self, tile: u32) -> bool {
        self.bits.get(tile as usize / 64).is_some_and(|word| word >> (tile % 64) & 1 == 1)
    }

    /// Whether `rows` have so few of these tiles that both could be parts of one board, with a slip.
    pub fn is_apart_from(&self, rows: &[Row]) -> bool {
        let tiles = || rows.iter().flat_map(Row::placed);
        4 * tiles().filter(|&tile| self.contains(tile)).count() < self.count.min(tiles().count())
    }
}

impl Row {
    /// Reads cells, where `""` is an empty one. A board may be packed into so many symbols. They
    /// are one row, or none if they are empty, unless each is a packed board.
    pub fn all(line: u64, cells: &[&str], packed_lengths: &[usize]) -> Vec<Row> {
        let row = |cells: &[&str]| Row::new(line, cells, packed_lengths);
        let filled = || cells.iter().copied().filter(|cell| !cell.is_empty());
        if filled().all(|cell| unpack(cell, packed_lengths).is_some()) {
            return filled().filter_map(|cell| row(&[cell])).collect();
        }
        // As in `3b5 421 678`.
        let joined =
            (cells.len() == 3 && cells.iter().all(|cell| cell.len() == 3)).then(|| cells.concat());
        match joined.filter(|joined| distinct_digits(joined) >= 8) {
            Some(joined) => Vec::from_iter(row(&[&joined])),
            None => Vec::from_iter(row(cells)),
        }
    }

    fn new(line: u64, cells: &[&str], packed_lengths: &[usize]) -> Option<Row> {
        let first = cells.iter().position(|cell| !cell.is_empty())?;
        let last = cells.iter().rposition(|cell| !cell.is_empty())?;
        let mut row = Row {
            line,
            empty_before: first,
            empty_after: cells.len() - 1 - last,
            starts_with_number: number(cells[first]).is_some(),
            ..Row::default()
        };
        row.tiles.reserve(last - first + 1);
        for (at, &cell) in cells[first..=last].iter().enumerate() {
            // A packed board stands alone or after a serial number.
            let may_be_packed = at <= 1 && first + at == last;
            if let Some(tiles) = may_be_packed.then(|| unpack(cell, packed_lengths)).flatten() {
                row.numbers += tiles.len();
                row.tiles.extend(tiles);
            } else if let Some(tile) = number_or_open(cell) {
                row.numbers += 1;
                row.tiles.push(tile);
            } else {
                row.tiles.push(0);
                if !is_blank(cell) {
                    row.words += 1;
                    row.first_word.get_or_insert_with(|| cell.chars().take(40).collect());
                }
            }
        }
        Some(row)
    }

    pub fn len(&self) -> usize {
        self.tiles.len()
    }

    /// Its tiles, less the open cells.
    pub fn placed(&self) -> impl Iterator<Item = u32> {
        self.tiles.iter().copied().filter(|&tile| tile != OPEN)
    }

    /// How many of its cells speak for a board. Among words, a `?` is only a question mark.
    pub fn counted_numbers(&self) -> usize {
        self.numbers - if self.words > 0 { self.len() - self.placed().count() } else { 0 }
    }

    pub fn has_empty_end(&self) -> bool {
        self.empty_before + self.empty_after > 0
    }

    /// The number that it is, if it is nothing else.
    pub fn lone_number(&self) -> Option<u32> {
        let is_lone = (self.len(), self.numbers) == (1, 1) && self.empty_before == 0;
        // Many digits that all differ are what is left of a packed board.
        self.placed().next().filter(|lone| is_lone && distinct_digits(&lone.to_string()) < 5)
    }

    /// Whether it has the tiles of a board of its own length, which may have a serial number.
    pub fn has_every_tile(&self) -> bool {
        let tiles = TileSet::of(std::slice::from_ref(self));
        (1..self.len() as u32 - 1).all(|tile| tiles.contains(tile))
    }

    /// Whether this is no row of any grid: a lone cell, a huge number, or words such as `Board 2`.
    pub fn is_stray(&self) -> bool {
        self.len() == 1 && !self.has_empty_end()
            || self.placed().any(|tile| tile >= 100_000)
            || self.words >= self.numbers.max(1)
    }

    /// Whether it is 0, 1, 2 and so on, or the same from 1.
    pub fn counts_up(&self) -> bool {
        let is_next = |pair: &[u32]| pair[1].checked_sub(pair[0]) == Some(1);
        self.len() >= 3
            && self.numbers == self.len()
            && self.tiles[0] <= 1
            && self.tiles.windows(2).all(is_next)
    }

    /// Fails if a cell is a word, or a bracket is missing.
    pub fn check(&self) -> Result<(), InputError> {
        let word = self.first_word.as_deref().map(bad_cell);
        word.or(self.is_unclosed.then(never_closed)).map_or(Ok(()), Err)
    }
}

pub(super) fn bad_cell(word: &str) -> InputError {
    ErrorCode::BadCell.error(format!("\"{word:.40}\" is neither a tile nor the blank"))
}

/// Whether `text` is one tile or one blank.
#[cfg(feature = "cli")]
pub(crate) fn is_cell(text: &str) -> bool {
    !text.is_empty() && (is_blank(text) || text.len() <= 2 && number(text).is_some())
}

pub(super) fn is_blank(cell: &str) -> bool {
    cell.is_empty() || BLANKS.iter().any(|blank| cell.eq_ignore_ascii_case(blank))
}

/// A whole number, which may be written `5`, `05`, `5.` or `5.0e+00`.
pub(super) fn number(cell: &str) -> Option<u32> {
    if !cell.starts_with(|letter: char| letter.is_ascii_digit()) {
        return None;
    }
    let number = cell.parse().ok().or_else(|| {
        let value: f64 = cell.contains(['.', '+']).then(|| cell.parse().ok())??;
        (f64::from(value as u32) == value).then_some(value as u32)
    });
    number.filter(|&number| number != OPEN)
}

pub(super) fn number_or_open(cell: &str) -> Option<u32> {
    number(cell).or_else(|| (cell == "?").then_some(OPEN))
}

/// The tiles of a board written with one hexadecimal digit a cell.
fn unpack(cell: &str, lengths: &[usize]) -> Option<Vec<u32>> {
    let cell = cell.strip_prefix("0x").filter(|digits| digits.len() == 16).unwrap_or(cell);
    if !lengths.contains(&cell.len()) || !cell.is_ascii() {
        return None;
    }
    // B is the blank only on boards that have no tile 11.
    let tile = |at: usize| match char::from(cell.as_bytes()[at]).to_digit(16) {
        Some(digit) if digit != 11 || cell.len() > 11 => Some(digit),
        _ if &cell[at..=at] == "?" => Some(OPEN),
        _ => is_blank(&cell[at..=at]).then_some(0),
    };
    let tiles: Vec<u32> = (0..cell.len()).map(tile).collect::<Option<_>>()?;
    (distinct_digits(cell) >= if tiles.contains(&OPEN) { 1 } else { 3 }).then_some(tiles)
}

pub(super) fn distinct_digits(text: &str) -> usize {
    ('0'..='9').filter(|&digit| text.contains(digit)).count()
}

/// Whether a word is most likely an attempt at a whole board: it has nearly every digit, or is
/// mostly digits and not a plain number or a date, like `1234o5` or `1.23457E+15`.
pub(super) fn looks_packed(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let is_garbled =
        (5..word.len()).contains(&digits) && 3 * digits >= 2 * word.len() && !word.contains('-');
    let is_hexadecimal = word.len() >= 9
        && digits >= 4
        && word.bytes().all(|it| it.is_ascii_hexdigit())
        && digits < word.len();
    distinct_digits(word) >= 7 || is_hexadecimal || is_garbled && word.matches('.').count() < 2
}
