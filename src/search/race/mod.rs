//! IDA* on six-tile tables, with the two partitions of the tiles that suit the board best.
//!
//! No estimate tells which two those are. So every pair runs the first, tiny iterations, and fewer
//! and fewer of the cheapest run the next. Pairs are ranked by the nodes of iterations that found
//! nothing, which no machine, kernel or number of threads changes.
//!
//! A solution reversed leads from the goal to the board, and one end's tree can be many times smaller
//! than the other's. So pairs that search backward can join the race.

#[cfg(test)]
mod tests;

use std::{cmp::Reverse, sync::Arc};

use super::{Forecast, Ida, Search, Space, ida::LONGEST};
use crate::{
    backend::{Hardware, PairBackend, Work},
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
/// A search on the CPU is long if this many nodes are to come. The better end saves about half of
/// them, which repays the building of its tables.
const LONG_NODES: f64 = 1e9;
/// A search is not judged long before an iteration of this many nodes. Until then the beams are narrow,
/// and their solution is too long to forecast by.
const LEAST_TO_FORECAST: u64 = 60_000_000;

/// The search with one pair of partitions.
struct Entrant<'a> {
    ida: Ida<'a, PartitionPair, PairBackend>,
    /// The nodes of the pair's last iteration.
    nodes: u64,
    /// Whether the pair searches from the goal to the board.
    is_backward: bool,
}

/// IDA* with competing pairs of partitions. Once a move is played, only the leading pair searches.
pub(crate) struct Race<'a> {
    /// The pairs that are still in the race, the cheapest first.
    entrants: Vec<Entrant<'a>>,
    /// The best forward pair, if none is left in the race. Only it can follow a move that is played.
    reserve: Option<Entrant<'a>>,
    /// If set, the next search first runs the iterations from this length up, to rank the pairs.
    catches_up_from: Option<usize>,
    found_backward: bool,
    /// The nodes of the cheapest pair in the iteration before the last.
    earlier: u64,
    known_length: Option<usize>,
    /// The nodes to come that make the search [long](Race::is_long).
    long_nodes: f64,
    /// The work of all the pairs.
    work: Work,
    /// The nodes that iterations which find nothing may generate in all.
    pub allowance: u64,
    /// Whether to stop, with [`Reason::Effort`], once the search [`is_long`](Race::is_long).
    pub stops_if_long: bool,
    /// Whether the iterations to come were found to be worth building the other end's tables for.
    pub is_long: bool,
}

impl<'a> Race<'a> {
    /// A race among the pairs of two or more `partitions`. `automaton` may be for the transpose.
    pub fn new(
        puzzle: &'a Puzzle,
        partitions: Vec<Arc<OrientedPartition>>,
        automaton: &Arc<Automaton>,
        hardware: &Hardware,
        context: &'a TaskContext,
    ) -> Race<'a> {
        Race {
            entrants: entrants(puzzle, partitions, automaton, hardware, context),
            reserve: None,
            catches_up_from: None,
            found_backward: false,
            earlier: 0,
            known_length: None,
            long_nodes: LONG_NODES * hardware.device().nominal_speed() as f64,
            work: Work::default(),
            allowance: u64::MAX,
            stops_if_long: false,
            is_long: false,
        }
    }

    /// Adds the pairs of `backward`, which is a new race from this one's goal to its board.
    pub fn join(&mut self, backward: Race<'a>) {
        let entrants = backward.entrants.into_iter();
        self.entrants.extend(entrants.map(|entrant| Entrant { is_backward: true, ..entrant }));
    }

    /// Has the pairs run the small iterations that rank them, however long the first length asked for.
    pub fn start_from_estimate(&mut self) {
        self.catches_up_from = Some(self.possible_length(self.estimate()));
    }

    /// Keeps the first `count` pairs, and in reserve the best forward one if it is not among them.
    fn keep(&mut self, count: usize) {
        let dropped = self.entrants.split_off(count.min(self.entrants.len()));
        if self.reserve.is_none() && self.entrants.iter().all(|it| it.is_backward) {
            self.reserve = dropped.into_iter().find(|it| !it.is_backward);
        }
    }

    /// Drops the pairs that search backward.
    fn turn_forward(&mut self) {
        self.entrants.retain(|entrant| !entrant.is_backward);
        self.entrants.extend(self.reserve.take());
    }

    /// Runs one iteration with as many pairs as the iterations still to come make worth it.
    async fn iterate(
        &mut self,
        first: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, Reason> {
        let to_come = self.known_length.map_or(0, |known| known.saturating_sub(length + 1) / 2);
        let affordable = self.growth().saturating_pow(to_come as u32) / SHARE;
        if self.nodes() >= LEAST_TO_JUDGE {
            let deserving = self.entrants.len().div_ceil(THINNING) as u64;
            self.keep(affordable.clamp(1, deserving) as usize);
        }
        self.earlier = self.nodes();
        for at in 0..self.entrants.len() {
            let (entrant, before) = (&mut self.entrants[at], self.work.signature);
            entrant.ida.work = self.work;
            let found = entrant.ida.solution_of(first, length).await;
            self.work = entrant.ida.work;
            if let Some(moves) = found? {
                self.found_backward = entrant.is_backward;
                return Ok(Some(if entrant.is_backward { Move::undoing(&moves) } else { moves }));
            }
            entrant.nodes = self.work.signature - before;
            // The first iteration may be far from tiny, if the bound was raised without tables.
            if self.earlier == 0 && self.work.signature > FIRST_NODES {
                self.keep(at + 1);
                break;
            }
        }
        self.entrants.sort_by_key(|entrant| entrant.nodes);
        Ok(None)
    }

    /// The nodes that are expected in all the iterations from the length `from` to `last`.
    fn nodes_in_all(&self, from: usize, last: usize) -> f64 {
        let iterations = 0..=last.saturating_sub(from) as i32 / 2;
        iterations.map(|at| self.next_nodes() as f64 * (self.growth() as f64).powi(at)).sum()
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

/// A forward search of `puzzle` for each pair of `partitions`, those with the highest estimates first.
fn entrants<'a>(
    puzzle: &'a Puzzle,
    mut partitions: Vec<Arc<OrientedPartition>>,
    automaton: &Arc<Automaton>,
    hardware: &Hardware,
    context: &'a TaskContext,
) -> Vec<Entrant<'a>> {
    let is_upright = puzzle.shape() == partitions[0].tables[0].pattern.shape;
    let automaton = if is_upright { automaton.clone() } else { Arc::new(automaton.transposed()) };
    partitions.sort_by_key(|partition| Reverse(partition.start.total()));
    let entrant = |pair: [&Arc<OrientedPartition>; 2]| {
        let heuristic = Arc::new(PartitionPair::new(pair.map(Arc::clone)));
        let backend = hardware.partition_pair(heuristic.clone());
        let space = Arc::new(Space::new(heuristic, backend, Some(automaton.clone())));
        let start = (puzzle.board(), pair.map(|partition| partition.start));
        Entrant { ida: Ida::new(space, puzzle, start, context), nodes: 0, is_backward: false }
    };
    let pairs =
        (0..partitions.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
    pairs.map(|pair| entrant(pair.map(|at| &partitions[at]))).collect()
}

impl Search for Race<'_> {
    fn estimate(&self) -> usize {
        self.entrants.iter().map(|entrant| entrant.ida.estimate()).max().unwrap_or(0)
    }

    fn parity(&self) -> Option<usize> {
        self.entrants[0].ida.parity()
    }

    fn play(&mut self, step: Move) {
        self.turn_forward();
        self.entrants.truncate(1);
        (self.catches_up_from, self.stops_if_long) = (None, false);
        self.entrants[0].nodes = 0;
        self.entrants[0].ida.play(step);
    }

    fn set_known_length(&mut self, length: usize) {
        self.known_length = Some(length);
    }

    fn is_alphabetical(&self) -> bool {
        !self.found_backward
    }

    async fn solution_of(
        &mut self,
        first: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, Reason> {
        if self.is_past_allowance() {
            return Err(Reason::Effort);
        }
        if first != MoveSet::ALL {
            self.turn_forward();
        } else if self.stops_if_long && self.next_nodes() >= LEAST_TO_FORECAST {
            let last = self.known_length.map_or(length, |known| known - 1);
            self.is_long = self.nodes_in_all(length, last) >= self.long_nodes;
        }
        if self.is_long {
            return Err(Reason::Effort);
        }
        for shorter in (self.catches_up_from.take().unwrap_or(length)..length).step_by(2) {
            self.iterate(first, shorter).await?;
        }
        self.iterate(first, length).await
    }

    fn forecast(&self, from: usize, last: usize) -> Option<Forecast> {
        let next = self.next_nodes();
        if from > LONGEST || self.is_past_allowance() {
            return Some(Forecast::OutOfReach);
        }
        Some(Forecast::Nodes { next, in_all: self.nodes_in_all(from, last) })
    }

    fn work(&self) -> Work {
        self.work
    }
}
