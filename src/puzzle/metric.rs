//! The two ways to count moves.
//!
//! Whatever the metric, a solution is a list of [`Move`]s of one tile each. The metric only says
//! where one counted move ends and the next begins.

use std::iter::repeat_n;

use super::{Move, Shape};
use crate::named::named_enum;

named_enum! {
    /// What counts as one move.
    #[derive(Default)]
    pub enum Metric {
        /// Sliding one tile (also stm)
        #[default]
        Single = "single" | "stm",
        /// Sliding any number of tiles of a row or a column (also mtm)
        Multi = "multi" | "mtm",
    }
}

/// One counted move: the blank goes past some tiles in one direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slide {
    /// Where the blank goes.
    pub direction: Move,
    /// How many tiles slide.
    pub tiles: usize,
}

impl Slide {
    /// The single-tile moves that make up this slide.
    pub fn moves(self) -> impl Iterator<Item = Move> {
        repeat_n(self.direction, self.tiles)
    }

    /// The slide that undoes this one.
    pub fn opposite(self) -> Slide {
        Slide { direction: self.direction.opposite(), ..self }
    }
}

impl Metric {
    /// Groups single-tile `moves` into the slides that this metric counts as one move each.
    pub fn slides(self, moves: &[Move]) -> impl Iterator<Item = Slide> {
        let runs = moves.chunk_by(move |one, next| self == Metric::Multi && one == next);
        runs.map(|run| Slide { direction: run[0], tiles: run.len() })
    }

    /// The length of `moves` in this metric.
    pub fn length(self, moves: &[Move]) -> usize {
        match self {
            Metric::Single => moves.len(),
            Metric::Multi => self.slides(moves).count(),
        }
    }

    /// The legal slides with the blank in cell `blank`, ordered by letter and then shortest first.
    pub fn choices(self, shape: Shape, blank: usize) -> impl Iterator<Item = Slide> {
        let (row, column) = shape.place(blank);
        let room = [shape.height() - 1 - row, column, shape.width() - 1 - column, row];
        let most = if self == Metric::Single { 1 } else { Shape::MAX_SIDE };
        Move::ALL.into_iter().zip(room).flat_map(move |(direction, room)| {
            (1..=room.min(most)).map(move |tiles| Slide { direction, tiles })
        })
    }
}
