//! A *run* builds one whole solution, by a series of beams of one width or by placing tiles alone.
//!
//! A small board gets one beam to the goal. A large one gets a beam that gathers the tiles near
//! their goal cells, and then a beam for each row. A beam that stalls stops at its best board, and
//! a tile is placed for good before the next beam starts, so a run always ends.
//!
//! For a partial goal, one run gives the open tiles homes, and stops at the first board that meets the
//! goal. If the goal places few tiles, a second run has beams that ignore the open ones.

use std::sync::Arc;

use super::{Effort, aim::Aim, layer::BeamLayout, region::Region, search::Beam, weights::Model};
use crate::{
    puzzle::{Move, PartialGoal, Puzzle},
    runtime::{Reason, TaskContext},
    search::Counts,
};

/// A board whose shorter side is at most this is solved by a single beam.
const THIN_SIDE: usize = 3;
/// A board with fewer misplaced tiles than this is solved by a single beam.
const FEW_MISPLACED: usize = 100;
/// A single beam is tried first on a large board whose Manhattan distance is below this.
const SHALLOW_DISTANCE: usize = 400;

/// Above this many cells, beams that ignore a partial goal's open tiles are slow, and gain little.
const MOST_CELLS_TO_IGNORE_OPEN: usize = 1024;

/// The one or two runs of an effort above 0.
pub(crate) struct BeamRuns<'a>(Vec<BeamRun<'a>>);

/// The construction of one whole solution, by a series of beams or by placing tiles one by one.
pub(crate) struct BeamRun<'a> {
    context: &'a TaskContext,
    region: Region,
    /// The beam width and the ranking's weights, or `None` to place tiles without beams.
    beams: Option<(usize, Arc<Model>)>,
    /// Whether the beams ignore the tiles that a partial goal leaves open.
    ignores_open: bool,
    /// Whether the run goes from the goal to the board.
    is_backward: bool,
    counts: Counts,
}

impl<'a> BeamRuns<'a> {
    /// Prepares the runs of `effort` for `puzzle`, which must be solvable.
    pub fn new(puzzle: &Puzzle, effort: Effort, context: &'a TaskContext) -> BeamRuns<'a> {
        let run =
            |puzzle, width| BeamRun::new(puzzle, Some((width, Model::of(puzzle.shape()))), context);
        let (width, shape, reversed) = (effort.width(), puzzle.shape(), puzzle.reversed());
        // Where the placed tiles are more than a fringe, they crowd each other as in a whole goal.
        let is_sparse = |goal: PartialGoal| {
            shape.cells() - goal.open_cells().count() <= shape.width() + shape.height()
                && shape.cells() <= MOST_CELLS_TO_IGNORE_OPEN
        };
        BeamRuns(match puzzle.partial().map(is_sparse) {
            None if effort.goes_both_ways() => vec![
                run(puzzle, width / 2),
                BeamRun { is_backward: true, ..run(&reversed, width / 2) },
            ],
            Some(true) => {
                vec![BeamRun { ignores_open: true, ..run(puzzle, width) }, run(puzzle, width)]
            }
            _ => vec![run(puzzle, width)],
        })
    }

    /// The peak memory of the runs, whose beams exist one at a time.
    pub fn bytes(&self) -> usize {
        let BeamRun { beams, region, .. } = &self.0[0];
        beams.as_ref().map_or(0, |&(width, _)| BeamLayout::new(region.shape, width).bytes())
    }

    /// Executes each run and passes its solution to `offer`, stopping once `offer` returns `true`.
    pub async fn solve(&mut self, mut offer: impl FnMut(Vec<Move>) -> bool) -> Result<(), Reason> {
        for run in &mut self.0 {
            if !run.ignores_open {
                run.region.bring_open_homes_near(run.context).await?;
                if !run.is_small() && run.region.manhattan() < SHALLOW_DISTANCE {
                    run.reach(Aim::Whole).await?;
                }
            }
            let moves = run.solve().await?;
            if offer(if run.is_backward { Move::undoing(&moves) } else { moves }) {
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
        let (region, counts) = (Region::new(puzzle), Counts::default());
        BeamRun { context, region, beams, ignores_open: false, is_backward: false, counts }
    }

    pub async fn solve(&mut self) -> Result<Vec<Move>, Reason> {
        let mut distance = usize::MAX;
        while !self.ignores_open && !self.is_small() && self.region.manhattan() < distance {
            distance = self.region.manhattan();
            if self.reach(Aim::Gather).await? {
                break;
            }
        }
        while !self.region.is_solved && !self.finish_at_once().await? {
            if self.region.shape.cells() == 4 {
                self.region.finish_ring();
                break;
            }
            self.region.reorient();
            self.solve_top_row().await?;
            if !self.region.is_solved {
                self.region.drop_row();
            }
        }
        Ok(std::mem::take(&mut self.region.moves))
    }

    /// Runs a beam to the goal, if the region suits one, and returns whether it got there.
    async fn finish_at_once(&mut self) -> Result<bool, Reason> {
        match self.ignores_open {
            true => self.reach(Aim::Partial { locked: 0 }).await,
            false => Ok(self.is_small() && self.reach(Aim::Whole).await?),
        }
    }

    /// Solves the top row, unless the goal is met first. A tile is placed whenever a beam stalls.
    async fn solve_top_row(&mut self) -> Result<(), Reason> {
        let mut locked = 0;
        while locked < self.region.shape.width() && !self.region.is_solved {
            let is_reached = match self.ignores_open {
                true => locked > 0 && self.reach(Aim::Partial { locked }).await?,
                false => self.reach(Aim::Row { locked }).await?,
            };
            if is_reached {
                break;
            }
            self.context.pause().await?;
            locked = self.region.place_next();
        }
        Ok(())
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
