//! The vector kernel's reads from the tables.
//!
//! Vectors do the arithmetic, and tight scalar loops touch memory. Gathers measured slower, and a
//! tight loop has the most misses in flight at once.

use std::marker::PhantomData;

use super::{CHILDREN, columns::*, lanes::Lanes};
use crate::{heuristic::Additive, puzzle::Shape, runtime::prefetch};

/// A *place* is a byte's offset in its table, with the table's index from this bit up.
const INDEX_SHIFT: u32 = 30;

/// Where the tables are.
pub(super) struct Tables<'a, V> {
    cohort_words: &'a [u32; 2 << 16],
    /// What to add to a place to get its address: for the 8-tile and 7-tile tables of the split by
    /// rows, and then for those of the split by columns.
    origins: [*const u8; 4],
    row_bytes: [V; 2],
    tables: PhantomData<&'a [u8]>,
}

impl<'a, V: Lanes> Tables<'a, V> {
    #[inline(always)]
    pub fn new(heuristic: &'a Additive) -> Tables<'a, V> {
        let table = |index: usize| &*heuristic.splits.0[index / 2].tables[index % 2];
        assert!(table(0).pattern.shape == Shape::FIFTEEN);
        Tables {
            cohort_words: table(0).cohorts().words(),
            origins: [0, 1, 2, 3]
                .map(|index| table(index).rows().as_ptr().wrapping_sub(index << INDEX_SHIFT)),
            row_bytes: [
                V::splat(table(0).row_bytes() as u32),
                V::splat(table(1).row_bytes() as u32),
            ],
            tables: PhantomData,
        }
    }
}

/// One lookup for each child of a batch.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Lookups {
    /// In turn the index of a cohort's word, that word, and the table's byte.
    values: [u32; CHILDREN],
    /// Where in that word the blank's cell is, and then where in that byte the bit is.
    shifts: [u32; CHILDREN],
    /// The place of the rank's row, and then that of the byte.
    places: [u32; CHILDREN],
    addresses: [*const u8; CHILDREN],
}

impl Lookups {
    /// Notes what to look up for the vector of children at `row`.
    #[inline(always)]
    pub fn begin<V: Lanes>(
        &mut self,
        tables: &Tables<V>,
        row: usize,
        nodes: &[V; FIELDS],
        view: usize,
        seven: V::Mask,
    ) {
        let n = V::splat;
        let (blank, cells, ranks) =
            (nodes[view + HIGH] >> n(28), nodes[view + CELLS], nodes[view + RANKS]);
        let occupied = V::select(seven, cells ^ n(0xffff) ^ n(1) << blank, cells) & n(0xffff);
        (occupied + occupied + (blank >> n(3))).store(&mut self.values[row..]);
        ((blank + blank) & n(14)).store(&mut self.shifts[row..]);
        let side =
            (nodes[CONTROL] & n(TRANSPOSED) ^ n(if view == NEAR { 0 } else { TRANSPOSED })) << n(8);
        let rank = V::select(seven, ranks >> n(16), ranks & n(0xffff));
        let offset = rank * V::select(seven, tables.row_bytes[1], tables.row_bytes[0]);
        (offset | V::select(seven, side | n(1 << INDEX_SHIFT), side))
            .store(&mut self.places[row..]);
    }

    /// Does the first `count` lookups. The reads are volatile to keep them from becoming gathers.
    #[inline(always)]
    pub fn fetch<V: Lanes>(&mut self, tables: &Tables<V>, count: usize) {
        let n = V::splat;
        for value in &mut self.values[..count] {
            // SAFETY: `begin` made the index from 17 bits.
            *value = unsafe { tables.cohort_words.as_ptr().add(*value as usize).read_volatile() };
        }
        for row in (0..count).step_by(V::WIDTH) {
            let (word, shift) = (V::load(&self.values[row..]), V::load(&self.shifts[row..]));
            let cohort = (word >> n(16)) + (word >> shift & n(3));
            (V::load(&self.places[row..]) + (cohort >> n(3))).store(&mut self.places[row..]);
            (cohort & n(7)).store(&mut self.shifts[row..]);
        }
        for (address, &place) in self.addresses[..count].iter_mut().zip(&self.places) {
            *address = tables.origins[(place >> INDEX_SHIFT) as usize].wrapping_add(place as usize);
            prefetch(*address);
        }
        for (value, address) in self.values[..count].iter_mut().zip(&self.addresses) {
            // SAFETY: these lanes hold real children. Their ranks and cohorts follow from legal
            // moves on a valid board and from no table's bits, so each address is inside its table.
            *value = unsafe { address.read_volatile() }.into();
        }
    }

    /// The results for the vector of children at `row`, in bit 0.
    #[inline(always)]
    pub fn bits<V: Lanes>(&self, row: usize) -> V {
        V::load(&self.values[row..]) >> V::load(&self.shifts[row..])
    }
}
