//! The 7-8 heuristic for the vector kernel: `heuristic::additive`, with one node in each lane.
//!
//! The near view is the one in which the move runs along a row. Ranks change only in the far view.

use super::{
    VectorTables,
    columns::*,
    heuristic::{VectorHeuristic, phase_change},
    lanes::{Lanes, lanes_of},
    lookups::{INDEX_SHIFT, Lookups, Origins},
};
use crate::{
    heuristic::{SevenEight, SplitState},
    pdb::{COHORT_SHIFT, factorial},
    puzzle::{Move, Shape},
};

/// The field of a view that holds the first eight tile labels, in reading order.
const LOW: usize = 0;
/// The field of a view that holds the last seven tile labels, and above them the blank's cell.
const HIGH: usize = 1;
const BLANK_SHIFT: u32 = 28;
/// The field of a view that holds the 8-tile pattern's rank, and above it the 7-tile pattern's.
const RANKS: usize = 2;
const SEVEN_RANK_SHIFT: u32 = 16;
/// The field of a view that holds the 8-tile pattern's cells, both values modulo 4, and their sum.
const CELLS: usize = 3;
const PHASES_SHIFT: u32 = 16;
const TOTAL_SHIFT: u32 = 24;

/// Set in [`CONTROL`] if the lookup under way is in the 7-tile table.
const SEVEN: u32 = 2;

impl PackedState for SplitState {
    #[inline(always)]
    fn pack(&self) -> [u32; VIEW] {
        let values = u32::from(self.phases) << PHASES_SHIFT | u32::from(self.total) << TOTAL_SHIFT;
        [
            self.order as u32,
            (self.order >> 32) as u32 | u32::from(self.blank) << BLANK_SHIFT,
            u32::from(self.ranks[0]) | u32::from(self.ranks[1]) << SEVEN_RANK_SHIFT,
            u32::from(self.occupied[0]) | values,
        ]
    }

    #[inline(always)]
    fn unpack([low, high, ranks, cells]: [u32; VIEW]) -> SplitState {
        let blank = (high >> BLANK_SHIFT) as u8;
        SplitState {
            order: u64::from(high % (1 << BLANK_SHIFT)) << 32 | u64::from(low),
            ranks: [ranks as u16, (ranks >> SEVEN_RANK_SHIFT) as u16, 0],
            occupied: [cells as u16, !(cells as u16 | 1 << blank), 0],
            blank,
            phases: (cells >> PHASES_SHIFT) as u8,
            total: (cells >> TOTAL_SHIFT) as u8,
        }
    }
}

struct VectorSevenEight<'a, V> {
    /// For each move, [`SWAPPED`] if it is vertical.
    vertical: V,
    /// For each move, what it adds to the blank's cell in the near view (`across`: the far view).
    along: V,
    across: V,
    factorials: V,
    cohort_words: &'a [u32; 2 << 16],
    /// The 8-tile and 7-tile tables of the split by rows, and then those of the split by columns.
    origins: Origins<'a, V>,
    row_bytes: [V; 2],
}

impl VectorTables for SevenEight {
    type ViewState = SplitState;

    #[inline(always)]
    fn heuristic<V: Lanes>(&self) -> impl VectorHeuristic<V> {
        let (steps, tables) = (self.steps(), self.tables());
        let near = |lane: usize| usize::from(Move::from_bits(lane).is_vertical());
        let step = |side: usize, lane: usize| steps[side][lane % 4] as u32;
        VectorSevenEight {
            vertical: lanes_of(|lane| near(lane) as u32 * SWAPPED),
            along: lanes_of(|lane| step(near(lane), lane)),
            across: lanes_of(|lane| step(1 - near(lane), lane)),
            factorials: lanes_of(|lane| factorial(lane as u8).into()),
            cohort_words: tables[0].cohorts().words(),
            origins: Origins::new(|index| tables[index % 4]),
            row_bytes: [
                V::splat(tables[0].row_bytes() as u32),
                V::splat(tables[1].row_bytes() as u32),
            ],
        }
    }
}

impl<V: Lanes> VectorSevenEight<'_, V> {
    /// Makes the move in the far view, where the tile passes three others in reading order.
    #[inline(always)]
    fn slide_across(&self, nodes: &mut [V; FIELDS]) -> V::Mask {
        let n = V::splat;
        let step = self.across.permute(nodes[CONTROL] >> n(2));
        let (low, high, forward) = (nodes[FAR + LOW], nodes[FAR + HIGH], step.less_than(n(0)));
        let shift = ((high >> n(BLANK_SHIFT)) + V::select(forward, step, n(0))) << n(2);
        let (up, down) = (n(32) - shift, shift - n(32));
        let window = (low >> shift | high << up | high >> down) & n(0xffff);
        let tile = V::select(forward, window & n(15), window >> n(12));
        let passed = V::select(forward, window >> n(4), window & n(0xfff));
        let change = window ^ V::select(forward, passed | tile << n(12), passed << n(4) | tile);
        nodes[FAR + LOW] = low ^ change << shift;
        nodes[FAR + HIGH] = high ^ (change >> up | change << down);

        // Labels 0 to 7 are the 8-tile pattern, and 8 to 14 the other.
        let mut gain = n(0);
        for place in 0..3 {
            let other = passed >> n(4 * place) & n(15);
            let term = V::select(
                (tile ^ other).less_than(n(8)),
                self.factorials.permute(tile.max(other)),
                n(0),
            );
            gain = V::select(tile.less_than(other), gain + term, gain - term);
        }
        let gain = V::select(forward, gain, n(0) - gain);
        let seven = move_blank(nodes, FAR, step);
        nodes[FAR + RANKS] =
            nodes[FAR + RANKS] + V::select(seven, gain << n(SEVEN_RANK_SHIFT), gain);
        seven
    }
}

impl<V: Lanes> VectorHeuristic<V> for VectorSevenEight<'_, V> {
    const NEAR_FIELDS: &'static [usize] = &[HIGH, CELLS];
    const FINISH_FIELDS: &'static [usize] = &[CELLS];

    fn shape(&self) -> Shape {
        Shape::FIFTEEN
    }

    #[inline(always)]
    fn swapped(&self, _: &[V; FIELDS], step: V) -> V {
        self.vertical.permute(step)
    }

    #[inline(always)]
    fn slide(&self, nodes: &mut [V; FIELDS], view: usize, lookups: &mut Lookups, row: usize) {
        let n = V::splat;
        let seven = match view {
            NEAR => move_blank(nodes, NEAR, self.along.permute(nodes[CONTROL] >> n(2))),
            _ => self.slide_across(nodes),
        };
        let (blank, cells, ranks) =
            (nodes[view + HIGH] >> n(BLANK_SHIFT), nodes[view + CELLS], nodes[view + RANKS]);
        let occupied = V::select(seven, cells ^ n(0xffff) ^ n(1) << blank, cells) & n(0xffff);
        (occupied + occupied + (blank >> n(3))).store(&mut lookups.words[row..]);
        ((blank + blank) & n(14)).store(&mut lookups.cell_shifts[row..]);
        let side = is_second(nodes, view) << n(INDEX_SHIFT + 1 - SWAPPED.ilog2());
        let rank = V::select(seven, ranks >> n(SEVEN_RANK_SHIFT), ranks & n(0xffff));
        let offset = rank * V::select(seven, self.row_bytes[1], self.row_bytes[0]);
        (offset | V::select(seven, side | n(1 << INDEX_SHIFT), side))
            .store(&mut lookups.offsets[row..]);
    }

    #[inline(always)]
    unsafe fn fetch(&self, lookups: &mut Lookups, rows: usize) {
        let n = V::splat;
        for word in &mut lookups.words[..rows] {
            // SAFETY: `slide` made the index from 17 bits.
            *word = unsafe { self.cohort_words.as_ptr().add(*word as usize).read_volatile() };
        }
        for row in (0..rows).step_by(V::WIDTH) {
            let (word, shift) =
                (V::load(&lookups.words[row..]), V::load(&lookups.cell_shifts[row..]));
            let cohort = (word >> n(COHORT_SHIFT)) + (word >> shift & n(3));
            lookups.locate(&self.origins, row, V::load(&lookups.offsets[row..]), cohort);
        }
        // `Lookups::read` will read these addresses unchecked. They are inside the tables: a node's
        // rank and cohort follow from legal moves, never from a table's bits, and `SevenEight`
        // vouches for the tables' sizes.
        lookups.prefetch(rows);
    }

    #[inline(always)]
    fn finish(&self, nodes: &mut [V; FIELDS], view: usize, lookups: &Lookups, row: usize) {
        let n = V::splat;
        let (cells, shift) = (nodes[view + CELLS], nodes[CONTROL] & n(SEVEN) | n(PHASES_SHIFT));
        let (flip, gain) = phase_change(cells >> shift & n(3), V::load(&lookups.bits[row..]));
        nodes[view + CELLS] = (cells ^ flip << shift) + (gain << n(TOTAL_SHIFT));
    }

    #[inline(always)]
    fn estimate(nodes: &[V; FIELDS], view: usize) -> V {
        nodes[view + CELLS] >> V::splat(TOTAL_SHIFT)
    }
}

/// Moves the blank by `step` in `view`, and returns the lanes where a 7-tile pattern's tile moved.
#[inline(always)]
fn move_blank<V: Lanes>(nodes: &mut [V; FIELDS], view: usize, step: V) -> V::Mask {
    let n = V::splat;
    let (cells, before) = (nodes[view + CELLS], nodes[view + HIGH]);
    let after = before + (step << n(BLANK_SHIFT));
    let (to, from) = (n(1) << (before >> n(BLANK_SHIFT)), n(1) << (after >> n(BLANK_SHIFT)));
    let seven = (cells & from).equals(n(0));
    nodes[view + HIGH] = after;
    nodes[view + CELLS] = V::select(seven, cells, cells ^ from ^ to);
    nodes[CONTROL] = V::select(seven, nodes[CONTROL] | n(SEVEN), nodes[CONTROL] & n(!SEVEN));
    seven
}
