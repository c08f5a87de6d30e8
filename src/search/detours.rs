//! The stretches of someone's moves that a few others could replace.
//!
//! From each board on the way, the table-free IDA* follows the next moves, and keeps a shortest way
//! back for as long as that is short enough to learn from. A return to an earlier board counts at any
//! length. Of all those stretches, the ones are chosen that do not overlap and save the most.

use std::{cmp::Reverse, collections::HashMap, ops::RangeInclusive};

use super::{LinearConflictIda, Search};
use crate::{
    puzzle::{Grid, Metric, Move, MoveSet, Puzzle, Slide},
    runtime::{Reason, TaskContext},
};

/// The most tiles that a replacement slides, and the most moves that it replaces.
const LONGEST_BETTER: usize = 16;
const LONGEST_DETOUR: usize = 100;
/// The nodes that all the searches share: a few tenths of a second, and seldom reached.
const NODES: u64 = 1 << 24;

/// Some moves in a row that lead where fewer would. They are numbered from 1, in the metric's count.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Detour {
    /// Which moves they are.
    pub moves: RangeInclusive<usize>,
    /// The board before them.
    pub board: Grid,
    /// What could take their place. That is nothing if they are a loop, and end on that same board.
    pub better: Vec<Move>,
    /// How many moves that saves.
    pub saved: usize,
    /// The longest loop within them, if they are not one themselves.
    pub inner_loop: Option<RangeInclusive<usize>>,
}

/// The best choice of detours among the moves up to some board.
#[derive(Clone, Default)]
struct Choice {
    /// The moves that they save, and then as few as can be that they replace.
    worth: (usize, Reverse<usize>),
    /// If one ends here, the board where it starts, and its replacement.
    last: Option<(usize, Vec<Move>)>,
}

/// The detours in some legal `moves`, in order.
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

    let mut choices = vec![Choice::default(); boards.len()];
    let offer = |choices: &mut [Choice], from: usize, to: usize, better: &[Move]| {
        let (saved, Reverse(replaced)) = choices[from].worth;
        let more = (to - from).saturating_sub(metric.length(better));
        let worth = (saved + more, Reverse(replaced + to - from));
        if more > 0 && worth > choices[to].worth {
            choices[to] = Choice { worth, last: Some((from, better.to_vec())) };
        }
    };
    for (at, board) in boards.iter().enumerate() {
        if at > 0 && choices[at - 1].worth >= choices[at].worth {
            choices[at] = Choice { worth: choices[at - 1].worth, last: None };
        }
        earlier[at].into_iter().for_each(|from| offer(&mut choices, from, at, &[]));
        let onward = &slides[at..slides.len().min(at + LONGEST_DETOUR)];
        let found = |count, better: &[Move]| offer(&mut choices, at, at + count, better);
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
            saved: to - from - metric.length(&better),
            inner_loop: loops.max_by_key(|it| it.end() - it.start()).filter(|_| !better.is_empty()),
            better,
        });
        to = from;
    }
    detours.reverse();
    Ok(detours)
}

/// Gives `found` each number of `slides`, with the fewest single moves that do what those do.
async fn shortcuts(
    board: &Grid,
    slides: &[Slide],
    allowance: u64,
    context: &TaskContext,
    mut found: impl FnMut(usize, &[Move]),
) -> Result<(), Reason> {
    let mut proof = LinearConflictIda::new(&Puzzle::between(board.clone(), board.clone()), context);
    proof.allowance = allowance;
    let mut shortest: Vec<Move> = Vec::new();
    for (count, slide) in (1..).zip(slides) {
        for step in slide.moves() {
            proof.play(step);
            let back = match shortest.len().checked_sub(1) {
                Some(nearer) => proof.solution_of(MoveSet::ALL, nearer).await?,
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
