//! The method for a partial goal of up to 25 cells: IDA* on tables that are built for that goal.

use std::sync::Arc;

use super::{Error, proof::Proof};
use crate::{
    heuristic::{Heuristic, PartialHeuristic},
    pdb::partial::Selection,
    puzzle::PartialGoal,
    search::{Ida, Space, beam::Effort},
    store::PartialSet,
};

/// A review of a partial goal is allowed 1 in this many of the nodes that a whole goal is. Its nodes
/// are slow, and its last iteration may be ten times the allowance.
const NODE_SHARE: u64 = 32;
/// The widest beams beside a partial goal's tables. A hopeless proof is given up only after them.
const WIDEST: Effort = Effort::new(6).expect("it is a level");

/// Answers the question of `proof` on the tables of its partial `goal`.
pub(super) async fn prove(proof: &mut Proof<'_>, goal: PartialGoal) -> Result<(), Error> {
    let kinds = Selection::of(&goal);
    proof.on_tables(kinds, |proof, tables| Box::pin(search(proof, goal.clone(), tables))).await
}

async fn search(
    proof: &mut Proof<'_>,
    goal: PartialGoal,
    tables: &PartialSet,
) -> Result<(), Error> {
    let Proof { job, puzzle, .. } = *proof;
    let heuristic = PartialHeuristic::new(goal, tables.selection, &tables.tables);
    let heuristic = Arc::new(heuristic.ok_or(Error::Internal)?);
    let start = heuristic.evaluate(&puzzle.board()).ok_or(Error::Internal)?;
    let backend = job.cpu().portable(heuristic.clone());
    let mut space = Space::new(heuristic, backend, Some(tables.automaton.clone()));
    space.read_solution = PartialHeuristic::solution;
    let mut ida = Ida::new(Arc::new(space), puzzle, (puzzle.board(), start), &job.context);
    ida.allowance = proof.review_nodes().map_or(u64::MAX, |nodes| nodes / NODE_SHARE);
    proof.beams.iter_mut().for_each(|beams| beams.widest = WIDEST);
    proof.answer_with(ida, Heuristic::Pdb).await
}
