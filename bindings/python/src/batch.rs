//! Solving an array of boards with a bounded number in flight, so that memory does not grow with
//! the array's length.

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

/// How many cells' worth of boards are read at a time. Twice this is in flight for each thread.
const PART: usize = 8192;

/// A NumPy array of any integer type, with a board in each row.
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

    /// Copies the rows in `part`, and returns a function that makes puzzles of them without holding
    /// the interpreter's lock.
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

    /// Queues each board with `ask`, and gives `keep` each row's number and result in order.
    /// `progress` is called with the number of rows that are done.
    pub fn label<T: Send>(
        &self,
        threads: usize,
        progress: &ProgressCallback<'py>,
        ask: impl Fn(Puzzle) -> Ticket<T> + Sync,
        mut keep: impl FnMut(usize, Result<T, Error>) -> Result<(), Error> + Send,
    ) -> PyResult<()> {
        let py = self.array.py();
        let mut tickets = VecDeque::<Ticket<T>>::new();
        let mut done = 0;
        let window = 2 * threads * (PART / self.shape.cells());
        for part in self.parts() {
            let left_in_flight = if part.end == self.count { 0 } else { window - part.len() };
            let read = self.reader(part)?;
            py.detach(|| read().map(|puzzles| tickets.extend(puzzles.into_iter().map(&ask))))?;
            run_interruptibly(py, progress, |until: Instant| {
                // Wait for the last ticket that is due first. This thread then wakes about once,
                // not once for each board, which leaves the cores to the search.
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
