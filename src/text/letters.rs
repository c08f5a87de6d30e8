//! Single characters: their plain forms, the moves that they name, and which are safe to print.

use std::{borrow::Cow, fmt::Display};

use unicode_normalization::UnicodeNormalization;

use super::MAX_LINE_BYTES;
use crate::puzzle::Move;

/// NFKC, less invisible characters, with one form for each separator.
pub(super) fn normalise(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let plain = |letter| match letter {
        '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' => None,
        '│' | '┃' | '║' => Some('|'),
        '、' => Some(','),
        '−' | '–' | '—' => Some('-'),
        '“' | '”' | '‘' | '’' => Some('"'),
        _ => Some(letter),
    };
    if text.len() <= MAX_LINE_BYTES {
        return text.nfkc().filter_map(plain).collect();
    }
    // Longer text is only moves. NFKC would hold a whole run of accents, and spell out ligatures of
    // up to 18 letters, so each character is taken alone and is not let grow.
    let alone = |letter: char| letter.nfkc().take(letter.len_utf8());
    text.chars().flat_map(alone).filter_map(plain).collect()
}

/// The direction that a letter, in either case, an arrow or a Chinese character names.
pub(super) fn direction(letter: char) -> Option<Move> {
    let names = ["Dd↓下", "Ll←左", "Rr→右", "Uu↑上"];
    names.iter().position(|names| names.contains(letter)).map(Move::from_bits)
}

/// `text` as one line that cannot steer a terminal: whatever is not visible is escaped.
pub fn printable(text: impl Display) -> String {
    let mut safe = String::new();
    for letter in text.to_string().chars() {
        match letter {
            '"' | '\'' | '\\' => safe.push(letter),
            _ => safe.extend(letter.escape_debug()),
        }
    }
    safe
}
