//! Every move that brings a board nearer to the goal.

use super::{Error, Hint, Job, Question, proof::Proof};
use crate::{
    puzzle::{Metric, MoveSet, Puzzle, Slide},
    runtime::Reason,
    search::Search,
};

pub(crate) async fn hint(job: &Job, puzzle: &Puzzle) -> Result<Hint, Error> {
    let mut proof = Proof::new(job, puzzle, Question::Hint, job.options);
    proof.run().await?;
    let (best, tiles) = proof.findings.best_moves.iter().map(|it| (it.direction, it.tiles)).unzip();
    Ok(Hint { distance: proof.bounds.lower, best, tiles, stats: proof.stats() })
}

/// Every first move of an optimal solution, once `proof` has one such solution.
pub(super) async fn best_moves(
    search: &mut impl Search,
    proof: &Proof<'_>,
) -> Result<Vec<Slide>, Reason> {
    let (metric, board) = (proof.options.metric, proof.puzzle.board());
    let solution = proof.bounds.best.as_deref().unwrap_or_default();
    let Some(known) = metric.slides(solution).next() else { return Ok(Vec::new()) };
    // The search for the alphabetically first solution has ruled out the moves before that one's.
    let is_first =
        proof.bounds.is_exact && proof.bounds.is_alphabetical && metric == Metric::Single;
    let mut best = Vec::new();
    for slide in metric.choices(board.shape(), board.blank()) {
        if slide == known {
            best.push(slide);
        } else if slide > known || !is_first {
            slide.moves().for_each(|step| search.play(step));
            let onward = MoveSet::ALL.without(slide.direction.opposite());
            let rest = search.solution_of(onward, proof.bounds.lower - 1).await?;
            slide.opposite().moves().for_each(|step| search.play(step));
            best.extend(rest.map(|_| slide));
        }
    }
    Ok(best)
}
