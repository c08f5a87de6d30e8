//! The beam's evaluation function: boards with a lower *score* are preferred.
//!
//! The score is a cost for each tile, by its offset from its home, plus a cost for each local
//! pattern. A move changes only terms near the blank, so a child is scored in O(1), unbuilt.

use std::{array::from_fn, sync::Arc};

use super::{
    heading::{Offset, STEPS, Way},
    patterns::Patterns,
    region::Region,
    view::{AFTER, BEFORE, Window},
    weights::{Model, Terms},
};
use crate::puzzle::{Move, MoveSet, Shape};

/// A board as each cell's [`HomeOffset`], between the margins that a [`CellWindow`] needs.
#[derive(Clone, Copy)]
pub(super) struct Ways<'a>(pub &'a [Way]);

/// Precomputed facts about one cell of the board.
pub(super) struct Site {
    pub moves: MoveSet,
    place: (u8, u8),
    /// The cost per step of Manhattan distance, for the tile whose goal is this cell.
    step_cost: i32,
    hash: u32,
}

/// The effect of a move on the tile that it slides.
#[derive(Clone, Copy)]
pub(super) struct Slide {
    /// The tile's cell before the move. `home` is its goal cell, and `offset` its new offset.
    pub from: usize,
    pub home: usize,
    pub way: Offset,
    /// The tile's offset along the blank's direction before the move, which adds 1 to that offset.
    pub along: i16,
}

pub(super) struct Ranking {
    pub shape: Shape,
    pub terms: Terms,
    model: Arc<Model>,
    pub sites: Vec<Site>,
    pub windows: Vec<Window>,
    /// The cost of a tile's offset on one axis, indexed by the offset's low byte.
    axis_costs: [i32; 256],
}

/// The factors of the [`Terms`] `step`, `edge` and `far`, for the tile whose goal cell is `home`.
pub(super) fn step_factors(region: &Region, home: usize) -> [f32; 3] {
    let ((row, column), shape) = (region.shape.place(home), region.shape);
    let is_edge = |at: usize, side: usize| u8::from(at == 0 || at + 1 == side);
    let edges = is_edge(row, shape.height()) + is_edge(column, shape.width());
    let longest = shape.width() + shape.height() - 2;
    [1.0, edges.into(), shape.distance(home, region.blank_home) as f32 / longest as f32]
}

impl Ways<'_> {
    /// The length of a board of `shape`, margins included.
    pub fn len(shape: Shape) -> usize {
        BEFORE + shape.cells() + AFTER
    }

    /// The board of `region` as offsets, margins included.
    pub fn of(region: &Region) -> Vec<Way> {
        let mut ways = vec![Way::BLANK; Ways::len(region.shape)];
        for cell in (0..region.shape.cells()).filter(|&cell| cell != region.blank()) {
            let (from, to) = (region.shape.place(cell), region.shape.place(region.home(cell)));
            ways[BEFORE + cell] =
                Way::new((to.1 as i16 - from.1 as i16, to.0 as i16 - from.0 as i16));
        }
        ways
    }

    #[inline]
    pub fn at(self, cell: usize) -> Way {
        self.0[BEFORE + cell]
    }
}

impl Slide {
    /// The change in Manhattan distance that the move causes.
    #[inline]
    pub fn manhattan(&self) -> i32 {
        if self.along < 0 { -1 } else { 1 }
    }

    /// Applies the move to the board `offsets`, whose blank is in the cell `blank`.
    #[inline]
    pub fn make(&self, ways: &mut [Way], blank: usize) {
        (ways[BEFORE + blank], ways[BEFORE + self.from]) = (Way::new(self.way), Way::BLANK);
    }
}

impl Ranking {
    pub fn new(region: &Region, model: Arc<Model>, terms: Terms) -> Ranking {
        let shape = region.shape;
        let site = |cell: usize| {
            let ((row, column), [_, edges, far]) = (shape.place(cell), step_factors(region, cell));
            Site {
                moves: shape.moves(cell),
                place: (row as u8, column as u8),
                step_cost: terms.step + (terms.edge as f32 * edges + terms.far as f32 * far) as i32,
                hash: twox_hash::XxHash3_64::oneshot(&(cell as u16).to_le_bytes()) as u32,
            }
        };
        let axis_cost = |way: i32| terms.square * way * way + terms.axis * i32::from(way != 0);
        Ranking {
            shape,
            terms,
            model,
            sites: (0..shape.cells()).map(site).collect(),
            windows: (0..shape.cells()).map(|cell| Window::new(shape, cell)).collect(),
            axis_costs: from_fn(|byte| axis_cost((byte as i8).into())),
        }
    }

    pub fn costs(&self) -> &Patterns<i16> {
        self.model.costs()
    }

    /// The goal cell of the tile in `cell`, or `None` if the blank is there.
    #[inline]
    pub fn home(&self, ways: Ways, cell: usize) -> Option<usize> {
        (ways.at(cell) != Way::BLANK).then(|| self.beyond(cell, ways.at(cell).offset()))
    }

    #[inline]
    fn beyond(&self, cell: usize, (x, y): Offset) -> usize {
        cell.wrapping_add_signed(isize::from(y) * self.shape.width() as isize + isize::from(x))
    }

    #[inline]
    pub fn distance(&self, a: usize, b: usize) -> i32 {
        let (a, b) = (self.sites[a].place, self.sites[b].place);
        i32::from(a.0.abs_diff(b.0)) + i32::from(a.1.abs_diff(b.1))
    }

    /// Describes the legal move `step` from the cell `blank`, whose own content is not read.
    #[inline(always)]
    pub fn slide(&self, ways: Ways, blank: usize, step: Move) -> Slide {
        let (along_x, along_y) = STEPS[step as usize];
        let from = self.beyond(blank, (along_x, along_y));
        let (x, y) = ways.at(from).offset();
        let (home, along) = (self.beyond(from, (x, y)), x * along_x + y * along_y);
        Slide { from, home, way: (x + along_x, y + along_y), along }
    }

    /// The change that `slide` causes in the moved tile's cost, local patterns aside.
    #[inline(always)]
    pub fn cost(&self, slide: &Slide) -> i32 {
        let axis_cost = |way: i16| self.axis_costs[usize::from(way as u8)];
        self.sites[slide.home].step_cost * slide.manhattan() + axis_cost(slide.along + 1)
            - axis_cost(slide.along)
    }

    /// Updates the hash `before` for `slide`. A hash sums each tile's random number times its cell.
    #[inline(always)]
    pub fn hash(&self, before: u32, slide: &Slide, blank: usize) -> u32 {
        let moved = blank.wrapping_sub(slide.from) as u32;
        before.wrapping_add(self.sites[slide.home].hash.wrapping_mul(moved))
    }
}
