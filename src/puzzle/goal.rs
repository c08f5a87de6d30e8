//! Where the tiles should end up. Goals and puzzles hold either [`Board`]s or [`Grid`]s.

use std::{collections::HashSet, convert::Infallible, fmt};

use super::{Board, BoardError, Grid, Move, PartialGoal, Shape};

/// The two forms of a board, [`Board`] and [`Grid`], either of which a goal or a puzzle can hold.
pub trait BoardForm: Clone + Into<Grid> {
    /// A partial goal in this form. A packed [`Board`] has none.
    type Partial: Clone + fmt::Debug + Eq;
}

impl BoardForm for Board {
    type Partial = Infallible;
}

impl BoardForm for Grid {
    type Partial = PartialGoal;
}

/// A goal: a named one that fits any shape, a specific board, or a partial board. Only
/// [`Puzzle::on_grid`](super::Puzzle::on_grid) accepts the goals that leave cells open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal<B: BoardForm = Grid> {
    /// The tiles in order, then the blank: `1 2 3/4 5 0`.
    #[default]
    Last,
    /// The blank, then the tiles in order: `0 1 2/3 4 5`.
    First,
    /// The tiles in a clockwise spiral from the top left, ending with the blank.
    Snail,
    /// The first row of [`Goal::Last`]: `1 2 3/? ? ?/? ? ?`.
    Row,
    /// The first column of [`Goal::Last`]: `1 ? ?/4 ? ?/7 ? ?`.
    Column,
    /// The first row and the first column of [`Goal::Last`]: `1 2 3/4 ? ?/7 ? ?`.
    Fringe,
    /// Exactly this board.
    Board(B),
    /// Any board that matches in the cells that are not open.
    Partial(B::Partial),
}

impl<B: BoardForm> Goal<B> {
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
            Goal::Row | Goal::Column | Goal::Fringe | Goal::Partial(_) => Err(BoardError::NotWhole),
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
        let is_open: Vec<bool> = cells.iter().map(Option::is_none).collect();
        let is_partial = is_open.iter().filter(|&&is_open| is_open).count() > 1;
        let placed: HashSet<u32> = cells.iter().flatten().copied().collect();
        let mut unplaced = (0..shape.cells() as u32).filter(|tile| !placed.contains(tile));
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
            true => Goal::Partial(PartialGoal::new(&grid, is_open)),
            false => Goal::Board(grid),
        })
    }

    /// The standard goals and their names.
    pub const STANDARD: [(&str, Goal); 3] =
        [("last", Goal::Last), ("first", Goal::First), ("snail", Goal::Snail)];

    /// The partial goals that have names.
    pub const NAMED_PARTS: [(&str, Goal); 3] =
        [("row", Goal::Row), ("column", Goal::Column), ("fringe", Goal::Fringe)];

    /// Every goal that has a name, with that name.
    pub fn named() -> impl Iterator<Item = (&'static str, Goal)> {
        Goal::STANDARD.into_iter().chain(Goal::NAMED_PARTS)
    }

    /// The goal's own shape. The named ones have none.
    pub fn shape(&self) -> Option<Shape> {
        match self {
            Goal::Board(grid) => Some(grid.shape()),
            Goal::Partial(partial) => Some(partial.shape()),
            _ => None,
        }
    }

    /// This goal on `shape`, as a [`Goal::Board`] or a [`Goal::Partial`]. Fails if the goal has
    /// another shape.
    pub fn on(&self, shape: Shape) -> Result<Goal, BoardError> {
        let part_of_last = |is_placed: fn((usize, usize)) -> bool| {
            let tile = |cell| is_placed(shape.place(cell)).then_some(cell as u32 + 1);
            Goal::with_open_cells(shape, &Vec::from_iter((0..shape.cells()).map(tile)))
        };
        match self {
            Goal::Row => part_of_last(|(row, _)| row == 0),
            Goal::Column => part_of_last(|(_, column)| column == 0),
            Goal::Fringe => part_of_last(|(row, column)| row == 0 || column == 0),
            Goal::Partial(partial) if partial.shape() == shape => Ok(self.clone()),
            Goal::Partial(partial) => {
                Err(BoardError::GoalShape { board: shape, goal: partial.shape() })
            }
            whole => whole.grid(shape).map(Goal::Board),
        }
    }

    /// Whether two goals are equal. A named goal equals the cells that it stands for.
    pub(crate) fn agrees_with(&self, other: &Goal) -> bool {
        match (self.shape(), other.shape()) {
            (Some(shape), None) => other.on(shape).as_ref() == Ok(self),
            (None, Some(shape)) => self.on(shape).as_ref() == Ok(other),
            _ => self == other,
        }
    }

    /// The goal's name, if it is a named goal or has the cells of one.
    pub fn name(&self) -> Option<&'static str> {
        Goal::named().find(|(_, goal)| self.agrees_with(goal)).map(|(name, _)| name)
    }

    /// The name of the standard goal that `grid` is, if it is one.
    pub fn name_of(grid: &Grid) -> Option<&'static str> {
        Goal::Board(grid.clone()).name()
    }
}

/// Writes a named goal's name, or the cells of any other.
impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Goal::Board(grid) => grid.fmt(f),
            Goal::Partial(partial) => partial.fmt(f),
            _ => f.pad(self.name().unwrap_or_default()),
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
