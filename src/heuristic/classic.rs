//! The textbook heuristics, which need no tables and do not count the blank.
//!
//! Linear conflict is by Hansson, Mayer and Yung (1992).

use super::{Estimator, Heuristic, Incremental, Memo};
use crate::puzzle::{Board, Move};

pub(crate) struct Classic {
    counts_conflicts: bool,
    goal: Board,
    /// Each tile's contribution to the heuristic value in each cell, conflicts aside.
    costs: [[u8; 16]; 16],
    /// The goal row and column of each tile.
    homes: [[u8; 2]; 16],
}

/// The indices of the row and the column in a `[row, column]` pair.
const ROW: usize = 0;
const COLUMN: usize = 1;

/// Counts linear conflicts: tiles that must leave their goal row or column to let others pass.
///
/// The tiles that can stay are the longest increasing subsequence, which patience sorting finds.
/// Counting conflicts pair by pair would overestimate: in `3 1 2`, only the 3 has to step aside.
#[derive(Default)]
pub(crate) struct Conflicts {
    /// For each length of increasing subsequence, a bit at the least goal position that ends one.
    ends: u128,
    pub count: u8,
}

impl Conflicts {
    /// Adds the line's next tile, whose goal position along the line is `place`.
    #[inline]
    pub fn add(&mut self, place: u8) {
        let later = self.ends & u128::MAX << place;
        self.ends ^= 1 << place | later & later.wrapping_neg();
        self.count += u8::from(later != 0);
    }
}

impl Classic {
    /// Builds `heuristic` for `goal`. With no tables, [`Heuristic::Pdb`] is Manhattan distance.
    pub fn new(heuristic: Heuristic, goal: Board) -> Classic {
        let (shape, homes) = (goal.shape(), goal.homes().map(usize::from));
        let mut costs = [[0; 16]; 16];
        for (costs, &home) in costs.iter_mut().zip(&homes).skip(1) {
            *costs = std::array::from_fn(|cell| match heuristic {
                Heuristic::None => 0,
                Heuristic::Misplaced => u8::from(cell != home),
                Heuristic::Manhattan | Heuristic::LinearConflict | Heuristic::Pdb => {
                    shape.distance(cell, home) as u8
                }
            });
        }
        let homes = homes.map(|home| <[usize; 2]>::from(shape.place(home)).map(|at| at as u8));
        Classic { counts_conflicts: heuristic == Heuristic::LinearConflict, goal, costs, homes }
    }

    /// The extra moves that linear conflicts cost in `line`, which is a row or column by `kind`.
    fn conflicts(&self, board: Board, kind: usize, line: u8) -> u8 {
        let (width, height) = (board.shape().width(), board.shape().height());
        let (first, stride, length) = match kind {
            ROW => (usize::from(line) * width, 1, width),
            _ => (usize::from(line), width, height),
        };
        let mut conflicts = Conflicts::default();
        for tile in (0..length).map(|at| board.tile(first + at * stride)) {
            let home = self.homes[usize::from(tile)];
            if tile != 0 && home[kind] == line {
                conflicts.add(home[1 - kind]);
            }
        }
        2 * conflicts.count
    }
}

impl Estimator for Classic {
    fn evaluate(&self, board: Board) -> Option<Memo> {
        let costs =
            board.tiles().enumerate().map(|(cell, tile)| self.costs[usize::from(tile)][cell]);
        let mut estimate: u8 = costs.sum();
        if self.counts_conflicts {
            for (kind, lines) in [(ROW, board.shape().height()), (COLUMN, board.shape().width())] {
                estimate +=
                    (0..lines as u8).map(|line| self.conflicts(board, kind, line)).sum::<u8>();
            }
        }
        Some(self.memo(&(board, estimate)))
    }

    #[inline]
    fn restore(&self, board: Board, memo: Memo) -> (Board, u8) {
        (board, memo.estimate())
    }

    #[inline]
    fn memo(&self, &(_, estimate): &(Board, u8)) -> Memo {
        Memo { bounds: [estimate, 0], details: [0; 2] }
    }
}

impl Incremental for Classic {
    /// The board and its heuristic value.
    type State = (Board, u8);
    type Probe<'a> = ();
    const STAGES: usize = 1;

    #[inline]
    fn begin(&self, _: usize, (board, estimate): &mut (Board, u8), step: Move) {
        let (before, after) = (*board, board.slide(step));
        let tile = usize::from(after.tile(before.blank()));
        *board = after;
        *estimate = *estimate + self.costs[tile][before.blank()] - self.costs[tile][after.blank()];
        if self.counts_conflicts {
            // Only the tile's goal line can change, and only if the tile enters or leaves it.
            let kind = if step.is_vertical() { ROW } else { COLUMN };
            let line = self.homes[tile][kind];
            *estimate =
                *estimate + self.conflicts(after, kind, line) - self.conflicts(before, kind, line);
        }
    }

    #[inline]
    fn finish(&self, &mut (_, estimate): &mut (Board, u8), (): ()) -> u8 {
        estimate
    }

    fn estimate(&self, &(_, estimate): &(Board, u8)) -> u8 {
        estimate
    }

    #[inline]
    fn is_goal(&self, &(board, _): &(Board, u8)) -> bool {
        board == self.goal
    }
}
