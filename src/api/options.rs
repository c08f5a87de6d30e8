//! What can be chosen: once for a solver, and for each question.

use std::{path::PathBuf, sync::Arc, time::Duration};

use super::{Heuristic, Kernel, Solver};
use crate::{
    named::named_enum,
    pdb::{Event, Store},
};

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

named_enum! {
    /// A search algorithm.
    pub enum Algorithm {
        /// A* with OPEN and CLOSED lists; IDA* takes over if they outgrow the memory
        Astar = "astar",
        /// Iterative-deepening A*: the fastest, in almost no memory
        #[default]
        Ida = "ida",
    }
}
