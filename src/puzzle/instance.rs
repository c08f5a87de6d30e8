//! A puzzle: one board, and the goal that it is to reach.

use super::{Board, BoardError, BoardForm, Goal, Grid, Move, PartialGoal, Shape};

/// A board and a goal of the same shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Puzzle<B: BoardForm = Grid> {
    board: B,
    /// The goal. A partial one has its open cells filled, so that the board can reach it if it can
    /// meet the goal at all.
    goal: B,
    partial: Option<B::Partial>,
}

impl<B: BoardForm> Puzzle<B> {
    /// The starting board.
    pub fn board(&self) -> B {
        self.board.clone()
    }

    /// Whether the board can reach the goal.
    pub fn is_solvable(&self) -> bool {
        self.board().into().can_reach(&self.goal.clone().into())
    }
}

impl Puzzle<Board> {
    /// The puzzle of moving from `board` to `goal`.
    pub fn new(board: Board, goal: Goal<Board>) -> Result<Puzzle<Board>, BoardError> {
        Ok(Puzzle { board, goal: goal.board(board.shape())?, partial: None })
    }

    /// The board to be reached.
    pub fn goal(&self) -> Board {
        self.goal
    }
}

impl Puzzle {
    /// The puzzle of moving from `grid` to `goal`, which may be partial.
    pub fn on_grid(grid: Grid, goal: &Goal) -> Result<Puzzle, BoardError> {
        Ok(match goal.on(grid.shape())? {
            Goal::Partial(partial) => {
                Puzzle { goal: partial.completed_for(&grid), board: grid, partial: Some(partial) }
            }
            Goal::Board(goal) => Puzzle::between(grid, goal),
            _ => unreachable!("a goal on a shape has its cells"),
        })
    }

    /// The goal, if it is a partial one.
    pub fn partial(&self) -> Option<PartialGoal> {
        self.partial.clone()
    }

    /// Each tile's goal cell, indexed by tile. A tile that may end in any open cell has `None`.
    pub(crate) fn homes(&self) -> Vec<Option<usize>> {
        match &self.partial {
            Some(partial) => (0..self.shape().cells()).map(|tile| partial.home(tile)).collect(),
            None => self.goal.homes().into_iter().map(Some).collect(),
        }
    }

    /// The goal, whether it is a board or a partial one.
    pub fn goal(&self) -> Goal {
        self.partial().map_or_else(|| Goal::Board(self.goal.clone()), Goal::Partial)
    }

    /// The goal as a board. A partial goal is completed to one that the start can reach.
    pub(crate) fn completed_goal(&self) -> Grid {
        self.goal.clone()
    }

    /// Whether `grid` meets the goal.
    pub fn is_goal(&self, grid: &Grid) -> bool {
        self.partial.as_ref().map_or_else(|| *grid == self.goal, |partial| partial.is_met_by(grid))
    }

    /// Whether `moves` are legal, and end on a board that meets the goal.
    pub fn is_solved_by(&self, moves: &[Move]) -> bool {
        self.board.replay(moves).is_ok_and(|end| self.is_goal(&end))
    }

    /// The puzzle of moving from `board` to exactly `goal`. The two must have the same shape.
    pub(crate) fn between(board: Grid, goal: Grid) -> Puzzle {
        Puzzle { board, goal, partial: None }
    }

    /// The shape of the board and of the goal.
    pub fn shape(&self) -> Shape {
        self.board.shape()
    }

    /// This puzzle with its start and its goal swapped.
    pub(crate) fn reversed(&self) -> Puzzle {
        Puzzle::between(self.goal.clone(), self.board())
    }

    /// Converts to packed [`Board`]s. Fails above 16 cells, or if the goal is partial.
    pub fn packed(&self) -> Result<Puzzle<Board>, BoardError> {
        let (board, goal) = ((&self.board).try_into()?, (&self.goal).try_into()?);
        self.partial
            .is_none()
            .then_some(Puzzle { board, goal, partial: None })
            .ok_or(BoardError::NotWhole)
    }
}

/// The puzzle of moving from the board to the default goal, [`Goal::Last`].
impl From<Board> for Puzzle<Board> {
    fn from(board: Board) -> Puzzle<Board> {
        Puzzle::new(board, Goal::Last).expect("standard goals fit every shape")
    }
}

/// The puzzle of moving from the grid to the default goal, [`Goal::Last`].
impl From<Grid> for Puzzle {
    fn from(grid: Grid) -> Puzzle {
        Puzzle::on_grid(grid, &Goal::Last).expect("standard goals fit every shape")
    }
}

/// The puzzle of moving from the board, as a [`Grid`], to the default goal, [`Goal::Last`].
impl From<Board> for Puzzle {
    fn from(board: Board) -> Puzzle {
        Grid::from(board).into()
    }
}

impl From<Puzzle<Board>> for Puzzle {
    fn from(puzzle: Puzzle<Board>) -> Puzzle {
        Puzzle::between(puzzle.board.into(), puzzle.goal.into())
    }
}
