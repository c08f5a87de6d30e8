//! Breadth-first search from both ends, for the multi-tile metric on up to 12 cells.
//!
//! Each end keeps a hash set, or *layer*, for each distance. A move changes a distance by at most
//! 1, so a board is new if it is in neither of the last two layers. The goal's layers are kept when
//! the start moves on.

use std::sync::Arc;

use super::{Counts, Search};
use crate::{
    backend::Work,
    puzzle::{Board, Metric, Move, MoveSet, Puzzle, Slide},
    runtime::{Arena, Budget, Lease, Purpose, Reason, Running, TaskContext},
};

/// The number of hash slots that are scanned between pauses.
const NODES_PER_TURN: usize = 1 << 12;
/// The page size. Each layer is a mapping, and is charged in whole pages.
const PAGE: usize = 4 << 10;
const START: usize = 0;
const GOAL: usize = 1;

pub(crate) struct BidirectionalBfs<'a> {
    context: &'a TaskContext,
    budget: &'a Arc<Budget>,
    boards: [Board; 2],
    /// For the start and for the goal, the set of boards at each distance from it.
    layers: [Vec<BfsLayer>; 2],
    lease: Lease,
    /// Counts the search as running work, so that tasks waiting for memory do not give up.
    running: Option<Running>,
    counts: Counts,
}

struct BfsLayer {
    /// The hash slots: 0 if empty, or else a packed board above two flags. Bit 0 says that slides
    /// along its row are still to be tried, and bit 1 slides along its column.
    slots: Arena<u64>,
    /// How many moves the flags in `slots` allow in all, which bounds the size of the next layer.
    onward: usize,
}

impl BfsLayer {
    /// The slot that holds `board`, or else the empty one where it would go.
    fn find(&self, board: Board) -> usize {
        let (slots, hash) = (&*self.slots, board.packed().wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let mut at = (((hash >> 32) * slots.len() as u64) >> 32) as usize;
        while slots[at] != 0 && slots[at] >> 2 != board.packed() {
            at = if at + 1 == slots.len() { 0 } else { at + 1 };
        }
        at
    }

    fn contains(&self, board: Board) -> bool {
        self.slots[self.find(board)] != 0
    }

    fn insert(&mut self, board: Board, axes: u64) {
        let (at, shape) = (self.find(board), board.shape());
        if self.slots[at] == 0 {
            self.slots[at] = board.packed() << 2 | axes;
            self.onward += (axes & 1) as usize * (shape.width() - 1);
            self.onward += (axes >> 1) as usize * (shape.height() - 1);
        }
    }
}

/// Each move from `board`, and the board after it.
fn neighbours(board: Board) -> impl Iterator<Item = (Slide, Board)> {
    let after = move |slide: Slide| (slide, slide.moves().fold(board, Board::slide));
    Metric::Multi.choices(board.shape(), board.blank()).map(after)
}

impl<'a> BidirectionalBfs<'a> {
    /// The largest board, in cells. A random one of 12 takes megabytes, and one of 14 gigabytes.
    pub const MAX_CELLS: usize = 12;

    pub fn new(
        puzzle: Puzzle<Board>,
        budget: &'a Arc<Budget>,
        context: &'a TaskContext,
    ) -> BidirectionalBfs<'a> {
        let (boards, lease) = ([puzzle.board(), puzzle.goal()], budget.empty(Purpose::Client));
        let (layers, running, counts) = Default::default();
        BidirectionalBfs { context, budget, boards, layers, lease, running, counts }
    }

    /// Adds a layer to `end`. If memory is short, the search instead frees all its layers and waits
    /// for enough to get this far again, so that two searches never wait for each other.
    async fn grow(&mut self, end: usize) -> Result<(), Reason> {
        let slots = self.layers[end].last().map_or(1, |last| last.onward) * 3 / 2 + 1;
        let all = self.layers.iter().flatten().map(|layer| layer.slots.len()).chain([slots]);
        let bytes: usize = all.map(|slots| (slots * size_of::<u64>()).next_multiple_of(PAGE)).sum();
        if self.lease.grow_to(bytes).is_err() {
            (self.layers, self.running) = Default::default();
            self.lease.shrink_to(0);
            self.lease = self.budget.wait_for_lease(self.context, Purpose::Client, bytes).await?;
            return Ok(());
        }
        self.running.get_or_insert_with(|| self.budget.running());
        let slots = Arena::new(slots).map_err(|_| Reason::Memory)?;
        let (mut next, layers) = (BfsLayer { slots, onward: 0 }, &mut self.layers[end]);
        let (shape, recent) = (self.boards[end].shape(), &layers[layers.len().saturating_sub(2)..]);
        if recent.is_empty() {
            next.insert(self.boards[end], 3);
        }
        for slots in recent.last().into_iter().flat_map(|last| last.slots.chunks(NODES_PER_TURN)) {
            self.context.pause().await?;
            for &slot in slots.iter().filter(|&&slot| slot != 0) {
                self.counts.expanded += 1;
                for (slide, child) in neighbours(Board::from_packed(shape, slot >> 2)) {
                    let axis = 1 << u8::from(slide.direction.is_vertical());
                    self.counts.generated += u64::from(slot & axis != 0);
                    if slot & axis != 0 && !recent.iter().any(|layer| layer.contains(child)) {
                        next.insert(child, 3 ^ axis);
                    }
                }
            }
        }
        layers.push(next);
        Ok(())
    }

    /// The moves that take `board`, which is `distance` moves from `end`, to that end.
    fn way_back(&self, end: usize, mut board: Board, distance: usize) -> Vec<Move> {
        let mut moves = Vec::new();
        for layer in self.layers[end][..distance].iter().rev() {
            let back = neighbours(board).find(|&(_, next)| layer.contains(next));
            let (slide, next) = back.expect("each board came from the layer before");
            moves.extend(slide.moves());
            board = next;
        }
        moves
    }
}

impl Search for BidirectionalBfs<'_> {
    fn play(&mut self, step: Move) {
        self.boards[START] = self.boards[START].slide(step);
        self.layers[START].clear();
    }

    async fn solution_of(
        &mut self,
        _: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, Reason> {
        let distances = [length / 2, length.div_ceil(2)];
        while let Some(end) = (0..2).find(|&end| self.layers[end].len() <= distances[end]) {
            self.grow(end).await?;
        }
        let [near, far] = [START, GOAL].map(|end| &self.layers[end][distances[end]]);
        for slots in near.slots.chunks(NODES_PER_TURN) {
            self.context.pause().await?;
            let packed = slots.iter().filter(|&&slot| slot != 0).map(|slot| slot >> 2);
            let mut boards =
                packed.map(|packed| Board::from_packed(self.boards[0].shape(), packed));
            if let Some(middle) = boards.find(|&board| far.contains(board)) {
                let [back, on] =
                    [START, GOAL].map(|end| self.way_back(end, middle, distances[end]));
                return Ok(Some([Move::undoing(&back), on].concat()));
            }
        }
        Ok(None)
    }

    fn estimate(&self) -> usize {
        0
    }

    fn work(&self) -> Work {
        self.counts.into()
    }
}
