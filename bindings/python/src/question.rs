//! What a call's keyword arguments mean.

use std::time::Duration;

use pyo3::{exceptions::PyValueError, prelude::*};
use serde::de::{DeserializeOwned, value};
use taquin::{
    Effort, Grid, Move, Options, Puzzle, api::Defaults, picture::replay_svg, text::Given,
};

use crate::errors::exception;

/// A board or a goal, as `_boards.text_or_cells` hands it over.
#[derive(FromPyObject)]
pub enum Argument {
    Text(String),
    Cells(Vec<Vec<String>>),
}

impl From<Argument> for Given {
    fn from(argument: Argument) -> Given {
        match argument {
            Argument::Text(text) => Given::Text(text),
            Argument::Cells(rows) => Given::Cells(rows),
        }
    }
}

/// A board, or the first board of a batch, with the goal and the options of the call.
#[pyclass(frozen, module = "taquin._native")]
pub struct Question {
    pub defaults: Defaults,
    board: Option<Given>,
}

#[pymethods]
impl Question {
    #[new]
    #[pyo3(signature = (board, goal, size, *, metric="single", heuristic="pdb", notation="blank", timeout=None, effort=None, at_most=None))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        board: Option<Argument>,
        goal: Option<Argument>,
        size: Option<&str>,
        metric: &str,
        heuristic: &str,
        notation: &str,
        timeout: Option<f64>,
        effort: Option<i64>,
        at_most: Option<i64>,
    ) -> PyResult<Question> {
        let seconds = |it: f64| {
            Duration::try_from_secs_f64(it.min(u32::MAX.into())).ok().filter(|_| !it.is_nan())
        };
        let options = Options {
            metric: named("metric", metric)?,
            heuristic: named("heuristic", heuristic)?,
            timeout: within(timeout, seconds, "timeout is a number of seconds, from 0")?,
            effort: within(effort, |it| Effort::new(it.try_into().ok()?), "effort is from 0 to 9")?,
            at_most: within(at_most, |it| it.try_into().ok(), "at_most cannot be negative")?,
            ..Options::default()
        };
        let (board, size) = (board.map(Given::from), size.map(str::parse).transpose());
        let size = size.map_err(exception)?;
        let goal = goal.map(|goal| Given::from(goal).goal(board.as_ref(), size));
        let goal = goal.transpose().map_err(exception)?.unwrap_or_default();
        let notation = named("notation", notation)?;
        Ok(Question {
            defaults: Defaults { goal, size, options, notation, ..Defaults::default() },
            board,
        })
    }

    /// The height and width of the question's boards.
    fn shape(&self) -> PyResult<(usize, usize)> {
        let shape = self.grid()?.shape();
        Ok((shape.height(), shape.width()))
    }

    /// The board's tiles, with 0 for the blank.
    fn tiles(&self) -> PyResult<Vec<usize>> {
        Ok(self.grid()?.tiles().collect())
    }

    /// Writes moves in the question's notation. `indices` gives the blank's moves as indices into
    /// `taquin.MOVES`.
    fn write(&self, indices: Vec<usize>) -> PyResult<String> {
        Ok(self.defaults.spelling().write(self.grid()?, &moves(&indices)))
    }

    /// An animated SVG of the moves in `indices`, which are indices into `taquin.MOVES`.
    fn replay_svg(&self, indices: Vec<usize>) -> PyResult<String> {
        let (metric, delay) = (self.defaults.options.metric, Duration::from_millis(200));
        Ok(replay_svg(&self.puzzle()?, &moves(&indices), metric, delay))
    }
}

impl Question {
    /// The question's board, or its goal if no board was given.
    pub fn grid(&self) -> PyResult<Grid> {
        match &self.board {
            Some(board) => board.board(self.defaults.shape()).map_err(exception),
            None => self.defaults.goal_board().map_err(exception),
        }
    }

    pub fn puzzle(&self) -> PyResult<Puzzle> {
        self.defaults.puzzle(self.grid()?).map_err(exception)
    }
}

fn moves(indices: &[usize]) -> Vec<Move> {
    indices.iter().copied().map(step).collect()
}

/// The move at `index` in `taquin.MOVES`.
pub fn step(index: usize) -> Move {
    Move::ALL[index % Move::ALL.len()]
}

/// The value called `name`, in any letter case, of the argument `keyword`.
pub fn named<T: DeserializeOwned>(keyword: &str, name: &str) -> PyResult<T> {
    T::deserialize(value::StrDeserializer::<value::Error>::new(&name.to_lowercase()))
        .map_err(|error| PyValueError::new_err(format!("{keyword}: {error}")))
}

fn within<T, U>(
    value: Option<T>,
    convert: impl Fn(T) -> Option<U>,
    rule: &'static str,
) -> PyResult<Option<U>> {
    value.map(|value| convert(value).ok_or_else(|| PyValueError::new_err(rule))).transpose()
}
