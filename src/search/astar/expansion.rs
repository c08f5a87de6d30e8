//! Making the children of a batch of boards, and setting aside those whose f is too large.
//!
//! Each pass starts all its table lookups before it waits for any. A branch on a child's f would be
//! mispredicted, so a list grows by writing every item and counting only those that belong.

use std::hint::select_unpredictable;

use crate::{
    heuristic::Incremental,
    puzzle::{Board, Move, MoveSet},
};

/// The most boards that are expanded together. A child's number, `4 * parent + move`, fits a byte.
pub(super) const BATCH: usize = 64;

/// A board that `g` moves reach, and the `moves` from it whose children are still to be made.
#[derive(Clone, Copy)]
pub(super) struct Parent<State> {
    pub board: Board,
    pub state: State,
    pub g: u8,
    pub moves: MoveSet,
}

/// The moves of a parent whose children were set aside, and a lower bound on those children's f.
#[derive(Clone, Copy)]
pub(super) struct Deferred {
    pub moves: MoveSet,
    pub f: u8,
}

/// The buffers for expanding one batch of `parents` after another.
pub(super) struct Expansion<'a, H: Incremental> {
    heuristic: &'a H,
    pub parents: Vec<Parent<H::State>>,
    deferred: [Deferred; BATCH],
    /// The heuristic's state for each child, by the child's number.
    states: Vec<H::State>,
    /// The numbers of the children that have not been set aside.
    kept: Vec<u8>,
    /// The pending table lookup of each child in `kept`.
    probes: Vec<H::Probe<'a>>,
    /// The board of each child in `kept`, once all the lookups are finished.
    boards: Vec<Board>,
}

impl Deferred {
    const NONE: Deferred = Deferred { moves: MoveSet(0), f: u8::MAX };
}

impl<'a, H: Incremental> Expansion<'a, H> {
    pub fn new(heuristic: &'a H) -> Self {
        let (parents, states, kept, probes, boards) = Default::default();
        let deferred = [Deferred::NONE; BATCH];
        Expansion { heuristic, parents, deferred, states, kept, probes, boards }
    }

    /// Makes the parents' children, and keeps those whose f is at most `most_f`. Returns how many
    /// were made.
    pub fn run(&mut self, most_f: u8) -> usize {
        self.list_children();
        let generated = self.kept.len();
        self.deferred[..self.parents.len()].fill(Deferred::NONE);
        self.begin::<0>();
        self.finish(most_f);
        const { assert!(H::STAGES <= 2, "each stage has a pass of its own") };
        if H::STAGES == 2 {
            self.begin::<1>();
            self.finish(most_f);
        }
        self.boards.clear();
        self.boards.extend(self.kept.iter().map(|&number| {
            self.parents[usize::from(number / 4)].board.slide(Move::from_bits(number.into()))
        }));
        generated
    }

    /// The board of each child that was kept.
    pub fn boards(&self) -> &[Board] {
        &self.boards
    }

    /// The child whose board is at `index` in [`Expansion::boards`], after the move that made it.
    #[inline(always)]
    pub fn child(&self, index: usize) -> (Move, Parent<H::State>) {
        let (number, board) = (usize::from(self.kept[index]), self.boards[index]);
        let step = Move::from_bits(number);
        let moves = board.moves().without(step.opposite());
        let g = self.parents[number / 4].g + 1;
        (step, Parent { board, state: self.states[number], g, moves })
    }

    /// Each parent, with the moves whose children were set aside.
    #[inline]
    pub fn deferred(&self) -> impl Iterator<Item = (&Parent<H::State>, Deferred)> {
        self.parents.iter().zip(self.deferred)
    }

    #[inline(never)]
    fn list_children(&mut self) {
        let slots = 4 * self.parents.len();
        if self.states.len() < slots {
            self.states.resize(slots, self.parents[0].state);
        }
        self.kept.resize(slots, 0);
        let (kept, mut count) = (&mut self.kept[..], 0);
        for (at, parent) in self.parents.iter().enumerate() {
            for step in Move::ALL {
                kept[count] = (4 * at) as u8 + step as u8;
                count += usize::from(parent.moves.contains(step));
            }
        }
        self.kept.truncate(count);
    }

    /// Begins one stage of the heuristic for each child that is kept so far.
    #[inline(never)]
    fn begin<const STAGE: usize>(&mut self) {
        let (heuristic, parents, states) =
            (self.heuristic, &self.parents[..], &mut self.states[..]);
        self.probes.clear();
        self.probes.extend(self.kept.iter().map(|&number| {
            let number = usize::from(number);
            if STAGE == 0 {
                states[number] = parents[number / 4].state;
            }
            heuristic.begin(STAGE, &mut states[number], Move::from_bits(number))
        }));
        self.probes.iter().copied().for_each(H::prefetch);
    }

    /// Finishes the stage that was begun, and sets aside the children that it puts over `most_f`.
    #[inline(never)]
    fn finish(&mut self, most_f: u8) {
        let (parents, states) = (&self.parents[..], &mut self.states[..]);
        let (kept, mut count) = (&mut self.kept[..], 0);
        for (at, &probe) in self.probes.iter().enumerate() {
            let number = usize::from(kept[at]);
            let f = parents[number / 4].g + 1 + self.heuristic.finish(&mut states[number], probe);
            let deferred = &mut self.deferred[number / 4];
            deferred.moves.0 |= u8::from(f > most_f) << (number % 4);
            deferred.f = deferred.f.min(select_unpredictable(f > most_f, f, u8::MAX));
            kept[count] = number as u8;
            count += usize::from(f <= most_f);
        }
        self.kept.truncate(count);
    }
}
