//! Groups the rows of a joined line into boards, according to its brackets.

use super::{
    InputError,
    error::never_closed,
    label::Label,
    row::{CellRow, TileSet, are_one_open_goal},
    tokens::Token,
};
use crate::puzzle::Shape;

/// Rows that look like one board.
pub(super) struct RowBlock {
    pub rows: Vec<CellRow>,
    pub frame: Frame,
    /// An error already found in these rows, such as an unclosed bracket.
    pub fault: Option<InputError>,
    pub label: Label,
    /// Whether the block is a bare line with `,`, `;` or tabs, like a CSV header.
    pub is_separated: bool,
}

impl RowBlock {
    pub fn new(rows: Vec<CellRow>, frame: Frame) -> RowBlock {
        RowBlock { rows, frame, fault: None, label: Label::default(), is_separated: false }
    }
}

/// How a block's rows are delimited, which decides how its shape is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Frame {
    /// Bare rows, one a line. The board has this shape, or is square if `None`.
    Plain(Option<Shape>),
    /// A whole board in one row. The board has this shape, or is square if `None`.
    Flat(Option<Shape>),
    /// Rows separated by slashes or the like, as in `1 2 3/4 5 0`.
    Marked,
    Boxed,
    /// Nested brackets, as in `[[1, 2], [3, 0]]`, which also show where the board ends.
    Closed,
}

/// Groups a line's `tokens` into blocks.
///
/// `lists` counts the brackets that earlier lines have left open around whole boards. `size` is the
/// shape of boards that do not show theirs.
pub(super) fn blocks(tokens: Vec<Token>, lists: &mut usize, size: Option<Shape>) -> Vec<RowBlock> {
    let is_board =
        |row: &CellRow| row.len() >= 9 || size.is_some_and(|size| size.cells() == row.len());
    let (mut blocks, mut open) = (Vec::new(), Vec::new());
    // The rows of the current board, and the bracket depth that they must all share.
    let (mut rows, mut depth) = (Vec::new(), 0);
    let mut is_balanced = true;
    let mut is_after_row = false;
    for token in tokens {
        let was_after_row = std::mem::replace(&mut is_after_row, matches!(token, Token::Row(_)));
        match token {
            Token::Row(row) => {
                depth = if rows.is_empty() { open.len() } else { depth };
                is_balanced &= depth == open.len();
                rows.push(row);
            }
            Token::Open(kind) => {
                is_balanced &= !was_after_row;
                open.push(kind);
            }
            Token::Close(kind) => {
                match open.pop() {
                    Some(opened) => is_balanced &= opened == kind,
                    None if *lists > 0 => *lists -= 1,
                    None => is_balanced = false,
                }
                if is_balanced && !rows.is_empty() && open.len() + 2 <= depth {
                    blocks.extend(divide(std::mem::take(&mut rows), depth, is_board));
                }
            }
        }
    }
    let is_cut_short = !open.is_empty() && (open.len() >= depth || !rows.iter().all(is_board));
    if rows.is_empty() || is_balanced && !is_cut_short {
        blocks.extend(divide(rows, depth, is_board));
        *lists += open.len();
    } else if let ([row], 0 | 1) = (&mut rows[..], depth) {
        // The row may belong to a grid, so flag it but let it be stacked with its neighbours.
        row.is_unclosed = true;
        blocks.push(RowBlock::new(rows, Frame::Plain(None)));
        return blocks;
    } else {
        blocks.push(RowBlock { fault: Some(never_closed()), ..RowBlock::new(rows, Frame::Marked) });
    }
    if let Some(last) = blocks.last_mut().filter(|_| !is_balanced) {
        last.fault.get_or_insert_with(never_closed);
    }
    blocks
}

/// Makes one block of `rows`, or one per row if each is a whole board and they share tiles.
fn divide(rows: Vec<CellRow>, depth: usize, is_board: impl Fn(&CellRow) -> bool) -> Vec<RowBlock> {
    let block = RowBlock::new;
    let is_list = || {
        rows.iter().all(&is_board)
            && !TileSet::of(&rows[..1]).is_mostly_disjoint(&rows[1..2])
            && !are_one_open_goal(&rows[..1], &rows[1..2])
    };
    match rows.len() {
        0 => Vec::new(),
        1 => vec![block(rows, if depth < 2 { Frame::Plain(None) } else { Frame::Flat(None) })],
        _ if is_list() => rows.into_iter().map(|row| block(vec![row], Frame::Flat(None))).collect(),
        _ => vec![block(rows, if depth < 2 { Frame::Marked } else { Frame::Closed })],
    }
}
