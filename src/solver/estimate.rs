//! A heuristic's value for each of many boards, with no search.

use super::{
    Error, Estimate, Job, Options, Question,
    choose::{LargeTables, Method, choose},
    completions::CompletionTables,
    job::packed_kinds,
    race::six_tile_kind,
};
use crate::{
    backend::SearchMode,
    heuristic::{
        Additive, Classic, Estimator, Heuristic, Incremental, OrientedPartition, PartialHeuristic,
    },
    pdb::partial::Selection,
    puzzle::{Board, Puzzle},
    runtime::TaskContext,
    search::{LinearConflictIda, MultiSearch, Search},
    store::{MultiKind, TableKind},
};

/// How many boards are estimated between pauses. Their table entries are read together.
const AT_ONCE: usize = 32;

/// The estimate of each of `puzzles`, or `None` for one that is unsolvable.
pub(crate) async fn estimates(
    job: &Job,
    puzzles: &[Puzzle],
) -> Result<Vec<Option<Estimate>>, Error> {
    let mut estimates = vec![None; puzzles.len()];
    let solvable: Vec<_> =
        puzzles.iter().zip(&mut estimates).filter(|it| it.0.is_solvable()).collect();
    let (solvable, places): (Vec<&Puzzle>, Vec<_>) = solvable.into_iter().unzip();
    let mut places = places.into_iter();
    for group in solvable.chunk_by(|one, other| one.goal() == other.goal()) {
        let (heuristic, values) = values_for_one_goal(job, group).await?;
        for (value, place) in values.into_iter().zip(&mut places) {
            *place = Some(Estimate { value, heuristic });
        }
    }
    Ok(estimates)
}

/// The heuristic that a solution of `puzzles` would be sought with, and its value for each of them.
async fn values_for_one_goal(
    job: &Job,
    puzzles: &[&Puzzle],
) -> Result<(Heuristic, Vec<usize>), Error> {
    let Options { heuristic, metric, .. } = job.options;
    let (options, light_tables) =
        (Options { heuristic, metric, ..Options::default() }, job.resources().light_tables);
    let (first, context) = (puzzles[0], &job.context);
    let method = choose(first, Question::Solve(SearchMode::FirstSolution), &options, light_tables)?;
    let values = match method {
        // A question in a batch has one board, which the batch has looked up.
        _ if let Some(batch) = &job.batch => vec![batch.memo.estimate().into()],
        Method::Packed(packed) if heuristic == Heuristic::Pdb => {
            on_tables(job, puzzles, packed_kinds(packed.goal(), light_tables), |set| {
                let additive = Additive::new(set.splits.clone()?, packed.goal());
                Some(move |part: &[&Puzzle]| {
                    let boards: Option<Vec<_>> = part.iter().map(|it| board(it)).collect();
                    let memos = additive.evaluate_all(&boards?)?;
                    Some(memos.map(|memo| memo.estimate().into()).collect())
                })
            })
            .await?
        }
        Method::Packed(packed) => {
            let classic = Classic::new(heuristic, packed.goal());
            let value = |puzzle: &Puzzle| Some(classic.evaluate(board(puzzle)?)?.estimate().into());
            in_parts(context, puzzles, one_by_one(value)).await?
        }
        Method::Narrow(partition) | Method::Large(_, Some(LargeTables::SixTile(partition))) => {
            let kind = six_tile_kind(partition, &first.completed_goal());
            on_tables(job, puzzles, [kind].into_iter(), |set| {
                let tables = set.tables();
                Some(one_by_one(move |puzzle| {
                    let oriented = OrientedPartition::all(puzzle, partition, &tables)?;
                    oriented.iter().map(|it| it.start.total().into()).max()
                }))
            })
            .await?
        }
        Method::Large(_, None) => {
            let heuristic =
                if heuristic == Heuristic::Pdb { Heuristic::LinearConflict } else { heuristic };
            let value = |puzzle: &Puzzle| Some(without_tables(puzzle, heuristic, context));
            return Ok((heuristic, in_parts(context, puzzles, one_by_one(value)).await?));
        }
        Method::Partial(goal) | Method::Large(_, Some(LargeTables::Partial(goal))) => {
            on_tables(job, puzzles, Selection::of(&goal), |set| {
                let partial = PartialHeuristic::new(goal.clone(), set.selection, &set.tables)?;
                Some(one_by_one(move |puzzle| {
                    Some(partial.estimate(&partial.evaluate(&puzzle.board())?).into())
                }))
            })
            .await?
        }
        Method::Completions(goal) => {
            on_tables(job, puzzles, CompletionTables::kinds(job, first, &goal)?, |set| {
                let tables = CompletionTables::new(set, &goal);
                Some(one_by_one(move |puzzle| Some(tables.search(job, puzzle)?.estimate())))
            })
            .await?
        }
        Method::MultiTile(_) => {
            on_tables(job, puzzles, [MultiKind].into_iter(), |set| {
                let table = set.table.clone();
                Some(one_by_one(move |puzzle| {
                    let packed = puzzle.packed().ok()?;
                    Some(MultiSearch::new(packed, table.clone(), job.cpu(), context).estimate())
                }))
            })
            .await?
        }
        Method::BreadthFirst(_) => return Ok((Heuristic::None, vec![0; puzzles.len()])),
    };
    Ok((heuristic, values))
}

/// A textbook `heuristic` on a board of any size.
fn without_tables(puzzle: &Puzzle, heuristic: Heuristic, context: &TaskContext) -> usize {
    let (board, homes) = (puzzle.board(), puzzle.homes());
    let tiles = board.tiles().enumerate().filter(|&(_, tile)| tile != 0);
    let distances =
        tiles.filter_map(|(cell, tile)| Some(puzzle.shape().distance(cell, homes[tile]?)));
    match heuristic {
        Heuristic::None => 0,
        Heuristic::Misplaced => distances.filter(|&distance| distance > 0).count(),
        Heuristic::Manhattan => distances.sum(),
        Heuristic::LinearConflict | Heuristic::Pdb => {
            LinearConflictIda::new(puzzle, context).estimate()
        }
    }
}

fn board(puzzle: &Puzzle) -> Option<Board> {
    Some(puzzle.packed().ok()?.board())
}

/// Gives the values of a few puzzles, or `None` if a table is damaged.
trait Evaluator: Fn(&[&Puzzle]) -> Option<Vec<usize>> {}

impl<F: Fn(&[&Puzzle]) -> Option<Vec<usize>>> Evaluator for F {}

fn one_by_one(value: impl Fn(&Puzzle) -> Option<usize>) -> impl Evaluator {
    move |part: &[&Puzzle]| part.iter().map(|puzzle| value(puzzle)).collect()
}

/// The values of `puzzles` by the evaluator that `prepare` makes of the first of `kinds` that fits.
async fn on_tables<K: TableKind, E: Evaluator>(
    job: &Job,
    puzzles: &[&Puzzle],
    kinds: impl Iterator<Item = K> + Clone,
    prepare: impl Fn(&K::Tables) -> Option<E>,
) -> Result<Vec<usize>, Error> {
    loop {
        let tables = job.tables(kinds.clone()).await?;
        let _running = job.budget().running();
        let values = async {
            in_parts(&job.context, puzzles, prepare(&tables).ok_or(Error::Internal)?).await
        };
        if let Ok(values) = job.while_tables_last(&tables, values).await {
            return values;
        }
    }
}

async fn in_parts(
    context: &TaskContext,
    puzzles: &[&Puzzle],
    evaluate: impl Evaluator,
) -> Result<Vec<usize>, Error> {
    let mut values = Vec::with_capacity(puzzles.len());
    for part in puzzles.chunks(AT_ONCE) {
        context.pause().await?;
        values.extend(evaluate(part).ok_or(Error::Internal)?);
    }
    Ok(values)
}
