//! Checking a table against the rules of the puzzle, without building it again.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{
    Entry, Table,
    rank::FACTORIALS,
    walk::{DecodedEntry, walk},
};

/// Checks `samples` random entries. Each must walk downhill to the goal, in a number of moves that
/// agrees with its stored bit and differs by exactly 1 from that of each neighbouring entry.
pub(crate) fn verify_samples(table: &Table, samples: usize) -> bool {
    let mut rng = ChaCha8Rng::seed_from_u64(table.pattern.cells.into());
    let members = table.cohorts().members(table.pattern.tiles());
    (0..samples).all(|_| {
        let (occupied, blank) = members[rng.random_range(0..members.len())];
        let rank = rng.random_range(0..FACTORIALS[table.pattern.tiles()]) as u16;
        let entry = Entry { occupied, blank, rank };
        let mut entries = vec![entry];
        let decoded = DecodedEntry::new(table, entry);
        let add_neighbour = |from, to| entries.push(decoded.slid(from, to).entry());
        table.geometry.for_each_slide(occupied, blank.into(), add_neighbour);
        walk(entries.into_iter().map(|entry| (table, entry))).is_some_and(|values| {
            values[0] >> 1 & 1 == table.probe(entry).read()
                && values[1..].iter().all(|value| value.abs_diff(values[0]) == 1)
        })
    })
}
