//! Turns rows of cells into a board, working out its shape, its blank and its serial number.

use super::{
    ErrorCode, InputError,
    brackets::{Frame, RowBlock},
    letters::normalise,
    row::{self, CellRow, MINUS_ONE, OPEN, TileSet, looks_packed},
    title::no_board,
};
use crate::{
    puzzle::{Goal, Grid, Shape},
    remedy::Remedy,
};

/// The format of a stream's one-line boards, as learnt from the boards so far.
#[derive(Default)]
pub(super) struct LineFormat {
    /// Whether each one-line board starts with a serial number. `None` until the first is read.
    numbered: Option<bool>,
    /// The number of empty cells that indent each one-line board.
    margin: Option<usize>,
}

/// A parsed board or partial goal, and its serial number.
pub(super) type ParsedBoard = Result<(Goal, Option<u32>), InputError>;

impl LineFormat {
    /// Parses a block as a board, which must have the shape that its label gives, if any.
    pub fn read(&mut self, block: &RowBlock) -> ParsedBoard {
        let RowBlock { rows, frame, fault, label, .. } = block;
        let usual = median_length(rows);
        match (fault, *frame, label.size) {
            (Some(fault), ..) => Err(fault.clone()),
            (_, Frame::Flat(size), _) => self.read_flat(&rows[0], size),
            (_, _, Some(size)) | (_, Frame::Plain(Some(size)), _) => {
                read_rows(rows, size.width(), size.height())
            }
            (_, Frame::Plain(None), _) => {
                read_rows(rows, usual, usual).map_err(|error| match error.code() {
                    ErrorCode::WrongCount
                        if rows.len() == usual + 1
                            && rows[0].counts_up()
                            && !TileSet::of(&rows[..1]).is_mostly_disjoint(&rows[1..]) =>
                    {
                        error.with(Remedy::Header)
                    }
                    ErrorCode::WrongCount => error.with(Remedy::Size),
                    _ => error,
                })
            }
            (_, Frame::Marked, _) => self.read_marked(rows),
            (_, Frame::Boxed | Frame::Closed, _) => read_rows(rows, usual, rows.len()),
        }
    }

    /// Reads a one-line board with no separators between its rows: `1 2 3 4 0 5 7 8 6`.
    fn read_flat(&mut self, row: &CellRow, size: Option<Shape>) -> ParsedBoard {
        row.check()?;
        if row.len() == 1 {
            return Err(row.placed().next().map_or(row::bad_cell("?"), lone_number));
        }
        let shape = size.map_or_else(|| square_of(row.len()), Ok).map_err(|error| {
            // A tile too high for any board suggests that this is a row of an oversized grid.
            let is_beyond = row.placed().any(|tile| tile as usize > Shape::MAX_CELLS);
            let refusal = Shape::new(row.len(), row.len()).err().filter(|_| is_beyond);
            refusal.filter(|_| error.code() == ErrorCode::WrongCount).map_or(error, Into::into)
        })?;
        if !row.starts_with_number && row.len() == shape.cells() + 1 {
            return Ok((board(shape, &row.tiles)?, None));
        }
        let numbered = self.numbered;
        let mut read =
            |numbered| self.read_tiles(shape, &self.with_edge_blank(row, shape, numbered)?);
        let reading = match numbered {
            Some(numbered) => read(numbered),
            None => read(false).or_else(|error| read(true).map_err(|_| error)),
        };
        let is_full =
            |serial: Option<u32>| row.len() == shape.cells() + usize::from(serial.is_some());
        if reading.as_ref().is_ok_and(|&(_, serial)| is_full(serial)) {
            self.margin = Some(row.empty_before);
        }
        reading
    }

    /// Reads a one-line board with separators between its rows: `1 2 3/4 0 5`.
    fn read_marked(&mut self, rows: &[CellRow]) -> ParsedBoard {
        let width = median_length(&rows[1..]);
        let has_extra = rows[0].len() == width + 1
            && rows[0].starts_with_number
            && is_serial(rows[0].tiles[0])
            && (self.numbered == Some(true)
                || rows.len() > 2 && rows[1..].iter().all(|row| !row.has_empty_end()));
        if !has_extra || self.numbered == Some(false) {
            return read_rows(rows, median_length(rows), rows.len());
        }
        let mut rows = rows.to_vec();
        let serial = rows[0].tiles.remove(0);
        let (board, _) =
            read_rows(&rows, width, rows.len()).map_err(|error| match error.code() {
                ErrorCode::RaggedRows => error,
                _ if self.numbered == Some(true) => error,
                _ => ragged(1, width + 1, width, None),
            })?;
        self.numbered = Some(true);
        Ok((board, Some(serial)))
    }

    /// The tiles of `row`. If they are one short, an empty cell at one end is the blank: `,1,2,3`.
    fn with_edge_blank(
        &self,
        row: &CellRow,
        shape: Shape,
        numbered: bool,
    ) -> Result<Vec<u32>, InputError> {
        let mut tiles = row.tiles.clone();
        let serial = usize::from(numbered);
        if tiles.len() + 1 == shape.cells() + serial
            && !tiles[serial..].contains(&0)
            && !tiles.contains(&MINUS_ONE)
        {
            let in_front = !numbered && row.empty_before > self.margin.unwrap_or(0);
            if in_front && row.empty_after > 0 && self.margin.is_none() {
                let message = "the blank could be the empty cell at either end; write it as 0";
                return Err(ErrorCode::Ambiguous.error(message));
            } else if in_front {
                tiles.insert(0, 0);
            } else if row.empty_after > 0 {
                tiles.push(0);
            }
        }
        Ok(tiles)
    }

    /// Reads `tiles` as a board of `shape`, after a serial number if the first board had one.
    fn read_tiles(&mut self, shape: Shape, tiles: &[u32]) -> ParsedBoard {
        let has_extra = tiles.len() == shape.cells() + 1 && is_serial(tiles[0]);
        let is_board = |tiles| board(shape, tiles).is_ok();
        let numbered = self.numbered.unwrap_or_else(|| has_extra && is_board(&tiles[1..]));
        if numbered && !has_extra {
            let message = format!(
                "expected a serial number and {} cells, like the first board, but found {} in all",
                shape.cells(),
                tiles.len()
            );
            return Err(ErrorCode::WrongCount.error(message));
        } else if numbered && self.numbered.is_none() && is_board(&tiles[..shape.cells()]) {
            let message = format!(
                "there are {} numbers, and the extra {} could be at either end; remove that column",
                tiles.len(),
                tiles[0]
            );
            return Err(ErrorCode::Ambiguous.error(message));
        }
        let cells = board(shape, &tiles[usize::from(numbered)..])?;
        self.numbered = Some(numbered);
        Ok((cells, numbered.then(|| tiles[0])))
    }
}

/// Whether a leading `number` can be a serial number, because it does not look like a packed board.
fn is_serial(number: u32) -> bool {
    number < 1_000_000 || !looks_packed(&number.to_string())
}

pub(super) fn lone_number(number: u32) -> InputError {
    let message = format!(
        "{number} alone is no board; packed digits are one for each cell, and a leading 0 may have been lost"
    );
    ErrorCode::WrongCount.error(message)
}

/// The median length of `rows`, which one bad row does not change.
pub(super) fn median_length(rows: &[CellRow]) -> usize {
    let mut lengths: Vec<usize> = rows.iter().map(CellRow::len).collect();
    lengths.sort_unstable();
    lengths[lengths.len() / 2]
}

/// Reads a board of known dimensions from its rows.
pub(super) fn read_rows(rows: &[CellRow], width: usize, height: usize) -> ParsedBoard {
    rows.iter().try_for_each(CellRow::check)?;
    let margin = rows.iter().map(|row| row.empty_before).min().unwrap_or(0);
    let full_rows = rows.iter().filter(|row| row.len() == width);
    let padding = full_rows.map(|row| row.empty_after).min().unwrap_or(0);
    let lacks_blank = !rows.iter().any(CellRow::has_blank);
    let mut tiles = Vec::new();
    for (number, row) in (1..).zip(rows) {
        let needs_blank = lacks_blank && row.len() + 1 == width;
        if needs_blank && row.empty_before > margin {
            tiles.push(0);
        }
        tiles.extend(&row.tiles);
        if needs_blank && row.empty_before == margin && row.empty_after > padding {
            tiles.push(0);
        }
        if tiles.len() != number * width {
            let line = (row.line != rows[0].line).then_some(row.line);
            return Err(ragged(number, row.len(), width, line));
        }
    }
    if rows.len() != height {
        let message = match rows.len() {
            1 => format!("one row of {width} is no board"),
            found => {
                format!("the grid has {found} rows of {width} cells, but should have {height} rows")
            }
        };
        return Err(ErrorCode::WrongCount.error(message));
    }
    Ok((board(Shape::new(width, height)?, &tiles)?, None))
}

fn ragged(number: usize, cells: usize, width: usize, line: Option<u64>) -> InputError {
    let place = line.map(|line| format!(" (line {line})")).unwrap_or_default();
    ErrorCode::RaggedRows.error(format!("row {number}{place} has {cells} cells, not {width}"))
}

/// Parses a board or a partial goal from one string per cell, row by row or in a single list.
pub(super) fn read_cells(rows: &[Vec<String>], size: Option<Shape>) -> Result<Goal, InputError> {
    let shape = match (rows, size) {
        ([], _) => return Err(no_board()),
        ([_], Some(size)) => size,
        ([flat], None) => square_of(flat.len())?,
        _ => Shape::new(rows[0].len(), rows.len())?,
    };
    if let [_, _, ..] = rows
        && let Some((number, row)) = (1..).zip(rows).find(|(_, row)| row.len() != shape.width())
    {
        return Err(ragged(number, row.len(), shape.width(), None));
    }
    let tile = |cell: &String| {
        let cell = normalise(cell);
        let cell = cell.trim();
        row::number_or_open(cell)
            .or((cell == "-1").then_some(MINUS_ONE))
            .or(row::is_blank(cell).then_some(0))
            .ok_or_else(|| row::bad_cell(cell))
    };
    board(shape, &rows.iter().flatten().map(tile).collect::<Result<Vec<_>, _>>()?)
}

/// The square shape, 3x3 or larger, whose cell count is within one of `cells`.
fn square_of(cells: usize) -> Result<Shape, InputError> {
    let side = (cells + 1).isqrt();
    if side >= 3 && cells.abs_diff(side * side) <= 1 {
        return Ok(Shape::new(side, side)?);
    }
    let message = format!(
        "a board on one line has 9, 16, 25 or a larger square number of cells, not {cells}"
    );
    Err(ErrorCode::WrongCount.error(message).with(Remedy::Size))
}

/// Builds a board or a partial goal. On a square, the cell count (16 on 4x4) may be the blank.
/// With -1 as the blank, the tiles may be numbered from 0, and are then each raised by one.
pub(super) fn board(shape: Shape, tiles: &[u32]) -> Result<Goal, InputError> {
    let top = shape.cells() as u32;
    if tiles.contains(&MINUS_ONE) {
        let raised_by = |step: u32| {
            let raise = |&tile: &u32| match tile {
                MINUS_ONE => 0,
                _ if tile < top => tile + step,
                _ => tile,
            };
            board(shape, &Vec::from_iter(tiles.iter().map(raise)))
        };
        return raised_by(0)
            .or_else(|error| raised_by(1).ok().filter(|_| tiles.contains(&0)).ok_or(error));
    } else if shape.width() == shape.height()
        && top >= 9
        && !tiles.contains(&0)
        && tiles.contains(&top)
    {
        let tiles: Vec<u32> =
            tiles.iter().map(|&tile| if tile == top { 0 } else { tile }).collect();
        return board(shape, &tiles);
    } else if tiles.contains(&OPEN) {
        let cells: Vec<_> = tiles.iter().map(|&tile| (tile != OPEN).then_some(tile)).collect();
        return Ok(Goal::with_open_cells(shape, &cells)?);
    }
    Ok(Goal::Board(Grid::new(shape, tiles)?))
}

/// The grid in `cells`, or an error if `cells` is a partial goal.
pub(super) fn into_grid(cells: Goal) -> Result<Grid, InputError> {
    match cells {
        Goal::Board(grid) => Ok(grid),
        _ => Err(ErrorCode::BadCell.error("\"?\" leaves a cell open, which only a goal can do")),
    }
}
