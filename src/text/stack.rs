//! Splits consecutive rows, with no empty lines between them, into grids.
//!
//! A grid has as many rows as its shape says, and is square if no shape is given. If the rows do
//! not divide evenly, some grid has lost or gained a row. Valid grids are then counted off from the
//! top and from the bottom, and every grid that could be the damaged one is an error.

use super::{
    ErrorCode,
    brackets::{Frame, RowBlock},
    layout::{median_length, read_rows},
    row::CellRow,
};
use crate::puzzle::Shape;

/// The most rows that are buffered. A taller stack is split in instalments.
const MAX_ROWS: usize = 8192;

/// Consecutive rows that have yet to be split into grids.
#[derive(Default)]
pub(super) struct RowStack {
    pub rows: Vec<CellRow>,
    /// Whether the rows are inside a drawn box, as in `| 1 2 3 |`.
    pub boxed: bool,
    /// The shape from the rows' label, such as `4x3:`.
    pub given: Option<Shape>,
    /// The shape from the latest size line, such as `3 4`. Later grids of that width share it.
    pub stated: Option<Shape>,
    /// The default shape, as from `--size`, for boards whose text does not show one.
    pub size: Option<Shape>,
}

/// Consecutive rows of one width, which hold grids of one shape.
struct RowRun<'a> {
    /// The shape from a size line above `rows`, such as `3 4` for 3 rows and 4 columns.
    heading: Option<Shape>,
    rows: &'a [CellRow],
    size: Option<Shape>,
    width: usize,
    height: usize,
}

impl RowStack {
    /// The known shape, if any, for a one-line board with `cells` cells.
    pub fn flat_size(&self, cells: usize) -> Option<Shape> {
        self.stated.filter(|stated| stated.cells() == cells).or(self.size)
    }

    pub fn is_full(&self) -> bool {
        self.rows.len() >= MAX_ROWS
    }

    /// Whether the rows end on a grid boundary, with no incomplete grid.
    pub fn ends_on_grid(&self) -> bool {
        self.runs(&self.rows).last().is_none_or(|run| run.rows.len().is_multiple_of(run.height))
    }

    /// Splits all the rows into grids, and empties the stack. A trailing row such as `3 4` comes
    /// with the shape that it gives the next board, and is a block only if no board follows.
    pub fn cut(&mut self) -> Vec<(RowBlock, Option<Shape>)> {
        let rows = std::mem::take(&mut self.rows);
        if rows.is_empty() {
            return Vec::new();
        }
        // A drawn box is one board of its own shape, unless it holds several square boards.
        let (width, last) = (median_length(&rows), rows.iter().flat_map(CellRow::placed).max());
        if self.boxed && (rows.len() <= width + 1 || last > Some((width * width) as u32)) {
            return vec![(RowBlock::new(rows, Frame::Boxed), None)];
        }
        let mut cuts = Vec::new();
        let mut runs = self.runs(&rows).into_iter().peekable();
        while let Some(run) = runs.next() {
            let size_line = match (run.heading, run.rows, runs.peek(), self.given) {
                (None, [row], None, None) => rows_and_columns(row),
                _ => None,
            };
            cuts.extend(run.blocks().into_iter().map(|block| (block, size_line)));
            self.stated = run.heading.or(self.stated);
        }
        cuts
    }

    /// Removes and returns the rows after the likeliest last grid boundary.
    pub fn split_off_unfinished(&mut self) -> Vec<CellRow> {
        let Some(run) = self.runs(&self.rows).pop() else { return Vec::new() };
        let evidence = |&kept: &usize| {
            let rows = &run.rows[..run.rows.len() - kept];
            (run.count_good(rows.rchunks(run.height)), rows.len().is_multiple_of(run.height))
        };
        let kept = (0..run.height.min(run.rows.len() + 1)).max_by_key(evidence).unwrap_or(0);
        self.rows.split_off(self.rows.len() - kept)
    }

    fn runs<'a>(&self, mut rows: &'a [CellRow]) -> Vec<RowRun<'a>> {
        let (mut runs, mut stated) = (Vec::new(), self.stated);
        while !rows.is_empty() {
            let run = self.run(rows, stated);
            rows = &rows[run.heading.iter().len() + run.rows.len()..];
            stated = run.heading.or(stated);
            runs.push(run);
        }
        runs
    }

    /// The run of equally wide rows at the start of `rows`.
    fn run<'a>(&self, rows: &'a [CellRow], stated: Option<Shape>) -> RowRun<'a> {
        let heading = self.heading(rows);
        let (first, usual) = (heading.iter().len(), width_at(&rows[heading.iter().len()..]));
        let stated = stated.filter(|stated| stated.width() == usual);
        let size = heading.or(self.given).or(stated).or(self.size);
        let (width, height) =
            size.map_or((usual, usual.max(2)), |size| (size.width(), size.height()));
        let ends_before = |&at: &usize| {
            let (ends_on_grid, rest) = ((at - first).is_multiple_of(height), &rows[at..]);
            let all_differ =
                rest.len() >= 3 && rest[..3].iter().all(|row| row.len() == rest[0].len());
            // A row of twice the usual width is an attempt at a one-line board.
            let is_apart = |row: &CellRow| row.len() >= 2 * usual;
            is_apart(&rest[0])
                || is_apart(&rows[at - 1])
                || rest[0].len() != usual && (all_differ || ends_on_grid && width_at(rest) != usual)
                || self.heading(rest).is_some_and(|shape| {
                    ends_on_grid || usual != 2 && starts_board(&rest[1..], shape)
                })
        };
        let len = (first + 1..rows.len()).find(ends_before).unwrap_or(rows.len());
        RowRun { heading, rows: &rows[first..len], size, width, height }
    }

    /// The shape that a first row such as `3 4` gives, if the rows below look like such a board.
    fn heading(&self, rows: &[CellRow]) -> Option<Shape> {
        let shape = rows_and_columns(&rows[0])?;
        let (width, height) = (shape.width(), shape.height());
        let below = &rows[1..rows.len().min(height + 1)];
        let highest = below.iter().flat_map(CellRow::placed).max()? as usize;
        let is_heading = match self.given.or(self.size).filter(|size| size.width() == 2) {
            Some(size) => starts_board(below, shape) && !starts_board(rows, size),
            // Check the tiles too, since the row could be a square grid's row that lost cells.
            None => {
                below.iter().any(|row| row.len() == width)
                    && highest <= shape.cells()
                    && (height <= width || highest >= width * width)
            }
        };
        is_heading.then_some(shape)
    }
}

impl RowRun<'_> {
    fn blocks(&self) -> Vec<RowBlock> {
        let block = |rows: &[CellRow]| RowBlock::new(rows.to_vec(), Frame::Plain(self.size));
        let RowRun { rows, height, .. } = *self;
        if rows.len().is_multiple_of(height) {
            return rows.chunks(height).map(block).collect();
        }
        // The grid that lost or gained a row has only valid grids above it and below it.
        let last = ((rows.len() + height / 2) / height).max(1) - 1;
        let above = self.count_good(rows.chunks(height)).min(last);
        let below = self.count_good(rows.rchunks(height)).min(last);
        let (first, last_doubtful) = (above.min(last - below), above.max(last - below));
        let (top, rest) = rows.split_at(first * height);
        let (middle, bottom) = rest.split_at(rest.len() - (last - last_doubtful) * height);
        let doubtful = (first..=last_doubtful).map(|at| {
            let rows = &middle[(at - first) * height..];
            let mut block = block(if at < last_doubtful { &rows[..height] } else { rows });
            block.fault = (first < last_doubtful).then(|| {
                let (from, to) = (middle[0].line, middle[middle.len() - 1].line);
                let message = format!("a grid in lines {from} to {to} has lost or gained a row; put empty lines between them");
                ErrorCode::Ambiguous.error(message)
            });
            block
        });
        let (top, bottom) = (top.chunks(height).map(block), bottom.chunks(height).map(block));
        top.chain(doubtful).chain(bottom).collect()
    }

    fn count_good<'a>(&self, grids: impl Iterator<Item = &'a [CellRow]>) -> usize {
        grids.take_while(|rows| read_rows(rows, self.width, self.height).is_ok()).count()
    }
}

fn starts_board(rows: &[CellRow], shape: Shape) -> bool {
    read_rows(&rows[..rows.len().min(shape.height())], shape.width(), shape.height()).is_ok()
}

/// The width of the grid at the start of `rows`: the median of three rows, to survive one typo.
fn width_at(rows: &[CellRow]) -> usize {
    median_length(&rows[..rows.len().min(3)])
}

/// The shape that `row` gives if read as a size line: `3 4` is 3 rows of 4 columns.
fn rows_and_columns(row: &CellRow) -> Option<Shape> {
    let [rows, columns] = row.tiles[..] else { return None };
    Shape::new(columns as usize, rows as usize).ok()
}
