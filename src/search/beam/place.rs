//! Placing tiles one at a time, as people do. This method cannot fail, and takes about five moves
//! for each step that a tile travels.

use super::region::Region;
use crate::puzzle::Move;

impl Region {
    /// Places the first wrong tile of the top row, or both of its last two, in a region of at least
    /// three rows. Returns how many of the row's tiles need never move again.
    pub fn place_next(&mut self) -> usize {
        let (width, mut next) = (self.shape.width(), self.placed());
        while next < width {
            self.adopt_nearest(next);
            if self.home(next) != next {
                break;
            }
            next += 1;
        }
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
        let homes = [1, 2, 3].map(|offset| (self.blank_home + offset) % 4);
        self.search(homes, |_| true, |cells, _| cells == homes);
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
            let blank = self.blank();
            self.play(Move::ALL.into_iter().find(|&it| shape.neighbour(blank, it) == Some(tile)));
        }
    }

    /// Takes the blank to the nearest cell that `is_wanted`, without moving the tile in the cell
    /// `tile` or the first `locked` tiles.
    fn go_round(&mut self, tile: usize, locked: usize, is_wanted: impl Fn(usize) -> bool) {
        let shape = self.shape;
        let is_open = |cell| cell >= locked && cell != tile;
        // Walking straight towards the tile first keeps the breadth-first search small.
        while let gap @ 3.. = shape.distance(self.blank(), tile)
            && let Some(step) = Move::ALL.into_iter().find(|&step| {
                let next = shape.neighbour(self.blank(), step);
                next.is_some_and(|next| is_open(next) && shape.distance(next, tile) < gap)
            })
        {
            self.slide(step);
        }
        self.search([], is_open, |_, blank| is_wanted(blank));
    }

    /// Places the top row's last tile, which can only enter together with the one before it. Both,
    /// and the blank, are brought into the 2x3 cells at the row's end, which are searched fully.
    fn place_last(&mut self) {
        let (shape, last) = (self.shape, self.shape.width() - 1);
        self.adopt_nearest(last);
        if self.home(last) == last {
            return;
        }
        let is_inside = |cell| matches!(shape.place(cell), (..3, column) if column + 1 >= last);
        self.carry(last, last + shape.width(), is_inside);
        self.go_round(self.find(last), last, is_inside);
        self.search([last - 1, last], is_inside, |cells, _| cells == [last - 1, last]);
    }

    /// Plays the fewest moves after which `is_wanted` holds for the cells of the tiles `homes` and
    /// of the blank, which enters only cells that are open. The search is breadth first, and a
    /// wanted state must be among the first few dozen.
    fn search<const N: usize>(
        &mut self,
        homes: [usize; N],
        is_open: impl Fn(usize) -> bool,
        is_wanted: impl Fn([usize; N], usize) -> bool,
    ) {
        // Each state reached, with its parent's index and the move from the parent.
        let (mut reached, mut at) = (Vec::with_capacity(32), 0);
        reached.push(((homes.map(|home| self.find(home)), self.blank()), None));
        while let ((cells, blank), _) = reached[at]
            && !is_wanted(cells, blank)
        {
            for step in Move::ALL {
                let Some(next) = self.shape.neighbour(blank, step) else { continue };
                let state = (cells.map(|cell| if cell == next { blank } else { cell }), next);
                if is_open(next) && reached.iter().rev().all(|(known, _)| *known != state) {
                    reached.push((state, Some((at, step))));
                }
            }
            at += 1;
        }
        let back = std::iter::successors(reached[at].1, |&(parent, _)| reached[parent].1);
        let moves: Vec<Move> = back.map(|(_, step)| step).collect();
        self.play(moves.into_iter().rev());
    }

    pub fn play(&mut self, moves: impl IntoIterator<Item = Move>) {
        moves.into_iter().for_each(|step| self.slide(step));
    }
}
