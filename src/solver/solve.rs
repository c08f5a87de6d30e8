//! One solution, all the optimal ones, or the steps that A* takes to one.

use super::{AllSolutions, Error, Job, Options, Question, Solution, Trace, proof::Proof};
use crate::{
    heuristic::Incremental,
    puzzle::{Move, Puzzle},
    runtime::Reason,
    search::Ida,
};

/// The solutions that a list has room for before they have been counted.
const FIRST_LISTED: usize = 10_000;
/// The most memory that one listed solution takes.
const SOLUTION_BYTES: usize = 256;

/// An optimal solution, or else the shortest that was found.
pub(crate) async fn solve(
    job: &Job,
    puzzle: &Puzzle,
    question: Question<'_>,
    options: Options,
) -> Result<Solution, Error> {
    let mut proof = Proof::new(job, puzzle, question, options);
    match proof.run().await {
        Ok(()) => proof.solution(),
        // What stopped the search does not matter if the fallback is as short as the bound.
        Err(Error::Unproven(found)) if found.is_optimal() => {
            Ok(Solution { reason: None, remedy: None, ..*found })
        }
        Err(Error::Unproven(found)) => Ok(*found),
        Err(error) => Err(error),
    }
}

pub(crate) async fn solve_all(
    job: &Job,
    puzzle: &Puzzle,
    most: usize,
) -> Result<AllSolutions, Error> {
    let mut proof = Proof::new(job, puzzle, Question::All(most), job.options);
    proof.run().await?;
    let one = proof.solution()?;
    let (count, solutions) = proof.findings.all;
    Ok(AllSolutions { one, count, solutions })
}

/// How many solutions of `length` moves there are, and the first `most` of them.
pub(super) async fn list_solutions<H: Incremental>(
    job: &Job,
    ida: &mut Ida<'_, H>,
    length: usize,
    most: usize,
) -> Result<(u64, Vec<Vec<Move>>), Reason> {
    // A longer list gets its memory only once the count shows that it is needed.
    let mut listed = most.min(FIRST_LISTED);
    loop {
        job.grow_result(listed.saturating_mul(SOLUTION_BYTES)).await?;
        let (count, solutions) = ida.all_solutions(length, listed).await?;
        let wanted = usize::try_from(count).map_or(most, |count| count.min(most));
        if wanted <= listed {
            return Ok((count, solutions));
        }
        listed = wanted;
    }
}

pub(crate) async fn trace(job: &Job, puzzle: &Puzzle, most_steps: usize) -> Result<Trace, Error> {
    let mut proof = Proof::new(job, puzzle, Question::Trace(most_steps), job.options);
    match proof.run().await {
        // A trace that runs out of steps, or passes the length wanted, is the steps so far.
        Err(Error::Limit(limit)) if matches!(limit.reason, Reason::Effort | Reason::Length) => {}
        ending => ending?,
    }
    let (steps, solution) = (proof.findings.steps, proof.bounds.best);
    Ok(Trace { puzzle: puzzle.packed()?, heuristic: job.options.heuristic, steps, solution })
}
