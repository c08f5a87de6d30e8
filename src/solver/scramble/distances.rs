//! One distance, or a range of them.

use std::{fmt, str::FromStr};

use crate::text::{ErrorCode, InputError};

/// The distances from `least` to `most`, both included. It is written `30` or `20-29`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Distances {
    least: usize,
    most: usize,
}

impl Distances {
    /// The range from `least` to `most`, unless it runs backwards.
    pub fn new(least: usize, most: usize) -> Option<Distances> {
        (least <= most).then_some(Distances { least, most })
    }

    /// The first distance.
    pub fn least(self) -> usize {
        self.least
    }

    /// The last distance.
    pub fn most(self) -> usize {
        self.most
    }

    /// The distance of a run's `slot`, and how many earlier slots have it.
    pub(super) fn place(self, slot: usize) -> (usize, usize) {
        let width = (self.most - self.least).saturating_add(1);
        (self.least + slot % width, slot / width)
    }
}

impl From<usize> for Distances {
    fn from(distance: usize) -> Distances {
        Distances { least: distance, most: distance }
    }
}

impl FromStr for Distances {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Distances, InputError> {
        let (least, most) = text.split_once(['-', '–']).unwrap_or((text, text));
        let range = || Distances::new(least.trim().parse().ok()?, most.trim().parse().ok()?);
        range().ok_or_else(|| {
            ErrorCode::BadRequest.error("a distance is a whole number, or a range such as 20-29")
        })
    }
}

impl fmt::Display for Distances {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Distances { least, most } if least == most => write!(f, "{least}"),
            Distances { least, most } => write!(f, "{least}-{most}"),
        }
    }
}
