//! IDA* on six-tile tables, with the two partitions of the tiles that suit the board best.
//!
//! No estimate tells which two those are. So every pair runs the first, tiny iterations, and fewer
//! and fewer of the cheapest run the next. Pairs are ranked by the nodes of iterations that found
//! nothing, which no machine, kernel or number of threads changes.

#[cfg(test)]
mod tests;

use std::{cmp::Reverse, sync::Arc};

use super::{Forecast, Ida, Search, Space, ida::LONGEST};
use crate::{
    backend::{Cpu, Work},
    heuristic::{OrientedPartition, PartitionPair},
    pdb::Automaton,
    puzzle::{Move, MoveSet, Puzzle},
    runtime::{Reason, TaskContext},
};

/// An iteration is expected to have at most this many times the nodes of the one before.
const MOST_GROWTH: u64 = 10;
/// No pair of partitions is dropped until an iteration has at least this many nodes.
const LEAST_TO_JUDGE: u64 = 2000;
/// After each iteration that is large enough to rank them, at most one pair in this many goes on.
const THINNING: usize = 3;
/// An iteration's pairs together may take 1 in this many of the nodes expected in the final one.
const SHARE: u64 = 40;
/// No more pairs run the first iteration once it has taken this many nodes.
const FIRST_NODES: u64 = 1 << 22;

/// The search with one pair of partitions.
struct Entrant<'a> {
    ida: Ida<'a, PartitionPair>,
    /// The nodes of the pair's last iteration.
    nodes: u64,
}

/// IDA* with competing pairs of partitions. Once a move is played, only the leading pair searches.
pub(crate) struct Race<'a> {
    /// The pairs that are still in the race, the cheapest first.
    entrants: Vec<Entrant<'a>>,
    /// The nodes of the cheapest pair in the iteration before the last.
    earlier: u64,
    known_length: Option<usize>,
    /// The work of all the pairs.
    work: Work,
    /// The nodes that iterations which find nothing may generate in all.
    pub allowance: u64,
}

impl<'a> Race<'a> {
    /// A race among the pairs of two or more `partitions`. `automaton` may be for the transpose.
    pub fn new(
        puzzle: &'a Puzzle,
        mut partitions: Vec<Arc<OrientedPartition>>,
        automaton: &Arc<Automaton>,
        cpu: &Arc<Cpu>,
        context: &'a TaskContext,
    ) -> Race<'a> {
        let is_upright = puzzle.shape() == partitions[0].tables[0].pattern.shape;
        let automaton =
            if is_upright { automaton.clone() } else { Arc::new(automaton.transposed()) };
        partitions.sort_by_key(|partition| Reverse(partition.start.total()));
        let entrant = |pair: [&Arc<OrientedPartition>; 2]| {
            let heuristic = Arc::new(PartitionPair::new(pair.map(Arc::clone)));
            let backend = cpu.partition_pair(heuristic.clone());
            let space = Arc::new(Space::new(heuristic, backend, Some(automaton.clone())));
            let start = (puzzle.board(), pair.map(|partition| partition.start));
            Entrant { ida: Ida::new(space, puzzle, start, context), nodes: 0 }
        };
        let pairs =
            (0..partitions.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let entrants = pairs.map(|pair| entrant(pair.map(|at| &partitions[at]))).collect();
        Race {
            entrants,
            earlier: 0,
            known_length: None,
            work: Work::default(),
            allowance: u64::MAX,
        }
    }

    /// The nodes that the leading pair's last iteration took.
    fn nodes(&self) -> u64 {
        self.entrants[0].nodes
    }

    /// The expected ratio of the next iteration's nodes to the last one's. The ratio falls slowly.
    fn growth(&self) -> u64 {
        (self.nodes() / self.earlier.max(1)).clamp(2, MOST_GROWTH)
    }

    /// The nodes that the next iteration is expected to take.
    fn next_nodes(&self) -> u64 {
        self.nodes().saturating_mul(self.growth())
    }

    fn is_past_allowance(&self) -> bool {
        self.work.signature.saturating_add(self.next_nodes()) > self.allowance
    }
}

impl Search for Race<'_> {
    fn estimate(&self) -> usize {
        self.entrants[0].ida.estimate()
    }

    fn parity(&self) -> Option<usize> {
        self.entrants[0].ida.parity()
    }

    fn play(&mut self, step: Move) {
        self.entrants.truncate(1);
        self.entrants[0].nodes = 0;
        self.entrants[0].ida.play(step);
    }

    fn set_known_length(&mut self, length: usize) {
        self.known_length = Some(length);
    }

    /// Runs the iteration with as many pairs as the iterations still to come make worth it.
    async fn solution_of(
        &mut self,
        first: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, Reason> {
        if self.is_past_allowance() {
            return Err(Reason::Effort);
        }
        let to_come = self.known_length.map_or(0, |known| known.saturating_sub(length + 1) / 2);
        let affordable = self.growth().saturating_pow(to_come as u32) / SHARE;
        if self.nodes() >= LEAST_TO_JUDGE {
            let deserving = self.entrants.len().div_ceil(THINNING) as u64;
            self.entrants.truncate(affordable.clamp(1, deserving) as usize);
        }
        self.earlier = self.nodes();
        for at in 0..self.entrants.len() {
            let (ida, before) = (&mut self.entrants[at].ida, self.work.signature);
            ida.work = self.work;
            let found = ida.solution_of(first, length).await;
            self.work = ida.work;
            if let Some(moves) = found? {
                return Ok(Some(moves));
            }
            self.entrants[at].nodes = self.work.signature - before;
            // The first iteration may be far from tiny, if the bound was raised without tables.
            if self.earlier == 0 && self.work.signature > FIRST_NODES {
                self.entrants.truncate(at + 1);
                break;
            }
        }
        self.entrants.sort_by_key(|entrant| entrant.nodes);
        Ok(None)
    }

    fn forecast(&self, from: usize, last: usize) -> Option<Forecast> {
        let next = self.next_nodes();
        if from > LONGEST || self.is_past_allowance() {
            return Some(Forecast::OutOfReach);
        }
        let iterations = 0..=(last - from) as i32 / 2;
        let in_all = iterations.map(|at| next as f64 * (self.growth() as f64).powi(at)).sum();
        Some(Forecast::Nodes { next, in_all })
    }

    fn work(&self) -> Work {
        self.work
    }
}
