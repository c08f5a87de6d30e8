//! The solver, its questions and their typed results. Every front end is built on this module.
//!
//! [`Solver`] has a method for each question, which waits for the result. A [`Session`] has the
//! same methods, which return a [`Ticket`] at once, to be waited for, watched or cancelled.

mod config;
mod defaults;
mod scramble_stream;
mod session;
mod solver;

pub use config::Config;
pub use defaults::{Defaults, Operation};
pub use scramble_stream::ScrambleStream;
pub use session::Session;
pub use solver::{Solver, Usage};

pub use crate::{
    backend::{Counts, Device, GpuError, Kernel},
    heuristic::Heuristic,
    remedy::Remedy,
    runtime::{Progress, Reason},
    search::{Child, Detour, Fate, Step, beam::Effort},
    solver::{
        Algorithm, AllSolutions, Error, Estimate, Hint, Limit, Mistake, Options, Review, Scramble,
        Solution, Stage, StageKind, Stats, Ticket, Trace,
        scramble::{Distances, Scrambles},
    },
};
