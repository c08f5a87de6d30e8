//! Breadth-first search from both ends, for the multi-tile metric on up to 12 cells.
//!
//! The goal's first layers come from a table, so the search from the start is short. Any further
//! layers of the goal are kept when the start moves on.

use std::{collections::HashSet, sync::Arc};

use super::{Counts, Search};
use crate::{
    backend::Work,
    pdb::layers::{Layer, ordered_goal},
    puzzle::{Board, Metric, Move, MoveSet, Puzzle, Slide},
    runtime::{Budget, Lease, Purpose, Reason, Running, TaskContext},
};

const START: usize = 0;
const GOAL: usize = 1;

pub(crate) struct BidirectionalBfs<'a> {
    context: &'a TaskContext,
    budget: &'a Arc<Budget>,
    /// The start, with its tiles renamed so that the goal is the table's.
    start: Board,
    /// The first layers of each end that come from a table. The start has none.
    tables: [&'a [Layer]; 2],
    /// The further layers of each end, which this search has made.
    layers: [Vec<Layer>; 2],
    lease: Lease,
    /// Counts the search as running work, so that tasks waiting for memory do not give up.
    running: Option<Running>,
    counts: Counts,
}

impl<'a> BidirectionalBfs<'a> {
    /// The largest board, in cells. A random one of 12 takes megabytes, and one of 14 gigabytes.
    pub const MAX_CELLS: usize = 12;

    /// A search of `puzzle`. `table` has the first layers of the ordered goal with the same blank.
    pub fn new(
        puzzle: Puzzle<Board>,
        table: &'a [Layer],
        budget: &'a Arc<Budget>,
        context: &'a TaskContext,
    ) -> BidirectionalBfs<'a> {
        let (board, homes) = (puzzle.board(), puzzle.goal().homes());
        let ordered = ordered_goal(board.shape(), puzzle.goal().blank());
        let renamed = |cell| ordered.tile(homes[usize::from(board.tile(cell))].into());
        BidirectionalBfs {
            context,
            budget,
            start: Board::from_fn(board.shape(), renamed),
            tables: [&[], table],
            layers: Default::default(),
            lease: budget.empty(Purpose::Client),
            running: None,
            counts: Counts::default(),
        }
    }

    /// The layers of `end`, the nearest first.
    fn layers(&self, end: usize) -> impl DoubleEndedIterator<Item = &Layer> {
        self.tables[end].iter().chain(&self.layers[end])
    }

    /// Adds a layer to `end`. If memory is short, the search instead frees all its layers and waits
    /// for enough to get this far again, so that two searches never wait for each other.
    async fn grow(&mut self, end: usize) -> Result<(), Reason> {
        let Some(more) = self.layers(end).next_back().map(Layer::next_bytes) else {
            self.layers[end].push(Layer::first(self.start).map_err(|_| Reason::Memory)?);
            return Ok(());
        };
        let bytes = self.layers.iter().flatten().map(Layer::bytes).sum::<usize>() + more;
        if self.lease.grow_to(bytes).is_err() {
            (self.layers, self.running) = Default::default();
            self.lease.shrink_to(0);
            self.lease = self.budget.wait_for_lease(self.context, Purpose::Client, bytes).await?;
            return Ok(());
        }
        self.running.get_or_insert_with(|| self.budget.running());
        let mut recent = self.tables[end].iter().chain(&self.layers[end]).rev();
        let (last, before) = (recent.next().expect("the end has a layer"), recent.next());
        let mut next = last.empty_next().map_err(|_| Reason::Memory)?;
        for part in last.parts() {
            self.context.pause().await?;
            let [expanded, generated] = part.expand(before, &mut next);
            self.counts.expanded += expanded;
            self.counts.generated += generated;
        }
        self.layers[end].push(next);
        Ok(())
    }

    /// The first solution in the order of [`Metric::choices`], so that the size of the table makes
    /// no difference. `middles` are all the boards at these `distances` from the two ends.
    fn first_solution(&self, middles: HashSet<Board>, distances: [usize; 2]) -> Vec<Move> {
        // The boards on optimal solutions, for each distance from the middle back to the start.
        let mut on_solutions = vec![middles];
        for layer in self.layers[START][..distances[START]].iter().rev() {
            let later = on_solutions.last().into_iter().flatten();
            let around = later.flat_map(|&board| neighbours(board)).map(|(_, board)| board);
            on_solutions.push(around.filter(|&board| layer.contains(board)).collect());
        }

        let mut board = self.start;
        let mut moves = Vec::new();
        let mut advance = |is_next: &dyn Fn(Board) -> bool| {
            let found = neighbours(board).find(|&(_, next)| is_next(next));
            let (slide, next) = found.expect("a board on a solution has a next one");
            moves.extend(slide.moves());
            board = next;
        };
        for boards in on_solutions.iter().rev().skip(1) {
            advance(&|next| boards.contains(&next));
        }
        for layer in Vec::from_iter(self.layers(GOAL).take(distances[GOAL])).iter().rev() {
            advance(&|next| layer.contains(next));
        }
        moves
    }
}

/// Each move from `board`, and the board after it.
fn neighbours(board: Board) -> impl Iterator<Item = (Slide, Board)> {
    let after = move |slide: Slide| (slide, slide.moves().fold(board, Board::slide));
    Metric::Multi.choices(board.shape(), board.blank()).map(after)
}

impl Search for BidirectionalBfs<'_> {
    fn play(&mut self, step: Move) {
        self.start = self.start.slide(step);
        self.layers[START].clear();
    }

    async fn solution_of(
        &mut self,
        _: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, Reason> {
        let from_goal = length.min(self.tables[GOAL].len() - 1).max(length.div_ceil(2));
        let distances = [length - from_goal, from_goal];
        while let Some(end) = (0..2).find(|&end| self.layers(end).nth(distances[end]).is_none()) {
            self.grow(end).await?;
        }
        let [near, far] =
            [START, GOAL].map(|end| self.layers(end).nth(distances[end]).expect("it was made"));
        let mut middles = HashSet::new();
        for part in near.parts() {
            self.context.pause().await?;
            middles.extend(part.also_in(far));
        }
        Ok((!middles.is_empty()).then(|| self.first_solution(middles, distances)))
    }

    fn estimate(&self) -> usize {
        0
    }

    fn work(&self) -> Work {
        self.counts.into()
    }
}
