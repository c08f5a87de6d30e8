//! The one function that takes any request to its answer, and the fields of each kind of result.

use std::{slice, sync::Arc};

use super::{Answer, Request, Status, Task, request::large_board_bytes, review::check};
use crate::{
    api::{Device, Error, Scramble, Scrambles, Solution, Stats},
    backend::SearchMode,
    puzzle::{Goal, Puzzle},
    solver::{self, Job, Question},
    text::Spelling,
};

/// Computes the answer to `request`. The caller adds the tag.
pub(super) async fn respond(job: &Job, request: &Request) -> Box<Answer> {
    let (task, spelling) = (&request.task, request.spelling());
    let mut answer = Box::<Answer>::default();
    let stats = async {
        job.wait_for_earlier_results().await?;
        Ok(match task {
            Task::Solve(puzzle) | Task::Measure(puzzle) => {
                let is_measured = matches!(task, Task::Measure(_));
                let mode =
                    if is_measured { SearchMode::Textbook } else { SearchMode::FirstSolution };
                let solution =
                    solver::solve(job, puzzle, Question::Solve(mode), job.options).await?;
                answer.set_solution(puzzle, &solution, spelling)
            }
            Task::SolveAll(puzzle, most) => {
                let all = Box::pin(solver::solve_all(job, puzzle, *most)).await?;
                let written =
                    all.solutions.iter().map(|moves| spelling.write(puzzle.board(), moves));
                (answer.count, answer.solutions) = (Some(all.count), Some(written.collect()));
                answer.set_solution(puzzle, &all.one, spelling)
            }
            Task::Hint(puzzle) => match solver::hint(job, puzzle).await {
                Ok(hint) => {
                    let best =
                        hint.slides().map(|slide| spelling.write_slide(puzzle.board(), slide));
                    (answer.status, answer.notation) = (Status::Solved, Some(spelling.notation));
                    (answer.length, answer.best) = (Some(hint.distance), Some(best.collect()));
                    Some(hint.stats)
                }
                Err(Error::Unproven(solution)) => answer.set_solution(puzzle, &solution, spelling),
                Err(error) => return Err(error),
            },
            Task::Check(puzzle, moves) => {
                Box::pin(check(job, request, (puzzle, moves), &mut answer)).await?
            }
            Task::Estimate(puzzle) => {
                let estimates = Box::pin(solver::estimates(job, slice::from_ref(puzzle))).await?;
                let estimate =
                    estimates[0].ok_or_else(|| Error::Unsolvable(puzzle.clone().into()))?;
                answer.status = Status::Estimated;
                (answer.estimate, answer.heuristic) =
                    (Some(estimate.value), Some(estimate.heuristic));
                None
            }
            Task::Scramble(wanted) => {
                let made = Box::pin(solver::scramble::scramble(job, wanted.clone())).await;
                *answer = Answer::scrambled(wanted, spelling, made);
                None
            }
        })
    };
    let stats = stats.await.unwrap_or_else(|error: Error| {
        let stats = if let Error::Limit(limit) = &error { limit.stats } else { None };
        *answer = error.into();
        stats
    });
    if let Some(puzzle) = task.puzzle() {
        (answer.board, answer.goal) = (Some(puzzle.board()), Some(puzzle.goal()));
        answer.metric = Some(spelling.metric);
    }
    stats.inspect(|stats| answer.set_stats(stats, task));
    // The lease was sized for the largest possible result. Shrink it to what the answer lists.
    if let Some(mut lease) = job.result_lease.lock().take() {
        lease.shrink_to(answer.listed_bytes());
        answer.lease = Some(Arc::new(lease));
    }
    answer
}

impl Answer {
    /// The answer that lists the scrambles `made` for `wanted`. If a limit stopped the run, the
    /// answer lists the scrambles made until then.
    pub fn scrambled(
        wanted: &Scrambles,
        spelling: Spelling,
        made: Result<Vec<Scramble>, Error>,
    ) -> Answer {
        let (made, mut answer) = match made {
            Ok(made) => (made, Answer::new(Status::Scrambled)),
            Err(Error::Limit(mut limit)) => {
                (std::mem::take(&mut limit.scrambles), Error::Limit(limit).into())
            }
            Err(error) => return error.into(),
        };
        (answer.goal, answer.seed) = (Some(Goal::Board(wanted.goal.clone())), Some(wanted.seed));
        answer.uniform = Some(made.iter().all(|one| one.is_uniform));
        match wanted.distance {
            Some(range) if range.least() < range.most() => {
                answer.lengths = made.iter().map(|one| one.distance).collect();
            }
            distance => answer.length = distance.map(|it| it.least()),
        }
        if wanted.with_moves {
            let written = |one: &Scramble| Some(spelling.write(&wanted.goal, one.moves.as_ref()?));
            (answer.scrambles, answer.notation) =
                (made.iter().map(written).collect(), Some(spelling.notation));
        }
        answer.boards = Some(made.into_iter().map(|one| one.board).collect());
        answer
    }

    fn set_solution(
        &mut self,
        puzzle: &Puzzle,
        solution: &Solution,
        spelling: Spelling,
    ) -> Option<Stats> {
        self.status = if solution.reason.is_none() { Status::Solved } else { Status::Found };
        (self.reason, self.lower_bound) =
            (solution.reason, solution.reason.and(Some(solution.lower_bound)));
        (self.length, self.notation) = (Some(solution.length()), Some(spelling.notation));
        self.moves = Some(spelling.write(puzzle.board(), &solution.moves));
        self.explain(solution.caveat(), solution.remedy());
        Some(solution.stats)
    }

    /// Fills in a search's `stats`. With `is_measured`, the extra fields of a comparison's row are
    /// set too.
    fn set_stats(&mut self, stats: &Stats, task: &Task) {
        let is_measured = matches!(task, Task::Measure(_));
        let algorithm = match (stats.peak_lists, stats.handed_over) {
            _ if stats.has_beams => "beam+ida",
            _ if stats.is_breadth_first => "bfs",
            (None, _) => "ida",
            (Some(_), false) => "astar",
            (Some(_), true) => "astar+ida",
        };
        (self.algorithm, self.heuristic) = (Some(algorithm.into()), Some(stats.heuristic));
        self.device = Some(stats.device).filter(|&device| device != Device::Cpu);
        (self.generated, self.expanded) =
            (Some(stats.counts.generated), Some(stats.counts.expanded));
        (self.peak_open, self.peak_closed) = stats.peak_lists.unzip();
        self.memory = (is_measured || stats.peak_lists.is_some()).then_some(stats.peak_bytes);
        self.seconds = Some(stats.elapsed.as_nanos().div_ceil(1000) as f64 / 1e6);
        self.estimate = (is_measured || matches!(task, Task::Solve(_))).then_some(stats.estimate);
        if is_measured {
            self.branching_factor = self.length.and_then(|length| stats.branching_factor(length));
        }
    }

    /// The memory that the answer's lists take, here and again in a growing buffer of JSON.
    fn listed_bytes(&self) -> usize {
        fn count<T>(list: &Option<Vec<T>>) -> usize {
            list.as_ref().map_or(0, Vec::len)
        }
        let texts = self.scrambles.iter().chain(&self.solutions).flatten().chain(&self.moves);
        let texts = texts
            .chain(&self.shortest)
            .chain(self.detours.iter().flatten().map(|detour| &detour.moves))
            .chain(self.splits.iter().flatten().map(|stage| &stage.best_moves));
        let items = count(&self.boards)
            + count(&self.mistakes)
            + 3 * (count(&self.detours) + count(&self.splits));
        let board_bytes = self.goal.as_ref().and_then(Goal::shape).map_or(0, large_board_bytes);
        let boards = 1 + count(&self.boards) + usize::from(self.board.is_some());
        texts.map(|text| 3 * text.len() + 48).sum::<usize>() + 128 * items + boards * board_bytes
    }
}
