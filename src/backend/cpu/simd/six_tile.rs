//! The six-tile tables for the vector kernel: `heuristic::six_tile`, with one node in each lane.
//!
//! The near view is the one with the higher sum, which is the likelier to rule a child out.

use super::{
    VectorTables,
    columns::*,
    heuristic::{VectorHeuristic, phase_change},
    lanes::{Lanes, lanes_of},
    lookups::{INDEX_SHIFT, Lookups, Origins},
};
use crate::{
    heuristic::{PartitionPair, PartitionState},
    pdb::{
        CELLS_IN_WORD, CohortDirectory, HIGH_CELLS, LOW_CELLS, MOST_PATTERN_TILES, RANK_AFTER_MOVE,
    },
    puzzle::Shape,
    runtime::prefetch,
};

/// The first of a view's two fields for [`PartitionState::bits`]. The two for `patterns` follow.
const BITS: usize = 0;
const PATTERNS: usize = 2;

impl PackedState for PartitionState {
    #[inline(always)]
    fn pack(&self) -> [u32; VIEW] {
        let PartitionState { bits: [a, b], patterns: [c, d] } = *self;
        [a, b, c, d]
    }

    #[inline(always)]
    fn unpack([a, b, c, d]: [u32; VIEW]) -> PartitionState {
        PartitionState { bits: [a, b], patterns: [c, d] }
    }
}

struct VectorPartitionPair<'a, V> {
    shape: Shape,
    /// A mask with a bit set for each cell of the board.
    cells: V,
    // `steps`, `sizes` and `row_bytes` have four lanes for each of the two partitions.
    /// What each move adds to the blank's cell.
    steps: V,
    /// Each pattern's size, shifted to its position in an index into `directory`.
    sizes: V,
    row_bytes: V,
    origins: Origins<'a, V>,
    directory: &'a CohortDirectory,
    reordered: &'a [u16],
}

impl VectorTables for PartitionPair {
    type ViewState = PartitionState;

    #[inline(always)]
    fn heuristic<V: Lanes>(&self) -> impl VectorHeuristic<V> {
        let (shape, partitions) = (self.shape(), self.partitions());
        let table = |lane: usize| &*partitions[lane / 4 % 2].tables[lane % 4];
        VectorPartitionPair {
            shape,
            cells: V::splat((1 << shape.cells()) - 1),
            steps: lanes_of(|lane| partitions[lane / 4 % 2].steps[lane % 4] as u32),
            sizes: lanes_of(|lane| {
                (table(lane).pattern.tiles() as u32) << (LOW_CELLS + HIGH_CELLS)
            }),
            row_bytes: lanes_of(|lane| table(lane).row_bytes() as u32),
            origins: Origins::new(table),
            directory: self.directory(),
            reordered: &RANK_AFTER_MOVE,
        }
    }
}

impl<V: Lanes> VectorHeuristic<V> for VectorPartitionPair<'_, V> {
    const NEAR_FIELDS: &'static [usize] = &[BITS, BITS + 1, PATTERNS, PATTERNS + 1];
    const FINISH_FIELDS: &'static [usize] = &[PATTERNS, PATTERNS + 1];

    fn shape(&self) -> Shape {
        self.shape
    }

    #[inline(always)]
    fn swapped(&self, nodes: &[V; FIELDS], _: V) -> V {
        let is_behind = Self::estimate(nodes, NEAR).less_than(Self::estimate(nodes, FAR));
        V::select(is_behind, is_second(nodes, FAR), is_second(nodes, NEAR))
    }

    #[inline(always)]
    fn slide(&self, nodes: &mut [V; FIELDS], view: usize, lookups: &mut Lookups, row: usize) {
        let (n, control) = (V::splat, nodes[CONTROL]);
        let bits = [nodes[view + BITS], nodes[view + BITS + 1]];
        let partition = is_second(nodes, view) >> n(SWAPPED.ilog2() - 2);
        let to = bits[0] >> n(PartitionState::BLANK_SHIFT);
        let from = to + self.steps.permute(partition | control >> n(2) & n(3));
        let (from_bit, to_bit) = (n(1) << from, n(1) << to);
        let (low, high) = (n(0) - (bits[0] >> from & n(1)), n(0) - (bits[1] >> from & n(1)));
        let (number, both) = (low & n(1) | high & n(2), from_bit | to_bit);
        let before = ((bits[0] ^ low | bits[1] ^ high) & self.cells) ^ self.cells;
        let others = before ^ from_bit ^ (before & to_bit);
        nodes[view + BITS] = bits[0] ^ both & low ^ (from ^ to) << n(PartitionState::BLANK_SHIFT);
        nodes[view + BITS + 1] = bits[1] ^ both & high;
        nodes[CONTROL] = control & n(!3) | number;

        let (word, shift) = pattern(nodes, view);
        let (rank, six) = (word >> shift >> n(2) & n(1023), n(MOST_PATTERN_TILES as u32));
        let places =
            count_ones(others & (from_bit - n(1))) * six + count_ones(others & (to_bit - n(1)));
        (rank * n((MOST_PATTERN_TILES * MOST_PATTERN_TILES) as u32) + places)
            .store(&mut lookups.ranks[row..]);
        (others | to_bit | self.sizes.permute(partition | number)).store(&mut lookups.sets[row..]);
        const { assert!(CELLS_IN_WORD == 10) };
        let tens = (from * n(26)) >> n(8);
        tens.store(&mut lookups.words[row..]);
        ((from - tens * n(10)) * n(3)).store(&mut lookups.cell_shifts[row..]);
        ((partition | number) << n(INDEX_SHIFT)).store(&mut lookups.offsets[row..]);
    }

    #[inline(always)]
    unsafe fn fetch(&self, lookups: &mut Lookups, rows: usize) {
        let (n, CohortDirectory { low, high, records }) = (V::splat, self.directory);
        for set in &mut lookups.sets[..rows] {
            // SAFETY: legal moves keep a pattern's set at its size, of at most six, and on the board.
            let first = unsafe { high.as_ptr().add((*set >> LOW_CELLS) as usize).read_volatile() };
            *set = first + u32::from(low[*set as usize % (1 << LOW_CELLS)]);
            prefetch(records.as_ptr().wrapping_add(*set as usize));
        }
        for rank in &mut lookups.ranks[..rows] {
            // SAFETY: legal moves keep a pattern's rank below 720, and the moved tile's positions
            // in the pattern, before and after, below 6.
            *rank = unsafe { self.reordered.as_ptr().add(*rank as usize).read_volatile() }.into();
        }
        for (set, word) in lookups.sets[..rows].iter_mut().zip(&mut lookups.words) {
            // SAFETY: the directory has a record for every set of a size that its tables have. The
            // blank's cell is below 25, so its word is one of the first three.
            unsafe {
                let record = records.as_ptr().add(*set as usize).cast::<u32>();
                (*word, *set) =
                    (record.add(*word as usize).read_volatile(), record.add(3).read_volatile());
            }
        }
        for row in (0..rows).step_by(V::WIDTH) {
            let (word, shift) =
                (V::load(&lookups.words[row..]), V::load(&lookups.cell_shifts[row..]));
            let cohort = V::load(&lookups.sets[row..]) + (word >> shift & n(7));
            let (table, rank) = (V::load(&lookups.offsets[row..]), V::load(&lookups.ranks[row..]));
            let start = table + rank * self.row_bytes.permute(table >> n(INDEX_SHIFT));
            lookups.locate(&self.origins, row, start, cohort);
        }
        // The addresses are inside the tables: a rank and a cohort follow from legal moves and from
        // no table's bits, and each is valid for its pattern, whose table has a bit for them all.
        lookups.prefetch(rows);
    }

    #[inline(always)]
    fn finish(&self, nodes: &mut [V; FIELDS], view: usize, lookups: &Lookups, row: usize) {
        let (n, (word, shift)) = (V::splat, pattern(nodes, view));
        let (flip, gain) = phase_change(word >> shift & n(3), V::load(&lookups.bits[row..]));
        let change = (flip
            | (word >> shift & n(1023 << 2)) ^ V::load(&lookups.ranks[row..]) << n(2))
            << shift;
        let first = V::select(is_in_first_word(nodes), change, n(0));
        nodes[view + PATTERNS] =
            (nodes[view + PATTERNS] ^ first) + (gain << n(PartitionState::TOTAL_SHIFT));
        nodes[view + PATTERNS + 1] = nodes[view + PATTERNS + 1] ^ change ^ first;
    }

    #[inline(always)]
    fn estimate(nodes: &[V; FIELDS], view: usize) -> V {
        nodes[view + PATTERNS] >> V::splat(PartitionState::TOTAL_SHIFT)
    }
}

#[inline(always)]
fn is_in_first_word<V: Lanes>(nodes: &[V; FIELDS]) -> V::Mask {
    (nodes[CONTROL] & V::splat(2)).equals(V::splat(0))
}

/// The field of `view` that holds the moved pattern's rank and value, and their shift in it.
#[inline(always)]
fn pattern<V: Lanes>(nodes: &[V; FIELDS], view: usize) -> (V, V) {
    let word =
        V::select(is_in_first_word(nodes), nodes[view + PATTERNS], nodes[view + PATTERNS + 1]);
    (word, (nodes[CONTROL] & V::splat(1)) * V::splat(PartitionState::PATTERN_BITS))
}

#[inline(always)]
fn count_ones<V: Lanes>(bits: V) -> V {
    let n = V::splat;
    let twos = bits - (bits >> n(1) & n(0x5555_5555));
    let fours = (twos & n(0x3333_3333)) + (twos >> n(2) & n(0x3333_3333));
    // No more than six bits are set, so the sum of the nibbles cannot overflow one.
    (fours * n(0x1111_1111)) >> n(28)
}
