//! A proof on six-tile tables: forward at first, and from both ends if it turns out to be long.
//!
//! A backward search needs the tables of a goal that has the board's blank. Node counts alone decide
//! whether to get them, so the answer does not depend on which tables are on disk.

use super::{Error, Question, proof::Proof};
use crate::{
    backend::Device,
    heuristic::{Heuristic, OrientedPartition},
    pdb::Partition,
    puzzle::{Grid, Puzzle},
    runtime::Reason,
    search::{Race, Search, beam::Effort},
    store::{AdditiveKind, AdditiveSet},
};

/// The widest beams beside tables. The next would take nearly as much memory as the 5x5 tables.
const WIDEST: Effort = Effort::new(8).expect("it is a level");

/// The ends that a race searches from.
#[derive(Clone, Copy, PartialEq)]
enum Ends {
    /// From the board, and stopping if the search turns out to be long.
    ForwardAtFirst,
    Both,
    /// From the board, since the tables for both ends cannot be had.
    ForwardAfterAll,
}

/// Answers the question of `proof` on the tables of `partition`.
pub(super) async fn prove(proof: &mut Proof<'_>, partition: Partition) -> Result<(), Error> {
    let Proof { job, puzzle, .. } = *proof;
    let forward = six_tile_kind(partition, &puzzle.completed_goal());
    let backward = six_tile_kind(partition, &puzzle.board());
    let both = AdditiveKind { other_blanks: 1 << backward.blank, ..forward };
    let ending = race_on(proof, forward, Ends::ForwardAtFirst).await;
    if !proof.findings.wants_both_ends {
        return ending;
    }
    let ending = race_on(proof, both, Ends::Both).await;
    let lacks_tables = match &ending {
        Err(Error::Limit(limit)) => limit.reason == Reason::Memory && !job.context.is_stopped(),
        other => matches!(other, Err(Error::Tables(_))),
    };
    if lacks_tables { race_on(proof, forward, Ends::ForwardAfterAll).await } else { ending }
}

/// The tables of `partition` for a search towards `goal`.
pub(super) fn six_tile_kind(partition: Partition, goal: &Grid) -> AdditiveKind {
    let symmetry = partition.symmetries(goal.shape(), goal.blank())[0];
    AdditiveKind::new(partition, symmetry.cell(goal.blank()))
}

async fn race_on(proof: &mut Proof<'_>, kind: AdditiveKind, ends: Ends) -> Result<(), Error> {
    let kinds = [kind].into_iter();
    proof
        .on_tables(kinds, |proof, tables| Box::pin(race(proof, kind.partition, tables, ends)))
        .await
}

async fn race(
    proof: &mut Proof<'_>,
    partition: Partition,
    tables: &AdditiveSet,
    ends: Ends,
) -> Result<(), Error> {
    let Proof { job, puzzle, .. } = *proof;
    let reversed = Puzzle::between(puzzle.completed_goal(), puzzle.board());
    let is_scramble = matches!(proof.question, Question::Scramble(_));
    let is_large_proof = !puzzle.shape().is_packable() && !is_scramble;
    let hardware = &job.resources().hardware;
    let hardware = hardware.for_proof(if is_large_proof { hardware.device() } else { Device::Cpu });
    proof.limits.device = hardware.device();
    let race_of = |puzzle| {
        let partitions = OrientedPartition::all(puzzle, partition, &tables.tables());
        let partitions = partitions.ok_or(Error::Internal)?;
        Ok::<_, Error>(Race::new(puzzle, partitions, tables.automaton(), &hardware, &job.context))
    };
    let mut race = race_of(puzzle)?;
    proof.begin(Heuristic::Pdb, race.estimate());
    if ends == Ends::Both {
        race.join(race_of(&reversed)?);
    }
    if ends == Ends::ForwardAtFirst {
        // Up to 16 cells the solution must be the alphabetically first. A scramble's board comes from
        // the solution, which must not depend on the memory that there is.
        race.stops_if_long = is_large_proof;
    } else {
        race.start_from_estimate();
    }
    let mut widest = WIDEST;
    if let Some(nodes) = proof.review_nodes() {
        let nodes = nodes * hardware.device().nominal_speed();
        race.allowance = nodes.saturating_sub(proof.work.signature);
        widest = widest.min(Effort::usual(puzzle.shape()));
    }
    if let Some(beams) = &mut proof.beams {
        (beams.widest, beams.device) = (widest, hardware.device());
    }
    let ending = proof.answer(&mut race).await;
    proof.work += race.work();
    proof.findings.wants_both_ends = race.is_long && ending.is_err();
    match hardware.failure() {
        Some(failure) if ending.is_err() => Err(Error::Gpu(failure)),
        _ => Ok(ending?),
    }
}
