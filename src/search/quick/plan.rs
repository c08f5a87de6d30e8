//! One whole solution, by beams of one width or by none.
//!
//! A small board gets one beam to the goal. A large one gets one that gathers the tiles near their
//! homes, and then one for each row. A beam that stalls stops at its best board, and a tile is
//! placed for good before the next starts, so a plan always ends.

use std::sync::Arc;

use super::{Effort, aim::Aim, beam::Beam, layer::Layout, region::Region, weights::Model};
use crate::{
    puzzle::{Grid, Move, Puzzle},
    runtime::{Shortage, Turn},
    search::Counts,
};

/// One beam goes to the goal on a board that is no thicker than this, or has so few tiles misplaced.
const THIN: usize = 3;
const FEW: usize = 100;

pub(crate) struct Plan<'a> {
    turn: &'a Turn,
    region: Region,
    /// The beams' width and their weights, if there are to be any.
    beams: Option<(usize, Arc<Model>)>,
    pub counts: Counts,
}

impl<'a> Plan<'a> {
    /// The puzzle must be solvable.
    pub fn new(puzzle: &Puzzle<Grid>, effort: Effort, turn: &'a Turn) -> Plan<'a> {
        let beams = (effort > Effort::MIN).then(|| (effort.width(), Model::of(puzzle.shape())));
        Plan::with_beams(puzzle, beams, turn)
    }

    pub(super) fn with_beams(
        puzzle: &Puzzle<Grid>,
        beams: Option<(usize, Arc<Model>)>,
        turn: &'a Turn,
    ) -> Plan<'a> {
        Plan { turn, region: Region::new(puzzle), beams, counts: Counts::default() }
    }

    /// The most memory that its beams take.
    pub fn bytes(&self) -> usize {
        self.beams.as_ref().map_or(0, |&(width, _)| Layout::new(self.region.shape, width).bytes())
    }

    pub async fn carry_out(&mut self) -> Result<Vec<Move>, Shortage> {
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
                self.turn.pause().await.map_err(Shortage::Stopped)?;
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
    async fn reach(&mut self, aim: Aim) -> Result<bool, Shortage> {
        let Some((width, model)) = self.beams.clone() else { return Ok(false) };
        self.turn.pause().await.map_err(Shortage::Stopped)?;
        let beam =
            Arc::new(Beam::new(&self.region, aim, width, model).map_err(|_| Shortage::NoRoom)?);
        let in_time = self.turn.share(beam.clone()).await;
        let counts = beam.counts();
        self.counts += counts;
        self.turn.report(|progress| progress.generated += counts.generated);
        in_time.map_err(Shortage::Stopped)?;
        let (moves, is_reached) = beam.outcome();
        self.region.play(moves);
        Ok(is_reached)
    }
}
