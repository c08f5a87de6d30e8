//! The headings around the blank, which determine how any move changes the local patterns' cost.
//!
//! A *neighbourhood* is seven rows of eight cells, copied whole and then masked in a few vector
//! instructions on any processor. Each move has its own copy of the code, with fixed indices.

use std::array::from_fn;

use bytemuck::{Zeroable, cast};
use wide::{i16x8, u16x8};

use super::{
    heading::{Coarse, Fine, HomeOffset, Offset, STEPS},
    patterns::{CORNER_FACTORS, CORNERS, NEAR, Patterns, pair_index},
};
use crate::puzzle::Shape;

/// How many cells from the blank the patterns that a move changes can extend.
const REACH: usize = 3;
const ROWS: usize = 2 * REACH + 1;
const ROW: usize = 8;
/// The cells of padding after a board, so that row loads stay in bounds. [`BEFORE`] precede it.
pub(super) const AFTER: usize = ROW - REACH - 1;
pub(super) const BEFORE: usize = REACH;

/// Unrolls a loop, making its counter a constant. The compiler would not unroll it by itself, and
/// scoring would take twice as long.
macro_rules! unrolled {
    ($counter:ident in [$($value:literal)*] $body:block) => {$({
        const $counter: usize = $value;
        $body
    })*};
}

/// Where each row of one cell's [`Neighbourhood`] starts in a padded board, and which cells exist.
pub(super) struct CellWindow {
    starts: [u16; ROWS],
    /// All ones for each cell that is on the board, and 0 for each that is off it.
    masks: [i16x8; ROWS],
}

/// The headings of the cells around one board's blank, which is in the middle.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Neighbourhood {
    fine: [[Fine; ROW]; ROWS],
    coarse: [[Coarse; ROW]; ROWS],
    /// For each cell near the middle, the index of the 2x2 pattern whose top left corner it is.
    squares: [[u16; ROW]; ROWS],
}

impl CellWindow {
    pub fn new(shape: Shape, cell: usize) -> CellWindow {
        let (row, column) = shape.place(cell);
        let within = |at: usize, side| at.checked_sub(REACH).filter(|&at| at < side);
        let mut window = CellWindow { starts: [0; ROWS], masks: [i16x8::ZERO; ROWS] };
        for y in 0..ROWS {
            if let Some(row) = within(row + y, shape.height()) {
                window.starts[y] = (row * shape.width() + column) as u16;
                window.masks[y] = i16x8::from_array(from_fn(|x| {
                    -i16::from(within(column + x, shape.width()).is_some())
                }));
            }
        }
        window
    }
}

impl Neighbourhood {
    /// Loads the headings around the blank from the board `padded`, through the blank's `window`.
    #[inline(always)]
    pub fn load(&mut self, padded: &[HomeOffset], window: &CellWindow) {
        unrolled!(Y in [0 1 2 3 4 5 6] {
            let offsets = eight(padded, window.starts[Y].into());
            self.fine[Y] = Fine::of_row(offsets, window.masks[Y]);
            // No 2x2 pattern that a move changes reaches the first row or the last.
            if (1..ROWS - 1).contains(&Y) {
                self.coarse[Y] = Coarse::of_row(offsets, window.masks[Y]);
            }
        });
        (self.fine[REACH][REACH], self.coarse[REACH][REACH]) = (Fine::BLANK, Coarse::BLANK);
    }

    /// Fills `squares`. Doing so straight after [`Neighbourhood::load`] would stall on its stores.
    #[inline(always)]
    pub fn index_squares(&mut self) {
        let headings = |first| cast::<_, u16x8>(eight(self.coarse.as_flattened(), first));
        let pairs: [u16x8; ROWS - 2] =
            from_fn(|y| headings((y + 1) * ROW) + headings((y + 1) * ROW + 1) * CORNER_FACTORS[1]);
        for y in 1..ROWS - 2 {
            self.squares[y] = cast(pairs[y - 1] + pairs[y] * CORNER_FACTORS[2]);
        }
    }

    /// The change in the local patterns' cost by the move `STEP`. `along` is `TileMove::along`.
    #[inline(always)]
    pub fn change<const STEP: usize>(&self, costs: &Patterns<i16>, along: i16) -> i16 {
        let (from, mut cost) = (STEPS[STEP], 0);
        let (before, after) = (at(&self.fine, from), at(&self.fine, from).after(from, along));
        const { assert!(NEAR.len() == 12) };
        unrolled!(PLACE in [0 1 2 3 4 5 6 7 8 9 10 11] {
            let (x, y) = NEAR[PLACE];
            let beside = if PLACE == STEP { Fine::BLANK } else { at(&self.fine, (x, y)) };
            cost += costs.pairs[pair_index(after, PLACE, beside)];
            cost -= costs.pairs[pair_index(before, PLACE, at(&self.fine, (from.0 + x, from.1 + y)))];
        });

        let tile = at(&self.coarse, from);
        let arriving = tile.after(from, along).0.wrapping_sub(Coarse::BLANK.0);
        let leaving = Coarse::BLANK.0 - tile.0;
        unrolled!(CORNER in [0 1 2 3] {
            // Update the square with the blank at this corner, and the square with the tile there.
            let ((x, y), factor) = (CORNERS[CORNER], CORNER_FACTORS[CORNER]);
            let shared = corner_factor((x + from.0, y + from.1));
            let gain = arriving.wrapping_mul(factor).wrapping_add(leaving.wrapping_mul(shared));
            cost += self.square_change(costs, (-x, -y), gain);
            if corner_factor((x - from.0, y - from.1)) == 0 {
                let corner = (from.0 - x, from.1 - y);
                cost += self.square_change(costs, corner, leaving.wrapping_mul(factor));
            }
        });
        cost
    }

    /// The change in cost of the 2x2 pattern at `corner` (top left) when its index gains `gain`.
    #[inline(always)]
    fn square_change(&self, costs: &Patterns<i16>, corner: Offset, gain: u16) -> i16 {
        let index = at(&self.squares, corner);
        costs.squares[usize::from(index.wrapping_add(gain))] - costs.squares[usize::from(index)]
    }
}

#[inline(always)]
pub(super) fn eight<T: Copy>(items: &[T], first: usize) -> [T; ROW] {
    *items[first..first + ROW].first_chunk().expect("there are eight")
}

/// The factor in a square's index of the cell at `offset` from its top left, or 0 if outside it.
#[inline(always)]
fn corner_factor(offset: Offset) -> u16 {
    match offset {
        (x @ 0..2, y @ 0..2) => CORNER_FACTORS[(2 * y + x) as usize],
        _ => 0,
    }
}

#[inline(always)]
fn at<T: Copy>(rows: &[[T; ROW]; ROWS], (x, y): Offset) -> T {
    rows[REACH.wrapping_add_signed(y.into())][REACH.wrapping_add_signed(x.into())]
}
