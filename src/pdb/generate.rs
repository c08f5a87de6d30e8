//! Building a table, by breadth-first search from the goal.
//!
//! During the build, a table is one bitset per cohort, indexed by rank. A horizontal move ORs one
//! bitset into another, and a vertical move also permutes the ranks. All of a cohort's values have
//! one parity, so each depth writes one half of the cohorts and reads only the other. Each cohort
//! pulls from its neighbours, with no locks and in any order, so the result does not depend on the
//! number of threads.
//!
//! An entry takes two bits, one in each of two bit arrays, or *planes*:
//!
//! | `settled` | `mark` | |
//! |---|---|---|
//! | 0 | 0 | not reached yet |
//! | 0 | 1 | on the frontier |
//! | 1 | bit 1 of its value | behind the frontier |

use std::{
    io,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

use super::{
    Cohorts, Pattern, Table,
    graph::{CohortGraph, IncomingMove},
    rank::FACTORIALS,
    reorder::RankGroups,
    table::{kept_values, row_bytes},
};
use crate::{
    puzzle::ones,
    runtime::{Arena, HUGE_PAGE, for_each_parallel},
};

/// How many cohorts a thread takes at a time.
const JOB_SIZE: usize = 32;

/// The thread count, cancellation flag and progress callback for building a table.
#[derive(Clone, Copy)]
pub(crate) struct BuildContext<'a> {
    pub threads: usize,
    /// Set to make the build give up with [`io::ErrorKind::Interrupted`].
    pub cancelled: &'a AtomicBool,
    /// Called with the work done and the total: entries, or depths for the multi-tile table.
    pub progress: &'a (dyn Fn(u64, u64) + Sync),
}

/// The peak memory of [`generate`], result included, for a pattern with `cohorts` cohorts.
pub(crate) fn build_bytes(pattern: Pattern, cohorts: usize) -> usize {
    let table = Table::bytes(pattern, cohorts);
    // The graph takes up to 256 bytes per cohort, and shapes of up to 16 cells have few cohorts.
    let most = if pattern.shape.is_packable() { 8 * HUGE_PAGE } else { usize::MAX };
    2 * table + (table / 8 + 256 * cohorts).min(most) + (256 << 10)
}

/// Returns the table of `pattern` after `prefix` spare bytes, and its entry count at each depth.
pub(crate) fn generate(
    pattern: Pattern,
    cohorts: &Cohorts,
    prefix: usize,
    build: BuildContext,
) -> io::Result<(Arena<u8>, Vec<u64>)> {
    let graph = CohortGraph::new(pattern, cohorts);
    let (words, evens) = (graph.reorderings.words(), graph.sources[0].len());
    let mut settled = Arena::<u64>::new(graph.slots.len() * words)?;
    let mut marks = Arena::<u64>::new(graph.slots.len() * words)?;
    // The size of each cohort's frontier. Most frontiers are empty, and are skipped.
    let mut frontiers = vec![0; graph.slots.len()];
    let home = graph.slots[cohorts.number(pattern.cells, pattern.blank.into())];
    (marks[home * words], frontiers[home]) = (1, 1);

    let count = |sizes: &[u16]| sizes.iter().copied().map(u64::from).sum::<u64>();
    let mut histogram = vec![1];
    let mut values = vec![0; kept_values(pattern, graph.slots.len())];
    let (done, total) = (AtomicU64::new(1), graph.slots.len() * FACTORIALS[pattern.tiles()]);
    // Each half of the cohorts needs one last, empty pass to settle its final frontier.
    while !histogram.ends_with(&[0, 0]) {
        let depth = histogram.len();
        let (settled, other_settled) = halves(&mut settled, evens * words, depth);
        let (marks, other_marks) = halves(&mut marks, evens * words, depth);
        let (sizes, other_sizes) = halves(&mut frontiers, evens, depth);
        let pass = DepthPass {
            graph: &graph,
            depth,
            settled: other_settled,
            marks: other_marks,
            frontiers: other_sizes,
        };
        let sets = settled.chunks_mut(JOB_SIZE * words).zip(marks.chunks_mut(JOB_SIZE * words));
        let chunks =
            sets.zip(sizes.chunks_mut(JOB_SIZE).zip(graph.sources[depth % 2].chunks(JOB_SIZE)));
        for_each_parallel(build.threads, chunks, |((settled, marks), (sizes, sources))| {
            if !build.cancelled.load(Relaxed) {
                pass.advance(settled, marks, sizes, sources);
                let more = count(sizes);
                (build.progress)(done.fetch_add(more, Relaxed) + more, total as u64);
            }
        });
        if build.cancelled.load(Relaxed) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        histogram.push(count(sizes));
        record_values(&graph, depth, (settled, marks), &mut values);
    }
    histogram.truncate(histogram.len() - 2);

    drop(settled);
    let mut image = Arena::<u8>::new(prefix + Table::bytes(pattern, graph.slots.len()))?;
    let end = image.len() - values.len();
    transpose(&graph.slots, &marks, &mut image[prefix..end], build.threads);
    image[end..].copy_from_slice(&values);
    Ok((image, histogram))
}

/// If the table keeps whole `values`, sets those of the newest frontier's entries to `depth`.
fn record_values(
    graph: &CohortGraph,
    depth: usize,
    (settled, marks): (&[u64], &[u64]),
    values: &mut [u8],
) {
    let (words, ranks) = (graph.reorderings.words(), values.len() / graph.slots.len());
    let first = depth % 2 * graph.sources[0].len();
    for (values, slot) in values.chunks_mut(ranks.max(1)).zip(&graph.slots) {
        let Some(start) = slot.checked_sub(first).map(|slot| slot * words) else { continue };
        let planes = settled.iter().zip(marks).skip(start);
        for (values, (settled, mark)) in values.chunks_mut(64).zip(planes) {
            ones(mark & !settled).for_each(|rank| values[rank] = depth as u8);
        }
    }
}

/// Splits `plane` at `middle` into the half that the pass for `depth` writes and the half it reads.
fn halves<T>(plane: &mut [T], middle: usize, depth: usize) -> (&mut [T], &[T]) {
    let (even, odd) = plane.split_at_mut(middle);
    if depth.is_multiple_of(2) { (even, odd) } else { (odd, even) }
}

/// One depth of the breadth-first search, with the half of the planes that this depth only reads.
struct DepthPass<'a> {
    graph: &'a CohortGraph,
    depth: usize,
    settled: &'a [u64],
    marks: &'a [u64],
    frontiers: &'a [u16],
}

impl DepthPass<'_> {
    /// Advances some cohorts' frontiers to `self.depth`, and stores their new sizes in `frontiers`.
    fn advance(
        &self,
        settled: &mut [u64],
        marks: &mut [u64],
        frontiers: &mut [u16],
        sources: &[Vec<IncomingMove>],
    ) {
        let words = self.graph.reorderings.words();
        let (mut reached, mut moving) = (vec![0; words], vec![0; words]);
        let mut moved = RankGroups::new(words);
        let mut live = Vec::new();
        // Entries of the old frontier, from two depths ago, keep bit 1 of that depth as their mark.
        let old_bit = if self.depth & 2 == 0 { u64::MAX } else { 0 };
        let sets = settled.chunks_mut(words).zip(marks.chunks_mut(words));
        for ((settled, marks), (size, sources)) in sets.zip(frontiers.iter_mut().zip(sources)) {
            let is_live = |source: &IncomingMove| self.frontiers[source.cohort as usize] > 0;
            live.clear();
            live.extend(sources.iter().copied().filter(is_live));
            if live.is_empty() && *size == 0 {
                continue;
            }
            reached.fill(0);
            for group in live.chunk_by(|a, b| a.reordering == b.reordering) {
                if let Some(reordering) = group[0].reordering {
                    moving.fill(0);
                    self.gather(group, &mut moving);
                    self.graph.reorderings.apply(reordering, &moving, &mut moved);
                } else {
                    self.gather(group, &mut reached);
                }
            }
            moved.drain_into(&mut reached);
            let mut count = 0;
            for ((settled, mark), reached) in settled.iter_mut().zip(marks).zip(&reached) {
                let frontier = reached & !(*settled | *mark);
                (*settled, *mark) = (*settled | *mark, *mark & (*settled | old_bit) | frontier);
                count += u64::from(frontier.count_ones());
            }
            *size = count as u16;
        }
    }

    /// ORs into `set` the frontier of each cohort that one of `sources` comes from.
    fn gather(&self, sources: &[IncomingMove], set: &mut [u64]) {
        for source in sources {
            let start = source.cohort as usize * set.len();
            let planes = self.settled[start..].iter().zip(&self.marks[start..]);
            for (bits, (settled, mark)) in set.iter_mut().zip(planes) {
                *bits |= mark & !settled;
            }
        }
    }
}

/// Transposes `sets`, a bitset of ranks per cohort, into `rows`, a bitset of cohorts per rank.
fn transpose(slots: &[usize], sets: &[u64], rows: &mut [u8], threads: usize) {
    // A band of 512 ranks is one cache line of each cohort's bitset.
    const BAND_WORDS: usize = 8;
    let row_bytes = row_bytes(slots.len());
    let words = sets.len() / slots.len();
    let bands = rows.chunks_mut(BAND_WORDS * 64 * row_bytes).enumerate();
    for_each_parallel(threads, bands, |(band, rows)| {
        for (column, slots) in slots.chunks(64).enumerate() {
            for (word, rows) in rows.chunks_mut(64 * row_bytes).enumerate() {
                let mut block = [0; 64];
                for (bits, slot) in block.iter_mut().zip(slots) {
                    *bits = sets[slot * words + band * BAND_WORDS + word];
                }
                transpose_block(&mut block);
                for (row, bits) in rows.chunks_mut(row_bytes).zip(block) {
                    row[8 * column..][..8].copy_from_slice(&bits.to_le_bytes());
                }
            }
        }
    });
}

/// Transposes a 64x64 bit matrix, by swapping the off-diagonal quarters of ever smaller squares.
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
