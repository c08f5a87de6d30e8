//! The local patterns that the beam's ranking has weights for, and their numbering.
//!
//! A *pair* is the fine headings of two nearby cells: tiles that must pass each other cost the
//! most. A *square* is the coarse headings of two by two cells, which shows whether the blank could
//! rotate them together. Patterns that are symmetric to each other share one weight.

use std::array::from_fn;

use super::heading::{Coarse, Fine, Offset, STEPS, transformed};
use crate::runtime::sync::Lazy;

/// The offsets at which two cells form a pair: the four neighbours in move order, then theirs.
pub(super) const NEAR: [Offset; 12] = {
    let [down, left, right, up] = STEPS;
    [down, left, right, up, (-1, 1), (1, 1), (-1, -1), (1, -1), (0, 2), (-2, 0), (2, 0), (0, -2)]
};

/// The offsets of a 2x2 square's cells from its top left cell.
pub(super) const CORNERS: [Offset; 4] = [(0, 0), (1, 0), (0, 1), (1, 1)];

/// The factor by which the heading at each of the [`CORNERS`] is multiplied in a square's index.
pub(super) const CORNER_FACTORS: [u16; 4] = {
    let base = Coarse::COUNT as u16;
    [1, base, base.pow(2), base.pow(3)]
};

/// A value for each pair and square pattern. The arrays are oversized, to avoid bounds checks.
pub(super) struct Patterns<T> {
    pub pairs: Box<[T; 3 << 16]>,
    pub squares: Box<[T; 1 << 16]>,
}

const PAIRS: usize = Fine::COUNT * NEAR.len() * Fine::COUNT;
const SQUARES: usize = Coarse::COUNT.pow(4);

/// The index of the pair of headings `own` and `other`, whose cells are `NEAR[place]` apart.
#[inline(always)]
pub(super) fn pair_index(own: Fine, place: usize, other: Fine) -> usize {
    let row = own.0.wrapping_mul((NEAR.len() * Fine::COUNT) as u16);
    usize::from(row) + place * Fine::COUNT + other.index()
}

/// The index of the 2x2 square that has the headings `corners` at its [`CORNERS`].
pub(super) fn square_index(corners: [Coarse; 4]) -> usize {
    corners.iter().zip(CORNER_FACTORS).map(|(it, factor)| it.index() * usize::from(factor)).sum()
}

/// The number of each pattern's weight, counting from 1, and how many weights there are.
pub(super) static WEIGHT_NUMBERS: Lazy<(Patterns<u16>, usize)> = Lazy::new(|| {
    let (mut numbers, mut count) = (Patterns::<u16>::zeroed(), 0);
    let place_of = |offset| NEAR.iter().position(|&it| it == offset).expect("it is symmetric");
    for (place, offset) in NEAR.into_iter().enumerate() {
        let images: [_; 8] = from_fn(|symmetry| transformed(symmetry, offset));
        let images = images.map(|(x, y)| (place_of((x, y)), place_of((-x, -y))));
        for (a, b) in pairs_of(Fine::all()) {
            if numbers.pairs[pair_index(a, place, b)] == 0 {
                count += 1;
                for (symmetry, (there, back)) in images.into_iter().enumerate() {
                    let (a, b) = (a.transformed(symmetry), b.transformed(symmetry));
                    numbers.pairs[pair_index(a, there, b)] = count;
                    numbers.pairs[pair_index(b, back, a)] = count;
                }
            }
        }
    }
    for corners in pairs_of(pairs_of(Coarse::all())).map(|((a, b), (c, d))| [a, b, c, d]) {
        if numbers.squares[square_index(corners)] == 0 {
            count += 1;
            for symmetry in 0..8 {
                let mut image = corners;
                for ((x, y), corner) in CORNERS.into_iter().zip(corners) {
                    let (x, y) = transformed(symmetry, (2 * x - 1, 2 * y - 1));
                    image[usize::from(x > 0) + 2 * usize::from(y > 0)] =
                        corner.transformed(symmetry);
                }
                numbers.squares[square_index(image)] = count;
            }
        }
    }
    (numbers, count.into())
});

/// Every ordered pair of `items`, including each item with itself.
fn pairs_of<T: Copy>(
    items: impl Iterator<Item = T> + Clone,
) -> impl Iterator<Item = (T, T)> + Clone {
    items.clone().flat_map(move |a| items.clone().map(move |b| (a, b)))
}

impl<T: bytemuck::Pod> Patterns<T> {
    fn zeroed() -> Patterns<T> {
        Patterns { pairs: bytemuck::zeroed_box(), squares: bytemuck::zeroed_box() }
    }
}

impl Patterns<i16> {
    /// Expands `weights`, in the order of [`WEIGHT_NUMBERS`], to a cost per pattern. A pair without
    /// the blank is stored as its cost minus the cost with the blank in place of its first cell.
    pub fn weighted(weights: &[i16]) -> Patterns<i16> {
        let (numbers, mut costs) = (&WEIGHT_NUMBERS.0, Patterns::zeroed());
        let pairs = costs.pairs.iter_mut().zip(&numbers.pairs[..PAIRS]);
        let squares = costs.squares.iter_mut().zip(&numbers.squares[..SQUARES]);
        for (cost, &number) in pairs.chain(squares) {
            *cost = weights[usize::from(number) - 1];
        }
        for (own, other) in pairs_of(Fine::all().filter(|&heading| heading != Fine::BLANK)) {
            for place in 0..NEAR.len() {
                costs.pairs[pair_index(own, place, other)] -=
                    costs.pairs[pair_index(Fine::BLANK, place, other)];
            }
        }
        costs
    }
}
