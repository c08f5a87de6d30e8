//! The headings around the blank, from which follows what any move does to the patterns' cost.
//!
//! A view is seven rows of eight cells, copied whole and then masked, so that it takes a few vector
//! instructions on any processor. Each move has its own copy of the code, with every place fixed.

use std::array::from_fn;

use bytemuck::{Zeroable, cast};
use wide::{i16x8, u16x8};

use super::{
    heading::{Coarse, Fine, Offset, STEPS, Way},
    patterns::{CORNER_FACTORS, CORNERS, NEAR, Patterns, pair_index},
};
use crate::puzzle::Shape;

/// How far from the blank a child's patterns reach.
const REACH: usize = 3;
const ROWS: usize = 2 * REACH + 1;
const ROW: usize = 8;
/// A board is followed by so many cells of anything, and has [`BEFORE`] in front.
pub(super) const AFTER: usize = ROW - REACH - 1;
pub(super) const BEFORE: usize = REACH;

/// A loop that is written out, with its counter a constant. The compiler would not do so itself, and
/// the scoring would take twice as long.
macro_rules! unrolled {
    ($counter:ident in [$($value:literal)*] $body:block) => {$({
        const $counter: usize = $value;
        $body
    })*};
}

/// Where the view from one cell is on the board.
pub(super) struct Window {
    starts: [u16; ROWS],
    /// All ones for each cell that is on the board.
    masks: [i16x8; ROWS],
}

#[derive(Clone, Copy, Zeroable)]
pub(super) struct View {
    fine: [[Fine; ROW]; ROWS],
    coarse: [[Coarse; ROW]; ROWS],
    /// The index of the square that has its top left corner in each cell near the middle.
    squares: [[u16; ROW]; ROWS],
}

impl Window {
    pub fn new(shape: Shape, cell: usize) -> Window {
        let (row, column) = shape.place(cell);
        let within = |at: usize, side| at.checked_sub(REACH).filter(|&at| at < side);
        let mut window = Window { starts: [0; ROWS], masks: [i16x8::ZERO; ROWS] };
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

impl View {
    /// Looks at a board, which is `padded` with its margins, through the window of its blank's cell.
    #[inline(always)]
    pub fn look(&mut self, padded: &[Way], window: &Window) {
        unrolled!(Y in [0 1 2 3 4 5 6] {
            let ways = eight(padded, window.starts[Y].into());
            self.fine[Y] = Fine::of_row(ways, window.masks[Y]);
            // No square reaches the first row or the last.
            if (1..ROWS - 1).contains(&Y) {
                self.coarse[Y] = Coarse::of_row(ways, window.masks[Y]);
            }
        });
        (self.fine[REACH][REACH], self.coarse[REACH][REACH]) = (Fine::BLANK, Coarse::BLANK);
    }

    /// Completes the view. Reading it back straight after [`View::look`] would stall.
    #[inline(always)]
    pub fn index_squares(&mut self) {
        let headings = |first| cast::<_, u16x8>(eight(self.coarse.as_flattened(), first));
        let pairs: [u16x8; ROWS - 2] =
            from_fn(|y| headings((y + 1) * ROW) + headings((y + 1) * ROW + 1) * CORNER_FACTORS[1]);
        for y in 1..ROWS - 2 {
            self.squares[y] = cast(pairs[y - 1] + pairs[y] * CORNER_FACTORS[2]);
        }
    }

    /// What the move `STEP` adds to the cost of the patterns, if its tile had so far to go `along` it.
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
            // The square that has the blank at this corner, and the one that has the tile there.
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

    /// What the square whose top left corner is at an offset costs more, if its index has this `gain`.
    #[inline(always)]
    fn square_change(&self, costs: &Patterns<i16>, corner: Offset, gain: u16) -> i16 {
        let index = at(&self.squares, corner);
        costs.squares[usize::from(index.wrapping_add(gain))] - costs.squares[usize::from(index)]
    }
}

#[inline(always)]
fn eight<T: Copy>(items: &[T], first: usize) -> [T; ROW] {
    *items[first..first + ROW].first_chunk().expect("there are eight")
}

/// What a heading at an offset from a square's top left corner adds to its index.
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
