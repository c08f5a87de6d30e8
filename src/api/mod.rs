//! The solver, its questions and their typed results. Every front end is a shell on this.
//!
//! [`Solver`] has a method for each question, which waits for the result. A [`Session`] has the
//! same methods, which return a [`Ticket`] at once, to be waited for, watched or cancelled.

mod attempt;
mod bracket;
mod check;
mod config;
mod defaults;
mod error;
mod hint;
mod job;
mod judge;
mod lineup;
mod options;
mod result_room;
mod results;
mod scramble;
mod session;
mod solve;
mod solver;
mod tabled;
mod ticket;
mod variant;

pub use config::Config;
pub use defaults::Defaults;
pub use error::{Error, Limit};
pub(crate) use job::Job;
#[cfg(feature = "cli")]
pub(crate) use job::{contained, packed};
pub(crate) use judge::most_reviewed;
pub use options::{Algorithm, Options};
pub use results::{AllSolutions, Hint, Mistake, Review, Scramble, Solution, Stats, Trace};
pub use scramble::{Distances, ScrambleStream, Scrambles};
pub use session::Session;
pub use solver::{Solver, Usage};
pub use ticket::Ticket;

pub use crate::{
    heuristic::Heuristic,
    remedy::Remedy,
    runtime::{Progress, Reason},
    search::{Child, Counts, Detour, Fate, Kernel, Step, beam::Effort},
};
