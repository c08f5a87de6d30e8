//! The method for a partial goal with few open cells: IDA* towards each whole goal that meets it.

use std::{collections::BTreeMap, sync::Arc};

use super::{Error, Job, job::packed_kinds, proof::Proof};
use crate::{
    heuristic::{Additive, Estimator, Heuristic, Splits},
    pdb::Automaton,
    puzzle::{Board, PartialGoal, Puzzle},
    search::{Completions, Ida},
    store::{AdditiveKind, AdditiveSet},
};

/// The memory that the search for one completion takes, besides its stack.
const SEARCH_BYTES: usize = 1 << 10;

/// The additive tables for every completion of a partial goal.
pub(super) struct CompletionTables {
    /// The splits for each cell that the blank may end in.
    splits: BTreeMap<usize, Arc<Splits>>,
    automaton: Arc<Automaton>,
}

/// Answers the question of `proof` by a search for each completion of its partial `goal`.
pub(super) async fn prove(proof: &mut Proof<'_>, goal: PartialGoal) -> Result<(), Error> {
    let Proof { job, puzzle, .. } = *proof;
    let kinds = CompletionTables::kinds(job, puzzle, &goal)?;
    let bytes = (1..=goal.open_cells().count()).product::<usize>() / 2 * SEARCH_BYTES;
    let attempt = proof.on_tables(kinds, |proof, set| {
        let tables = CompletionTables::new(set, &goal);
        Box::pin(async move {
            job.grow_result(bytes).await?;
            let search = tables.search(job, puzzle).ok_or(Error::Internal)?;
            proof.answer_with(search, Heuristic::Pdb).await
        })
    });
    attempt.await
}

/// The cells that `goal` lets the blank end in.
fn blank_cells(goal: &PartialGoal) -> Vec<usize> {
    goal.home(0).map_or_else(|| goal.open_cells().collect(), |home| vec![home])
}

impl CompletionTables {
    /// The sets that can serve `goal`, which is that of `puzzle`, the best first.
    pub fn kinds(
        job: &Job,
        puzzle: &Puzzle,
        goal: &PartialGoal,
    ) -> Result<impl Iterator<Item = AdditiveKind> + Clone + use<>, Error> {
        let other_blanks = blank_cells(goal).into_iter().map(|cell| 1 << cell).sum();
        let one_completion = Board::try_from(&puzzle.completed_goal())?;
        let kinds = packed_kinds(one_completion, job.resources().light_tables);
        Ok(kinds.map(move |kind| AdditiveKind { other_blanks, ..kind }))
    }

    pub fn new(set: &AdditiveSet, goal: &PartialGoal) -> CompletionTables {
        let tables = set.tables();
        let splits = |blank| (blank, Arc::new(Splits::new(set.partition, blank, &tables)));
        let splits = blank_cells(goal).into_iter().map(splits).collect();
        CompletionTables { splits, automaton: set.automaton().clone() }
    }

    /// The search of `puzzle`, or `None` if a table is damaged.
    pub fn search<'a>(
        &self,
        job: &'a Job,
        puzzle: &'a Puzzle,
    ) -> Option<Completions<Ida<'a, Additive>>> {
        let board = Board::try_from(&puzzle.board()).ok()?;
        let search = |goal| {
            let goal = Board::try_from(goal).ok()?;
            let splits = self.splits[&goal.blank()].clone();
            let space = job.space_on_splits(splits, self.automaton.clone(), goal);
            let state = space.heuristic.restore(board, space.heuristic.evaluate(board)?);
            let mut ida = Ida::new(Arc::new(space), puzzle, (puzzle.board(), state), &job.context);
            ida.blank_home = Some(goal.blank());
            Some(ida)
        };
        let goals = puzzle.partial()?.completions(&puzzle.board());
        goals.iter().map(search).collect::<Option<_>>().map(Completions)
    }
}
