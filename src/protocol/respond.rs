//! The one function that takes any request to its reply.

use std::sync::Arc;

use super::{Outcome, Reply, Task, Work};
use crate::{
    api::{Error, Job, Options, Review, Stats},
    puzzle::{Grid, Move, Puzzle},
    search::Pace,
    text::Notation,
};

/// Answers a request, all but for its tag.
pub(super) async fn respond(mut job: Job, task: Task, notation: Notation) -> Reply {
    let options = job.options;
    let (mut reply, stats) = match typed(&mut job, &task, notation).await {
        Ok(answered) => answered,
        Err(error) => {
            let stats = if let Error::Limit(limit) = &error { limit.stats } else { None };
            (error.into(), stats)
        }
    };
    reply.puzzle = task.puzzle().cloned();
    reply.work = stats.map(|stats| work(stats, options, &task, &reply.outcome));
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
            let found = job.solve(puzzle, pace).await?;
            let (length, moves) = (found.moves.len(), write(puzzle, &found.moves));
            (with_moves(Outcome::Solved { length, moves }), Some(found.stats))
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
        Task::Hint(puzzle) => {
            let hint = job.hint(puzzle).await?;
            let best = hint.best.iter().map(|&step| write(puzzle, &[step])).collect();
            (with_moves(Outcome::Hinted { length: hint.distance, best }), Some(hint.stats))
        }
        Task::Check(puzzle, moves) => {
            let Review { optimal, remaining, mistakes, stats } = job.check(puzzle, moves).await?;
            let mistakes = mistakes.iter().map(|mistake| {
                (mistake.number, mistake.better.map(|step| notation.write(mistake.board, &[step])))
            });
            let (length, mistakes) = (moves.len(), mistakes.collect());
            let mut reply = with_moves(Outcome::Reviewed { length, optimal, remaining, mistakes });
            if remaining > 0 {
                reply.message = Some(format!("the moves end {remaining} short of the goal"));
                reply.remedy = notation.solved_otherwise(puzzle, &write(puzzle, moves));
            }
            (reply, Some(stats))
        }
        &Task::Scramble(wanted) => {
            let (made, error) = match job.scramble(wanted).await {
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

fn work(stats: Stats, options: Options, task: &Task, outcome: &Outcome) -> Work {
    let algorithm = match (stats.peak_lists, stats.handed_over) {
        (None, _) => "ida",
        (Some(_), false) => "astar",
        (Some(_), true) => "astar+ida",
    };
    let is_measured = matches!(task, Task::Measure(_));
    Work {
        algorithm: algorithm.into(),
        heuristic: options.heuristic,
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
