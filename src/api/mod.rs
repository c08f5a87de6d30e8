//! The solver, its questions and its answers. The command line and the daemon are shells on this.
//!
//! [`Solver`] has a typed method for each question. A [`Request`] is any one of those questions,
//! and an [`Answer`] is any result, in the form that JSON carries. A [`Session`] streams them.

mod answer;
mod check;
mod defaults;
mod error;
mod fields;
mod hint;
mod job;
mod options;
mod request;
mod scramble;
mod session;
mod solve;
mod solver;
mod tables;

pub use answer::{Answer, Status};
pub use check::{Mistake, Review};
pub use defaults::{Defaults, Message};
pub use error::{Error, Limit, Reason};
pub use fields::MAX_COUNT;
pub use hint::Hint;
pub use options::{Algorithm, Config, Options};
pub use request::{Request, Tag, Task};
pub use scramble::{Scramble, Scrambles};
pub use session::{Session, Ticket};
pub use solve::{AllSolutions, Solution, Stats, Trace};
pub use solver::{Solver, Usage};

pub use crate::heuristic::Heuristic;
pub use crate::search::{Child, Counts, Fate, Kernel, Step};
