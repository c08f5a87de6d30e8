//! Bitboard operations: where the blank can go, and which tiles can slide.

use crate::puzzle::{Shape, ones};

/// A set of tile slides: for each of four directions, a 32-bit mask of the cells that tiles leave.
pub(super) type Slides = u128;

/// The slides in all four directions out of each cell in `cells`.
#[inline]
pub(super) fn slides_from(cells: u32) -> Slides {
    Slides::from(cells) * (1 | 1 << 32 | 1 << 64 | 1 << 96)
}

/// A shape's bit masks, for working on whole sets of cells at once.
#[derive(Clone, Copy)]
pub(super) struct Geometry {
    width: usize,
    all: u32,
    first_column: u32,
    dark: u32,
}

impl Geometry {
    pub fn new(shape: Shape) -> Geometry {
        let cells_where = |test: fn((usize, usize)) -> bool| -> u32 {
            (0..shape.cells()).filter(|&cell| test(shape.place(cell))).map(|cell| 1 << cell).sum()
        };
        Geometry {
            width: shape.width(),
            all: cells_where(|_| true),
            first_column: cells_where(|(_, column)| column == 0),
            dark: cells_where(|(row, column)| (row + column) % 2 == 1),
        }
    }

    /// For each direction, its change in cell number, and `cells` shifted one step that way.
    #[inline]
    fn beside(self, cells: u32) -> [(isize, u32); 4] {
        [
            (1, cells << 1 & !self.first_column),
            (-1, (cells & !self.first_column) >> 1),
            (self.width as isize, cells << self.width),
            (-(self.width as isize), cells >> self.width),
        ]
    }

    /// The cells that the blank can reach from `blank` without entering `occupied`.
    #[inline]
    pub fn region(self, occupied: u32, blank: usize) -> u32 {
        let free = self.all & !occupied;
        let mut region = 1 << blank;
        loop {
            let grown = self.beside(region).iter().fold(region, |all, (_, more)| all | more) & free;
            if grown == region {
                return region;
            }
            region = grown;
        }
    }

    /// Every set of `size` cells, in increasing order of its mask (Gosper's hack).
    pub fn sets(self, size: usize) -> impl Iterator<Item = u32> {
        let next = |&set: &u32| {
            let carried = set + (set & set.wrapping_neg());
            Some(carried | (set ^ carried) >> (set.trailing_zeros() + 2))
        };
        std::iter::successors(Some((1 << size) - 1), next).take_while(move |&set| set <= self.all)
    }

    /// Each connected region of the cells outside `occupied`.
    pub fn regions(self, occupied: u32) -> impl Iterator<Item = u32> {
        let mut free = self.all & !occupied;
        std::iter::from_fn(move || {
            let region = self.region(occupied, ones(free).next()?);
            free &= !region;
            Some(region)
        })
    }

    /// Every slide of a tile in `occupied` into the region of free cells around `blank`.
    #[inline]
    pub fn slides(self, occupied: u32, blank: usize) -> Slides {
        let beside = self.beside(self.region(occupied, blank));
        beside.iter().rfold(0, |slides, (_, cells)| slides << 32 | Slides::from(cells & occupied))
    }

    /// The source and destination cells of the lowest slide in `slides`.
    #[inline]
    pub fn ends(self, slides: Slides) -> (usize, usize) {
        let first = slides.trailing_zeros() as usize;
        (first % 32, (first % 32).wrapping_add_signed(-self.beside(0)[first / 32 % 4].0))
    }

    /// Calls `visit(from, to)` for each of [`Geometry::slides`].
    #[inline]
    pub fn for_each_slide(self, occupied: u32, blank: usize, mut visit: impl FnMut(usize, usize)) {
        let mut slides = self.slides(occupied, blank);
        while slides != 0 {
            let (from, to) = self.ends(slides);
            visit(from, to);
            slides &= slides - 1;
        }
    }

    /// The slides that bring a tile nearer to `home`.
    pub fn towards(self, home: usize) -> Slides {
        let (row, column) = (home / self.width * self.width, home % self.width);
        let (above, left) = ((1 << row) - 1, self.first_column * ((1 << column) - 1));
        let below = self.all >> self.width >> row << row << self.width;
        let right = self.all & !left & !(self.first_column << column);
        [right, left, below, above]
            .iter()
            .rfold(0, |slides, &cells| slides << 32 | Slides::from(cells))
    }

    /// The parity of the number of slides on any path from the cells `from` to the cells `to`. It
    /// is fixed because each slide takes a tile to the other colour of a chessboard.
    pub fn parity(self, from: u32, to: u32) -> u8 {
        ((from ^ to) & self.dark).count_ones() as u8 & 1
    }
}
