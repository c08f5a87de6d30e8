//! IDA* with linear conflict on a board of any size, within an allowance of nodes.
//!
//! The search makes and undoes its moves on one board, so a node costs little more on 64x64 than on
//! 4x4. That is enough to solve a shallow board optimally, and gives any other a lower bound.

use crate::{
    backend::Work,
    heuristic::Conflicts,
    puzzle::{Move, MoveSet, Puzzle, Shape},
    runtime::{Reason, TaskContext},
    search::{Counts, Search},
};

/// The number of nodes generated between pauses.
const NODES_PER_TURN: u64 = 1 << 13;
/// A cell's row and column.
type RowColumn = [u8; 2];
/// The home given to the blank, and to tiles that a partial goal does not place. It matches no row
/// or column, and so is in no conflict.
const NO_HOME: RowColumn = [u8::MAX; 2];

pub(crate) struct LinearConflictIda<'a> {
    context: &'a TaskContext,
    shape: Shape,
    /// Each cell's row and column, and the moves that the blank can make from it.
    sites: Vec<(RowColumn, MoveSet)>,
    /// For each cell, the goal row and column of the tile that is in it.
    homes: Vec<RowColumn>,
    blank: usize,
    /// How many tiles must leave each row, and each column.
    conflicts: [Vec<u8>; 2],
    /// The tiles' Manhattan distance, plus 2 for each conflict.
    estimate: usize,
    /// Each cell's distance from the blank's goal cell, or `None` if the goal leaves the blank free.
    blank_distances: Option<Vec<u8>>,
    /// How many more nodes the search may generate.
    pub allowance: u64,
    counts: Counts,
}

/// What it takes to undo a move.
struct UndoRecord {
    step: Move,
    estimate: usize,
    /// The affected line: 0 for a row or 1 for a column, its index, and its old conflict count.
    line: (usize, usize, u8),
}

impl<'a> LinearConflictIda<'a> {
    /// A search of `puzzle`, which must be solvable. Its `allowance` starts at 0.
    pub fn new(puzzle: &Puzzle, context: &'a TaskContext) -> LinearConflictIda<'a> {
        let (board, shape) = (puzzle.board(), puzzle.shape());
        let goal_cells = puzzle.homes();
        let place = |cell| <[usize; 2]>::from(shape.place(cell)).map(|at| at as u8);
        let home = |tile: usize| goal_cells[tile].filter(|_| tile != 0);
        let distance = |(cell, tile)| Some(shape.distance(cell, home(tile)?));
        let distances_from =
            |home| (0..shape.cells()).map(move |it| shape.distance(it, home) as u8);
        let mut search = LinearConflictIda {
            context,
            shape,
            sites: (0..shape.cells()).map(|cell| (place(cell), shape.moves(cell))).collect(),
            homes: board.tiles().map(|tile| home(tile).map_or(NO_HOME, place)).collect(),
            blank: board.blank(),
            conflicts: Default::default(),
            estimate: board.tiles().enumerate().filter_map(distance).sum(),
            blank_distances: goal_cells[0].map(|home| distances_from(home).collect()),
            allowance: 0,
            counts: Counts::default(),
        };
        search.conflicts = [(0, shape.height()), (1, shape.width())]
            .map(|(kind, lines)| (0..lines).map(|line| search.conflicts_of(kind, line)).collect());
        search.estimate +=
            search.conflicts.iter().flatten().map(|&it| 2 * usize::from(it)).sum::<usize>();
        search
    }

    /// Continues the depth-first search along `path` for up to `node_budget` nodes. Returns whether
    /// it found the goal, or `None` if the budget ran out first.
    fn descend(
        &mut self,
        path: &mut Vec<(UndoRecord, MoveSet)>,
        untried: &mut MoveSet,
        length: usize,
        mut node_budget: u64,
    ) -> Option<bool> {
        while self.estimate() > 0 {
            let Some(step) = untried.iter().next() else {
                let Some((played, others)) = path.pop() else { return Some(false) };
                self.undo(played);
                *untried = others;
                continue;
            };
            node_budget = node_budget.checked_sub(1)?;
            self.counts.generated += 1;
            *untried = untried.without(step);
            let played = self.make_move(step);
            if path.len() + self.estimate() < length {
                self.counts.expanded += 1;
                path.push((played, *untried));
                *untried = self.sites[self.blank].1.without(step.opposite());
            } else {
                self.undo(played);
            }
        }
        Some(true)
    }

    #[inline]
    fn make_move(&mut self, step: Move) -> UndoRecord {
        let (to, from) = (self.blank, self.blank.wrapping_add_signed(self.shape.step(step)));
        // A vertical move changes a tile's row, and only the conflicts of its own row can change.
        let kind = usize::from(!step.is_vertical());
        let line = self.homes[from][kind];
        let [before, after] = [from, to].map(|cell| self.sites[cell].0[kind].abs_diff(line));
        self.homes.swap(from, to);
        self.blank = from;
        let Some(&conflicts) = self.conflicts[kind].get(usize::from(line)) else {
            // The tile has no home, so its move changes no estimate.
            return UndoRecord {
                step,
                estimate: self.estimate,
                line: (0, 0, self.conflicts[0][0]),
            };
        };
        let line = usize::from(line);
        let played = UndoRecord { step, estimate: self.estimate, line: (kind, line, conflicts) };
        self.estimate = self.estimate + usize::from(after) - usize::from(before);
        if after == 0 || before == 0 && conflicts > 0 {
            let now = self.conflicts_of(kind, line);
            self.estimate = self.estimate + 2 * usize::from(now) - 2 * usize::from(conflicts);
            self.conflicts[kind][line] = now;
        }
        played
    }

    #[inline]
    fn undo(&mut self, UndoRecord { step, estimate, line: (kind, line, conflicts) }: UndoRecord) {
        let back = self.blank.wrapping_add_signed(-self.shape.step(step));
        self.homes.swap(self.blank, back);
        (self.blank, self.estimate, self.conflicts[kind][line]) = (back, estimate, conflicts);
    }

    #[inline]
    fn blank_distance(&self) -> Option<usize> {
        self.blank_distances.as_ref().map(|distances| distances[self.blank].into())
    }

    fn conflicts_of(&self, kind: usize, line: usize) -> u8 {
        let (width, mut conflicts) = (self.shape.width(), Conflicts::default());
        let (first, stride, length) =
            [(line * width, 1, width), (line, width, self.shape.height())][kind];
        for home in (0..length).map(|at| self.homes[first + at * stride]) {
            if usize::from(home[kind]) == line {
                conflicts.add(home[1 - kind]);
            }
        }
        conflicts.count
    }
}

impl Search for LinearConflictIda<'_> {
    #[inline]
    fn estimate(&self) -> usize {
        self.estimate.max(self.blank_distance().unwrap_or(0))
    }

    fn parity(&self) -> Option<usize> {
        self.blank_distance().map(|distance| distance % 2)
    }

    fn work(&self) -> Work {
        self.counts.into()
    }

    fn play(&mut self, step: Move) {
        self.make_move(step);
    }

    async fn solution_of(
        &mut self,
        first: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, Reason> {
        // Each move of the path, with the moves that are still to be tried in its place.
        let mut path = Vec::new();
        let mut untried = MoveSet(first.0 & self.sites[self.blank].1.0);
        let ending = loop {
            if let Err(stopped) = self.context.pause().await {
                break Err(stopped);
            }
            let before = self.counts.generated;
            let is_found =
                self.descend(&mut path, &mut untried, length, NODES_PER_TURN.min(self.allowance));
            self.allowance -= self.counts.generated - before;
            self.context.report(|progress| progress.generated += self.counts.generated - before);
            match is_found {
                Some(is_found) => break Ok(is_found),
                None if self.allowance == 0 => break Err(Reason::Effort),
                None => {}
            }
        };
        let moves = path.iter().map(|(played, _)| played.step).collect();
        path.into_iter().rev().for_each(|(played, _)| self.undo(played));
        Ok(ending?.then_some(moves))
    }
}
