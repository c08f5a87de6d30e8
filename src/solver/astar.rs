//! A* for a proof, in whatever memory is spare. If that runs out, IDA* goes on from its bound.

use std::sync::Arc;

use super::{Question, proof::Proof};
use crate::{
    backend::{SearchMode, Work},
    heuristic::{Estimator, Memo},
    puzzle::{Board, Puzzle},
    runtime::{Purpose, Reason},
    search::{AStar, Search, Summary},
};

/// Memory that is enough for A* on the 80-move boards. A client runs only as many large searches
/// at once as would each get this much, so that they do not all run out together.
const LARGE_SEARCH: usize = 320 << 20;

/// Runs A* on the `packed` puzzle, whose board has this `memo`. It leaves `proof` with a solution, or with the
/// bound from which `ida` is to take over.
pub(super) async fn astar<H: Estimator>(
    proof: &mut Proof<'_>,
    heuristic: Arc<H>,
    packed: Puzzle<Board>,
    memo: Memo,
    ida: &impl Search,
) -> Result<(), Reason> {
    let (job, context, budget) = (proof.job, &proof.job.context, proof.job.budget());
    let _stack = job.cpu().stack(context).await?;
    let mode = proof.question.mode();
    let (spare, mut permit) = (budget.spare(), None);
    let mut search = AStar::new(heuristic, packed, memo, mode, budget.empty(Purpose::Elastic));
    search.most_steps = if let Question::Trace(most) = proof.question { Some(most) } else { None };
    let ending = loop {
        let seen = budget.changed.changes();
        let is_large = search.peak_bytes() > spare / (8 * job.cpu().threads.max(1));
        if is_large && permit.is_none() {
            permit = job.session.large_searches.take((spare / LARGE_SEARCH).max(1), budget);
        }
        let found = if search.peak_bytes() > 0 && budget.is_pressed() {
            Err(Reason::Memory)
        } else if is_large && permit.is_none() {
            // If the time runs out in this wait, it is the memory that was short.
            let reason = |reason| if reason == Reason::Timeout { Reason::Memory } else { reason };
            budget.next_change(context, seen).await.map(|()| None).map_err(reason)
        } else {
            context.pause().await.and_then(|()| search.advance())
        };
        let Summary { counts, lower_bound, .. } = search.summary;
        proof.bounds.lower = ida.possible_length(proof.bounds.lower.max(lower_bound.into()));
        context.report(|progress| {
            (progress.lower_bound, progress.generated) =
                (Some(proof.bounds.lower), counts.generated)
        });
        match found.transpose() {
            Some(ending) => break ending,
            None if proof.options.allows(proof.bounds.lower) => {}
            None => break Err(Reason::Length),
        }
    };
    let Summary { counts, peak_open, closed, steps, .. } = std::mem::take(&mut search.summary);
    proof.work += Work { peak_bytes: search.peak_bytes(), ..counts.into() };
    proof.findings.steps = steps;
    let stats = proof.stats.get_or_insert_default();
    stats.peak_lists = Some((peak_open, closed));
    match ending {
        Ok(moves) => {
            assert!(proof.puzzle.is_solved_by(&moves), "a solution missed the goal");
            (proof.bounds.best, proof.bounds.is_exact) = (Some(moves), true);
        }
        Err(Reason::Memory) if mode != SearchMode::Textbook && !context.is_stopped() => {
            stats.handed_over = true
        }
        Err(reason) => return Err(reason),
    }
    Ok(())
}
