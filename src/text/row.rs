//! A row of cells, and what each cell means.

use super::InputError;

const BLANKS: [&str; 12] = ["x", "b", "_", "__", ".", "-", "--", "-1", "*", "none", "null", "nan"];

/// Cells that stand together: a row of a grid, or a whole board on one line.
#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    pub line: u64,
    /// The cells from the first filled one to the last. A blank is 0, and so is a word.
    pub tiles: Vec<u32>,
    /// Empty cells before them and after them. One of those may be the blank.
    pub empty_before: usize,
    pub empty_after: usize,
    /// Whether the first cell is a number, and whether it stood outside the row's brackets.
    pub starts_with_number: bool,
    pub starts_outside: bool,
    /// How many cells are numbers, and how many are words.
    pub numbers: usize,
    pub words: usize,
    pub first_word: Option<String>,
}

impl Row {
    /// Reads cells, where `""` is an empty one. A board may be packed into so many symbols.
    pub fn new(line: u64, cells: &[&str], packed_lengths: &[usize]) -> Option<Row> {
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
            } else if let Some(tile) = number(cell) {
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

    pub fn has_empty_end(&self) -> bool {
        self.empty_before + self.empty_after > 0
    }

    /// Whether this is no row of any grid: a lone cell, a huge number, or words such as `Board 2`.
    pub fn is_stray(&self) -> bool {
        self.len() == 1 && !self.has_empty_end()
            || self.tiles.iter().any(|&tile| tile >= 100_000)
            || self.words >= self.numbers.max(1)
    }

    /// Fails if a cell is a word.
    pub fn check_words(&self) -> Result<(), InputError> {
        self.first_word.as_deref().map(bad_cell).map_or(Ok(()), Err)
    }
}

pub(super) fn bad_cell(word: &str) -> InputError {
    InputError::new("bad_cell", format!("\"{word:.40}\" is neither a tile nor the blank"))
}

pub(super) fn is_blank(cell: &str) -> bool {
    cell.is_empty() || BLANKS.iter().any(|blank| cell.eq_ignore_ascii_case(blank))
}

/// A whole number, which may be written `5`, `05`, `5.` or `5.0e+00`.
pub(super) fn number(cell: &str) -> Option<u32> {
    if !cell.starts_with(|letter: char| letter.is_ascii_digit()) {
        return None;
    }
    cell.parse().ok().or_else(|| {
        let value: f64 = cell.contains(['.', '+']).then(|| cell.parse().ok())??;
        (f64::from(value as u32) == value).then_some(value as u32)
    })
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
        _ => is_blank(&cell[at..=at]).then_some(0),
    };
    let tiles: Vec<u32> = (0..cell.len()).map(tile).collect::<Option<_>>()?;
    (distinct_digits(cell) >= 3).then_some(tiles)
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
    distinct_digits(word) >= 7 || is_garbled && word.matches('.').count() < 2
}
