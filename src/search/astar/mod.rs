//! A* (Hart, Nilsson and Raphael 1968), with compact OPEN and CLOSED lists.
//!
//! Every heuristic here is consistent, so a state that has been expanded is never reached again by
//! a shorter path, and every f in OPEN is within 2 of the least. A state in OPEN *can* be reached by
//! a shorter path. It then gets a second entry, and the stale one is skipped when its turn comes.
//!
//! The textbook looks each child up in OPEN and CLOSED. But half the children are never expanded, and
//! few are repeats. So outside [`SearchMode::Textbook`] every child goes on OPEN unchecked, and the
//! table of states is only CLOSED.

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
    puzzle::{Board, Move, Puzzle},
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
    is_textbook: bool,
    /// For a trace, how many steps to record before stopping.
    pub most_steps: Option<usize>,
    open: OpenList,
    states: States,
    recent: StateCache<H::State>,
    /// The number of entries in OPEN. The textbook does not count stale ones.
    open_states: u64,
    pub summary: Summary,
    // The lease is the last field, so that the lists are freed before it is returned.
    lease: Lease,
}

/// A board that has been taken from OPEN to be expanded.
struct Parent {
    position: Position,
    g: u8,
    /// The move that reached the board.
    arrival: Move,
    children: usize,
}

/// A child whose lookups are under way.
struct PendingChild<State> {
    step: Move,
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
            is_textbook: mode == SearchMode::Textbook,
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
        let (mut batch, mut children, mut probes) = (Vec::new(), Vec::new(), Vec::new());
        let last = self.summary.counts.expanded + NODES_PER_TURN;
        while self.summary.counts.expanded < last {
            if self.most_steps == Some(self.summary.steps.len()) {
                return Err(Reason::Effort);
            }
            // 1. Begin every lookup of a batch, so that they all wait for memory together.
            self.pop_batch(&mut batch);
            for Parent { position: Position { board, memo }, g, arrival, children: count } in
                &mut batch
            {
                let state = self
                    .recent
                    .get(board.packed())
                    .unwrap_or_else(|| heuristic.restore(*board, *memo));
                let moves =
                    if *g == 0 { board.moves() } else { board.moves().without(arrival.opposite()) };
                for step in moves.iter() {
                    let child = children.push_mut(PendingChild { step, state });
                    for stage in 0..H::STAGES {
                        probes.push(heuristic.begin(stage, &mut child.state, step));
                    }
                    *count += 1;
                }
            }
            for parent in &batch {
                let address = self.states.address(Key::new(parent.position.board.packed()));
                // A run of full slots often goes on into the next cache line.
                prefetch(address);
                prefetch(address.wrapping_add(8));
            }
            probes.iter().copied().for_each(H::prefetch);

            // 2. Close each board, unless it is closed already, and put its children on OPEN.
            let mut pending = children.iter_mut().zip(probes.chunks_exact(H::STAGES));
            for parent in batch.drain(..) {
                let own = pending.by_ref().take(parent.children);
                if !self.close(&parent)? {
                    own.for_each(drop);
                    continue;
                } else if parent.position.board == self.goal {
                    return Ok(Some(self.path(parent.g)));
                }
                self.summary.counts.expanded += 1;
                self.summary.counts.generated += parent.children as u64;
                for (PendingChild { step, state }, probes) in own {
                    probes.iter().for_each(|&probe| _ = heuristic.finish(state, probe));
                    let (board, memo) = (parent.position.board.slide(*step), heuristic.memo(state));
                    self.reach(Position { board, memo }, parent.g + 1, *step)?;
                    if parent.g + 1 + memo.estimate() == self.summary.lower_bound {
                        self.recent.keep(board.packed(), state);
                    }
                }
            }
            children.clear();
            probes.clear();
        }
        Ok(None)
    }

    /// Pops the next entries of the least f from OPEN into `batch`.
    fn pop_batch(&mut self, batch: &mut Vec<Parent>) {
        // As in IDA*, batches grow with the search, so that an easy board wastes little.
        let size =
            if self.is_textbook { 1 } else { (self.summary.closed as usize / 64).clamp(1, BATCH) };
        self.summary.lower_bound = self.open.least_f().expect("the goal can be reached");
        while batch.len() < size
            && let Some((entry, g)) = self.open.pop(self.summary.lower_bound)
        {
            let position = Position { board: entry.board(self.goal), memo: entry.memo };
            batch.push(Parent { position, g, arrival: entry.arrival(), children: 0 });
        }
    }

    /// Moves `parent` from OPEN to CLOSED. Returns false for a stale entry, whose state is closed.
    #[inline(always)]
    fn close(&mut self, &Parent { position, g, arrival, .. }: &Parent) -> Result<bool, Reason> {
        let board = position.board.packed();
        let record = match self.is_textbook {
            true => self.states.get(Key::new(board)),
            false => self.states.find_or_make_room(Key::new(board), &mut self.lease)?,
        };
        // In the textbook's count, the two entries of a state in OPEN are one.
        self.open_states -= u64::from(!(self.is_textbook && record.is_closed()));
        if record.is_closed() {
            return Ok(false);
        }
        *record = StateRecord::open(board, g, arrival);
        record.close();
        self.summary.closed += 1;
        if self.most_steps.is_some() {
            let h = position.memo.estimate();
            self.summary.steps.push(Step { board: position.board, g, h, children: Vec::new() });
        }
        Ok(true)
    }

    /// Puts on OPEN a `g`-move path to `position` that ends with `step`. The textbook leaves it out
    /// if one as short is known.
    #[inline(always)]
    fn reach(&mut self, position: Position, g: u8, step: Move) -> Result<(), Reason> {
        let fate = if self.is_textbook { self.look_up(position, g, step)? } else { Fate::New };
        if matches!(fate, Fate::New | Fate::Shorter) {
            let entry = OpenEntry::new(position.board, step, position.memo);
            self.open.push(g + position.memo.estimate(), g, entry, &mut self.lease)?;
        }
        self.open_states += u64::from(fate == Fate::New);
        self.summary.peak_open = self.summary.peak_open.max(self.open_states);
        Ok(())
    }

    /// Looks `position` up in OPEN and CLOSED, and records its path unless one as short is known.
    fn look_up(
        &mut self,
        Position { board, memo }: Position,
        g: u8,
        step: Move,
    ) -> Result<Fate, Reason> {
        let known = self.states.find_or_make_room(Key::new(board.packed()), &mut self.lease)?;
        let is_least = g + memo.estimate() == self.summary.lower_bound;
        let fate = match *known {
            StateRecord::VACANT => Fate::New,
            known if known.is_closed() => Fate::Closed,
            // Two paths to a state in OPEN differ by 0 or 2 moves, so the shorter has the least f.
            known if is_least && !known.could_have_depth(g) => Fate::Shorter,
            _ => Fate::Open,
        };
        if matches!(fate, Fate::New | Fate::Shorter) {
            *known = StateRecord::open(board.packed(), g, step);
        }
        if let Some(traced) = self.summary.steps.last_mut() {
            traced.children.push(Child { step, board, h: memo.estimate(), fate });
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
