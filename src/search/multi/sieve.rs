//! What the table says of a pair. It is looked up from each end towards the other, as it is and
//! mirrored.

use std::array::from_fn;

use super::pair::{Pair, is_outer};
use crate::{
    pdb::multi::{
        ByteShuffle, FOLLOWED, MultiTable, Numbering, PortableShuffle, STEPS, Shuffle, flip,
        least_steps, small_group_mask,
    },
    runtime::sync::Lazy,
};

/// With more steps left than this, no entry rules a pair out, and few are tight.
const FARTHEST: u8 = 32;
/// What a bound adds to an end's lean, if it has no more than 1, 3 or 5 steps to spare.
const WEIGHTS: [i8; 3] = [9, 4, 1];
const RULED_OUT: i8 = -1;

#[derive(Clone)]
pub(super) struct Sieve {
    pub table: MultiTable,
    numbering: &'static Numbering,
    rules: &'static Rules,
}

struct Rules {
    /// By the end that is looked from, whether it is mirrored, and a [`Candidate`]'s `view`.
    views: [[[View; 32]; 2]; 2],
    /// By the steps left and an entry: its weight, or [`RULED_OUT`].
    verdicts: [[i8; 16]; 64],
}

/// A pair, turned so that the end that is looked towards is the table's goal.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct View {
    /// The places at that end of the tiles that the table follows, and a mark on those of its few.
    followed: Shuffle,
    few: Shuffle,
    /// The turned place of each place at the other end, the inverse of that, and its turned line.
    turned: Shuffle,
    unturned: Shuffle,
    line: u8,
}

impl View {
    fn new(is_odd: bool, is_mirrored: bool, from: usize, to: usize) -> View {
        // After an odd number of steps, one end's lines are the other's crossing lines.
        let (within, across) = if is_odd { (to == 0, is_mirrored) } else { (is_mirrored, to == 0) };
        let followed = if is_odd { PortableShuffle::pick(STEPS[3][3], FOLLOWED) } else { FOLLOWED };
        let followed = PortableShuffle::pick(flip(to, is_mirrored, to == 0), followed);
        let unturned = flip(from, within, across);
        let line = if across { 3 - from } else { from } as u8;
        View {
            followed,
            few: small_group_mask(followed),
            turned: unturned.inverse(),
            unturned,
            line,
        }
    }
}

static RULES: Lazy<Rules> = Lazy::new(|| {
    let view = |end: usize, mirrored: usize, number: usize| {
        let lines = [number % 4, number / 4 % 4];
        View::new(number >= 16, mirrored == 1, lines[end], lines[1 - end])
    };
    let verdict =
        |left: usize, entry: usize| match left.checked_sub(least_steps(entry as u8).into()) {
            Some(spare) => WEIGHTS.get(spare / 2).copied().unwrap_or(0),
            None => RULED_OUT,
        };
    Rules {
        views: from_fn(|end| from_fn(|mirrored| from_fn(|number| view(end, mirrored, number)))),
        verdicts: from_fn(|left| from_fn(|entry| verdict(left, entry))),
    }
});

/// A pair that has yet to pass the sieve.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(16))]
pub(super) struct Candidate {
    pub pair: Pair,
    /// The steps in which its ends must be joined.
    pub left: u8,
    /// The two ends' lines, and whether those steps are odd.
    view: u8,
    pub is_out: bool,
}

impl Candidate {
    #[inline(always)]
    pub fn new(pair: Pair, left: u8) -> Candidate {
        let view = pair.lines[0] + 4 * pair.lines[1] + left % 2 * 16;
        Candidate { pair, left, view, is_out: false }
    }

    #[inline(always)]
    pub fn can_look_from(&self, end: usize) -> bool {
        is_outer(self.pair.lines[1 - end]) & (self.left <= FARTHEST)
    }
}

impl Sieve {
    pub fn new(table: MultiTable) -> Sieve {
        Sieve { table, numbering: Numbering::get(), rules: &RULES }
    }

    /// A new pair with its lean, unless the table shows that it needs more steps than are `left`.
    pub fn judge(&self, pair: Pair, left: u8) -> Option<Pair> {
        let mut candidate = Candidate::new(pair, left);
        for (end, mirrored) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            if candidate.can_look_from(end) && !candidate.is_out {
                let index = self.index::<PortableShuffle>(&candidate, end, mirrored);
                self.weigh(index, &mut candidate, end);
            }
        }
        (!candidate.is_out).then_some(candidate.pair)
    }

    /// Where the table holds the bound from one end.
    #[inline(always)]
    pub fn index<P: ByteShuffle>(&self, candidate: &Candidate, end: usize, mirrored: usize) -> u32 {
        let view = &self.rules.views[end][mirrored][usize::from(candidate.view % 32)];
        let across = &candidate.pair.across;
        let few = P::pick(view.few, P::pick(across[end], view.unturned));
        let places = P::pick(view.turned, P::pick(across[1 - end], view.followed));
        self.numbering.index::<P>(view.line, few, places)
    }

    /// Reads that bound, and so rules the candidate out or adds to its lean.
    #[inline(always)]
    pub fn weigh(&self, index: u32, candidate: &mut Candidate, end: usize) {
        let verdicts = &self.rules.verdicts[usize::from(candidate.left % 64)];
        let weight = verdicts[usize::from(self.table.entry(index))];
        candidate.pair.lean += [-1, 1][end] * weight;
        candidate.is_out |= weight < 0;
    }
}
