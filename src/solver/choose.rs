//! Which method answers a question. Every refusal of a shape, a goal or an option is made here.

use std::time::Duration;

use super::{Algorithm, Error, Options, Question, scramble::Scrambles};
use crate::{
    backend::SearchMode,
    heuristic::Heuristic,
    pdb::{Partition, partial::Selection},
    puzzle::{Board, BoardError, Metric, PartialGoal, Puzzle, Shape, diameter},
    search::{BidirectionalBfs, beam::Effort},
    text::{ErrorCode, InputError},
};

/// The effort that is tried on 17 to 25 cells before any tables, so that a shallow board builds none.
const BEFORE_TABLES: Effort = Effort::new(5).expect("it is a level");
/// The most open cells for which a partial goal's completions are searched: 2520 of them.
const MOST_COMPLETED: usize = 7;
/// A partial goal that places up to this many cells is faster on tables of its own.
const MOST_ON_OWN_TABLES: usize = 8;
/// No clock runs in a batch, so a question with a shorter timeout than these keeps out of one.
const LEAST_BATCHED_TIMEOUT: Duration = Duration::from_secs(1);
const LEAST_BATCHED_TINY_TIMEOUT: Duration = Duration::from_millis(1);

/// A way to answer questions about a puzzle.
pub(super) enum Method {
    /// IDA* or A* on a packed board, with any heuristic.
    Packed(Puzzle<Board>),
    /// IDA* on six-tile tables alone, for 5x3, 7x2 and 8x2 either way up.
    Narrow(Partition),
    /// Beams and linear-conflict IDA*, up to an effort. Then IDA* on tables, if there are any.
    Large(Effort, Option<LargeTables>),
    /// IDA* on tables that are built for a partial goal.
    Partial(PartialGoal),
    /// IDA* towards each whole goal that meets a partial one, on the tables of whole goals.
    Completions(PartialGoal),
    /// IDA* in the multi-tile metric, on 4x4.
    MultiTile(Puzzle<Board>),
    /// Bidirectional breadth-first search in the multi-tile metric, on up to 12 cells.
    BreadthFirst(Puzzle<Board>),
}

/// The tables that a proof of 17 to 25 cells goes on to.
pub(super) enum LargeTables {
    SixTile(Partition),
    Partial(PartialGoal),
}

/// The method for a question. With `light_tables`, no table may come from a file.
pub(super) fn choose(
    puzzle: &Puzzle,
    question: Question,
    options: &Options,
    light_tables: bool,
) -> Result<Method, Error> {
    let (shape, is_multi) = (puzzle.shape(), options.metric == Metric::Multi);
    let method = match question {
        Question::Solve(SearchMode::Textbook) => only_packed(puzzle, options, "a comparison")?,
        Question::All(_) => only_packed(puzzle, options, "listing all solutions")?,
        Question::Trace(_) => only_packed(puzzle, options, "a trace")?,
        _ if let Some(goal) = puzzle.partial() => {
            only_ida_on_tables(options, "a partial goal")?;
            only_single_tiles(options, "a partial goal")?;
            partial(goal, options)
        }
        _ if is_multi => multi_tile(puzzle, options, light_tables)?,
        _ if shape.is_packable() && options.effort.is_none() => match Partition::six_tile(shape) {
            Some(partition)
                if (options.algorithm, options.heuristic) == (Algorithm::Ida, Heuristic::Pdb) =>
            {
                Method::Narrow(partition)
            }
            _ => Method::Packed(puzzle.packed()?),
        },
        // A review never uses A*, so it has no reason to refuse it.
        _ if options.algorithm == Algorithm::Astar && !matches!(question, Question::Check(_)) => {
            only_packed(puzzle, options, "A*")?
        }
        _ if let Some(effort) = options.effort => Method::Large(effort, None),
        _ => match Partition::six_tile(shape) {
            Some(partition) if options.heuristic == Heuristic::Pdb && !light_tables => {
                Method::Large(BEFORE_TABLES, Some(LargeTables::SixTile(partition)))
            }
            _ => Method::Large(Effort::usual(shape), None),
        },
    };
    let is_solvable = match &method {
        Method::Packed(packed) => packed.board().can_reach(packed.goal()),
        _ => puzzle.is_solvable(),
    };
    if is_solvable { Ok(method) } else { Err(Error::Unsolvable(Box::new(puzzle.clone()))) }
}

/// The packed form of `puzzle`, if its solution or its hint can be found in a batch.
pub(crate) fn batch_puzzle(puzzle: &Puzzle, options: &Options) -> Option<Puzzle<Board>> {
    let is_plain = Options { timeout: None, at_most: None, ..*options } == Options::default();
    let has_time = |least| options.timeout.is_none_or(|timeout| timeout >= least);
    let is_short = match puzzle.shape() {
        Shape::FIFTEEN => has_time(LEAST_BATCHED_TIMEOUT),
        shape => shape.is_tiny() && has_time(LEAST_BATCHED_TINY_TIMEOUT),
    };
    (is_plain && is_short).then(|| puzzle.packed().ok())?
}

/// Refuses scrambles in the multi-tile metric, or at a distance that no board has.
pub(super) fn check_scrambles(wanted: &Scrambles, options: &Options) -> Result<(), InputError> {
    only_single_tiles(options, "a scramble")?;
    let (most, shape) = (diameter(&wanted.goal), wanted.goal.shape());
    let refusal = || format!("no {shape} board is more than {most} moves from this goal");
    match wanted.distance {
        Some(distances) if distances.most() > most => Err(ErrorCode::TooLarge.error(refusal())),
        _ => Ok(()),
    }
}

fn partial(goal: PartialGoal, options: &Options) -> Method {
    let (shape, open) = (goal.shape(), goal.open_cells().count());
    match options.effort {
        Some(effort) => Method::Large(effort, None),
        None if shape.cells() > Selection::MAX_CELLS => Method::Large(Effort::usual(shape), None),
        None if !shape.is_packable() => {
            // A table that holds all the tiles gives the solution sooner than any beam.
            let is_exact = Selection::of(&goal).next().is_some_and(Selection::is_exact);
            let effort = if is_exact { Effort::MIN } else { BEFORE_TABLES };
            Method::Large(effort, Some(LargeTables::Partial(goal)))
        }
        None if open <= MOST_COMPLETED && shape.cells() - open > MOST_ON_OWN_TABLES => {
            Method::Completions(goal)
        }
        None => Method::Partial(goal),
    }
}

/// Whether there is an exact search in the multi-tile metric for `puzzle` with these options.
pub(super) fn proves_multi_tile(puzzle: &Puzzle, options: &Options, light_tables: bool) -> bool {
    let options = Options { effort: options.effort, ..Options::default() };
    puzzle.partial().is_none() && multi_tile(puzzle, &options, light_tables).is_ok()
}

fn multi_tile(
    puzzle: &Puzzle,
    options: &Options,
    light_tables: bool,
) -> Result<Method, InputError> {
    let (shape, what) = (puzzle.shape(), "the multi-tile metric");
    only_ida_on_tables(options, what)?;
    require(options.effort.is_none(), what, "cannot be given an effort")?;
    if shape.cells() <= BidirectionalBfs::MAX_CELLS {
        return Ok(Method::BreadthFirst(puzzle.packed()?));
    } else if shape != Shape::FIFTEEN {
        let message = format!("{what} is for 4x4 and boards of up to 12 cells, not {shape}");
        return Err(ErrorCode::TooLarge.error(message));
    }
    require(!light_tables, what, "needs a stored table on 4x4")?;
    Ok(Method::MultiTile(puzzle.packed()?))
}

/// The method for `what` is asked, which needs a packed board, a whole goal and a full proof.
fn only_packed(puzzle: &Puzzle, options: &Options, what: &str) -> Result<Method, InputError> {
    let packed = puzzle.packed().map_err(|error| match error {
        BoardError::NotPackable(shape) => {
            ErrorCode::TooLarge.error(format!("{what} takes boards of up to 16 cells, not {shape}"))
        }
        _ => ErrorCode::BadGoal.error(format!("{what} needs a whole goal, with no open cells")),
    })?;
    only_single_tiles(options, what)?;
    require(options.effort.is_none(), what, "cannot be given an effort")?;
    Ok(Method::Packed(packed))
}

fn only_ida_on_tables(options: &Options, what: &str) -> Result<(), InputError> {
    require(options.algorithm == Algorithm::Ida, what, "cannot be given to A*")?;
    require(options.heuristic == Heuristic::Pdb, what, "has no choice of heuristic")
}

fn only_single_tiles(options: &Options, what: &str) -> Result<(), InputError> {
    require(options.metric == Metric::Single, what, "is only for the single-tile metric")
}

/// Refuses the request unless `condition` holds, with a message made of `subject` and `rule`.
fn require(condition: bool, subject: &str, rule: &str) -> Result<(), InputError> {
    if condition { Ok(()) } else { Err(ErrorCode::BadRequest.error(format!("{subject} {rule}"))) }
}
