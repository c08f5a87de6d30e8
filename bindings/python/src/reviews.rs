//! Scoring a row of moves for each board of a batch.

use numpy::PyArray1;
use pyo3::{prelude::*, types::PyDict};
use taquin::{
    Error, Move, Options, Puzzle, Solution,
    api::{Review, Session},
};

use crate::{
    NO_VALUE, PADDING,
    batch::{Part, Rows},
    question::step,
    waiting::Watcher,
};

/// What the rows of moves did, which takes no search to tell.
pub struct Played {
    options: Options,
    /// Whether an illegal move is left out. Otherwise it ends its row.
    skips_illegal: bool,
    finished: Vec<bool>,
    length: Vec<i32>,
    illegal: Vec<i32>,
}

/// How the rows of moves compare with optimal solutions.
#[derive(Default)]
struct Compared {
    optimal: Vec<i32>,
    remaining: Vec<i32>,
    mistakes: Vec<i32>,
}

/// The arrays of `taquin.Reviews`, by the names of its fields.
pub struct Reviews(Played, Compared);

impl Played {
    pub fn new(options: Options, skips_illegal: bool) -> Played {
        let (finished, length, illegal) = Default::default();
        Played { options, skips_illegal, finished, length, illegal }
    }

    /// Plays the moves of the next row, and returns the legal ones and the puzzle that they leave.
    fn play(&mut self, puzzle: &Puzzle, indices: &[i8]) -> (Vec<Move>, Puzzle) {
        let (mut board, mut moves, mut illegal) = (puzzle.board(), Vec::new(), 0);
        for &index in indices.iter().filter(|&&index| index != PADDING) {
            if board.slide(step(index as usize)).is_some() {
                moves.push(step(index as usize));
                continue;
            }
            illegal += 1;
            if !self.skips_illegal {
                break;
            }
        }
        self.finished.push(puzzle.is_goal(&board));
        self.length.push(self.options.metric.length(&moves) as i32);
        self.illegal.push(illegal);
        (moves, Puzzle::on_grid(board, &puzzle.goal()).expect("moves keep a board's shape"))
    }

    /// Reviews each of `rows` move by move.
    pub fn review<'py>(
        mut self,
        rows: &Rows<'_, 'py>,
        session: &Session,
        watcher: &mut Watcher<'py>,
    ) -> PyResult<Reviews> {
        let (options, mut compared) = (self.options, Compared::default());
        let ask = |part: Part| {
            let check = |(row, puzzle): (usize, &Puzzle)| {
                session.check(puzzle.clone(), &self.play(puzzle, part.moves(row)).0, options)
            };
            part.rows.clone().zip(&part.puzzles).map(check).collect()
        };
        rows.label_parts(watcher, ask, |_, review| compared.push(review).map(|()| 1))?;
        Ok(Reviews(self, compared))
    }

    /// [`Played::review`] from the distances of each row's first and last boards. That is far faster,
    /// but holds only if every move changes the distance: in single tiles, towards a whole goal.
    pub fn review_by_distances<'py>(
        mut self,
        rows: &Rows<'_, 'py>,
        session: &Session,
        watcher: &mut Watcher<'py>,
    ) -> PyResult<Reviews> {
        let (options, mut compared) = (self.options, Compared::default());
        let ask = |part: Part| {
            let ends = |(row, puzzle): (usize, &Puzzle)| {
                [puzzle.clone(), self.play(puzzle, part.moves(row)).1]
            };
            let ends = part.rows.clone().zip(&part.puzzles).flat_map(ends);
            ends.map(|puzzle| session.solve_any(puzzle, options)).collect()
        };
        rows.label_parts(watcher, ask, |row, found| {
            let is_last_board = compared.optimal.len() > row;
            let distances =
                if is_last_board { &mut compared.remaining } else { &mut compared.optimal };
            distances.push(proven_length(found)?);
            Ok(is_last_board.into())
        })?;
        // Each mistake leads a move away, and so costs two.
        let mistakes = |((&length, &optimal), &remaining)| match (optimal, remaining) {
            (NO_VALUE, _) | (_, NO_VALUE) => NO_VALUE,
            _ => (length + remaining - optimal) / 2,
        };
        let all = self.length.iter().zip(&compared.optimal).zip(&compared.remaining);
        compared.mistakes = all.map(mistakes).collect();
        Ok(Reviews(self, compared))
    }
}

impl Compared {
    /// Adds the next row. Only an error that is not about that row's board is passed on.
    fn push(&mut self, review: Result<Review, Error>) -> Result<(), Error> {
        let [optimal, remaining, mistakes] = match review {
            Ok(it) => [it.optimal, it.remaining, it.mistakes.len()].map(|number| number as i32),
            Err(Error::Unproven(found)) => [proven_length(Ok(*found))?, NO_VALUE, NO_VALUE],
            Err(error) => [proven_length(Err(error))?; 3],
        };
        self.optimal.push(optimal);
        self.remaining.push(remaining);
        self.mistakes.push(mistakes);
        Ok(())
    }
}

impl Reviews {
    pub fn into_fields(self, py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
        let Reviews(Played { finished, length, illegal, .. }, mut compared) = self;
        for (remaining, _) in compared.remaining.iter_mut().zip(&finished).filter(|it| *it.1) {
            *remaining = 0;
        }
        let Compared { optimal, remaining, mistakes } = compared;
        let fields = PyDict::new(py);
        fields.set_item("finished", PyArray1::from_vec(py, finished))?;
        let names = ["length", "optimal", "remaining", "mistakes", "illegal"];
        for (name, numbers) in
            names.into_iter().zip([length, optimal, remaining, mistakes, illegal])
        {
            fields.set_item(name, PyArray1::from_vec(py, numbers))?;
        }
        Ok(fields)
    }
}

/// The length of a solution that is proven optimal, or else [`NO_VALUE`].
fn proven_length(found: Result<Solution, Error>) -> Result<i32, Error> {
    match found {
        Ok(found) if found.is_optimal() => Ok(found.length() as i32),
        Ok(_) | Err(Error::Limit(_) | Error::Unsolvable(_)) => Ok(NO_VALUE),
        Err(error) => Err(error),
    }
}
