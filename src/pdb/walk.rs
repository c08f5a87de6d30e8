//! Recovering an entry's whole value from a table that keeps one bit of it.
//!
//! An entry's bit and its parity give its value modulo 4, which tells the neighbours one move
//! nearer to the goal (*downhill*) from the others. The value is the length of a walk downhill.

use super::{
    Entry, Probe, Table,
    geometry::{Slides, slides_from},
    rank::{Order, place},
};
use crate::puzzle::ones;

/// A walk this long means a damaged table: no pattern of any supported shape has so high a value.
const LONGEST_WALK: u8 = 120;

/// A table entry with its rank decoded into the order of the tiles.
#[derive(Clone, Copy, Default)]
pub(super) struct DecodedEntry {
    occupied: u32,
    blank: u8,
    order: Order,
}

impl DecodedEntry {
    pub fn new(table: &Table, entry: Entry) -> DecodedEntry {
        let order = Order::unrank(table.pattern.tiles(), entry.rank.into());
        DecodedEntry { occupied: entry.occupied, blank: entry.blank, order }
    }

    pub fn entry(self) -> Entry {
        Entry { occupied: self.occupied, blank: self.blank, rank: self.order.rank }
    }

    /// The entry after the pattern tile in the cell `from` has slid to `to`.
    #[inline]
    pub fn slid(self, from: usize, to: usize) -> DecodedEntry {
        let occupied = self.occupied ^ (1 << from | 1 << to);
        let order = match from.abs_diff(to) {
            1 => self.order,
            _ => self.order.moved(place(self.occupied, from), place(occupied, to)),
        };
        DecodedEntry { occupied, blank: from as u8, order }
    }

    #[inline]
    fn is_home(self, table: &Table) -> bool {
        let home = Entry { occupied: table.pattern.cells, blank: table.pattern.blank, rank: 0 };
        (self.occupied, self.order.rank) == (home.occupied, home.rank)
            && table.cohort(self.entry()) == table.cohort(home)
    }
}

/// A walk from one entry to the goal, always to a lower value. Its length is the entry's value.
struct Walk<'a> {
    table: &'a Table,
    here: DecodedEntry,
    /// The value of the starting entry, modulo 4.
    phase: u8,
    steps: u8,
    /// The slides that would bring a tile nearer to its goal cell, if the blank were in place.
    homeward: Slides,
    /// The untried slides from `here`. Those in `homeward` usually lead downhill, and go first.
    untried: Slides,
    /// The slide being tried: the entry it leads to, the tile's new cell, and that entry's bit.
    trial: (DecodedEntry, usize, Probe<'a>),
}

impl<'a> Walk<'a> {
    fn new((table, entry): (&'a Table, Entry)) -> Walk<'a> {
        let (here, probe) = (DecodedEntry::new(table, entry), table.probe(entry));
        let phase = table.geometry.parity(entry.occupied, table.pattern.cells);
        probe.prefetch();
        let trial = (here, 0, probe);
        let mut walk = Walk { table, here, phase, steps: 0, homeward: 0, untried: 0, trial };
        ones(here.occupied).for_each(|cell| walk.update_homeward(cell));
        walk
    }

    /// Updates `self.homeward` for the tile that is now in `cell`.
    #[inline]
    fn update_homeward(&mut self, cell: usize) {
        let tile = self.here.order.at(place(self.here.occupied, cell));
        let cells = slides_from(1 << cell);
        self.homeward = self.homeward & !cells | self.table.homeward[tile] & cells;
    }

    /// Reads the bit of the slide being tried, and makes that slide if it lowers the value.
    #[inline]
    fn step_if_downhill(&mut self) {
        let (next, to, probe) = self.trial;
        if probe.read() == self.phase.wrapping_sub(self.steps + 1) >> 1 & 1 {
            (self.here, self.steps) = (next, self.steps + 1);
            self.update_homeward(to);
            self.untried = self.table.geometry.slides(next.occupied, next.blank.into());
        }
    }

    /// Picks an untried slide, and prefetches the table's bit for the entry that it leads to.
    /// Returns `None` if no slide is left or the walk is too long, which means a damaged table.
    #[inline]
    fn try_next(&mut self) -> Option<()> {
        let likely = self.untried & self.homeward;
        let among = if likely == 0 { self.untried } else { likely };
        let slide = among & among.wrapping_neg();
        (slide != 0 && self.steps < LONGEST_WALK).then_some(())?;
        self.untried ^= slide;
        let (from, to) = self.table.geometry.ends(slide);
        let next = self.here.slid(from, to);
        self.trial = (next, to, self.table.probe(next.entry()));
        self.trial.2.prefetch();
        Some(())
    }
}

/// The heuristic value of each of `entries`, or `None` if a table is damaged.
pub(crate) fn values<'a>(
    entries: impl Iterator<Item = (&'a Table, Entry)> + Clone,
) -> Option<Vec<u8>> {
    let kept = entries.clone().map(|(table, entry)| table.value(entry));
    kept.collect::<Option<_>>().or_else(|| walk(entries))
}

/// Finds the values of `entries` by walking to the goal, interleaved so that cache misses overlap.
pub(super) fn walk<'a>(entries: impl Iterator<Item = (&'a Table, Entry)>) -> Option<Vec<u8>> {
    let mut walks: Vec<Walk> = entries.map(Walk::new).collect();
    for Walk { table, here, phase, untried, trial, .. } in &mut walks {
        *phase |= trial.2.read() << 1;
        *untried = table.geometry.slides(here.occupied, here.blank.into());
    }
    let mut going: Vec<&mut Walk> = walks.iter_mut().collect();
    loop {
        going.retain(|walk| !walk.here.is_home(walk.table));
        if going.is_empty() {
            return Some(walks.iter().map(|walk| walk.steps).collect());
        }
        going.iter_mut().try_for_each(|walk| walk.try_next())?;
        going.iter_mut().for_each(|walk| walk.step_if_downhill());
    }
}
