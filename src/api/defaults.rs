//! From what was read to a puzzle, with defaults filling in whatever the text leaves unsaid.

use std::borrow::Cow;

use super::{Options, Remedy};
use crate::{
    puzzle::{Goal, Grid, Puzzle, Shape},
    text::{InputError, Notation, Reader},
};

/// What a question means where it does not say.
#[derive(Clone, Debug)]
pub struct Defaults {
    /// Whether a board asks for a hint, and not a solution.
    pub hint: bool,
    /// Whether a board asks for all its solutions.
    pub all: bool,
    /// How many of them to list.
    pub max_solutions: usize,
    /// The goal.
    pub goal: Goal<Grid>,
    /// Whether that was asked for, so that another goal in the text is an error.
    pub goal_is_given: bool,
    /// The shape of boards that do not show theirs.
    pub size: Option<Shape>,
    /// How to search.
    pub options: Options,
    /// How moves are written.
    pub notation: Notation,
}

impl Default for Defaults {
    fn default() -> Defaults {
        let (goal, size, options, notation) = Default::default();
        Defaults {
            hint: false,
            all: false,
            goal_is_given: false,
            max_solutions: 1000,
            goal,
            size,
            options,
            notation,
        }
    }
}

impl Defaults {
    /// The shape of boards that do not show theirs: the size, or else that of the goal.
    pub fn shape(&self) -> Option<Shape> {
        self.size.or(if let Goal::Board(goal) = &self.goal { Some(goal.shape()) } else { None })
    }

    /// The goal, where no board gives it a shape.
    pub fn goal_board(&self) -> Result<Grid, InputError> {
        Ok(self.goal.grid(self.shape().unwrap_or(Shape::FIFTEEN))?)
    }

    /// The goal after some moves.
    pub fn scrambled(&self, moves: &str) -> Result<Grid, InputError> {
        self.notation.scramble(&self.goal_board()?, moves)
    }

    /// The task of taking `grid` to the goal.
    pub fn puzzle(&self, grid: Grid) -> Result<Puzzle<Grid>, InputError> {
        Ok(Puzzle::on_grid(grid, &self.goal)?)
    }

    /// A reader for text that has these defaults.
    pub fn reader(&self) -> Reader {
        Reader::new(self.shape()).towards(self.goal.clone())
    }

    /// These defaults, for an item whose text gives `goal`.
    pub fn with_goal(&self, goal: Option<Goal<Grid>>) -> Result<Cow<'_, Defaults>, InputError> {
        match goal {
            None => Ok(Cow::Borrowed(self)),
            Some(goal) if self.goal_is_given && !goal.agrees_with(&self.goal) => {
                let message = "the goal in the text is not the goal that was asked for";
                Err(InputError::new("goal_mismatch", message).with(Remedy::Goal))
            }
            // A scramble takes its shape from a goal that is a board.
            Some(goal @ Goal::Board(_)) => {
                Ok(Cow::Owned(Defaults { goal, size: None, ..self.clone() }))
            }
            Some(goal) => Ok(Cow::Owned(Defaults { goal, size: self.shape(), ..self.clone() })),
        }
    }
}
