//! How much work a search that needs no proof is allowed.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::puzzle::Shape;

/// A fixed amount of work, from 0, which is instant, to 9. Each level is about four times the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u64")]
pub struct Effort(u8);

const OUT_OF_RANGE: &str = "an effort is a whole number from 0 to 9";

impl Effort {
    /// The least.
    pub const MIN: Effort = Effort(0);
    /// The most.
    pub const MAX: Effort = Effort(9);

    /// The effort of this level, if there is one.
    pub const fn new(level: u8) -> Option<Effort> {
        if level <= Effort::MAX.0 { Some(Effort(level)) } else { None }
    }

    /// From 0 to 9.
    pub fn level(self) -> u8 {
        self.0
    }

    /// The effort that takes about a second on a random board of `shape`.
    pub fn usual(shape: Shape) -> Effort {
        // A node takes as long to score as this many cells do to copy.
        const SCORING: u64 = 1500;
        const CELLS_COPIED: u64 = 20_000_000_000;
        let fits = |it: &Effort| it.nodes(shape) * (SCORING + shape.cells() as u64) <= CELLS_COPIED;
        (1..=Effort::MAX.0).map(Effort).rfind(fits).unwrap_or(Effort(1))
    }

    /// The next level up.
    pub(crate) fn next(self) -> Option<Effort> {
        Effort::new(self.0 + 1)
    }

    /// The boards that its beams keep at each level, in all: 16 at effort 1. Effort 0 runs none.
    pub(crate) fn width(self) -> usize {
        4 << (2 * self.0)
    }

    /// Whether it shares its width between a plan from the board and one from the goal. Once beams
    /// are wide, the better of two is shorter than one of twice the width, in half the memory.
    pub(crate) fn goes_both_ways(self) -> bool {
        self.0 >= 7
    }

    /// About how many nodes those beams expand for a random board of `shape`.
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
