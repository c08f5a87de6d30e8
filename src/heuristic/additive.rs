//! The additive pattern-database heuristic: the larger of two splits' sums.
//!
//! Every move runs *along* the rows of one split and *across* those of the other. Along a row no
//! rank changes, and the child's bit lies near its parent's, most likely in the cache. That lookup
//! is stage 0. Only the children that survive it pay for the distant lookup of stage 1.

use std::sync::Arc;

use super::{
    Estimator, Memo, Splits,
    split::{PATTERNS, Split},
};
use crate::{
    pdb::{self, Entry, Probe},
    puzzle::{Board, Move},
};

pub(crate) struct Additive {
    pub splits: Arc<Splits>,
    /// Each tile's label in each split.
    labels: [[u8; 16]; 2],
}

/// A board as one split sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct View {
    /// The labels in reading order, skipping the blank, at four bits each.
    pub order: u64,
    pub ranks: [u16; PATTERNS],
    pub occupied: [u16; PATTERNS],
    pub blank: u8,
    /// Each pattern's value modulo 4, at two bits each. It takes no more to read a table.
    pub phases: u8,
    /// The sum of the patterns' values.
    pub total: u8,
}

impl Additive {
    pub fn new(splits: Arc<Splits>, goal: Board) -> Additive {
        let homes = goal.homes();
        let labels =
            splits.0.each_ref().map(|split| homes.map(|home| split.labels[usize::from(home)]));
        Additive { splits, labels }
    }

    /// A view that lacks only its values.
    #[inline]
    fn view(&self, side: usize, board: Board) -> View {
        let split = &self.splits.0[side];
        // Going backwards, `followers` counts for each label the smaller ones of its pattern so
        // far. The ranks and the sets of cells are summed side by side, at 16 bits each.
        let (mut labels, mut followers, mut ranks, mut occupied) = (0u64, 0u64, 0u64, 0u64);
        for &source in split.sources[..board.shape().cells()].iter().rev() {
            let label = self.labels[side][usize::from(board.tile(source.into()))] % 16;
            let member = &split.members[usize::from(label)];
            labels = labels << 4 | u64::from(label);
            ranks += (followers >> (4 * label) & 15) * member.weight;
            occupied = occupied << 1 | member.unit;
            followers += member.larger;
        }
        let blank = split.cells[board.blank()];
        let before_blank = (1 << (4 * blank)) - 1;
        let fields = |sums: u64| std::array::from_fn(|part| (sums >> (16 * part)) as u16);
        View {
            order: labels & before_blank | labels >> 4 & !before_blank,
            ranks: fields(ranks),
            occupied: fields(occupied),
            blank,
            ..View::default()
        }
    }
}

impl View {
    #[inline]
    fn entry(&self, part: usize) -> Entry {
        Entry { occupied: self.occupied[part], blank: self.blank, rank: self.ranks[part] }
    }
}

/// Which split a stage of a move looks at.
#[inline]
fn side(stage: usize, step: Move) -> usize {
    stage ^ usize::from(step.is_vertical())
}

/// Takes the tile at one end of a window of `width` labels to the other end, and returns the
/// tile and the change in its pattern's rank.
#[inline(always)]
fn jump(split: &Split, order: &mut u64, shift: u8, width: usize, forward: bool) -> (usize, i16) {
    let (last, mask) = (4 * (width - 1), (1 << (4 * width)) - 1);
    let window = *order >> shift & mask;
    let (tile, rotated) = std::hint::select_unpredictable(
        forward,
        (window & 15, window >> 4 | (window & 15) << last),
        (window >> last, window << 4 & mask | window >> last),
    );
    *order ^= (window ^ rotated) << shift;
    // A tile's term with itself is 0, so it may stay in the sum.
    let terms = &split.terms[tile as usize % 16];
    let gain: i16 = (0..width).map(|place| terms[(window >> (4 * place) & 15) as usize]).sum();
    (tile as usize, std::hint::select_unpredictable(forward, gain, -gain))
}

impl Estimator for Additive {
    type State = [View; 2];
    /// The bit, and the pattern that it belongs to.
    type Probe<'a> = (Probe<'a>, u8);
    const STAGES: usize = 2;

    fn evaluate(&self, board: Board) -> Option<Memo> {
        let splits = &self.splits.0;
        let entries = splits.iter().enumerate().flat_map(|(side, split)| {
            let view = self.view(side, board);
            split.tables.iter().enumerate().map(move |(part, table)| (&**table, view.entry(part)))
        });
        let values = pdb::values(entries)?;
        let (by_rows, by_columns) = values.split_at(splits[0].tables.len());
        let sides = [by_rows, by_columns];
        Some(Memo {
            bounds: sides
                .map(|values| values.iter().fold(0, |sum: u8, &value| sum.saturating_add(value))),
            details: sides
                .map(|values| values.iter().rev().fold(0, |phases, value| phases << 2 | value & 3)),
        })
    }

    #[inline]
    fn restore(&self, board: Board, memo: Memo) -> [View; 2] {
        [0, 1].map(|side| View {
            total: memo.bounds[side],
            phases: memo.details[side],
            ..self.view(side, board)
        })
    }

    #[inline]
    fn memo(&self, views: &[View; 2]) -> Memo {
        Memo { bounds: views.map(|view| view.total), details: views.map(|view| view.phases) }
    }

    #[inline(always)]
    fn begin(&self, stage: usize, views: &mut [View; 2], step: Move) -> Self::Probe<'_> {
        let (split, view) = (&self.splits.0[side(stage, step)], &mut views[side(stage, step)]);
        let to = view.blank;
        let from = to.wrapping_add_signed(split.steps[step as usize]);
        let shift = 4 * from.min(to);
        let (label, gain) = match (stage, split.shape.width()) {
            (0, _) => ((view.order >> shift) as usize, 0),
            (_, 4) => jump(split, &mut view.order, shift, 4, from < to),
            (_, width) => jump(split, &mut view.order, shift, width, from < to),
        };
        let part = split.parts[label % 16];
        let index = usize::from(part);
        view.blank = from;
        view.occupied[index] ^= 1 << from | 1 << to;
        view.ranks[index] = view.ranks[index].wrapping_add_signed(gain);
        (split.tables[index].probe(view.entry(index)), part)
    }

    #[inline(always)]
    fn prefetch((probe, _): Self::Probe<'_>) {
        probe.prefetch();
    }

    #[inline(always)]
    fn finish(
        &self,
        stage: usize,
        views: &mut [View; 2],
        step: Move,
        (probe, part): Self::Probe<'_>,
    ) -> u8 {
        let view = &mut views[side(stage, step)];
        let old = view.phases >> (2 * part) & 3;
        let new = probe.read() << 1 | !old & 1;
        view.phases ^= (old ^ new) << (2 * part);
        // The phase went up by 1 or by 3, and the value by 1 or by -1.
        view.total = view.total.wrapping_add(2).wrapping_sub(new.wrapping_sub(old) & 3);
        view.total
    }

    #[inline]
    fn is_goal(&self, _: &[View; 2]) -> bool {
        true
    }
}
