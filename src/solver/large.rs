//! The method above 16 cells, or with an effort: beams for the solution, and IDA* for the bound.
//!
//! IDA* starts with linear conflict, which needs no tables. If that leaves a board of 17 to 25 cells
//! unproven, and no effort was given, it goes on with the six-tile tables, or those of a partial goal.

use web_time::Instant;

use super::{
    Error, beams::Beams, choose::LargeTables, deepen::deepen, partial, proof::Proof, race,
};
use crate::{
    heuristic::Heuristic,
    puzzle::Shape,
    runtime::Reason,
    search::{LinearConflictIda, Search, beam::Effort},
};

/// With a solution within this many moves of the bound, a proof is worth more nodes than the beams take.
const PROMISING_GAP: usize = 12;
/// Enough nodes to prove a board that is a few moves deep, at any effort.
const LEAST_NODES: u64 = 2000;

/// Answers the question of `proof` up to an `effort`, and after that on `tables`.
pub(super) async fn prove(
    proof: &mut Proof<'_>,
    effort: Effort,
    tables: Option<LargeTables>,
) -> Result<(), Error> {
    let Proof { job, puzzle, .. } = *proof;
    let beams = Beams::new(job, puzzle, proof.limits.first).await?;
    proof.began = Instant::now();
    proof.beams.insert(beams).place_tiles(&mut proof.bounds).await?;
    proof.keep_fallback();
    let mut search = LinearConflictIda::new(puzzle, &job.context);
    proof.begin(Heuristic::LinearConflict, search.estimate());
    let ending = without_tables(proof, &mut search, effort).await;
    proof.work += search.work();
    let tables_may_help = match ending {
        Err(Reason::Effort) => true,
        Err(Reason::Memory) => !job.context.is_stopped(),
        _ => false,
    };
    match tables.filter(|_| tables_may_help) {
        Some(LargeTables::SixTile(partition)) => race::prove(proof, partition).await,
        Some(LargeTables::Partial(goal)) => partial::prove(proof, goal).await,
        None => Ok(ending?),
    }
}

/// Spends each effort up to `most` in turn: some nodes on the bound, and then wider beams.
async fn without_tables(
    proof: &mut Proof<'_>,
    search: &mut LinearConflictIda<'_>,
    most: Effort,
) -> Result<(), Reason> {
    let shape = proof.puzzle.shape();
    proof.bounds.lower = search.estimate();
    while let Some(beams) = &mut proof.beams {
        let gap = proof.bounds.upper().unwrap_or(usize::MAX) - proof.bounds.lower;
        let share = if gap <= PROMISING_GAP { 1 } else { 32 };
        search.allowance = (proof_nodes(beams.effort, shape) / share).max(LEAST_NODES);
        match deepen(search, &mut proof.bounds, Some(beams), proof.limits).await {
            Err(Reason::Effort) if beams.effort < most => beams.widen(&mut proof.bounds).await?,
            Err(reason) => return Err(reason),
            Ok(()) => break,
        }
    }
    search.allowance = follow_up_nodes(most, shape);
    proof.answer(search).await
}

/// The nodes that a promising proof without tables is allowed at an `effort`.
fn proof_nodes(effort: Effort, shape: Shape) -> u64 {
    (4 * effort.nodes(shape)).max(LEAST_NODES)
}

/// The nodes that a hint or a review is allowed at an `effort`, after its board is proven. It needs
/// about one iteration more than that proof.
fn follow_up_nodes(effort: Effort, shape: Shape) -> u64 {
    8 * proof_nodes(effort, shape)
}
