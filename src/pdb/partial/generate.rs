//! Building a partial goal's table, by breadth-first search from the goal.
//!
//! The frontier has a word for each placement, with a bit for each cell of the blank. Moving one
//! tile in one direction adds a constant to every placement's number, and shifts every blank alike.
//! So it is one loop over a *sheet*: the placements that differ only in the first two (*inner*)
//! tiles. Each sheet pulls from its neighbours, without locks, and most are skipped at any depth.

use std::io;

use super::{Subgoal, SubgoalTable};
use crate::{
    puzzle::Move,
    runtime::{Arena, for_each_parallel},
};

/// The build uses at most one thread per this many bytes of table.
const BYTES_PER_THREAD: usize = 2 << 20;

/// The masks and sizes that the breadth-first search of one subgoal uses at every depth.
struct SheetSearch {
    subgoal: Subgoal,
    /// How many tiles vary within a sheet, which is a run of `length` consecutive placements.
    inner: usize,
    length: usize,
    /// For each direction, the cells that have a neighbour that way.
    can_go: [u32; 4],
    /// For each tile that varies within a sheet, its cell's bit in each of the sheet's placements.
    inner_cells: Vec<Vec<u32>>,
    /// For each placement of a sheet, the cells that the varying tiles leave free.
    inner_free: Vec<u32>,
}

impl SubgoalTable {
    pub fn build(subgoal: Subgoal, threads: usize) -> io::Result<SubgoalTable> {
        let (search, placements) = (SheetSearch::new(subgoal), subgoal.stride(subgoal.tiles()));
        let (length, threads) = (search.length, threads.min(subgoal.bytes() / BYTES_PER_THREAD));
        let mut entries = Arena::<[u32; 2]>::new(placements)?;
        let (mut frontier, mut next) =
            (Arena::<u32>::new(placements)?, Arena::<u32>::new(placements)?);
        // Whether each sheet has frontier states. If not, its words in `frontier` are stale.
        let mut is_live = vec![false; placements / length];
        let home = subgoal.home();
        for depth in 0.. {
            let mut will_live = vec![false; is_live.len()];
            let sheets =
                next.chunks_mut(length).zip(entries.chunks_mut(length)).zip(&mut will_live);
            let mut sheets: Vec<_> = sheets.enumerate().collect();
            for_each_parallel(threads, sheets.chunks_mut(32), |sheets| {
                for (sheet, ((next, entries), will_live)) in sheets {
                    if depth == 0 && *sheet == home / length {
                        next[home % length] = subgoal.blanks;
                    } else if !search.pull(*sheet, &frontier, &is_live, next) {
                        continue;
                    }
                    **will_live = search.settle(*sheet, depth, next, entries);
                }
            });
            if !will_live.contains(&true) {
                break;
            }
            (frontier, next, is_live) = (next, frontier, will_live);
        }
        Ok(SubgoalTable { subgoal, entries })
    }
}

impl SheetSearch {
    fn new(subgoal: Subgoal) -> SheetSearch {
        let (shape, inner) = (subgoal.shape, subgoal.tiles().min(2));
        let (cells, length) = (shape.cells(), subgoal.stride(inner));
        let can_go = Move::ALL.map(|step| {
            (0..cells).map(|cell| u32::from(shape.moves(cell).contains(step)) << cell).sum()
        });
        let cell = |tile, at: usize| 1 << (at / subgoal.stride(tile) % cells);
        let free = |at| (0..inner).fold((1 << cells) - 1, |free, tile| free & !cell(tile, at));
        let inner_cells = (0..inner).map(|tile| (0..length).map(|at| cell(tile, at)).collect());
        let (inner_cells, inner_free) = (inner_cells.collect(), (0..length).map(free).collect());
        SheetSearch { subgoal, inner, length, can_go, inner_cells, inner_free }
    }

    /// For each tile whose cell `sheet` fixes: its stride in sheet numbers, and that cell.
    fn outer(&self, sheet: usize) -> impl Iterator<Item = (usize, usize)> {
        let strides = (0..self.subgoal.tiles() - self.inner).map(|tile| self.subgoal.stride(tile));
        strides.map(move |stride| (stride, sheet / stride % self.subgoal.shape.cells()))
    }

    /// A function that moves a mask of blank cells by `step`, which must be legal from all of them.
    #[inline(always)]
    fn shift(&self, step: Move) -> impl Fn(u32) -> u32 + use<> {
        let places = self.subgoal.shape.step(step).rem_euclid(32) as u32;
        move |blanks| blanks.rotate_left(places)
    }

    /// A function from a mask of blank cells to the mask of their neighbours.
    #[inline(always)]
    fn spread(&self) -> impl Fn(u32) -> u32 + use<> {
        let ([down, left, right, up], width) = (self.can_go, self.subgoal.shape.width());
        move |at| (at & down) << width | (at & left) >> 1 | (at & right) << 1 | (at & up) >> width
    }

    /// Sets `next` to the states of `sheet` that are one counted move from the frontier. Returns
    /// `false`, leaving `next` as it was, if neither `sheet` nor a neighbour has frontier states.
    ///
    /// In each move of a tile, the blank goes from the tile's new cell to its old one.
    fn pull(&self, sheet: usize, frontier: &[u32], is_live: &[bool], next: &mut [u32]) -> bool {
        let (shape, mut is_near) = (self.subgoal.shape, is_live[sheet]);
        let words = |sheet: usize| &frontier[sheet * self.length..][..self.length];
        if is_near {
            let (spread, own) = (self.spread(), words(sheet));
            let counted = if self.subgoal.is_additive { 0 } else { u32::MAX };
            next.iter_mut().zip(own).for_each(|(next, &blanks)| *next = spread(blanks) & counted);
            for (tile, cells) in self.inner_cells.iter().enumerate() {
                for (step, can_go) in Move::ALL.into_iter().zip(self.can_go) {
                    let apart = shape.step(step) * self.subgoal.stride(tile) as isize;
                    let [to, from] = [-apart, apart].map(|skip| skip.max(0) as usize);
                    let (shift, sources) = (self.shift(step), own[from..].iter().zip(&cells[to..]));
                    for (next, (blanks, cell)) in next[to..].iter_mut().zip(sources) {
                        *next |= shift(blanks & cell & can_go);
                    }
                }
            }
        }
        for (stride, cell) in self.outer(sheet) {
            for step in shape.moves(cell).iter() {
                let source = sheet.wrapping_add_signed(shape.step(step) * stride as isize);
                if is_live[source] {
                    if !std::mem::replace(&mut is_near, true) {
                        next.fill(0);
                    }
                    let (shift, both) = (self.shift(step), next.iter_mut().zip(words(source)));
                    both.for_each(|(next, blanks)| *next |= shift(blanks & 1 << cell));
                }
            }
        }
        is_near
    }

    /// Keeps only new states in `next`, records them at `depth`, and returns whether any exist.
    fn settle(&self, sheet: usize, depth: u32, next: &mut [u32], entries: &mut [[u32; 2]]) -> bool {
        let outer_free = self.outer(sheet).fold(u32::MAX, |free, (_, cell)| free & !(1 << cell));
        let (spread, mut growth) = (self.spread(), u32::from(self.subgoal.is_additive));
        while std::mem::take(&mut growth) != 0 {
            for (blanks, free) in next.iter_mut().zip(&self.inner_free) {
                let more = spread(*blanks) & free & outer_free & !*blanks;
                (*blanks, growth) = (*blanks | more, growth | more);
            }
        }
        let [to_low, to_high] = [1, 2].map(|bit| if (depth % 3 + 1) & bit == 0 { 0 } else { !0 });
        let mut any = 0;
        for ((blanks, free), [low, high]) in next.iter_mut().zip(&self.inner_free).zip(entries) {
            *blanks &= free & outer_free & !(*low | *high);
            (*low, *high, any) =
                (*low | *blanks & to_low, *high | *blanks & to_high, any | *blanks);
        }
        any != 0
    }
}
