//! IDA* in the multi-tile metric on 4x4, on the classes that `pdb::multi` describes.
//!
//! A node is a *pair* of classes, one from the board's end and one from the goal's, with a number
//! of steps left to join them. Either end can take the next step, and the table can be read from
//! either, so each node grows the end that has the tighter bounds. Which that is depends on the
//! node alone. So the tree and its first solution are the same on any number of threads.

mod heuristic;
mod kernel;
mod pair;

use std::sync::Arc;

use self::{heuristic::MultiHeuristic, pair::ClassPair};
use super::Search;
use crate::{
    backend::{Backend, Cpu, CpuBackend, Iteration, Node, PathPrefix, SearchMode, Work},
    pdb::{
        AutomatonState,
        multi::{MultiTable, PortableShuffle, STEPS},
    },
    puzzle::{Board, Move, MoveSet, Puzzle},
    runtime::{Reason, TaskContext},
};

/// The most moves that any board needs (Norskog 2010).
const LONGEST: usize = 43;

pub(crate) struct MultiSearch<'a> {
    context: &'a TaskContext,
    heuristic: MultiHeuristic,
    backend: CpuBackend<ClassPair>,
    board: Board,
    goal: Board,
    /// The present board's root pairs, by whether the first move is in a column, and the last is.
    roots: [[ClassPair; 2]; 2],
    work: Work,
}

impl<'a> MultiSearch<'a> {
    pub fn new(
        puzzle: Puzzle<Board>,
        table: MultiTable,
        cpu: &Arc<Cpu>,
        context: &'a TaskContext,
    ) -> MultiSearch<'a> {
        let heuristic = MultiHeuristic::new(table);
        let (board, goal) = (puzzle.board(), puzzle.goal());
        let backend = cpu.with_kernel(kernel::for_processor(heuristic.clone(), cpu.kernel));
        let roots = ClassPair::roots(board, goal);
        MultiSearch { context, heuristic, backend, board, goal, roots, work: Work::default() }
    }

    /// The two root pairs for solutions of `steps` steps, each `None` if the table rules it out.
    fn roots(&self, steps: u8) -> [Option<ClassPair>; 2] {
        [0, 1].map(|first| {
            self.heuristic.evaluate(self.roots[first][first ^ usize::from(steps % 2)], steps)
        })
    }

    /// The prefix of the first path that joins the ends of one of `pairs` in `steps` steps. The
    /// prefix starts with that pair's index.
    async fn iterate(
        &mut self,
        pairs: [Option<ClassPair>; 2],
        steps: u8,
    ) -> Result<Option<PathPrefix>, Reason> {
        let numbered =
            (0..).map(|at| PathPrefix::default().then(0, Move::from_bits(at))).zip(pairs);
        let mut numbered = numbered.filter_map(|(prefix, pair)| Some((prefix, pair?)));
        if steps == 0 || pairs.iter().all(Option::is_none) {
            return Ok(numbered.find(|(_, pair)| pair.is_joined()).map(|(prefix, _)| prefix));
        }
        self.context.pause().await?;
        let automaton_state = AutomatonState::default();
        let node = |(prefix, state)| Node { state, prefix, automaton_state, left: steps };
        let roots: Vec<_> = numbered.map(node).collect();
        let (mode, spent) = (SearchMode::FirstSolution, self.work.counts.generated);
        let iteration = Iteration { bound: steps + 1, automaton: None, list: None, mode, spent };
        let result = self.backend.run(&roots, iteration, self.context).await;
        Ok(result.added_to(&mut self.work, self.context)?.prefixes.first().copied())
    }
}

impl Search for MultiSearch<'_> {
    fn play(&mut self, step: Move) {
        self.board = self.board.slide(step);
        self.roots = ClassPair::roots(self.board, self.goal);
    }

    async fn solution_of(
        &mut self,
        _: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, Reason> {
        assert!(length <= LONGEST, "no solution within {LONGEST} moves");
        let Some(mut steps) = (length as u8).checked_sub(1) else {
            return Ok((self.board == self.goal).then(Vec::new));
        };
        let mut pairs = self.roots(steps);
        let mut path = Vec::new();
        let mut starts_in_column = None;
        // A path prefix holds only 32 choices. A far smaller search finds the rest.
        while path.len() < length {
            let Some(prefix) = self.iterate(pairs, steps).await? else {
                assert!(path.is_empty(), "a prefix leads to the goal");
                return Ok(None);
            };
            let choices = prefix.moves(steps + 1);
            starts_in_column.get_or_insert(choices[0] as usize == 1);
            let mut pair = pairs[choices[0] as usize];
            path.extend(pair.filter(|_| path.is_empty()));
            for &choice in &choices[1..] {
                steps -= 1;
                let child = pair.map(|pair| pair.child::<PortableShuffle>(&STEPS, choice as u8));
                pair = child.and_then(|child| self.heuristic.evaluate(child, steps));
                path.push(pair.expect("the iteration went this way"));
            }
            pairs = [pair, None];
        }
        let moves = pair::moves_along(&path, starts_in_column == Some(true));
        assert_eq!(self.board.replay(&moves), Ok(self.goal), "a solution missed the goal");
        Ok(Some(moves))
    }

    fn estimate(&self) -> usize {
        let is_possible = |&steps: &u8| self.roots(steps).iter().any(Option::is_some);
        let steps = (0..LONGEST as u8).find(is_possible).filter(|_| self.board != self.goal);
        steps.map_or(0, |steps| usize::from(steps) + 1)
    }

    fn work(&self) -> Work {
        self.work
    }
}
