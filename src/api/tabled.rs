//! Closing the bracket of a board of 17 to 25 cells, on its tables.
//!
//! The beams supply the solution, and IDA* only the proof: when its bound reaches the length in
//! hand, the costliest iteration is saved. Before each iteration the beams widen in proportion to
//! what it will take. That goes by nodes and never by the clock, so the answer is the same anywhere.

use web_time::Instant;

use super::{
    Effort, Error, Heuristic, Reason,
    bracket::Bracket,
    hint::first_moves,
    job::{Job, while_intact},
};
use crate::{
    heuristic::Division,
    pdb::Partition,
    puzzle::Move,
    search::{LONGEST, Race},
    store::InUse,
};

/// What is tried without tables, so that a shallow board builds none.
pub(super) const BEFORE_TABLES: Effort = Effort::new(5).expect("it is a level");
/// The widest beams. Two of the next would not fit beside the tables in the usual memory.
const WIDEST: Effort = Effort::new(8).expect("it is a level");
/// The beams get a node for each so many of the coming iteration's, which is at most a tenth of its time.
const NODES_FOR_ONE: u64 = 100;
/// Smaller iterations are too short to tell the speed by.
const TIMED: u64 = 1 << 22;

impl Job {
    /// Closes a bracket, and then gives its best first moves if they are `wanted`.
    pub(super) async fn close(
        &self,
        bracket: &mut Bracket<'_>,
        partition: Partition,
        are_wanted: bool,
    ) -> Result<Vec<Move>, Error> {
        let (puzzle, lower_bound) = (bracket.puzzle, bracket.lower_bound);
        let blank = puzzle.goal().blank();
        let blank = partition.turnings(puzzle.shape(), blank)[0].cell(blank);
        loop {
            let (shelf, beside) = (&self.resources.shelf, self.result.bytes + bracket.bytes());
            let began = Instant::now();
            let tables = shelf.get([partition].into_iter(), blank, beside, &self.turn).await;
            bracket.leave_out(began.elapsed());
            let (tables, _stack) = (tables?, self.stack().await?);
            let proof = async {
                let mut race = self.race(bracket, partition, &tables)?;
                let mut ending = prove(self, bracket, &mut race).await.map(|()| Vec::new());
                if are_wanted && ending.is_ok() {
                    ending =
                        first_moves(&mut race, puzzle, &bracket.moves).await.map_err(Reason::from);
                }
                bracket.stats.counts += race.counts;
                bracket.stats.signature = race.signature;
                Ok(ending?)
            };
            if let Some(result) = while_intact(Some(&tables), proof).await {
                return result;
            }
            tables.discard();
            self.turn.set_timeout(self.options.timeout);
            bracket.lower_bound = lower_bound;
        }
    }

    fn race(
        &self,
        bracket: &mut Bracket,
        partition: Partition,
        tables: &InUse,
    ) -> Result<Race<'_>, Error> {
        let divisions =
            Division::all(bracket.puzzle, partition, &tables.tables()).ok_or(Error::Internal)?;
        let race = Race::new(
            bracket.puzzle,
            divisions,
            tables.automaton(),
            self.resources.kernel,
            &self.turn,
        );
        (bracket.stats.heuristic, bracket.stats.estimate) = (Heuristic::Pdb, race.estimate);
        let least = race.estimate + (race.estimate + bracket.lower_bound) % 2;
        bracket.lower_bound = bracket.lower_bound.max(least);
        if bracket.lower_bound > bracket.moves.len() { Err(Error::Internal) } else { Ok(race) }
    }
}

async fn prove(job: &Job, bracket: &mut Bracket<'_>, race: &mut Race<'_>) -> Result<(), Reason> {
    let (shape, mut seconds_a_node, mut widest) = (bracket.puzzle.shape(), None, WIDEST);
    loop {
        let (is_open, coming) = (bracket.is_open()?, race.nodes().saturating_mul(race.growth()));
        if !is_open {
            return Ok(());
        }
        let is_too_long = bracket.lower_bound > LONGEST.into();
        let is_worth_it =
            |next: &Effort| is_too_long || next.nodes(shape) <= coming / NODES_FOR_ONE;
        if bracket.effort.next().filter(|&next| next <= widest).is_some_and(|it| is_worth_it(&it)) {
            // The proof needs no beam, and to wait for one while it holds tables could be for ever.
            match bracket.widen(false).await {
                Err(Reason::Memory) => widest = bracket.effort,
                widened => widened?,
            }
            continue;
        } else if is_too_long {
            return Err(Reason::Effort);
        }

        let last = job.options.at_most.unwrap_or(usize::MAX).min(bracket.moves.len() - 1);
        let more = (last - bracket.lower_bound) / 2;
        let to_come =
            (0..=more as i32).map(|later| coming as f64 * (race.growth() as f64).powi(later));
        job.turn.expect_end(seconds_a_node.map(|each: f64| each * to_come.sum::<f64>()));
        let (began, before) = (Instant::now(), race.counts.generated);
        match race.iterate(bracket.lower_bound as u8, more).await? {
            Some(moves) => bracket.moves = moves,
            None => bracket.lower_bound += 2,
        }
        let nodes = race.counts.generated - before;
        seconds_a_node = (nodes >= TIMED).then(|| began.elapsed().as_secs_f64() / nodes as f64);
    }
}
