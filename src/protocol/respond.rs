//! The one function that takes any request to its reply.

use std::sync::Arc;

use super::{Commentary, Outcome, Reply, Request, Task, Work, WrittenDetour};
use crate::{
    api::{Detour, Error, Reason, Review, Solution, Stats},
    backend::SearchMode,
    puzzle::{Metric, Move, Puzzle, Slide},
    solver::{self, Job, Question},
    text::Spelling,
};

/// Answers a request, all but for its tag.
pub(super) async fn respond(job: &Job, request: &Request) -> Reply {
    let (task, spelling) = (&request.task, request.spelling());
    let (mut reply, stats) = match typed(job, task, spelling).await {
        Ok(answered) => answered,
        Err(error) => {
            let stats = if let Error::Limit(limit) = &error { limit.stats } else { None };
            (error.into(), stats)
        }
    };
    if let (Task::Check(puzzle, moves), Outcome::Reviewed { .. } | Outcome::Replayed { .. }, true) =
        (task, &reply.outcome, request.detours)
    {
        // If the time runs out now, the review is still worth having.
        let detours = solver::detours(job, &puzzle.board(), moves).await.ok();
        reply.commentary = detours.map(|detours| commentary(moves, detours, spelling));
    }
    (reply.puzzle, reply.metric) = task.puzzle().map(|it| (it.clone(), spelling.metric)).unzip();
    reply.work = stats.map(|stats| work(stats, task, &reply.outcome));
    // From here on, only what the reply really lists is charged.
    if let Some(mut lease) = job.result.lease.lock().take() {
        lease.shrink_to(reply.listed_bytes());
        reply.lease = Some(Arc::new(lease));
    }
    reply
}

/// Asks the typed question, and writes its moves out.
async fn typed(
    job: &Job,
    task: &Task,
    spelling: Spelling,
) -> Result<(Reply, Option<Stats>), Error> {
    let write = |puzzle: &Puzzle, moves: &[Move]| spelling.write(puzzle.board(), moves);
    let with_moves = |outcome| Reply { notation: Some(spelling.notation), ..Reply::new(outcome) };
    job.wait_in_line().await?;
    Ok(match task {
        Task::Solve(puzzle) | Task::Measure(puzzle) => {
            let mode = if let Task::Measure(_) = task {
                SearchMode::Textbook
            } else {
                SearchMode::FirstSolution
            };
            solved(
                puzzle,
                &solver::solve(job, puzzle, Question::Solve(mode), job.options).await?,
                spelling,
            )
        }
        Task::SolveAll(puzzle, most) => {
            let all = solver::solve_all(job, puzzle, *most).await?;
            let listed = Outcome::Listed {
                length: all.one.moves.len(),
                moves: write(puzzle, &all.one.moves),
                count: all.count,
                solutions: all.solutions.iter().map(|moves| write(puzzle, moves)).collect(),
            };
            (with_moves(listed), Some(all.one.stats))
        }
        Task::Hint(puzzle) => match solver::hint(job, puzzle).await {
            Ok(hint) => {
                let best =
                    hint.slides().map(|it| spelling.write_slide(puzzle.board(), it)).collect();
                (with_moves(Outcome::Hinted { length: hint.distance, best }), Some(hint.stats))
            }
            Err(Error::Unproven(solution)) => solved(puzzle, &solution, spelling),
            Err(error) => return Err(error),
        },
        Task::Check(puzzle, moves) => {
            let (outcome, stats) =
                reviewed(solver::check(job, puzzle, moves).await, puzzle, moves, spelling)?;
            let message = match outcome {
                Outcome::Reviewed { remaining: left @ 1.., .. } => {
                    Some(format!("the moves end {left} short of the goal"))
                }
                Outcome::Replayed { is_finished: false, .. } => {
                    Some("the moves end short of the goal".into())
                }
                _ => None,
            };
            let otherwise = |_| spelling.solved_otherwise(puzzle, &write(puzzle, moves));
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
            let (made, error) = match solver::scramble::scramble(job, wanted.clone()).await {
                Ok(made) => (made, None),
                Err(Error::Limit(mut limit)) => {
                    (std::mem::take(&mut limit.scrambles), Some(Error::Limit(limit)))
                }
                Err(error) => return Err(error),
            };
            (Reply::scrambled(wanted, spelling, &made, error), None)
        }
    })
}

fn solved(puzzle: &Puzzle, solution: &Solution, spelling: Spelling) -> (Reply, Option<Stats>) {
    let (length, moves) = (solution.length(), spelling.write(puzzle.board(), &solution.moves));
    let outcome = match solution.reason {
        None => Outcome::Solved { length, moves },
        Some(reason) => Outcome::Found { length, moves, lower_bound: solution.lower_bound, reason },
    };
    let (message, remedy, notation) =
        (solution.caveat(), solution.remedy(), Some(spelling.notation));
    (Reply { message, remedy, notation, ..Reply::new(outcome) }, Some(solution.stats))
}

fn reviewed(
    review: Result<Review, Error>,
    puzzle: &Puzzle,
    moves: &[Move],
    spelling: Spelling,
) -> Result<(Outcome, Stats), Error> {
    let length = spelling.metric.length(moves);
    match review {
        Ok(Review { optimal, remaining, mistakes, stats }) => {
            let mistakes = mistakes.into_iter().map(|mistake| {
                let better =
                    mistake.better.map(|direction| Slide { direction, tiles: mistake.tiles });
                (mistake.number, better.map(|slide| spelling.write_slide(mistake.board, slide)))
            });
            Ok((
                Outcome::Reviewed { length, optimal, remaining, mistakes: mistakes.collect() },
                stats,
            ))
        }
        Err(Error::Unproven(best)) => {
            let is_finished = puzzle.is_solved_by(moves);
            let (lower_bound, upper_bound) = (best.lower_bound, best.length());
            let reason = best.reason.unwrap_or(Reason::Effort);
            Ok((
                Outcome::Replayed { length, is_finished, lower_bound, upper_bound, reason },
                best.stats,
            ))
        }
        Err(error) => Err(error),
    }
}

fn commentary(moves: &[Move], detours: Vec<Detour>, spelling: Spelling) -> Box<Commentary> {
    let written = |detour: Detour| WrittenDetour {
        first: *detour.moves.start(),
        last: *detour.moves.end(),
        better: spelling.write(detour.board, &detour.better),
        saved: detour.saved,
        inner_loop: detour.inner_loop.map(|moves| moves.into_inner().into()),
    };
    let [single_length, multi_length] = Metric::ALL.map(|metric| metric.length(moves));
    let detours = detours.into_iter().map(written).collect();
    Box::new(Commentary { single_length, multi_length, detours })
}

fn work(stats: Stats, task: &Task, outcome: &Outcome) -> Work {
    let algorithm = match (stats.peak_lists, stats.handed_over) {
        _ if stats.has_beams => "beam+ida",
        _ if stats.is_breadth_first => "bfs",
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
