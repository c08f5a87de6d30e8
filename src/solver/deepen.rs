//! The one iterative-deepening loop: raise a proven bound until it is the length of a solution.

use web_time::Instant;

use super::beams::Beams;
use crate::{
    backend::Device,
    puzzle::{Move, MoveSet},
    runtime::{Reason, TaskContext},
    search::{Forecast, Search},
};

/// A proof that is expected to take more nodes than this on the CPU can be given up. It is days on
/// one core.
const HOPELESS_NODES: f64 = 1e13;
/// A scramble that is known to be too short gets no iteration of more nodes than this.
const NODES_FOR_SHORT_SCRAMBLE: u64 = 1 << 28;
/// An iteration of fewer nodes than this is too short to tell the speed by.
const TIMED_NODES: u64 = 1 << 22;

/// What is known of a board's optimal length. It outlives any search, and whatever stops one.
#[derive(Default)]
pub(super) struct Bounds {
    /// No solution is shorter than this.
    pub lower: usize,
    /// The shortest solution so far.
    pub best: Option<Vec<Move>>,
    /// Whether an exact search found `best`, which is then optimal.
    pub is_exact: bool,
    /// Whether an exact search showed `best` to be the alphabetically first optimal solution.
    pub is_alphabetical: bool,
    /// Whether the proof was given up as too long.
    pub is_hopeless: bool,
}

impl Bounds {
    /// Keeps `moves` if they are the shortest solution yet.
    pub fn offer(&mut self, moves: Vec<Move>) {
        if self.best.as_ref().is_none_or(|best| moves.len() < best.len()) {
            self.best = Some(moves);
        }
    }

    /// Whether the shortest solution so far is as short as the lower bound.
    pub fn have_met(&self) -> bool {
        self.upper() == Some(self.lower)
    }

    /// The number of single moves in the shortest solution so far.
    pub fn upper(&self) -> Option<usize> {
        self.best.as_ref().map(Vec::len)
    }
}

/// Which solutions [`deepen`] looks for, and when it stops without one.
#[derive(Clone, Copy)]
pub(super) struct Limits<'a> {
    /// The moves that may come first.
    pub first: MoveSet,
    /// The length past which no solution is wanted.
    pub at_most: Option<usize>,
    /// The length under which a solution is of no use, and so needs no long proof.
    pub at_least: usize,
    /// Whether a proof that looks hopeless is given up.
    pub may_give_up: bool,
    /// Where the search runs its large iterations.
    pub device: Device,
    /// The task whose progress shows the bounds, if they are those of the board that was asked about.
    pub shown_in: Option<&'a TaskContext>,
}

impl Limits<'_> {
    pub const NONE: Self = Limits {
        first: MoveSet::ALL,
        at_most: None,
        at_least: 0,
        may_give_up: false,
        device: Device::Cpu,
        shown_in: None,
    };
}

/// Narrows `bounds` until they hold an optimal solution of the board that `search` stands on.
///
/// With `beams`, their solution is taken as soon as the lower bound reaches its length, which saves
/// the costliest iteration. Without them the search goes on to a solution of its own.
pub(super) async fn deepen(
    search: &mut impl Search,
    bounds: &mut Bounds,
    mut beams: Option<&mut Beams<'_>>,
    limits: Limits<'_>,
) -> Result<(), Reason> {
    bounds.lower = search.possible_length(bounds.lower.max(search.estimate()));
    let mut seconds_a_node = None;
    loop {
        // 1. Stop if the board is proven, or needs more moves than are wanted.
        let (lower, upper) = (bounds.lower, bounds.upper());
        assert!(upper.is_none_or(|upper| lower <= upper), "the bound has passed a solution");
        if let Some(context) = limits.shown_in {
            context.report(|progress| {
                (progress.lower_bound, progress.length) =
                    (Some(lower), upper.filter(|_| !bounds.is_exact))
            });
        }
        if limits.at_most.is_some_and(|most| lower > most) {
            return Err(Reason::Length);
        } else if bounds.is_exact || beams.is_some() && bounds.have_met() {
            return Ok(());
        }

        // 2. With a solution in hand, the cost of proving it can be forecast.
        let (mut timed_from, mut beams_due) = (None, None);
        if let Some(upper) = upper {
            search.set_known_length(upper);
            let last = upper.saturating_sub(1).min(limits.at_most.unwrap_or(usize::MAX));
            match (search.forecast(lower, last), &mut beams) {
                (None, _) => {}
                // 3. Beams widen in proportion to the next iteration, since they may save it. On a
                // GPU that iteration leaves the CPU free, so they widen while it runs.
                (Some(forecast @ Forecast::Nodes { .. }), Some(beams))
                    if limits.device == Device::Gpu && beams.are_due(forecast) =>
                {
                    beams_due = Some(forecast);
                }
                (Some(forecast), Some(beams)) if beams.are_due(forecast) => {
                    beams.widen_if_room(bounds).await?;
                    continue;
                }
                // 4. Give up a proof that cannot be finished, or is not worth it.
                (Some(Forecast::OutOfReach), beams) => {
                    let lacked_room = beams.as_ref().is_some_and(|beams| !beams.has_room);
                    return Err(if lacked_room { Reason::Memory } else { Reason::Effort });
                }
                (Some(Forecast::Nodes { next, in_all }), beams) => {
                    let may_shorten = beams.as_ref().is_some_and(|beams| !beams.widest_pay(next));
                    let hopeless = HOPELESS_NODES * limits.device.nominal_speed() as f64;
                    bounds.is_hopeless = limits.may_give_up && in_all > hopeless && !may_shorten;
                    if bounds.is_hopeless
                        || upper < limits.at_least && next > NODES_FOR_SHORT_SCRAMBLE
                    {
                        return Err(Reason::Effort);
                    }
                    let seconds = seconds_a_node.map(|each: f64| each * in_all);
                    limits.shown_in.inspect(|context| context.expect_end(seconds));
                    timed_from = Some((Instant::now(), search.work().counts.generated));
                }
            }
        }

        // 5. Look for a solution of exactly the bound's length.
        let found = match beams.as_mut().zip(beams_due) {
            None => search.solution_of(limits.first, lower).await?,
            Some((beams, forecast)) => {
                let iteration = Box::pin(search.solution_of(limits.first, lower));
                match Box::pin(beams.widen_during(iteration, forecast, bounds)).await {
                    Some(found) => found?,
                    None => continue,
                }
            }
        };
        match found {
            Some(moves) => {
                (bounds.best, bounds.is_exact) = (Some(moves), true);
                bounds.is_alphabetical = search.is_alphabetical();
            }
            None => bounds.lower = search.possible_length(lower + 1),
        }
        seconds_a_node = timed_from.and_then(|(began, before)| {
            let nodes = search.work().counts.generated - before;
            (nodes >= TIMED_NODES).then(|| began.elapsed().as_secs_f64() / nodes as f64)
        });
    }
}

/// An optimal solution of the board that `search` stands on, within `limits`.
pub(super) async fn optimal_solution(
    search: &mut impl Search,
    limits: Limits<'_>,
) -> Result<Vec<Move>, Reason> {
    let mut bounds = Bounds::default();
    deepen(search, &mut bounds, None, limits).await?;
    Ok(bounds.best.unwrap_or_default())
}
