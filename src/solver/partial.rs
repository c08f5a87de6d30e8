//! The method for a partial goal: IDA* on tables that are built for that goal.

use std::sync::Arc;

use web_time::Instant;

use super::{
    Error,
    beams::Beams,
    deepen::{Bounds, Limits, optimal_solution},
    large::follow_up_nodes,
    proof::Proof,
};
use crate::{
    heuristic::{Heuristic, PartialHeuristic},
    pdb::partial::Selection,
    puzzle::{Move, MoveSet, PartialGoal, Puzzle},
    search::{Ida, Search, Space, beam::Effort},
    store::PartialSet,
};

/// A partial goal is allowed 1 in this many of the nodes that a whole goal is. Its nodes are slow,
/// and its last iteration may be ten times the allowance.
const NODE_SHARE: u64 = 32;
/// The most effort for a partial goal's fallback. More would only shorten the way to a whole goal.
const FALLBACK_EFFORT: Effort = Effort::new(3).expect("it is a level");
/// The nodes that are allowed for finishing a partial goal after one table's tiles are home.
const SECOND_STAGE_NODES: u64 = 1 << 20;

/// Answers the question of `proof`. Above 16 cells or with an effort, beams find a fallback first.
pub(super) async fn prove(proof: &mut Proof<'_>, goal: PartialGoal) -> Result<(), Error> {
    proof.limits.first = MoveSet::ALL;
    if proof.options.effort.is_some() || !proof.puzzle.shape().is_packable() {
        let is_exact = Selection::of(&goal).next().is_some_and(Selection::is_exact);
        let most = if is_exact { Effort::MIN } else { FALLBACK_EFFORT };
        find_fallback(proof, proof.options.effort.map_or(most, |it| it.min(most))).await?;
        proof.keep_fallback();
        proof.bounds.lower = goal.manhattan(&proof.puzzle.board());
        proof.begin(Heuristic::Manhattan, proof.bounds.lower).has_beams = true;
    }
    proof
        .on_tables(Selection::of(&goal), |proof, tables| Box::pin(search(proof, goal, tables)))
        .await
}

/// Solves towards a whole goal that meets the partial one, and stops at the first board that does.
async fn find_fallback(proof: &mut Proof<'_>, effort: Effort) -> Result<(), Error> {
    let puzzle = proof.puzzle;
    let whole = Puzzle::between(puzzle.board(), puzzle.completed_goal());
    let (mut beams, mut bounds) =
        (Beams::new(proof.job, &whole, MoveSet::ALL).await?, Bounds::default());
    proof.began = Instant::now();
    beams.place_tiles(&mut bounds).await?;
    loop {
        let mut board = puzzle.board();
        let is_needed = |step: &Move| !puzzle.is_goal(&board) && board.slide(*step).is_some();
        proof.bounds.offer(bounds.best.iter().flatten().copied().take_while(is_needed).collect());
        if beams.effort == effort || beams.widen(&mut bounds).await.is_err() {
            return Ok(());
        }
    }
}

async fn search(
    proof: &mut Proof<'_>,
    goal: PartialGoal,
    tables: &PartialSet,
) -> Result<(), Error> {
    let Proof { job, puzzle, options, .. } = *proof;
    let heuristic = PartialHeuristic::new(goal, tables.selection, &tables.tables);
    let heuristic = Arc::new(heuristic.ok_or(Error::Internal)?);
    let start = heuristic.evaluate(&puzzle.board()).ok_or(Error::Internal)?;
    let backend = job.cpu().portable(heuristic.clone());
    let mut space = Space::new(heuristic.clone(), backend, Some(tables.automaton.clone()));
    space.read_solution = PartialHeuristic::solution;
    let space = Arc::new(space);
    let nodes = options.effort.map(|effort| follow_up_nodes(effort, puzzle.shape()));
    let allowance = nodes.or(proof.review_nodes()).map_or(u64::MAX, |nodes| nodes / NODE_SHARE);
    let search = |allowance| {
        let mut ida = Ida::new(space.clone(), puzzle, (puzzle.board(), start), &job.context);
        ida.allowance = allowance;
        ida
    };
    // A person's way may beat the fallback: one table's tiles first, such as a row, then the rest.
    for opening in if proof.has_fallback { heuristic.openings(&start) } else { Vec::new() } {
        let room = proof.bounds.upper().and_then(|upper| upper.checked_sub(opening.len() + 1));
        let mut ida = search(allowance.min(SECOND_STAGE_NODES));
        opening.iter().for_each(|&step| ida.play(step));
        if room.is_some()
            && let Ok(rest) =
                optimal_solution(&mut ida, Limits { at_most: room, ..Limits::NONE }).await
        {
            proof.bounds.offer([opening, rest].concat());
        }
        proof.work += ida.work;
    }
    proof.answer_with(search(allowance), Heuristic::Pdb).await
}
