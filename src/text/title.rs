//! Recognises titles above the first board. A doubtful line counts as a board, so that a mistyped
//! board gets an error and is never dropped.

use super::{
    ErrorCode, InputError,
    label::Role,
    row::{CellRow, looks_packed},
    scan::CellText,
    tokens::{Token, tokens},
};

/// Returns `Some` if `cells` are a title, with the error to report should no board follow.
pub(super) fn as_title(cells: &CellText, packed_lengths: &[usize]) -> Option<InputError> {
    let tokens = tokens(0, &cells.text, packed_lengths).into_iter();
    let rows: Vec<CellRow> = tokens
        .filter_map(|token| if let Token::Row(row) = token { Some(row) } else { None })
        .collect();
    let numbers: usize = rows.iter().map(CellRow::counted_numbers).sum();
    let words: usize = rows.iter().map(|row| row.words).sum();
    let word = rows.iter().find_map(|row| row.first_word.as_deref()).unwrap_or_default();
    let is_packed = |row: &CellRow| {
        looks_packed(word) || row.placed().any(|tile| looks_packed(&tile.to_string()))
    };
    let is_question = matches!(cells.label.map(|it| it.role), Some(Role::Start | Role::Goal));
    // Single letters with a blank or marked rows, as in `A B/_ B`, are a mistyped board.
    let is_lettered = words >= 2
        && cells.text.contains(['/', '_', '|'])
        && cells.text.split(|it: char| !it.is_alphanumeric()).all(|word| word.len() <= 1);
    let is_title = match &rows[..] {
        // A line with only a bracket opens a board.
        [] => false,
        [row] if is_question && row.len() == 1 && row.words == 0 && row.lone_number().is_none() => {
            false
        }
        _ if numbers + cells.label_numbers >= 4 => false,
        // A row of a 3x3 grid with a typo, such as `1 2 O`, is not a title.
        _ if words == 1 && numbers >= 2 && word.len() <= 2 => false,
        [row] if row.len() <= 2 && is_packed(row) => false,
        _ if words == 0 && cells.text.contains(['[', '{', '|']) => false,
        _ if is_lettered => false,
        _ if words > 0 || numbers == 0 => true,
        // Labelled single values, such as `Size: 4` or `Date: 31/12/2026`, are titles.
        _ => cells.label.is_some() && rows.iter().all(|row| row.len() == 1),
    };
    let error = || rows.iter().find_map(|row| row.check().err()).unwrap_or_else(no_board);
    is_title.then(error)
}

pub(super) fn no_board() -> InputError {
    ErrorCode::NoBoard.error("there is no board in the input")
}
