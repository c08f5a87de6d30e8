//! Answering an array of boards with a bounded number in flight, so that memory does not grow with
//! the array's length.

use std::{collections::VecDeque, ops::Range, time::Instant};

use numpy::{Element, PyArrayMethods, PyReadonlyArray2};
use pyo3::{prelude::*, types::PySlice};
use taquin::{
    Error, Puzzle, Shape,
    api::{Defaults, Ticket},
    text::read_numbers,
};

use crate::{
    errors::in_row,
    question::Question,
    waiting::{Watcher, time_to},
};

/// How many cells' worth of boards are read at a time. Twice this is in flight for each thread.
const PART: usize = 8192;

/// A NumPy array of any integer type, with a board in each row.
pub struct Rows<'a, 'py> {
    boards: &'a Bound<'py, PyAny>,
    /// An array with a row of moves for each board, if the call has one.
    moves: Option<&'a Bound<'py, PyAny>>,
    count: usize,
    shape: Shape,
    defaults: &'a Defaults,
    threads: usize,
}

/// Some consecutive rows.
pub struct Part {
    pub rows: Range<usize>,
    pub puzzles: Vec<Puzzle>,
    /// The rows of moves, one after another.
    moves: Vec<i8>,
}

impl Part {
    /// The moves of `row`, as indices into `taquin.MOVES` or as padding.
    pub fn moves(&self, row: usize) -> &[i8] {
        let width = self.moves.len() / self.rows.len();
        &self.moves[(row - self.rows.start) * width..][..width]
    }
}

impl<'a, 'py> Rows<'a, 'py> {
    /// The rows of `boards`, for a solver that has this many `threads`.
    pub fn new(
        boards: &'a Bound<'py, PyAny>,
        question: &'a Question,
        threads: usize,
    ) -> PyResult<Self> {
        let (shape, defaults) = (question.puzzle()?.shape(), &question.defaults);
        Ok(Rows { boards, moves: None, count: boards.len()?, shape, defaults, threads })
    }

    pub fn with_moves(self, moves: &'a Bound<'py, PyAny>) -> Self {
        Rows { moves: Some(moves), ..self }
    }

    /// Reads every board once, so that a bad one is refused before any search.
    pub fn checked(self) -> PyResult<Self> {
        for rows in self.parts() {
            self.boards.py().check_signals()?;
            let read = self.reader(rows)?;
            self.boards.py().detach(|| read().map(drop))?;
        }
        Ok(self)
    }

    fn parts(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let (count, step) = (self.count, PART / self.shape.cells());
        (0..count).step_by(step).map(move |start| start..count.min(start + step))
    }

    /// Copies `rows`, and returns a function that makes puzzles of them without holding the
    /// interpreter's lock.
    fn reader(
        &self,
        rows: Range<usize>,
    ) -> PyResult<impl FnOnce() -> PyResult<Part> + Send + use<'a>> {
        let (shape, defaults) = (self.shape, self.defaults);
        let numbers: Vec<i64> = copy(self.boards, &rows)?;
        let moves = self.moves.map(|moves| copy(moves, &rows)).transpose()?.unwrap_or_default();
        let puzzle = move |(row, numbers): (usize, &[i64])| {
            let puzzle = read_numbers(shape, numbers).and_then(|grid| defaults.puzzle(grid));
            puzzle.map_err(|error| in_row(error.into(), Some(row)))
        };
        Ok(move || {
            let puzzles = rows.clone().zip(numbers.chunks(shape.cells())).map(puzzle);
            Ok(Part { puzzles: puzzles.collect::<PyResult<_>>()?, rows, moves })
        })
    }

    /// Queues a question about each board with `ask`, and gives `keep` each row's number and result
    /// in order.
    pub fn label<T: Send>(
        &self,
        watcher: &mut Watcher<'py>,
        ask: impl Fn(Puzzle) -> Ticket<T> + Sync,
        mut keep: impl FnMut(usize, Result<T, Error>) -> Result<(), Error> + Send,
    ) -> PyResult<()> {
        let ask_each = |part: Part| part.puzzles.into_iter().map(&ask).collect();
        self.label_parts(watcher, ask_each, |row, result| keep(row, result).map(|()| 1))
    }

    /// Queues the questions about each part with `ask`. Gives `keep` their results in order, each with
    /// the number of its first row, and is told how many rows that result has answered.
    pub fn label_parts<T: Send>(
        &self,
        watcher: &mut Watcher<'py>,
        mut ask: impl FnMut(Part) -> VecDeque<Ticket<T>> + Send,
        mut keep: impl FnMut(usize, Result<T, Error>) -> Result<usize, Error> + Send,
    ) -> PyResult<()> {
        let (mut in_flight, mut done) = (VecDeque::new(), 0);
        for rows in self.parts() {
            let parts_left = if rows.end == self.count { 0 } else { 2 * self.threads - 1 };
            let read = self.reader(rows)?;
            in_flight.push_back(self.boards.py().detach(|| read().map(&mut ask))?);
            watcher.run(|until: Instant| {
                while in_flight.len() > parts_left {
                    let oldest: &mut VecDeque<Ticket<T>> = &mut in_flight[0];
                    // Wait for the part's last ticket first. This thread then wakes about once, and
                    // not once for each board, which leaves the cores to the search.
                    oldest.iter().rev().for_each(|ticket| _ = ticket.wait_for(time_to(until)));
                    while let Some(ticket) = oldest.pop_front_if(|ticket| ticket.is_ready()) {
                        match keep(done, ticket.wait()) {
                            Ok(rows) => done += rows,
                            Err(error) => return (Some(Err(in_row(error, Some(done)))), (done,)),
                        }
                    }
                    if in_flight.pop_front_if(|oldest| oldest.is_empty()).is_none() {
                        return (None, (done,));
                    }
                }
                (Some(Ok(())), (done,))
            })??;
        }
        Ok(())
    }
}

/// The numbers in some `rows` of an integer `array`, one row after another.
fn copy<T: Element + Copy>(array: &Bound<PyAny>, rows: &Range<usize>) -> PyResult<Vec<T>> {
    let slice = PySlice::new(array.py(), rows.start as isize, rows.end as isize, 1);
    let copy = array.get_item(slice)?.call_method1("astype", (T::get_dtype(array.py()), "C"))?;
    let copy = copy.call_method1("reshape", (rows.len(), -1))?;
    Ok(copy.extract::<PyReadonlyArray2<T>>()?.to_vec()?)
}
