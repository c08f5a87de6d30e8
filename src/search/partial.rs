//! IDA* towards a partial goal.

use std::sync::Arc;

use super::{
    Counts, Ida, LONGEST, Prover, SearchMode, Space, Variant,
    ida::{self, AnyIteration, Iteration, SharedIteration},
};
use crate::{
    heuristic::{Heuristic, Partial, Placed, Stages},
    pdb::Automaton,
    puzzle::{Move, MoveSet, Shape},
    runtime::{Reason, TaskContext},
};

/// The nodes that are allowed for what is left after an opening.
const SECOND_STAGE: u64 = 1 << 20;

pub(crate) struct PartialSearch<'a> {
    context: &'a TaskContext,
    space: PartialSpace,
    position: Placed,
    counts: Counts,
    /// No iteration is begun once those that found nothing have taken so many nodes.
    allowance: u64,
}

struct PartialSpace {
    heuristic: Arc<Partial>,
    automaton: Arc<Automaton>,
}

impl<'a> PartialSearch<'a> {
    pub fn new(
        (heuristic, position): (Partial, Placed),
        automaton: Arc<Automaton>,
        allowance: u64,
        context: &'a TaskContext,
    ) -> PartialSearch<'a> {
        let space = PartialSpace { heuristic: Arc::new(heuristic), automaton };
        PartialSearch { context, space, position, counts: Counts::default(), allowance }
    }

    /// Shortens a solution, if a person's way is better: one table's tiles first, such as a row, and
    /// then the rest. Each stage is optimal.
    pub async fn shorten(&mut self, solution: &mut Vec<Move>) {
        let (start, allowance) = (self.position, self.allowance);
        for opening in self.space.heuristic.openings(&start) {
            self.position = self.space.after(start, &opening);
            self.allowance = allowance.min(SECOND_STAGE);
            for length in self.estimate()..solution.len().saturating_sub(opening.len()) {
                match self.first_solution(MoveSet::ALL, length).await {
                    Ok(None) => continue,
                    Ok(Some(rest)) => *solution = [opening, rest].concat(),
                    Err(_) => {}
                }
                break;
            }
        }
        (self.position, self.allowance) = (start, allowance);
    }
}

impl Prover for PartialSearch<'_> {
    fn slide(&mut self, step: Move) {
        self.space.heuristic.advance(&mut self.position, step);
    }

    async fn first_solution(
        &mut self,
        first: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, Reason> {
        let (heuristic, position) = (&self.space.heuristic, self.position);
        let has_other_parity = heuristic.parity(&position) == Some(1 - (length % 2) as u8);
        if has_other_parity || self.estimate() > length {
            return Ok(None);
        } else if let Some(moves) = heuristic.solution(&position) {
            self.context.pause().await?;
            return Ok(Some(moves));
        } else if self.allowance == 0 || length > LONGEST.into() {
            return Err(Reason::Effort);
        }
        let mut ida = Ida::new(&self.space, self.context, SearchMode::FirstSolution);
        let moves = ida.first_solution(position, first, length as u8).await;
        self.counts += ida.counts;
        self.allowance = self.allowance.saturating_sub(ida.signature);
        Ok(moves?)
    }

    fn has_parity(&self) -> bool {
        self.space.heuristic.parity(&self.position).is_some()
    }
}

impl Variant for PartialSearch<'_> {
    const HEURISTIC: Heuristic = Heuristic::Pdb;

    fn estimate(&self) -> usize {
        self.space.estimate(self.position).into()
    }

    fn counts(&self) -> Counts {
        self.counts
    }
}

impl Space for PartialSpace {
    type Position = Placed;

    fn shape(&self) -> Shape {
        self.heuristic.shape()
    }

    fn automaton(&self) -> Option<&Arc<Automaton>> {
        Some(&self.automaton)
    }

    fn estimate(&self, position: Placed) -> u8 {
        self.heuristic.estimate(&position)
    }

    fn is_goal(&self, position: Placed) -> bool {
        self.heuristic.is_goal(&position)
    }

    fn after(&self, mut position: Placed, moves: &[Move]) -> Placed {
        moves.iter().for_each(|&step| self.heuristic.advance(&mut position, step));
        position
    }

    fn replayed(&self, start: Placed, moves: Vec<Move>) -> Vec<Move> {
        assert!(self.is_goal(self.after(start, &moves)), "a solution missed the goal");
        moves
    }

    fn sweep(&self, start: Placed, iteration: Iteration) -> Arc<dyn AnyIteration> {
        let kernel = ida::portable(self.heuristic.clone());
        Arc::new(SharedIteration::new(kernel, (self.shape(), start.blank.into()), start, iteration))
    }
}
