//! The vector kernel's reads from the tables.

use std::marker::PhantomData;

use super::{CHILDREN, columns::*, lanes::Lanes};
use crate::{heuristic::Additive, pdb::Cohorts, puzzle::Shape, runtime::prefetch};

/// Where the tables are.
pub(super) struct Tables<'a, V> {
    cohorts: &'a [u16],
    /// The 8-tile and 7-tile tables of the split by rows, then those of the split by columns.
    starts: [*const u8; 4],
    row_bytes: [V; 2],
    tables: PhantomData<&'a [u8]>,
}

impl<'a, V: Lanes> Tables<'a, V> {
    #[inline(always)]
    pub fn new(heuristic: &'a Additive) -> Tables<'a, V> {
        let table = |index: usize| &*heuristic.splits.0[index / 2].tables[index % 2];
        let cohorts = table(0).cohorts().numbers();
        assert!(
            size_of_val(cohorts) == Cohorts::bytes(Shape::FIFTEEN)
                && heuristic.splits.0[0].tables.len() == 2
        );
        Tables {
            cohorts,
            starts: [0, 1, 2, 3].map(|index| table(index).rows().as_ptr()),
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
    addresses: [*const u8; CHILDREN],
    /// The bit's place in its byte.
    shifts: [u32; CHILDREN],
    bytes: [u32; CHILDREN],
}

impl Lookups {
    /// Finds and prefetches the bits for the vector of children at `row`, of `count` in all.
    #[inline(always)]
    pub fn begin<V: Lanes>(
        &mut self,
        tables: &Tables<V>,
        row: usize,
        _count: usize,
        nodes: &[V; FIELDS],
        view: usize,
        seven: V::Mask,
    ) {
        let n = V::splat;
        let (blank, cells, ranks) =
            (nodes[view + HIGH] >> n(28), nodes[view + CELLS], nodes[view + RANKS]);
        let occupied = V::select(seven, cells ^ n(0xffff) ^ n(1) << blank, cells) & n(0xffff);
        let key = occupied << n(4) | blank;
        // SAFETY: a key has 20 bits, and `cohorts` has 2^20 numbers, which are read in pairs.
        let pair = unsafe { (key >> n(1)).gather::<4>(tables.cohorts.as_ptr().cast()) };
        let cohort = pair >> ((key & n(1)) << n(4)) & n(0xffff);
        let rank = V::select(seven, ranks >> n(16), ranks & n(0xffff));
        let offset =
            rank * V::select(seven, tables.row_bytes[1], tables.row_bytes[0]) + (cohort >> n(3));
        let side = (nodes[CONTROL] >> n(22) & n(2)) ^ n(if view == NEAR { 0 } else { 2 });
        (cohort & n(7)).store(&mut self.shifts[row..]);

        let (mut offsets, mut indices) = ([0; 16], [0; 16]);
        offset.store(&mut offsets);
        V::select(seven, side | n(1), side).store(&mut indices);
        let (offsets, indices) = (std::hint::black_box(&offsets), std::hint::black_box(&indices));
        for (lane, address) in self.addresses[row..][..V::WIDTH].iter_mut().enumerate() {
            *address =
                tables.starts[indices[lane] as usize % 4].wrapping_add(offsets[lane] as usize);
            prefetch(*address);
        }
    }

    /// Completes the first `count` lookups.
    #[inline(always)]
    pub fn read(&mut self, count: usize) {
        for (byte, address) in self.bytes[..count].iter_mut().zip(&self.addresses) {
            // SAFETY: these lanes hold real children. Their ranks and cohorts follow from legal
            // moves on a valid board and from no table's bits, so each address is inside its table.
            *byte = unsafe { address.read_volatile() }.into();
        }
    }

    /// The results for the vector of children at `row`, in bit 0.
    #[inline(always)]
    pub fn bits<V: Lanes>(&self, row: usize) -> V {
        V::load(&self.bytes[row..]) >> V::load(&self.shifts[row..])
    }
}
