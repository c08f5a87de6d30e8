//! A *run* builds one whole solution, by a series of beams of one width or by placing tiles alone.
//!
//! A small board gets one beam to the goal. A large one gets a beam that gathers the tiles near
//! their goal cells, and then a beam for each row. A beam that stalls stops at its best board, and
//! a tile is placed for good before the next beam starts, so a run always ends.

use std::sync::Arc;

use super::{Effort, aim::Aim, layer::BeamLayout, region::Region, search::Beam, weights::Model};
use crate::{
    puzzle::{Move, Puzzle},
    runtime::{Reason, TaskContext},
    search::Counts,
};

/// A board whose shorter side is at most this is solved by a single beam.
const THIN_SIDE: usize = 3;
/// A board with fewer misplaced tiles than this is solved by a single beam.
const FEW_MISPLACED: usize = 100;
/// A single beam is tried first on a large board whose Manhattan distance is below this.
const SHALLOW_DISTANCE: usize = 400;

/// The runs of one effort above 0: one from the board and, at high efforts, one from the goal.
pub(crate) struct BeamRuns<'a>(Vec<BeamRun<'a>>);

/// The construction of one whole solution, by a series of beams or by placing tiles one by one.
pub(crate) struct BeamRun<'a> {
    context: &'a TaskContext,
    region: Region,
    /// The beam width and the ranking's weights, or `None` to place tiles without beams.
    beams: Option<(usize, Arc<Model>)>,
    counts: Counts,
}

impl<'a> BeamRuns<'a> {
    /// Prepares the runs of `effort` for `puzzle`, which must be solvable.
    pub fn new(puzzle: &Puzzle, effort: Effort, context: &'a TaskContext) -> BeamRuns<'a> {
        let ends = 1 + usize::from(effort.goes_both_ways());
        let beams = Some((effort.width() / ends, Model::of(puzzle.shape())));
        let puzzles = [puzzle.clone(), puzzle.reversed()];
        let runs = puzzles[..ends].iter().map(|it| BeamRun::new(it, beams.clone(), context));
        BeamRuns(runs.collect())
    }

    /// The peak memory of the runs, whose beams exist one at a time.
    pub fn bytes(&self) -> usize {
        let BeamRun { beams, region, .. } = &self.0[0];
        beams.as_ref().map_or(0, |&(width, _)| BeamLayout::new(region.shape, width).bytes())
    }

    /// Executes each run and passes its solution to `offer`, stopping once `offer` returns `true`.
    pub async fn solve(&mut self, mut offer: impl FnMut(Vec<Move>) -> bool) -> Result<(), Reason> {
        for (end, run) in self.0.iter_mut().enumerate() {
            if !run.is_small() && run.region.manhattan() < SHALLOW_DISTANCE {
                run.reach(Aim::Whole).await?;
            }
            let moves = run.solve().await?;
            if offer(if end == 0 { moves } else { Move::undoing(&moves) }) {
                break;
            }
        }
        Ok(())
    }

    pub fn counts(&self) -> impl Iterator<Item = Counts> {
        self.0.iter().map(|run| run.counts)
    }
}

impl<'a> BeamRun<'a> {
    /// The run of effort 0, which places tiles without beams. `puzzle` must be solvable.
    pub fn without_beams(puzzle: &Puzzle, context: &'a TaskContext) -> BeamRun<'a> {
        BeamRun::new(puzzle, None, context)
    }

    pub(super) fn new(
        puzzle: &Puzzle,
        beams: Option<(usize, Arc<Model>)>,
        context: &'a TaskContext,
    ) -> BeamRun<'a> {
        BeamRun { context, region: Region::new(puzzle), beams, counts: Counts::default() }
    }

    pub async fn solve(&mut self) -> Result<Vec<Move>, Reason> {
        let mut distance = usize::MAX;
        while !self.is_small() && self.region.manhattan() < distance {
            distance = self.region.manhattan();
            if self.reach(Aim::Gather).await? {
                break;
            }
        }
        while !(self.is_small() && self.reach(Aim::Whole).await?) {
            if self.region.shape.cells() == 4 {
                self.region.finish_ring();
                break;
            }
            self.region.reorient();
            let mut locked = 0;
            while locked < self.region.shape.width() && !self.reach(Aim::Row { locked }).await? {
                self.context.pause().await?;
                locked = self.region.place_next();
            }
            self.region.drop_row();
        }
        Ok(std::mem::take(&mut self.region.moves))
    }

    /// Whether the region is thin enough, or nearly enough solved, for a single beam to finish it.
    fn is_small(&self) -> bool {
        let side = self.region.shape.width().min(self.region.shape.height());
        side <= THIN_SIDE || self.region.misplaced().count() < FEW_MISPLACED
    }

    /// Runs a beam for `aim`, plays its best moves, and returns whether they reach `aim`.
    async fn reach(&mut self, aim: Aim) -> Result<bool, Reason> {
        let Some((width, model)) = self.beams.clone() else { return Ok(false) };
        self.context.pause().await?;
        let beam =
            Arc::new(Beam::new(&self.region, aim, width, model).map_err(|_| Reason::Memory)?);
        let in_time = self.context.share(beam.clone()).await;
        let counts = beam.counts();
        self.counts += counts;
        self.context.report(|progress| progress.generated += counts.generated);
        in_time?;
        let (moves, is_reached) = beam.outcome();
        self.region.play(moves);
        Ok(is_reached)
    }
}
