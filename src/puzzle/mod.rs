//! The puzzle itself: shapes, boards, moves and goals.
//!
//! Cells are numbered from 0 in reading order, and tile 0 is the blank.

mod board;
mod diameter;
mod error;
mod goal;
mod grid;
mod hardest;
mod instance;
mod metric;
mod moves;
mod partial;
mod random;
mod shape;
mod symmetry;

pub use board::Board;
pub use diameter::diameter;
pub use error::BoardError;
pub use goal::{BoardForm, Goal};
pub use grid::Grid;
pub use hardest::hardest_boards;
pub use instance::Puzzle;
pub use metric::{Metric, Slide};
pub use moves::{Move, MoveSet};
pub use partial::PartialGoal;
pub use shape::Shape;
pub(crate) use symmetry::Symmetry;

/// The indices of the set bits of `word`, lowest first.
pub(crate) fn ones(word: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut word = word.into();
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}
