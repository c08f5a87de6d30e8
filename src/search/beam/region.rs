//! The *region*: the part of a board that is still to be solved, with the moves made so far.
//!
//! A tile is named by its goal cell, or *home*, so every goal looks the same. A symmetry makes the
//! next line to be solved the region's top row, and that row is cut off once it is solved.

use crate::puzzle::{Move, Puzzle, Shape, Symmetry};

#[derive(Clone)]
pub(super) struct Region {
    pub shape: Shape,
    /// The goal cell of the tile, or the blank, in each cell.
    homes: Vec<u16>,
    /// The inverse of `homes`: the current cell of the tile that belongs in each cell.
    cells: Vec<u16>,
    pub blank_home: usize,
    /// The direction on the puzzle's board for each direction in the region.
    directions: [Move; 4],
    /// The moves made so far, as directions on the puzzle's board.
    pub moves: Vec<Move>,
}

impl Region {
    pub fn new(puzzle: &Puzzle) -> Region {
        let goal_cells = puzzle.completed_goal().homes();
        let homes: Vec<u16> = puzzle.board().tiles().map(|tile| goal_cells[tile] as u16).collect();
        Region {
            shape: puzzle.shape(),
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
        self.cells.swap(self.homes[from].into(), self.blank_home);
        self.homes.swap(from, to);
        let step = self.directions[step as usize];
        if self.moves.pop_if(|last| *last == step.opposite()).is_none() {
            self.moves.push(step);
        }
    }

    /// Applies the symmetry that puts on top the short side further from the blank's goal cell,
    /// with the blank in the left half.
    pub fn reorient(&mut self) {
        let transpose = self.shape.width() > self.shape.height();
        let upright = Symmetry::new(self.shape, transpose, false, false);
        let (shape, place) = (upright.shape(), |cell| upright.shape().place(upright.cell(cell)));
        let flip_rows = 2 * place(self.blank_home).0 + 1 < shape.height();
        let flip_columns = 2 * place(self.blank()).1 >= shape.width();
        let symmetry = Symmetry::new(self.shape, transpose, flip_rows, flip_columns);

        let mut homes = self.homes.clone();
        for cell in 0..shape.cells() {
            homes[symmetry.cell(cell)] = symmetry.cell(self.home(cell)) as u16;
        }
        for (step, original) in Move::ALL.into_iter().zip(self.directions) {
            self.directions[symmetry.direction(step) as usize] = original;
        }
        (self.shape, self.blank_home) = (shape, symmetry.cell(self.blank_home));
        (self.cells, self.homes) = (inverse(&homes), homes);
    }

    /// Removes the top row, which must be solved. The region must have at least three rows.
    pub fn drop_row(&mut self) {
        let width = self.shape.width();
        self.shape = Shape::new(width, self.shape.height() - 1).expect("two rows are left");
        self.homes = self.homes[width..].iter().map(|home| home - width as u16).collect();
        (self.cells, self.blank_home) = (inverse(&self.homes), self.blank_home - width);
    }
}

fn inverse(permutation: &[u16]) -> Vec<u16> {
    let mut inverse = vec![0; permutation.len()];
    (0..).zip(permutation).for_each(|(from, &to)| inverse[usize::from(to)] = from);
    inverse
}
