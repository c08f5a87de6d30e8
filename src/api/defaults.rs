//! Turning parsed text into a puzzle, with defaults for whatever the text leaves unsaid.

use std::borrow::Cow;

use super::{Options, Remedy, StageKind};
use crate::{
    puzzle::{Goal, Grid, Puzzle, Shape},
    text::{ColumnRole, Columns, ErrorCode, InputError, Notation, Reader, Spelling, split_size},
};

/// What is to be done with a board that has been read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Operation {
    /// Find a solution.
    #[default]
    Solve,
    /// Find the distance from the goal, and the best next moves.
    Hint,
    /// Review the moves that come with the board.
    Check,
    /// Give the heuristic's value, with no search.
    Estimate,
}

impl Operation {
    /// The columns that a record must have.
    pub(crate) fn needed_columns(self) -> &'static [ColumnRole] {
        match self {
            Operation::Check => &[ColumnRole::Board, ColumnRole::Moves],
            _ => &[ColumnRole::Board],
        }
    }
}

/// The settings that apply to a question unless its own text overrides them.
#[derive(Clone, Debug)]
pub struct Defaults {
    /// What is to be done with each board.
    pub operation: Operation,
    /// Whether a review names the detours.
    pub detours: bool,
    /// The stages that a review is divided into, if it is divided.
    pub splits: Option<StageKind>,
    /// Whether to count and list all of a board's optimal solutions.
    pub all: bool,
    /// The most solutions to list when `all` is set.
    pub max_solutions: usize,
    /// The goal of boards that come without one.
    pub goal: Goal,
    /// Whether the user chose `goal`, so that a different goal in the text is an error.
    pub goal_is_given: bool,
    /// The shape of boards that do not show theirs.
    pub size: Option<Shape>,
    /// How to search.
    pub options: Options,
    /// How moves are written.
    pub notation: Notation,
    /// Whether repeated moves are written with counts, as in `R3U2`.
    pub compact: bool,
    /// The columns of a table, or keys of a record, that the user has chosen by name.
    pub columns: Columns,
}

impl Default for Defaults {
    fn default() -> Defaults {
        Defaults {
            operation: Operation::Solve,
            detours: false,
            splits: None,
            compact: false,
            all: false,
            goal_is_given: false,
            max_solutions: 1000,
            goal: Goal::default(),
            size: None,
            columns: Columns::default(),
            options: Options::default(),
            notation: Notation::default(),
        }
    }
}

impl Defaults {
    /// The shape of boards that do not show theirs: `size`, or else the goal's shape.
    pub fn shape(&self) -> Option<Shape> {
        self.size.or(self.goal.shape())
    }

    /// The goal as a board, for when no other board gives it a shape. It is 4x4 unless
    /// [`Defaults::shape`] says otherwise.
    pub fn goal_board(&self) -> Result<Grid, InputError> {
        Ok(self.goal.grid(self.shape().unwrap_or(Shape::FIFTEEN))?)
    }

    /// How moves are written and read.
    pub fn spelling(&self) -> Spelling {
        Spelling { notation: self.notation, metric: self.options.metric, compact: self.compact }
    }

    /// The board that `moves` make of the goal. For a partial goal, the moves start from the
    /// standard goal that meets it. A size in front, as in `5x5: U L`, is the board's.
    pub fn scrambled(&self, moves: &str) -> Result<Grid, InputError> {
        let (size, moves) = split_size(moves);
        let shape = size.or(self.shape()).unwrap_or(Shape::FIFTEEN);
        let goal = self.goal.on(shape)?;
        let Goal::Partial(partial) = goal else {
            return self.spelling().scramble(&goal.grid(shape)?, moves);
        };
        let mut standard = Goal::STANDARD.iter().flat_map(|(_, goal)| goal.grid(shape));
        let start = standard.find(|grid| partial.is_met_by(grid)).ok_or_else(|| {
            let message = "a scramble starts from a whole goal, so a partial goal must be part of \
                last, first or snail";
            ErrorCode::BadGoal.error(message)
        });
        self.spelling().scramble(&start?, moves)
    }

    /// The puzzle of taking `grid` to the goal.
    pub fn puzzle(&self, grid: Grid) -> Result<Puzzle, InputError> {
        Ok(Puzzle::on_grid(grid, &self.goal)?)
    }

    /// A reader for text that has these defaults.
    pub fn reader(&self) -> Reader {
        Reader::new(self.shape()).towards(self.goal.clone()).with_columns(self.columns.clone())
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
