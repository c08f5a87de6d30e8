//! Splits a line's cell text into brackets and rows.

use super::row::{CellRow, distinct_digits, is_blank};

pub(super) const OPENING: [char; 3] = ['[', '{', '('];
pub(super) const BRACKETS: [char; 6] = ['[', '{', '(', ']', '}', ')'];
/// Cell separators, from the outermost to the innermost. Text with none is split at spaces.
const SEPARATORS: [char; 4] = ['|', ';', ',', '\t'];

pub(super) enum Token {
    /// An opening bracket, as its index in [`OPENING`]. Its closing bracket has the same index.
    Open(usize),
    Close(usize),
    Row(CellRow),
}

/// Tokenises `text`, from line number `line`. `packed_lengths` are the lengths of packed boards.
pub(super) fn tokens(line: u64, text: &str, packed_lengths: &[usize]) -> Vec<Token> {
    let mut tokens = Vec::new();
    let joined = joined_groups(text).filter(|_| packed_lengths.ends_with(&[9]));
    let text = joined.as_deref().unwrap_or(text);
    let (mut rest, mut is_after_closing) = (text, false);
    loop {
        let (stretch, after) = rest.split_at(rest.find(BRACKETS).unwrap_or(rest.len()));
        let first_row = tokens.len();
        for cells in stretch.split('/').flat_map(split_rows) {
            tokens.extend(CellRow::parse(line, &cells, packed_lengths).into_iter().map(Token::Row));
        }
        // Words outside the brackets, such as `new int` or `dtype=uint8`, are code.
        let is_outside = is_after_closing || after.starts_with(OPENING);
        let has_numbers = |token: &Token| matches!(token, Token::Row(row) if row.numbers > 0);
        if is_outside && !tokens[first_row..].iter().any(has_numbers) {
            tokens.truncate(first_row);
        }
        let Some(bracket) = BRACKETS.iter().position(|&bracket| after.starts_with(bracket)) else {
            return tokens;
        };
        (rest, is_after_closing) = (&after[1..], bracket >= OPENING.len());
        let token = if is_after_closing { Token::Close } else { Token::Open };
        tokens.push(token(bracket % OPENING.len()));
    }
}

/// `text` as one word, if it is only a packed 3x3 board in three groups, such as `3b5 421 678`.
fn joined_groups(text: &str) -> Option<String> {
    let groups = || text.split([' ', ',', ';', '\t']).filter(|group| !group.is_empty());
    let is_grouped = text.trim().len() <= "3b5, 421, 678".len()
        && groups().map(str::len).eq([3; 3])
        && distinct_digits(text) >= 8;
    is_grouped.then(|| groups().collect())
}

pub(super) fn ends_with_slash(text: &str) -> bool {
    text.trim_end().ends_with('/')
}

/// Splits bracket-free `text` into rows of cells: two for `1 2 3; 4 5 0`, but one for `1; 2; 3`.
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
    let is_short = |cell: &str| {
        (1..=2).contains(&cell.len()) && (is_blank(cell) || cell.parse::<u8>().is_ok())
    };
    match (
        SEPARATORS.into_iter().find(|&it| text.bytes().any(|byte| char::from(byte) == it)),
        text.trim(),
    ) {
        (Some(separator), _) => {
            text.split(separator).map(|part| split_groups(part.trim()).concat()).collect()
        }
        (None, "") => vec![vec![""]],
        (None, word)
            if word.bytes().filter(|&byte| byte == b'-').count() > 1
                && word.split('-').all(is_short) =>
        {
            vec![word.split('-').collect()]
        }
        (None, _) => vec![text.split_whitespace().collect()],
    }
}
