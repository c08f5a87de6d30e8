//! Where the tiles should end up.

use super::{Board, BoardError, Move, Shape};

/// A goal: one of the three standard ones, which fit any shape, or any board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    /// The tiles in order, then the blank.
    #[default]
    Last,
    /// The blank, then the tiles in order.
    First,
    /// The tiles in a clockwise spiral from the top left, ending with the blank.
    Snail,
    /// This very board.
    Board(Board),
}

impl Goal {
    /// The standard goals and their names.
    pub const STANDARD: [(&str, Goal); 3] =
        [("last", Goal::Last), ("first", Goal::First), ("snail", Goal::Snail)];

    /// The goal for boards of `shape`.
    pub fn board(self, shape: Shape) -> Result<Board, BoardError> {
        match self {
            Goal::Last => Ok(Board::from_fn(shape, |cell| ((cell + 1) % shape.cells()) as u8)),
            Goal::First => Ok(Board::from_fn(shape, |cell| cell as u8)),
            Goal::Snail => Ok(snail(shape)),
            Goal::Board(goal) if goal.shape() == shape => Ok(goal),
            Goal::Board(goal) => Err(BoardError::GoalShape { board: shape, goal: goal.shape() }),
        }
    }

    /// The name of the standard goal that `board` is, if it is one.
    pub fn name_of(board: Board) -> Option<&'static str> {
        let mut standard = Goal::STANDARD.into_iter();
        standard.find(|(_, goal)| goal.board(board.shape()) == Ok(board)).map(|(name, _)| name)
    }
}

fn snail(shape: Shape) -> Board {
    let mut tiles = [0; 16];
    let (mut cell, mut last) = (0, 0);
    for heading in [Move::Right, Move::Down, Move::Left, Move::Up].into_iter().cycle() {
        while let Some(next) = shape.neighbour(cell, heading).filter(|&next| tiles[next] == 0) {
            last += 1;
            tiles[cell] = last;
            cell = next;
        }
        if usize::from(last) + 1 == shape.cells() {
            break;
        }
    }
    Board::from_fn(shape, |cell| tiles[cell])
}

/// A board and a goal of the same shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Puzzle {
    board: Board,
    goal: Board,
}

impl Puzzle {
    /// The task of taking `board` to `goal`.
    pub fn new(board: Board, goal: Goal) -> Result<Puzzle, BoardError> {
        Ok(Puzzle { board, goal: goal.board(board.shape())? })
    }

    /// The start.
    pub fn board(self) -> Board {
        self.board
    }

    /// The goal.
    pub fn goal(self) -> Board {
        self.goal
    }

    /// Whether the board can reach the goal.
    pub fn is_solvable(self) -> bool {
        self.board.can_reach(self.goal)
    }
}

/// The board with the usual goal, [`Goal::Last`].
impl From<Board> for Puzzle {
    fn from(board: Board) -> Puzzle {
        Puzzle::new(board, Goal::Last).expect("standard goals fit every shape")
    }
}
