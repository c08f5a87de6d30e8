//! Choosing the tables for a partial goal.

use super::Subgoal;
use crate::{
    pdb::Automaton,
    puzzle::{PartialGoal, Symmetry, ones},
};

/// The most tables that one board is looked up in.
pub(crate) const MOST_TABLES: usize = 8;
/// The limits on tiles per table, from most memory to least. Five tiles on 5x5 take 78 MB.
const SIZES: [usize; 3] = [5, 4, 3];
/// The size limit of an additive table, which is low because a goal may need many.
const ADDITIVE_BYTES: usize = 32 << 20;

/// A choice of tables, which serves all partial goals that place tiles in the same cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Selection {
    /// The subgoal that has all the goal's tiles, and counts every move.
    pub whole: Subgoal,
    /// The most tiles in a table.
    size: usize,
}

impl Selection {
    /// The most cells that a goal with tables may have, open or not.
    pub const MAX_CELLS: usize = 25;

    /// The possible selections for `goal`, from the strongest to the smallest.
    pub fn of(goal: &PartialGoal) -> impl Iterator<Item = Selection> + Clone + use<> {
        let shape = goal.shape();
        let cells = |is_wanted: fn(Option<usize>) -> bool| -> u32 {
            (0..shape.cells()).map(|cell| u32::from(is_wanted(goal.tile(cell))) << cell).sum()
        };
        let blanks = match cells(|tile| tile == Some(0)) {
            0 => cells(|tile| tile.is_none()),
            placed => placed,
        };
        let whole =
            Subgoal { shape, homes: cells(|tile| tile > Some(0)), blanks, is_additive: false };
        SIZES.into_iter().map(move |size| Selection { whole, size })
    }

    /// Whether one table holds all the tiles, so that there is nothing to search for.
    pub fn is_exact(self) -> bool {
        self.whole.tiles() <= self.size
    }

    /// Each table's subgoal, with the symmetry to apply to a board before looking it up there.
    /// Subgoals that are symmetric, such as a row and a column, share a table.
    pub fn lookups(self) -> Vec<(Subgoal, Symmetry)> {
        let canonical = |subgoal: Subgoal| {
            let all = subgoal.symmetries().map(|symmetry| (subgoal.under(symmetry), symmetry));
            // An exact table uses the identity, so that its solution is the alphabetically first.
            all.take(if self.is_exact() { 1 } else { 8 }).min_by_key(|&(subgoal, _)| subgoal)
        };
        self.subgoals().into_iter().filter_map(canonical).collect()
    }

    /// The distinct subgoals whose tables this selection needs.
    pub fn tables(self) -> Vec<Subgoal> {
        let mut tables: Vec<_> = self.lookups().into_iter().map(|(subgoal, _)| subgoal).collect();
        tables.sort_unstable();
        tables.dedup();
        tables
    }

    /// The depth of the move automaton. A deeper one would take longer to build than it saves.
    pub fn automaton_depth(self) -> usize {
        match () {
            () if self.is_exact() => 2,
            () if self.whole.shape.cells() < 16 || self.size < SIZES[0] => 6,
            () => 10,
        }
    }

    /// The peak memory for building the selection's tables and automaton, the tables included.
    pub fn build_bytes(self) -> usize {
        let sizes: Vec<usize> = self.tables().into_iter().map(Subgoal::bytes).collect();
        let automaton = Automaton::build_bytes(self.whole.shape, self.automaton_depth());
        let largest = sizes.iter().max().map_or(0, |bytes| bytes + bytes / 32);
        automaton.max(sizes.iter().sum::<usize>() + largest)
    }

    fn subgoals(self) -> Vec<Subgoal> {
        let Selection { whole, size } = self;
        if self.is_exact() {
            return vec![whole];
        }
        let subgoal = |cells: &[usize], is_additive| Subgoal {
            homes: cells.iter().map(|cell| 1 << cell).sum(),
            is_additive,
            ..whole
        };
        let by_rows: Vec<usize> = ones(whole.homes).collect();
        let fits = |&size: &usize| subgoal(&by_rows[..size], true).bytes() <= ADDITIVE_BYTES;
        let additive = by_rows.chunks((1..=size).rfind(fits).unwrap_or(1));
        let additive: Vec<_> = additive.map(|cells| subgoal(cells, true)).collect();
        // With over `2 * size` tiles, the additive sum nearly always beats the other tables.
        if by_rows.len() > 2 * size {
            return additive;
        }
        let mut by_columns = by_rows.clone();
        by_columns.sort_by_key(|&cell| whole.shape.place(cell).1);
        // Every tile is in one of the first two, so the heuristic is 0 only at the goal.
        let ends = [&by_rows[..size], &by_rows[by_rows.len() - size..], &by_columns[..size]];
        // A symmetry of the goal gives each table another lookup, for no more memory.
        let mut subgoals = Vec::new();
        for symmetry in whole.symmetries().filter(|&it| whole.under(it) == whole) {
            for end in ends.map(|cells| subgoal(cells, false).under(symmetry)) {
                subgoals.extend(Some(end).filter(|end| !subgoals.contains(end)));
            }
        }
        // Beside many such lookups, the additive sum costs more time than it saves.
        if subgoals.len() + additive.len() < MOST_TABLES {
            subgoals.extend(additive);
        }
        subgoals.truncate(MOST_TABLES);
        subgoals
    }
}

impl Subgoal {
    /// The symmetries that keep the board's shape, the identity first.
    fn symmetries(self) -> impl Iterator<Item = Symmetry> {
        Symmetry::all(self.shape).filter(move |symmetry| symmetry.shape() == self.shape)
    }

    fn under(self, symmetry: Symmetry) -> Subgoal {
        let image = |cells: u32| ones(cells).map(|cell| 1 << symmetry.cell(cell)).sum();
        Subgoal { homes: image(self.homes), blanks: image(self.blanks), ..self }
    }
}
