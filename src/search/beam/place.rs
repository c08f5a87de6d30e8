//! Placing tiles one at a time, as people do. This method cannot fail, and takes about five moves
//! for each step that a tile travels.

use super::region::Region;
use crate::puzzle::{Move, Shape};

impl Region {
    /// Places the first wrong tile of the top row, or both of its last two, in a region of at least
    /// three rows. Returns how many of the row's tiles need never move again.
    pub fn place_next(&mut self) -> usize {
        let (width, next) = (self.shape.width(), self.placed());
        if next + 1 < width {
            self.carry(next, next, |cell| cell == next);
        }
        if next + 2 < width {
            return next + 1;
        }
        self.place_last();
        width
    }

    /// Solves a 2x2 region, whose reachable boards form a single cycle.
    pub fn finish_ring(&mut self) {
        let after = |homes: [usize; 4], step| {
            let blank = homes.iter().position(|&home| home == self.blank_home)?;
            let mut homes = homes;
            homes.swap(blank, self.shape.neighbour(blank, step)?);
            Some(homes)
        };
        let start = [0, 1, 2, 3].map(|cell| self.home(cell));
        self.play(shortest_path(start, after, |homes| homes == [0, 1, 2, 3]));
    }

    /// Moves the tile whose goal is the top-row cell `home` towards `target`, until `is_there`
    /// holds for its cell. The blank never enters the cells before `home`.
    fn carry(&mut self, home: usize, target: usize, is_there: impl Fn(usize) -> bool) {
        let shape = self.shape;
        while let tile = self.find(home)
            && !is_there(tile)
        {
            let is_ahead = |cell| {
                shape.distance(cell, tile) == 1
                    && shape.distance(cell, target) < shape.distance(tile, target)
            };
            self.go_round(tile, home, is_ahead);
            self.play(towards(shape, self.blank(), tile));
        }
    }

    /// Takes the blank to the nearest cell that `is_wanted`, without moving the tile in the cell
    /// `tile` or the first `locked` tiles.
    fn go_round(&mut self, tile: usize, locked: usize, is_wanted: impl Fn(usize) -> bool) {
        let shape = self.shape;
        let open =
            |cell, step| shape.neighbour(cell, step).filter(|&it| it >= locked && it != tile);
        // Walking straight towards the tile first keeps the breadth-first search small.
        while let gap @ 3.. = shape.distance(self.blank(), tile)
            && let Some(step) = Move::ALL.into_iter().find(|&step| {
                open(self.blank(), step).is_some_and(|next| shape.distance(next, tile) < gap)
            })
        {
            self.slide(step);
        }
        self.play(shortest_path(self.blank(), open, is_wanted));
    }

    /// Places the top row's last tile, which can only enter together with the one before it. Both,
    /// and the blank, are brought into the 2x3 cells at the row's end, which are searched fully.
    fn place_last(&mut self) {
        let (shape, last) = (self.shape, self.shape.width() - 1);
        if self.home(last) == last {
            return;
        }
        let is_inside = |cell| matches!(shape.place(cell), (..3, column) if column + 1 >= last);
        self.carry(last, last + shape.width(), is_inside);
        let tile = self.find(last);
        self.go_round(tile, last, is_inside);

        let after = |(tiles, blank): ([usize; 2], usize), step| {
            let next = shape.neighbour(blank, step).filter(|&next| is_inside(next))?;
            Some((tiles.map(|cell| if cell == next { blank } else { cell }), next))
        };
        let start = ([last - 1, tile], self.blank());
        self.play(shortest_path(start, after, |(tiles, _)| tiles == [last - 1, last]));
    }

    pub fn play(&mut self, moves: impl IntoIterator<Item = Move>) {
        moves.into_iter().for_each(|step| self.slide(step));
    }
}

/// The move that takes the blank from the cell `from` to `to`, if they are adjacent.
fn towards(shape: Shape, from: usize, to: usize) -> Option<Move> {
    Move::ALL.into_iter().find(|&step| shape.neighbour(from, step) == Some(to))
}

/// Breadth-first search to a state that `is_wanted`, which must be among the first few dozen.
fn shortest_path<S: Copy + Eq>(
    start: S,
    after: impl Fn(S, Move) -> Option<S>,
    is_wanted: impl Fn(S) -> bool,
) -> Vec<Move> {
    // Each state reached, with its parent's index and the move from the parent.
    let (mut reached, mut at) = (Vec::with_capacity(32), 0);
    reached.push((start, None));
    while !is_wanted(reached[at].0) {
        for step in Move::ALL {
            let is_new = |next: &S| reached.iter().rev().all(|(known, _)| known != next);
            let next = after(reached[at].0, step).filter(is_new);
            reached.extend(next.map(|next| (next, Some((at, step)))));
        }
        at += 1;
    }
    let back = std::iter::successors(reached[at].1, |&(parent, _)| reached[parent].1);
    let mut moves: Vec<Move> = back.map(|(_, step)| step).collect();
    moves.reverse();
    moves
}
