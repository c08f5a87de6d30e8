//! Why work stopped. Every search, wait and question reports that with this one type.

use crate::named::named_enum;

named_enum! {
    /// What stopped a search.
    #[derive(thiserror::Error)]
    #[non_exhaustive]
    pub enum Reason {
        /// The time allowed ran out.
        #[error("the time ran out")]
        Timeout = "timeout",
        /// The search would have gone past the ceiling on memory.
        #[error("there is not enough memory")]
        Memory = "memory",
        /// The allowed work was used up: the [`Effort`](crate::Effort), or a scramble's tries.
        #[error("the effort is used up")]
        Effort = "effort",
        /// More moves are needed than [`Options::at_most`](crate::Options::at_most) allows.
        #[error("no solution is short enough")]
        Length = "length",
        /// The ticket was cancelled, or its session was dropped.
        #[error("the search was cancelled")]
        Cancelled = "cancelled",
    }
}
