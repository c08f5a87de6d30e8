//! The target of one beam search, and the *steering* terms that are added to scores to reach it.

use std::sync::Arc;

use super::{
    heading::HomeOffset,
    node::{BeamNode, RowProgress},
    partial::{self, PartialRanking},
    potential::Potential,
    ranking::{OffsetBoard, Ranking, TileMove},
    region::Region,
    weights::Model,
};
use crate::puzzle::Move;

/// [`Aim::Gather`] is reached when the tiles' mean distance from their goal cells is at most this.
const GATHERED: i32 = 2;
/// What [`Guide::remaining`] returns for a node that has reached the beam's aim.
pub(super) const REACHED: i32 = i32::MIN;
/// The amount taken off the goal board's sort key, so that the beam is sure to keep it.
pub(super) const GOAL_BONUS: i32 = 1 << 20;

/// The condition at which a beam search succeeds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// Solve the whole board.
    Whole,
    /// Bring the tiles near their goal cells.
    Gather,
    /// Solve the top row, without moving its first `locked` tiles.
    Row { locked: usize },
    /// Meet a partial goal, without moving the first `locked` tiles of the top row.
    Partial { locked: usize },
}

/// Evaluates a beam's nodes: the board ranking, plus the terms that steer towards the beam's aim.
pub(super) struct Guide {
    aim: Aim,
    pub ranking: Ranking,
    pub potential: Potential,
    /// For [`Aim::Partial`], the ranking that takes the place of the patterns and the potential.
    pub partial: Option<PartialRanking>,
}

impl Guide {
    pub fn new(region: &Region, aim: Aim, model: Arc<Model>) -> Guide {
        let terms = match aim {
            Aim::Whole => model.weights.whole,
            Aim::Gather => model.weights.gather,
            Aim::Row { .. } => model.weights.row,
            Aim::Partial { .. } => partial::TERMS,
        };
        let mut ranking = Ranking::new(region, model, terms);
        if let Aim::Row { locked: locked @ 1.. } | Aim::Partial { locked: locked @ 1.. } = aim {
            let top_rows = 2 * region.shape.width();
            for (cell, info) in ranking.cells.iter_mut().enumerate().take(top_rows) {
                let is_open = |&step: &Move| region.shape.neighbour(cell, step) >= Some(locked);
                info.moves = info.moves.iter().filter(is_open).collect();
            }
        }
        let partial = matches!(aim, Aim::Partial { .. }).then(|| PartialRanking::new(region));
        Guide { aim, ranking, potential: Potential::flat(region.shape), partial }
    }

    /// The board of `region`, as the beam stores it.
    pub fn board(&self, region: &Region) -> Vec<HomeOffset> {
        if self.partial.is_some() { PartialRanking::board(region) } else { OffsetBoard::of(region) }
    }

    pub fn root(&self, region: &Region) -> BeamNode {
        let placed = region.placed();
        let counts = |&cell: &usize| self.partial.is_none() || !region.has_open_tile(cell);
        let distance = |cell| self.ranking.distance(cell, region.home(cell));
        BeamNode {
            hash: 0x9e37_79b9,
            manhattan: region.misplaced().filter(counts).map(distance).sum(),
            blank: region.blank() as u16,
            row: RowProgress { placed: placed as u16, next: region.find(placed) as u16 },
            ..BeamNode::default()
        }
    }

    /// How many levels a beam may go without progress before it stops.
    pub fn patience(&self) -> usize {
        let shape = self.ranking.shape;
        match self.aim {
            Aim::Whole => 3 * (shape.width() + shape.height()),
            Aim::Gather => shape.cells(),
            Aim::Row { .. } => 18,
            Aim::Partial { .. } => 30 + shape.width() + shape.height(),
        }
    }

    /// Every few levels, refits the blank's potential to `board`, the best board of `level`.
    pub fn refit_potential(&mut self, level: usize, board: OffsetBoard) {
        let shape = self.ranking.shape;
        let sides = shape.width() + shape.height();
        let interval = match self.aim {
            Aim::Whole => (shape.cells() / 16).max(4),
            Aim::Gather => sides,
            Aim::Row { .. } | Aim::Partial { .. } => return,
        };
        if level.is_multiple_of(interval) {
            self.potential.fit(&self.ranking, board, if level == 0 { sides } else { 3 });
        }
    }

    /// How far `node`, whose sort key is `key`, is from the aim (less is nearer), or [`REACHED`].
    #[inline]
    pub fn remaining(&self, node: &BeamNode, key: i32) -> i32 {
        let shape = self.ranking.shape;
        match self.aim {
            Aim::Whole if node.manhattan > 0 => node.score,
            Aim::Gather if node.manhattan > GATHERED * shape.cells() as i32 => node.manhattan,
            Aim::Row { .. } if usize::from(node.row.placed) < shape.width() => key,
            _ if let Some(partial) = &self.partial
                && !partial.is_goal(node.manhattan, node.blank.into()) =>
            {
                key
            }
            _ => REACHED,
        }
    }

    /// The amount added to the score of the child that `slide` makes, to give the child's sort key.
    #[inline(always)]
    pub fn steering(&self, node: &BeamNode, board: OffsetBoard, slide: &TileMove) -> i32 {
        self.potential.costs[slide.from]
            + match self.aim {
                Aim::Row { .. } => self.row_cost(self.row_after(node, board, slide), slide.from),
                _ if node.manhattan + slide.manhattan() == 0 => -GOAL_BONUS,
                _ => 0,
            }
    }

    /// The progress on the top row after `slide`. `board` is that of `node`, before the move.
    #[inline(always)]
    pub fn row_after(&self, node: &BeamNode, board: OffsetBoard, slide: &TileMove) -> RowProgress {
        match self.aim {
            Aim::Row { .. } if slide.home <= node.row.placed.into() => {
                self.changed_row(board, slide, node.blank as usize)
            }
            _ => node.row,
        }
    }

    /// The top row's progress after `slide` takes a placed tile, or the next one, to the cell `to`.
    fn changed_row(&self, board: OffsetBoard, slide: &TileMove, to: usize) -> RowProgress {
        let ranking = &self.ranking;
        if slide.home != to {
            return RowProgress { placed: slide.home as u16, next: to as u16 };
        }
        let is_placed =
            |&cell: &usize| cell != slide.from && ranking.home(board, cell) == Some(cell);
        let placed = to + 1 + (to + 1..ranking.shape.width()).take_while(is_placed).count();
        let next =
            (placed..ranking.shape.cells()).find(|&it| ranking.home(board, it) == Some(placed));
        RowProgress { placed: placed as u16, next: next.unwrap_or(placed) as u16 }
    }

    #[inline]
    fn row_cost(&self, row: RowProgress, blank: usize) -> i32 {
        let (ranking, terms) = (&self.ranking, &self.ranking.terms);
        let (placed, next) = (usize::from(row.placed), usize::from(row.next));
        let ahead = terms.fetch * ranking.distance(blank, next)
            + terms.carry * ranking.distance(next, placed);
        (if placed < ranking.shape.width() { ahead } else { 0 }) - terms.placed * placed as i32
    }
}
