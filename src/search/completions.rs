//! An exact search for a partial goal with few open cells, as a search for each whole goal that
//! meets it. Those have far stronger tables than the partial goal has.

use super::Search;
use crate::{
    backend::Work,
    puzzle::{Move, MoveSet},
    runtime::Reason,
};

/// One search for each completion of a partial goal. They all stand on the same board.
pub(crate) struct Completions<S>(pub Vec<S>);

impl<S: Search> Search for Completions<S> {
    fn estimate(&self) -> usize {
        self.0.iter().map(S::estimate).min().unwrap_or_default()
    }

    fn parity(&self) -> Option<usize> {
        self.0.iter().map(S::parity).reduce(|one, other| one.filter(|_| one == other))?
    }

    fn play(&mut self, step: Move) {
        self.0.iter_mut().for_each(|search| search.play(step));
    }

    async fn solution_of(
        &mut self,
        mut first: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, Reason> {
        let mut earliest: Option<Vec<Move>> = None;
        for search in &mut self.0 {
            if search.estimate() <= length
                && search.possible_length(length) == length
                && let Some(moves) = search.solution_of(first, length).await?
                && earliest.as_ref().is_none_or(|earliest| moves < *earliest)
            {
                // A solution with a later first move could not come before this one.
                first = first.iter().filter(|step| Some(step) <= moves.first()).collect();
                earliest = Some(moves);
            }
        }
        Ok(earliest)
    }

    fn work(&self) -> Work {
        let mut all = Work::default();
        self.0.iter().for_each(|search| all += search.work());
        all
    }
}
