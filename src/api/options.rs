//! What can be chosen: once for a solver, and for each question.

use std::{path::PathBuf, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};

use super::{Kernel, Solver};
use crate::pdb::{Event, Store};

const DEFAULT_MEMORY: u64 = 1 << 30;

/// How a [`Solver`] is set up.
#[derive(Clone)]
pub struct Config {
    /// Search threads. By default, [`Solver::default_threads`].
    pub threads: usize,
    /// The ceiling on resident memory in bytes, tables included. By default, 1 GiB.
    pub memory: u64,
    /// Where the 4x4 tables are kept. By default, [`Store::default_folder`].
    pub pdb_dir: PathBuf,
    /// The IDA* kernel, which changes only the speed. By default, [`Kernel::from_env`].
    pub kernel: Kernel,
    /// Told when tables are built. By default, nobody is.
    pub on_build: Arc<dyn Fn(Event) + Send + Sync>,
}

impl Default for Config {
    fn default() -> Config {
        Config {
            threads: Solver::default_threads(DEFAULT_MEMORY),
            memory: DEFAULT_MEMORY,
            pdb_dir: Store::default_folder(),
            kernel: Kernel::from_env().unwrap_or(Kernel::Portable),
            on_build: Arc::new(|_| {}),
        }
    }
}

/// How one question is to be answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The search that finds a solution.
    pub algorithm: Algorithm,
    /// The lower bound that guides it.
    pub heuristic: Heuristic,
    /// The time allowed, counted from when the search starts with its tables ready.
    pub timeout: Option<Duration>,
}

/// A search algorithm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Algorithm {
    /// Iterative-deepening A*: the fastest, in almost no memory
    #[default]
    Ida,
    /// A* with OPEN and CLOSED lists; IDA* takes over if they outgrow the memory
    Astar,
}

/// A lower bound on the moves that a board needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Heuristic {
    /// Additive pattern databases
    #[default]
    Pdb,
    /// Manhattan distance, plus 2 for each tile that must leave its line
    LinearConflict,
    /// The sum of the tiles' distances from their places
    Manhattan,
    /// The number of tiles out of place
    Misplaced,
    /// Always 0, which makes A* breadth-first
    None,
}

impl Algorithm {
    /// Both algorithms.
    pub const ALL: [Algorithm; 2] = [Algorithm::Astar, Algorithm::Ida];

    /// The name in options and answers.
    pub fn name(self) -> &'static str {
        ["ida", "astar"][self as usize]
    }
}

impl Heuristic {
    /// Every heuristic, the strongest first.
    pub const ALL: [Heuristic; 5] = [
        Heuristic::Pdb,
        Heuristic::LinearConflict,
        Heuristic::Manhattan,
        Heuristic::Misplaced,
        Heuristic::None,
    ];

    /// The name in options and answers.
    pub fn name(self) -> &'static str {
        ["pdb", "linear-conflict", "manhattan", "misplaced", "none"][self as usize]
    }
}
