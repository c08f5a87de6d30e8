//! Listing every board at each distance, by breadth-first search from the goal.

use std::{collections::HashSet, mem::take};

use super::run::fingerprint;
use crate::puzzle::{Grid, Move};

/// How many boards [`Layers::grow`] expands at a time: about a millisecond's worth.
const EXPANDED_AT_ONCE: usize = 2000;
/// The most bytes that a board takes in a list, and in a set, while that is being doubled.
const LISTED_BYTES: usize = 8;
const SEEN_BYTES: usize = 32;

/// The boards at each distance from a goal, as far as they have been listed.
pub(super) struct Layers {
    goal: Grid,
    /// For each distance, each board as its parent's place in the layer before, above two bits for
    /// the move from there. The last layer is still being filled.
    layers: Vec<Vec<u32>>,
    /// How many boards of the last whole layer have been expanded.
    expanded: usize,
    /// The fingerprints of the last three layers. A move leads only to the layer before or after.
    seen: [HashSet<u64>; 3],
}

impl Layers {
    pub fn new(goal: &Grid) -> Layers {
        let seen = [HashSet::new(), HashSet::from([fingerprint(goal)]), HashSet::new()];
        Layers { goal: goal.clone(), layers: vec![vec![0], Vec::new()], expanded: 0, seen }
    }

    /// The number of boards at `distance`, once they are all listed.
    pub fn count(&self, distance: usize) -> Option<usize> {
        self.layers[..self.layers.len() - 1].get(distance).map(Vec::len)
    }

    /// The moves from the goal to board `number` of those at `distance`.
    pub fn moves_to(&self, distance: usize, mut number: usize) -> Vec<Move> {
        let mut moves = vec![Move::ALL[0]; distance];
        for (step, layer) in moves.iter_mut().zip(&self.layers[1..]).rev() {
            *step = Move::from_bits(layer[number] as usize);
            number = layer[number] as usize >> 2;
        }
        moves
    }

    /// The memory that the layers will take after the next [`Layers::grow`].
    pub fn bytes(&self) -> usize {
        let listed: usize = self.layers.iter().map(Vec::len).sum();
        let seen: usize = self.seen.iter().map(HashSet::len).sum();
        let coming = 4 * EXPANDED_AT_ONCE;
        (listed + coming) * LISTED_BYTES + (seen + coming) * SEEN_BYTES
    }

    /// Lists some more boards.
    pub fn grow(&mut self) {
        let distance = self.layers.len() - 2;
        let parents = self.layers[distance].len();
        let end = parents.min(self.expanded + EXPANDED_AT_ONCE);
        for parent in self.expanded..end {
            let moves = self.moves_to(distance, parent);
            let mut board = self.goal.replay(&moves).expect("the listed moves are legal");
            for step in board.moves().iter() {
                board.slide(step);
                let child = fingerprint(&board);
                if !self.seen[0].contains(&child) && self.seen[2].insert(child) {
                    self.layers[distance + 1].push((parent as u32) << 2 | step as u32);
                }
                board.slide(step.opposite());
            }
        }
        self.expanded = end;
        if end == parents {
            let [_, whole, newest] = take(&mut self.seen);
            (self.seen, self.expanded) = ([whole, newest, HashSet::new()], 0);
            self.layers.push(Vec::new());
        }
    }
}
