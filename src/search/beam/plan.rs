//! One whole solution, by beams of one width or by none.
//!
//! A small board gets one beam to the goal. A large one gets one that gathers the tiles near their
//! homes, and then one for each row. A beam that stalls stops at its best board, and a tile is
//! placed for good before the next starts, so a plan always ends.

use std::sync::Arc;

use super::{Effort, aim::Aim, layer::Layout, region::Region, search::Beam, weights::Model};
use crate::{
    puzzle::{Move, Puzzle},
    runtime::{Reason, TaskContext},
    search::Counts,
};

/// One beam goes to the goal on a board that is no thicker than this, or has so few tiles misplaced.
const THIN: usize = 3;
const FEW: usize = 100;
/// It is also tried first on a board that starts with a Manhattan distance below this.
const SHALLOW: usize = 400;

/// The plans of one effort above 0.
pub(crate) struct BeamRuns<'a>(Vec<BeamRun<'a>>);

pub(crate) struct BeamRun<'a> {
    context: &'a TaskContext,
    region: Region,
    /// The beams' width and their weights, if there are to be any.
    beams: Option<(usize, Arc<Model>)>,
    counts: Counts,
}

impl<'a> BeamRuns<'a> {
    /// The puzzle must be solvable.
    pub fn new(puzzle: &Puzzle, effort: Effort, context: &'a TaskContext) -> BeamRuns<'a> {
        let ends = 1 + usize::from(effort.goes_both_ways());
        let beams = Some((effort.width() / ends, Model::of(puzzle.shape())));
        let puzzles = [puzzle.clone(), puzzle.reversed()];
        BeamRuns(
            puzzles[..ends].iter().map(|it| BeamRun::new(it, beams.clone(), context)).collect(),
        )
    }

    /// The most memory that their beams take, one at a time.
    pub fn bytes(&self) -> usize {
        let BeamRun { beams, region, .. } = &self.0[0];
        beams.as_ref().map_or(0, |&(width, _)| Layout::new(region.shape, width).bytes())
    }

    /// Carries each out, and gives `offer` its solution, until that says that it will do.
    pub async fn carry_out(
        &mut self,
        mut offer: impl FnMut(Vec<Move>) -> bool,
    ) -> Result<(), Reason> {
        for (end, plan) in self.0.iter_mut().enumerate() {
            if !plan.is_small() && plan.region.manhattan() < SHALLOW {
                plan.reach(Aim::Whole).await?;
            }
            let moves = plan.carry_out().await?;
            if offer(if end == 0 { moves } else { Move::undoing(&moves) }) {
                break;
            }
        }
        Ok(())
    }

    pub fn counts(&self) -> impl Iterator<Item = Counts> {
        self.0.iter().map(|plan| plan.counts)
    }
}

impl<'a> BeamRun<'a> {
    /// The plan of effort 0, with no beams. The puzzle must be solvable.
    pub fn placing(puzzle: &Puzzle, context: &'a TaskContext) -> BeamRun<'a> {
        BeamRun::new(puzzle, None, context)
    }

    pub(super) fn new(
        puzzle: &Puzzle,
        beams: Option<(usize, Arc<Model>)>,
        context: &'a TaskContext,
    ) -> BeamRun<'a> {
        BeamRun { context, region: Region::new(puzzle), beams, counts: Counts::default() }
    }

    pub async fn carry_out(&mut self) -> Result<Vec<Move>, Reason> {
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
            self.region.turn();
            let mut locked = 0;
            while locked < self.region.shape.width() && !self.reach(Aim::Row { locked }).await? {
                self.context.pause().await?;
                locked = self.region.place_next();
            }
            self.region.drop_row();
        }
        Ok(std::mem::take(&mut self.region.moves))
    }

    /// Whether one beam can see to all the tiles that are out of place.
    fn is_small(&self) -> bool {
        let shape = self.region.shape;
        shape.width().min(shape.height()) <= THIN || self.region.misplaced().count() < FEW
    }

    /// Plays the moves of a beam, and returns whether they reach its aim.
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
