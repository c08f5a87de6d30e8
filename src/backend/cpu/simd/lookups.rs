//! The vector kernel's reads from the tables.
//!
//! Vectors work out the addresses, and a loop that does nothing else prefetches them, so that the
//! most misses are in flight at once. Each byte is then read straight into its lane. Gathers
//! measured slower, so reads of whole words are volatile to keep them from becoming gathers.

use std::{array::from_fn, marker::PhantomData, ptr::with_exposed_provenance};

use super::{
    columns::CHILDREN,
    lanes::{Lanes, lanes_of},
};
use crate::{pdb::Table, runtime::prefetch};

/// A *tagged offset* is a byte's offset in its table, with the table's index from this bit up.
pub(super) const INDEX_SHIFT: u32 = 29;

/// For each of up to eight tables, the 64-bit value that turns a tagged offset into an address.
pub(in crate::backend) struct Origins<'a, V> {
    low: V,
    high: V,
    tables: PhantomData<&'a Table>,
}

impl<'a, V: Lanes> Origins<'a, V> {
    #[inline(always)]
    pub fn new(table: impl Fn(usize) -> &'a Table) -> Self {
        let origins: [u64; 8] = from_fn(|index| {
            let rows = table(index).rows();
            assert!(rows.len() <= 1 << INDEX_SHIFT);
            (rows.as_ptr().expose_provenance() as u64).wrapping_sub((index as u64) << INDEX_SHIFT)
        });
        Origins {
            low: lanes_of(|lane| origins[lane % 8] as u32),
            high: lanes_of(|lane| (origins[lane % 8] >> 32) as u32),
            tables: PhantomData,
        }
    }
}

/// The table lookups under way in a round, one row for each child.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(in crate::backend) struct Lookups {
    /// The word that numbers the child's cohort. Until it is fetched, its index.
    pub words: [u32; CHILDREN],
    /// The shift that selects the blank's cell in the child's entry of `words`.
    pub cell_shifts: [u32; CHILDREN],
    /// The tagged offset (see [`INDEX_SHIFT`]) of the child's table, or of its rank's row there.
    pub offsets: [u32; CHILDREN],
    /// The address of the byte that holds the child's table entry.
    addresses: [u64; CHILDREN],
    /// The child's table entry, in bit 0. Until it is read, the entry's position in its byte.
    pub bits: [u32; CHILDREN],

    // The remaining columns are used only with six-tile partitions.
    /// In turn: the moved pattern's size and cells, the number of that set, and its first cohort.
    pub sets: [u32; CHILDREN],
    /// The moved pattern's new rank. Until it is fetched, its index in `RANK_AFTER_MOVE`.
    pub ranks: [u32; CHILDREN],
}

impl Lookups {
    /// Computes the table addresses for the vector of children at `row`, from the tagged offsets of
    /// their table `rows` and from their `cohorts`.
    #[inline(always)]
    pub fn locate<V: Lanes>(&mut self, origins: &Origins<V>, row: usize, rows: V, cohorts: V) {
        let n = V::splat;
        let (offset, table) = (rows + (cohorts >> n(3)), rows >> n(INDEX_SHIFT));
        let (low, high) = (origins.low.permute(table) + offset, origins.high.permute(table));
        let has_no_carry = low.max(offset).equals(low);
        low.store_under(V::select(has_no_carry, high, high + n(1)), &mut self.addresses[row..]);
        (cohorts & n(7)).store(&mut self.bits[row..]);
    }

    /// Prefetches the table entries of the first `rows` children, which must be whole vectors.
    #[inline(always)]
    pub fn prefetch(&self, rows: usize) {
        for addresses in self.addresses[..rows].as_chunks::<8>().0 {
            addresses.iter().for_each(|&address| prefetch(address as *const u8));
        }
    }

    /// Reads the table entries of the first `rows` children into `bits`.
    ///
    /// # Safety
    ///
    /// [`Lookups::locate`] must have given each of them an address in a table that is still loaded.
    #[inline(always)]
    pub unsafe fn read<V: Lanes>(&mut self, rows: usize) {
        for row in (0..rows).step_by(V::WIDTH) {
            // With its bounds check first, each read and its insertion are one instruction.
            let (mut bytes, shifts) = ([0; 16], V::load(&self.bits[row..]));
            for (byte, &address) in bytes.iter_mut().zip(&self.addresses[row..][..V::WIDTH]) {
                // SAFETY: the caller vouches for the address.
                *byte = unsafe { *with_exposed_provenance(address as usize) };
            }
            (V::load_u8(&bytes) >> shifts).store(&mut self.bits[row..]);
        }
    }
}
