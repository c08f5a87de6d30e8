//! The arrays that `solutions` returns.

use numpy::{PyArray1, PyArrayMethods};
use pyo3::{prelude::*, types::PyDict};
use taquin::{Error, Move, Solution};

use crate::{NO_VALUE, PADDING};

/// The solutions of a batch, as they come in order.
pub struct Solutions {
    length: Vec<i32>,
    lower_bound: Vec<i32>,
    optimal: Vec<bool>,
    /// A row of `width` moves for each solution so far, padded at its end.
    moves: Vec<i8>,
    width: usize,
    /// The most moves in any row.
    longest: usize,
}

impl Solutions {
    pub fn with_capacity(rows: usize) -> Solutions {
        Solutions {
            length: Vec::with_capacity(rows),
            lower_bound: Vec::with_capacity(rows),
            optimal: Vec::with_capacity(rows),
            moves: Vec::new(),
            width: 0,
            longest: 0,
        }
    }

    /// Adds the next row. Only an error that is not about that row's board is passed on.
    pub fn push(&mut self, result: Result<Solution, Error>) -> Result<(), Error> {
        let (length, lower_bound, moves) = match result {
            Ok(found) => (found.length() as i32, found.lower_bound as i32, found.moves),
            Err(Error::Limit(limit)) => {
                (NO_VALUE, limit.lower_bound.unwrap_or(0) as i32, Vec::new())
            }
            Err(Error::Unsolvable(_)) => (NO_VALUE, NO_VALUE, Vec::new()),
            Err(error) => return Err(error),
        };
        self.push_moves(&moves);
        self.length.push(length);
        self.lower_bound.push(lower_bound);
        self.optimal.push(length != NO_VALUE && length == lower_bound);
        Ok(())
    }

    fn push_moves(&mut self, moves: &[Move]) {
        self.longest = self.longest.max(moves.len());
        if self.longest > self.width {
            // The spare width keeps ever longer solutions from moving the rows each time.
            self.set_width(self.longest + self.longest / 8);
        }
        self.moves.extend(moves.iter().map(|&step| step as i8));
        self.moves.resize(self.moves.len() + self.width - moves.len(), PADDING);
    }

    /// Moves the rows in place, so that each takes `width`. A second array would double the memory.
    fn set_width(&mut self, width: usize) {
        let (rows, old) = (self.length.len(), self.width);
        if width > old {
            self.moves.resize(rows * width, PADDING);
            for row in (0..rows).rev() {
                self.moves.copy_within(row * old..(row + 1) * old, row * width);
                self.moves[row * width + old..(row + 1) * width].fill(PADDING);
            }
        } else {
            for row in 0..rows {
                self.moves.copy_within(row * old..row * old + width, row * width);
            }
            self.moves.truncate(rows * width);
            self.moves.shrink_to_fit();
        }
        self.width = width;
    }

    /// The arrays, by the names of the fields of `taquin.Solutions`.
    pub fn into_fields(mut self, py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
        self.set_width(self.longest);
        let fields = PyDict::new(py);
        let moves = PyArray1::from_vec(py, self.moves).reshape([self.length.len(), self.width])?;
        fields.set_item("moves", moves)?;
        fields.set_item("length", PyArray1::from_vec(py, self.length))?;
        fields.set_item("lower_bound", PyArray1::from_vec(py, self.lower_bound))?;
        fields.set_item("optimal", PyArray1::from_vec(py, self.optimal))?;
        Ok(fields)
    }
}
