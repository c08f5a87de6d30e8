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
        table.geometry.for_each_slide(self.occupied, self.blank.into(), |from, to| {
            let occupied = self.occupied ^ (1 << from | 1 << to);
            let order = match from.abs_diff(to) {
                1 => self.order,
                _ => self.order.moved(place(self.occupied, from), place(occupied, to)),
            };
            visit(Placement { occupied, blank: from as u8, order });
        });
    }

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

/// The values of some entries, or `None` if a walk goes astray, as only a damaged table allows.
///
/// The walks advance in step, so that they wait for memory together.
pub(crate) fn values<'a>(entries: impl Iterator<Item = (&'a Table, Entry)>) -> Option<Vec<u8>> {
    let start = |(table, entry): (&'a Table, Entry)| Walk {
        table,
        placement: Placement::new(table, entry),
        phase: table.probe(entry).read() << 1
            | table.geometry.parity(entry.occupied, table.pattern.cells),
        steps: 0,
        neighbours: Vec::with_capacity(16),
    };
    let mut walks: Vec<Walk> = entries.map(start).collect();
    for _ in 0..LONGEST_WALK {
        let mut all_home = true;
        for Walk { table, placement, neighbours, .. } in &mut walks {
            neighbours.clear();
            if !placement.is_home(table) {
                all_home = false;
                placement.for_each_neighbour(table, |next| {
                    neighbours.push((next, table.probe(next.entry())))
                });
            }
        }
        if all_home {
            return Some(walks.iter().map(|walk| walk.steps).collect());
        }
        for walk in &walks {
            walk.neighbours.iter().for_each(|(_, probe)| probe.prefetch());
        }
        for walk in walks.iter_mut().filter(|walk| !walk.neighbours.is_empty()) {
            walk.steps += 1;
            let downhill = walk.phase.wrapping_sub(walk.steps) >> 1 & 1;
            walk.placement = walk.neighbours.iter().find(|(_, probe)| probe.read() == downhill)?.0;
        }
    }
    None
}
