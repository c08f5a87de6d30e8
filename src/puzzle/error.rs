//! Why some tiles are not a board.

use super::Shape;

/// Why some tiles are not a board.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum BoardError {
    #[error("a size is written as width x height, such as 4x3")]
    BadSize,
    #[error(
        "a {width}x{height} board is not supported: boards go from 2x2 up to 4096 cells, with at most 128 on a side"
    )]
    UnsupportedShape { width: usize, height: usize },
    #[error("a {0} board has more than the 16 cells that a packed one holds")]
    NotPackable(Shape),
    #[error("a {shape} board has {} cells, not {found}", shape.cells())]
    WrongCount { shape: Shape, found: usize },
    #[error("a {shape} board has no tile {tile}, and {} is missing", name(*missing))]
    OutOfRange { shape: Shape, tile: u32, missing: u32 },
    #[error("{}{} appears twice and {} is missing", if *tile > 0 { "tile " } else { "" }, name(*tile), name(*missing))]
    Duplicate { tile: u32, missing: u32 },
    #[error("a {0} board has no tile {1}")]
    NoSuchTile(Shape, u32),
    #[error("{} appears twice", name(*.0))]
    PlacedTwice(u32),
    #[error("the board is {board} but the goal is {goal}")]
    GoalShape { board: Shape, goal: Shape },
    #[error("the goal must be whole here, with no open cells")]
    NotWhole,
}

fn name(tile: u32) -> String {
    if tile == 0 { "the blank".into() } else { tile.to_string() }
}
