//! The heuristic for a partial goal: the largest of each table that counts every move, the sum of
//! the additive tables, and the blank's distance from its goal cell.

use std::sync::Arc;

use super::Incremental;
use crate::{
    pdb::partial::{MOST_TABLES, Selection, SubgoalTable},
    puzzle::{Grid, Move, PartialGoal, Shape, Symmetry, ones},
};

const CELLS: usize = Selection::MAX_CELLS;
/// The label of a tile that the goal does not place. Other tiles are labelled by their goal cell.
const UNPLACED: u8 = CELLS as u8;

pub(crate) struct PartialHeuristic {
    goal: PartialGoal,
    shape: Shape,
    lookups: Vec<OrientedTable>,
    /// Each cell's distance from the blank's goal cell. All 0 if the goal leaves the blank free.
    blank_distances: [u8; 32],
}

/// A partial-goal table, with the mapping from the board's cells and labels to the table's.
struct OrientedTable {
    table: Arc<SubgoalTable>,
    /// The symmetry from the board to the table. `cells` holds its image of each cell.
    symmetry: Symmetry,
    cells: [u8; 32],
    /// Each label's factor in the placement number, or 0 if the table does not follow that tile.
    strides: [u32; 32],
    /// All ones if the table is additive, so that its distance joins the sum, and otherwise 0.
    sum_mask: u8,
}

/// A board's labels, with its placement number and its distance in each table.
#[derive(Clone, Copy)]
pub(crate) struct PartialState {
    placements: [u32; MOST_TABLES],
    distances: [u8; MOST_TABLES],
    labels: [u8; CELLS],
    pub blank: u8,
}

impl PartialHeuristic {
    /// Builds the heuristic for `goal`, unless `tables` lacks one that `selection` needs.
    pub fn new(
        goal: PartialGoal,
        selection: Selection,
        tables: &[Arc<SubgoalTable>],
    ) -> Option<PartialHeuristic> {
        let shape = goal.shape();
        let lookups = selection.lookups().into_iter().map(|(subgoal, symmetry)| {
            let table = tables.iter().find(|table| table.subgoal == subgoal)?.clone();
            let (mut cells, mut strides) = ([0; 32], [0; 32]);
            for cell in 0..shape.cells() {
                cells[cell] = symmetry.cell(cell) as u8;
                let tile = ones(subgoal.homes).position(|home| home == symmetry.cell(cell));
                strides[cell] = tile.map_or(0, |tile| subgoal.stride(tile) as u32);
            }
            let sum_mask = if subgoal.is_additive { u8::MAX } else { 0 };
            Some(OrientedTable { table, symmetry, cells, strides, sum_mask })
        });
        let mut blank_distances = [0; 32];
        if let Some(home) = goal.home(0) {
            (0..shape.cells()).for_each(|at| blank_distances[at] = shape.distance(at, home) as u8);
        }
        let lookups = lookups.collect::<Option<_>>()?;
        Some(PartialHeuristic { goal, shape, lookups, blank_distances })
    }

    /// Evaluates `board` from scratch. Returns `None` if it cannot reach the goal.
    pub fn evaluate(&self, board: &Grid) -> Option<PartialState> {
        let (mut labels, cells) = ([UNPLACED; CELLS], board.homes());
        for home in 0..cells.len() {
            if let Some(tile @ 1..) = self.goal.tile(home) {
                labels[cells[tile]] = home as u8;
            }
        }
        let (placements, distances) = Default::default();
        let mut state = PartialState { placements, distances, labels, blank: board.blank() as u8 };
        for (at, lookup) in self.lookups.iter().enumerate() {
            let term = |(label, cell)| lookup.strides[usize::from(label)] * u32::from(cell);
            state.placements[at] = labels.into_iter().zip(lookup.cells).map(term).sum();
            state.distances[at] = self.walk(at, &state)?.len() as u8;
        }
        Some(state)
    }

    /// The alphabetically first optimal solution, if one table holds all the tiles.
    pub fn solution(&self, state: &PartialState) -> Option<Vec<Move>> {
        if self.lookups.len() == 1 { self.walk(0, state) } else { None }
    }

    /// The fewest counted moves that solve the subgoal of lookup `at`, as directions on the board.
    fn walk(&self, at: usize, state: &PartialState) -> Option<Vec<Move>> {
        let lookup = &self.lookups[at];
        let back = |image| Move::ALL.into_iter().find(|&it| lookup.symmetry.direction(it) == image);
        let moves = lookup.table.walk(state.placements[at] as usize, lookup.cell(state.blank))?;
        moves.into_iter().map(back).collect()
    }
}

impl OrientedTable {
    #[inline(always)]
    fn cell(&self, cell: u8) -> usize {
        self.cells[usize::from(cell % 32)].into()
    }
}

impl Incremental for PartialHeuristic {
    type State = PartialState;
    type Probe<'a> = ();
    const STAGES: usize = 1;

    #[inline(always)]
    fn begin(&self, _: usize, state: &mut PartialState, step: Move) {
        let (to, from) = (state.blank, state.blank.wrapping_add(self.shape.step(step) as u8));
        let label = std::mem::replace(&mut state.labels[usize::from(from)], UNPLACED);
        (state.labels[usize::from(to)], state.blank) = (label, from);
        for (lookup, placement) in self.lookups.iter().zip(&mut state.placements) {
            let way = lookup.cell(to).wrapping_sub(lookup.cell(from)) as u32;
            let stride = lookup.strides[usize::from(label % 32)];
            *placement = placement.wrapping_add(way.wrapping_mul(stride));
            lookup.table.prefetch(*placement as usize);
        }
    }

    #[inline(always)]
    fn finish(&self, state: &mut PartialState, (): ()) -> u8 {
        let entries = state.placements.iter().zip(&mut state.distances);
        for (lookup, (&placement, distance)) in self.lookups.iter().zip(entries) {
            let blank = lookup.cell(state.blank);
            *distance = lookup.table.distance(placement as usize, blank, *distance);
        }
        self.estimate(state)
    }

    #[inline(always)]
    fn estimate(&self, state: &PartialState) -> u8 {
        let (mut sum, mut most) = (0u8, self.blank_distances[usize::from(state.blank % 32)]);
        for (lookup, distance) in self.lookups.iter().zip(state.distances) {
            (sum, most) = (sum.saturating_add(distance & lookup.sum_mask), most.max(distance));
        }
        most.max(sum)
    }
}
