//! Which tiles a table is about, and how a goal's tiles are divided into patterns.

use super::geometry::Geometry;
use crate::puzzle::Shape;

/// The tiles that belong in `cells`, numbered from 0 in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pattern {
    pub shape: Shape,
    /// One bit a cell.
    pub cells: u16,
    /// The lowest cell that the goal's blank can reach without moving a pattern tile.
    pub blank: u8,
}

/// The most tiles in a pattern whose table is built on first use and never stored.
const SMALL_PATTERN: usize = 6;

impl Pattern {
    pub fn new(shape: Shape, cells: u16, blank: usize) -> Pattern {
        let blank = Geometry::new(shape).region(cells, blank).trailing_zeros() as u8;
        Pattern { shape, cells, blank }
    }

    /// Divides the tiles of a goal with its blank in the top-left quadrant, from the last cell
    /// back. On 4x4 that gives the bottom two rows, and then the other seven tiles.
    pub fn partition(shape: Shape, blank: usize) -> Vec<Pattern> {
        let cells: Vec<usize> = (0..shape.cells()).rev().filter(|&cell| cell != blank).collect();
        // With fewer than two tiles left out, half of a table would be unreachable.
        let most = if shape == Shape::FIFTEEN { 8 } else { (cells.len() - 2).min(SMALL_PATTERN) };
        let pattern = |cells: &[usize]| cells.iter().map(|&cell| 1 << cell).sum();
        cells.chunks(most).map(|cells| Pattern::new(shape, pattern(cells), blank)).collect()
    }

    pub fn tiles(self) -> usize {
        self.cells.count_ones() as usize
    }
}
