//! Closing the bracket of a board of 17 to 25 cells, on its tables.
//!
//! The beams supply the solution, and IDA* only the proof: when its bound reaches the length in
//! hand, the costliest iteration is saved. Before each iteration the beams widen in proportion to
//! what it will take. That goes by nodes and never by the clock, so the answer is the same anywhere.

use web_time::Instant;

use super::{
    Effort, Error, Heuristic, Limit, Reason,
    bracket::Bracket,
    job::{Job, TablesLost},
    judge::first_moves,
};
use crate::{
    heuristic::OrientedPartition,
    pdb::Partition,
    puzzle::{Metric, Slide},
    search::{LONGEST, Race},
    store::{InUse, Recipe},
};

/// The widest beams. Those of the next effort would take nearly as much memory as the 5x5 tables.
const WIDEST: Effort = Effort::new(8).expect("it is a level");
/// The beams get a node for each so many of the coming iteration's: at most a tenth of its time.
const NODES_FOR_ONE: u64 = 100;
/// Smaller iterations are too short to tell the speed by.
const TIMED: u64 = 1 << 22;
/// Without a timeout, a proof that is expected to take more nodes is given up. That is days on one core.
pub(super) const MOST_NODES: f64 = 1e13;
/// A scramble's walk gets no iteration of more nodes than this once it has a solution that is
/// shorter than the distance wanted.
const MOST_FOR_SHORT_WALK: u64 = 1 << 28;

impl Job {
    /// Closes a bracket, and then gives its best first moves if they are wanted.
    pub(super) async fn close(
        &self,
        bracket: &mut Bracket<'_>,
        partition: Partition,
        are_wanted: bool,
    ) -> Result<Vec<Slide>, Error> {
        let (puzzle, lower_bound) = (bracket.puzzle, bracket.lower_bound);
        let blank = puzzle.completed_goal().blank();
        let blank = partition.symmetries(puzzle.shape(), blank)[0].cell(blank);
        // After a preemption the race is run again from its small iterations, which choose its pair.
        let mut proven = lower_bound;
        let ending = loop {
            let (cache, began) = (&self.resources.cache, Instant::now());
            let tables = cache
                .get(
                    [Recipe::Additive(partition, blank)].into_iter(),
                    bracket.bytes(),
                    &self.context,
                )
                .await;
            bracket.leave_out(began.elapsed());
            let tables = match tables {
                Ok(tables) => tables,
                Err(why) => break Err(why.into()),
            };
            let proof = async {
                let mut race = self.race(bracket, partition, &tables)?;
                let ending = async {
                    self.prove(bracket, &mut race, tables.bytes()).await?;
                    if !are_wanted {
                        return Ok(Vec::new());
                    }
                    let _stack = self.stack().await?;
                    Ok(first_moves(
                        &mut race,
                        Metric::Single,
                        &puzzle.board(),
                        &bracket.moves,
                        false,
                    )
                    .await?)
                };
                let ending = ending.await;
                bracket.stats.counts += race.counts;
                bracket.stats.signature = race.signature;
                ending
            };
            match self.while_tables_last(&tables, proof).await {
                Ok(result) => break result,
                Err(TablesLost::Changed) => proven = lower_bound,
                Err(TablesLost::Preempted) => proven = proven.max(bracket.lower_bound),
            }
            bracket.lower_bound = lower_bound;
            self.context.expect_end(None);
        };
        bracket.lower_bound = bracket.lower_bound.max(proven).min(bracket.moves.len());
        ending
    }

    fn race(
        &self,
        bracket: &mut Bracket,
        partition: Partition,
        tables: &InUse,
    ) -> Result<Race<'_>, Error> {
        let (puzzle, kernel) = (bracket.puzzle, self.resources.kernel);
        let tables = tables.additive().ok_or(Error::Internal)?;
        let divisions =
            OrientedPartition::all(puzzle, partition, &tables.tables()).ok_or(Error::Internal)?;
        let race = Race::new(puzzle, divisions, tables.automaton(), kernel, &self.context);
        (bracket.stats.heuristic, bracket.stats.estimate) = (Heuristic::Pdb, race.estimate);
        let least = race.estimate + (race.estimate + bracket.lower_bound) % 2;
        bracket.lower_bound = bracket.lower_bound.max(least);
        if bracket.lower_bound > bracket.moves.len() { Err(Error::Internal) } else { Ok(race) }
    }

    /// Takes turns at widening the beams and raising the bound, on tables of so many bytes.
    async fn prove(
        &self,
        bracket: &mut Bracket<'_>,
        race: &mut Race<'_>,
        tables: usize,
    ) -> Result<(), Error> {
        let (shape, mut seconds_a_node, mut has_room) = (bracket.puzzle.shape(), None, true);
        while bracket.is_open()? {
            let coming = race.nodes().saturating_mul(race.growth());
            let is_too_long = bracket.lower_bound > LONGEST.into();
            let is_due = |next: Effort| is_too_long || next.nodes(shape) <= coming / NODES_FOR_ONE;
            if has_room && bracket.effort.next().is_some_and(|next| next <= WIDEST && is_due(next))
            {
                match bracket.widen(tables).await {
                    Err(Reason::Memory) if !self.context.is_stopped() => has_room = false,
                    widened => widened?,
                }
                continue;
            } else if is_too_long {
                return Err(if has_room { Reason::Effort } else { Reason::Memory }.into());
            }

            let iterations = |last: usize| (last - bracket.lower_bound) / 2 + 1;
            let last = bracket.moves.len() - 1;
            let wanted = iterations(self.options.at_most.unwrap_or(last).min(last));
            let growth = race.growth() as f64;
            let to_come: f64 = (0..wanted as i32).map(|at| coming as f64 * growth.powi(at)).sum();
            // Until the widest beams are due, a shorter solution may yet save most of those nodes.
            if to_come > MOST_NODES && is_due(WIDEST) && self.options.timeout.is_none() {
                return Err(Limit { needs_timeout: true, ..Limit::new(Reason::Effort) }.into());
            } else if bracket.moves.len() < self.shortest_wanted && coming > MOST_FOR_SHORT_WALK {
                return Err(Reason::Effort.into());
            }
            self.context.expect_end(seconds_a_node.map(|each: f64| each * to_come));
            // It is held only now, so that proofs that wait for beams cannot wait for each other.
            let _stack = self.stack().await?;
            let (began, before) = (Instant::now(), race.counts.generated);
            match race.iterate(self.first, bracket.lower_bound as u8, iterations(last) - 1).await? {
                Some(moves) => bracket.moves = moves,
                None => bracket.lower_bound += 2,
            }
            let nodes = race.counts.generated - before;
            seconds_a_node = (nodes >= TIMED).then(|| began.elapsed().as_secs_f64() / nodes as f64);
        }
        Ok(())
    }
}
