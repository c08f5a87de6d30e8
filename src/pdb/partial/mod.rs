//! Tables for partial goals, which are built in memory for the tiles that matter.
//!
//! Most moves towards such a goal are of tiles that do not matter, and an additive table counts none
//! of those. So a table here may count every move. Where one holds all the goal's tiles, it is the
//! answer. Otherwise the bound is the largest of a few such, and of a sum of additive ones.
//!
//! A *placement* gives a cell to each of a table's tiles, and is numbered with those cells as its
//! digits. Its entry has two bits for each cell of the blank: the distance modulo 3, plus 1. That is
//! enough to follow a distance from move to move, and to walk down it to the goal.

mod generate;
mod selection;

use std::io;

pub(crate) use selection::{MOST_TABLES, Selection};

use super::geometry::Geometry;
use crate::{
    puzzle::{Move, Shape, ones},
    runtime::Arena,
};

/// What one table is about. Sets of cells have one bit a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Subgoal {
    pub shape: Shape,
    /// Where its tiles belong. They are numbered from 0 in reading order.
    pub homes: u32,
    /// Where the blank may end.
    pub blanks: u32,
    /// Whether it counts only the moves of its own tiles.
    pub is_additive: bool,
}

pub(crate) struct Table {
    pub subgoal: Subgoal,
    /// The low bits and the high bits.
    entries: Arena<[u32; 2]>,
}

impl Subgoal {
    fn tiles(self) -> usize {
        self.homes.count_ones() as usize
    }

    /// What a tile's cell is multiplied by in a placement's number.
    pub fn stride(self, tile: usize) -> usize {
        self.shape.cells().pow(tile as u32)
    }

    pub fn placement(self, cells: impl Iterator<Item = usize>) -> usize {
        cells.enumerate().map(|(tile, cell)| cell * self.stride(tile)).sum()
    }

    /// The size of its table. Building that takes as much again.
    pub fn bytes(self) -> usize {
        self.stride(self.tiles()) * size_of::<[u32; 2]>()
    }
}

impl Table {
    pub fn build(subgoal: Subgoal, threads: usize) -> io::Result<Table> {
        Ok(Table { subgoal, entries: generate::generate(subgoal, threads)? })
    }

    #[inline(always)]
    pub fn prefetch(&self, placement: usize) {
        crate::runtime::prefetch(self.entries.as_ptr().wrapping_add(placement));
    }

    /// The distance of a state that is at most one move from another at the distance `near`.
    #[inline(always)]
    pub fn distance(&self, placement: usize, blank: usize, near: u8) -> u8 {
        // The three distances from `near - 1` up all differ modulo 3.
        let rise = (self.code(placement, blank) + 3 - near % 3) % 3;
        (near + rise).wrapping_sub(1)
    }

    /// The counted moves that bring the tiles home from these `cells`, if any do. Where every move
    /// counts, they are the alphabetically first.
    pub fn walk(&self, cells: &mut [usize], mut blank: usize) -> Option<Vec<Move>> {
        let Subgoal { shape, homes, blanks, is_additive } = self.subgoal;
        let (geometry, mut moves) = (Geometry::new(shape), Vec::new());
        let home = self.subgoal.placement(ones(homes));
        let mut placement = self.subgoal.placement(cells.iter().copied());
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

    /// It is 0 for a state that cannot reach the goal.
    #[inline(always)]
    fn code(&self, placement: usize, blank: usize) -> u8 {
        let [low, high] = self.entries[placement];
        (low >> blank & 1 | (high >> blank & 1) << 1) as u8
    }
}
