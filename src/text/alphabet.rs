//! Tiles written as letters from A, or in hexadecimal, which are turned into numbers.
//!
//! A letter can also be a move, the blank or a column's name. So lines of single characters are held
//! until one repeats, and are rewritten only if they make exactly one board. Any others go on unchanged.

use std::collections::VecDeque;

use super::{MAX_LINE_BYTES, moves::is_mostly_moves, read_grid, row::is_blank};
use crate::puzzle::Shape;

/// The most lines that are held. A box of 26 letters has fewer, even with borders between its rows.
const MAX_LINES: usize = 32;
/// The most cells in a row of a square grid of letters.
const MAX_WIDTH: u32 = 5;

// A set of characters has the bit for each one's value in base 36.
const DIGITS: u64 = 0b11_1111_1110;
const A: u64 = 1 << 10;
const B: u64 = 1 << 11;
const X: u64 = 1 << 33;

#[derive(Default)]
pub(super) struct LetterRows {
    /// Each held line's number, its text, and the set of its characters.
    lines: VecDeque<(u64, String, u64)>,
}

impl LetterRows {
    /// Holds the `line` with this `number` if it may be part of such a board, and says whether it did.
    pub fn hold(&mut self, number: u64, line: &str) -> bool {
        // A border matters only after a row.
        let is_wanted = |&set: &u64| set != 0 || !self.lines.is_empty() && !line.trim().is_empty();
        let set = characters(line).filter(is_wanted);
        self.lines.extend(set.map(|set| (number, line.into(), set)));
        set.is_some()
    }

    /// Whether the lines are the first rows of a square of letters, whose rest is worth waiting for.
    pub fn is_unfinished(&self) -> bool {
        let rows = || self.lines.iter().filter(|(_, _, set)| *set != 0);
        let width = rows().map(|(_, _, set)| set.count_ones()).max().unwrap_or(0);
        rows().any(|(_, line, set)| set & !(DIGITS | B | X) != 0 && !is_mostly_moves(line))
            && (rows().count() as u32 + 1..=MAX_WIDTH).contains(&width)
    }

    /// Removes the first line, once later ones cannot change it, or at once if `is_ending`.
    pub fn release(&mut self, size: Option<Shape>, is_ending: bool) -> Option<(u64, String)> {
        self.lines.front()?;
        // `sets[n]` has the characters of the first `n + 1` lines, for as long as none repeats.
        let add = |all: &mut u64, (_, _, set): &(_, _, u64)| {
            (*all & set == 0).then(|| *all |= set).map(|()| *all)
        };
        let sets = Vec::from_iter(self.lines.iter().scan(0, add));
        if sets.len() == self.lines.len() && sets.len() < MAX_LINES && !is_ending {
            return None;
        }
        let as_numbers = |(last, &set): (usize, &u64)| {
            let lines = self.lines.range(..=last).map(|(_, line, _)| line.as_str());
            as_numbers(lines, set, size)
        };
        let numbers = sets.iter().enumerate().rev().find_map(as_numbers);
        for ((_, line, set), numbers) in self.lines.iter_mut().zip(numbers.unwrap_or_default()) {
            // A full set overlaps every other, so that this line joins no later board.
            (*line, *set) = (numbers, u64::MAX);
        }
        self.lines.pop_front().map(|(number, line, _)| (number, line))
    }
}

/// `line` with numbers for its letters, if it is such a board by itself.
pub(super) fn with_numbers(line: &str, size: Option<Shape>) -> Option<String> {
    as_numbers([line].into_iter(), characters(line)?, size)?.pop()
}

/// Splits `line` into its label, its cells and its comment.
fn parts(line: &str) -> [&str; 3] {
    let (text, comment) = line.split_at(line.find('#').or(line.find("//")).unwrap_or(line.len()));
    let (label, cells) = text.split_at(text.rfind([':', '=']).map_or(0, |at| at + 1));
    [label, cells, comment]
}

/// The set of the tiles in `line`, if each is one letter or digit, and none repeats.
fn characters(line: &str) -> Option<u64> {
    // Digits alone may be a row of a hexadecimal grid, unless they are too many.
    let is_short = line.bytes().filter(u8::is_ascii_digit).count() <= MAX_WIDTH as usize;
    let has_letters = || line.bytes().any(|byte| byte.is_ascii_alphabetic());
    (line.len() <= MAX_LINE_BYTES && (is_short || has_letters())).then_some(())?;
    let mut words = parts(line)[1].split(|letter: char| !letter.is_alphanumeric());
    words.try_fold(0, |set, word| match word.parse::<char>().ok().and_then(|it| it.to_digit(36)) {
        Some(value @ 1..) => (set >> value & 1 == 0).then_some(set | 1 << value),
        _ => (word == "0" || is_blank(word)).then_some(set),
    })
}

/// `lines` with numbers for their letters, if those are the characters in `set` and make a board.
fn as_numbers<'a>(
    lines: impl Iterator<Item = &'a str>,
    set: u64,
    size: Option<Shape>,
) -> Option<Vec<String>> {
    // X is the blank, unless the letters reach it.
    let tiles = if set & X >> 1 == 0 { set & !X } else { set };
    let (digits, letters) = (tiles % A, tiles / A);
    ([0, DIGITS].contains(&digits) && letters > 1 && (letters + 1).is_power_of_two())
        .then_some(())?;
    let number = |letter: char| {
        let value = letter.to_digit(36).filter(|value| *value >= 10 && tiles >> value & 1 == 1)?;
        Some(value - 9 + digits.count_ones())
    };
    let rewrite = |line| {
        let [label, cells, comment] = parts(line);
        let cell = |part: &str| match (number(part.chars().next()?), part.get(1..)) {
            (Some(number), Some(mark)) if !mark.starts_with(char::is_alphanumeric) => {
                Some(format!("{number}{mark}"))
            }
            _ => None,
        };
        let parts = cells.split_inclusive(|letter: char| !letter.is_alphanumeric());
        format!(
            "{label}{}{comment}",
            String::from_iter(parts.map(|it| cell(it).unwrap_or(it.into())))
        )
    };
    let lines = Vec::from_iter(lines.map(rewrite));
    // A header such as `a,b,...,h,` is no board whose blank is the empty cell.
    let has_empty_end = |line: &str| line.trim_matches([',', ';', '\t']).len() < line.len();
    (lines.len() > 1 || !has_empty_end(&lines[0]) || lines[0].contains(['[', '/'])).then_some(())?;
    let cells = read_grid(&lines.join("\n"), size).ok()?.shape().cells();
    (cells == tiles.count_ones() as usize + 1).then_some(lines)
}
