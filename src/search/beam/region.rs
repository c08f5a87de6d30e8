//! The *region*: the part of a board that is still to be solved, with the moves made so far.
//!
//! A tile is named by its goal cell, or *home*, so every goal looks the same. A symmetry makes the
//! next line to be solved the region's top row, and that row is cut off once it is solved.
//!
//! An *open* tile is one that a partial goal does not place. It is given an open cell as its home,
//! which it may later exchange for a more convenient one.

use crate::puzzle::{Move, PartialGoal, Puzzle, Shape, Symmetry};

#[derive(Clone)]
pub(super) struct Region {
    pub shape: Shape,
    /// The goal cell of the tile, or the blank, in each cell.
    homes: Vec<u16>,
    /// The inverse of `homes`: the current cell of the tile that belongs in each cell.
    cells: Vec<u16>,
    pub blank_home: usize,
    /// Whether the goal leaves each cell open.
    is_open: Vec<bool>,
    /// How many cells that are not open lack their tile, or their blank.
    wrong_cells: usize,
    /// Whether the goal has been met. Later moves are left out of `moves`.
    pub is_solved: bool,
    /// The direction on the puzzle's board for each direction in the region.
    directions: [Move; 4],
    /// The moves made so far, as directions on the puzzle's board.
    pub moves: Vec<Move>,
}

impl Region {
    pub fn new(puzzle: &Puzzle) -> Region {
        let goal_cells = puzzle.completed_goal().homes();
        let homes: Vec<u16> = puzzle.board().tiles().map(|tile| goal_cells[tile] as u16).collect();
        let mut is_open = vec![false; homes.len()];
        puzzle.partial().iter().flat_map(PartialGoal::open_cells).for_each(|it| is_open[it] = true);
        let is_wrong = |&cell: &usize| !is_open[cell] && usize::from(homes[cell]) != cell;
        let wrong_cells = (0..homes.len()).filter(is_wrong).count();
        Region {
            shape: puzzle.shape(),
            is_open,
            wrong_cells,
            is_solved: wrong_cells == 0,
            cells: inverse(&homes),
            homes,
            blank_home: goal_cells[0],
            directions: Move::ALL,
            moves: Vec::new(),
        }
    }

    /// The goal cell of the tile in `cell`.
    pub fn home(&self, cell: usize) -> usize {
        self.homes[cell].into()
    }

    /// The current cell of the tile whose goal cell is `home`.
    pub fn find(&self, home: usize) -> usize {
        self.cells[home].into()
    }

    pub fn blank(&self) -> usize {
        self.find(self.blank_home)
    }

    /// Whether the goal leaves `cell` open, so that the tile with that home may end anywhere.
    pub fn is_open(&self, cell: usize) -> bool {
        self.is_open[cell]
    }

    /// Whether `cell` now holds an open tile.
    pub fn has_open_tile(&self, cell: usize) -> bool {
        self.is_open[self.home(cell)] && cell != self.blank()
    }

    /// The cells whose tiles belong elsewhere.
    pub fn misplaced(&self) -> impl Iterator<Item = usize> {
        (0..self.shape.cells()).filter(|&cell| self.home(cell) != cell && cell != self.blank())
    }

    pub fn manhattan(&self) -> usize {
        self.misplaced().map(|cell| self.shape.distance(cell, self.home(cell))).sum()
    }

    /// How many tiles of the top row are in place, counting from the left to the first that is not.
    pub fn placed(&self) -> usize {
        (0..self.shape.width()).take_while(|&cell| self.home(cell) == cell).count()
    }

    /// Makes the legal move `step`. If it undoes the previous move, both are left out of `moves`.
    pub fn slide(&mut self, step: Move) {
        let to = self.blank();
        let from = to.wrapping_add_signed(self.shape.step(step));
        let wrong = |region: &Region| {
            let is_wrong = |cell: usize| !region.is_open[cell] && region.home(cell) != cell;
            usize::from(is_wrong(from)) + usize::from(is_wrong(to))
        };
        self.wrong_cells -= wrong(self);
        self.exchange_homes((from, to));
        self.wrong_cells += wrong(self);
        let step = self.directions[step as usize];
        if !self.is_solved && self.moves.pop_if(|last| *last == step.opposite()).is_none() {
            self.moves.push(step);
        }
        self.is_solved |= self.wrong_cells == 0;
    }

    /// Exchanges the homes that two cells hold. Between two tiles, that flips the region's parity.
    pub fn exchange_homes(&mut self, (one, other): (usize, usize)) {
        self.cells.swap(self.homes[one].into(), self.homes[other].into());
        self.homes.swap(one, other);
    }

    /// The symmetry that puts on top the side to be solved next, with the blank in the left half.
    ///
    /// A side that is solved already comes first, and then the one of which the goal places the most.
    /// Among equals it is the short side further from the blank's goal cell.
    fn next_side(&self) -> Symmetry {
        let is_wide = self.shape.width() > self.shape.height();
        let sides = [is_wide, !is_wide].into_iter().flat_map(|transpose| {
            let upright = Symmetry::new(self.shape, transpose, false, false);
            let (shape, place) = (upright.shape(), |at| upright.shape().place(upright.cell(at)));
            let is_high = 2 * place(self.blank_home).0 + 1 < shape.height();
            let flip_columns = 2 * place(self.blank()).1 >= shape.width();
            [is_high, !is_high].map(|flip| Symmetry::new(self.shape, transpose, flip, flip_columns))
        });
        let top_row = |side: Symmetry| (0..side.shape().width()).map(move |it| side.source(it));
        let can_be_dropped = |&side: &Symmetry| {
            side.shape().height() > 2 && top_row(side).all(|cell| cell != self.blank_home)
        };
        let order = |&side: &Symmetry| {
            let is_unsolved = top_row(side).any(|cell| self.home(cell) != cell);
            let open = top_row(side).filter(|&cell| self.is_open[cell]).count();
            (is_unsolved, open * Shape::MAX_SIDE / side.shape().width())
        };
        sides.filter(can_be_dropped).min_by_key(order).expect("the region is larger than 2x2")
    }

    /// Turns the region so that its top row is the side to be solved next. It must be larger than 2x2.
    pub fn reorient(&mut self) {
        let symmetry = self.next_side();
        let (shape, mut homes, mut is_open) =
            (symmetry.shape(), self.homes.clone(), self.is_open.clone());
        for cell in 0..shape.cells() {
            homes[symmetry.cell(cell)] = symmetry.cell(self.home(cell)) as u16;
            is_open[symmetry.cell(cell)] = self.is_open[cell];
        }
        for (step, original) in Move::ALL.into_iter().zip(self.directions) {
            self.directions[symmetry.direction(step) as usize] = original;
        }
        (self.shape, self.blank_home) = (shape, symmetry.cell(self.blank_home));
        (self.cells, self.homes, self.is_open) = (inverse(&homes), homes, is_open);
    }

    /// Removes the top row, which must be solved. The region must have at least three rows.
    pub fn drop_row(&mut self) {
        let width = self.shape.width();
        self.shape = Shape::new(width, self.shape.height() - 1).expect("two rows are left");
        self.is_open.drain(..width);
        self.homes = self.homes[width..].iter().map(|home| home - width as u16).collect();
        (self.cells, self.blank_home) = (inverse(&self.homes), self.blank_home - width);
    }
}

fn inverse(permutation: &[u16]) -> Vec<u16> {
    let mut inverse = vec![0; permutation.len()];
    (0..).zip(permutation).for_each(|(from, &to)| inverse[usize::from(to)] = from);
    inverse
}
