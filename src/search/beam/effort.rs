//! How much work a search may do when its solution need not be optimal.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::puzzle::Shape;

/// A fixed amount of work, from 0 (instant) to 9. Each level is about four times the one below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u64")]
pub struct Effort(u8);

const OUT_OF_RANGE: &str = "an effort is a whole number from 0 to 9";

impl Effort {
    /// The lowest effort, level 0, which places tiles one by one without beam search.
    pub const MIN: Effort = Effort(0);
    /// The highest effort, level 9.
    pub const MAX: Effort = Effort(9);

    /// The effort of `level`, or `None` if `level` is above 9.
    pub const fn new(level: u8) -> Option<Effort> {
        if level <= Effort::MAX.0 { Some(Effort(level)) } else { None }
    }

    /// The effort as a number from 0 to 9.
    pub fn level(self) -> u8 {
        self.0
    }

    /// The effort that takes about a second on a random board of `shape`.
    pub fn usual(shape: Shape) -> Effort {
        // Scoring a node takes as long as copying this many cells.
        const SCORING: u64 = 1500;
        const CELLS_COPIED: u64 = 20_000_000_000;
        let fits = |it: &Effort| it.nodes(shape) * (SCORING + shape.cells() as u64) <= CELLS_COPIED;
        (1..=Effort::MAX.0).map(Effort).rfind(fits).unwrap_or(Effort(1))
    }

    /// The effort for each stage of a solve of `shape`, so that together they take about a second.
    pub(crate) fn for_stages(shape: Shape) -> Effort {
        Effort(Effort::usual(shape).0.saturating_sub(1).min(6))
    }

    /// The next higher effort, or `None` at [`Effort::MAX`].
    pub(crate) fn next(self) -> Option<Effort> {
        Effort::new(self.0 + 1)
    }

    /// The beam width, summed over both directions: 16 at effort 1. Effort 0 runs no beam.
    pub(crate) fn width(self) -> usize {
        4 << (2 * self.0)
    }

    /// Whether the width is divided between a run from the board and a run from the goal. For wide
    /// beams, the better of two runs beats one run of twice the width, in half the memory.
    pub(crate) fn goes_both_ways(self) -> bool {
        self.0 >= 7
    }

    /// About how many nodes the beams of this effort expand for a random board of `shape`.
    pub(crate) fn nodes(self, shape: Shape) -> u64 {
        let length = shape.cells() * (shape.width() + shape.height()) * 2 / 5;
        self.width() as u64 * length as u64
    }
}

impl TryFrom<u64> for Effort {
    type Error = &'static str;

    fn try_from(level: u64) -> Result<Effort, Self::Error> {
        u8::try_from(level).ok().and_then(Effort::new).ok_or(OUT_OF_RANGE)
    }
}

impl FromStr for Effort {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Effort, Self::Err> {
        text.parse::<u64>().map_err(|_| OUT_OF_RANGE)?.try_into()
    }
}

impl fmt::Display for Effort {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
