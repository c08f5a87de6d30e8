//! Tables for partial goals, built in memory for the tiles that the goal places.
//!
//! Most moves towards such a goal are of other tiles, which an additive table does not count. So a
//! table here may count every move. If one such table holds all the goal's tiles, it is exact.
//! Otherwise the bound is the largest of a few such tables and of a sum of additive ones.
//!
//! A *placement* gives a cell to each of a table's tiles, and is numbered with those cells as its
//! digits. Its entry has two bits for each cell of the blank: the distance modulo 3, plus 1. That
//! is enough to update a distance from move to move, and to walk downhill to the goal.

mod generate;
mod selection;

pub(crate) use selection::{MOST_TABLES, Selection};

use super::geometry::Geometry;
use crate::{
    puzzle::{Move, Shape, ones},
    runtime::Arena,
};

/// The part of a partial goal that one table solves. Sets of cells are bit masks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Subgoal {
    pub shape: Shape,
    /// The goal cells of the table's tiles, which are numbered from 0 in reading order.
    pub homes: u32,
    /// The cells in which the blank may end.
    pub blanks: u32,
    /// Whether the table counts only the moves of its own tiles.
    pub is_additive: bool,
}

pub(crate) struct SubgoalTable {
    pub subgoal: Subgoal,
    /// For each placement, the low and the high bits of its two-bit codes, by the blank's cell.
    entries: Arena<[u32; 2]>,
}

impl Subgoal {
    fn tiles(self) -> usize {
        self.homes.count_ones() as usize
    }

    /// The factor by which the cell of `tile` is multiplied in a placement's number.
    pub fn stride(self, tile: usize) -> usize {
        self.shape.cells().pow(tile as u32)
    }

    /// The number of the placement in which every tile is in its goal cell.
    fn home(self) -> usize {
        ones(self.homes).enumerate().map(|(tile, cell)| cell * self.stride(tile)).sum()
    }

    /// The size of this subgoal's table. Building the table takes as much memory again.
    pub fn bytes(self) -> usize {
        self.stride(self.tiles()) * size_of::<[u32; 2]>()
    }
}

impl SubgoalTable {
    #[inline(always)]
    pub fn prefetch(&self, placement: usize) {
        crate::runtime::prefetch(self.entries.as_ptr().wrapping_add(placement));
    }

    /// The distance of a state, given the distance `near` of a state at most one move away.
    #[inline(always)]
    pub fn distance(&self, placement: usize, blank: usize, near: u8) -> u8 {
        // The three distances from `near - 1` up all differ modulo 3.
        let rise = (self.code(placement, blank) + 3 - near % 3) % 3;
        (near + rise).wrapping_sub(1)
    }

    /// The fewest counted moves from `placement` and `blank` to the goal, if any lead there. If the
    /// table counts every move, they are the alphabetically first such sequence.
    pub fn walk(&self, mut placement: usize, mut blank: usize) -> Option<Vec<Move>> {
        let Subgoal { shape, blanks, is_additive, .. } = self.subgoal;
        let (geometry, mut moves) = (Geometry::new(shape), Vec::new());
        let home = self.subgoal.home();
        let digit = |tile| placement / self.subgoal.stride(tile) % shape.cells();
        let mut cells: Vec<usize> = (0..self.subgoal.tiles()).map(digit).collect();
        loop {
            let region = match is_additive {
                true => geometry.region(cells.iter().map(|cell| 1 << cell).sum(), blank),
                false => 1 << blank,
            };
            if placement == home && region & blanks != 0 {
                return Some(moves);
            }
            let nearer = (self.code(placement, blank).checked_sub(1)? + 2) % 3 + 1;
            let steps = ones(region).flat_map(|to| shape.moves(to).iter().map(move |it| (to, it)));
            let mut states = steps.map(|(to, step)| {
                let from = to.wrapping_add_signed(shape.step(step));
                let tile = cells.iter().position(|&cell| cell == from);
                let stride = tile.map_or(0, |tile| self.subgoal.stride(tile));
                (placement + to * stride - from * stride, from, step, tile.map(|tile| (tile, to)))
            });
            let (next, from, step, moved) = states.find(|it| self.code(it.0, it.1) == nearer)?;
            drop(states);
            moved.into_iter().for_each(|(tile, to)| cells[tile] = to);
            (placement, blank) = (next, from);
            moves.push(step);
        }
    }

    /// A state's distance modulo 3, plus 1; or 0 if the state cannot reach the goal.
    #[inline(always)]
    fn code(&self, placement: usize, blank: usize) -> u8 {
        let [low, high] = self.entries[placement];
        (low >> blank & 1 | (high >> blank & 1) << 1) as u8
    }
}
