//! One pattern's table, at one bit an entry.
//!
//! Moving a pattern tile changes the pattern's value `v` by exactly 1. So the table keeps only bit
//! 1 of `v`: `v + 1` and `v - 1` differ in it, and a search that knows a parent's value learns the
//! child's. The bits lie in one row for each rank, with one column for each cohort.
//!
//! A board of a tiny shape is solved in less time than it takes to [walk](super::walk) to its start
//! values. So tables of tiny shapes also keep each entry's whole value, in a byte, after the rows.

use std::sync::Arc;

use bytes::Bytes;

use super::{
    Cohorts, Pattern,
    geometry::{Geometry, Slides},
    rank::FACTORIALS,
};
use crate::puzzle::ones;

/// The key of a table entry: the pattern's occupied cells, the blank's cell and the tiles' rank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    pub occupied: u32,
    pub blank: u8,
    pub rank: u16,
}

pub(crate) struct Table {
    pub pattern: Pattern,
    pub(super) geometry: Geometry,
    /// For each tile, the slides that bring it nearer to its goal cell.
    pub(super) homeward: Vec<Slides>,
    cohorts: Arc<Cohorts>,
    row_bytes: usize,
    rows: Bytes,
    /// Each entry's whole value, by cohort and then rank. Empty unless the shape is tiny.
    values: Bytes,
}

/// The bytes in a row of `cohorts` bits, padded to whole cache lines.
pub(super) fn row_bytes(cohorts: usize) -> usize {
    cohorts.next_multiple_of(512) / 8
}

/// How many whole values the table of `pattern` keeps: one per entry on a tiny shape, or else none.
pub(super) fn kept_values(pattern: Pattern, cohorts: usize) -> usize {
    if pattern.shape.is_tiny() { FACTORIALS[pattern.tiles()] * cohorts } else { 0 }
}

impl Entry {
    /// The entry in which the pattern's tile `i` is in `cells[i]` and the blank is in `blank`.
    pub fn new(cells: &[usize], blank: usize) -> Entry {
        let smaller_after =
            |tile: usize| cells[..tile].iter().filter(|&&it| it > cells[tile]).count();
        let rank: usize = (0..cells.len()).map(|tile| smaller_after(tile) * FACTORIALS[tile]).sum();
        let occupied = cells.iter().map(|cell| 1 << cell).sum();
        Entry { occupied, blank: blank as u8, rank: rank as u16 }
    }
}

impl Table {
    /// The size of the table of `pattern`, which has `cohorts` cohorts.
    pub fn bytes(pattern: Pattern, cohorts: usize) -> usize {
        FACTORIALS[pattern.tiles()] * row_bytes(cohorts) + kept_values(pattern, cohorts)
    }

    /// Wraps the bytes of a table. Returns `None` if `rows` or `cohorts` does not match `pattern`.
    pub fn new(pattern: Pattern, cohorts: Arc<Cohorts>, mut rows: Bytes) -> Option<Table> {
        let (geometry, count) = (Geometry::new(pattern.shape), cohorts.count(pattern.tiles()));
        let fits = cohorts.shape == pattern.shape && rows.len() == Table::bytes(pattern, count);
        (fits && count > 0).then(|| Table {
            pattern,
            geometry,
            homeward: ones(pattern.cells).map(|home| geometry.towards(home)).collect(),
            cohorts,
            row_bytes: row_bytes(count),
            values: rows.split_off(rows.len() - kept_values(pattern, count)),
            rows,
        })
    }

    #[inline]
    pub fn cohorts(&self) -> &Cohorts {
        &self.cohorts
    }

    pub fn rows(&self) -> &[u8] {
        &self.rows
    }

    pub fn row_bytes(&self) -> usize {
        self.row_bytes
    }

    #[inline]
    pub(super) fn cohort(&self, entry: Entry) -> usize {
        self.cohorts.number(entry.occupied, entry.blank.into())
    }

    /// The whole value of `entry`, if the shape is tiny, so that the table keeps whole values.
    #[inline]
    pub(super) fn value(&self, entry: Entry) -> Option<u8> {
        let ranks = self.pattern.shape.is_tiny().then(|| FACTORIALS[self.pattern.tiles()])?;
        Some(self.values[self.cohort(entry) * ranks + usize::from(entry.rank)])
    }

    /// Locates the bit of `entry` without reading it, so that it can be prefetched.
    #[inline(always)]
    pub fn probe(&self, entry: Entry) -> Probe<'_> {
        self.probe_at(entry.rank.into(), self.cohort(entry))
    }

    #[inline(always)]
    pub fn probe_at(&self, rank: usize, cohort: usize) -> Probe<'_> {
        let byte = &self.rows[rank * self.row_bytes + cohort / 8];
        Probe { byte, mask: const { &[1, 2, 4, 8, 16, 32, 64, 128] }[cohort % 8] }
    }
}

/// The address of one entry's bit in a table.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a> {
    byte: &'a u8,
    mask: u8,
}

impl Probe<'_> {
    #[inline]
    pub fn prefetch(self) {
        crate::runtime::prefetch(self.byte);
    }

    /// Reads the stored bit, which is bit 1 of the entry's heuristic value.
    #[inline]
    pub fn read(self) -> u8 {
        u8::from(self.byte & self.mask != 0)
    }
}

impl Default for Probe<'_> {
    fn default() -> Self {
        Probe { byte: &0, mask: 0 }
    }
}
