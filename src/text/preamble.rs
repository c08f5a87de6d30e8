//! What may stand above the first board. When in doubt a line is a board, so that a mistyped one
//! gets an error and is never dropped.

use super::{
    row::{Row, looks_packed},
    tokens::{Cells, Token, is_mostly_moves},
};

pub(super) enum Opening {
    Title,
    /// The boards' side, or their number.
    Number(u32),
    /// `0,1,2,...`, which is also how pandas writes a header.
    HeaderOrBoard,
    /// A board, its first row, or an attempt at either.
    Board,
}

pub(super) fn classify(text: &str, cells: &Cells) -> Opening {
    let rows: Vec<&Row> = cells.rows().collect();
    let numbers: usize = rows.iter().map(|row| row.numbers).sum();
    let words: usize = rows.iter().map(|row| row.words).sum();
    let word = rows.iter().find_map(|row| row.first_word.as_deref()).unwrap_or_default();
    let is_bare = cells.label.is_empty() && !cells.boxed;

    match &cells.tokens[..] {
        [Token::Row(row)] if is_bare && counts_up(row) && is_separated(text, row) => {
            Opening::HeaderOrBoard
        }
        _ if numbers + cells.label_numbers() >= 4 || is_mostly_moves(text) => Opening::Board,
        // A row of a 3x3 grid with a slip in it, such as `1 2 O`.
        _ if words == 1 && numbers >= 2 && word.len() <= 2 => Opening::Board,
        [Token::Row(row)]
            if row.len() <= 2
                && (looks_packed(word)
                    || row.tiles.iter().any(|tile| looks_packed(&tile.to_string()))) =>
        {
            Opening::Board
        }
        // A bracket alone opens a board.
        [_, ..] if rows.is_empty() => Opening::Board,
        _ if words > 0 || numbers == 0 => Opening::Title,
        // One number and an empty cell could be the first row of a 2x2 board, but is likelier a
        // count in a spreadsheet.
        [Token::Row(row)] if is_bare && row.len() == 1 => Opening::Number(row.tiles[0]),
        // Such as `Size: 4` or `Date: 31/12/2026`.
        _ if !cells.label.is_empty() && rows.iter().all(|row| row.len() == 1) => Opening::Title,
        _ => Opening::Board,
    }
}

fn counts_up(row: &Row) -> bool {
    row.len() >= 3 && row.tiles.iter().copied().eq(0..row.numbers as u32)
}

fn is_separated(text: &str, row: &Row) -> bool {
    let cells = text.split('#').next().unwrap_or_default().trim();
    cells.contains([',', ';']) || cells.contains('\t') && row.len() >= 9
}
