//! The graph of moves between a pattern's cohorts, which the table generator searches.

use super::{Cohorts, Pattern, geometry::Geometry, rank::place, reorder::Reorderings};

pub(super) struct CohortGraph {
    /// Each cohort's position in the generator's bit planes, where even parity comes first.
    pub slots: Vec<usize>,
    /// For each parity and each cohort of that parity, its incoming moves, sorted by reordering.
    pub sources: [Vec<Vec<IncomingMove>>; 2],
    pub reorderings: Reorderings,
}

/// A move into a cohort, from a cohort of the other parity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct IncomingMove {
    /// The number of the move's permutation of ranks, or `None` if the tile passes no other.
    pub reordering: Option<u16>,
    /// The index of the cohort that the move comes from, among the cohorts of that one's parity.
    pub cohort: u32,
}

impl CohortGraph {
    pub fn new(pattern: Pattern, cohorts: &Cohorts) -> CohortGraph {
        let (geometry, members) = (Geometry::new(pattern.shape), cohorts.members(pattern.tiles()));
        let parity = |occupied| usize::from(geometry.parity(occupied, pattern.cells));
        let mut counts = [0; 2];
        let next_place = |&(occupied, _): &(u32, u8)| {
            counts[parity(occupied)] += 1;
            counts[parity(occupied)] - 1
        };
        let places: Vec<usize> = members.iter().map(next_place).collect();

        let mut reorderings = Reorderings::new(pattern.tiles());
        let (mut sources, mut list) = ([Vec::new(), Vec::new()], Vec::new());
        for &(occupied, blank) in members {
            list.clear();
            // Every move can be undone, so a cohort's outgoing moves give its incoming ones.
            geometry.for_each_slide(occupied, blank.into(), |here, there| {
                let before = occupied ^ (1 << here | 1 << there);
                let (from, to) = (place(before, there), place(occupied, here));
                list.push(IncomingMove {
                    reordering: (from != to).then(|| reorderings.number(from, to)),
                    cohort: places[cohorts.number(before, here)] as u32,
                });
            });
            list.sort_unstable();
            sources[parity(occupied)].push(list.clone());
        }
        let slot =
            |(&(occupied, _), place): (&(u32, u8), usize)| parity(occupied) * counts[0] + place;
        CohortGraph { slots: members.iter().zip(places).map(slot).collect(), sources, reorderings }
    }
}
