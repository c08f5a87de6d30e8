//! The multi-tile heuristic: lower bounds on the steps that join a pair of classes. The table is
//! read from each end towards the other, both plain and mirrored.

use std::array::from_fn;

use super::pair::{ClassPair, is_outer};
use crate::{
    pdb::multi::{
        ByteShuffle, FOLLOWED, MultiTable, Numbering, PortableShuffle, STEPS, Shuffle, flip,
        least_steps, small_group_mask,
    },
    runtime::sync::Lazy,
};

/// With more steps left than this, no entry rules a pair out, and few are tight.
const FARTHEST: u8 = 32;
/// A bound's weight in a pair's `balance`, if it has at most 1, 3 or 5 steps to spare.
const WEIGHTS: [i8; 3] = [9, 4, 1];
const RULED_OUT: i8 = -1;

#[derive(Clone)]
pub(super) struct MultiHeuristic {
    pub table: MultiTable,
    numbering: &'static Numbering,
    precomputed: &'static Precomputed,
}

struct Precomputed {
    /// The symmetry of each lookup, by its end, whether it is mirrored, and [`Candidate::case`].
    orientations: [[[Orientation; 32]; 2]; 2],
    /// The weight of each table entry or [`RULED_OUT`], by the steps left and then the entry.
    weights: [[i8; 16]; 64],
}

/// The symmetry that maps a lookup's target end to the table's goal, as byte shuffles.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Orientation {
    /// The followed tiles' places at the target end. `few` masks those of the small group.
    followed: Shuffle,
    few: Shuffle,
    /// The image of each place at the source end. `unturned` is the inverse mapping.
    turned: Shuffle,
    unturned: Shuffle,
    /// The image of the source end's line.
    line: u8,
}

impl Orientation {
    fn new(is_odd: bool, is_mirrored: bool, from: usize, to: usize) -> Orientation {
        // After an odd number of steps, one end's lines are the other's crossing lines.
        let (within, across) = if is_odd { (to == 0, is_mirrored) } else { (is_mirrored, to == 0) };
        let followed = if is_odd { PortableShuffle::pick(STEPS[3][3], FOLLOWED) } else { FOLLOWED };
        let followed = PortableShuffle::pick(flip(to, is_mirrored, to == 0), followed);
        let unturned = flip(from, within, across);
        let line = if across { 3 - from } else { from } as u8;
        Orientation {
            followed,
            few: small_group_mask(followed),
            turned: unturned.inverse(),
            unturned,
            line,
        }
    }
}

static PRECOMPUTED: Lazy<Precomputed> = Lazy::new(|| {
    let orientation = |end: usize, mirrored: usize, number: usize| {
        let lines = [number % 4, number / 4 % 4];
        Orientation::new(number >= 16, mirrored == 1, lines[end], lines[1 - end])
    };
    let weight = |left: usize, entry: usize| match left.checked_sub(least_steps(entry as u8).into())
    {
        Some(spare) => WEIGHTS.get(spare / 2).copied().unwrap_or(0),
        None => RULED_OUT,
    };
    Precomputed {
        orientations: from_fn(|end| {
            from_fn(|mirrored| from_fn(|number| orientation(end, mirrored, number)))
        }),
        weights: from_fn(|left| from_fn(|entry| weight(left, entry))),
    }
});

/// A pair whose table lookups are under way, and may yet rule it out.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(16))]
pub(super) struct Candidate {
    pub pair: ClassPair,
    /// The number of steps left in which to join the pair's ends.
    pub left: u8,
    /// Selects the lookups' symmetries: the two ends' lines, and whether `left` is odd.
    case: u8,
    pub is_out: bool,
}

impl Candidate {
    #[inline(always)]
    pub fn new(pair: ClassPair, left: u8) -> Candidate {
        let case = pair.lines[0] + 4 * pair.lines[1] + left % 2 * 16;
        Candidate { pair, left, case, is_out: false }
    }

    #[inline(always)]
    pub fn can_look_from(&self, end: usize) -> bool {
        is_outer(self.pair.lines[1 - end]) & (self.left <= FARTHEST)
    }
}

impl MultiHeuristic {
    pub fn new(table: MultiTable) -> MultiHeuristic {
        MultiHeuristic { table, numbering: Numbering::get(), precomputed: &PRECOMPUTED }
    }

    /// Returns `pair` with its `balance` set, or `None` if it needs more steps than are `left`.
    pub fn evaluate(&self, pair: ClassPair, left: u8) -> Option<ClassPair> {
        let mut candidate = Candidate::new(pair, left);
        // All the reads are started first, so that they wait for memory together.
        let lookups = [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(end, mirrored)| {
            let index = || self.index::<PortableShuffle>(&candidate, end, mirrored);
            let index = candidate.can_look_from(end).then(index)?;
            self.table.prefetch(index);
            Some((index, end))
        });
        for (index, end) in lookups.into_iter().flatten() {
            self.read_bound(index, &mut candidate, end);
        }
        (!candidate.is_out).then_some(candidate.pair)
    }

    /// The index of the table entry that bounds `candidate` from `end`. `mirrored` is 0 or 1.
    #[inline(always)]
    pub fn index<P: ByteShuffle>(&self, candidate: &Candidate, end: usize, mirrored: usize) -> u32 {
        let orientation =
            &self.precomputed.orientations[end][mirrored][usize::from(candidate.case % 32)];
        let across = &candidate.pair.across;
        let few = P::pick(orientation.few, P::pick(across[end], orientation.unturned));
        let places = P::pick(orientation.turned, P::pick(across[1 - end], orientation.followed));
        self.numbering.index::<P>(orientation.line, few, places)
    }

    /// Reads the bound from `end` at `index`, and rules `candidate` out or updates its balance.
    #[inline(always)]
    pub fn read_bound(&self, index: u32, candidate: &mut Candidate, end: usize) {
        let weights = &self.precomputed.weights[usize::from(candidate.left % 64)];
        let weight = weights[usize::from(self.table.entry(index))];
        candidate.pair.balance += [-1, 1][end] * weight;
        candidate.is_out |= weight < 0;
    }
}
