//! The proof that a heuristic has the tables that the vector kernel is written for.

use std::sync::Arc;

use super::{Additive, Splits};
use crate::{pdb::Table, puzzle::Shape};

/// Two splits of 4x4, each into 8 tiles and then 7, with one numbering of cohorts for them all.
/// The vector kernel reads these tables without checking bounds.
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

    /// The 8-tile and 7-tile tables of the split by rows, and then those of the split by columns.
    pub fn tables(&self) -> [&Table; 4] {
        std::array::from_fn(|index| &*self.0.0[index / 2].tables[index % 2])
    }

    /// What each move adds to the blank's cell, in each split.
    pub fn steps(&self) -> [[isize; 4]; 2] {
        self.0.0.each_ref().map(|split| split.steps)
    }
}
