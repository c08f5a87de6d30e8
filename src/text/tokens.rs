//! Cells as brackets and rows.

use super::row::{Row, is_blank};

pub(super) const OPENING: [char; 3] = ['[', '{', '('];
pub(super) const BRACKETS: [char; 6] = ['[', '{', '(', ']', '}', ')'];
/// What parts cells, the most binding last. Where none does, spaces do.
const SEPARATORS: [char; 4] = ['|', ';', ',', '\t'];

pub(super) enum Token {
    /// Each bracket has the number of its kind.
    Open(usize),
    Close(usize),
    Row(Row),
}

/// Reads text from line `line`. A board may be packed into so many symbols.
pub(super) fn tokens(line: u64, text: &str, packed_lengths: &[usize]) -> Vec<Token> {
    let (mut tokens, mut rest, mut is_after_closing) = (Vec::new(), text, false);
    loop {
        let (stretch, after) = rest.split_at(rest.find(BRACKETS).unwrap_or(rest.len()));
        let cells = stretch.split('/').flat_map(split_rows);
        let rows: Vec<Row> =
            cells.flat_map(|cells| Row::all(line, &cells, packed_lengths)).collect();
        // Words outside the brackets, such as `new int` or `dtype=uint8`, are code.
        let is_outside = is_after_closing || after.starts_with(OPENING);
        if !is_outside || rows.iter().any(|row| row.numbers > 0) {
            tokens.extend(rows.into_iter().map(Token::Row));
        }
        let Some(bracket) = BRACKETS.iter().position(|&bracket| after.starts_with(bracket)) else {
            return tokens;
        };
        (rest, is_after_closing) = (&after[1..], bracket >= OPENING.len());
        tokens.push(if is_after_closing {
            Token::Close(bracket % 3)
        } else {
            Token::Open(bracket)
        });
    }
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
    let is_short = |cell: &str| {
        (1..=2).contains(&cell.len()) && (is_blank(cell) || cell.parse::<u8>().is_ok())
    };
    match (SEPARATORS.into_iter().find(|&separator| text.contains(separator)), text.trim()) {
        (Some(separator), _) => {
            text.split(separator).map(|part| split_groups(part.trim()).concat()).collect()
        }
        (None, "") => vec![vec![""]],
        (None, word) if word.matches('-').nth(1).is_some() && word.split('-').all(is_short) => {
            vec![word.split('-').collect()]
        }
        (None, _) => vec![text.split_whitespace().collect()],
    }
}
