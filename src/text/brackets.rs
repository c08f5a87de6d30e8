//! Which rows of a joined line belong together, going by its brackets.

use super::{
    InputError,
    error::never_closed,
    row::{Row, TileSet},
    tokens::Token,
};
use crate::puzzle::Shape;

/// Rows that look like one board.
pub(super) struct Block {
    pub rows: Vec<Row>,
    pub frame: Frame,
    /// What is known to be wrong with it.
    pub fault: Option<InputError>,
}

/// What shows a block's shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Frame {
    /// Nothing: it has this size, or else is square.
    Plain(Option<Shape>),
    /// The same, and all of it is in one row.
    Flat(Option<Shape>),
    /// Slashes or another separator between its rows.
    Marked,
    Boxed,
    /// Brackets, which also show where it ends.
    Closed,
}

/// Parts a line's tokens into blocks.
///
/// `lists` counts the brackets that earlier lines have left open around whole boards. `size` is that
/// of boards that do not show theirs.
pub(super) fn blocks(tokens: Vec<Token>, lists: &mut usize, size: Option<Shape>) -> Vec<Block> {
    let is_board = |row: &Row| row.len() >= 9 || size.is_some_and(|size| size.cells() == row.len());
    let (mut blocks, mut open) = (Vec::new(), Vec::new());
    // The rows so far, how many brackets are around each, and whether those have matched.
    let (mut rows, mut depth, mut is_sound) = (Vec::new(), 0, true);
    let mut is_after_row = false;
    for token in tokens {
        let was_after_row = std::mem::replace(&mut is_after_row, matches!(token, Token::Row(_)));
        match token {
            Token::Row(row) => {
                depth = if rows.is_empty() { open.len() } else { depth };
                is_sound &= depth == open.len();
                rows.push(row);
            }
            Token::Open(kind) => {
                is_sound &= !was_after_row;
                open.push(kind);
            }
            Token::Close(kind) => {
                match open.pop() {
                    Some(opened) => is_sound &= opened == kind,
                    None if *lists > 0 => *lists -= 1,
                    None => is_sound = false,
                }
                if is_sound && !rows.is_empty() && open.len() + 2 <= depth {
                    blocks.extend(divide(std::mem::take(&mut rows), depth, is_board));
                }
            }
        }
    }
    let is_cut_short = !open.is_empty() && (open.len() >= depth || !rows.iter().all(is_board));
    if rows.is_empty() || is_sound && !is_cut_short {
        blocks.extend(divide(rows, depth, is_board));
        *lists += open.len();
    } else if let ([row], 0 | 1) = (&mut rows[..], depth) {
        // It may be one row of a grid, which is not to be cut in two.
        row.is_unclosed = true;
        blocks.push(Block { rows, frame: Frame::Plain(None), fault: None });
        return blocks;
    } else {
        blocks.push(Block { rows, frame: Frame::Marked, fault: Some(never_closed()) });
    }
    if let Some(last) = blocks.last_mut().filter(|_| !is_sound) {
        last.fault.get_or_insert_with(never_closed);
    }
    blocks
}

/// Rows that stand together are one board, unless each is a board and they share their tiles.
fn divide(rows: Vec<Row>, depth: usize, is_board: impl Fn(&Row) -> bool) -> Vec<Block> {
    let block = |rows, frame| Block { rows, frame, fault: None };
    let is_list =
        || rows.iter().all(&is_board) && !TileSet::of(&rows[..1]).is_apart_from(&rows[1..2]);
    match rows.len() {
        0 => Vec::new(),
        1 => vec![block(rows, if depth < 2 { Frame::Plain(None) } else { Frame::Flat(None) })],
        _ if is_list() => rows.into_iter().map(|row| block(vec![row], Frame::Flat(None))).collect(),
        _ => vec![block(rows, if depth < 2 { Frame::Marked } else { Frame::Closed })],
    }
}
