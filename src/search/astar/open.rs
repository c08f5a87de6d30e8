//! OPEN: a stack for each f and g, so that push and pop take constant time (Burns and others 2012).
//!
//! Each stack is a linked list of chunks, which come from shared slabs and are reused once empty.

use bytemuck::{Pod, Zeroable};

use super::allocate;
use crate::{
    heuristic::Memo,
    puzzle::{Board, MoveSet},
    runtime::{Arena, HUGE_PAGE, Lease, Reason},
};

/// The entries in an [`OpenChunk`], chosen so that a chunk with its link takes 1 KiB.
const CHUNK_ENTRIES: usize = 85;
const FIRST_SLAB_CHUNKS: usize = (32 << 10) / size_of::<OpenChunk>();

/// An entry of OPEN, in 12 bytes: a packed board and its heuristic's memo. The moves that are still
/// to be tried take the place of its first cell, which the others imply.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OpenEntry {
    board: [u8; 8],
    pub memo: Memo,
}

impl OpenEntry {
    #[inline]
    pub fn new(board: Board, moves: MoveSet, memo: Memo) -> OpenEntry {
        OpenEntry { board: (board.packed() & !15 | u64::from(moves.0)).to_ne_bytes(), memo }
    }

    /// The entry's board, which has the same tiles as `goal`.
    #[inline]
    pub fn board(self, goal: Board) -> Board {
        // The exclusive or of all the cells is the same on every board.
        let rest = u64::from_ne_bytes(self.board) & !15;
        let first = [32, 16, 8, 4].into_iter().fold(rest ^ goal.packed(), |it, by| it ^ it >> by);
        Board::from_packed(goal.shape(), rest | first & 15)
    }

    #[inline]
    pub fn moves(self) -> MoveSet {
        MoveSet(u64::from_ne_bytes(self.board) as u8 & 15)
    }
}

/// Identifies a chunk of OPEN, by its slab and its index in that slab.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct ChunkId(u32);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct OpenChunk {
    entries: [OpenEntry; CHUNK_ENTRIES],
    /// The next chunk down this chunk's stack, or down the free list.
    below: ChunkId,
}

#[derive(Clone, Copy, Default)]
struct ChunkStack {
    top: ChunkId,
    len: usize,
}

#[derive(Default)]
pub(super) struct OpenList {
    /// For each f, a stack for each g. The last stack of an f is never empty.
    buckets: Vec<Vec<ChunkStack>>,
    /// A lower bound on the f of every entry.
    least: usize,
    chunks: ChunkPool,
}

#[derive(Default)]
struct ChunkPool {
    slabs: Vec<Arena<OpenChunk>>,
    /// How many chunks of the last slab have been handed out.
    used: usize,
    free: ChunkStack,
}

impl OpenList {
    #[inline(always)]
    pub fn push(
        &mut self,
        f: u8,
        g: u8,
        entry: OpenEntry,
        lease: &mut Lease,
    ) -> Result<(), Reason> {
        let stack = grown_to(grown_to(&mut self.buckets, f), g);
        if stack.len.is_multiple_of(CHUNK_ENTRIES) {
            let chunk = self.chunks.take(lease)?;
            self.chunks.at(chunk).below = std::mem::replace(&mut stack.top, chunk);
        }
        self.chunks.at(stack.top).entries[stack.len % CHUNK_ENTRIES] = entry;
        stack.len += 1;
        Ok(())
    }

    pub fn least_f(&mut self) -> Option<u8> {
        while self.buckets.get(self.least)?.is_empty() {
            self.least += 1;
        }
        Some(self.least as u8)
    }

    /// Pops the newest of the entries with this `f` and the greatest g, and returns it with its g.
    #[inline]
    pub fn pop(&mut self, f: u8) -> Option<(OpenEntry, u8)> {
        let stacks = self.buckets.get_mut(usize::from(f))?;
        let g = stacks.len().checked_sub(1)?;
        let stack = &mut stacks[g];
        stack.len -= 1;
        let entry = self.chunks.at(stack.top).entries[stack.len % CHUNK_ENTRIES];
        if stack.len.is_multiple_of(CHUNK_ENTRIES) {
            stack.top = self.chunks.release(stack.top);
            while stacks.pop_if(|stack| stack.len == 0).is_some() {}
        }
        Some((entry, g as u8))
    }
}

#[inline]
fn grown_to<T: Default>(items: &mut Vec<T>, index: u8) -> &mut T {
    if items.len() <= index.into() {
        items.resize_with(usize::from(index) + 1, T::default);
    }
    &mut items[usize::from(index)]
}

impl ChunkPool {
    const MOST_IN_A_SLAB: usize = HUGE_PAGE / size_of::<OpenChunk>();

    #[inline]
    fn at(&mut self, ChunkId(id): ChunkId) -> &mut OpenChunk {
        &mut self.slabs[id as usize / Self::MOST_IN_A_SLAB][id as usize % Self::MOST_IN_A_SLAB]
    }

    #[cold]
    fn take(&mut self, lease: &mut Lease) -> Result<ChunkId, Reason> {
        if self.free.len > 0 {
            let chunk = self.free.top;
            self.free = ChunkStack { top: self.at(chunk).below, len: self.free.len - 1 };
            return Ok(chunk);
        }
        if self.slabs.last().is_none_or(|slab| self.used == slab.len()) {
            let doubled = self.slabs.last().map_or(FIRST_SLAB_CHUNKS, |slab| 2 * slab.len());
            self.slabs.push(allocate(doubled.min(Self::MOST_IN_A_SLAB), lease)?);
            self.used = 0;
        }
        self.used += 1;
        Ok(ChunkId(((self.slabs.len() - 1) * Self::MOST_IN_A_SLAB + self.used - 1) as u32))
    }

    /// Moves `chunk` to the free list, and returns the chunk that was below it in its stack.
    fn release(&mut self, chunk: ChunkId) -> ChunkId {
        let free = self.free;
        self.free = ChunkStack { top: chunk, len: free.len + 1 };
        std::mem::replace(&mut self.at(chunk).below, free.top)
    }
}
