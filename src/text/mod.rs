//! Boards and moves as people write them. `docs/input.md` states the rules.
//!
//! Bytes are split into [`Lines`], which a [`Reader`] passes through five stages, one per file:
//!
//! 1. `scan` classifies one line, and splits its label from its cells.
//! 2. `join` joins lines that continue after an open bracket or a trailing slash.
//! 3. `blocks` groups rows into blocks that each look like one board, and attaches their labels.
//! 4. `grids` parses each block as a board, once the next block has shown that it is complete.
//! 5. `goals` matches each board with the goal that the text gives for it.
//!
//! Each stage hands its output straight to the next; `blocks` owns `grids`, which owns `goals`.
//!
//! Before stage 1, `table` takes any line that is a row under a header, `alphabet` turns tiles that
//! are letters into numbers, and in a file of solves, `solves` splits the moves off each line.

mod alphabet;
mod blocks;
mod brackets;
mod cells;
mod columns;
mod duration;
mod error;
mod given;
mod goals;
mod grids;
mod header;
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
mod table;
mod title;
mod tokens;

pub(crate) use columns::plain_name;
pub use columns::{ColumnRole, Columns};
pub(crate) use duration::{optional_duration, read_duration};
pub use error::{ErrorCode, InputError};
pub use given::{Given, read_numbers};
pub use item::{Content, Item};
pub(crate) use label::split_size;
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
pub use table::Row;
