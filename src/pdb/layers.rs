//! Breadth-first layers in the multi-tile metric, on up to 12 cells: the boards at each distance.
//!
//! A move changes a distance by at most 1, so a board is new if it is in neither of the last two
//! layers. A goal's first layers are kept as a table, or else every board's search
//! would make them again.

use std::io;

use crate::{
    puzzle::{Board, Move, Shape},
    runtime::{Arena, prefetch},
};

/// The page size. A large layer is a mapping, and so takes whole pages.
const PAGE: usize = 4 << 10;
/// A layer of fewer slots than this is on the heap, which is quicker to get than a mapping.
const MAPPED_SLOTS: usize = 64 << 10;
/// The slots in a [`LayerPart`]. What is prefetched for that many fits in the nearest cache.
const PART_SLOTS: usize = 256;

// A slot's flags, which say that slides along its board's row or column are still to be tried.
const ALONG_ROW: u64 = 1;
const ALONG_COLUMN: u64 = 2;

/// The boards at one distance, as a hash set.
pub(crate) struct Layer {
    shape: Shape,
    /// Each slot is 0 if it is empty, or else a packed board above two flags.
    slots: Arena<u64>,
    /// How many moves the flags allow in all, which bounds the size of the next layer.
    onward: usize,
}

impl Layer {
    /// The layer that has only `board`.
    pub fn first(board: Board) -> io::Result<Layer> {
        let mut layer = Layer { shape: board.shape(), slots: Arena::on_heap(2)?, onward: 0 };
        layer.insert(board.packed(), ALONG_ROW | ALONG_COLUMN);
        Ok(layer)
    }

    /// An empty layer with room for every board that is one move on from this one.
    pub fn empty_next(&self) -> io::Result<Layer> {
        let len = self.next_slots();
        let slots = if len < MAPPED_SLOTS { Arena::on_heap(len) } else { Arena::new(len) }?;
        Ok(Layer { shape: self.shape, slots, onward: 0 })
    }

    pub fn bytes(&self) -> usize {
        bytes_of(self.slots.len())
    }

    /// The memory that [`Layer::empty_next`] takes.
    pub fn next_bytes(&self) -> usize {
        bytes_of(self.next_slots())
    }

    /// The layer in small parts, between which a search can pause.
    pub fn parts(&self) -> impl Iterator<Item = LayerPart<'_>> {
        self.slots.chunks(PART_SLOTS).map(|slots| LayerPart { layer: self, slots })
    }

    #[inline]
    pub fn contains(&self, board: Board) -> bool {
        self.slots[self.find(board.packed())] != 0
    }

    fn next_slots(&self) -> usize {
        self.onward * 3 / 2 + 1
    }

    /// The slot at which the search for the `packed` board begins.
    #[inline]
    fn home(&self, packed: u64) -> usize {
        let hash = packed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (((hash >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline]
    fn prefetch(&self, board: Board) {
        prefetch(self.slots.as_ptr().wrapping_add(self.home(board.packed())));
    }

    /// The slot that holds the `packed` board, or else the empty one where it would go.
    #[inline]
    fn find(&self, packed: u64) -> usize {
        let (slots, mut at) = (&*self.slots, self.home(packed));
        while slots[at] != 0 && slots[at] >> 2 != packed {
            at = if at + 1 == slots.len() { 0 } else { at + 1 };
        }
        at
    }

    #[inline]
    fn insert(&mut self, packed: u64, flag: u64) {
        let at = self.find(packed);
        if self.slots[at] == 0 {
            self.slots[at] = packed << 2 | flag;
            self.onward += (flag & ALONG_ROW) as usize * (self.shape.width() - 1);
            self.onward += (flag / ALONG_COLUMN) as usize * (self.shape.height() - 1);
        }
    }
}

fn bytes_of(slots: usize) -> usize {
    (slots * size_of::<u64>()).next_multiple_of(PAGE)
}

/// A run of a [`Layer`]'s slots, which is short enough to be worked on between two pauses.
pub(crate) struct LayerPart<'a> {
    layer: &'a Layer,
    slots: &'a [u64],
}

impl LayerPart<'_> {
    fn boards(&self) -> impl Iterator<Item = Board> {
        let filled = self.slots.iter().filter(|&&slot| slot != 0);
        filled.map(|slot| Board::from_packed(self.layer.shape, slot >> 2))
    }

    /// Adds to `next` the boards one move on, unless they are in this layer or in the one `before`.
    /// Returns how many boards were expanded, and how many generated.
    pub fn expand(&self, before: Option<&Layer>, next: &mut Layer) -> [u64; 2] {
        let (mut expanded, mut children) = (0, Vec::with_capacity(2 * self.slots.len()));
        for &slot in self.slots.iter().filter(|&&slot| slot != 0) {
            expanded += 1;
            let board = Board::from_packed(self.layer.shape, slot >> 2);
            for step in Move::ALL {
                let flag = if step.is_vertical() { ALONG_COLUMN } else { ALONG_ROW };
                let mut last = (slot & flag != 0).then_some(board);
                while let Some(child) = last.and_then(|last| last.after(step)) {
                    // The lookups come later, so that they wait for memory together.
                    [self.layer, next].into_iter().chain(before).for_each(|it| it.prefetch(child));
                    children.push((child, (ALONG_ROW | ALONG_COLUMN) ^ flag));
                    last = Some(child);
                }
            }
        }
        for &(child, flag) in &children {
            if !self.layer.contains(child) && !before.is_some_and(|it| it.contains(child)) {
                next.insert(child.packed(), flag);
            }
        }
        [expanded, children.len() as u64]
    }

    /// The boards that are both in this part of a layer and in the layer `other`.
    pub fn also_in(&self, other: &Layer) -> impl Iterator<Item = Board> {
        self.boards().for_each(|board| other.prefetch(board));
        self.boards().filter(|&board| other.contains(board))
    }
}

/// The goal that [`goal_layers`] are made for: the tiles in order, around a blank in the cell `blank`.
pub(crate) fn ordered_goal(shape: Shape, blank: usize) -> Board {
    Board::from_fn(
        shape,
        |cell| if cell == blank { 0 } else { cell as u8 + u8::from(cell < blank) },
    )
}

/// As many of the first layers around `goal` as fit in `most_bytes`, and at least the goal's own.
pub(crate) fn goal_layers(goal: Board, most_bytes: usize) -> io::Result<Vec<Layer>> {
    let mut layers = vec![Layer::first(goal)?];
    while let [earlier @ .., last] = &layers[..]
        && last.onward > 0
        && layers.iter().map(Layer::bytes).sum::<usize>() + last.next_bytes() <= most_bytes
    {
        let mut next = last.empty_next()?;
        last.parts().for_each(|part| _ = part.expand(earlier.last(), &mut next));
        layers.push(next);
    }
    Ok(layers)
}
