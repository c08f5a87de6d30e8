//! From what was read to a puzzle, with defaults filling in whatever the text leaves unsaid.

use std::borrow::Cow;

use super::{Options, Remedy};
use crate::{
    puzzle::{Goal, Grid, Puzzle, Shape},
    text::{ErrorCode, InputError, Notation, Reader, Spelling},
};

/// What a board is read for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Operation {
    /// A solution.
    #[default]
    Solve,
    /// The distance, and the best next moves.
    Hint,
    /// A review of the moves that come with the board.
    Check,
}

/// What a question means where it does not say.
#[derive(Clone, Debug)]
pub struct Defaults {
    /// What a board asks for.
    pub operation: Operation,
    /// Whether a review names the detours.
    pub detours: bool,
    /// Whether a board asks for all its solutions.
    pub all: bool,
    /// How many of them to list.
    pub max_solutions: usize,
    /// The goal.
    pub goal: Goal,
    /// Whether that was asked for, so that another goal in the text is an error.
    pub goal_is_given: bool,
    /// The shape of boards that do not show theirs.
    pub size: Option<Shape>,
    /// How to search.
    pub options: Options,
    /// How moves are written.
    pub notation: Notation,
    /// Whether letters are written with counts.
    pub compact: bool,
}

impl Default for Defaults {
    fn default() -> Defaults {
        Defaults {
            operation: Operation::Solve,
            detours: false,
            compact: false,
            all: false,
            goal_is_given: false,
            max_solutions: 1000,
            goal: Goal::default(),
            size: None,
            options: Options::default(),
            notation: Notation::default(),
        }
    }
}

impl Defaults {
    /// The shape of boards that do not show theirs: the size, or else that of the goal.
    pub fn shape(&self) -> Option<Shape> {
        self.size.or(self.goal.shape())
    }

    /// The goal, where no board gives it a shape.
    pub fn goal_board(&self) -> Result<Grid, InputError> {
        Ok(self.goal.grid(self.shape().unwrap_or(Shape::FIFTEEN))?)
    }

    /// How moves are written and read.
    pub fn spelling(&self) -> Spelling {
        Spelling { notation: self.notation, metric: self.options.metric, compact: self.compact }
    }

    /// The goal after some moves. For a partial goal, they start from the standard one that meets it.
    pub fn scrambled(&self, moves: &str) -> Result<Grid, InputError> {
        let Goal::Partial(partial) = &self.goal else {
            return self.spelling().scramble(&self.goal_board()?, moves);
        };
        let mut standard = Goal::STANDARD.iter().flat_map(|(_, goal)| goal.grid(partial.shape()));
        let start = standard.find(|grid| partial.is_met_by(grid)).ok_or_else(|| {
            let message =
                "a scramble starts from a whole goal, and this is no part of a standard one";
            ErrorCode::BadGoal.error(message)
        });
        self.spelling().scramble(&start?, moves)
    }

    /// The task of taking `grid` to the goal.
    pub fn puzzle(&self, grid: Grid) -> Result<Puzzle, InputError> {
        Ok(Puzzle::on_grid(grid, &self.goal)?)
    }

    /// A reader for text that has these defaults.
    pub fn reader(&self) -> Reader {
        Reader::new(self.shape()).towards(self.goal.clone())
    }

    /// These defaults, for an item whose text gives `goal`.
    pub fn with_goal(&self, goal: Option<Goal>) -> Result<Cow<'_, Defaults>, InputError> {
        match goal {
            None => Ok(Cow::Borrowed(self)),
            Some(goal) if self.goal_is_given && !goal.agrees_with(&self.goal) => {
                let message = "the goal in the text is not the goal that was asked for";
                Err(ErrorCode::GoalMismatch.error(message).with(Remedy::Goal))
            }
            // A scramble takes its shape from a goal that has one.
            Some(goal) if goal.shape().is_some() => {
                Ok(Cow::Owned(Defaults { goal, size: None, ..self.clone() }))
            }
            Some(goal) => Ok(Cow::Owned(Defaults { goal, size: self.shape(), ..self.clone() })),
        }
    }
}
