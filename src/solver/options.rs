//! What can be chosen for each question.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{heuristic::Heuristic, named::named_enum, puzzle::Metric, search::beam::Effort};

/// How one question is to be answered.
///
/// Each field is also a flag of the commands and a field of a request, under the same name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", command(next_help_heading = "Search", about = None, long_about = None))]
pub struct Options {
    /// What counts as one move
    #[cfg_attr(feature = "cli", arg(long, value_enum, ignore_case = true, default_value_t))]
    pub metric: Metric,
    /// The search that finds a solution
    #[cfg_attr(feature = "cli", arg(long, value_enum, ignore_case = true, default_value_t))]
    pub algorithm: Algorithm,
    /// The estimate of the moves left that guides the search
    #[cfg_attr(feature = "cli", arg(long, value_enum, ignore_case = true, default_value_t))]
    pub heuristic: Heuristic,
    /// Settle for a short solution after a fixed amount of work, from 0, which is instant, to 9
    /// (default: none up to 25 cells, and about a second's worth above)
    #[cfg_attr(feature = "cli", arg(long, value_name = "0..9"))]
    pub effort: Option<Effort>,
    /// Give up once more moves than this are proven necessary
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub at_most: Option<usize>,
    /// Time allowed for each board, such as 250ms, not counting the loading of tables (default:
    /// none; 60s in the daemon)
    #[cfg_attr(feature = "cli", arg(long, value_name = "DURATION"))]
    #[cfg_attr(feature = "cli", arg(value_parser = crate::text::read_duration))]
    #[serde(with = "crate::text::optional_duration")]
    pub timeout: Option<Duration>,
}

impl Options {
    /// Whether a board that needs `length` moves is still wanted.
    pub(super) fn allows(&self, length: usize) -> bool {
        self.at_most.is_none_or(|most| length <= most)
    }
}

named_enum! {
    /// A search algorithm.
    #[derive(Default)]
    pub enum Algorithm {
        /// A* with OPEN and CLOSED lists; IDA* takes over if they outgrow the memory
        Astar = "astar",
        /// Iterative-deepening A*: the fastest, in almost no memory
        #[default]
        Ida = "ida",
    }
}
