//! One pattern's table, at one bit an entry.
//!
//! Moving a pattern tile changes the pattern's value `v` by exactly 1. So the table keeps only bit
//! 1 of `v`: `v + 1` and `v - 1` differ in it, and a search that knows its parent's value learns the
//! child's. The bits lie in one row for each rank, with one column for each cohort.

use std::sync::Arc;

use memmap2::Mmap;

use super::{
    Cohorts, Effort, Pattern, Stamp, build_bytes, generate, geometry::Geometry, rank::FACTORIALS,
};
use crate::runtime::{Budget, Lease};

/// Where a pattern's tiles and the blank stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    pub occupied: u16,
    pub blank: u8,
    pub rank: u16,
}

pub(crate) struct Table {
    pub pattern: Pattern,
    pub(super) geometry: Geometry,
    cohorts: Arc<Cohorts>,
    row_bytes: usize,
    /// Present if the table is mapped from a file. It must be dropped before the map.
    stamp: Option<Stamp>,
    map: Mmap,
    /// Where in `map` the first row starts.
    start: usize,
    _lease: Lease,
}

/// The length of a row of `cohorts` bits, padded to whole cache lines.
pub(super) fn row_bytes(cohorts: usize) -> usize {
    cohorts.next_multiple_of(512) / 8
}

impl Table {
    /// The size of the pattern's table.
    pub fn bytes(pattern: Pattern, cohorts: &Cohorts) -> usize {
        FACTORIALS[pattern.tiles()] * row_bytes(cohorts.count(pattern.tiles()))
    }

    /// The table whose rows are the last [`Table::bytes`] bytes of `map`.
    pub(super) fn new(
        pattern: Pattern,
        cohorts: Arc<Cohorts>,
        map: Mmap,
        stamp: Option<Stamp>,
        lease: Lease,
    ) -> Table {
        let start = map.len().checked_sub(Table::bytes(pattern, &cohorts));
        Table {
            pattern,
            geometry: Geometry::new(pattern.shape),
            row_bytes: row_bytes(cohorts.count(pattern.tiles())),
            start: start.expect("the map holds a whole table"),
            cohorts,
            stamp,
            map,
            _lease: lease,
        }
    }

    /// Builds a table in memory, if the budget has room.
    pub fn build(pattern: Pattern, cohorts: Arc<Cohorts>, budget: &Arc<Budget>) -> Option<Table> {
        let mut lease = budget.wait_for(build_bytes(pattern, &cohorts))?;
        let effort = Effort { threads: 1, cancelled: &false.into(), progress: &|_| {} };
        let map = generate(pattern, &cohorts, 0, effort).ok()?.0.make_read_only().ok()?;
        lease.shrink(lease.bytes() - map.len());
        Some(Table::new(pattern, cohorts, map, None, lease))
    }

    /// Whether nobody has written to the table's file since it was checked.
    pub fn is_intact(&self) -> bool {
        self.stamp.as_ref().is_none_or(|stamp| stamp.is_intact(&self.map))
    }

    #[inline]
    pub fn cohorts(&self) -> &Cohorts {
        &self.cohorts
    }

    #[cfg(target_arch = "x86_64")]
    pub fn rows(&self) -> &[u8] {
        &self.map[self.start..]
    }

    #[cfg(target_arch = "x86_64")]
    pub fn row_bytes(&self) -> usize {
        self.row_bytes
    }

    #[inline]
    pub(super) fn cohort(&self, entry: Entry) -> usize {
        self.cohorts.number(entry.occupied, entry.blank.into())
    }

    /// Finds an entry's bit, without reading it.
    #[inline(always)]
    pub fn probe(&self, entry: Entry) -> Probe<'_> {
        let cohort = self.cohort(entry);
        let byte = &self.map[self.start + usize::from(entry.rank) * self.row_bytes + cohort / 8];
        Probe { byte, mask: const { &[1, 2, 4, 8, 16, 32, 64, 128] }[cohort % 8] }
    }
}

/// Where a bit of a table is.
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

    /// Bit 1 of the entry's value.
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
