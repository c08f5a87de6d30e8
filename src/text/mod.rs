//! Boards and moves as people write them. `docs/input.md` states the rules.
//!
//! Bytes become [`Lines`], a line becomes rows of cells, and a [`Reader`] makes boards of the rows.

mod duration;
mod error;
mod grid;
mod letters;
mod lines;
mod notation;
mod preamble;
mod reader;
mod row;
mod single;
mod tokens;

pub(crate) use duration::optional_duration;
#[cfg(feature = "cli")]
pub(crate) use duration::read_duration;
pub use error::InputError;
pub(crate) use grid::read_cells;
pub use letters::printable;
pub use lines::{Lines, MAX_LINE_BYTES};
pub use notation::{MAX_MOVES, Notation};
pub use reader::{Content, Item, Reader};
pub use single::{read_board, read_goal, read_grid};
pub(crate) use tokens::is_request;
#[cfg(feature = "cli")]
pub(crate) use tokens::{is_cell, is_move};
