//! The solver, and each of its calls.

use std::{ffi::CString, path::PathBuf, sync::Arc, task::Poll};

use bytesize::ByteSize;
use numpy::{PyArray1, PyReadwriteArray1, PyReadwriteArray2};
use pyo3::{
    exceptions::{PyRuntimeWarning, PyValueError},
    prelude::*,
    types::{PyDict, PySlice},
};
use taquin::{
    Config, Error, Metric,
    api::{Distances, Remedy, Scramble, Scrambles},
};

use crate::{
    NO_VALUE,
    batch::{Part, Rows},
    errors::{exception, in_row},
    question::{Question, named, step},
    results::{Review, Solution},
    reviews::Played,
    solutions::Solutions,
    waiting::{CurrentBuild, ProgressCallback, Watcher, time_to},
};

/// How many cells' worth of scrambles are handed to Python at a time.
const PART: usize = 1 << 16;

#[pyclass(frozen, module = "taquin._native")]
pub struct Solver {
    solver: Option<taquin::Solver>,
    /// The id of the process that made the solver, and so has its threads.
    #[pyo3(get)]
    process: u32,
    #[pyo3(get)]
    threads: usize,
    build: CurrentBuild,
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
        let (build, threads) = (CurrentBuild::default(), config.threads);
        let noted = build.clone();
        config.on_build = Arc::new(move |event| noted.note(event));
        #[cfg(unix)]
        taquin::store::survive_truncation();
        let solver = py.detach(|| taquin::Solver::new(config)).map_err(exception)?;
        Ok(Solver { solver: Some(solver), process: std::process::id(), threads, build })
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
        let found = self.watcher(py, progress).result(ticket)?.map_err(exception)?;
        if let Some(remedy @ Remedy::Timeout) = found.remedy() {
            warn(py, remedy)?;
        }
        Ok(Solution::new(&found, &puzzle, question.defaults.spelling()))
    }

    fn check(&self, py: Python, question: &Question, moves: &str) -> PyResult<Review> {
        let (session, puzzle) = (self.solver().session(), question.puzzle()?);
        let spelling = question.defaults.spelling();
        let moves = spelling.read_towards(&puzzle, moves).map_err(exception)?;
        let ticket = session.check(puzzle.clone(), &moves, question.defaults.options);
        Review::new(self.watcher(py, None).result(ticket)?, (&puzzle, &moves), spelling)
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
        let (rows, distances) =
            (self.rows(boards, question)?.checked()?, distances.as_slice_mut()?);
        let (session, options) = (self.solver().session(), question.defaults.options);
        let watcher = &mut self.watcher(boards.py(), progress);
        let mut keep = |row: usize, distance: Result<usize, Error>| {
            distances[row] = match distance {
                Err(Error::Unsolvable(_)) => NO_VALUE,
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
            return rows.label(watcher, ask, |row, it| keep(row, it.and_then(proven)));
        };
        let (best, ask) = (best.as_slice_mut()?, |puzzle| session.hint(puzzle, options));
        rows.label(watcher, ask, |row, hint| {
            for &nearer in hint.iter().flat_map(|hint| &hint.best) {
                best[4 * row + nearer as usize] = true;
            }
            keep(row, hint.map(|hint| hint.distance))
        })
    }

    /// The fields of `taquin.Solutions` for `boards`.
    fn solutions<'py>(
        &self,
        question: &Question,
        boards: &Bound<'py, PyAny>,
        progress: ProgressCallback<'py>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (session, options) = (self.solver().session(), question.defaults.options);
        let mut solutions = Solutions::with_capacity(boards.len()?);
        self.rows(boards, question)?.checked()?.label(
            &mut self.watcher(boards.py(), progress),
            |puzzle| session.solve(puzzle, options),
            |_, found| solutions.push(found),
        )?;
        solutions.into_fields(boards.py())
    }

    /// Fills in `values` with the heuristic's value for each row of `boards`.
    fn estimates<'py>(
        &self,
        question: &Question,
        boards: &Bound<'py, PyAny>,
        mut values: PyReadwriteArray1<i32>,
        progress: ProgressCallback<'py>,
    ) -> PyResult<()> {
        let (session, options) = (self.solver().session(), question.defaults.options);
        let values = values.as_slice_mut()?;
        let ask = |part: Part| [session.estimates(part.puzzles, options)].into();
        let watcher = &mut self.watcher(boards.py(), progress);
        self.rows(boards, question)?.label_parts(watcher, ask, |first_row, estimates| {
            let estimates = estimates?;
            for (value, estimate) in values[first_row..].iter_mut().zip(&estimates) {
                *value = estimate.map_or(NO_VALUE, |estimate| estimate.value as i32);
            }
            Ok(estimates.len())
        })
    }

    /// The fields of `taquin.Reviews` for `boards`, each with its row of `moves`.
    fn reviews<'py>(
        &self,
        question: &Question,
        boards: &Bound<'py, PyAny>,
        moves: &Bound<'py, PyAny>,
        skips_illegal: bool,
        progress: ProgressCallback<'py>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (session, options) = (self.solver().session(), question.defaults.options);
        let rows = self.rows(boards, question)?.checked()?.with_moves(moves);
        let (played, watcher) =
            (Played::new(options, skips_illegal), &mut self.watcher(boards.py(), progress));
        // Above 16 cells a review stops after a few seconds, where a solution would go on to its proof.
        let reviews = match question.puzzle()?.packed() {
            Ok(_) if options.metric == Metric::Single => {
                played.review_by_distances(&rows, &session, watcher)
            }
            _ => played.review(&rows, &session, watcher),
        };
        reviews?.into_fields(boards.py())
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
        let (mut watcher, mut is_uniform) = (self.watcher(py, progress), true);
        while made < count {
            let was_uniform = is_uniform;
            let (mut part, start) = (Vec::new(), made * cells);
            let ending = watcher.run(|until| {
                let ending = loop {
                    match stream.next_within(time_to(until)) {
                        Poll::Ready(Some(Ok(next))) => {
                            part.extend(next.board.tiles());
                            is_uniform &= next.is_uniform;
                        }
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
            if was_uniform && !is_uniform {
                warn(py, Scramble::NOT_UNIFORM)?;
            }
            ending.map_err(|error| in_row(error, Some(made)))?;
        }
        Ok(())
    }
}

impl Solver {
    fn solver(&self) -> &taquin::Solver {
        self.solver.as_ref().expect("only dropping takes it")
    }

    fn rows<'a, 'py>(
        &self,
        boards: &'a Bound<'py, PyAny>,
        question: &'a Question,
    ) -> PyResult<Rows<'a, 'py>> {
        Rows::new(boards, question, self.threads)
    }

    fn watcher<'py>(&self, py: Python<'py>, progress: ProgressCallback<'py>) -> Watcher<'py> {
        Watcher::new(py, progress, self.build.clone())
    }
}

/// Gives a `RuntimeWarning`, which points at the caller of the package's method.
fn warn(py: Python, message: impl ToString) -> PyResult<()> {
    PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &CString::new(message.to_string())?, 2)
}
