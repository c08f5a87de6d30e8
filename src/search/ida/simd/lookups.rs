//! The vector kernel's reads from the tables.

use std::marker::PhantomData;

use super::{CHILDREN, columns::*, lanes::Lanes};
use crate::{heuristic::Additive, pdb::Cohorts, puzzle::Shape, runtime::prefetch};

/// Where the tables are.
pub(super) struct Tables<'a, V> {
    sets: &'a [u64; 1 << 16],
    /// The 8-tile and 7-tile tables of the split by rows, then those of the split by columns.
    starts: [*const u8; 4],
    row_bytes: [V; 2],
    tables: PhantomData<&'a [u8]>,
}

impl<'a, V: Lanes> Tables<'a, V> {
    #[inline(always)]
    pub fn new(heuristic: &'a Additive) -> Tables<'a, V> {
        let table = |index: usize| &*heuristic.splits.0[index / 2].tables[index % 2];
        assert!(table(0).pattern.shape == Shape::FIFTEEN);
        Tables {
            sets: table(0).cohorts().sets().try_into().expect("4x4 has 16 cells"),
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
    /// The low three bits are the bit's place in its byte.
    cohorts: [u32; CHILDREN],
    bytes: [u32; CHILDREN],
}

impl Lookups {
    /// Finds and prefetches the bits for the vector of children at `row`.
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
        let rank = V::select(seven, ranks >> n(16), ranks & n(0xffff));
        let side = (nodes[CONTROL] >> n(22) & n(2)) ^ n(if view == NEAR { 0 } else { 2 });
        let mut lanes = [[0; 16]; 4];
        V::select(seven, cells ^ n(0xffff) ^ n(1) << blank, cells).store(&mut lanes[0]);
        (blank + blank + blank).store(&mut lanes[1]);
        V::select(seven, side | n(1), side).store(&mut lanes[2]);
        (rank * V::select(seven, tables.row_bytes[1], tables.row_bytes[0])).store(&mut lanes[3]);
        // Plain loads beat gathers here. This keeps the compiler from making gathers of them.
        let [sets, places, indices, offsets] = std::hint::black_box(&lanes);
        let (addresses, cohorts) =
            (&mut self.addresses[row..][..V::WIDTH], &mut self.cohorts[row..][..V::WIDTH]);
        for lane in 0..V::WIDTH {
            let cohort =
                Cohorts::number_in(tables.sets[usize::from(sets[lane] as u16)], places[lane]);
            let address = tables.starts[indices[lane] as usize % 4]
                .wrapping_add((offsets[lane] + cohort / 8) as usize);
            prefetch(address);
            (addresses[lane], cohorts[lane]) = (address, cohort);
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
        V::load(&self.bytes[row..]) >> (V::load(&self.cohorts[row..]) & V::splat(7))
    }
}
