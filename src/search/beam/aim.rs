//! What a beam is for, and how it is steered there.

use std::sync::Arc;

use super::{
    node::{Node, Row},
    potential::Potential,
    ranking::{Ranking, Slide, Ways},
    region::Region,
    weights::Model,
};
use crate::puzzle::Move;

/// A gathering is over when the tiles are this far from home on average.
const GATHERED: i32 = 2;
/// The measure of a node that has reached the aim.
pub(super) const REACHED: i32 = i32::MIN;
/// What the goal's key is lowered by, so that it is sure to be chosen.
const GOAL_BONUS: i32 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// The goal.
    Whole,
    /// All tiles near their homes.
    Gather,
    /// The top row in place, without moving its first so many tiles.
    Row { locked: usize },
}

/// A ranking, with what an aim adds to it.
pub(super) struct Guide {
    aim: Aim,
    pub ranking: Ranking,
    pub potential: Potential,
}

impl Guide {
    pub fn new(region: &Region, aim: Aim, model: Arc<Model>) -> Guide {
        let terms = match aim {
            Aim::Whole => model.weights.whole,
            Aim::Gather => model.weights.gather,
            Aim::Row { .. } => model.weights.row,
        };
        let mut ranking = Ranking::new(region, model, terms);
        if let Aim::Row { locked: locked @ 1.. } = aim {
            for (cell, site) in ranking.sites.iter_mut().enumerate().take(2 * region.shape.width())
            {
                let is_open = |&step: &Move| region.shape.neighbour(cell, step) >= Some(locked);
                site.moves = site.moves.iter().filter(is_open).collect();
            }
        }
        Guide { aim, ranking, potential: Potential::flat(region.shape) }
    }

    pub fn root(&self, region: &Region) -> Node {
        let placed = region.placed();
        Node {
            hash: 0x9e37_79b9,
            manhattan: region.manhattan() as i32,
            blank: region.blank() as u16,
            row: Row { placed: placed as u16, next: region.find(placed) as u16 },
            ..Node::default()
        }
    }

    /// For how many levels a beam goes on without getting further.
    pub fn patience(&self) -> usize {
        let shape = self.ranking.shape;
        match self.aim {
            Aim::Whole => 3 * (shape.width() + shape.height()),
            Aim::Gather => shape.cells(),
            Aim::Row { .. } => 18,
        }
    }

    /// Keeps the potential up with the leading `ways` of a level.
    pub fn follow(&mut self, level: usize, ways: Ways) {
        let shape = self.ranking.shape;
        let sides = shape.width() + shape.height();
        let interval = match self.aim {
            Aim::Whole => (shape.cells() / 16).max(4),
            Aim::Gather => sides,
            Aim::Row { .. } => return,
        };
        if level.is_multiple_of(interval) {
            self.potential.fit(&self.ranking, ways, if level == 0 { sides } else { 3 });
        }
    }

    /// How far a node has yet to go, or [`REACHED`].
    #[inline]
    pub fn measure(&self, node: &Node, key: i32) -> i32 {
        let shape = self.ranking.shape;
        match self.aim {
            Aim::Whole if node.manhattan > 0 => node.score,
            Aim::Gather if node.manhattan > GATHERED * shape.cells() as i32 => node.manhattan,
            Aim::Row { .. } if usize::from(node.row.placed) < shape.width() => key,
            _ => REACHED,
        }
    }

    /// What a child's key is more than its score.
    #[inline(always)]
    pub fn steering(&self, node: &Node, ways: Ways, slide: &Slide) -> i32 {
        self.potential.costs[slide.from]
            + match self.aim {
                Aim::Row { .. } => self.row_cost(self.row_after(node, ways, slide), slide.from),
                _ if node.manhattan + slide.manhattan() == 0 => -GOAL_BONUS,
                _ => 0,
            }
    }

    /// What a move makes of a node's row. `ways` is the board before it.
    #[inline(always)]
    pub fn row_after(&self, node: &Node, ways: Ways, slide: &Slide) -> Row {
        match self.aim {
            Aim::Row { .. } if slide.home <= node.row.placed.into() => {
                self.changed_row(ways, slide, node.blank as usize)
            }
            _ => node.row,
        }
    }

    /// The same, where the tile that goes `to` a cell was placed, or comes next.
    fn changed_row(&self, ways: Ways, slide: &Slide, to: usize) -> Row {
        let ranking = &self.ranking;
        if slide.home != to {
            return Row { placed: slide.home as u16, next: to as u16 };
        }
        let is_placed =
            |&cell: &usize| cell != slide.from && ranking.home(ways, cell) == Some(cell);
        let placed = to + 1 + (to + 1..ranking.shape.width()).take_while(is_placed).count();
        let next =
            (placed..ranking.shape.cells()).find(|&it| ranking.home(ways, it) == Some(placed));
        Row { placed: placed as u16, next: next.unwrap_or(placed) as u16 }
    }

    #[inline]
    fn row_cost(&self, row: Row, blank: usize) -> i32 {
        let (ranking, terms) = (&self.ranking, &self.ranking.terms);
        let (placed, next) = (usize::from(row.placed), usize::from(row.next));
        let ahead = terms.fetch * ranking.distance(blank, next)
            + terms.carry * ranking.distance(next, placed);
        (if placed < ranking.shape.width() { ahead } else { 0 }) - terms.placed * placed as i32
    }
}
