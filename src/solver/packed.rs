//! The method for up to 16 cells in single moves: IDA* on a packed board, after A* if that is wanted.

use std::{mem::take, sync::Arc, time::Duration};

use super::{
    Algorithm, Error, Question,
    astar::astar,
    batch::{HeadStart, LONG_SEARCH},
    deepen::deepen,
    proof::Proof,
    solve::list_solutions,
};
use crate::{
    backend::Work,
    heuristic::Estimator,
    puzzle::{Board, Move, MoveSet, Puzzle},
    runtime::Reason,
    search::{Ida, Search, Space},
};

/// Answers the question of `proof`, whose puzzle is `packed`, with the heuristic of `space`.
pub(super) async fn prove<H: Estimator>(
    proof: &mut Proof<'_>,
    packed: Puzzle<Board>,
    space: Arc<Space<H>>,
) -> Result<(), Error> {
    let Proof { job, puzzle, question, options, .. } = *proof;
    let memo = job.batch.as_ref().map(|batch| batch.memo);
    let memo = memo.or_else(|| space.heuristic.evaluate(packed.board())).ok_or(Error::Internal)?;
    let start = (puzzle.board(), space.heuristic.restore(packed.board(), memo));
    let astar_heuristic = match question {
        Question::Check(_) => None,
        Question::Trace(_) => Some(space.heuristic.clone()),
        _ => (options.algorithm == Algorithm::Astar).then(|| space.heuristic.clone()),
    };
    let mut ida = Ida::new(space, puzzle, start, &job.context);
    ida.mode = question.mode();
    ida.allowance = if job.batch.is_some() { LONG_SEARCH } else { u64::MAX };
    // A question that has left a batch goes on from the work that it did there.
    ida.work = take(&mut proof.work);
    proof.limits.first = openings(packed);
    proof.begin(options.heuristic, ida.estimate());
    let ending = async {
        if let Some(heuristic) = astar_heuristic {
            Box::pin(astar(proof, heuristic, packed, memo, &ida)).await?;
        } else if job.batch.is_some() && question == Question::Hint {
            // Once its board is solved a hint stays in the batch, so that it repeats no work.
            deepen(&mut ida, &mut proof.bounds, None, proof.limits).await?;
            ida.allowance = u64::MAX;
        }
        proof.answer(&mut ida).await?;
        if let Question::All(most) = question {
            proof.findings.all =
                Box::pin(list_solutions(job, &mut ida, proof.bounds.lower, most)).await?;
        }
        Ok(())
    };
    let ending = ending.await;
    proof.work += ida.work;
    // In a batch, `Reason::Effort` means that the search has used its `LONG_SEARCH` nodes.
    if job.batch.is_some() && ending == Err(Reason::Effort) {
        let work = Work { waited: Duration::ZERO, ..proof.work };
        job.leave_batch(HeadStart {
            bounds: take(&mut proof.bounds),
            work,
            elapsed: proof.stats().elapsed,
        });
    }
    Ok(ending?)
}

/// The moves that a solution may begin with. A board that is its own mirror image has its solutions
/// in pairs, and only the earlier of each is wanted.
pub(super) fn openings(puzzle: Puzzle<Board>) -> MoveSet {
    let twins = puzzle.board().mirrored_moves(puzzle.goal()).unwrap_or(Move::ALL);
    Move::ALL.into_iter().filter(|&step| step <= twins[step as usize]).collect()
}
