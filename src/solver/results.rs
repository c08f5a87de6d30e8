//! The results of the solver's questions.

use std::time::Duration;

use crate::{
    backend::{Counts, Device},
    heuristic::Heuristic,
    puzzle::{Board, Grid, Metric, Move, Puzzle, Slide},
    remedy::Remedy,
    runtime::Reason,
    search::Step,
};

/// A solution. Up to 16 cells it is always optimal, unless an [`Effort`](crate::Effort) was given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// The moves, of one tile each. From `solve` by IDA* alone and in the single-tile metric, they
    /// are the alphabetically first of the optimal solutions.
    pub moves: Vec<Move>,
    /// How the length and the bound are counted.
    pub metric: Metric,
    /// No solution is shorter than this.
    pub lower_bound: usize,
    /// What ended the search before its proof, if anything did.
    pub reason: Option<Reason>,
    /// The work that the search did.
    pub stats: Stats,
    /// What would allow a proof, where that is more than `reason` implies.
    pub(super) remedy: Option<Remedy>,
}

impl Solution {
    /// The number of moves, in the solution's metric.
    pub fn length(&self) -> usize {
        self.metric.length(&self.moves)
    }

    /// Whether it is proven that no solution is shorter.
    pub fn is_optimal(&self) -> bool {
        self.lower_bound == self.length()
    }

    /// A sentence that says what is left unproven and why, if the search was stopped early.
    pub(crate) fn caveat(&self) -> Option<String> {
        let (reason, bound) = (self.reason?, self.lower_bound);
        Some(match self.is_optimal() {
            true => format!("optimal, but more is not proven, since {reason}"),
            false => format!(
                "not proven optimal, since {reason}; the board needs at least {bound} moves"
            ),
        })
    }

    /// What might allow a proof, if there is none.
    pub fn remedy(&self) -> Option<Remedy> {
        let more_memory = (self.reason == Some(Reason::Memory)).then_some(Remedy::Memory(None));
        self.remedy.clone().or(more_memory)
    }
}

/// The optimal solutions of a board.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AllSolutions {
    /// One optimal solution, with the work that counting all of them took.
    pub one: Solution,
    /// How many optimal solutions there are.
    pub count: u64,
    /// As many of the solutions as were asked for, in alphabetical order.
    pub solutions: Vec<Vec<Move>>,
}

/// The steps that A* took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trace {
    /// The board and the goal.
    pub puzzle: Puzzle<Board>,
    /// The heuristic that gave each step's estimate, h.
    pub heuristic: Heuristic,
    /// The steps. If the search got there, the last one chooses the goal.
    pub steps: Vec<Step>,
    /// The solution, unless the steps ran out first.
    pub solution: Option<Vec<Move>>,
}

impl Trace {
    /// The heuristic of a trace, unless another is asked for.
    pub const HEURISTIC: Heuristic = Heuristic::Manhattan;
    /// The steps in a trace, unless another number is asked for.
    pub const STEPS: u16 = 200;
    /// The most steps that a front end lets a trace have.
    pub const MOST_STEPS: u16 = 2000;
}

/// How far a board is from the goal, and the moves that shorten that.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hint {
    /// The length of an optimal solution.
    pub distance: usize,
    /// Every first move of an optimal solution, in alphabetical order.
    pub best: Vec<Move>,
    /// How many tiles each of the best moves slides: 1, unless the metric is the multi-tile one.
    pub tiles: Vec<usize>,
    /// The work that the search did.
    pub stats: Stats,
}

impl Hint {
    /// Each of the best moves, with its tiles.
    pub fn slides(&self) -> impl Iterator<Item = Slide> {
        self.best.iter().zip(&self.tiles).map(|(&direction, &tiles)| Slide { direction, tiles })
    }
}

/// A heuristic's value for a board, which no solution is shorter than.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Estimate {
    /// The value, in moves.
    pub value: usize,
    /// The heuristic that gave the value. For a shape with no tables, linear conflict stands in for
    /// [`Heuristic::Pdb`].
    pub heuristic: Heuristic,
}

/// How some moves compare with an optimal solution.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Review {
    /// The board's optimal length.
    pub optimal: usize,
    /// The distance from the goal after the last move: 0 if the moves solve the board.
    pub remaining: usize,
    /// The moves that led no nearer to the goal. One that led away costs two moves in all. One that
    /// kept the distance, as a multi-tile move or one towards a partial goal can, costs one.
    pub mistakes: Vec<Mistake>,
    /// The work that the search did.
    pub stats: Stats,
}

/// A move that led no nearer to the goal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// The mistake's place among the moves, from 1.
    pub number: usize,
    /// The board before the mistake.
    pub board: Grid,
    /// A move that would have led nearer, unless the board was already solved.
    pub better: Option<Move>,
    /// How many tiles the better move slides: 1, unless the metric is the multi-tile one.
    pub tiles: usize,
}

/// A scrambled board.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scramble {
    /// The board.
    pub board: Grid,
    /// Moves that lead from the goal to the board, if they were asked for. They are the fewest,
    /// except for a board with no distance and more than 16 cells.
    pub moves: Option<Vec<Move>>,
    /// The board's optimal length, if a distance was asked for.
    pub distance: Option<usize>,
    /// Whether the board was drawn uniformly from all those at its distance that had not been given.
    /// That is so except above 68 moves on 4x4, and above 40 moves on more than 16 cells.
    pub is_uniform: bool,
}

impl Scramble {
    /// The warning for boards that were not drawn uniformly.
    pub const NOT_UNIFORM: &str =
        "these boards are not a uniform sample: boards so far from the goal are too rare for that";

    /// The memory that the scramble takes, in a list that doubles as it grows.
    pub(super) fn bytes(&self) -> usize {
        let moves = self.moves.as_ref().map_or(0, Vec::capacity);
        2 * size_of::<Scramble>() + 2 * self.board.shape().cells() + moves
    }
}

/// The work that a search did.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// The heuristic that gave the bounds.
    pub heuristic: Heuristic,
    /// The heuristic's value for the board.
    pub estimate: usize,
    /// Nodes generated and expanded.
    pub counts: Counts,
    /// Nodes that IDA* generated in iterations that found nothing. It is the same for every kernel
    /// and number of threads, so it shows whether a change to the code has changed the search.
    pub signature: u64,
    /// For A*, the most states that OPEN and CLOSED each held.
    pub peak_lists: Option<(u64, u64)>,
    /// Whether A* ran out of memory, and IDA* went on from its bound.
    pub handed_over: bool,
    /// Whether solutions were looked for by beams, apart from the proof.
    pub has_beams: bool,
    /// Whether the search went breadth first from both ends, with no heuristic.
    pub is_breadth_first: bool,
    /// The most memory that the search's own lists or stack took.
    pub peak_bytes: u64,
    /// [`Device::Gpu`] if a GPU ran some of the search.
    pub device: Device,
    /// The time taken, less that of loading tables.
    pub elapsed: Duration,
}

impl Stats {
    /// The effective branching factor: the `b` for which `b + b² + ... + b^depth` nodes is the
    /// number generated.
    pub fn branching_factor(&self, depth: usize) -> Option<f64> {
        let nodes = |b: f64| (0..depth).fold(0.0, |sum, _| (sum + 1.0) * b);
        let (mut low, mut high) = (0.0, 4.0);
        for _ in 0..40 {
            let middle = f64::midpoint(low, high);
            *(if nodes(middle) < self.counts.generated as f64 { &mut low } else { &mut high }) =
                middle;
        }
        (depth > 0).then_some((high * 1e4).round() / 1e4)
    }
}
