//! Choosing homes for the tiles that a partial goal leaves open, so that they have little way to go.
//!
//! Homes are exchanged an even number of times, which keeps the region solvable.

use super::region::Region;
use crate::runtime::{Reason, TaskContext};

/// How many times every pair of open tiles is considered for an exchange. More gains nothing.
const PASSES: usize = 2;

impl Region {
    /// Exchanges the open tiles' homes wherever that lowers the sum of the squares of their distances.
    /// Squares favour many short ways over one long one, as tiles are shifted when another passes.
    pub async fn bring_open_homes_near(&mut self, context: &TaskContext) -> Result<(), Reason> {
        let cells = 0..self.shape.cells();
        let open: Vec<usize> = cells.clone().filter(|&cell| self.has_open_tile(cell)).collect();
        let places: Vec<_> = cells.map(|cell| self.shape.place(cell)).collect();
        let cost = |cell: usize, home: usize| {
            let ((row, column), (home_row, home_column)) = (places[cell], places[home]);
            (row.abs_diff(home_row).pow(2) + column.abs_diff(home_column).pow(2)) as isize
        };
        let gain = |region: &Region, (one, other): (usize, usize)| {
            let [one_home, other_home] = [one, other].map(|cell| region.home(cell));
            cost(one, one_home) + cost(other, other_home)
                - (cost(one, other_home) + cost(other, one_home))
        };
        let mut is_odd = false;
        for at in (0..PASSES).flat_map(|_| 0..open.len()) {
            context.pause().await?;
            for &earlier in &open[..at] {
                if gain(self, (earlier, open[at])) > 0 {
                    self.exchange_homes((earlier, open[at]));
                    is_odd = !is_odd;
                }
            }
        }
        let neighbours = open.windows(2).map(|pair| (pair[0], pair[1]));
        if is_odd && let Some(cheapest) = neighbours.max_by_key(|&pair| gain(self, pair)) {
            self.exchange_homes(cheapest);
        }
        Ok(())
    }

    /// If `home` is an open cell of the top row, gives it to the nearest open tile that is not
    /// earlier in that row. A third tile joins in, to make the exchanges even.
    pub fn adopt_nearest(&mut self, home: usize) {
        if !self.is_open(home) {
            return;
        }
        let open = (home..self.shape.cells()).filter(|&cell| self.has_open_tile(cell));
        let nearest = match self.has_open_tile(home) {
            true => Some(home),
            false => open.clone().min_by_key(|&cell| self.shape.distance(cell, home)),
        };
        let former = self.find(home);
        if let Some(nearest) = nearest.filter(|&cell| cell != former)
            && let Some(third) = open.rev().find(|&cell| cell != nearest && cell != former)
        {
            self.exchange_homes((former, nearest));
            self.exchange_homes((former, third));
        }
    }
}
