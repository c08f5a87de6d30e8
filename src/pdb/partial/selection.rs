//! Which tables a partial goal gets.

use super::Subgoal;
use crate::{
    pdb::Automaton,
    puzzle::{PartialGoal, Shape, Symmetry, ones},
};

/// The most tables that one board is looked up in.
pub(crate) const MOST_TABLES: usize = 8;
/// The most tiles in a table, with ever less memory. Five on 5x5 take 78 MB.
const SIZES: [usize; 3] = [5, 4, 3];
/// The most bytes in an additive table, of which a goal may have many.
const ADDITIVE_BYTES: usize = 32 << 20;

/// The tables for all goals that place tiles in the same cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Selection {
    /// All the goal's tiles, with every move counted.
    pub whole: Subgoal,
    /// The most tiles in a table.
    size: usize,
}

impl Selection {
    /// The choices for a goal, the best first.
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

    /// What a board is looked up in. Each is a table's subgoal once the board has been turned, and
    /// the same table serves for a row and for a column.
    pub fn lookups(self) -> Vec<(Subgoal, Symmetry)> {
        let turned = |subgoal: Subgoal| {
            let symmetries = Symmetry::all(subgoal.shape).filter(|it| it.shape() == subgoal.shape);
            let all = symmetries.map(|symmetry| {
                let [homes, blanks] = [subgoal.homes, subgoal.blanks]
                    .map(|cells| ones(cells).map(|cell| 1 << symmetry.cell(cell)).sum());
                (Subgoal { homes, blanks, ..subgoal }, symmetry)
            });
            // An exact table's first walk is to be the first for the board as it stands.
            all.take(if self.is_exact() { 1 } else { 8 }).min_by_key(|&(subgoal, _)| subgoal)
        };
        self.subgoals().into_iter().filter_map(turned).collect()
    }

    /// The subgoals that have tables, each once.
    pub fn tables(self) -> Vec<Subgoal> {
        let mut tables: Vec<_> = self.lookups().into_iter().map(|(subgoal, _)| subgoal).collect();
        tables.sort_unstable();
        tables.dedup();
        tables
    }

    /// The automaton to search with. A deeper one would take longer to build than it saves.
    pub fn automaton_depth(self) -> usize {
        match () {
            () if self.is_exact() => 2,
            () if self.whole.shape.cells() < 16 || self.size < SIZES[0] => 6,
            () => 10,
        }
    }

    /// The most memory that building its tables and its automaton takes, the tables included.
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
        let mut subgoals: Vec<_> = additive.map(|cells| subgoal(cells, true)).collect();
        // With more tiles than this, the sum is nearly always the larger.
        if by_rows.len() <= 2 * size {
            let by_columns = in_columns(whole.shape, &by_rows);
            let ends = [&by_rows[..size], &by_columns[..size], &by_rows[by_rows.len() - size..]];
            for end in ends.map(|cells| subgoal(cells, false)) {
                subgoals.extend(Some(end).filter(|end| !subgoals.contains(end)));
            }
        }
        subgoals
    }
}

fn in_columns(shape: Shape, cells: &[usize]) -> Vec<usize> {
    let mut cells = cells.to_vec();
    cells.sort_by_key(|&cell| shape.place(cell).1);
    cells
}
