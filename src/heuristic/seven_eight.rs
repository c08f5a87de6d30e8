//! A check that a heuristic has the 7-8 tables that the vector kernel is written for.

use std::sync::Arc;

use super::{Additive, Splits};
use crate::{pdb::Table, puzzle::Shape};

/// Both splits of 4x4, checked to have an 8-tile and then a 7-tile table with one cohort numbering.
/// The vector kernel relies on this check to read the tables without bounds checks.
pub(crate) struct SevenEight(Arc<Splits>);

impl SevenEight {
    pub fn new(heuristic: &Additive) -> Option<SevenEight> {
        let splits = &heuristic.splits;
        let cohorts = splits.0[0].tables[0].cohorts();
        let fits = |table: &Table, tiles| {
            (table.pattern.shape, table.pattern.tiles()) == (Shape::FIFTEEN, tiles)
                && std::ptr::eq(table.cohorts(), cohorts)
        };
        let all_fit = splits.0.iter().all(
            |split| matches!(&split.tables[..], [eight, seven] if fits(eight, 8) && fits(seven, 7)),
        );
        all_fit.then(|| SevenEight(splits.clone()))
    }

    /// The 8-tile and 7-tile tables of the split by rows, then those of the split by columns.
    pub fn tables(&self) -> [&Table; 4] {
        std::array::from_fn(|index| &*self.0.0[index / 2].tables[index % 2])
    }

    /// For each split, the change in the blank's cell number that each move causes.
    pub fn steps(&self) -> [[isize; 4]; 2] {
        self.0.0.each_ref().map(|split| split.steps)
    }
}
