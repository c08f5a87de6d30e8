//! The vector kernel's reads from the tables.
//!
//! Vectors do the arithmetic, and tight scalar loops touch memory. Gathers measured slower, and a
//! tight loop has the most misses in flight at once.

use std::marker::PhantomData;

use super::{CHILDREN, columns::*, lanes::Lanes};
use crate::{heuristic::SevenEight, pdb::COHORT_SHIFT, runtime::prefetch};

/// A *place* is a byte's offset in its table, with the table's index from this bit up.
const INDEX_SHIFT: u32 = 30;

/// Where the tables are.
pub(super) struct Addresses<'a, V> {
    cohort_words: &'a [u32; 2 << 16],
    /// What to add to a place to get its address: for the 8-tile and 7-tile tables of the split by
    /// rows, and then for those of the split by columns.
    origins: [*const u8; 4],
    row_bytes: [V; 2],
    tables: PhantomData<&'a [u8]>,
}

impl<'a, V: Lanes> Addresses<'a, V> {
    #[inline(always)]
    pub fn new(tables: &'a SevenEight) -> Addresses<'a, V> {
        let tables = tables.tables();
        Addresses {
            cohort_words: tables[0].cohorts().words(),
            origins: [0, 1, 2, 3]
                .map(|index| tables[index].rows().as_ptr().wrapping_sub(index << INDEX_SHIFT)),
            row_bytes: [
                V::splat(tables[0].row_bytes() as u32),
                V::splat(tables[1].row_bytes() as u32),
            ],
            tables: PhantomData,
        }
    }
}

/// One lookup for each child of a batch.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Lookups {
    /// The index of the word that numbers the child's cohort, and that word.
    word_indices: [u32; CHILDREN],
    words: [u32; CHILDREN],
    /// Where in that word the blank's cell is.
    cell_shifts: [u32; CHILDREN],
    /// The place of the rank's row, to which the cohort's byte is then added.
    places: [u32; CHILDREN],
    addresses: [*const u8; CHILDREN],
    /// The table's byte, and where in it the bit is.
    bytes: [u32; CHILDREN],
    bit_shifts: [u32; CHILDREN],
}

impl Lookups {
    /// Notes what to look up for the vector of children at `row`.
    #[inline(always)]
    pub fn begin<V: Lanes>(
        &mut self,
        tables: &Addresses<V>,
        row: usize,
        nodes: &[V; FIELDS],
        view: usize,
        seven: V::Mask,
    ) {
        let n = V::splat;
        let (blank, cells, ranks) =
            (nodes[view + HIGH] >> n(BLANK_SHIFT), nodes[view + CELLS], nodes[view + RANKS]);
        let occupied = V::select(seven, cells ^ n(0xffff) ^ n(1) << blank, cells) & n(0xffff);
        (occupied + occupied + (blank >> n(3))).store(&mut self.word_indices[row..]);
        ((blank + blank) & n(14)).store(&mut self.cell_shifts[row..]);
        let side =
            (nodes[CONTROL] & n(TRANSPOSED) ^ n(if view == NEAR { 0 } else { TRANSPOSED })) << n(8);
        let rank = V::select(seven, ranks >> n(SEVEN_RANK_SHIFT), ranks & n(0xffff));
        let offset = rank * V::select(seven, tables.row_bytes[1], tables.row_bytes[0]);
        (offset | V::select(seven, side | n(1 << INDEX_SHIFT), side))
            .store(&mut self.places[row..]);
    }

    /// Does the first `count` lookups. The reads are volatile to keep them from becoming gathers.
    ///
    /// # Safety
    ///
    /// Since the last fetch, [`Lookups::begin`] must have been called with `tables` for each of
    /// them, on a node that legal moves lead to from a 4x4 board.
    #[inline(always)]
    pub unsafe fn fetch<V: Lanes>(&mut self, tables: &Addresses<V>, count: usize) {
        let n = V::splat;
        for (word, &index) in self.words[..count].iter_mut().zip(&self.word_indices) {
            // SAFETY: `begin` made the index from 17 bits.
            *word = unsafe { tables.cohort_words.as_ptr().add(index as usize).read_volatile() };
        }
        for row in (0..count).step_by(V::WIDTH) {
            let (word, shift) = (V::load(&self.words[row..]), V::load(&self.cell_shifts[row..]));
            let cohort = (word >> n(COHORT_SHIFT)) + (word >> shift & n(3));
            (V::load(&self.places[row..]) + (cohort >> n(3))).store(&mut self.places[row..]);
            (cohort & n(7)).store(&mut self.bit_shifts[row..]);
        }
        for (address, &place) in self.addresses[..count].iter_mut().zip(&self.places) {
            *address = tables.origins[(place >> INDEX_SHIFT) as usize].wrapping_add(place as usize);
            prefetch(*address);
        }
        for (byte, address) in self.bytes[..count].iter_mut().zip(&self.addresses) {
            // SAFETY: the node's rank and cohort follow from legal moves and from no table's bits,
            // and `SevenEight` vouches for the table's size, so the address is inside it.
            *byte = unsafe { address.read_volatile() }.into();
        }
    }

    /// The results for the vector of children at `row`, in bit 0.
    #[inline(always)]
    pub fn bits<V: Lanes>(&self, row: usize) -> V {
        V::load(&self.bytes[row..]) >> V::load(&self.bit_shifts[row..])
    }
}
