//! The beam's evaluation function: boards with a lower *score* are preferred.
//!
//! The score is a cost for each tile, by its offset from its home, plus a cost for each local
//! pattern. A move changes only terms near the blank, so a child is scored in O(1), unbuilt. A small
//! neural network was not worth its cost: it saved less than one move on 7x7.

use std::{array::from_fn, sync::Arc};

use super::{
    heading::{HomeOffset, Offset, STEPS},
    neighbourhood::{AFTER, BEFORE, CellWindow},
    region::Region,
    weights::{Model, Terms},
};
use crate::puzzle::{Move, MoveSet, Shape};

/// A board as each cell's [`HomeOffset`], between the margins that a [`CellWindow`] needs.
#[derive(Clone, Copy)]
pub(super) struct OffsetBoard<'a>(pub &'a [HomeOffset]);

/// Precomputed facts about one cell of the board.
pub(super) struct CellInfo {
    pub moves: MoveSet,
    /// The cell's row and column.
    pub place: [u8; 2],
    /// The cost per step of Manhattan distance, for the tile whose goal is this cell.
    step_cost: i32,
    hash: u32,
}

/// The effect of a move on the tile that it slides.
#[derive(Clone, Copy)]
pub(super) struct TileMove {
    /// The tile's cell before the move. `home` is its goal cell, and `offset` its new offset.
    pub from: usize,
    pub home: usize,
    pub offset: Offset,
    /// The tile's offset along the blank's direction before the move, which adds 1 to that offset.
    pub along: i16,
}

pub(super) struct Ranking {
    pub shape: Shape,
    pub terms: Terms,
    pub model: Arc<Model>,
    pub cells: Vec<CellInfo>,
    pub windows: Vec<CellWindow>,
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

impl OffsetBoard<'_> {
    /// The length of a board of `shape`, margins included.
    pub fn len(shape: Shape) -> usize {
        BEFORE + shape.cells() + AFTER
    }

    /// The board of `region` as offsets, margins included.
    pub fn of(region: &Region) -> Vec<HomeOffset> {
        let mut board = vec![HomeOffset::BLANK; OffsetBoard::len(region.shape)];
        for cell in (0..region.shape.cells()).filter(|&cell| cell != region.blank()) {
            let (from, to) = (region.shape.place(cell), region.shape.place(region.home(cell)));
            board[BEFORE + cell] =
                HomeOffset::new((to.1 as i16 - from.1 as i16, to.0 as i16 - from.0 as i16));
        }
        board
    }

    #[inline]
    pub fn at(self, cell: usize) -> HomeOffset {
        self.0[BEFORE + cell]
    }

    /// Slides the tile in the cell `from` of `board` into the cell `blank`, where it has `offset`.
    #[inline]
    pub fn slide(board: &mut [HomeOffset], blank: usize, from: usize, offset: HomeOffset) {
        board[BEFORE + blank] = offset;
        board[BEFORE + from] = HomeOffset::BLANK;
    }
}

impl TileMove {
    /// The change in Manhattan distance that the move causes.
    #[inline]
    pub fn manhattan(&self) -> i32 {
        if self.along < 0 { -1 } else { 1 }
    }
}

impl Ranking {
    pub fn new(region: &Region, model: Arc<Model>, terms: Terms) -> Ranking {
        let shape = region.shape;
        let info = |cell: usize| {
            let ((row, column), [_, edges, far]) = (shape.place(cell), step_factors(region, cell));
            CellInfo {
                moves: shape.moves(cell),
                place: [row as u8, column as u8],
                step_cost: terms.step + (terms.edge as f32 * edges + terms.far as f32 * far) as i32,
                hash: twox_hash::XxHash3_64::oneshot(&(cell as u16).to_le_bytes()) as u32,
            }
        };
        let axis_cost = |gap: i32| terms.square * gap * gap + terms.axis * i32::from(gap != 0);
        Ranking {
            shape,
            terms,
            model,
            cells: (0..shape.cells()).map(info).collect(),
            windows: (0..shape.cells()).map(|cell| CellWindow::new(shape, cell)).collect(),
            axis_costs: from_fn(|byte| axis_cost((byte as i8).into())),
        }
    }

    /// The goal cell of the tile in `cell`, or `None` if the blank is there.
    #[inline]
    pub fn home(&self, board: OffsetBoard, cell: usize) -> Option<usize> {
        (board.at(cell) != HomeOffset::BLANK).then(|| self.beyond(cell, board.at(cell).offset()))
    }

    #[inline]
    fn beyond(&self, cell: usize, (x, y): Offset) -> usize {
        cell.wrapping_add_signed(isize::from(y) * self.shape.width() as isize + isize::from(x))
    }

    #[inline]
    pub fn distance(&self, a: usize, b: usize) -> i32 {
        let (a, b) = (self.cells[a].place, self.cells[b].place);
        i32::from(a[0].abs_diff(b[0])) + i32::from(a[1].abs_diff(b[1]))
    }

    /// Describes the legal move `step` from the cell `blank`, whose own content is not read.
    #[inline(always)]
    pub fn slide(&self, board: OffsetBoard, blank: usize, step: Move) -> TileMove {
        let (along_x, along_y) = STEPS[step as usize];
        let from = self.beyond(blank, (along_x, along_y));
        let (x, y) = board.at(from).offset();
        let (home, along) = (self.beyond(from, (x, y)), x * along_x + y * along_y);
        TileMove { from, home, offset: (x + along_x, y + along_y), along }
    }

    /// The change that `slide` causes in the moved tile's cost, local patterns aside.
    #[inline(always)]
    pub fn cost(&self, slide: &TileMove) -> i32 {
        let axis_cost = |offset: i16| self.axis_costs[usize::from(offset as u8)];
        self.cells[slide.home].step_cost * slide.manhattan() + axis_cost(slide.along + 1)
            - axis_cost(slide.along)
    }

    /// Updates the hash `before` for `slide`. A hash sums each tile's random number times its cell.
    #[inline(always)]
    pub fn hash(&self, before: u32, slide: &TileMove, blank: usize) -> u32 {
        let moved = blank.wrapping_sub(slide.from) as u32;
        before.wrapping_add(self.cells[slide.home].hash.wrapping_mul(moved))
    }
}
