//! One line of input, as brackets and rows of cells.

use std::borrow::Cow;

use super::{
    letters::{direction, normalise},
    row::{self, Row},
};

/// What parts cells, the most binding last. Where none does, spaces do.
const SEPARATORS: [char; 4] = ['|', ';', ',', '\t'];

pub(super) enum Line {
    /// It ends a grid.
    Empty,
    /// A comment, or the sides of a tall box. It leaves a grid open.
    Nothing,
    Border {
        bottom: bool,
    },
    /// A scramble, and its serial number.
    Moves(String, Option<u32>),
    Cells(Cells),
}

pub(super) struct Cells {
    /// Whatever stood before `=` or `:`.
    pub label: String,
    /// Whether the line has a bar at each end.
    pub boxed: bool,
    pub tokens: Vec<Token>,
}

pub(super) enum Token {
    Open,
    Close,
    Row(Row),
}

impl Cells {
    /// How many numbers the label holds. A packed board counts as many.
    pub fn label_numbers(&self) -> usize {
        let words = self.label.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
        words
            .map(|word| {
                if row::looks_packed(word) {
                    word.len()
                } else {
                    row::number(word).into_iter().count()
                }
            })
            .sum()
    }

    /// Whether the label says that what follows is a goal, as in `Goal state:`.
    pub fn announces_goal(&self) -> bool {
        let words = || {
            self.label.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty())
        };
        words().count() <= 4
            && words()
                .any(|word| ["goal", "target"].iter().any(|name| word.eq_ignore_ascii_case(name)))
    }

    /// Whether dropping the label might drop a board.
    pub fn label_holds_a_board(&self) -> bool {
        self.label_numbers() >= 4
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.tokens
            .iter()
            .filter_map(|token| if let Token::Row(row) = token { Some(row) } else { None })
    }
}

/// Whether a line is a JSON request, and not a board in braces.
pub(crate) fn is_request(line: &str) -> bool {
    let inside =
        line.trim_start_matches([' ', '\t', '\u{feff}']).strip_prefix('{').map(str::trim_start);
    inside.is_some_and(|inside| {
        inside.starts_with('}') || inside.starts_with('"') && inside.contains(':')
    })
}

/// Whether `text` is one tile or one blank.
#[cfg(feature = "cli")]
pub(crate) fn is_cell(text: &str) -> bool {
    !text.is_empty() && (row::is_blank(text) || text.len() <= 2 && row::number(text).is_some())
}

pub(super) fn scan(number: u64, line: &str, packed_lengths: &[usize]) -> Line {
    let line = normalise(line);
    let (text, has_comment) =
        comment_start(&line).map_or((&*line, false), |at| (&line[..at], true));
    let is_filler = |letter: char| letter.is_whitespace() || ",;\"".contains(letter);
    if text.chars().all(is_filler) || text.trim_start().starts_with("```") {
        return if has_comment { Line::Nothing } else { Line::Empty };
    }
    if let Some(border) = border(text) {
        return border;
    }
    // NumPy ends an array with its type, which is no label.
    let text =
        text.split_once("dtype=").map_or(text.into(), |(array, _)| Cow::from(format!("{array})")));
    let (label, text) = text.rsplit_once(['=', ':']).unwrap_or(("", &text));
    let serial_end = text.trim_start().trim_start_matches(|letter: char| letter.is_ascii_digit());
    let moves = serial_end.trim_start_matches(['.', ')']).trim_matches(is_filler);
    let serial = &text[..text.len() - serial_end.len()];
    if is_moves(moves) && (serial.trim().is_empty() || !serial_end.starts_with(char::is_alphabetic))
    {
        return Line::Moves(moves.into(), row::number(serial.trim()).or(row::number(label.trim())));
    }
    let text = if text.contains(['"', '\'']) {
        text.replace(['"', '\''], " ").into()
    } else {
        Cow::from(text)
    };
    let inside_box = text.trim().strip_prefix('|').and_then(|rest| rest.strip_suffix('|'));
    let mut tokens = Vec::new();
    let mut rest = inside_box.unwrap_or(&text);
    loop {
        let end = rest.find(['[', '{', '(', ']', '}', ')', '/']).unwrap_or(rest.len());
        let (stretch, after) = rest.split_at(end);
        // The name in `array([1, 2, ...])` is no cell.
        let is_name =
            after.starts_with("([") && !stretch.ends_with(|letter: char| !letter.is_alphabetic());
        if !is_name {
            let rows = split_rows(stretch).into_iter();
            tokens.extend(
                rows.filter_map(|cells| Row::new(number, &cells, packed_lengths)).map(Token::Row),
            );
        }
        match after.chars().next() {
            None => {
                join_serial_number(&mut tokens);
                return Line::Cells(Cells {
                    label: label.trim().into(),
                    boxed: inside_box.is_some(),
                    tokens,
                });
            }
            Some('[' | '{' | '(') => tokens.push(Token::Open),
            Some('/') => {}
            Some(_) => tokens.push(Token::Close),
        }
        rest = &after[1..];
    }
}

/// Where a comment starts. The `#` of `Puzzle #1:` or of a spreadsheet's `#VALUE!` starts none.
fn comment_start(line: &str) -> Option<usize> {
    const SPREADSHEET_ERRORS: [&str; 6] = ["VALUE!", "REF!", "NUM!", "NAME?", "DIV/0!", "N/A"];
    let mut marks = line.match_indices('#').map(|(at, _)| at).peekable();
    marks.peek()?;
    let first_letter = line.find(char::is_alphabetic).unwrap_or(line.len());
    let first_digit = line.find(|letter: char| letter.is_ascii_digit());
    marks.find(|&at| {
        let is_label = first_letter < at && first_digit == Some(at + 1);
        !is_label && !SPREADSHEET_ERRORS.iter().any(|error| line[at + 1..].starts_with(error))
    })
}

fn border(text: &str) -> Option<Line> {
    let is_rule =
        |letter: char| "-=_+".contains(letter) || ('\u{2500}'..='\u{257f}').contains(&letter);
    if !text
        .chars()
        .all(|letter| is_rule(letter) || letter.is_whitespace() || "|:,;".contains(letter))
    {
        return None;
    }
    Some(if text.contains(is_rule) {
        Line::Border { bottom: text.contains(['└', '╚', '╰', '┗']) }
    } else {
        Line::Nothing
    })
}

fn is_moves(text: &str) -> bool {
    // `r1,r2,r3` is a header.
    let is_header = text.contains([',', ';', '\t'])
        && words(text)
            .all(|word| word.len() > 1 && word.starts_with(&text[..text.ceil_char_boundary(1)]));
    words(text).next().is_some() && words(text).all(is_move) && !is_header
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', ',', ';', '\t']).filter(|word| !word.is_empty())
}

/// Whether a word is letters or arrows for moves, with any counts.
pub(crate) fn is_move(word: &str) -> bool {
    let is_direction = |letter| direction(letter).is_some();
    word.starts_with(is_direction)
        && word.chars().all(|letter| is_direction(letter) || letter.is_ascii_digit())
}

/// Whether a line is mostly moves, as a scramble with a slip in it is.
pub(super) fn is_mostly_moves(text: &str) -> bool {
    let moves = text.split_whitespace().filter(|word| is_move(word)).count();
    moves >= 2 && 2 * moves > text.split_whitespace().count()
}

/// The cells of a stretch of text. They are several rows if a separator parts groups of cells, as
/// in `1 2 3; 4 5 0`.
fn split_rows(text: &str) -> Vec<Vec<&str>> {
    let groups = split_groups(text);
    let filled = |group: &Vec<&str>| group.iter().filter(|cell| !cell.is_empty()).count();
    if groups.len() == 1 || groups.iter().all(|group| filled(group) != 1) {
        groups
    } else {
        vec![groups.concat()]
    }
}

fn split_groups(text: &str) -> Vec<Vec<&str>> {
    match SEPARATORS.into_iter().find(|&separator| text.contains(separator)) {
        Some(separator) => {
            text.split(separator).map(|part| split_groups(part.trim()).concat()).collect()
        }
        None if text.trim().is_empty() => vec![vec![""]],
        None => vec![text.split_whitespace().collect()],
    }
}

/// Moves a lone number in front of a bracket, as in `7, [5, 1, ...]`, into the row after it.
fn join_serial_number(tokens: &mut Vec<Token>) {
    let Some(Token::Row(first)) = tokens.first() else { return };
    let (serial, is_lone) = (first.tiles[0], (first.len(), first.numbers) == (1, 1));
    let is_set_off = !matches!(tokens.get(1), Some(Token::Row(_)));
    let next = tokens
        .iter_mut()
        .skip(1)
        .find_map(|token| if let Token::Row(row) = token { Some(row) } else { None });
    if let Some(next) = next.filter(|_| is_lone && is_set_off) {
        next.tiles.insert(0, serial);
        (next.starts_with_number, next.starts_outside) = (true, true);
        tokens.remove(0);
    }
}
