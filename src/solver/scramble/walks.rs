//! Drawing uniformly among the walks of one length from the goal that never undo a move.
//!
//! A walk that picks each step at random is not uniform, since a step towards an edge leaves fewer
//! ways to go on. So the walks are counted, and one is picked by its number.

use rand::{Rng, RngExt};

use crate::puzzle::{Grid, Move, Shape};

pub(super) struct Walks {
    shape: Shape,
    /// The cell of the goal's blank, where every walk starts.
    start: usize,
    /// For each length from 1, each cell and each first move, the number of walks. A count that does
    /// not fit stays at `u64::MAX`.
    counts: Vec<Vec<[u64; 4]>>,
}

impl Walks {
    /// Counts the walks of up to `longest` moves from `goal`.
    pub fn new(goal: &Grid, longest: usize) -> Walks {
        let mut walks = Walks { shape: goal.shape(), start: goal.blank(), counts: Vec::new() };
        let neighbours = |cell| Move::ALL.map(|step| (step, goal.shape().neighbour(cell, step)));
        let neighbours: Vec<_> = (0..goal.shape().cells()).map(neighbours).collect();
        for rest in 0..longest {
            let count = |(step, next): (Move, Option<usize>)| {
                next.map_or(0, |next| walks.count_from(next, Some(step), rest))
            };
            walks.counts.push(neighbours.iter().map(|moves| moves.map(count)).collect());
        }
        walks
    }

    /// The memory that [`Walks::new`] takes.
    pub fn bytes(shape: Shape, longest: usize) -> usize {
        (longest + 3) * shape.cells() * size_of::<[u64; 4]>()
    }

    /// How many walks have `length` moves.
    pub fn count(&self, length: usize) -> u64 {
        self.count_from(self.start, None, length)
    }

    /// A uniformly random walk of `length` moves. Their [`Walks::count`] must be under `u64::MAX`.
    pub fn draw(&self, length: usize, rng: &mut impl Rng) -> Vec<Move> {
        let mut number = rng.random_range(0..self.count(length));
        let (mut cell, mut walk) = (self.start, Vec::with_capacity(length));
        for counts in self.counts[..length].iter().rev() {
            for step in onward(walk.last().copied()) {
                let count = counts[cell][step as usize];
                if number < count {
                    cell = cell.wrapping_add_signed(self.shape.step(step));
                    walk.push(step);
                    break;
                }
                number -= count;
            }
        }
        walk
    }

    /// The number of walks of `length` moves from `cell`, after the move `last`.
    fn count_from(&self, cell: usize, last: Option<Move>, length: usize) -> u64 {
        let Some(at) = length.checked_sub(1) else { return 1 };
        onward(last).map(|step| self.counts[at][cell][step as usize]).fold(0, u64::saturating_add)
    }
}

/// The moves that do not undo `last`.
fn onward(last: Option<Move>) -> impl Iterator<Item = Move> {
    Move::ALL.into_iter().filter(move |step| Some(step.opposite()) != last)
}
