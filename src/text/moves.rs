//! Moves as they are written: letters, words, arrows or tiles, in lists and reconstructions.
//!
//! Comments, numbering, and brackets and quotes that only group are passed over. Any other mark is
//! an error, since it may change the moves, as a prime or a repeat does.

use super::{
    ErrorCode, InputError,
    letters::{direction, normalise},
};
use crate::puzzle::{Move, Shape};

/// The most moves that are read at once: more than any solution has.
pub const MAX_MOVES: usize = 3_000_000;
/// The same for a board of up to 16 cells, where a review searches at every move.
const MAX_SMALL_MOVES: usize = 10_000;

/// In the order of [`Move::ALL`].
const WORDS: [&str; 4] = ["down", "left", "right", "up"];
/// Words that may stand before a move's number.
const NUMBERING: [&str; 2] = ["step", "move"];

/// A move as it was written.
#[derive(Clone, Copy)]
pub(super) enum Written {
    Direction(Move),
    Tile(u32),
}

struct Lexer<F> {
    are_tiles: bool,
    /// What is given each move.
    each: F,
    /// How many moves there have been, and how many there may be.
    count: usize,
    most: usize,
    /// The quote that is open, and how many parentheses are.
    quote: Option<char>,
    parentheses: usize,
    /// The last number of the numbering, and how many moves there were before it.
    numbering: Option<(u32, usize)>,
}

/// The most moves that are read for a board of `shape`.
pub(super) fn most_read(shape: Shape) -> usize {
    if shape.is_packable() { MAX_SMALL_MOVES } else { MAX_MOVES }
}

pub(super) fn too_many(most: usize) -> InputError {
    ErrorCode::TooLarge.error(format!("there are more than {most} moves"))
}

/// Gives `each` up to `most` directions, or else numbers of tiles, and returns how many there were.
pub(super) fn read(
    text: &str,
    most: usize,
    are_tiles: bool,
    each: impl FnMut(Written),
) -> Result<usize, InputError> {
    let text = normalise(text);
    let mut lexer =
        Lexer { are_tiles, each, count: 0, most, quote: None, parentheses: 0, numbering: None };
    for line in text.split(['\n', '\r']) {
        let line =
            line.split('#').next().and_then(|line| line.split("//").next()).unwrap_or_default();
        let words = || line.split_whitespace().enumerate();
        if words().nth(2).is_some() && words().all(|(at, word)| (word == "→") == (at % 2 == 1)) {
            return Err(ErrorCode::Ambiguous
                .error("→ could be a move, or only stand between moves; use commas"));
        }
        let mut rest = line;
        while !rest.is_empty() {
            let before = line[..line.len() - rest.len()].chars().next_back().unwrap_or(' ');
            rest = lexer.take(before, rest)?;
        }
    }
    match (lexer.quote, lexer.numbering) {
        (Some(quote), _) => Err(lexer.unreadable(quote)),
        (_, Some((number, before))) if before == lexer.count => Err(lexer.unreadable(number)),
        _ => Ok(lexer.count),
    }
}

impl<F: FnMut(Written)> Lexer<F> {
    /// Takes one move or one mark off the front of `text`, and returns the rest.
    fn take<'a>(&mut self, before: char, text: &'a str) -> Result<&'a str, InputError> {
        let letter = text.chars().next().unwrap_or_default();
        let rest = &text[letter.len_utf8()..];
        // Every word is short, so no more than this is looked at.
        let word = &text[..text.bytes().take(6).take_while(u8::is_ascii_alphabetic).count()];
        let is = |known: &&str| !before.is_ascii_alphabetic() && word.eq_ignore_ascii_case(known);
        let is_joined = before.is_alphanumeric() || direction(before).is_some();
        match letter {
            _ if letter.is_whitespace() || ",;[]{}向移".contains(letter) => {}
            '.' | '。' if is_joined && rest.trim().is_empty() => {}
            '-' if let Some(rest) = rest.strip_prefix('>') => return Ok(rest),
            _ if self.quote == Some(letter) => self.quote = None,
            '"' | '\'' | '`' if self.quote.is_none() && !is_joined && before != ')' => {
                self.quote = Some(letter)
            }
            // `(12)` numbers or counts the moves.
            '(' if let (digits @ [_, ..], [b')', ..]) = split_digits(rest)
                && !self.are_tiles
                && !is_joined
                && before != ')' =>
            {
                return Ok(&rest[digits.len() + 1..]);
            }
            '(' => self.parentheses += 1,
            ')' if self.parentheses > 0 => self.parentheses -= 1,
            '0'..='9' => return self.take_number(text),
            _ if NUMBERING.iter().any(is) => return Ok(&text[word.len()..]),
            _ if self.are_tiles => {
                return Err(self.unreadable(text.split([' ', ',']).next().unwrap_or_default()));
            }
            _ if let Some(step) = WORDS.iter().position(is) => {
                return self.take_count(Move::from_bits(step), &text[word.len()..]);
            }
            _ => {
                return self
                    .take_count(direction(letter).ok_or_else(|| self.unreadable(letter))?, rest);
            }
        }
        Ok(rest)
    }

    /// A tile, or numbering such as `3.`, which must rise and have moves between.
    fn take_number<'a>(&mut self, text: &'a str) -> Result<&'a str, InputError> {
        let (digits, rest) = text.split_at(split_digits(text).0.len());
        let number: u32 = digits.parse().map_err(|_| self.unreadable(digits))?;
        let rest_after_mark = rest
            .strip_prefix(['.', ':'])
            .or(rest.strip_prefix(')').filter(|_| self.parentheses == 0));
        let is_next = self
            .numbering
            .map_or(number <= 2, |(last, before)| number > last && self.count > before);
        match rest_after_mark {
            Some(rest) if is_next && !rest.starts_with(|letter: char| letter.is_ascii_digit()) => {
                self.numbering = Some((number, self.count));
                Ok(rest)
            }
            _ if self.are_tiles => self.add(Written::Tile(number), 1).map(|()| rest),
            _ => Err(self.unreadable(digits)),
        }
    }

    fn take_count<'a>(&mut self, step: Move, text: &'a str) -> Result<&'a str, InputError> {
        let (digits, rest) = text.split_at(split_digits(text).0.len());
        match if digits.is_empty() { 1 } else { digits.parse().unwrap_or(usize::MAX) } {
            0 => Err(self.unreadable(format!("{}0", step.letter()))),
            count => self.add(Written::Direction(step), count).map(|()| rest),
        }
    }

    fn add(&mut self, written: Written, count: usize) -> Result<(), InputError> {
        if count > self.most - self.count {
            return Err(too_many(self.most));
        }
        (0..count).for_each(|_| (self.each)(written));
        self.count += count;
        Ok(())
    }

    fn unreadable(&self, found: impl std::fmt::Display) -> InputError {
        let expected = if self.are_tiles {
            "a tile's number"
        } else {
            "U, D, L, R, a word for one or an arrow"
        };
        let number = self.count + 1;
        ErrorCode::BadMove
            .error(format!("move {number} is \"{found:.20}\", which is not {expected}"))
    }
}

fn split_digits(text: &str) -> (&[u8], &[u8]) {
    text.as_bytes().split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// Whether a word is moves: a direction's name, or its letters or arrows, with any counts.
pub(crate) fn is_move(word: &str) -> bool {
    let is_direction = |letter| direction(letter).is_some();
    let name = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
    WORDS.iter().any(|known| name.eq_ignore_ascii_case(known))
        || word.starts_with(is_direction)
            && word.chars().all(|letter| is_direction(letter) || letter.is_ascii_digit())
}

/// Whether a line is a scramble, even one with a slip in it.
pub(super) fn is_mostly_moves(text: &str) -> bool {
    if !text.contains(|letter: char| letter.is_alphabetic() || !letter.is_ascii()) {
        return false;
    }
    let words = || {
        text.split(|letter: char| letter.is_whitespace() || letter.is_ascii_punctuation())
            .filter(|word| !word.is_empty())
    };
    let numbers = words().filter(|word| word.bytes().all(|byte| byte.is_ascii_digit())).count();
    let moves = words().filter(|word| is_move(word)).count();
    let others = words().count() - numbers - moves;
    // `r1,r2,r3` is a header.
    let initial = words().next().and_then(|word| word.chars().next()).unwrap_or_default();
    let is_column =
        |word: &str| word.strip_prefix(initial).is_some_and(|number| number.parse::<u32>().is_ok());
    let is_header = text.contains([',', ';', '\t']) && words().all(is_column);
    moves > others && moves >= numbers && !is_header
}
