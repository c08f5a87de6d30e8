//! A* (Hart, Nilsson and Raphael 1968), with compact OPEN and CLOSED lists.
//!
//! Every heuristic here is consistent, so a state that has been expanded is never reached again by
//! a shorter path, and every f in OPEN is within 2 of the least. A state in OPEN *can* be reached by
//! a shorter path. It then gets a second entry, and the stale one is skipped when its turn comes.

mod open;
mod recent;
mod states;
mod step;

use std::sync::Arc;

pub use step::{Child, Fate, Step};

use self::{
    open::{OpenEntry, OpenList},
    recent::StateCache,
    states::{Key, StateRecord, States},
};
use crate::{
    backend::{Counts, SearchMode},
    heuristic::{Estimator, Memo},
    puzzle::{Board, Move, MoveSet, Puzzle},
    runtime::{Arena, Lease, Reason, prefetch},
};

/// The most nodes that are expanded together, so that their lookups overlap.
const BATCH: usize = 64;
/// Nodes expanded in one turn: about a millisecond's worth.
const NODES_PER_TURN: u64 = 2048;

/// A board, with the part of its heuristic's state that is costly to work out.
#[derive(Clone, Copy)]
struct Position {
    board: Board,
    memo: Memo,
}

/// The counts, bound and traced steps of an A* search so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Summary {
    pub counts: Counts,
    pub peak_open: u64,
    pub closed: u64,
    /// The least f in OPEN. No solution is shorter.
    pub lower_bound: u8,
    pub steps: Vec<Step>,
}

pub(crate) struct AStar<H: Estimator> {
    heuristic: Arc<H>,
    start: Position,
    goal: Board,
    mode: SearchMode,
    /// For a trace, how many steps to record before stopping.
    pub most_steps: Option<usize>,
    open: OpenList,
    states: States,
    recent: StateCache<H::State>,
    /// The number of states in OPEN, not counting stale entries.
    open_states: u64,
    pub summary: Summary,
    // The lease is the last field, so that the lists are freed before it is returned.
    lease: Lease,
}

/// A child whose lookups are under way.
struct PendingChild<State> {
    board: Board,
    step: Move,
    g: u8,
    state: State,
}

impl<H: Estimator> AStar<H> {
    /// A search of `puzzle`, whose board has this `memo`. OPEN and CLOSED are charged to `lease`.
    pub fn new(
        heuristic: Arc<H>,
        puzzle: Puzzle<Board>,
        memo: Memo,
        mode: SearchMode,
        lease: Lease,
    ) -> AStar<H> {
        AStar {
            heuristic,
            start: Position { board: puzzle.board(), memo },
            goal: puzzle.goal(),
            mode,
            most_steps: None,
            open: OpenList::default(),
            states: States::default(),
            recent: StateCache::new(),
            open_states: 0,
            summary: Summary { lower_bound: memo.estimate(), ..Summary::default() },
            lease,
        }
    }

    /// The most memory that OPEN and CLOSED have taken.
    pub fn peak_bytes(&self) -> usize {
        self.lease.peak()
    }

    /// Works for about a millisecond, and returns the solution if that found it. It stops with
    /// [`Reason::Memory`] when the lists cannot grow, and [`Reason::Effort`] at a trace's last step.
    pub fn advance(&mut self) -> Result<Option<Vec<Move>>, Reason> {
        if self.summary.peak_open == 0 {
            self.reach(self.start, 0, Move::Down)?;
        }
        let heuristic = self.heuristic.clone();
        // A search that needs a second turn is large enough for the cache to pay.
        if H::STAGES > 1 && self.summary.counts.expanded > 0 {
            self.recent.enable(heuristic.restore(self.start.board, self.start.memo));
        }
        let (mut batch, mut children, mut addresses) = (Vec::new(), Vec::new(), Vec::new());
        let mut probes = Vec::new();
        let last = self.summary.counts.expanded + NODES_PER_TURN;
        while self.summary.counts.expanded < last {
            if self.most_steps == Some(self.summary.steps.len()) {
                return Err(Reason::Effort);
            }
            self.pop_batch(&mut batch);
            addresses.extend(
                batch.iter().map(|(entry, _)| self.states.address(Key::new(entry.board()))),
            );
            addresses.drain(..).for_each(prefetch);
            for (entry, g) in batch.drain(..) {
                let board = Board::from_packed(self.goal.shape(), entry.board());
                let Some(arrival) = self.close(Position { board, memo: entry.memo }, g) else {
                    continue;
                };
                if board == self.goal {
                    return Ok(Some(self.path(g)));
                }
                self.summary.counts.expanded += 1;
                let parent = self
                    .recent
                    .get(board.packed())
                    .unwrap_or_else(|| heuristic.restore(board, entry.memo));
                let onward =
                    if g == 0 { MoveSet::ALL } else { MoveSet::ALL.without(arrival.opposite()) };
                for step in board.moves().iter().filter(|&step| onward.contains(step)) {
                    let board = board.slide(step);
                    let PendingChild { state, .. } =
                        children.push_mut(PendingChild { board, step, g: g + 1, state: parent });
                    addresses.push(self.states.address(Key::new(board.packed())));
                    probes.push(heuristic.begin(0, state, step));
                    for stage in 1..H::STAGES {
                        probes.push(heuristic.begin(stage, state, step));
                    }
                }
            }
            for address in addresses.drain(..) {
                // A run of full slots often goes on into the next cache line.
                prefetch(address);
                prefetch(address.wrapping_add(4));
            }
            probes.iter().copied().for_each(H::prefetch);
            for (PendingChild { board, step, g, state }, probes) in
                children.iter_mut().zip(probes.chunks_exact(H::STAGES))
            {
                for &probe in probes {
                    heuristic.finish(state, probe);
                }
                let child = Position { board: *board, memo: heuristic.memo(state) };
                let fate = self.reach(child, *g, *step)?;
                if *g + child.memo.estimate() == self.summary.lower_bound {
                    self.recent.keep(board.packed(), state);
                }
                self.summary.counts.generated += 1;
                if let Some(traced) = self.summary.steps.last_mut() {
                    traced.children.push(Child {
                        step: *step,
                        board: *board,
                        h: child.memo.estimate(),
                        fate,
                    });
                }
            }
            children.clear();
            probes.clear();
        }
        Ok(None)
    }

    /// Pops the next entries of the least f from OPEN into `batch`, each with its g.
    fn pop_batch(&mut self, batch: &mut Vec<(OpenEntry, u8)>) {
        // As in IDA*, batches grow with the search, so that an easy board wastes little.
        let size = if self.mode != SearchMode::Textbook {
            (self.summary.closed as usize / 64).clamp(1, BATCH)
        } else {
            1
        };
        self.summary.lower_bound = self.open.least_f().expect("the goal can be reached");
        while batch.len() < size
            && let Some((entry, g)) = self.open.pop(self.summary.lower_bound)
        {
            batch.push((entry, g));
        }
    }

    /// Moves `position` from OPEN to CLOSED, and returns the move that reached it. Returns `None`
    /// for a stale entry, whose state is closed already.
    fn close(&mut self, position: Position, g: u8) -> Option<Move> {
        let record = self.states.get(Key::new(position.board.packed()));
        if record.is_closed() {
            return None;
        }
        record.close();
        self.open_states -= 1;
        self.summary.closed += 1;
        if self.most_steps.is_some() {
            self.summary.steps.push(Step {
                board: position.board,
                g,
                h: position.memo.estimate(),
                children: Vec::new(),
            });
        }
        Some(record.arrival())
    }

    /// Records a `g`-move path to `position` that ends with `step`, unless one as short is known.
    #[inline(always)]
    fn reach(&mut self, position: Position, g: u8, step: Move) -> Result<Fate, Reason> {
        let (board, f) = (position.board.packed(), g + position.memo.estimate());
        let known = self.states.find_or_make_room(Key::new(board), &mut self.lease)?;
        let fate = match *known {
            StateRecord::VACANT => Fate::New,
            known if known.is_closed() => Fate::Closed,
            // Two paths to a state in OPEN differ by 0 or 2 moves, so the shorter has the least f.
            known if f == self.summary.lower_bound && !known.could_have_depth(g) => Fate::Shorter,
            _ => Fate::Open,
        };
        if matches!(fate, Fate::New | Fate::Shorter) {
            self.open.push(f, g, OpenEntry::new(board, position.memo), &mut self.lease)?;
            *known = StateRecord::open(board, g, step);
        }
        if fate == Fate::New {
            self.open_states += 1;
            self.summary.peak_open = self.summary.peak_open.max(self.open_states);
        }
        Ok(fate)
    }

    /// The solution of `length` moves, found by following the recorded moves back from the goal.
    fn path(&mut self, length: u8) -> Vec<Move> {
        let mut board = self.goal;
        let mut moves = vec![Move::Down; length.into()];
        for step in moves.iter_mut().rev() {
            *step = self.states.get(Key::new(board.packed())).arrival();
            board = board.slide(step.opposite());
        }
        moves
    }
}

/// A zeroed array of `len` items, charged to `lease`.
fn allocate<T: bytemuck::Pod>(len: usize, lease: &mut Lease) -> Result<Arena<T>, Reason> {
    lease.grow(len * size_of::<T>()).map_err(|_| Reason::Memory)?;
    Arena::new(len).map_err(|_| Reason::Memory)
}
