//! Short solutions for a proof to close in on: first by placing the tiles, then by ever wider beams.
//!
//! Node counts decide when the beams widen, and never the clock, so the answer is the same anywhere.

use std::{future::poll_fn, pin::pin, task::Poll};

use super::{Error, Job, deepen::Bounds};
use crate::{
    backend::{Device, Work},
    puzzle::{MoveSet, Puzzle},
    runtime::{Budget, Lease, Purpose, Reason, TaskClaim},
    search::{
        Forecast,
        beam::{BeamRun, BeamRuns, Effort},
    },
};

/// How many nodes the next iteration on `device` must have, for each node that the beams get.
fn nodes_for_a_beam_node(device: Device) -> u64 {
    match device {
        // The beams then take at most a tenth of the iteration's time.
        Device::Cpu => 100,
        // The beams run on the CPU during the iteration. Wider ones keep the GPU waiting, and
        // narrower ones save it fewer iterations.
        Device::Gpu => 200,
    }
}

pub(super) struct Beams<'a> {
    job: &'a Job,
    puzzle: &'a Puzzle,
    /// The first moves that the lower bound is about.
    first: MoveSet,
    /// The highest effort that has been spent.
    pub effort: Effort,
    /// The highest effort that a [`Forecast`] can call for.
    pub widest: Effort,
    /// Where the iterations run that the beams may save.
    pub device: Device,
    /// False once a beam has been left out for lack of memory.
    pub has_room: bool,
    pub work: Work,
    /// The memory for the solutions in hand.
    _memory: (Lease, TaskClaim),
}

impl<'a> Beams<'a> {
    /// Waits for the memory that the solutions of `puzzle` take.
    pub async fn new(job: &'a Job, puzzle: &'a Puzzle, first: MoveSet) -> Result<Beams<'a>, Error> {
        let (budget, context, shape) = (job.budget(), &job.context, puzzle.shape());
        // Two solutions and a third that is growing, and what a search keeps for each cell.
        let bytes = 3 * shape.most_moves() + 256 * shape.cells();
        budget.check_room(context, Purpose::Client, bytes)?;
        let lease = job.make_room_for_result_and(job.lease_in_order(bytes)).await?;
        let _memory = (lease, Budget::claim(context, Purpose::Client, bytes));
        let (effort, work) = (Effort::MIN, Work::default());
        let (widest, device) = (effort, Device::Cpu);
        Ok(Beams { job, puzzle, first, effort, widest, device, has_room: true, work, _memory })
    }

    /// Offers `bounds` the solution of effort 0. It is off the clock, so a timeout always leaves one.
    pub async fn place_tiles(&self, bounds: &mut Bounds) -> Result<(), Reason> {
        let mut run = BeamRun::without_beams(self.puzzle, &self.job.context);
        self.job.context.off_the_clock(run.solve()).await.map(|moves| bounds.offer(moves))
    }

    /// Whether the beams of the next effort are worth running before the iteration in `forecast`.
    pub fn are_due(&self, forecast: Forecast) -> bool {
        let next_effort = self.effort.next().filter(|&next| self.has_room && next <= self.widest);
        next_effort.is_some_and(|effort| match forecast {
            Forecast::Nodes { next, .. } => self.pays(effort, next),
            Forecast::OutOfReach => true,
        })
    }

    /// Whether even the widest beams are worth running before an iteration of `nodes`.
    pub fn widest_pay(&self, nodes: u64) -> bool {
        self.pays(self.widest, nodes)
    }

    /// [`Beams::widen`], except that a lack of memory only puts an end to the widening.
    pub async fn widen_if_room(&mut self, bounds: &mut Bounds) -> Result<(), Reason> {
        match self.widen(bounds).await {
            Err(Reason::Memory) if !self.job.context.is_stopped() => self.has_room = false,
            widened => widened?,
        }
        Ok(())
    }

    /// Runs the beams that are due before the iteration in `forecast`, and that `iteration` at the
    /// same time. Returns the iteration's result, or `None` if the beams have proven the board.
    ///
    /// The beams are waited for even if the iteration ends first, so that speed changes no answer.
    pub async fn widen_during<T>(
        &mut self,
        mut iteration: impl Future<Output = T> + Unpin,
        forecast: Forecast,
        bounds: &mut Bounds,
    ) -> Option<T> {
        let mut widening = pin!(async {
            while self.are_due(forecast) && !bounds.have_met() {
                // Only a timeout or a cancellation stops the beams. What the iteration has proven by
                // then is kept, and the task's next pause reports the stop.
                if self.widen_if_room(bounds).await.is_err() {
                    break;
                }
            }
            bounds.have_met()
        });
        let mut result = Poll::Pending;
        let both = poll_fn(|polling| {
            if result.is_pending() {
                result = pin!(&mut iteration).poll(polling);
            }
            widening.as_mut().poll(polling)
        });
        match (both.await, result) {
            (true, _) => None,
            (false, Poll::Ready(result)) => Some(result),
            (false, Poll::Pending) => Some(iteration.await),
        }
    }

    /// Runs the beams of the next effort, if there is one, and offers their solutions to `bounds`.
    pub async fn widen(&mut self, bounds: &mut Bounds) -> Result<(), Reason> {
        let Some(effort) = self.effort.next() else { return Ok(()) };
        let (budget, context) = (self.job.budget(), &self.job.context);
        loop {
            let mut runs = BeamRuns::new(self.puzzle, effort, context);
            let bytes = runs.bytes();
            budget.check_room(context, Purpose::Large, bytes).map_err(|_| Reason::Memory)?;
            let _lease = budget.wait_for_lease(context, Purpose::Large, bytes).await?;
            let _running = budget.running();
            let offering = runs.solve(|moves| {
                // The bound says nothing of a solution whose first move the proof leaves out.
                if moves.first().is_some_and(|&step| !self.first.contains(step)) {
                    bounds.lower = bounds.lower.min(moves.len());
                }
                bounds.offer(moves);
                bounds.have_met()
            });
            let ending = budget.unless_preempted(context, (Purpose::Large, bytes), offering).await;
            runs.counts()
                .for_each(|counts| self.work += Work { peak_bytes: bytes, ..counts.into() });
            if let Some(ending) = ending {
                return ending.map(|()| self.effort = effort);
            }
        }
    }

    fn pays(&self, effort: Effort, iteration_nodes: u64) -> bool {
        effort.nodes(self.puzzle.shape()) <= iteration_nodes / nodes_for_a_beam_node(self.device)
    }
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};

    use super::*;
    use crate::{
        api::{Config, Options, Solver},
        puzzle::Grid,
    };

    #[test]
    fn beams_beside_an_iteration_are_waited_for_and_can_end_it() {
        let solver = Solver::new(Config { threads: 2, ..Config::default() }).unwrap();
        let session = solver.session();
        let ticket = session.spawn(Options::default(), |job: Job| async move {
            // This board needs 31 moves, which placing its tiles one by one does not find.
            let puzzle: Puzzle = "8 6 7/2 5 4/3 0 1".parse::<Grid>().unwrap().into();
            let forecast = Forecast::Nodes { next: u64::MAX, in_all: 0.0 };
            let mut facts = Vec::new();
            for lower in [29, 31] {
                let mut beams = Beams::new(&job, &puzzle, MoveSet::ALL).await?;
                let mut bounds = Bounds { lower, ..Bounds::default() };
                beams.widest = Effort::new(4).unwrap();
                beams.place_tiles(&mut bounds).await?;
                assert!(bounds.upper() > Some(31));
                let result = match lower {
                    29 => beams.widen_during(ready("none"), forecast, &mut bounds).await,
                    _ => beams.widen_during(pending(), forecast, &mut bounds).await,
                };
                facts.push((result, bounds.upper()));
            }
            Ok(facts)
        });
        assert_eq!(ticket.wait().unwrap(), [(Some("none"), Some(31)), (None, Some(31))]);
    }
}
