//! From rows of cells to a board: its shape, its blank and its serial number.

use std::collections::HashSet;

use super::{
    InputError,
    letters::normalise,
    row::{self, Row},
};
use crate::{
    puzzle::{Grid, Shape},
    remedy::Remedy,
};

/// What is known of a stream's boards, from the options and from the boards so far.
#[derive(Default)]
pub(super) struct Layout {
    pub size: Option<Shape>,
    /// Whether a serial number stands before each one-line board.
    numbered: Option<bool>,
    /// Empty cells before each one-line board.
    margin: Option<usize>,
}

/// A board and its serial number.
pub(super) type Reading = Result<(Grid, Option<u32>), InputError>;

impl Layout {
    /// Whether a row that nothing frames is a whole board, or an attempt at one.
    pub fn is_whole_board(&self, row: &Row) -> bool {
        let with_edge = row.len() + usize::from(row.has_empty_end());
        match self.size {
            Some(size) => with_edge >= size.cells() || row.len() > 6.max(size.width() + 1),
            None => {
                row.len() > 6
                    || row.len() > 4 && (0..row.len() as u32).all(|tile| row.tiles.contains(&tile))
            }
        }
    }

    /// The shape of a grid that nothing frames: `--size`, or else square.
    pub fn plain_dimensions(&self, rows: &[Row]) -> (usize, usize) {
        self.size
            .map_or((usual_length(rows), usual_length(rows)), |size| (size.width(), size.height()))
    }

    /// Reads a board with no marks between its rows.
    pub fn read_flat(&mut self, row: &Row) -> Reading {
        row.check_words()?;
        if let [lone] = row.tiles[..] {
            let message = format!(
                "{lone} alone is no board; packed digits are one for each cell, and a leading 0 may have been lost"
            );
            return Err(InputError::new("wrong_count", message));
        }
        let shape = self.size.map_or_else(|| square_of(row.len()), Ok)?;
        if !row.starts_with_number && row.len() == shape.cells() + 1 {
            return Ok((board(shape, &row.tiles)?, None));
        }
        let reading = match self.numbered {
            Some(numbered) => self
                .with_edge_blank(row, shape, numbered)
                .and_then(|tiles| self.read(shape, &tiles)),
            None => self
                .with_edge_blank(row, shape, false)
                .and_then(|tiles| self.read(shape, &tiles))
                .or_else(|error| {
                    let tiles = self.with_edge_blank(row, shape, true)?;
                    self.read(shape, &tiles).map_err(|_| error)
                }),
        };
        if reading
            .as_ref()
            .is_ok_and(|(_, id)| row.len() == shape.cells() + usize::from(id.is_some()))
        {
            self.margin = Some(row.empty_before);
        }
        reading
    }

    /// Reads a board whose rows are marked off within one line.
    pub fn read_marked(&mut self, rows: &[Row], in_brackets: bool) -> Reading {
        let width = usual_length(&rows[1..]);
        let has_extra = rows[0].len() == width + 1
            && rows[0].starts_with_number
            && in_brackets == rows[0].starts_outside
            && (self.numbered == Some(true) || rows[1..].iter().all(|row| !row.has_empty_end()));
        if !has_extra || self.numbered == Some(false) {
            return read_rows(rows, usual_length(rows), rows.len());
        }
        let mut rows = rows.to_vec();
        let serial = rows[0].tiles.remove(0);
        let (board, _) =
            read_rows(&rows, width, rows.len()).map_err(|error| match error.code() {
                "ragged_rows" => error,
                _ if self.numbered == Some(true) => error,
                _ => ragged(1, width + 1, width, None),
            })?;
        self.numbered = Some(true);
        Ok((board, Some(serial)))
    }

    /// The row's tiles, with an empty cell at one end as the blank if they are one short.
    fn with_edge_blank(
        &self,
        row: &Row,
        shape: Shape,
        numbered: bool,
    ) -> Result<Vec<u32>, InputError> {
        let mut tiles = row.tiles.clone();
        let serial = usize::from(numbered);
        if tiles.len() + 1 == shape.cells() + serial && !tiles[serial..].contains(&0) {
            let in_front = !numbered && row.empty_before > self.margin.unwrap_or(0);
            if in_front && row.empty_after > 0 && self.margin.is_none() {
                let message = "the blank could be the empty cell at either end; write it as 0";
                return Err(InputError::new("ambiguous", message));
            } else if in_front {
                tiles.insert(0, 0);
            } else if row.empty_after > 0 {
                tiles.push(0);
            }
        }
        Ok(tiles)
    }

    /// Reads the tiles of `shape`, after a serial number if the first board had one.
    fn read(&mut self, shape: Shape, tiles: &[u32]) -> Reading {
        let has_extra = tiles.len() == shape.cells() + 1;
        let reading = match (self.numbered, has_extra) {
            (Some(true), true) => (board(shape, &tiles[1..])?, Some(tiles[0])),
            (Some(true), false) => {
                let message = format!(
                    "expected a serial number and {} cells, like the first board, but found {} in all",
                    shape.cells(),
                    tiles.len()
                );
                return Err(InputError::new("wrong_count", message));
            }
            (Some(false), _) | (None, false) => (board(shape, tiles)?, None),
            (None, true) => {
                match (board(shape, &tiles[1..]), board(shape, &tiles[..shape.cells()])) {
                    (Ok(board), Err(_)) => (board, Some(tiles[0])),
                    (Ok(_), Ok(_)) => {
                        let message = format!(
                            "there are {} numbers, and the extra {} could be at either end; remove that column",
                            tiles.len(),
                            tiles[0]
                        );
                        return Err(InputError::new("ambiguous", message));
                    }
                    (Err(_), _) => (board(shape, tiles)?, None),
                }
            }
        };
        self.numbered = Some(reading.1.is_some());
        Ok(reading)
    }
}

/// The median length of some rows, which one bad row does not change.
pub(super) fn usual_length(rows: &[Row]) -> usize {
    let mut lengths: Vec<usize> = rows.iter().map(Row::len).collect();
    lengths.sort_unstable();
    lengths[lengths.len() / 2]
}

/// Reads a board of known dimensions from its rows.
pub(super) fn read_rows(rows: &[Row], width: usize, height: usize) -> Reading {
    rows.iter().try_for_each(Row::check_words)?;
    let margin = rows.iter().map(|row| row.empty_before).min().unwrap_or(0);
    let full_rows = rows.iter().filter(|row| row.len() == width);
    let padding = full_rows.map(|row| row.empty_after).min().unwrap_or(0);
    let lacks_blank = rows.iter().all(|row| !row.tiles.contains(&0));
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
            return Err(ragged(
                number,
                row.len(),
                width,
                (row.line != rows[0].line).then_some(row.line),
            ));
        }
    }
    if rows.len() != height {
        let message = match rows.len() {
            1 => format!("one row of {width} is no board"),
            found => format!("the grid has {found} rows of {width}, not {height}"),
        };
        return Err(InputError::new("wrong_count", message).with(Remedy::Size));
    }
    Ok((board(Shape::new(width, height)?, &tiles)?, None))
}

fn ragged(number: usize, cells: usize, width: usize, line: Option<u64>) -> InputError {
    let place = line.map(|line| format!(" (line {line})")).unwrap_or_default();
    InputError::new("ragged_rows", format!("row {number}{place} has {cells} cells, not {width}"))
}

/// Makes a board of cells that are already apart: in rows, or all in one list.
pub(crate) fn read_cells(rows: &[Vec<String>], size: Option<Shape>) -> Result<Grid, InputError> {
    let shape = match (rows, size) {
        ([_], Some(size)) => size,
        ([flat], None) => square_of(flat.len())?,
        _ => Shape::new(rows.first().map_or(0, Vec::len), rows.len())?,
    };
    if let [_, _, ..] = rows
        && let Some((number, row)) = (1..).zip(rows).find(|(_, row)| row.len() != shape.width())
    {
        return Err(ragged(number, row.len(), shape.width(), None));
    }
    let tile = |cell: &String| {
        let cell = normalise(cell);
        let cell = cell.trim();
        row::number(cell).or(row::is_blank(cell).then_some(0)).ok_or_else(|| row::bad_cell(cell))
    };
    board(shape, &rows.iter().flatten().map(tile).collect::<Result<Vec<_>, _>>()?)
}

/// The square that so many cells come nearest to filling.
fn square_of(cells: usize) -> Result<Shape, InputError> {
    match cells {
        8..=10 => Ok(Shape::new(3, 3)?),
        15..=17 => Ok(Shape::FIFTEEN),
        _ if cells > 17 && cells.isqrt().pow(2) == cells => {
            Ok(Shape::new(cells.isqrt(), cells.isqrt())?)
        }
        _ => {
            let message = format!("found {cells} cells, but a board on one line has 9 or 16");
            Err(InputError::new("wrong_count", message).with(Remedy::Size))
        }
    }
}

/// A board on which 16, or 9 on 3x3, may stand for the blank.
fn board(shape: Shape, tiles: &[u32]) -> Result<Grid, InputError> {
    let top = shape.cells() as u32;
    if shape.width() == shape.height() && top >= 9 && !tiles.contains(&0) {
        let tiles: Vec<u32> =
            tiles.iter().map(|&tile| if tile == top { 0 } else { tile }).collect();
        return Ok(Grid::new(shape, &tiles)?);
    }
    Ok(Grid::new(shape, tiles)?)
}

/// Whether a bad grid is sound but for a last row that repeats several tiles. That is no slip of
/// the finger: the row belongs to the next board.
pub(super) fn has_lost_a_row(rows: &[Row]) -> bool {
    let Some((last, others)) = rows.split_last() else { return false };
    let mut seen = HashSet::new();
    others.iter().flat_map(|row| &row.tiles).all(|tile| seen.insert(tile))
        && last.tiles.iter().filter(|tile| seen.contains(tile)).count() >= 2
}

/// Looks for a good grid that starts in a bad one and ends in the `rows` after it, as when a row is
/// missing. Returns its line, itself, and how many of `rows` it takes.
pub(super) fn realign(
    layout: &Layout,
    rejected: &[Row],
    rows: &[Row],
) -> Option<(u64, Reading, usize)> {
    let both = [rejected, rows].concat();
    let (width, height) = layout.plain_dimensions(&both);
    (1..rejected.len()).rev().find_map(|start| {
        let taken = (start + height).checked_sub(rejected.len()).filter(|&taken| taken > 0)?;
        let board = read_rows(both.get(start..start + height)?, width, height).ok()?;
        Some((both[start].line, Ok(board), taken))
    })
}
