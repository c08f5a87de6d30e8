//! Cutting rows that follow one another, with nothing between, into grids.
//!
//! A grid has as many rows as its shape says, and is square if nothing says. Where the rows do not
//! come out even, some grid has lost or gained one. The grids before it are then counted from the
//! top and those after it from the bottom, and any that could be the one is an error.

use super::{
    ErrorCode,
    brackets::{Block, Frame},
    layout::{read_rows, usual_length},
    row::Row,
};
use crate::puzzle::Shape;

/// The most rows that are held. A longer stack is cut in parts.
const MOST_ROWS: usize = 8192;

#[derive(Default)]
pub(super) struct Stack {
    pub rows: Vec<Row>,
    /// Whether they are in a box.
    pub boxed: bool,
    /// The shape that their label gives.
    pub given: Option<Shape>,
    /// The shape that the text last gave above a grid. It holds for later grids that are as wide.
    pub stated: Option<Shape>,
    /// The shape of boards that do not show theirs.
    pub size: Option<Shape>,
}

/// What some rows are cut into.
pub(super) enum Cut {
    Block(Block),
    /// Rows and columns that are left over, and so are for whatever comes next.
    Size(Shape, Block),
}

/// Rows of one width.
struct Run {
    /// Whether its first row only gives the shape.
    has_heading: bool,
    len: usize,
    size: Option<Shape>,
    width: usize,
    height: usize,
}

impl Stack {
    /// The shape of a board in one row of so many cells, if anything gives one.
    pub fn flat_size(&self, cells: usize) -> Option<Shape> {
        self.stated.filter(|stated| stated.cells() == cells).or(self.size)
    }

    pub fn is_full(&self) -> bool {
        self.rows.len() >= MOST_ROWS
    }

    /// Whether the rows end where a grid would.
    pub fn is_even(&self) -> bool {
        self.last_run()
            .is_none_or(|run| (run.len - usize::from(run.has_heading)).is_multiple_of(run.height))
    }

    /// Cuts all the rows.
    pub fn cut(&mut self) -> Vec<Cut> {
        let rows = std::mem::take(&mut self.rows);
        if rows.is_empty() {
            return Vec::new();
        }
        // A box shows its own shape, unless it holds several square boards.
        let (width, last) = (usual_length(&rows), rows.iter().flat_map(Row::placed).max());
        if self.boxed && (rows.len() <= width + 1 || last > Some((width * width) as u32)) {
            return vec![Cut::Block(Block { rows, frame: Frame::Boxed, fault: None })];
        }
        let (mut cuts, mut rest) = (Vec::new(), &rows[..]);
        while !rest.is_empty() {
            let run = self.run(rest, self.stated);
            let (rows, after) = rest.split_at(run.len);
            let blocks = run.blocks(&rows[usize::from(run.has_heading)..]).into_iter();
            match (rows, after) {
                ([row], []) if let (None, Some(shape)) = (self.given, rows_and_columns(row)) => {
                    cuts.extend(blocks.map(|block| Cut::Size(shape, block)));
                }
                _ => cuts.extend(blocks.map(Cut::Block)),
            }
            (rest, self.stated) = (after, if run.has_heading { run.size } else { self.stated });
        }
        cuts
    }

    /// Cuts a full stack up to where a grid most likely ends, and keeps the rest.
    pub fn cut_most(&mut self) -> Vec<Cut> {
        let Some(run) = self.last_run() else { return Vec::new() };
        let rows = &self.rows[self.rows.len() - run.len + usize::from(run.has_heading)..];
        let evidence = |&kept: &usize| {
            let rows = &rows[..rows.len() - kept];
            (run.count_good(rows.rchunks(run.height)), rows.len().is_multiple_of(run.height))
        };
        let kept = (0..run.height.min(rows.len() + 1)).max_by_key(evidence).unwrap_or(0);
        let kept = self.rows.split_off(self.rows.len() - kept);
        let cuts = self.cut();
        self.rows = kept;
        cuts
    }

    fn last_run(&self) -> Option<Run> {
        let (mut rest, mut stated, mut last) = (&self.rows[..], self.stated, None);
        while !rest.is_empty() {
            let run = last.insert(self.run(rest, stated));
            (rest, stated) = (&rest[run.len..], if run.has_heading { run.size } else { stated });
        }
        last
    }

    /// The run that `rows` start with.
    fn run(&self, rows: &[Row], stated: Option<Shape>) -> Run {
        let heading = self.heading(rows);
        let (first, usual) = (heading.iter().len(), width_at(&rows[heading.iter().len()..]));
        let stated = stated.filter(|stated| stated.width() == usual);
        let size = heading.or(self.given).or(stated).or(self.size);
        let (width, height) =
            size.map_or((usual, usual.max(2)), |size| (size.width(), size.height()));
        let ends_before = |&at: &usize| {
            let (is_even, rest) = ((at - first).is_multiple_of(height), &rows[at..]);
            let all_differ =
                rest.len() >= 3 && rest[..3].iter().all(|row| row.len() == rest[0].len());
            // A row that is far too long is an attempt at a board on one line.
            let is_apart = |row: &Row| row.len() >= 2 * usual;
            is_apart(&rest[0])
                || is_apart(&rows[at - 1])
                || rest[0].len() != usual && (all_differ || is_even && width_at(rest) != usual)
                || self
                    .heading(rest)
                    .is_some_and(|shape| is_even || usual != 2 && starts_board(&rest[1..], shape))
        };
        let len = (first + 1..rows.len()).find(ends_before).unwrap_or(rows.len());
        Run { has_heading: heading.is_some(), len, size, width, height }
    }

    /// The shape that the first row gives, if the rows after it look like a board of that shape.
    fn heading(&self, rows: &[Row]) -> Option<Shape> {
        let shape = rows_and_columns(&rows[0])?;
        let (width, height) = (shape.width(), shape.height());
        let below = &rows[1..rows.len().min(height + 1)];
        let highest = below.iter().flat_map(Row::placed).max()? as usize;
        let is_heading = match self.given.or(self.size).filter(|size| size.width() == 2) {
            Some(size) => starts_board(below, shape) && !starts_board(rows, size),
            // Else it could be the short row of a square grid, which has other tiles.
            None => {
                below.iter().any(|row| row.len() == width)
                    && highest <= shape.cells()
                    && (height <= width || highest >= width * width)
            }
        };
        is_heading.then_some(shape)
    }
}

impl Run {
    fn blocks(&self, rows: &[Row]) -> Vec<Block> {
        let block = |rows: &[Row]| Block {
            rows: rows.to_vec(),
            frame: Frame::Plain(self.size),
            fault: None,
        };
        let height = self.height;
        if rows.len().is_multiple_of(height) {
            return rows.chunks(height).map(block).collect();
        }
        // The grid that is uneven has only good ones above it, and only good ones below.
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
        top.chunks(height)
            .map(block)
            .chain(doubtful)
            .chain(bottom.chunks(height).map(block))
            .collect()
    }

    fn count_good<'a>(&self, grids: impl Iterator<Item = &'a [Row]>) -> usize {
        grids.take_while(|rows| read_rows(rows, self.width, self.height).is_ok()).count()
    }
}

fn starts_board(rows: &[Row], shape: Shape) -> bool {
    read_rows(&rows[..rows.len().min(shape.height())], shape.width(), shape.height()).is_ok()
}

/// The width of the grid that `rows` start with, whatever one slip has done to a row.
fn width_at(rows: &[Row]) -> usize {
    usual_length(&rows[..rows.len().min(3)])
}

/// The shape that a row of two numbers would give.
fn rows_and_columns(row: &Row) -> Option<Shape> {
    let [rows, columns] = row.tiles[..] else { return None };
    Shape::new(columns as usize, rows as usize).ok()
}
