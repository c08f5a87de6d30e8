//! Where the tiles should end up. Goals and puzzles hold either [`Board`]s or [`Grid`]s.

use super::{Board, BoardError, Grid, Move, Shape};

/// A goal: one of the three standard ones, which fit any shape, or any board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal<B = Board> {
    /// The tiles in order, then the blank.
    #[default]
    Last,
    /// The blank, then the tiles in order.
    First,
    /// The tiles in a clockwise spiral from the top left, ending with the blank.
    Snail,
    /// This very board.
    Board(B),
}

impl<B: Clone + Into<Grid>> Goal<B> {
    /// The goal for grids of `shape`.
    pub fn grid(&self, shape: Shape) -> Result<Grid, BoardError> {
        match self {
            Goal::Last => Ok(Grid::from_fn(shape, |cell| (cell + 1) % shape.cells())),
            Goal::First => Ok(Grid::from_fn(shape, |cell| cell)),
            Goal::Snail => Ok(snail(shape)),
            Goal::Board(goal) => match goal.clone().into() {
                goal if goal.shape() == shape => Ok(goal),
                goal => Err(BoardError::GoalShape { board: shape, goal: goal.shape() }),
            },
        }
    }
}

impl Goal {
    /// The goal for boards of `shape`.
    pub fn board(self, shape: Shape) -> Result<Board, BoardError> {
        Board::try_from(&self.grid(shape)?)
    }
}

impl Goal<Grid> {
    /// The standard goals and their names.
    pub const STANDARD: [(&str, Goal<Grid>); 3] =
        [("last", Goal::Last), ("first", Goal::First), ("snail", Goal::Snail)];

    /// Whether two goals are the same, for the shape of whichever is a board.
    pub(crate) fn agrees_with(&self, other: &Goal<Grid>) -> bool {
        match (self, other) {
            (Goal::Board(grid), goal) | (goal, Goal::Board(grid)) => {
                goal.grid(grid.shape()).as_ref() == Ok(grid)
            }
            _ => self == other,
        }
    }

    /// The name of the standard goal that `grid` is, if it is one.
    pub fn name_of(grid: &Grid) -> Option<&'static str> {
        let is_it = |(_, goal): &(_, Goal<Grid>)| goal.grid(grid.shape()).as_ref() == Ok(grid);
        Goal::STANDARD.into_iter().find(is_it).map(|(name, _)| name)
    }
}

fn snail(shape: Shape) -> Grid {
    let mut tiles = vec![0; shape.cells()];
    let (mut cell, mut last) = (0, 0);
    for heading in [Move::Right, Move::Down, Move::Left, Move::Up].into_iter().cycle() {
        while let Some(next) = shape.neighbour(cell, heading).filter(|&next| tiles[next] == 0) {
            last += 1;
            tiles[cell] = last;
            cell = next;
        }
        if last + 1 == shape.cells() {
            break;
        }
    }
    Grid::from_fn(shape, |cell| tiles[cell])
}

/// A board and a goal of the same shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Puzzle<B = Board> {
    board: B,
    goal: B,
}

impl<B: Clone + Into<Grid>> Puzzle<B> {
    /// The start.
    pub fn board(&self) -> B {
        self.board.clone()
    }

    /// The goal.
    pub fn goal(&self) -> B {
        self.goal.clone()
    }

    /// Whether the board can reach the goal.
    pub fn is_solvable(&self) -> bool {
        self.board().into().can_reach(&self.goal().into())
    }
}

impl Puzzle {
    /// The task of taking `board` to `goal`.
    pub fn new(board: Board, goal: Goal) -> Result<Puzzle, BoardError> {
        Ok(Puzzle { board, goal: goal.board(board.shape())? })
    }
}

impl Puzzle<Grid> {
    /// The task of taking `grid` to `goal`.
    pub fn on_grid(grid: Grid, goal: &Goal<Grid>) -> Result<Puzzle<Grid>, BoardError> {
        Ok(Puzzle { goal: goal.grid(grid.shape())?, board: grid })
    }

    /// The shape of the board and of the goal.
    pub fn shape(&self) -> Shape {
        self.board.shape()
    }

    /// The task of taking the goal to the board.
    pub(crate) fn reversed(&self) -> Puzzle<Grid> {
        Puzzle { board: self.goal(), goal: self.board() }
    }

    /// The same puzzle on boards, if it has at most 16 cells.
    pub fn packed(&self) -> Result<Puzzle, BoardError> {
        Ok(Puzzle { board: (&self.board).try_into()?, goal: (&self.goal).try_into()? })
    }
}

/// The board with the usual goal, [`Goal::Last`].
impl From<Board> for Puzzle {
    fn from(board: Board) -> Puzzle {
        Puzzle::new(board, Goal::Last).expect("standard goals fit every shape")
    }
}

/// The grid with the usual goal.
impl From<Grid> for Puzzle<Grid> {
    fn from(grid: Grid) -> Puzzle<Grid> {
        Puzzle::on_grid(grid, &Goal::Last).expect("standard goals fit every shape")
    }
}

/// The board with the usual goal.
impl From<Board> for Puzzle<Grid> {
    fn from(board: Board) -> Puzzle<Grid> {
        Grid::from(board).into()
    }
}

impl From<Puzzle> for Puzzle<Grid> {
    fn from(Puzzle { board, goal }: Puzzle) -> Puzzle<Grid> {
        Puzzle { board: board.into(), goal: goal.into() }
    }
}
