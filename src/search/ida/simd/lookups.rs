//! The vector kernel's reads from the tables.
//!
//! Vectors do the arithmetic, and tight scalar loops touch memory. Gathers measured slower, and a
//! tight loop has the most misses in flight at once. The reads are volatile to keep them from
//! becoming gathers.

use std::marker::PhantomData;

use super::{CHILDREN, lanes::Lanes};
use crate::{pdb::Table, runtime::prefetch};

/// A *place* is a byte's offset in its table, with the table's index from this bit up.
pub(super) const INDEX_SHIFT: u32 = 29;

/// For each of up to eight tables, what to add to a place to get its address.
pub(super) struct Origins<'a>([*const u8; 8], PhantomData<&'a Table>);

impl<'a> Origins<'a> {
    #[inline(always)]
    pub fn new(table: impl Fn(usize) -> &'a Table) -> Origins<'a> {
        let origin = |index: usize| {
            assert!(table(index).rows().len() <= 1 << INDEX_SHIFT);
            table(index).rows().as_ptr().wrapping_sub(index << INDEX_SHIFT)
        };
        Origins(std::array::from_fn(origin), PhantomData)
    }
}

/// One lookup for each child of a batch.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(in crate::search::ida) struct Lookups {
    /// The word that numbers the child's cohort. Until it is fetched, its index.
    pub(super) words: [u32; CHILDREN],
    /// Where in that word the blank's cell is.
    pub(super) cell_shifts: [u32; CHILDREN],
    /// The place of the table or of the rank's row, and in the end that of the byte.
    pub(super) places: [u32; CHILDREN],
    addresses: [*const u8; CHILDREN],
    /// The table's byte, and where in it the bit is.
    bytes: [u32; CHILDREN],
    bit_shifts: [u32; CHILDREN],

    // Only for larger shapes:
    /// The pattern's cells below its size, then their set's number, and then its first cohort.
    pub(super) sets: [u32; CHILDREN],
    /// The new rank. Until it is fetched, its index.
    pub(super) ranks: [u32; CHILDREN],
}

impl Lookups {
    /// Completes the places of the children at `row`, from those of their `rows` and their `cohorts`.
    #[inline(always)]
    pub(super) fn locate<V: Lanes>(&mut self, row: usize, rows: V, cohorts: V) {
        (rows + (cohorts >> V::splat(3))).store(&mut self.places[row..]);
        (cohorts & V::splat(7)).store(&mut self.bit_shifts[row..]);
    }

    /// Reads the bytes of the first `count` places.
    ///
    /// # Safety
    ///
    /// Each must be inside its table.
    #[inline(always)]
    pub(super) unsafe fn read(&mut self, origins: &Origins, count: usize) {
        for (address, &place) in self.addresses[..count].iter_mut().zip(&self.places) {
            *address = origins.0[(place >> INDEX_SHIFT) as usize].wrapping_add(place as usize);
            prefetch(*address);
        }
        for (byte, address) in self.bytes[..count].iter_mut().zip(&self.addresses) {
            // SAFETY: the caller vouches for the place, and `origins` borrows the table.
            *byte = unsafe { address.read_volatile() }.into();
        }
    }

    /// The results for the vector of children at `row`, in bit 0.
    #[inline(always)]
    pub(super) fn bits<V: Lanes>(&self, row: usize) -> V {
        V::load(&self.bytes[row..]) >> V::load(&self.bit_shifts[row..])
    }
}
