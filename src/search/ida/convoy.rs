//! The short searches of several boards, side by side on one thread.
//!
//! A short search has small batches, so it spends much of its time waiting for memory. In a
//! *convoy* each board has a stack and a slice of its own, and each round of the kernel takes a batch
//! from them all, so they wait together. Unless the pace is hasty, a board gets the very batches that it
//! would get alone, so its moves and its counts do not depend on its company.

use std::{
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use web_time::Instant;

use super::{
    Iteration, Kernel, LONGEST, Node, Space, TimeSlice, openings,
    simd::{Borrowed, MOST_STACKS, Stack, Stacks, VectorKernel},
    sweep::{IterationResult, NODES_PER_TURN},
};
use crate::{
    heuristic::{Additive, Estimator, SevenEight, View},
    puzzle::{Board, Move, MoveSet},
    runtime::{Reason, TaskContext},
    search::{Counts, Engine, Position, SearchMode},
};

/// A board whose sweeps have taken so many nodes leaves, since its next is worth sharing out.
const LONG_SEARCH: u64 = 40_000;

/// How far a convoy has taken a board.
pub(crate) struct HeadStart {
    pub start: Position,
    /// No solution is shorter.
    pub bound: u8,
    /// A solution of that length, if one was found.
    pub moves: Option<Vec<Move>>,
    // These are as an `Ida` would have them.
    pub counts: Counts,
    pub signature: u64,
    pub peak_bytes: usize,
    /// Its share of the convoy's time, by its nodes.
    pub elapsed: Duration,
}

impl HeadStart {
    /// For a board that has been in no convoy.
    pub fn none(engine: &Engine, start: Position) -> HeadStart {
        let bound = engine.with_parity(start.board, start.estimate());
        let (counts, signature, peak_bytes, elapsed) = Default::default();
        HeadStart { start, bound, moves: None, counts, signature, peak_bytes, elapsed }
    }
}

pub(crate) struct Convoy<'a> {
    engine: &'a Engine,
    heuristic: &'a Additive,
    tables: SevenEight,
    kernel: VectorKernel<SevenEight>,
    mode: SearchMode,
}

/// A board in a convoy, and its sweep.
struct Member {
    /// Its place among the boards.
    number: usize,
    head: HeadStart,
    /// The moves so far, if the sweep is for the rest of a solution that is longer than a trail.
    moves: Vec<Move>,
    /// The work of the sweep that found them.
    last: Option<Counts>,
    iteration: Iteration,
    result: IterationResult,
}

impl<'a> Convoy<'a> {
    /// There is none without a vector kernel and the 7-8 tables.
    pub(in crate::search) fn new(
        engine: &'a Engine,
        heuristic: &'a Additive,
        kernel: Kernel,
        mode: SearchMode,
    ) -> Option<Convoy<'a>> {
        let (tables, kernel) = (SevenEight::new(heuristic)?, kernel.detect()?);
        Some(Convoy { engine, heuristic, tables, kernel, mode })
    }

    /// Searches `boards` that are solvable and not solved, and tells `leave` of each, by its place, as
    /// it leaves. If a table is damaged, it may be told of none.
    pub async fn run(
        &self,
        boards: &[Board],
        context: &TaskContext,
        mut leave: impl FnMut(usize, HeadStart),
    ) -> Result<(), Reason> {
        let memos = self.heuristic.evaluate_all(boards).into_iter().flatten();
        let starts = boards.iter().zip(memos).map(|(&board, memo)| Position { board, memo });
        let mut waiting = starts.enumerate();
        let mut room = Borrowed::take();
        let nodes = room.nodes();
        let (mut members, mut stacks) = (Vec::new(), Vec::new());
        for (part, board) in (0..MOST_STACKS).zip(&mut waiting) {
            stacks.push(Stack::new(part, MOST_STACKS));
            members.push(self.enter(board, nodes, &mut stacks[part]));
        }
        while !members.is_empty() {
            context.pause().await?;
            self.run_slices(&mut members, nodes, &mut stacks);
            for at in (0..members.len()).rev() {
                if self.goes_on(&mut members[at], nodes, &mut stacks[at]) {
                    continue;
                }
                let Member { number, head, .. } = members.swap_remove(at);
                let mut stack = stacks.swap_remove(at);
                leave(number, head);
                if let Some(board) = waiting.next() {
                    members.push(self.enter(board, nodes, &mut stack));
                    stacks.push(stack);
                }
            }
        }
        Ok(())
    }

    fn enter(
        &self,
        (number, start): (usize, Position),
        nodes: &mut Stacks,
        stack: &mut Stack,
    ) -> Member {
        let head = HeadStart::none(self.engine, start);
        let iteration = Iteration {
            automaton: self.engine.automaton().map(Arc::clone),
            first: openings(start.board, self.engine.goal),
            bound: head.bound,
            all: None,
            mode: self.mode,
            spent: 0,
        };
        self.begin_sweep(start, &iteration, nodes, stack);
        Member {
            number,
            head,
            moves: Vec::new(),
            last: None,
            iteration,
            result: IterationResult::default(),
        }
    }

    fn begin_sweep(
        &self,
        from: Position,
        iteration: &Iteration,
        nodes: &mut Stacks,
        stack: &mut Stack,
    ) {
        let Position { board, memo } = from;
        let state = self.heuristic.restore(board, memo);
        stack.clear();
        if let Some(root) = Node::root(state, (board.shape(), board.blank()), iteration) {
            stack.push(nodes, &root);
        }
    }

    /// Runs the kernel until some member needs seeing to.
    fn run_slices(&self, members: &mut [Member], nodes: &mut Stacks, stacks: &mut [Stack]) {
        let (began, wanted) = (Instant::now(), AtomicBool::new(false));
        let node_budget = NODES_PER_TURN / members.len() as u64;
        let (mut slices, tallies): (Vec<_>, Vec<_>) = members
            .iter_mut()
            .map(|Member { iteration, result, head, .. }| {
                (
                    TimeSlice::new(iteration, result.counts, node_budget, 0, &wanted),
                    (result, &mut head.elapsed),
                )
            })
            .unzip();
        (self.kernel)(&self.tables, nodes, stacks, &mut slices);
        let generated = slices.iter().map(|slice| slice.counts.generated as u32).sum::<u32>();
        let time = began.elapsed();
        for (slice, (result, elapsed)) in slices.iter().zip(tallies) {
            result.add(slice, size_of::<Node<[View; 2]>>());
            *elapsed += time * slice.counts.generated as u32 / generated.max(1);
        }
    }

    /// Begins a member's next sweep if its last has ended, and returns whether it stays.
    fn goes_on(&self, member: &mut Member, nodes: &mut Stacks, stack: &mut Stack) -> bool {
        let Member { head, moves, last, iteration, result, .. } = member;
        if let Some(cutoff) = result.cutoff(iteration) {
            stack.cut(nodes, cutoff);
        }
        if !stack.rows.is_empty() {
            // One that outgrows its part of the rows leaves, and does this sweep again alone.
            return stack.room(self.mode) > 0;
        }
        let result = std::mem::take(result);
        iteration.spent += result.counts.generated;
        head.peak_bytes = head.peak_bytes.max(result.peak_bytes);
        match result.prefixes.first() {
            Some(prefix) => {
                last.get_or_insert(result.counts);
                moves.extend(prefix.moves(iteration.bound));
                (iteration.first, iteration.bound) = (MoveSet::ALL, head.bound - moves.len() as u8);
            }
            None if moves.is_empty() && head.bound < LONGEST => {
                head.counts += result.counts;
                head.signature += result.counts.generated;
                (head.bound, iteration.bound) = (head.bound + 2, head.bound + 2);
            }
            None => return false,
        }
        if iteration.bound == 0 {
            head.counts += last.unwrap_or_default();
            head.moves = Some(std::mem::take(moves));
            return false;
        }
        self.begin_sweep(self.engine.after(head.start, moves), iteration, nodes, stack);
        !moves.is_empty() || iteration.spent < LONG_SEARCH
    }
}
