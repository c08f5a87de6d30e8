//! A beam's boards store each tile's offset to its goal cell. A *heading* is that offset, clamped.

use bytemuck::{Pod, Zeroable};
use wide::i16x8;

/// A displacement on the board, as (columns to the right, rows down).
pub(super) type Offset = (i16, i16);

/// The blank's displacement for each move, in the order of `Move::ALL`.
pub(super) const STEPS: [Offset; 4] = [(0, 1), (-1, 0), (1, 0), (0, -1)];

/// Applies one of the square's eight symmetries to an offset: bits 0 and 1 flip, bit 2 transposes.
pub(super) fn transformed(symmetry: usize, (x, y): Offset) -> Offset {
    let (x, y) = (if symmetry & 1 == 0 { x } else { -x }, if symmetry & 2 == 0 { y } else { -y });
    if symmetry & 4 == 0 { (x, y) } else { (y, x) }
}

/// The offset from a tile's cell to its goal cell, at one byte per axis.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct HomeOffset(i16);

impl HomeOffset {
    /// Marks the blank's cell. No tile is this far from its goal cell.
    pub const BLANK: HomeOffset = HomeOffset(i16::MIN);
    /// Marks a tile that may end anywhere, in a beam that [ignores](super::partial) such tiles.
    pub const OPEN: HomeOffset = HomeOffset(i16::MIN + 1);

    /// Whether this is the offset of a tile that has a goal cell, and is not in it.
    #[inline(always)]
    pub fn is_misplaced(self) -> bool {
        self.0 > HomeOffset::OPEN.0 && self.0 != 0
    }

    /// [`HomeOffset::is_misplaced`] for eight cells at once, as lanes of all ones or of 0.
    #[inline(always)]
    pub fn are_misplaced(offsets: [HomeOffset; 8]) -> i16x8 {
        let offsets = bytemuck::cast::<_, i16x8>(offsets);
        offsets.simd_gt(i16x8::splat(HomeOffset::OPEN.0)) & !offsets.simd_eq(i16x8::ZERO)
    }

    #[inline]
    pub fn new((x, y): Offset) -> HomeOffset {
        HomeOffset(y << 8 | x & 0xff)
    }

    #[inline]
    pub fn offset(self) -> Offset {
        (self.0 << 8 >> 8, self.0 >> 8)
    }
}

/// A cell's content: its tile's offset to the goal, clamped to `REACH`; the blank; or a wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Heading<const REACH: i16>(pub u16);

/// A heading that keeps only the direction from a tile to its goal cell.
pub(super) type Coarse = Heading<1>;
/// A heading that also keeps the distance on each axis: 0, 1, 2, or more.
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

    /// The headings of eight cells at once. Cells whose lane of `masks` is 0 become walls.
    #[inline(always)]
    pub fn of_row(offsets: [HomeOffset; 8], masks: i16x8) -> [Self; 8] {
        let (offsets, reach) = (bytemuck::cast::<_, i16x8>(offsets), i16x8::splat(REACH));
        let (x, y): (i16x8, i16x8) = (offsets << 8 >> 8, offsets >> 8);
        let (x, y) = (x.max(-reach).min(reach), y.max(-reach).min(reach));
        bytemuck::cast((y * Self::SIDE + x + (REACH * Self::SIDE + REACH + 1)) & masks)
    }

    /// The tile's heading after the blank steps by `(x, y)` into its cell. `along` is the tile's
    /// unclamped offset in that direction before the move.
    #[inline(always)]
    pub fn after(self, (x, y): Offset, along: i16) -> Self {
        let is_felt = i16::from((-REACH..REACH).contains(&along));
        Heading(self.0.wrapping_add_signed(is_felt * (y * Self::SIDE + x)))
    }

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..=Self::BLANK.0).map(Heading)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn transformed(self, symmetry: usize) -> Self {
        let number = self.0 as i16 - 1;
        let offset = (number % Self::SIDE - REACH, number / Self::SIDE - REACH);
        let is_tile = self != Self::WALL && self != Self::BLANK;
        if is_tile { Self::new(transformed(symmetry, offset)) } else { self }
    }
}
