//! The lexer for moves: letters, words, arrows or tile numbers, in lists and reconstructions.
//!
//! Comments, numbering, and brackets and quotes that only group are skipped. Any other mark is an
//! error, since it may change the moves, as the prime in `R'` or the repeat in `(RU)2` does.

use super::{
    ErrorCode, InputError,
    letters::{direction, normalise},
};
use crate::puzzle::{Move, Shape};

/// The most moves that are read at once: more than any solution has.
pub const MAX_MOVES: usize = 3_000_000;
/// The most moves read for a board of up to 16 cells, where a review searches at every move.
const MAX_SMALL_MOVES: usize = 10_000;

/// The names of the directions, in the order of [`Move::ALL`].
const WORDS: [&str; 4] = ["down", "left", "right", "up"];
/// Words that may come before a move's number, as in `step 3: U`.
const NUMBERING: [&str; 2] = ["step", "move"];

/// A move as the user wrote it, before it is checked against a board.
#[derive(Clone, Copy)]
pub(super) enum WrittenMove {
    Direction(Move),
    Tile(u32),
}

struct MoveLexer<F> {
    are_tiles: bool,
    /// The callback that receives each move.
    emit: F,
    /// The number of moves read so far, which may not exceed `limit`.
    count: usize,
    limit: usize,
    /// The quote character that is currently open.
    quote: Option<char>,
    parens: usize,
    /// The latest step number, such as the 3 of `3. U`, and the count of moves before it.
    numbering: Option<(u32, usize)>,
}

/// The most moves that are read for a board of `shape`.
pub(super) fn move_limit(shape: Shape) -> usize {
    if shape.is_packable() { MAX_SMALL_MOVES } else { MAX_MOVES }
}

pub(super) fn too_many(limit: usize) -> InputError {
    ErrorCode::TooLarge.error(format!("there are more than {limit} moves"))
}

/// Calls `emit` for up to `limit` moves, and returns their count. The moves are tile numbers if
/// `are_tiles`, and otherwise directions.
pub(super) fn read(
    text: &str,
    limit: usize,
    are_tiles: bool,
    emit: impl FnMut(WrittenMove),
) -> Result<usize, InputError> {
    let text = normalise(text);
    let mut lexer =
        MoveLexer { are_tiles, emit, count: 0, limit, quote: None, parens: 0, numbering: None };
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

impl<F: FnMut(WrittenMove)> MoveLexer<F> {
    /// Consumes one move or mark from `text` and returns the rest. `before` is the previous char.
    fn take<'a>(&mut self, before: char, text: &'a str) -> Result<&'a str, InputError> {
        let letter = text.chars().next().unwrap_or_default();
        let rest = &text[letter.len_utf8()..];
        // No known word has more than five letters, so six are enough to look at.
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
            // Skip `(12)`, which is a step number or a count of the moves.
            '(' if let (digits @ [_, ..], [b')', ..]) = split_digits(rest)
                && !self.are_tiles
                && !is_joined
                && before != ')' =>
            {
                return Ok(&rest[digits.len() + 1..]);
            }
            '(' => self.parens += 1,
            ')' if self.parens > 0 => self.parens -= 1,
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

    /// Consumes a tile, or a step number such as `3.`. Step numbers must rise, with moves between.
    fn take_number<'a>(&mut self, text: &'a str) -> Result<&'a str, InputError> {
        let (digits, rest) = text.split_at(split_digits(text).0.len());
        let number: u32 = digits.parse().map_err(|_| self.unreadable(digits))?;
        let rest_after_mark =
            rest.strip_prefix(['.', ':']).or(rest.strip_prefix(')').filter(|_| self.parens == 0));
        let is_next = self
            .numbering
            .map_or(number <= 2, |(last, before)| number > last && self.count > before);
        match rest_after_mark {
            Some(rest) if is_next && !rest.starts_with(|letter: char| letter.is_ascii_digit()) => {
                self.numbering = Some((number, self.count));
                Ok(rest)
            }
            _ if self.are_tiles => self.add(WrittenMove::Tile(number), 1).map(|()| rest),
            _ => Err(self.unreadable(digits)),
        }
    }

    /// Consumes the optional repeat count after `step`, such as the 3 of `R3`.
    fn take_count<'a>(&mut self, step: Move, text: &'a str) -> Result<&'a str, InputError> {
        let (digits, rest) = text.split_at(split_digits(text).0.len());
        match if digits.is_empty() { 1 } else { digits.parse().unwrap_or(usize::MAX) } {
            0 => Err(self.unreadable(format!("{}0", step.letter()))),
            count => self.add(WrittenMove::Direction(step), count).map(|()| rest),
        }
    }

    fn add(&mut self, written: WrittenMove, count: usize) -> Result<(), InputError> {
        if count > self.limit - self.count {
            return Err(too_many(self.limit));
        }
        (0..count).for_each(|_| (self.emit)(written));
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

/// Each word of `line`, with its byte offset.
pub(super) fn words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = line.split(|it: char| it.is_whitespace() || it.is_ascii_punctuation());
    let words = words.filter(|word| !word.is_empty());
    words.map(move |word| (word.as_ptr().addr() - line.as_ptr().addr(), word))
}

/// Whether `word` is a direction's name, or letters or arrows, with any counts: `up2`, `R3U`.
pub(crate) fn is_move(word: &str) -> bool {
    let is_direction = |letter| direction(letter).is_some();
    let name = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
    WORDS.iter().any(|known| name.eq_ignore_ascii_case(known))
        || word.starts_with(is_direction)
            && word.chars().all(|letter| is_direction(letter) || letter.is_ascii_digit())
}

/// Whether `text` has enough moves in it to be a scramble, even one with a typo.
pub(super) fn is_mostly_moves(text: &str) -> bool {
    if !text.contains(|letter: char| letter.is_alphabetic() || !letter.is_ascii()) {
        return false;
    }
    let words = || words(text).map(|(_, word)| word);
    let numbers = words().filter(|word| word.bytes().all(|byte| byte.is_ascii_digit())).count();
    let moves = words().filter(|word| is_move(word)).count();
    let others = words().count() - numbers - moves;
    // `r1,r2,r3` is a CSV header, although each word also reads as a move.
    let initial = words().next().and_then(|word| word.chars().next()).unwrap_or_default();
    let is_column =
        |word: &str| word.strip_prefix(initial).is_some_and(|number| number.parse::<u32>().is_ok());
    let is_header = text.contains([',', ';', '\t']) && words().all(is_column);
    moves > others && moves >= numbers && !is_header
}
