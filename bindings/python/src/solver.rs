//! The solver, and each of its calls.

use std::{ffi::CString, path::PathBuf, task::Poll};

use bytesize::ByteSize;
use numpy::{PyArray1, PyReadwriteArray1, PyReadwriteArray2};
use pyo3::{
    exceptions::{PyRuntimeWarning, PyValueError},
    prelude::*,
    types::PySlice,
};
use taquin::{
    Config, Error,
    api::{Distances, Remedy, Scrambles},
};

use crate::{
    batch::Rows,
    errors::{exception, in_row},
    question::{Question, named, step},
    results::{Review, Solution},
    waiting::{self, ProgressCallback, run_interruptibly, time_to},
};

/// The distance that is reported for a board that cannot reach the goal.
const UNSOLVABLE: i32 = -1;
/// How many cells' worth of scrambles are handed to Python at a time.
const PART: usize = 1 << 16;

#[pyclass(frozen, module = "taquin._native")]
pub struct Solver {
    solver: Option<taquin::Solver>,
    /// The id of the process that made the solver, and so has its threads.
    #[pyo3(get)]
    process: u32,
}

/// Leaks the solver in a forked child, where its threads are gone and its locks may be held for
/// ever.
impl Drop for Solver {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            std::mem::forget(self.solver.take());
        }
    }
}

#[pymethods]
impl Solver {
    #[new]
    fn new(
        py: Python,
        threads: Option<usize>,
        memory: Option<&str>,
        pdb_dir: Option<PathBuf>,
        device: &str,
    ) -> PyResult<Solver> {
        let mut config = Config { device: named("device", device)?, ..Config::default() };
        if let Some(memory) = memory {
            let bytes = memory.parse::<ByteSize>().map_err(|_| {
                PyValueError::new_err("memory is a number of bytes, or text such as '512MiB'")
            });
            config.memory = bytes?.0;
        }
        config.threads = threads.unwrap_or(Config::default_threads(config.memory));
        config.pdb_dir = std::path::absolute(pdb_dir.unwrap_or(config.pdb_dir))?;
        #[cfg(unix)]
        taquin::store::survive_truncation();
        let solver = py.detach(|| taquin::Solver::new(config)).map_err(exception)?;
        Ok(Solver { solver: Some(solver), process: std::process::id() })
    }

    fn solve<'py>(
        &self,
        py: Python<'py>,
        question: &Question,
        progress: ProgressCallback<'py>,
        last: Option<usize>,
    ) -> PyResult<Solution> {
        let (session, puzzle) = (self.solver().session(), question.puzzle()?);
        let ticket = match last.map(step) {
            Some(last) => session.solve_onward(puzzle.clone(), last, question.defaults.options),
            None => session.solve(puzzle.clone(), question.defaults.options),
        };
        let found = waiting::result(py, &progress, ticket)?.map_err(exception)?;
        if let Some(remedy @ Remedy::Timeout) = found.remedy() {
            let message = CString::new(remedy.to_string())?;
            PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &message, 2)?;
        }
        Ok(Solution::new(&found, &puzzle, question.defaults.spelling()))
    }

    fn check(&self, py: Python, question: &Question, moves: &str) -> PyResult<Review> {
        let (session, puzzle) = (self.solver().session(), question.puzzle()?);
        let spelling = question.defaults.spelling();
        let moves = spelling.read_towards(&puzzle, moves).map_err(exception)?;
        let ticket = session.check(puzzle.clone(), &moves, question.defaults.options);
        Review::new(waiting::result(py, &None, ticket)?, (&puzzle, &moves), spelling)
    }

    /// Fills in `distances` for each row of `boards`, and marks each row's best moves in `best` if
    /// that is given.
    fn label<'py>(
        &self,
        question: &Question,
        boards: &Bound<'py, PyAny>,
        mut distances: PyReadwriteArray1<i32>,
        best: Option<PyReadwriteArray2<bool>>,
        progress: ProgressCallback<'py>,
    ) -> PyResult<()> {
        let (rows, distances) = (Rows::new(boards, question)?, distances.as_slice_mut()?);
        let (session, options) = (self.solver().session(), question.defaults.options);
        let threads = self.solver().usage().threads;
        let mut keep = |row: usize, distance: Result<usize, Error>| {
            distances[row] = match distance {
                Err(Error::Unsolvable(_)) => UNSOLVABLE,
                distance => distance? as i32,
            };
            Ok(())
        };
        let Some(mut best) = best else {
            let proven = |found: taquin::Solution| match found.is_optimal() {
                true => Ok(found.length()),
                false => Err(Error::Unproven(Box::new(found))),
            };
            let ask = |puzzle| session.solve_any(puzzle, options);
            return rows.label(threads, &progress, ask, |row, it| keep(row, it.and_then(proven)));
        };
        let (best, ask) = (best.as_slice_mut()?, |puzzle| session.hint(puzzle, options));
        rows.label(threads, &progress, ask, |row, hint| {
            for &nearer in hint.iter().flat_map(|hint| &hint.best) {
                best[4 * row + nearer as usize] = true;
            }
            keep(row, hint.map(|hint| hint.distance))
        })
    }

    /// Fills the flat array `tiles` with the tiles of one scramble after another.
    fn scramble<'py>(
        &self,
        question: &Question,
        tiles: &Bound<'py, PyAny>,
        seed: u64,
        distance: Option<&str>,
        progress: ProgressCallback<'py>,
    ) -> PyResult<()> {
        let (py, goal) = (tiles.py(), question.grid()?);
        let distance = distance.map(str::parse::<Distances>).transpose().map_err(exception)?;
        let (cells, mut made) = (goal.shape().cells(), 0);
        let count = tiles.len()? / cells;
        let wanted = Scrambles { count, distance, ..Scrambles::new(goal, seed) };
        let stream = self.solver().scramble_stream(wanted, question.defaults.options);
        let mut stream = stream.map_err(exception)?;
        while made < count {
            let (mut part, start) = (Vec::new(), made * cells);
            let ending = run_interruptibly(py, &progress, |until| {
                let ending = loop {
                    match stream.next_within(time_to(until)) {
                        Poll::Ready(Some(Ok(next))) => part.extend(next.board.tiles()),
                        Poll::Ready(Some(Err(error))) => break Some(Err(error)),
                        Poll::Ready(None) => break Some(Ok(())),
                        Poll::Pending => break None,
                    }
                    made += 1;
                    if part.len() >= PART || time_to(until).is_zero() {
                        break Some(Ok(()));
                    }
                };
                (ending, (made,))
            })?;
            let places = PySlice::new(py, start as isize, (made * cells) as isize, 1);
            tiles.set_item(places, PyArray1::from_vec(py, part))?;
            ending.map_err(|error| in_row(error, Some(made)))?;
        }
        Ok(())
    }
}

impl Solver {
    fn solver(&self) -> &taquin::Solver {
        self.solver.as_ref().expect("only dropping takes it")
    }
}
