//! Where the tiles should end up. Goals and puzzles hold either [`Board`]s or [`Grid`]s.

use std::fmt;

use super::{Board, BoardError, Grid, Move, PartialGoal, Shape};

/// A goal: one of three standard ones that fit any shape, a specific board, or a partial board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal<B = Grid> {
    /// The tiles in order, then the blank: `1 2 3/4 5 0`.
    #[default]
    Last,
    /// The blank, then the tiles in order: `0 1 2/3 4 5`.
    First,
    /// The tiles in a clockwise spiral from the top left, ending with the blank.
    Snail,
    /// Exactly this board.
    Board(B),
    /// Any board that matches in the cells that are not open. Only [`Puzzle::on_grid`] accepts it.
    Partial(PartialGoal),
}

impl<B: Clone + Into<Grid>> Goal<B> {
    /// This goal as a grid of `shape`. Fails if the goal is partial or has another shape.
    pub fn grid(&self, shape: Shape) -> Result<Grid, BoardError> {
        match self {
            Goal::Last => Ok(Grid::from_fn(shape, |cell| (cell + 1) % shape.cells())),
            Goal::First => Ok(Grid::from_fn(shape, |cell| cell)),
            Goal::Snail => Ok(snail(shape)),
            Goal::Board(goal) => match goal.clone().into() {
                goal if goal.shape() == shape => Ok(goal),
                goal => Err(BoardError::GoalShape { board: shape, goal: goal.shape() }),
            },
            Goal::Partial(_) => Err(BoardError::NotWhole),
        }
    }
}

impl Goal<Board> {
    /// This goal as a board of `shape`. Fails if the goal is partial or has another shape.
    pub fn board(self, shape: Shape) -> Result<Board, BoardError> {
        Board::try_from(&self.grid(shape)?)
    }
}

impl Goal {
    /// The goal with `cells` in reading order, where `None` is an open cell that may hold anything.
    /// A single open cell leaves no choice, and so gives a [`Goal::Board`].
    pub fn with_open_cells(shape: Shape, cells: &[Option<u32>]) -> Result<Goal, BoardError> {
        let open = || (0..cells.len()).filter(|&cell| cells[cell].is_none());
        let is_partial = open().nth(1).is_some();
        if is_partial && shape.cells() > PartialGoal::MAX_CELLS {
            return Err(BoardError::PartialTooLarge(shape));
        }
        let mut unplaced = (0..shape.cells() as u32).filter(|&tile| !cells.contains(&Some(tile)));
        let tiles = cells.iter().map(|cell| cell.or_else(|| unplaced.next()).unwrap_or_default());
        // A partial goal need not place every tile, so its errors do not name a missing one.
        let grid = Grid::new(shape, &tiles.collect::<Vec<_>>()).map_err(|error| match error {
            BoardError::Duplicate { tile, .. } if is_partial => BoardError::PlacedTwice(tile),
            BoardError::OutOfRange { tile, .. } if is_partial => {
                BoardError::NoSuchTile(shape, tile)
            }
            error => error,
        })?;
        Ok(match is_partial {
            true => Goal::Partial(PartialGoal::new(&grid, open().map(|cell| 1 << cell).sum())),
            false => Goal::Board(grid),
        })
    }

    /// The standard goals and their names.
    pub const STANDARD: [(&str, Goal); 3] =
        [("last", Goal::Last), ("first", Goal::First), ("snail", Goal::Snail)];

    /// The goal's own shape. The standard ones have none.
    pub fn shape(&self) -> Option<Shape> {
        match self {
            Goal::Last | Goal::First | Goal::Snail => None,
            Goal::Board(grid) => Some(grid.shape()),
            Goal::Partial(partial) => Some(partial.shape()),
        }
    }

    /// Whether two goals are equal. A standard goal equals the board that it stands for.
    pub(crate) fn agrees_with(&self, other: &Goal) -> bool {
        match (self, other) {
            (Goal::Board(grid), goal) | (goal, Goal::Board(grid)) => {
                goal.grid(grid.shape()).as_ref() == Ok(grid)
            }
            _ => self == other,
        }
    }

    /// The name of the standard goal that `grid` is, if it is one.
    pub fn name_of(grid: &Grid) -> Option<&'static str> {
        let is_it = |(_, goal): &(_, Goal)| goal.grid(grid.shape()).as_ref() == Ok(grid);
        Goal::STANDARD.into_iter().find(is_it).map(|(name, _)| name)
    }
}

/// Writes a standard goal's name, or the cells of any other.
impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Goal::Board(grid) => grid.fmt(f),
            Goal::Partial(partial) => partial.fmt(f),
            _ => f.pad(Goal::STANDARD.iter().find(|(_, it)| it == self).map_or("", |it| it.0)),
        }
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
pub struct Puzzle<B = Grid> {
    board: B,
    goal: B,
    /// A bit mask of a partial goal's open cells, where `goal` holds arbitrary tiles. Otherwise 0.
    open: u32,
}

impl<B: Clone + Into<Grid>> Puzzle<B> {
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
        Ok(Puzzle { board, goal: goal.board(board.shape())?, open: 0 })
    }

    /// The board to be reached.
    pub fn goal(&self) -> Board {
        self.goal
    }
}

impl Puzzle {
    /// The puzzle of moving from `grid` to `goal`, which may be partial.
    pub fn on_grid(grid: Grid, goal: &Goal) -> Result<Puzzle, BoardError> {
        let Goal::Partial(partial) = goal else {
            return Ok(Puzzle { goal: goal.grid(grid.shape())?, board: grid, open: 0 });
        };
        if partial.shape() != grid.shape() {
            return Err(BoardError::GoalShape { board: grid.shape(), goal: partial.shape() });
        }
        Ok(Puzzle { goal: partial.completed_for(&grid), board: grid, open: partial.open_cells() })
    }

    /// The goal, if it is a partial one.
    pub fn partial(&self) -> Option<PartialGoal> {
        (self.open != 0).then(|| PartialGoal::new(&self.goal, self.open))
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
        self.partial().map_or_else(|| *grid == self.goal, |partial| partial.is_met_by(grid))
    }

    /// Whether `moves` are legal, and end on a board that meets the goal.
    pub fn is_solved_by(&self, moves: &[Move]) -> bool {
        self.board.replay(moves).is_ok_and(|end| self.is_goal(&end))
    }

    /// The puzzle of moving from `board` to exactly `goal`. The two must have the same shape.
    pub(crate) fn between(board: Grid, goal: Grid) -> Puzzle {
        Puzzle { board, goal, open: 0 }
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
        (self.open == 0).then_some(Puzzle { board, goal, open: 0 }).ok_or(BoardError::NotWhole)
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
