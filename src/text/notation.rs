//! The three ways to write moves.

use super::{
    InputError,
    moves::{self, Written},
};
use crate::{
    named::named_enum,
    puzzle::{Grid, Move, Puzzle},
    remedy::Remedy,
};

named_enum! {
    /// How moves are written.
    #[derive(Default)]
    pub enum Notation {
        /// Letters for the direction of the blank
        #[default]
        Blank = "blank",
        /// Letters for the direction of the tile
        Tile = "tile",
        /// The numbers of the tiles moved
        Numbers = "numbers",
    }
}

impl Notation {
    /// Writes legal moves that start from `board`.
    pub fn write(self, board: impl Into<Grid>, moves: &[Move]) -> String {
        match self {
            Notation::Blank => moves.iter().map(|step| step.letter()).collect(),
            Notation::Tile => moves.iter().map(|step| step.opposite().letter()).collect(),
            Notation::Numbers => {
                let (mut grid, mut text, mut digits) =
                    (board.into(), String::new(), itoa::Buffer::new());
                for tile in moves.iter().map_while(|&step| grid.slide(step)) {
                    text.extend([digits.format(tile), ","]);
                }
                text.pop();
                text
            }
        }
    }

    /// Reads moves that start from `board`, and checks that each is legal.
    pub fn read(self, board: impl Into<Grid>, text: &str) -> Result<Vec<Move>, InputError> {
        let mut grid = board.into();
        let written = moves::read(text, grid.shape(), self == Notation::Numbers)?;
        let play = |(position, written)| {
            self.play(&mut grid, written)
                .map_err(|why| InputError::new("illegal_move", format!("move {position} {why}")))
        };
        (1..).zip(written).map(play).collect()
    }

    /// Reads moves that are meant to solve `puzzle`. If they cannot be played, but would solve it
    /// in another notation, the error's remedy says so.
    pub fn read_towards(self, puzzle: &Puzzle<Grid>, text: &str) -> Result<Vec<Move>, InputError> {
        self.read(puzzle.board(), text)
            .map_err(|error| error.with(self.solved_otherwise(puzzle, text)))
    }

    /// The grid that some moves make of `goal`.
    pub fn scramble(self, goal: &Grid, text: &str) -> Result<Grid, InputError> {
        let moves = self.read(goal, text).map_err(|error| {
            let other = self.others().find(|other| other.read(goal, text).is_ok());
            InputError::new(error.code(), format!("the scramble's {error}"))
                .with(other.map(|other| Remedy::ReadsIn(other.name())))
        })?;
        Ok(goal.replay(&moves).expect("the moves that are read are legal"))
    }

    /// The advice to use another notation, if `text` solves `puzzle` in one.
    pub(crate) fn solved_otherwise(self, puzzle: &Puzzle<Grid>, text: &str) -> Option<Remedy> {
        let solves = |moves: Vec<Move>| puzzle.board().replay(&moves) == Ok(puzzle.goal());
        let other =
            self.others().find(|other| other.read(puzzle.board(), text).is_ok_and(solves))?;
        Some(Remedy::SolvesIn(other.name()))
    }

    fn others(self) -> impl Iterator<Item = Notation> {
        Notation::ALL.into_iter().filter(move |&other| other != self)
    }

    /// Makes a written move on `grid`, or says why it cannot be made.
    fn play(self, grid: &mut Grid, written: Written) -> Result<Move, String> {
        match written {
            Written::Direction(direction) => {
                let (step, why) = match self {
                    Notation::Tile => (direction.opposite(), "has no tile to move that way"),
                    _ => (direction, "would take the blank off the board"),
                };
                grid.slide(step)
                    .map(|_| step)
                    .ok_or_else(|| format!("({}) {why}", direction.letter()))
            }
            Written::Tile(tile) => {
                let beside = |step| grid.shape().neighbour(grid.blank(), step);
                let moves_it =
                    |&step: &Move| beside(step).is_some_and(|at| grid.tile(at) == tile as usize);
                let step = Move::ALL.into_iter().find(moves_it);
                step.filter(|&step| grid.slide(step).is_some())
                    .ok_or_else(|| format!("(tile {tile}) is not next to the blank"))
            }
        }
    }
}
