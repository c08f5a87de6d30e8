//! A row of cells, and what each cell means.

use super::{ErrorCode, InputError, error::never_closed, label::Role};
use crate::puzzle::Shape;

const BLANKS: [&str; 12] = ["x", "b", "_", "__", ".", "-", "--", "-1", "*", "none", "null", "nan"];

/// The tile value for `?`, a goal cell whose content does not matter. No number parses to it.
pub(super) const OPEN: u32 = u32::MAX;
/// The tile value for `-1`, which is a blank that may stand beside a tile 0.
pub(super) const MINUS_ONE: u32 = OPEN - 1;

/// A row of a grid, or a whole board on one line.
#[derive(Clone, Debug, Default)]
pub(super) struct CellRow {
    pub line: u64,
    /// The cells from the first non-empty one to the last. Words, and blanks but `-1`, are 0.
    pub tiles: Vec<u32>,
    /// The counts of empty cells before and after `tiles`. One such cell may be the blank.
    pub empty_before: usize,
    pub empty_after: usize,
    pub starts_with_number: bool,
    /// The count of cells that are numbers or `?`.
    pub numbers: usize,
    pub words: usize,
    pub first_word: Option<String>,
    /// Whether the row has an unmatched bracket, as in `[1 2 3`.
    pub is_unclosed: bool,
    /// The role that a comment at the right gives the row's board.
    pub comment: Role,
}

/// A bit set of tile numbers. Numbers too high for any board are ignored.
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
    pub fn of(rows: &[CellRow]) -> TileSet {
        let mut set = TileSet::default();
        set.extend(rows);
        set
    }

    pub fn extend(&mut self, rows: &[CellRow]) {
        rows.iter().flat_map(CellRow::placed).for_each(|tile| self.insert(tile));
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

    /// Whether `rows` share under a quarter of their tiles with this set, so both may be one board.
    pub fn is_mostly_disjoint(&self, rows: &[CellRow]) -> bool {
        let tiles = || rows.iter().flat_map(CellRow::placed);
        4 * tiles().filter(|&tile| self.contains(tile)).count() < self.count.min(tiles().count())
    }
}

impl CellRow {
    /// Parses `cells`, where `""` is an empty cell, as one row. If every non-empty cell is a packed
    /// board of one of the `packed_lengths`, each becomes its own row. Empty cells give no row.
    pub fn parse(line: u64, cells: &[&str], packed_lengths: &[usize]) -> Vec<CellRow> {
        let row = |cells: &[&str]| CellRow::new(line, cells, packed_lengths);
        let filled = || cells.iter().copied().filter(|cell| !cell.is_empty());
        if filled().all(|cell| unpack(cell, packed_lengths).is_some()) {
            return filled().filter_map(|cell| row(&[cell])).collect();
        }
        Vec::from_iter(row(cells))
    }

    fn new(line: u64, cells: &[&str], packed_lengths: &[usize]) -> Option<CellRow> {
        let first = cells.iter().position(|cell| !cell.is_empty())?;
        let last = cells.iter().rposition(|cell| !cell.is_empty())?;
        let mut row = CellRow {
            line,
            empty_before: first,
            empty_after: cells.len() - 1 - last,
            starts_with_number: number(cells[first]).is_some(),
            ..CellRow::default()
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
                row.tiles.push(if cell == "-1" { MINUS_ONE } else { 0 });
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

    /// The row's tiles, without the `?` cells, and with 0 for any blank.
    pub fn placed(&self) -> impl Iterator<Item = u32> {
        self.tiles
            .iter()
            .filter(|&&tile| tile != OPEN)
            .map(|&tile| if tile == MINUS_ONE { 0 } else { tile })
    }

    pub fn has_blank(&self) -> bool {
        self.tiles.iter().any(|&tile| tile == 0 || tile == MINUS_ONE)
    }

    /// The count of cells that suggest a board. `?` counts only if the row has no words.
    pub fn counted_numbers(&self) -> usize {
        self.numbers - if self.words > 0 { self.len() - self.placed().count() } else { 0 }
    }

    pub fn has_empty_end(&self) -> bool {
        self.empty_before + self.empty_after > 0
    }

    /// The row's number, if the row is a single number and nothing else.
    pub fn lone_number(&self) -> Option<u32> {
        let is_lone = (self.len(), self.numbers) == (1, 1) && self.empty_before == 0;
        // A number with five or more distinct digits is taken for a damaged packed board.
        self.placed().next().filter(|lone| is_lone && distinct_digits(&lone.to_string()) < 5)
    }

    /// Whether the row has tiles 1 to `len - 2`, as a whole board does even with a serial number.
    pub fn has_every_tile(&self) -> bool {
        let tiles = TileSet::of(std::slice::from_ref(self));
        (1..self.len() as u32 - 1).all(|tile| tiles.contains(tile))
    }

    /// Whether this row cannot be part of a grid: a lone cell, a huge number, or words (`Board 2`).
    pub fn is_stray(&self) -> bool {
        self.len() == 1 && !self.has_empty_end()
            || self.placed().any(|tile| tile >= 100_000)
            || self.words >= self.numbers.max(1)
    }

    /// Whether the row is three or more consecutive numbers from 0 or 1, such as `1 2 3`.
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

/// Whether the rows `before` and `after` are parts of one wide partial goal, although one part is all `?`
/// and so has no tiles to tell that by. Rows of up to six cells are never taken for boards.
pub(super) fn are_one_open_goal(before: &[CellRow], after: &[CellRow]) -> bool {
    let is_open = |rows: &[CellRow]| rows.iter().flat_map(|row| &row.tiles).all(|&it| it == OPEN);
    // A row such as `1 2 ... 9` could be a board, but is more likely the goal's first row.
    let is_board = |rows: &[CellRow]| {
        let (tiles, cells) = (TileSet::of(rows), rows.len() * rows[0].len());
        (1..cells as u32).all(|tile| tiles.contains(tile))
            && !matches!(rows, [row] if row.counts_up())
    };
    let width = before[0].len();
    width > 6
        && (is_open(after) && !is_board(before) || is_open(before) && !is_board(after))
        && before.iter().chain(after).all(|row| row.len() == width)
}

pub(super) fn bad_cell(word: &str) -> InputError {
    ErrorCode::BadCell.error(format!("\"{word:.40}\" is neither a tile nor the blank"))
}

/// Whether `text` is one tile or one blank.
pub(crate) fn is_cell(text: &str) -> bool {
    !text.is_empty() && (is_blank(text) || text.len() <= 2 && number(text).is_some())
}

pub(super) fn is_blank(cell: &str) -> bool {
    cell.is_empty() || BLANKS.iter().any(|blank| cell.eq_ignore_ascii_case(blank))
}

/// Parses `cell` as a whole number, which may be written `5`, `05`, `5.` or `5.0e+00`.
pub(super) fn number(cell: &str) -> Option<u32> {
    if !cell.starts_with(|letter: char| letter.is_ascii_digit()) {
        return None;
    }
    let number = cell.parse().ok().or_else(|| {
        let value: f64 = cell.contains(['.', '+']).then(|| cell.parse().ok())??;
        (f64::from(value as u32) == value).then_some(value as u32)
    });
    number.filter(|&number| number < MINUS_ONE)
}

pub(super) fn number_or_open(cell: &str) -> Option<u32> {
    number(cell).or_else(|| (cell == "?").then_some(OPEN))
}

/// Parses a packed board, which has one hexadecimal digit a cell: `123456789abcdef0`.
fn unpack(cell: &str, lengths: &[usize]) -> Option<Vec<u32>> {
    let cell = cell.strip_prefix("0x").filter(|digits| digits.len() == 16).unwrap_or(cell);
    if !lengths.contains(&cell.len()) || !cell.is_ascii() {
        return None;
    }
    // `b` is hexadecimal 11, except on boards too small for a tile 11, where it is the blank.
    let tile = |at: usize| match char::from(cell.as_bytes()[at]).to_digit(16) {
        Some(digit) if digit != 11 || cell.len() > 11 => Some(digit),
        _ if &cell[at..=at] == "?" => Some(OPEN),
        _ => is_blank(&cell[at..=at]).then_some(0),
    };
    let tiles: Vec<u32> = (0..cell.len()).map(tile).collect::<Option<_>>()?;
    (distinct_digits(cell) >= if tiles.contains(&OPEN) { 1 } else { 3 }).then_some(tiles)
}

pub(super) fn distinct_digits(text: &str) -> usize {
    let digits = text.bytes().filter(u8::is_ascii_digit);
    digits.fold(0_u16, |seen, digit| seen | 1 << (digit - b'0')).count_ones() as usize
}

/// Whether `word` is probably a packed board, perhaps mistyped: it has nearly every digit, or is
/// mostly digits without being a plain number or a date, like `1234o5` or `1.23457E+15`.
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
