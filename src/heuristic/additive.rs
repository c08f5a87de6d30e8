//! The additive pattern-database heuristic: the larger of the sums of two [splits](super::split).
//!
//! Every move runs *along* the rows of one split and *across* those of the other. Along a row no
//! rank changes, and the child's bit lies near its parent's, most likely in the cache. That lookup
//! is stage 0. Only the children that it does not prune pay for the distant lookup of stage 1.

use std::{hint::select_unpredictable, sync::Arc};

use super::{
    Estimator, Incremental, Memo, Splits,
    split::{PATTERNS, PatternIndex, Split, SplitMove},
};
use crate::{
    pdb::{self, Entry, Probe},
    puzzle::{Board, Move},
};

pub(crate) struct Additive {
    pub splits: Arc<Splits>,
    /// Each tile's label in the split by rows and in the split by columns.
    labels: [[u8; 16]; 2],
}

/// A board's state in one [`Split`], that is, under one symmetry and its partition.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SplitState {
    /// The tiles' labels in reading order, skipping the blank, at four bits each.
    pub order: u64,
    pub ranks: [u16; PATTERNS],
    pub occupied: [u16; PATTERNS],
    pub blank: u8,
    /// Each pattern's value modulo 4, at two bits each, which is enough to decode a table's bit.
    pub phases: u8,
    /// The sum of the patterns' values.
    pub total: u8,
}

/// The split and the pattern that a pending table lookup belongs to.
#[derive(Clone, Copy, Default)]
pub(crate) struct LookupTarget {
    by_columns: bool,
    part: PatternIndex,
}

/// Decodes a table's bit after a move. Indexed by the moved pattern, the old
/// [`SplitState::phases`] and the bit, it gives the new phases and the change in the value.
static PHASE_UPDATES: [[[(u8, i8); 2]; 256]; PATTERNS] = {
    let mut updates = [[[(0, 0); 2]; 256]; PATTERNS];
    let mut at = 0;
    while at < PATTERNS * 512 {
        let (part, phases, bit) = (at / 512, at / 2 % 256, at % 2);
        let old = phases >> (2 * part) & 3;
        let new = bit << 1 | !old & 1;
        updates[part][phases][bit] =
            ((phases ^ (old ^ new) << (2 * part)) as u8, if new == (old + 1) % 4 { 1 } else { -1 });
        at += 1;
    }
    updates
};

impl Additive {
    pub fn new(splits: Arc<Splits>, goal: Board) -> Additive {
        let homes = goal.homes();
        let labels = splits.0.each_ref().map(|split| {
            homes.map(|home| split.labels[usize::from(split.cells[usize::from(home)])])
        });
        Additive { splits, labels }
    }

    /// Evaluates `boards` together, so that cache misses overlap. `None` means a damaged table.
    pub fn evaluate_all(&self, boards: &[Board]) -> Option<impl Iterator<Item = Memo> + use<>> {
        let splits = &self.splits.0;
        let views = boards.iter().flat_map(|&board| [(0, board), (1, board)]);
        let entries = views.flat_map(|(side, board)| {
            let (view, tables) = (self.view(side, board, Memo::default()), &splits[side].tables);
            tables.iter().enumerate().map(move |(part, table)| (&**table, view.entry(part)))
        });
        let (values, parts) = (pdb::values(entries)?, splits[0].tables.len());
        Some((0..boards.len()).map(move |board| {
            let sides = [2 * board, 2 * board + 1].map(|side| &values[side * parts..][..parts]);
            let bounds = sides.map(|it| it.iter().copied().fold(0, u8::saturating_add));
            let details = sides.map(|it| it.iter().rfold(0, |all, value| all << 2 | value & 3));
            Memo { bounds, details }
        }))
    }

    /// The state of `board` in the split numbered `side`, with its values taken from `memo`.
    #[inline]
    fn view(&self, side: usize, board: Board, memo: Memo) -> SplitState {
        let (split, tile_labels) = (&self.splits.0[side], &self.labels[side]);
        // Scanning backwards, `followers` counts for each label the smaller labels of its pattern
        // seen so far. All patterns' ranks, and their cell masks, are summed in 16-bit fields.
        let (mut labels, mut followers, mut ranks, mut occupied) = (0u64, 0u64, 0u64, 0u64);
        for &source in split.sources[..board.shape().cells()].iter().rev() {
            let label =
                usize::from(tile_labels[usize::from(board.tile(usize::from(source % 16)))] % 16);
            labels = labels << 4 | label as u64;
            ranks += (followers >> (4 * label) & 15) * split.weights[label];
            occupied = 2 * occupied + split.units[label];
            followers += split.larger[label];
        }
        let blank = split.cells[board.blank() % 16];
        let before_blank = (1 << (4 * blank)) - 1;
        let fields = |sums: u64| [sums as u16, (sums >> 16) as u16, (sums >> 32) as u16];
        SplitState {
            order: labels & before_blank | labels >> 4 & !before_blank,
            ranks: fields(ranks),
            occupied: fields(occupied),
            blank,
            phases: memo.details[side],
            total: memo.bounds[side],
        }
    }
}

impl SplitState {
    #[inline]
    fn entry(&self, part: usize) -> Entry {
        Entry { occupied: self.occupied[part].into(), blank: self.blank, rank: self.ranks[part] }
    }
}

/// The split that `stage` updates for `step`: 0 for the split by rows, 1 for the split by columns.
#[inline(always)]
fn side(stage: usize, step: Move) -> usize {
    stage ^ usize::from(step.is_vertical())
}

/// Applies a move across rows to `order`: the tile at one end of a window of `width` labels goes to
/// the other end. Returns the tile's label and the change in its pattern's rank.
#[inline(always)]
fn rotate_window(split: &Split, order: &mut u64, slide: &SplitMove, width: usize) -> (u64, i16) {
    let (last, mask) = (4 * (width - 1), (1 << (4 * width)) - 1);
    let window = *order >> slide.shift & mask;
    let (tile, passed) = select_unpredictable(
        slide.forward,
        (window & 15, window >> 4),
        (window >> last, window & mask >> 4),
    );
    let rotated = select_unpredictable(slide.forward, passed | tile << last, passed << 4 | tile);
    *order ^= (window ^ rotated) << slide.shift;
    let terms = &split.terms[usize::from(slide.forward)][tile as usize % 16];
    (tile, (0..width - 1).map(|place| terms[(passed >> (4 * place) & 15) as usize]).sum())
}

impl Estimator for Additive {
    fn evaluate(&self, board: Board) -> Option<Memo> {
        self.evaluate_all(&[board])?.next()
    }

    #[inline]
    fn restore(&self, board: Board, memo: Memo) -> [SplitState; 2] {
        [self.view(0, board, memo), self.view(1, board, memo)]
    }

    #[inline]
    fn memo(&self, [rows, columns]: &[SplitState; 2]) -> Memo {
        Memo { bounds: [rows.total, columns.total], details: [rows.phases, columns.phases] }
    }
}

impl Incremental for Additive {
    type State = [SplitState; 2];
    type Probe<'a> = (Probe<'a>, LookupTarget);
    const STAGES: usize = 2;

    #[inline(always)]
    fn begin(&self, stage: usize, views: &mut [SplitState; 2], step: Move) -> Self::Probe<'_> {
        let (split, view) = (&self.splits.0[side(stage, step)], &mut views[side(stage, step)]);
        let slide = &split.slides[usize::from(view.blank % 16)][step as usize];
        let (label, gain) = match (stage, split.width) {
            (0, _) => (view.order >> slide.shift, 0),
            (_, 4) => rotate_window(split, &mut view.order, slide, 4),
            (_, 3) => rotate_window(split, &mut view.order, slide, 3),
            (_, width) => rotate_window(split, &mut view.order, slide, width),
        };
        let part = split.parts[label as usize % 16];
        view.ranks[part as usize] = view.ranks[part as usize].wrapping_add_signed(gain);
        view.blank = slide.from;
        view.occupied[part as usize] ^= slide.cells;
        let probe = split.probe(part, view.entry(part as usize));
        (probe, LookupTarget { by_columns: side(stage, step) == 1, part })
    }

    #[inline(always)]
    fn prefetch((probe, _): Self::Probe<'_>) {
        probe.prefetch();
    }

    #[inline(always)]
    fn finish(&self, views: &mut [SplitState; 2], (probe, target): Self::Probe<'_>) -> u8 {
        let LookupTarget { by_columns, part } = target;
        let view = &mut views[usize::from(by_columns)];
        let (phases, gain) =
            PHASE_UPDATES[part as usize][usize::from(view.phases)][usize::from(probe.read())];
        (view.phases, view.total) = (phases, view.total.wrapping_add_signed(gain));
        view.total
    }

    fn estimate(&self, [rows, columns]: &[SplitState; 2]) -> u8 {
        rows.total.max(columns.total)
    }
}
