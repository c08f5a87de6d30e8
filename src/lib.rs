//! Optimal solutions to the 15-puzzle and to any sliding puzzle of up to 25 cells, and short ones
//! with a proven bound up to 64x64. [`Options::metric`] chooses the multi-tile metric, and
//! [`Goal::with_open_cells`] makes a partial goal.
//!
//! ```no_run
//! use taquin::{Board, Config, Notation, Options, Solver};
//!
//! let solver = Solver::new(Config::default())?;
//! let board: Board = "5 1 2 4/9 6 3 8/13 10 7 11/0 14 15 12".parse()?;
//! let solution = solver.solve(board, Options::default())?;
//! assert_eq!(Notation::Blank.write(board, &solution.moves), "UUURRDDRD");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The first 4x4 board builds 200 MB of tables in [`Config::pdb_dir`], which takes a few seconds.
//! After that they are only mapped and checked. Where [`Config::memory`] cannot hold them, or there
//! are no files, light tables give the same answers more slowly. Make one [`Solver`] and keep it.
//!
//! The default feature `cli` brings the programs and the daemon. A library user can leave it out
//! with `default-features = false`. A program that calls `fork`, and makes a solver in the child, needs
//! the feature `std-locks`. The feature `gpu` lets [`Config::device`] be [`Device::Gpu`].

pub mod api;
mod backend;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod daemon;
#[cfg(test)]
mod fixtures;
#[cfg(feature = "cli")]
mod flags;
mod heuristic;
mod named;
mod pdb;
pub mod picture;
pub mod protocol;
pub mod puzzle;
mod remedy;
mod runtime;
mod search;
mod solver;
pub mod store;
pub mod text;

pub use api::{Algorithm, Config, Device, Effort, Error, Heuristic, Options, Solution, Solver};
pub use puzzle::{Board, Goal, Grid, Metric, Move, Puzzle, Shape};
#[doc(hidden)]
pub use search::beam::training;
pub use text::{Notation, Spelling};

/// Makes the README's example a doctest.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
