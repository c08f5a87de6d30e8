//! What a beam keeps in a cell, and what its ranking sees there: which way the tile has to go.

use bytemuck::{Pod, Zeroable};
use wide::i16x8;

/// Columns to the right, and rows down.
pub(super) type Offset = (i16, i16);

/// Where each move takes the blank.
pub(super) const STEPS: [Offset; 4] = [(0, 1), (-1, 0), (1, 0), (0, -1)];

/// One of the square's eight symmetries, applied to an offset.
pub(super) fn turned(symmetry: usize, (x, y): Offset) -> Offset {
    let (x, y) = (if symmetry & 1 == 0 { x } else { -x }, if symmetry & 2 == 0 { y } else { -y });
    if symmetry & 4 == 0 { (x, y) } else { (y, x) }
}

/// The offset from a tile to its home, at a byte an axis.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Way(i16);

impl Way {
    /// No tile is this far from home.
    pub const BLANK: Way = Way(i16::MIN);

    #[inline]
    pub fn new((x, y): Offset) -> Way {
        Way(y << 8 | x & 0xff)
    }

    #[inline]
    pub fn offset(self) -> Offset {
        (self.0 << 8 >> 8, self.0 >> 8)
    }
}

/// A way that is cut short at `REACH` cells on each axis; or the blank; or a cell off the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Heading<const REACH: i16>(pub u16);

/// Only the direction.
pub(super) type Coarse = Heading<1>;
/// Also how far, where that is only a step or two.
pub(super) type Fine = Heading<3>;

impl<const REACH: i16> Heading<REACH> {
    const SIDE: i16 = 2 * REACH + 1;
    pub const WALL: Self = Heading(0);
    pub const BLANK: Self = Heading((Self::SIDE * Self::SIDE + 1) as u16);
    pub const COUNT: usize = Self::BLANK.0 as usize + 1;

    pub fn new((x, y): Offset) -> Self {
        let (x, y) = (x.clamp(-REACH, REACH) + REACH, y.clamp(-REACH, REACH) + REACH);
        Heading((y * Self::SIDE + x + 1) as u16)
    }

    /// The headings of eight ways at once. Those whose mask is 0 are walls.
    #[inline(always)]
    pub fn of_row(ways: [Way; 8], masks: i16x8) -> [Self; 8] {
        let (ways, reach) = (bytemuck::cast::<_, i16x8>(ways), i16x8::splat(REACH));
        let (x, y): (i16x8, i16x8) = (ways << 8 >> 8, ways >> 8);
        let (x, y) = (x.max(-reach).min(reach), y.max(-reach).min(reach));
        bytemuck::cast((y * Self::SIDE + x + (REACH * Self::SIDE + REACH + 1)) & masks)
    }

    /// A tile's heading after it is slid by the blank's `step`, if it had so far to go `along` that.
    #[inline(always)]
    pub fn after(self, (x, y): Offset, along: i16) -> Self {
        let is_felt = i16::from((-REACH..REACH).contains(&along));
        Heading(self.0.wrapping_add_signed(is_felt * (y * Self::SIDE + x)))
    }

    /// Every heading.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..=Self::BLANK.0).map(Heading)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn turned(self, symmetry: usize) -> Self {
        let number = self.0 as i16 - 1;
        let way = (number % Self::SIDE - REACH, number / Self::SIDE - REACH);
        if self == Self::WALL || self == Self::BLANK {
            self
        } else {
            Self::new(turned(symmetry, way))
        }
    }
}
