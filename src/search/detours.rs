//! Finding detours: stretches of a move sequence that fewer moves could replace.
//!
//! From each board on the way, the linear-conflict IDA* follows the next moves, and keeps a
//! shortest way back for as long as that is short enough to learn from. A return to an earlier
//! board counts at any length. The disjoint stretches that save the most are then chosen.

use std::{cmp::Reverse, collections::HashMap, ops::RangeInclusive};

use super::{LinearConflictIda, Search};
use crate::{
    puzzle::{Grid, Metric, Move, MoveSet, Puzzle, Slide},
    runtime::{Reason, TaskContext},
};

/// The most single moves in a replacement. [`LONGEST_DETOUR`] is the most moves that it replaces.
const LONGEST_BETTER: usize = 16;
const LONGEST_DETOUR: usize = 100;
/// The node budget of all the searches together: a few tenths of a second, and seldom reached.
const NODES: u64 = 1 << 24;

/// Consecutive moves that lead to a board which fewer moves would reach.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Detour {
    /// The numbers of the detour's moves, counted from 1 in the metric's moves.
    pub moves: RangeInclusive<usize>,
    /// The board before the detour.
    pub board: Grid,
    /// The detour's own moves.
    pub played: Vec<Move>,
    /// Fewer moves that could replace the detour. Empty if the detour ends where it began.
    pub better: Vec<Move>,
    /// How many moves are saved by playing `better` instead of the detour.
    pub saved: usize,
    /// The move numbers of the longest loop within the detour, unless the detour is itself a loop.
    pub inner_loop: Option<RangeInclusive<usize>>,
}

/// The best choice of detours among the moves up to some board.
#[derive(Clone, Default)]
struct DetourChoice {
    /// The choice's score: the moves saved, with ties going to the fewest moves replaced.
    score: (usize, Reverse<usize>),
    /// If a chosen detour ends at this board, the index of its first board, and its replacement.
    last: Option<(usize, Vec<Move>)>,
}

/// The detours in `moves`, in order. The moves must be legal from `start`.
pub(crate) async fn detours(
    start: &Grid,
    moves: &[Move],
    metric: Metric,
    context: &TaskContext,
) -> Result<Vec<Detour>, Reason> {
    let slides: Vec<Slide> = metric.slides(moves).collect();
    let mut boards = vec![start.clone()];
    for slide in &slides {
        let mut board = boards[boards.len() - 1].clone();
        slide.moves().for_each(|step| _ = board.slide(step));
        boards.push(board);
    }
    let mut seen = HashMap::new();
    let earlier: Vec<_> = boards.iter().enumerate().map(|(at, it)| seen.insert(it, at)).collect();

    let mut choices = vec![DetourChoice::default(); boards.len()];
    let consider = |choices: &mut [DetourChoice], from: usize, to: usize, better: &[Move]| {
        let (saved, Reverse(replaced)) = choices[from].score;
        let more = (to - from).saturating_sub(metric.length(better));
        let score = (saved + more, Reverse(replaced + to - from));
        if more > 0 && score > choices[to].score {
            choices[to] = DetourChoice { score, last: Some((from, better.to_vec())) };
        }
    };
    for (at, board) in boards.iter().enumerate() {
        if at > 0 && choices[at - 1].score >= choices[at].score {
            choices[at] = DetourChoice { score: choices[at - 1].score, last: None };
        }
        earlier[at].into_iter().for_each(|from| consider(&mut choices, from, at, &[]));
        let onward = &slides[at..slides.len().min(at + LONGEST_DETOUR)];
        let found = |count, better: &[Move]| consider(&mut choices, at, at + count, better);
        match shortcuts(board, onward, NODES / boards.len() as u64, context, found).await {
            Ok(()) | Err(Reason::Effort) => {}
            Err(reason) => return Err(reason),
        }
    }

    let (mut detours, mut to) = (Vec::new(), slides.len());
    while to > 0 {
        let Some((from, better)) = choices[to].last.take() else {
            to -= 1;
            continue;
        };
        let loops =
            (from..=to).filter_map(|end| Some(earlier[end].filter(|&it| it >= from)? + 1..=end));
        detours.push(Detour {
            moves: from + 1..=to,
            board: boards[from].clone(),
            played: slides[from..to].iter().flat_map(|slide| slide.moves()).collect(),
            saved: to - from - metric.length(&better),
            inner_loop: loops.max_by_key(|it| it.end() - it.start()).filter(|_| !better.is_empty()),
            better,
        });
        to = from;
    }
    detours.reverse();
    Ok(detours)
}

/// Calls `found` with the length of each prefix of `slides`, and the fewest single moves that have
/// the same effect on `board`. Stops when those would exceed [`LONGEST_BETTER`].
async fn shortcuts(
    board: &Grid,
    slides: &[Slide],
    allowance: u64,
    context: &TaskContext,
    mut found: impl FnMut(usize, &[Move]),
) -> Result<(), Reason> {
    let mut search =
        LinearConflictIda::new(&Puzzle::between(board.clone(), board.clone()), context);
    search.allowance = allowance;
    let mut shortest: Vec<Move> = Vec::new();
    for (count, slide) in (1..).zip(slides) {
        for step in slide.moves() {
            search.play(step);
            let back = match shortest.len().checked_sub(1) {
                Some(nearer) => search.solution_of(MoveSet::ALL, nearer).await?,
                None => None,
            };
            match back {
                Some(back) => shortest = Move::undoing(&back),
                None if shortest.len() == LONGEST_BETTER => return Ok(()),
                None => shortest.push(step),
            }
        }
        found(count, &shortest);
    }
    Ok(())
}
