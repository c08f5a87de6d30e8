//! Boards and moves as people write them. `docs/input.md` states the rules.
//!
//! Bytes become [`Lines`], and a [`Reader`] takes those through five stages, each in its own file:
//!
//! 1. `scan` says what one line is, and parts its label from its cells.
//! 2. `join` puts together the lines that an open bracket or a slash runs over.
//! 3. `blocks` gathers rows into blocks that each look like one board, under their labels.
//! 4. `grids` reads each block as a board, once the next has shown that it is whole.
//! 5. `goals` gives each board the goal that the text has for it.
//!
//! In a file of solves, `solves` takes the moves off each line before all that.

mod blocks;
mod brackets;
mod duration;
mod error;
mod given;
mod goals;
mod grids;
mod item;
mod join;
mod label;
mod layout;
mod letters;
mod lines;
mod moves;
mod notation;
mod reader;
mod row;
mod scan;
mod single;
mod solves;
mod stack;
mod title;
mod tokens;

pub(crate) use duration::optional_duration;
#[cfg(feature = "cli")]
pub(crate) use duration::read_duration;
pub use error::{ErrorCode, InputError};
pub use given::{Given, read_numbers};
pub use item::{Content, Item};
pub use letters::printable;
pub(crate) use lines::too_long;
#[cfg(feature = "cli")]
pub(crate) use lines::{LONG_TEXT_BYTES, into_text, refuse_binary};
pub use lines::{Lines, MAX_LINE_BYTES, MAX_MOVES_BYTES};
pub use moves::MAX_MOVES;
#[cfg(feature = "cli")]
pub(crate) use moves::is_move;
pub use notation::{Notation, Spelling};
pub use reader::Reader;
#[cfg(feature = "cli")]
pub(crate) use row::is_cell;
pub(crate) use scan::is_request;
pub use single::{read_board, read_goal, read_grid};
