//! What can stop a search.

use crate::{
    named::named_enum,
    runtime::{Shortage, Stopped},
    search::Unproven,
};

named_enum! {
    /// What stopped a search.
    #[derive(thiserror::Error)]
    #[non_exhaustive]
    pub enum Reason {
        /// The time allowed ran out.
        #[error("the time ran out")]
        Timeout = "timeout",
        /// It would have gone past the ceiling on memory.
        #[error("there is not enough memory")]
        Memory = "memory",
        /// The work allowed was done: the [`Effort`](super::Effort), or the tries for a scramble.
        #[error("the effort is used up")]
        Effort = "effort",
        /// More moves are needed than [`Options::at_most`](super::Options::at_most) allows.
        #[error("no solution is short enough")]
        Length = "length",
        /// Its ticket was cancelled, or its session was dropped.
        #[error("the search was cancelled")]
        Cancelled = "cancelled",
    }
}

impl From<Stopped> for Reason {
    fn from(stopped: Stopped) -> Reason {
        match stopped {
            Stopped::Timeout => Reason::Timeout,
            Stopped::Cancelled => Reason::Cancelled,
        }
    }
}

impl From<Unproven> for Reason {
    fn from(unproven: Unproven) -> Reason {
        match unproven {
            Unproven::OutOfNodes => Reason::Effort,
            Unproven::OutOfMemory => Reason::Memory,
            Unproven::Stopped(stopped) => stopped.into(),
        }
    }
}

impl From<Shortage> for Reason {
    fn from(shortage: Shortage) -> Reason {
        match shortage {
            Shortage::NoRoom => Reason::Memory,
            Shortage::Stopped(stopped) => stopped.into(),
        }
    }
}
