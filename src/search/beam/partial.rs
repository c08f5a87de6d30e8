//! The ranking of boards for a partial goal, which ignores the tiles that the goal leaves open.
//!
//! The fitted patterns are for crowded boards, and do not apply. A board's score is the cost of its
//! placed tiles' offsets alone. Most moves slide open tiles and leave that as it is, so the blank is
//! also drawn towards the nearest tile that is out of place. Boards that differ only in their open
//! tiles have the same hash, and so count as repeats.

use std::array::from_fn;

use wide::i16x8;

use super::{
    aim::GOAL_BONUS,
    heading::HomeOffset,
    neighbourhood::{BEFORE, eight},
    node::BeamNode,
    ranking::{OffsetBoard, Ranking},
    region::Region,
    weights::Terms,
};
use crate::puzzle::Move;

/// The weights of the placed tiles' offsets. They and the blank's costs below were tuned on the rows
/// and fringes of seeded random boards, from 5x5 to 20x20.
pub(super) const TERMS: Terms =
    Terms { step: 80, edge: 0, far: 0, square: 20, axis: 0, placed: 0, fetch: 0, carry: 0 };

/// The cost of the blank's `distance` from where it is needed. The first few steps cost the most, so
/// that placing a tile, which leaves the blank far from the next one, is still a gain.
fn fetch_cost(distance: i32) -> i32 {
    150 * distance / (distance + 6) + 10 * distance
}

/// What the blank's cell adds to a board's hash, for each step of its number.
const BLANK_HASH: u32 = 0x85eb_ca6b;

/// What a beam for a partial goal needs besides its [`Ranking`].
pub(super) struct PartialRanking {
    /// The board's cells, in groups of eight.
    groups: Vec<CellGroup>,
    /// The cell that the blank must end in, if there is one.
    blank_home: Option<usize>,
    /// The cost of each distance from the blank to where it is needed.
    fetch_costs: Vec<i32>,
}

/// Eight consecutive cells of an [`OffsetBoard`], which are examined together. Some may be margin.
struct CellGroup {
    first: usize,
    rows: i16x8,
    columns: i16x8,
}

/// A child's fields that its move changes.
pub(super) struct PartialChild {
    pub blank: usize,
    pub score: i32,
    pub hash: u32,
    pub manhattan: i32,
    /// The offset of the tile that slid, in its new cell.
    pub offset: HomeOffset,
}

impl PartialRanking {
    pub fn new(region: &Region) -> PartialRanking {
        let shape = region.shape;
        let group = |first: usize| {
            let first = first.min(OffsetBoard::len(shape) - 8);
            let places: [_; 8] = from_fn(|at| shape.place((first + at).saturating_sub(BEFORE)));
            let rows = i16x8::from_array(places.map(|(row, _)| row as i16));
            let columns = i16x8::from_array(places.map(|(_, column)| column as i16));
            CellGroup { first, rows, columns }
        };
        PartialRanking {
            groups: (BEFORE..BEFORE + shape.cells()).step_by(8).map(group).collect(),
            blank_home: Some(region.blank_home).filter(|&home| !region.is_open(home)),
            fetch_costs: (0..(shape.width() + shape.height()) as i32).map(fetch_cost).collect(),
        }
    }

    /// The board of `region` as offsets, with its open tiles marked.
    pub fn board(region: &Region) -> Vec<HomeOffset> {
        let mut board = OffsetBoard::of(region);
        let open = (0..region.shape.cells()).filter(|&cell| region.has_open_tile(cell));
        open.for_each(|cell| board[BEFORE + cell] = HomeOffset::OPEN);
        board
    }

    /// Whether a board meets the goal, by its placed tiles' `manhattan` distance and its `blank`.
    #[inline]
    pub fn is_goal(&self, manhattan: i32, blank: usize) -> bool {
        manhattan == 0 && self.blank_home.is_none_or(|home| home == blank)
    }

    /// The child that `step` makes of `node`, whose board is `board`.
    #[inline(always)]
    pub fn child(
        ranking: &Ranking,
        node: &BeamNode,
        board: OffsetBoard,
        step: Move,
    ) -> PartialChild {
        let to = usize::from(node.blank);
        let blank = to.wrapping_add_signed(ranking.shape.step(step));
        let hash = node.hash.wrapping_add(BLANK_HASH.wrapping_mul(blank.wrapping_sub(to) as u32));
        let BeamNode { score, manhattan, .. } = *node;
        if board.at(blank) == HomeOffset::OPEN {
            return PartialChild { blank, score, hash, manhattan, offset: HomeOffset::OPEN };
        }
        let slide = ranking.slide(board, to, step);
        let offset = HomeOffset::new(slide.offset);
        PartialChild {
            blank,
            score: score + ranking.cost(&slide),
            hash: ranking.hash(hash, &slide, to),
            manhattan: manhattan + slide.manhattan(),
            offset,
        }
    }

    /// The amount added to the score of `child` to give its sort key. `board` is its parent's.
    #[inline(always)]
    pub fn steering(&self, ranking: &Ranking, child: &PartialChild, board: OffsetBoard) -> i32 {
        let distance = match self.blank_home {
            _ if self.is_goal(child.manhattan, child.blank) => return -GOAL_BONUS,
            Some(home) if child.manhattan == 0 => ranking.distance(child.blank, home) as usize,
            _ if child.offset.is_misplaced() => 1,
            _ => self.nearest_misplaced(ranking, child.blank, board),
        };
        self.fetch_costs[distance]
    }

    /// The distance from `cell` to the nearest other cell whose tile is out of place.
    #[inline]
    fn nearest_misplaced(&self, ranking: &Ranking, cell: usize, board: OffsetBoard) -> usize {
        let [row, column] = ranking.cells[cell].place.map(|at| i16x8::splat(at.into()));
        let distances = self.groups.iter().map(|group| {
            let distances = (group.rows - row).abs() + (group.columns - column).abs();
            let counts = HomeOffset::are_misplaced(eight(board.0, group.first))
                & distances.simd_gt(i16x8::ZERO);
            (distances | !counts) & i16x8::splat(i16::MAX)
        });
        distances.fold(i16x8::splat(i16::MAX), i16x8::min).reduce_min() as usize
    }
}
