//! Building a table, by breadth-first search from the goal.
//!
//! While it is built, a table has one bit set for each cohort, indexed by rank. A horizontal move
//! ORs one set into another, and a vertical move sends each bit through a permutation of the ranks.
//! All of a cohort's values have one parity, so each depth writes one half of the cohorts and reads
//! only the other. Each cohort pulls from its neighbours, with no locks and in any order, so the
//! result does not depend on the number of threads.
//!
//! An entry takes two bits, one in each plane:
//!
//! | `settled` | `mark` | |
//! |---|---|---|
//! | 0 | 0 | not reached yet |
//! | 0 | 1 | on the frontier |
//! | 1 | bit 1 of its value | behind the frontier |

use std::{
    collections::HashMap,
    io,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

use memmap2::MmapMut;

use super::{
    Cohorts, Pattern, Table,
    pattern::Grid,
    rank::{FACTORIALS, Order, place},
    table::row_bytes,
};
use crate::{
    puzzle::ones,
    runtime::{Arena, HUGE_PAGE, for_each_parallel},
};

/// Cohorts that a thread takes at a time.
const CHUNK: usize = 32;

/// How a build is run and watched.
#[derive(Clone, Copy)]
pub(crate) struct Effort<'a> {
    pub threads: usize,
    /// Set to make the build give up with [`io::ErrorKind::Interrupted`].
    pub cancelled: &'a AtomicBool,
    /// Told of each further number of entries reached.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

/// The most memory that [`generate`] takes, its result included.
pub(crate) fn build_bytes(pattern: Pattern, cohorts: &Cohorts) -> usize {
    let table = Table::bytes(pattern, cohorts);
    2 * table + (table / 8).min(8 * HUGE_PAGE) + (256 << 10)
}

/// Builds a table, after `prefix` spare bytes, and counts its entries at each depth.
pub(crate) fn generate(
    pattern: Pattern,
    cohorts: &Cohorts,
    prefix: usize,
    effort: Effort,
) -> io::Result<(MmapMut, Vec<u64>)> {
    let graph = Graph::new(pattern, cohorts);
    let (words, evens) = (graph.words, graph.evens);
    let mut settled = Arena::<u64>::new(graph.slots.len() * words)?;
    let mut marks = Arena::<u64>::new(graph.slots.len() * words)?;
    let home = cohorts.number(pattern.cells, pattern.blank.into());
    marks[graph.slots[home] * words] = 1;

    let mut histogram = vec![1];
    (effort.progress)(1);
    // Each half needs one idle round to settle its last frontier.
    while !histogram.ends_with(&[0, 0]) {
        let depth = histogram.len();
        let (settled, other_settled) = halves(&mut settled, evens * words, depth);
        let (marks, other_marks) = halves(&mut marks, evens * words, depth);
        let sources = &graph.sources[depth % 2];
        let round = Round { graph: &graph, depth, settled: other_settled, marks: other_marks };
        let chunks = settled.chunks_mut(CHUNK * words).zip(marks.chunks_mut(CHUNK * words));
        let reached = AtomicU64::new(0);
        for_each_parallel(
            effort.threads,
            chunks.zip(sources.chunks(CHUNK)),
            |((settled, marks), sources)| {
                if !effort.cancelled.load(Relaxed) {
                    let count = round.advance(settled, marks, sources);
                    reached.fetch_add(count, Relaxed);
                    (effort.progress)(count);
                }
            },
        );
        if effort.cancelled.load(Relaxed) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        histogram.push(reached.into_inner());
    }
    histogram.truncate(histogram.len() - 2);

    drop(settled);
    let mut image = Arena::<u8>::new(prefix + Table::bytes(pattern, cohorts))?;
    graph.transpose(&marks, &mut image[prefix..], effort.threads);
    Ok((image.into_map(), histogram))
}

/// The half of a plane that `depth` writes, and the half that it reads.
fn halves(plane: &mut [u64], middle: usize, depth: usize) -> (&mut [u64], &[u64]) {
    let (even, odd) = plane.split_at_mut(middle);
    if depth.is_multiple_of(2) { (even, odd) } else { (odd, even) }
}

/// The moves between cohorts.
struct Graph {
    /// Words in one cohort's set of ranks.
    words: usize,
    /// Each cohort's place in the planes, where those of even parity come first.
    slots: Vec<usize>,
    evens: usize,
    /// For each parity and each cohort of it, the moves that lead there, grouped by reordering.
    sources: [Vec<Vec<Source>>; 2],
    /// What becomes of each rank when one tile passes others. The first is empty: nothing moves.
    reorderings: Vec<Vec<u16>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Source {
    reordering: u16,
    /// The cohort's place in its half of the planes.
    cohort: u16,
}

impl Graph {
    fn new(pattern: Pattern, cohorts: &Cohorts) -> Graph {
        let (grid, members) = (Grid::new(pattern.shape), cohorts.members(pattern.tiles()));
        let parity = |occupied| usize::from(grid.parity(occupied, pattern.cells));
        let mut counts = [0; 2];
        let mut next_place = |&(occupied, _): &(u16, u8)| {
            counts[parity(occupied)] += 1;
            counts[parity(occupied)] - 1
        };
        let places: Vec<usize> = members.iter().map(&mut next_place).collect();

        let ranks = 0..FACTORIALS[pattern.tiles()];
        let orders: Vec<Order> = ranks.map(|rank| Order::unrank(pattern.tiles(), rank)).collect();
        let mut reorderings = vec![Vec::new()];
        let mut known = HashMap::new();
        let mut reordering = |from: usize, to: usize| {
            // Two tiles that swap make the same reordering, whichever of them moves.
            let key =
                if from.abs_diff(to) == 1 { (from.min(to), from.max(to)) } else { (from, to) };
            *known.entry(key).or_insert_with(|| {
                reorderings.push(orders.iter().map(|order| order.moved(from, to).rank).collect());
                reorderings.len() as u16 - 1
            })
        };
        let mut sources = [Vec::new(), Vec::new()];
        for &(occupied, blank) in members {
            let mut list = Vec::new();
            // Every move can be undone, so the ways out of a cohort are the ways in.
            grid.for_each_slide(occupied, blank.into(), |here, there| {
                let before = occupied ^ (1 << here | 1 << there);
                let (from, to) = (place(before, there), place(occupied, here));
                let cohort = cohorts.number(before, here);
                list.push(Source {
                    reordering: if from == to { 0 } else { reordering(from, to) },
                    cohort: places[cohort] as u16,
                });
            });
            list.sort_unstable();
            sources[parity(occupied)].push(list);
        }
        let slot =
            |(&(occupied, _), place): (&(u16, u8), usize)| parity(occupied) * counts[0] + place;
        Graph {
            words: orders.len().div_ceil(64),
            slots: members.iter().zip(places).map(slot).collect(),
            evens: counts[0],
            sources,
            reorderings,
        }
    }

    /// Turns a set of ranks for each cohort into a row of cohorts for each rank.
    fn transpose(&self, sets: &[u64], rows: &mut [u8], threads: usize) {
        // A band of 512 ranks is one cache line of each set.
        const BAND_WORDS: usize = 8;
        let row_bytes = row_bytes(self.slots.len());
        let bands = rows.chunks_mut(BAND_WORDS * 64 * row_bytes).enumerate();
        for_each_parallel(threads, bands, |(band, rows)| {
            for (column, slots) in self.slots.chunks(64).enumerate() {
                for (word, rows) in rows.chunks_mut(64 * row_bytes).enumerate() {
                    let mut block = [0; 64];
                    for (bits, slot) in block.iter_mut().zip(slots) {
                        *bits = sets[slot * self.words + band * BAND_WORDS + word];
                    }
                    transpose_block(&mut block);
                    for (row, bits) in rows.chunks_mut(row_bytes).zip(block) {
                        row[8 * column..][..8].copy_from_slice(&bits.to_le_bytes());
                    }
                }
            }
        });
    }
}

/// Transposes a square of bits, by swapping the off-diagonal quarters of ever smaller squares.
fn transpose_block(block: &mut [u64; 64]) {
    for side in [32, 16, 8, 4, 2, 1] {
        let left_columns = u64::MAX / ((1 << side) + 1);
        for square in block.chunks_exact_mut(2 * side) {
            let (top, bottom) = square.split_at_mut(side);
            for (top, bottom) in top.iter_mut().zip(bottom) {
                let swapped = (*top >> side ^ *bottom) & left_columns;
                *top ^= swapped << side;
                *bottom ^= swapped;
            }
        }
    }
}

/// One depth of the search, and the half of the planes that it reads.
struct Round<'a> {
    graph: &'a Graph,
    depth: usize,
    settled: &'a [u64],
    marks: &'a [u64],
}

impl Round<'_> {
    /// Moves the frontier of some cohorts on to this depth, and counts it.
    fn advance(&self, settled: &mut [u64], marks: &mut [u64], sources: &[Vec<Source>]) -> u64 {
        let words = self.graph.words;
        let (mut reached, mut moving) = (vec![0; words], vec![0; words]);
        // The old frontier, from two depths ago, settles on bit 1 of that depth.
        let old_bit = if self.depth & 2 == 0 { u64::MAX } else { 0 };
        let mut count = 0;
        for ((settled, marks), sources) in
            settled.chunks_mut(words).zip(marks.chunks_mut(words)).zip(sources)
        {
            reached.fill(0);
            for group in sources.chunk_by(|a, b| a.reordering == b.reordering) {
                let reordering = &self.graph.reorderings[usize::from(group[0].reordering)];
                if reordering.is_empty() {
                    self.gather(group, &mut reached);
                } else {
                    moving.fill(0);
                    self.gather(group, &mut moving);
                    scatter(&moving, reordering, &mut reached);
                }
            }
            for ((settled, mark), reached) in settled.iter_mut().zip(marks).zip(&reached) {
                let frontier = reached & !(*settled | *mark);
                (*settled, *mark) = (*settled | *mark, *mark & (*settled | old_bit) | frontier);
                count += u64::from(frontier.count_ones());
            }
        }
        count
    }

    /// Adds the frontiers of `sources` to `set`.
    fn gather(&self, sources: &[Source], set: &mut [u64]) {
        for source in sources {
            let start = usize::from(source.cohort) * set.len();
            let planes = self.settled[start..].iter().zip(&self.marks[start..]);
            for (bits, (settled, mark)) in set.iter_mut().zip(planes) {
                *bits |= mark & !settled;
            }
        }
    }
}

fn scatter(ranks: &[u64], reordering: &[u16], set: &mut [u64]) {
    for (&bits, reordering) in ranks.iter().zip(reordering.chunks(64)) {
        for rank in ones(bits).map(|bit| usize::from(reordering[bit])) {
            set[rank / 64] |= 1 << (rank % 64);
        }
    }
}
