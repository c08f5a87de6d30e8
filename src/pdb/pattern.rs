//! Patterns: the subsets of tiles that additive tables are built for.

use super::geometry::Geometry;
use crate::puzzle::Shape;

/// The tiles whose goal cells are `cells`, numbered from 0 in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pattern {
    pub shape: Shape,
    /// The goal cells of the pattern's tiles, as a bit mask.
    pub cells: u32,
    /// The lowest cell that the goal's blank can reach without moving a pattern tile.
    pub blank: u8,
}

impl Pattern {
    pub fn new(shape: Shape, cells: u32, blank: usize) -> Pattern {
        let blank = Geometry::new(shape).region(cells, blank).trailing_zeros() as u8;
        Pattern { shape, cells, blank }
    }

    pub fn tiles(self) -> usize {
        self.cells.count_ones() as usize
    }
}
