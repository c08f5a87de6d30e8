//! The answer to a `check`: the review, and the detours and the splits if they were asked for.

use super::{Answer, Request, Status, WrittenDetour, WrittenStage};
use crate::{
    api::{Detour, Error, Reason, Review, Stage, StageKind, Stats},
    puzzle::{Metric, Move, Puzzle, Slide},
    solver::{self, Job},
    text::Spelling,
};

/// Reviews `moves`, and fills in `answer`.
pub(super) async fn check(
    job: &Job,
    request: &Request,
    (puzzle, moves): (&Puzzle, &[Move]),
    answer: &mut Answer,
) -> Result<Option<Stats>, Error> {
    // Above 16 cells the proof may take all the time there is, so it goes last.
    let proof_goes_last = !puzzle.shape().is_packable();
    if proof_goes_last {
        add_detours_and_splits(job, request, (puzzle, moves), answer).await?;
    }
    let review = solver::check(job, puzzle, moves).await;
    let stats = answer.set_review(puzzle, moves, review, request.spelling())?;
    if !proof_goes_last {
        add_detours_and_splits(job, request, (puzzle, moves), answer).await?;
    }
    Ok(Some(stats))
}

/// Adds what `request` asks for. Whatever a limit stops is left out, since the review is still worth
/// having.
async fn add_detours_and_splits(
    job: &Job,
    request: &Request,
    (puzzle, moves): (&Puzzle, &[Move]),
    answer: &mut Answer,
) -> Result<(), Error> {
    let spelling = request.spelling();
    if request.detours
        && let Ok(detours) = solver::detours(job, &puzzle.board(), moves).await
    {
        let written = |detour: Detour| WrittenDetour {
            first: *detour.moves.start(),
            last: *detour.moves.end(),
            moves: spelling.write(&detour.board, &detour.played),
            better: spelling.write(detour.board, &detour.better),
            saved: detour.saved,
            inner_loop: detour.inner_loop.map(|moves| moves.into_inner().into()),
        };
        answer.detours = Some(detours.into_iter().map(written).collect());
        [answer.single_length, answer.multi_length] = Metric::ALL.map(|it| Some(it.length(moves)));
    }
    // Only a whole goal above 4x4 is known to be solved in stages.
    let has_stages = !puzzle.shape().is_packable() && puzzle.partial().is_none();
    let Some(kind) = request.splits.filter(|&kind| kind != StageKind::Auto || has_stages) else {
        return Ok(());
    };
    let written = |stage: Stage| WrittenStage {
        stage: stage.name,
        last: stage.last,
        length: stage.length,
        best: spelling.metric.length(&stage.best),
        best_moves: spelling.write(stage.board, &stage.best),
        proven: stage.is_optimal,
    };
    match solver::splits(job, puzzle, moves, kind).await {
        Ok(stages) => answer.splits = Some(stages.into_iter().map(written).collect()),
        Err(Error::Limit(_)) => {}
        Err(error) => return Err(error),
    }
    Ok(())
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
