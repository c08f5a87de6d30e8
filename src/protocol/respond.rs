//! The one function that takes any request to its reply.

use std::sync::Arc;

use super::{Outcome, Reply, Task, Work};
use crate::{
    api::{Error, Job, Reason, Review, Solution, Stats},
    puzzle::{Grid, Move, Puzzle},
    search::Pace,
    text::Notation,
};

/// Answers a request, all but for its tag.
pub(super) async fn respond(mut job: Job, task: Task, notation: Notation) -> Reply {
    let (mut reply, stats) = match typed(&mut job, &task, notation).await {
        Ok(answered) => answered,
        Err(error) => {
            let stats = if let Error::Limit(limit) = &error { limit.stats } else { None };
            (error.into(), stats)
        }
    };
    reply.puzzle = task.puzzle().cloned();
    reply.work = stats.map(|stats| work(stats, &task, &reply.outcome));
    // From here on, only what the reply really lists is charged.
    if let Some(mut lease) = job.result.lease.get_mut().take() {
        lease.shrink_to(reply.listed_bytes());
        reply.lease = Some(Arc::new(lease));
    }
    reply
}

/// Asks the typed question, and writes its moves out.
async fn typed(
    job: &mut Job,
    task: &Task,
    notation: Notation,
) -> Result<(Reply, Option<Stats>), Error> {
    let write = |puzzle: &Puzzle<Grid>, moves: &[Move]| notation.write(puzzle.board(), moves);
    let with_moves = |outcome| Reply { notation: Some(notation), ..Reply::new(outcome) };
    job.wait_in_line().await?;
    Ok(match task {
        Task::Solve(puzzle) | Task::Measure(puzzle) => {
            let pace = if let Task::Measure(_) = task { Pace::Textbook } else { Pace::Batched };
            solved(puzzle, &job.solve(puzzle, pace).await?, notation)
        }
        Task::SolveAll(puzzle, most) => {
            let all = job.solve_all(puzzle, *most).await?;
            let listed = Outcome::Listed {
                length: all.one.moves.len(),
                moves: write(puzzle, &all.one.moves),
                count: all.count,
                solutions: all.solutions.iter().map(|moves| write(puzzle, moves)).collect(),
            };
            (with_moves(listed), Some(all.one.stats))
        }
        Task::Hint(puzzle) => match job.hint(puzzle).await {
            Ok(hint) => {
                let best = hint.best.iter().map(|&step| write(puzzle, &[step])).collect();
                (with_moves(Outcome::Hinted { length: hint.distance, best }), Some(hint.stats))
            }
            Err(Error::Unproven(solution)) => solved(puzzle, &solution, notation),
            Err(error) => return Err(error),
        },
        Task::Check(puzzle, moves) => {
            let (outcome, stats) =
                reviewed(job.check(puzzle, moves).await, puzzle, moves, notation)?;
            let message = match outcome {
                Outcome::Reviewed { remaining: left @ 1.., .. } => {
                    Some(format!("the moves end {left} short of the goal"))
                }
                Outcome::Replayed { is_finished: false, .. } => {
                    Some("the moves end short of the goal".into())
                }
                _ => None,
            };
            let otherwise = |_| notation.solved_otherwise(puzzle, &write(puzzle, moves));
            let remedy = message.as_ref().and_then(otherwise);
            let message = match outcome {
                Outcome::Replayed { reason, .. } if reason != Reason::Effort => {
                    let before = message.map(|message| message + "; ").unwrap_or_default();
                    Some(format!("{before}the review was cut short, since {reason}"))
                }
                _ => message,
            };
            (Reply { message, remedy, ..with_moves(outcome) }, Some(stats))
        }
        Task::Scramble(wanted) => {
            let (made, error) = match job.scramble(wanted.clone()).await {
                Ok(made) => (made, None),
                Err(Error::Limit(mut limit)) => {
                    (std::mem::take(&mut limit.scrambles), Some(Error::Limit(limit)))
                }
                Err(error) => return Err(error),
            };
            (Reply::scrambled(wanted, notation, &made, error), None)
        }
    })
}

fn solved(
    puzzle: &Puzzle<Grid>,
    solution: &Solution,
    notation: Notation,
) -> (Reply, Option<Stats>) {
    let (length, moves) = (solution.moves.len(), notation.write(puzzle.board(), &solution.moves));
    let outcome = match solution.reason {
        None => Outcome::Solved { length, moves },
        Some(reason) => Outcome::Found { length, moves, lower_bound: solution.lower_bound, reason },
    };
    let (message, remedy, notation) = (solution.caveat(), solution.remedy(), Some(notation));
    (Reply { message, remedy, notation, ..Reply::new(outcome) }, Some(solution.stats))
}

fn reviewed(
    review: Result<Review, Error>,
    puzzle: &Puzzle<Grid>,
    moves: &[Move],
    notation: Notation,
) -> Result<(Outcome, Stats), Error> {
    let length = moves.len();
    match review {
        Ok(Review { optimal, remaining, mistakes, stats }) => {
            let mistakes = mistakes.into_iter().map(|mistake| {
                (mistake.number, mistake.better.map(|step| notation.write(mistake.board, &[step])))
            });
            Ok((
                Outcome::Reviewed { length, optimal, remaining, mistakes: mistakes.collect() },
                stats,
            ))
        }
        Err(Error::Unproven(best)) => {
            let is_finished = puzzle.board().replay(moves) == Ok(puzzle.goal());
            let (lower_bound, upper_bound) = (best.lower_bound, best.moves.len());
            let reason = best.reason.unwrap_or(Reason::Effort);
            Ok((
                Outcome::Replayed { length, is_finished, lower_bound, upper_bound, reason },
                best.stats,
            ))
        }
        Err(error) => Err(error),
    }
}

fn work(stats: Stats, task: &Task, outcome: &Outcome) -> Work {
    let algorithm = match (stats.peak_lists, stats.handed_over) {
        _ if stats.has_beams => "beam+ida",
        (None, _) => "ida",
        (Some(_), false) => "astar",
        (Some(_), true) => "astar+ida",
    };
    let is_measured = matches!(task, Task::Measure(_));
    Work {
        algorithm: algorithm.into(),
        heuristic: stats.heuristic,
        estimate: is_measured.then_some(stats.estimate),
        generated: stats.counts.generated,
        expanded: stats.counts.expanded,
        peak_open: stats.peak_lists.map(|(open, _)| open),
        peak_closed: stats.peak_lists.map(|(_, closed)| closed),
        branching_factor: match *outcome {
            Outcome::Solved { length, .. } if is_measured => stats.branching_factor(length),
            _ => None,
        },
        memory: (is_measured || stats.peak_lists.is_some()).then_some(stats.peak_bytes),
        seconds: stats.elapsed.as_nanos().div_ceil(1000) as f64 / 1e6,
    }
}
