//! An array of boards through a window of tickets, so that memory does not grow with its length.

use std::{collections::VecDeque, ops::Range, time::Instant};

use numpy::{PyArrayMethods, PyReadonlyArray2};
use pyo3::{prelude::*, types::PySlice};
use taquin::{
    Error, Puzzle, Shape,
    api::{Defaults, Ticket},
    text::read_numbers,
};

use crate::{
    errors::in_row,
    question::Question,
    waiting::{ProgressCallback, run_interruptibly, time_to},
};

/// The cells of the boards that are read at a time, and so of those in flight for each thread.
const PART: usize = 8192;

/// An array of any integers, with a board in each row.
pub struct Rows<'a, 'py> {
    array: &'a Bound<'py, PyAny>,
    count: usize,
    shape: Shape,
    defaults: &'a Defaults,
}

impl<'a, 'py> Rows<'a, 'py> {
    /// Reads every row once, so that a bad one is refused before any search.
    pub fn new(array: &'a Bound<'py, PyAny>, question: &'a Question) -> PyResult<Rows<'a, 'py>> {
        let (shape, defaults) = (question.puzzle()?.shape(), &question.defaults);
        let rows = Rows { array, count: array.len()?, shape, defaults };
        for part in rows.parts() {
            array.py().check_signals()?;
            let read = rows.reader(part)?;
            array.py().detach(|| read().map(drop))?;
        }
        Ok(rows)
    }

    fn parts(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let (count, step) = (self.count, PART / self.shape.cells());
        (0..count).step_by(step).map(move |start| start..count.min(start + step))
    }

    /// Copies some rows, and returns what makes puzzles of them without the interpreter.
    fn reader(
        &self,
        part: Range<usize>,
    ) -> PyResult<impl FnOnce() -> PyResult<Vec<Puzzle>> + Send + use<'a>> {
        let (shape, defaults) = (self.shape, self.defaults);
        let slice = PySlice::new(self.array.py(), part.start as isize, part.end as isize, 1);
        let copy = self.array.get_item(slice)?.call_method1("astype", ("int64", "C"))?;
        let copy = copy.call_method1("reshape", (part.len(), shape.cells()))?;
        let numbers = copy.extract::<PyReadonlyArray2<i64>>()?.to_vec()?;
        let puzzle = move |(row, numbers): (usize, &[i64])| {
            let puzzle = read_numbers(shape, numbers).and_then(|grid| defaults.puzzle(grid));
            puzzle.map_err(|error| in_row(error.into(), Some(row)))
        };
        Ok(move || part.zip(numbers.chunks(shape.cells())).map(puzzle).collect())
    }

    /// Has `ask` queue each board, and gives `keep` each row's result in turn. The progress is the
    /// number of rows that are done.
    pub fn label<T: Send>(
        &self,
        threads: usize,
        progress: &ProgressCallback<'py>,
        ask: impl Fn(Puzzle) -> Ticket<T> + Sync,
        mut keep: impl FnMut(usize, Result<T, Error>) -> Result<(), Error> + Send,
    ) -> PyResult<()> {
        let (py, mut tickets, mut done) = (self.array.py(), VecDeque::<Ticket<T>>::new(), 0);
        let window = 2 * threads * (PART / self.shape.cells());
        for part in self.parts() {
            let left_in_flight = if part.end == self.count { 0 } else { window - part.len() };
            let read = self.reader(part)?;
            py.detach(|| read().map(|puzzles| tickets.extend(puzzles.into_iter().map(&ask))))?;
            run_interruptibly(py, progress, |until: Instant| {
                // Waiting for the last that is due, and not for each, leaves the cores to the search.
                let due = tickets.len().saturating_sub(left_in_flight);
                for ticket in tickets.range(..due).rev() {
                    ticket.wait_for(time_to(until));
                }
                while let Some(ticket) = tickets.pop_front_if(|ticket| ticket.is_ready()) {
                    if let Err(error) = keep(done, ticket.wait()) {
                        return (Some(Err(in_row(error, Some(done)))), (done,));
                    }
                    done += 1;
                }
                ((tickets.len() <= left_in_flight).then_some(Ok(())), (done,))
            })??;
        }
        Ok(())
    }
}
