//! Character helpers: Unicode normalisation, direction letters, and escaping for terminals.

use std::{borrow::Cow, fmt::Display};

use unicode_normalization::UnicodeNormalization;

use super::MAX_LINE_BYTES;
use crate::puzzle::Move;

/// Applies Unicode NFKC, drops invisible characters, and maps bars, dashes and the like to ASCII.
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
    // Text this long can only be moves. To bound memory, normalise each character alone and cap its
    // growth: NFKC would buffer a whole run of accents, and expand a ligature to up to 18 letters.
    let alone = |letter: char| letter.nfkc().take(letter.len_utf8());
    text.chars().flat_map(alone).filter_map(plain).collect()
}

/// The direction that a letter, in either case, an arrow or a Chinese character names.
pub(super) fn direction(letter: char) -> Option<Move> {
    let names = ["Dd↓下", "Ll←左", "Rr→右", "Uu↑上"];
    names.iter().position(|names| names.contains(letter)).map(Move::from_bits)
}

/// Escapes control and invisible characters, so that `text` is one line and safe for a terminal.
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
