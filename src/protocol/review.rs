//! The answer to a `check`: the review, and the detours and the splits if they were asked for.

use super::{Answer, Request, Status, WrittenDetour, WrittenStage};
use crate::{
    api::{Detour, Error, Reason, Review, Stage, StageKind, Stats},
    puzzle::{Metric, Move, Puzzle, Slide},
    solver::{self, Job},
    text::Spelling,
};

/// The most cells for which a review goes on to a proof on tables.
const MOST_PROVEN_CELLS: usize = 25;

/// Reviews `moves`, and fills in `answer`.
pub(super) async fn check(
    job: &Job,
    request: &Request,
    (puzzle, moves): (&Puzzle, &[Move]),
    answer: &mut Answer,
) -> Result<Option<Stats>, Error> {
    // What may take all the time there is goes last. That is the proof on 17 to 25 cells, and the
    // splits of a larger board. Up to 16 cells the review is no answer without its proof.
    let shape = puzzle.shape();
    let (mut detours, mut splits) = (None, None);
    if !shape.is_packable() {
        detours = Some(written_detours(job, request, puzzle, moves).await);
    }
    if !shape.is_packable() && shape.cells() <= MOST_PROVEN_CELLS {
        splits = Some(written_splits(job, request, puzzle, moves).await?);
    }
    let review = solver::check(job, puzzle, moves).await;
    let stats = answer.set_review(puzzle, moves, review, request.spelling())?;
    answer.detours = match detours {
        Some(detours) => detours,
        None => written_detours(job, request, puzzle, moves).await,
    };
    answer.splits = match splits {
        Some(splits) => splits,
        None => written_splits(job, request, puzzle, moves).await?,
    };
    if answer.detours.is_some() {
        [answer.single_length, answer.multi_length] = Metric::ALL.map(|it| Some(it.length(moves)));
    }
    let has_ended_by_itself = answer.reason.is_none_or(|reason| reason == Reason::Effort);
    if answer.splits.is_some()
        && has_ended_by_itself
        && let Err(reason) = job.context.pause().await
    {
        let rest = answer.message.take().map(|rest| format!("; {rest}")).unwrap_or_default();
        answer.message = Some(format!("the splits were cut short, since {reason}{rest}"));
        answer.reason = Some(reason);
    }
    Ok(Some(stats))
}

/// The detours, if `request` asks for them and no limit stops their search.
async fn written_detours(
    job: &Job,
    request: &Request,
    puzzle: &Puzzle,
    moves: &[Move],
) -> Option<Vec<WrittenDetour>> {
    if !request.detours {
        return None;
    }
    let spelling = request.spelling();
    let written = |detour: Detour| WrittenDetour {
        first: *detour.moves.start(),
        last: *detour.moves.end(),
        moves: spelling.write(&detour.board, &detour.played),
        better: spelling.write(detour.board, &detour.better),
        saved: detour.saved,
        inner_loop: detour.inner_loop.map(|moves| moves.into_inner().into()),
    };
    let detours = solver::detours(job, &puzzle.board(), moves).await.ok()?;
    Some(detours.into_iter().map(written).collect())
}

/// The splits, if `request` asks for them. `auto` asks only above 16 cells, and for a whole goal.
async fn written_splits(
    job: &Job,
    request: &Request,
    puzzle: &Puzzle,
    moves: &[Move],
) -> Result<Option<Vec<WrittenStage>>, Error> {
    let suits_auto = !puzzle.shape().is_packable() && puzzle.partial().is_none();
    let Some(kind) = request.splits.filter(|&kind| kind != StageKind::Auto || suits_auto) else {
        return Ok(None);
    };
    let spelling = request.spelling();
    let written = |stage: Stage| WrittenStage {
        stage: stage.name,
        last: stage.last,
        length: stage.length,
        best: spelling.metric.length(&stage.best),
        best_moves: spelling.write(stage.board, &stage.best),
        proven: stage.is_optimal,
    };
    let stages = solver::splits(job, puzzle, moves, kind).await?;
    Ok(Some(stages.into_iter().map(written).collect()))
}

impl Answer {
    /// Fills in the result of a `review` of `moves`, whether or not it was proven, and returns the
    /// statistics of its search.
    pub fn set_review(
        &mut self,
        puzzle: &Puzzle,
        moves: &[Move],
        review: Result<Review, Error>,
        spelling: Spelling,
    ) -> Result<Stats, Error> {
        let (length, is_finished) = (spelling.metric.length(moves), puzzle.is_solved_by(moves));
        let stats = match review {
            Ok(Review { optimal, remaining, mistakes, stats }) => {
                (self.optimal, self.remaining) = (Some(optimal), Some(remaining));
                self.mistakes = Some(mistakes.iter().map(|mistake| mistake.number).collect());
                let better = mistakes.into_iter().map(|mistake| {
                    let slide = Slide { direction: mistake.better?, tiles: mistake.tiles };
                    Some(spelling.write_slide(mistake.board, slide))
                });
                self.better = Some(better.collect());
                stats
            }
            Err(Error::Unproven(best)) => {
                (self.reason, self.remaining) = (best.reason, is_finished.then_some(0));
                if best.is_optimal() {
                    self.optimal = Some(best.lower_bound);
                } else {
                    (self.lower_bound, self.upper_bound) =
                        (Some(best.lower_bound), Some(best.length()));
                    self.shortest = Some(spelling.write(puzzle.board(), &best.moves));
                }
                best.stats
            }
            Err(error) => return Err(error),
        };
        self.status = if is_finished { Status::Finished } else { Status::Unfinished };
        (self.length, self.notation) = (Some(length), Some(spelling.notation));
        self.excess =
            self.optimal.zip(self.remaining).map(|(optimal, left)| length + left - optimal);

        let shortfall = (!is_finished).then(|| match self.remaining {
            Some(left) => format!("the moves end {left} short of the goal"),
            None => "the moves end short of the goal".into(),
        });
        let remedy = shortfall.as_ref().and_then(|_| {
            spelling.solved_otherwise(puzzle, &spelling.write(puzzle.board(), moves))
        });
        let cut_short = self.reason.filter(|&reason| reason != Reason::Effort);
        let cut_short = cut_short.map(|reason| format!("the review was cut short, since {reason}"));
        self.explain(
            shortfall.into_iter().chain(cut_short).reduce(|one, other| one + "; " + &other),
            remedy,
        );
        Ok(stats)
    }
}
