//! Fitting text to a terminal's width. A pipe gets its lines whole.

use std::{
    borrow::Cow,
    io::{self, Write},
    os::fd::AsFd,
};

use rustix::termios::tcgetwinsize;
use unicode_width::UnicodeWidthChar;

/// The width assumed for a terminal that does not report one.
const USUAL_COLUMNS: usize = 80;
/// Text is never wrapped to fewer columns than this.
const FEWEST_COLUMNS: usize = 20;

/// The terminal, pipe or file that text is written to.
#[derive(Clone, Copy)]
pub(super) struct Screen {
    /// The terminal's width, or `None` for a pipe or a file.
    pub columns: Option<usize>,
}

impl Screen {
    pub fn of(stream: impl AsFd) -> Screen {
        let columns = tcgetwinsize(stream).ok().map(|size| match size.ws_col {
            0 => USUAL_COLUMNS,
            columns => usize::from(columns).max(FEWEST_COLUMNS),
        });
        Screen { columns }
    }

    /// Wraps the lines of `text` that are too long, and indents their continuations.
    pub fn fit(self, text: &str) -> Cow<'_, str> {
        let Some(columns) = self.columns else { return text.into() };
        let mut fitted = String::new();
        for mut line in text.split_inclusive('\n') {
            let indent = (line.len() - line.trim_start_matches(' ').len() + 2).min(columns / 4);
            let mut room = columns;
            while let Some(end) = overflow(line, room) {
                room = columns - indent;
                let (head, rest) = line.split_at(break_before(line, end, room));
                fitted += &format!("{}\n{:indent$}", head.trim_end(), "");
                line = rest.trim_start_matches(' ');
            }
            fitted += line;
        }
        fitted.into()
    }
}

/// Writes `text` to standard output, wrapped if that is a terminal.
pub fn print(text: &str) -> io::Result<()> {
    io::stdout().write_all(Screen::of(io::stdout()).fit(text).as_bytes())
}

/// The byte offset of the first character of `text` that does not fit in `columns`, if there is
/// one.
fn overflow(text: &str, columns: usize) -> Option<usize> {
    let mut used = 0;
    let is_past = |&(_, letter): &(usize, char)| {
        used += letter.width().unwrap_or(0);
        used > columns
    };
    text.char_indices().find(is_past).map(|(at, _)| at)
}

/// The best byte offset, up to `end`, at which to break `line`, whose continuation has `room`
/// columns: after a board's row, between words, or else between the moves of a word that is too
/// long for any line.
fn break_before(line: &str, end: usize, room: usize) -> usize {
    let (bytes, start) = (line.as_bytes(), line.len() - line.trim_start_matches(' ').len());
    let last = |is_good: &dyn Fn(usize) -> bool| {
        (start + 1..=end).rfind(|&at| line.is_char_boundary(at) && is_good(at))
    };
    let is_in_line = |at: usize| {
        let beginning = &line[at..line.floor_char_boundary(at + 4 * room + 4)];
        overflow(beginning.split([' ', '\n']).next().unwrap_or_default(), room).is_none()
    };
    let is_after_row =
        |at: usize| bytes[at - 1] == b'/' && bytes[at].is_ascii_digit() && at + 16 > end;
    let is_after_word = |at: usize| bytes[at] == b' ' && bytes.get(at + 1) != Some(&b'(');
    last(&is_after_row)
        .or(last(&is_after_word).filter(|&at| is_in_line(at + 1)))
        .or(last(&|at| b",/".contains(&bytes[at - 1]) && at + 16 > end))
        .or(last(&|at| !bytes[at].is_ascii_digit()))
        .unwrap_or(end)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn lines_fit_and_keep_their_numbers_whole(
            text in "( {0,3}([0-9]{1,4}[ ,/]|[UDLR][2-9]?|[a-z]{1,9} |目|\\()+\n){1,3}",
            columns in FEWEST_COLUMNS..100,
        ) {
            let fitted = Screen { columns: Some(columns) }.fit(&text);
            prop_assert!(fitted.lines().all(|line| overflow(line, columns).is_none()), "{fitted}");
            let numbers = |text: &str| -> Vec<String> {
                let numbers = text.split(|letter: char| !letter.is_ascii_digit());
                numbers.filter(|it| !it.is_empty()).map(String::from).collect()
            };
            prop_assert_eq!(numbers(&fitted), numbers(&text));
            prop_assert_eq!(fitted.replace([' ', '\n'], ""), text.replace([' ', '\n'], ""));
        }
    }
}
