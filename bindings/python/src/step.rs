//! Playing moves on the boards of an array, in place and in the array's own integer type.

use std::thread;

use numpy::{Element, PyReadonlyArray2, PyReadwriteArray2};
use pyo3::prelude::*;
use taquin::{Move, Shape, text::read_numbers};

use crate::{errors::in_row, question::Question};

/// A thread is started only for at least this many cells and moves, which take it about 0.1 ms.
const WORK_FOR_A_THREAD: usize = 1 << 17;

/// An array of any integer type, with a board in each row.
#[derive(FromPyObject)]
pub enum Boards<'py> {
    U8(PyReadwriteArray2<'py, u8>),
    I64(PyReadwriteArray2<'py, i64>),
    I8(PyReadwriteArray2<'py, i8>),
    U16(PyReadwriteArray2<'py, u16>),
    I16(PyReadwriteArray2<'py, i16>),
    U32(PyReadwriteArray2<'py, u32>),
    I32(PyReadwriteArray2<'py, i32>),
    U64(PyReadwriteArray2<'py, u64>),
}

/// Some consecutive rows of a call to `step`, without their boards.
struct Moves<'a> {
    shape: Shape,
    first_row: usize,
    /// The number of moves in each row.
    width: usize,
    /// Indices into `taquin.MOVES`, or padding.
    indices: &'a [i8],
    legal: &'a mut [bool],
}

/// Plays each row of `moves` on that row of `boards`, on up to this many `threads`, and marks in
/// `legal` the moves that were played. The rows are numbered from `first_row`.
#[pyfunction]
pub fn step(
    question: &Question,
    boards: Boards,
    moves: PyReadonlyArray2<i8>,
    mut legal: PyReadwriteArray2<bool>,
    first_row: usize,
    threads: usize,
) -> PyResult<()> {
    let (shape, width) = (question.grid()?.shape(), moves.as_array().ncols());
    let moves =
        Moves { shape, first_row, width, indices: moves.as_slice()?, legal: legal.as_slice_mut()? };
    match boards {
        Boards::U8(boards) => play_all(boards, moves, threads),
        Boards::I8(boards) => play_all(boards, moves, threads),
        Boards::U16(boards) => play_all(boards, moves, threads),
        Boards::I16(boards) => play_all(boards, moves, threads),
        Boards::U32(boards) => play_all(boards, moves, threads),
        Boards::I32(boards) => play_all(boards, moves, threads),
        Boards::U64(boards) => play_all(boards, moves, threads),
        Boards::I64(boards) => play_all(boards, moves, threads),
    }
}

fn play_all<T: Element + Copy + Into<i128>>(
    mut boards: PyReadwriteArray2<T>,
    moves: Moves,
    threads: usize,
) -> PyResult<()> {
    let (py, tiles) = (boards.py(), boards.as_slice_mut()?);
    let threads = threads.min((tiles.len() + moves.indices.len()) / WORK_FOR_A_THREAD);
    py.detach(|| moves.play_in_parallel(tiles, threads))
}

impl Moves<'_> {
    fn play_in_parallel<T: Copy + Send + Into<i128>>(
        self,
        tiles: &mut [T],
        threads: usize,
    ) -> PyResult<()> {
        if threads <= 1 {
            return self.play(tiles);
        }
        let rows = tiles.len() / self.shape.cells() / threads * (threads / 2);
        let (early_tiles, late_tiles) = tiles.split_at_mut(rows * self.shape.cells());
        let (early_indices, late_indices) = self.indices.split_at(rows * self.width);
        let (early_legal, late_legal) = self.legal.split_at_mut(rows * self.width);
        let early = Moves { indices: early_indices, legal: early_legal, ..self };
        let late = Moves {
            first_row: self.first_row + rows,
            indices: late_indices,
            legal: late_legal,
            ..self
        };
        thread::scope(|scope| {
            let play_late = || late.play_in_parallel(late_tiles, threads.div_ceil(2));
            let helper = thread::Builder::new().spawn_scoped(scope, play_late)?;
            early.play_in_parallel(early_tiles, threads / 2)?;
            helper.join().expect("playing moves does not panic")
        })
    }

    fn play<T: Copy + Into<i128>>(self, tiles: &mut [T]) -> PyResult<()> {
        let cells = self.shape.cells();
        // A move off the board leads back to its own cell, and so does padding, which is taken as 4.
        let neighbours = |cell| {
            let [down, left, right, up] =
                Move::ALL.map(|it| self.shape.neighbour(cell, it).unwrap_or(cell));
            [down, left, right, up, cell]
        };
        let neighbours: Vec<_> = (0..cells).map(neighbours).collect();
        for (at, board) in tiles.chunks_exact_mut(cells).enumerate() {
            let mut blank = match usual_blank(board) {
                Some(blank) => blank,
                None => {
                    let number = |&tile: &T| i64::try_from(tile.into()).unwrap_or(i64::MAX);
                    let grid =
                        read_numbers(self.shape, &board.iter().map(number).collect::<Vec<_>>());
                    grid.map_err(|error| in_row(error.into(), Some(self.first_row + at)))?.blank()
                }
            };
            let row = at * self.width..(at + 1) * self.width;
            for (&index, legal) in self.indices[row.clone()].iter().zip(&mut self.legal[row]) {
                let next = neighbours[blank][usize::from(index as u8).min(4)];
                board.swap(blank, next);
                (*legal, blank) = (next != blank, next);
            }
        }
        Ok(())
    }
}

/// The blank's cell, if `board` has each number from 0 once. This is many times faster than reading
/// the board.
fn usual_blank<T: Copy + Into<i128>>(board: &[T]) -> Option<usize> {
    let numbers = || board.iter().map(|&tile| tile.into() as u64);
    let (mut blank, mut highest) = (0, 0);
    let mut note = |cell: usize, tile: u64| {
        blank = if tile == 0 { cell } else { blank };
        highest = highest.max(tile);
        1 << (tile % 64)
    };
    let distinct = if board.len() <= 64 {
        numbers().enumerate().fold(0u64, |seen, (cell, tile)| seen | note(cell, tile)).count_ones()
    } else {
        let mut seen = [0u64; Shape::MAX_CELLS / 64];
        numbers()
            .enumerate()
            .for_each(|(cell, tile)| seen[tile as usize / 64 % 64] |= note(cell, tile));
        seen[..board.len().div_ceil(64)].iter().map(|bits| bits.count_ones()).sum()
    };
    (distinct as usize == board.len() && highest < board.len() as u64).then_some(blank)
}
