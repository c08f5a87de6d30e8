//! The inner loop of the multi-tile search: a batch of children, and four lookups for each.
//!
//! A pair is looked up from each end towards the other, as it is and mirrored. Each lookup is a pass
//! over the children that are left, which starts all its reads before it waits for any.

use std::{
    array::from_fn,
    sync::{Arc, LazyLock},
};

use super::pair::{Pair, is_outer};
use crate::{
    pdb::multi::{FOLLOWED, Numbering, Pick, Plain, STEPS, Shuffle, Table, flip, least_steps},
    puzzle::Move,
    search::{
        Kernel,
        ida::{Expander, MAX_BATCH, Node, Slice},
    },
};

/// With more steps left than this, no entry rules a pair out, and few are tight.
const FARTHEST: u8 = 32;
/// What a bound adds to an end's lean, if it has no more than 1, 3 or 5 steps to spare.
const WEIGHTS: [i8; 3] = [9, 4, 1];
const RULED_OUT: i8 = -1;

#[derive(Clone)]
pub(super) struct Sieve {
    table: Table,
    numbering: &'static Numbering,
    rules: &'static Rules,
}

struct Rules {
    /// By whether the steps left are odd, whether it is mirrored, and the two ends' lines.
    views: [[[[View; 4]; 4]; 2]; 2],
    /// By the steps left and an entry: its weight, or [`RULED_OUT`].
    verdicts: [[i8; 16]; 64],
}

/// A pair, turned so that the end that is looked towards is the table's goal.
#[derive(Clone, Copy)]
struct View {
    /// The places at that end of the tiles that the table follows.
    followed: Shuffle,
    /// The turned place of each place at the other end, and its turned line.
    places: Shuffle,
    line: u8,
}

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let view = |is_odd: bool, is_mirrored: bool, from: usize, to: usize| {
        // After an odd number of steps, one end's lines are the other's crossing lines.
        let (within, across) = if is_odd { (to == 0, is_mirrored) } else { (is_mirrored, to == 0) };
        let followed = if is_odd { Plain::pick(STEPS[3][3], FOLLOWED) } else { FOLLOWED };
        View {
            followed: Plain::pick(flip(to, is_mirrored, to == 0), followed),
            places: flip(from, within, across).inverse(),
            line: if across { 3 - from } else { from } as u8,
        }
    };
    let verdict =
        |left: usize, entry: usize| match left.checked_sub(least_steps(entry as u8).into()) {
            Some(spare) => WEIGHTS.get(spare / 2).copied().unwrap_or(0),
            None => RULED_OUT,
        };
    let views = |odd, mirrored| from_fn(|from| from_fn(|to| view(odd, mirrored, from, to)));
    Rules {
        views: [false, true].map(|odd| [false, true].map(|mirrored| views(odd, mirrored))),
        verdicts: from_fn(|left| from_fn(|entry| verdict(left, entry))),
    }
});

impl Sieve {
    pub fn new(table: Table) -> Sieve {
        Sieve { table, numbering: Numbering::get(), rules: &RULES }
    }

    /// A new pair with its lean, unless the table shows that it needs more steps than are `left`.
    pub fn judge(&self, mut pair: Pair, left: u8) -> Option<Pair> {
        for (end, mirrored) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            if can_look(&pair, left, end) {
                let weight = self.verdict(self.index::<Plain>(&pair, left, end, mirrored), left);
                pair.lean += [-1, 1][end] * Some(weight).filter(|&it| it != RULED_OUT)?;
            }
        }
        Some(pair)
    }

    /// The loop for a kernel. Either vector kernel only brings the instruction that shuffles.
    pub fn expander(&self, kernel: Kernel) -> Expander<Pair> {
        let run = match kernel {
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2 | Kernel::Avx512 if let Some(run) = x86::detect() => run,
            _ => Sieve::run::<Plain>,
        };
        let sieve = self.clone();
        Arc::new(move |stack, slice| run(&sieve, stack, slice))
    }

    #[inline(always)]
    fn index<P: Pick>(&self, pair: &Pair, left: u8, end: usize, mirrored: usize) -> u32 {
        let (from, to) = (usize::from(pair.lines[end] & 3), usize::from(pair.lines[1 - end] & 3));
        let view = &self.rules.views[usize::from(left % 2)][mirrored][from][to];
        let places = P::pick(view.places, P::pick(pair.across[1 - end], view.followed));
        self.numbering.index::<P>(view.line, places)
    }

    #[inline(always)]
    fn verdict(&self, index: u32, left: u8) -> i8 {
        self.rules.verdicts[usize::from(left % 64)][usize::from(self.table.entry(index))]
    }

    #[inline(always)]
    fn run<P: Pick>(&self, stack: &mut Vec<Node<Pair>>, slice: &mut Slice) {
        let (steps, bound, mut children) = (&*STEPS, slice.plan.bound, Vec::new());
        let mut lists = Lists { kept: [0; _], looked: [0; _], indices: [0; _], is_out: [false; _] };
        while let Some(size) = slice.next_batch(stack.len()) {
            if children.len() < 3 * size {
                children.resize(3 * size, stack[0]);
            }
            let (first, children) = (stack.len() - size, &mut children[..3 * size]);
            for (parent, three) in stack[first..].iter().zip(children.as_chunks_mut::<3>().0) {
                for (child, number) in three.iter_mut().zip([3, 2, 1]) {
                    let trail = parent.trail.then(bound - parent.left, Move::from_bits(number));
                    let state = parent.state.child::<P>(steps, number as u8);
                    *child = Node { state, trail, left: parent.left - 1, ..*parent };
                }
            }
            stack.truncate(first);
            slice.counts.expanded += size as u64;
            slice.counts.generated += 3 * size as u64;

            lists.kept.iter_mut().zip(0..3 * size as u16).for_each(|(kept, at)| *kept = at);
            lists.is_out[..3 * size].fill(false);
            let kept = self.sift::<P, 0>(children, &mut lists, 3 * size);
            let kept = self.sift::<P, 1>(children, &mut lists, kept);
            for child in lists.kept[..kept].iter().map(|&at| &children[usize::from(at)]) {
                match child.left {
                    0 => slice.finds.extend(child.state.is_joined().then_some(child.trail)),
                    _ => stack.push(*child),
                }
            }
        }
    }

    /// Looks from one end, for the first `count` that are kept, and returns how many then are.
    #[inline(always)]
    fn sift<P: Pick, const END: usize>(
        &self,
        children: &mut [Node<Pair>],
        Lists { kept, looked, indices, is_out }: &mut Lists,
        count: usize,
    ) -> usize {
        let mut looking = 0;
        for &at in &kept[..count] {
            let child = &children[usize::from(at)];
            looked[looking % LISTED] = at;
            looking += usize::from(can_look(&child.state, child.left, END));
        }
        for mirrored in 0..2 {
            for (&at, index) in looked[..looking].iter().zip(&mut *indices) {
                let child = &children[usize::from(at)];
                *index = self.index::<P>(&child.state, child.left, END, mirrored);
                self.table.prefetch(*index);
            }
            for place in 0..std::mem::take(&mut looking) {
                let at = looked[place % LISTED];
                let child = &mut children[usize::from(at)];
                let weight = self.verdict(indices[place % LISTED], child.left);
                child.state.lean += [-1, 1][END] * weight;
                (looked[looking % LISTED], is_out[usize::from(at) % LISTED]) = (at, weight < 0);
                looking += usize::from(weight >= 0);
            }
        }
        let mut left = 0;
        for place in 0..count {
            let at = kept[place % LISTED];
            kept[left % LISTED] = at;
            left += usize::from(!is_out[usize::from(at) % LISTED]);
        }
        left
    }
}

/// Room for a batch's children. With a power of two, no index needs a check.
const LISTED: usize = (3 * MAX_BATCH).next_power_of_two();

/// A list grows by writing every child's number, and counting only those that belong.
struct Lists {
    kept: [u16; LISTED],
    looked: [u16; LISTED],
    /// The entry of each that is being looked up.
    indices: [u32; LISTED],
    is_out: [bool; LISTED],
}

#[inline(always)]
fn can_look(pair: &Pair, left: u8, end: usize) -> bool {
    is_outer(pair.lines[1 - end]) & (left <= FARTHEST)
}

/// The first x86-64 processors had no byte shuffle, so it is looked for when the program runs.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86 {
    use std::arch::x86_64::_mm_shuffle_epi8;

    use bytemuck::cast;

    use super::*;

    type Run = fn(&Sieve, &mut Vec<Node<Pair>>, &mut Slice);

    struct Vector;

    impl Pick for Vector {
        #[inline(always)]
        fn pick(from: Shuffle, by: Shuffle) -> Shuffle {
            // SAFETY: only `run` below names this type, and AVX2 includes SSSE3.
            cast(unsafe { _mm_shuffle_epi8(cast(from), cast(by)) })
        }
    }

    pub fn detect() -> Option<Run> {
        #[target_feature(enable = "avx2,bmi2")]
        fn run(sieve: &Sieve, stack: &mut Vec<Node<Pair>>, slice: &mut Slice) {
            sieve.run::<Vector>(stack, slice);
        }
        let supported = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2");
        // SAFETY: the processor has the features that `run` is compiled for.
        supported.then_some(|sieve, stack, slice| unsafe { run(sieve, stack, slice) })
    }
}
