//! Applying a vertical move to a whole set of ranks at once.
//!
//! A *reordering* is the permutation of ranks that a vertical move causes. A rank is 24 times a
//! number that places the larger tiles, plus the rank of the four smallest among themselves. A move
//! changes the two parts independently. So in a bitset of ranks it takes each *group* of 24 bits to
//! one other group, shuffled in one of a few ways, and three lookups shuffle a group.

use std::{array::from_fn, collections::HashMap, iter::Sum, ops::Shl};

use super::rank::{FACTORIALS, Order};
use crate::puzzle::ones;

const GROUP: usize = 24;
/// The groups of 24 bits in a block: eight fill three 64-bit words exactly.
const GROUPS_IN_BLOCK: usize = 8;
const WORDS_IN_BLOCK: usize = 3;

/// Tables for the permutations of ranks that vertical moves cause, each built on first use.
pub(super) struct Reorderings {
    tiles: usize,
    /// For each reordering and each group of 24 ranks, its target group and index in `shuffles`.
    targets: [Vec<(u16, u16)>; 64],
    /// Permutations of a group's 24 bits, as [`byte_tables`].
    shuffles: Vec<[[u32; 256]; 3]>,
    shuffle_numbers: HashMap<Vec<usize>, u16>,
}

/// A bitset of ranks, with one group of 24 ranks in each `u32`.
pub(super) struct RankGroups(Vec<u32>);

/// The permutation that takes bit `b` to `to[b]`, as the output bits for each value of each byte.
pub(super) fn byte_tables<T, const BYTES: usize>(to: &[usize]) -> [[T; 256]; BYTES]
where
    T: From<u8> + Shl<usize, Output = T> + Sum,
{
    let image = |bit: usize| Some(T::from(1) << *to.get(bit)?);
    from_fn(|byte| from_fn(|value| ones(value as u8).filter_map(|at| image(8 * byte + at)).sum()))
}

impl Reorderings {
    pub fn new(tiles: usize) -> Reorderings {
        let targets = from_fn(|_| Vec::new());
        Reorderings { tiles, targets, shuffles: Vec::new(), shuffle_numbers: HashMap::new() }
    }

    /// The length in words of a bitset of ranks, rounded up to whole blocks of groups.
    pub fn words(&self) -> usize {
        FACTORIALS[self.tiles].div_ceil(GROUP * GROUPS_IN_BLOCK) * WORDS_IN_BLOCK
    }

    /// The number of the reordering in which the tile at place `from` goes to place `to`.
    pub fn number(&mut self, from: usize, to: usize) -> u16 {
        // Swapping two adjacent tiles is the same reordering, whichever of them moves.
        let number = if from == to + 1 { 8 * to + from } else { 8 * from + to };
        if self.targets[number].is_empty() {
            let moved = |rank| usize::from(Order::unrank(self.tiles, rank).moved(from, to).rank);
            let ranks: Vec<usize> = (0..FACTORIALS[self.tiles]).map(moved).collect();
            let target = |ranks: &[usize]| ((ranks[0] / GROUP) as u16, self.shuffle(ranks));
            self.targets[number] = ranks.chunks(GROUP).map(target).collect();
        }
        number as u16
    }

    fn shuffle(&mut self, ranks: &[usize]) -> u16 {
        let bits: Vec<usize> = ranks.iter().map(|rank| rank % GROUP).collect();
        *self.shuffle_numbers.entry(bits).or_insert_with_key(|bits| {
            self.shuffles.push(byte_tables(bits));
            self.shuffles.len() as u16 - 1
        })
    }

    /// Permutes the bitset `ranks` by reordering `number`, and ORs the result into `into`.
    pub fn apply(&self, number: u16, ranks: &[u64], into: &mut RankGroups) {
        let blocks = ranks.as_chunks::<WORDS_IN_BLOCK>().0.iter();
        let targets = self.targets[usize::from(number)].chunks(GROUPS_IN_BLOCK);
        for (block, targets) in blocks.zip(targets) {
            if *block == [0; WORDS_IN_BLOCK] {
                continue;
            }
            let bytes = block.map(u64::to_le_bytes);
            let groups = bytes.as_flattened().as_chunks::<3>().0;
            for (group, &(target, shuffle)) in groups.iter().zip(targets) {
                let [low, middle, high] = &self.shuffles[usize::from(shuffle)];
                into.0[usize::from(target)] |= low[usize::from(group[0])]
                    | middle[usize::from(group[1])]
                    | high[usize::from(group[2])];
            }
        }
    }
}

impl RankGroups {
    pub fn new(words: usize) -> RankGroups {
        RankGroups(vec![0; words / WORDS_IN_BLOCK * GROUPS_IN_BLOCK])
    }

    /// ORs the groups into the packed bitset `ranks`, and clears them.
    pub fn drain_into(&mut self, ranks: &mut [u64]) {
        let blocks = ranks.as_chunks_mut::<WORDS_IN_BLOCK>().0.iter_mut();
        for (block, groups) in blocks.zip(self.0.as_chunks_mut::<GROUPS_IN_BLOCK>().0) {
            let [a, b, c, d, e, f, g, h] = std::mem::take(groups).map(u64::from);
            block[0] |= a | b << 24 | c << 48;
            block[1] |= c >> 16 | d << 8 | e << 32 | f << 56;
            block[2] |= f >> 8 | g << 16 | h << 40;
        }
    }
}
