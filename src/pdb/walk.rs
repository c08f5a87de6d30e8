//! The full value of an entry, from a table that keeps one bit of it.
//!
//! An entry's bit and its parity give its value modulo 4, which tells the neighbours that are one
//! nearer to the goal from those one further. The value is the length of a walk downhill.

use super::{
    Entry, Probe, Table,
    rank::{Order, place},
};

/// No pattern of any supported shape is this far from home.
const LONGEST_WALK: u8 = 120;
/// A table of up to this size stays in the cache.
const CACHED_BYTES: usize = 512 << 10;

/// An entry with its tiles' order spelt out.
#[derive(Clone, Copy, Default)]
pub(super) struct Placement {
    occupied: u32,
    blank: u8,
    order: Order,
}

impl Placement {
    pub fn new(table: &Table, entry: Entry) -> Placement {
        let order = Order::unrank(table.pattern.tiles(), entry.rank.into());
        Placement { occupied: entry.occupied, blank: entry.blank, order }
    }

    pub fn entry(self) -> Entry {
        Entry { occupied: self.occupied, blank: self.blank, rank: self.order.rank }
    }

    /// Calls `visit` for each entry that is one move of a pattern tile away.
    #[inline]
    pub fn for_each_neighbour(self, table: &Table, mut visit: impl FnMut(Placement)) {
        let (occupied, blank) = (self.occupied, self.blank.into());
        table.geometry.for_each_slide(occupied, blank, |from, to| visit(self.slid(from, to)));
    }

    #[inline]
    fn slid(self, from: usize, to: usize) -> Placement {
        let occupied = self.occupied ^ (1 << from | 1 << to);
        let order = match from.abs_diff(to) {
            1 => self.order,
            _ => self.order.moved(place(self.occupied, from), place(occupied, to)),
        };
        Placement { occupied, blank: from as u8, order }
    }

    #[inline]
    fn is_home(self, table: &Table) -> bool {
        let home = Entry { occupied: table.pattern.cells, blank: table.pattern.blank, rank: 0 };
        (self.occupied, self.order.rank) == (home.occupied, home.rank)
            && table.cohort(self.entry()) == table.cohort(home)
    }
}

struct Walk<'a> {
    table: &'a Table,
    placement: Placement,
    /// The value at the start, modulo 4.
    phase: u8,
    steps: u8,
    neighbours: Vec<(Placement, Probe<'a>)>,
}

impl<'a> Walk<'a> {
    fn new((table, entry): (&'a Table, Entry)) -> Walk<'a> {
        let parity = table.geometry.parity(entry.occupied, table.pattern.cells);
        let (placement, phase) = (Placement::new(table, entry), table.probe(entry).read() << 1);
        Walk { table, placement, phase: phase | parity, steps: 0, neighbours: Vec::new() }
    }

    /// Counts a step, and gives the bit of the entries that it may go to.
    fn downhill(&mut self) -> Option<u8> {
        self.steps += 1;
        (self.steps <= LONGEST_WALK).then_some(self.phase.wrapping_sub(self.steps) >> 1 & 1)
    }

    /// Goes all the way, and looks at no more neighbours than it must.
    fn hurry_home(&mut self) -> Option<()> {
        while !self.placement.is_home(self.table) {
            let (downhill, Walk { table, placement, .. }) = (self.downhill()?, &mut *self);
            let here = *placement;
            *placement =
                table.geometry.find_slide(here.occupied, here.blank.into(), |from, to| {
                    Some(here.slid(from, to))
                        .filter(|next| table.probe(next.entry()).read() == downhill)
                })?;
        }
        Some(())
    }
}

/// The values of some entries, or `None` if a walk goes astray, as only a damaged table allows.
///
/// The walks in large tables advance in step, so that they wait for memory together.
pub(crate) fn values<'a>(entries: impl Iterator<Item = (&'a Table, Entry)>) -> Option<Vec<u8>> {
    let mut walks: Vec<Walk> = entries.map(Walk::new).collect();
    for walk in &mut walks {
        match walk.table.rows().len() {
            ..=CACHED_BYTES => walk.hurry_home()?,
            _ => walk.neighbours.reserve(16),
        }
    }
    loop {
        for Walk { table, placement, neighbours, .. } in &mut walks {
            neighbours.clear();
            if !placement.is_home(table) {
                placement.for_each_neighbour(table, |next| {
                    neighbours.push((next, table.probe(next.entry())))
                });
            }
        }
        if walks.iter().all(|walk| walk.neighbours.is_empty()) {
            return Some(walks.iter().map(|walk| walk.steps).collect());
        }
        for walk in &walks {
            walk.neighbours.iter().for_each(|(_, probe)| probe.prefetch());
        }
        for walk in walks.iter_mut().filter(|walk| !walk.neighbours.is_empty()) {
            let downhill = walk.downhill()?;
            walk.placement = walk.neighbours.iter().find(|(_, probe)| probe.read() == downhill)?.0;
        }
    }
}
