//! Two classes that a search has yet to join.

use std::{array::from_fn, iter::repeat_n};

use crate::{
    pdb::multi::{ByteShuffle, Shuffle},
    puzzle::{Board, Move},
};

/// A node of the multi-tile search: two classes, or *ends*, to be joined. End 0 took the last step.
#[derive(Clone, Copy, Default, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct ClassPair {
    /// For each end and each of its places, the place of that tile at the other end.
    pub across: [Shuffle; 2],
    pub lines: [u8; 2],
    /// For each end, the crossing line that it came from, and may not go back to.
    came: [u8; 2],
    /// Whether end 0 is the goal's.
    is_reversed: bool,
    /// How much tighter the bounds from end 1 are than those from end 0.
    pub balance: i8,
}

/// Whether `line` is on the board's edge. The table gives distances only to classes on such lines.
#[inline(always)]
pub(super) fn is_outer(line: u8) -> bool {
    0b1001 >> (line & 3) & 1 == 1
}

impl ClassPair {
    /// The root pairs, by whether `board` is read in columns, and whether `goal` is.
    pub fn roots(board: Board, goal: Board) -> [[ClassPair; 2]; 2] {
        let [starts, ends] = [board, goal].map(|board| [false, true].map(|it| class(board, it)));
        starts.map(|(start, places)| {
            ends.map(|(end, homes)| {
                let mut across = Shuffle::IDENTITY;
                (1..16).for_each(|tile| across.0[places[tile]] = homes[tile] as u8);
                ClassPair {
                    across: [across, across.inverse()],
                    lines: [start.0 as u8, end.0 as u8],
                    came: [start.1 as u8, end.1 as u8],
                    ..ClassPair::default()
                }
            })
        })
    }

    /// Whether both ends are the same class, given that they are read along the same axis.
    #[inline(always)]
    pub fn is_joined(&self) -> bool {
        self.lines[0] == self.lines[1] && self.across[0] == Shuffle::IDENTITY
    }

    /// The pair after one end takes its step numbered `number`, from 1 to 3.
    #[inline(always)]
    pub fn child<P: ByteShuffle>(&self, steps: &[[Shuffle; 4]; 4], number: u8) -> ClassPair {
        // An end on an outer line stays put as the target of lookups, unless both ends are outer.
        let grows = is_outer(self.lines[0]) & (!is_outer(self.lines[1]) | (self.balance > 0));
        let (end, other) = (usize::from(grows), usize::from(!grows));
        let (line, crossing) = (self.lines[end] & 3, (self.came[end] ^ number) & 3);
        let [from, to] = [usize::from(line), usize::from(crossing)];
        ClassPair {
            across: [
                P::pick(self.across[end], steps[from][to]),
                P::pick(steps[to][from], self.across[other]),
            ],
            lines: [crossing, self.lines[other]],
            came: [line, self.came[other]],
            is_reversed: self.is_reversed ^ grows,
            balance: 0,
        }
    }
}

/// The class of `board`: the blank's line and crossing line, and each tile's place.
fn class(board: Board, in_columns: bool) -> ((usize, usize), [usize; 16]) {
    let turned = |cell: usize| if in_columns { (cell % 4, cell / 4) } else { (cell / 4, cell % 4) };
    let (blank, cells) = (turned(board.blank()), board.homes());
    (blank, from_fn(|tile| Shuffle::place(turned(cells[tile].into()), blank)))
}

/// The moves along `path`, which leads from a root pair to a joined pair.
pub(super) fn moves_along(path: &[ClassPair], starts_in_column: bool) -> Vec<Move> {
    // For each end, the line that crosses its first line, and then each line that it has been on.
    let mut lines = [0, 1].map(|end| vec![path[0].came[end], path[0].lines[end]]);
    path[1..].iter().for_each(|pair| lines[usize::from(pair.is_reversed)].push(pair.lines[0]));
    let [mut lines, from_goal] = lines;
    lines.extend(from_goal.iter().rev().skip(1));
    // A move along each line takes the blank from the line before to the line after.
    let slide = |(number, three): (usize, &[u8])| {
        let ways = match starts_in_column ^ (number % 2 == 1) {
            true => [Move::Up, Move::Down],
            false => [Move::Left, Move::Right],
        };
        repeat_n(ways[usize::from(three[2] > three[0])], three[2].abs_diff(three[0]).into())
    };
    lines.windows(3).enumerate().flat_map(slide).collect()
}
