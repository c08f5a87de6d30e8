//! A* (Hart, Nilsson and Raphael 1968), with compact OPEN and CLOSED lists.
//!
//! Every heuristic here is consistent, so a state that has been expanded is never reached again by
//! a shorter path, and every f in OPEN is within 2 of the least. A state in OPEN *can* be reached by
//! a shorter path. It then gets a second entry, and the stale one is skipped when its turn comes.
//!
//! Textbook A* makes all of a board's children, and looks each up in OPEN and CLOSED. But most are
//! never expanded. So outside [`SearchMode::Textbook`], expansion is *partial* (Yoshizumi, Miura and
//! Ishida 2000). Only the children that have the least f are kept, and they are closed at once. The
//! board itself goes on OPEN, with the moves to its other children, until their f is the least.

mod expansion;
mod open;
mod states;
mod step;

use std::sync::Arc;

pub use step::{Child, Fate, Step};

use self::{
    expansion::{BATCH, Expansion, Parent},
    open::{OpenEntry, OpenList},
    states::{Key, StateRecord, States},
};
use crate::{
    backend::{Counts, SearchMode},
    heuristic::{Estimator, Memo},
    puzzle::{Board, Move, MoveSet, Puzzle},
    runtime::{Arena, Lease, Reason, prefetch},
};

/// Nodes generated in one turn: about a millisecond's worth.
const NODES_PER_TURN: u64 = 8192;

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
    /// The board to be solved, until the search has begun.
    start: Option<Parent<H::State>>,
    goal: Board,
    is_textbook: bool,
    /// For a trace, how many steps to record before stopping.
    pub most_steps: Option<usize>,
    open: OpenList,
    /// Closed boards of the least f that have yet to be expanded, the deepest last. They go before
    /// OPEN's, so they keep the heuristic's whole state. Empty in textbook mode.
    ready: Vec<Parent<H::State>>,
    states: States,
    /// The number of entries in OPEN. Stale ones, which only textbook mode has, are not counted.
    open_states: u64,
    /// The length of the solution, once the goal is closed.
    length: Option<u8>,
    pub summary: Summary,
    // The lease is the last field, so that the lists are freed before it is returned.
    lease: Lease,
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
        let board = puzzle.board();
        let state = heuristic.restore(board, memo);
        AStar {
            heuristic,
            start: Some(Parent { board, state, g: 0, moves: board.moves() }),
            goal: puzzle.goal(),
            is_textbook: mode == SearchMode::Textbook,
            most_steps: None,
            open: OpenList::default(),
            ready: Vec::new(),
            states: States::default(),
            open_states: 0,
            length: None,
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
        if let Some(start) = self.start.take() {
            self.reach(Move::Down, start)?;
        }
        let heuristic = self.heuristic.clone();
        let mut expansion = Expansion::new(&*heuristic);
        let last = self.summary.counts.generated + NODES_PER_TURN;
        while self.summary.counts.generated < last {
            if self.most_steps == Some(self.summary.steps.len()) {
                return Err(Reason::Effort);
            }
            // 1. Take the next boards. Textbook mode finds the goal here, when its turn comes.
            expansion.parents.clear();
            if self.length.is_none() {
                self.take_batch(&mut expansion.parents);
            }
            if let Some(length) = self.length {
                return Ok(Some(self.path(length)));
            }

            // 2. Make their children, and start reading those children's slots in CLOSED.
            let most_f = if self.is_textbook { u8::MAX } else { self.summary.lower_bound };
            self.summary.counts.generated += expansion.run(most_f) as u64;
            for board in expansion.boards() {
                let address = self.states.address(Key::new(board.packed()));
                // A run of full slots often goes on into the next cache line.
                prefetch(address);
                prefetch(address.wrapping_add(8));
            }

            // 3. Put the boards that have further children on OPEN, while those reads are under way.
            for (parent, deferred) in expansion.deferred() {
                if deferred.moves != MoveSet::default() {
                    self.push_open(deferred.f, &Parent { moves: deferred.moves, ..*parent })?;
                    self.count_open_state();
                }
            }

            // 4. Keep the children that are new.
            for index in 0..expansion.boards().len() {
                let (step, child) = expansion.child(index);
                self.reach(step, child)?;
            }
        }
        Ok(None)
    }

    /// Moves the next boards of the least f into `batch`.
    fn take_batch(&mut self, batch: &mut Vec<Parent<H::State>>) {
        // As in IDA*, batches grow with the search, so that an easy board wastes little.
        let size =
            if self.is_textbook { 1 } else { (self.summary.closed as usize / 64).clamp(1, BATCH) };
        if self.ready.is_empty() {
            self.summary.lower_bound = self.open.least_f().expect("the goal can be reached");
        }
        batch.extend(self.ready.drain(self.ready.len().saturating_sub(size)..));
        self.summary.counts.expanded += batch.len() as u64;
        while batch.len() < size
            && let Some((entry, g)) = self.open.pop(self.summary.lower_bound)
        {
            let board = entry.board(self.goal);
            if !self.is_textbook || self.close_in_turn(board, g, entry.memo.estimate()) {
                self.open_states -= 1;
                let state = self.heuristic.restore(board, entry.memo);
                batch.push(Parent { board, state, g, moves: entry.moves() });
            }
        }
    }

    /// In textbook mode, moves `board` from OPEN to CLOSED. Returns false if its entry was stale.
    fn close_in_turn(&mut self, board: Board, g: u8, h: u8) -> bool {
        let record = self.states.get(Key::new(board.packed()));
        if record.is_closed() {
            return false;
        }
        record.close();
        self.count_closed_state(board, g);
        self.summary.counts.expanded += u64::from(board != self.goal);
        if self.most_steps.is_some() {
            self.summary.steps.push(Step { board, g, h, children: Vec::new() });
        }
        true
    }

    /// Keeps a `child` that was reached by `step`, unless a path as short is known.
    #[inline(always)]
    fn reach(&mut self, step: Move, child: Parent<H::State>) -> Result<(), Reason> {
        if self.is_textbook {
            return self.open_unless_known(step, &child);
        }
        let board = child.board.packed();
        let record = self.states.find_or_make_room(Key::new(board), &mut self.lease)?;
        if *record == StateRecord::VACANT {
            *record = StateRecord::open(board, child.g, step);
            record.close();
            self.count_closed_state(child.board, child.g);
            self.ready.push(child);
        }
        Ok(())
    }

    #[inline(always)]
    fn push_open(&mut self, f: u8, parent: &Parent<H::State>) -> Result<(), Reason> {
        let entry = OpenEntry::new(parent.board, parent.moves, self.heuristic.memo(&parent.state));
        self.open.push(f, parent.g, entry, &mut self.lease)
    }

    #[inline(always)]
    fn count_open_state(&mut self) {
        self.open_states += 1;
        self.summary.peak_open = self.summary.peak_open.max(self.open_states);
    }

    #[inline(always)]
    fn count_closed_state(&mut self, board: Board, g: u8) {
        self.summary.closed += 1;
        if board == self.goal {
            self.length = Some(g);
        }
    }

    /// In textbook mode, tests a `child` against OPEN and CLOSED. If no path as short is known, the
    /// child goes on OPEN.
    fn open_unless_known(&mut self, step: Move, child: &Parent<H::State>) -> Result<(), Reason> {
        let Parent { board, g, .. } = *child;
        let h = self.heuristic.estimate(&child.state);
        let known = self.states.find_or_make_room(Key::new(board.packed()), &mut self.lease)?;
        let is_least = g + h == self.summary.lower_bound;
        let fate = match *known {
            StateRecord::VACANT => Fate::New,
            known if known.is_closed() => Fate::Closed,
            // Two paths to a state in OPEN differ by 0 or 2 moves, so the shorter has the least f.
            known if is_least && !known.could_have_depth(g) => Fate::Shorter,
            _ => Fate::Open,
        };
        if matches!(fate, Fate::New | Fate::Shorter) {
            *known = StateRecord::open(board.packed(), g, step);
            self.push_open(g + h, child)?;
        }
        if fate == Fate::New {
            self.count_open_state();
        }
        if let Some(traced) = self.summary.steps.last_mut() {
            traced.children.push(Child { step, board, h, fate });
        }
        Ok(())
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
