//! Iterative-deepening A* (Korf 1985) in single moves, on any heuristic.
//!
//! This file turns "is there a solution of this length?" into iterations for a [`Backend`]. The loop
//! that raises the length is `solver::deepen`.

use std::sync::{Arc, OnceLock};

use super::{Forecast, Search};
use crate::{
    backend::{
        Backend, CpuBackend, Iteration, IterationResult, Node, PathPrefix, SearchMode, Work,
    },
    heuristic::Incremental,
    pdb::{Automaton, AutomatonState},
    puzzle::{Board, Grid, Move, MoveSet, Puzzle},
    runtime::{Reason, TaskContext},
};

/// The highest bound. No board of 16 cells reaches it unless a table is damaged: 8x2 needs 140.
pub(super) const LONGEST: usize = 200;
/// A search of fewer nodes than this is too small to forecast its cost by.
const FORECAST_NODES: u64 = 1 << 22;

/// Reads the first optimal solution off a heuristic, in a state for which the heuristic is exact.
type ReadSolution<H> = fn(&H, &<H as Incremental>::State) -> Option<Vec<Move>>;

/// What IDA* needs for one goal, whatever the board.
pub(crate) struct Space<H: Incremental, B = CpuBackend<<H as Incremental>::State>> {
    pub heuristic: Arc<H>,
    pub backend: B,
    pub read_solution: ReadSolution<H>,
    /// The duplicate-move automaton that came with the heuristic's tables, if any did.
    automaton: Option<Arc<Automaton>>,
    /// The automaton that only refuses to undo a move, once it has been needed.
    plain_automaton: OnceLock<Arc<Automaton>>,
}

impl<H: Incremental, B> Space<H, B> {
    pub fn new(heuristic: Arc<H>, backend: B, automaton: Option<Arc<Automaton>>) -> Self {
        let plain_automaton = OnceLock::new();
        Space { heuristic, backend, read_solution: |_, _| None, automaton, plain_automaton }
    }

    /// Whether the automaton keeps a search of `board` from trying the legal `moves`.
    pub fn prunes(&self, board: Board, moves: &[Move]) -> bool {
        self.automaton.as_ref().is_some_and(|automaton| {
            let follow = |state: AutomatonState, &step| {
                state.moves().contains(step).then(|| automaton.next(state, step))
            };
            moves.iter().try_fold(automaton.start(board.shape(), board.blank()), follow).is_none()
        })
    }
}

pub(crate) struct Ida<'a, H: Incremental, B = CpuBackend<<H as Incremental>::State>> {
    space: Arc<Space<H, B>>,
    context: &'a TaskContext,
    /// The puzzle whose goal is sought. The search may have moved on from its board.
    puzzle: &'a Puzzle,
    /// The board that the search is at. `state` is the heuristic's state for it.
    board: Grid,
    state: H::State,
    /// The cell that the blank must end in, unless a partial goal leaves that open.
    pub blank_home: Option<usize>,
    pub mode: SearchMode,
    /// No iteration is begun once those that found nothing have generated this many nodes.
    pub allowance: u64,
    pub work: Work,
    /// The nodes that had been generated before each of the last two iterations, the earlier first.
    generated_before: [u64; 2],
}

impl<'a, H: Incremental, B: Backend<H::State>> Ida<'a, H, B> {
    /// A search for the goal of `puzzle`, from a `board` that has this `state`.
    pub fn new(
        space: Arc<Space<H, B>>,
        puzzle: &'a Puzzle,
        (board, state): (Grid, H::State),
        context: &'a TaskContext,
    ) -> Self {
        let whole_goal = || Some(puzzle.completed_goal().blank());
        Ida {
            space,
            context,
            puzzle,
            board,
            state,
            blank_home: puzzle.partial().map_or_else(whole_goal, |goal| goal.home(0)),
            mode: SearchMode::FirstSolution,
            allowance: u64::MAX,
            work: Work::default(),
            generated_before: [0; 2],
        }
    }

    /// How many solutions of `length` moves the board has, and the first `most` of them.
    pub async fn all_solutions(
        &mut self,
        length: usize,
        most: usize,
    ) -> Result<(u64, Vec<Vec<Move>>), Reason> {
        let (mut count, mut solutions) = (None, Vec::new());
        // Solution prefixes that have yet to be completed, the alphabetically first on top.
        let mut beginnings = vec![Vec::new()];
        while let Some(moves) =
            beginnings.pop().filter(|_| count.is_none() || solutions.len() < most)
        {
            let left = (length - moves.len()) as u8;
            if left == 0 {
                solutions.push(self.replayed(moves));
                count.get_or_insert(1);
                continue;
            }
            let result =
                self.iterate(&moves, MoveSet::ALL, left, Some(most - solutions.len())).await?;
            count.get_or_insert(result.solutions);
            let longer = |prefix: &PathPrefix| [&moves[..], &prefix.moves(left)].concat();
            beginnings.extend(result.prefixes.iter().rev().map(longer));
        }
        solutions.truncate(most);
        Ok((count.unwrap_or_default(), solutions))
    }

    /// Runs one iteration from the board after `moves`, starting only with the moves in `first`.
    /// With `list`, it counts every solution and keeps that many.
    async fn iterate(
        &mut self,
        moves: &[Move],
        first: MoveSet,
        bound: u8,
        list: Option<usize>,
    ) -> Result<IterationResult, Reason> {
        self.context.pause().await?;
        let (space, shape) = (&*self.space, self.board.shape());
        let (mut state, mut blank) = (self.state, self.board.blank());
        for &step in moves {
            space.heuristic.advance(&mut state, step);
            blank = shape.neighbour(blank, step).expect("the moves are legal");
        }
        // The full automaton prunes paths as short as those it keeps, so it would miss solutions.
        let automaton = match &space.automaton {
            Some(automaton) if list.is_none() => automaton,
            _ => space.plain_automaton.get_or_init(|| Arc::new(Automaton::new(shape, 2))),
        };
        let automaton_state = automaton.start(shape, blank).restricted(first);
        if automaton_state.moves().iter().next().is_none() {
            return Ok(IterationResult::default());
        }
        let root = Node { state, prefix: PathPrefix::default(), automaton_state, left: bound };
        let (automaton, spent) = (Some(automaton.clone()), self.work.counts.generated);
        let iteration = Iteration { bound, automaton, list, mode: self.mode, spent };
        let result = space.backend.run(&[root], iteration, self.context).await;
        result.added_to(&mut self.work, self.context)
    }

    /// Returns `moves`, after checking that they take the present board to the goal.
    ///
    /// # Panics
    ///
    /// If the moves miss the goal, which only a damaged table or a bug in the search can cause.
    fn replayed(&self, moves: Vec<Move>) -> Vec<Move> {
        let end = self.board.replay(&moves);
        assert!(end.is_ok_and(|end| self.puzzle.is_goal(&end)), "a solution missed the goal");
        moves
    }
}

impl<H: Incremental, B: Backend<H::State>> Search for Ida<'_, H, B> {
    fn estimate(&self) -> usize {
        self.space.heuristic.estimate(&self.state).into()
    }

    /// Known if the blank has a home, since each move takes it to the other colour of a chessboard.
    fn parity(&self) -> Option<usize> {
        self.blank_home.map(|home| self.board.shape().distance(self.board.blank(), home) % 2)
    }

    fn play(&mut self, step: Move) {
        self.board.slide(step);
        self.space.heuristic.advance(&mut self.state, step);
    }

    async fn solution_of(
        &mut self,
        first: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, Reason> {
        if length == 0 || self.estimate() > length {
            return Ok(self.puzzle.is_goal(&self.board).then(Vec::new));
        } else if let Some(moves) = (self.space.read_solution)(&self.space.heuristic, &self.state) {
            self.context.pause().await?;
            return Ok(Some(self.replayed(moves)));
        } else if self.work.signature >= self.allowance || length > LONGEST {
            assert!(length <= LONGEST || self.puzzle.packed().is_err(), "a table is damaged");
            return Err(Reason::Effort);
        }
        self.generated_before = [self.generated_before[1], self.work.counts.generated];
        let result = self.iterate(&[], first, length as u8, None).await?;
        let Some(prefix) = result.prefixes.first() else { return Ok(None) };
        let mut moves = prefix.moves(length as u8);
        // A prefix holds only 32 moves. A far smaller search finds the rest, and is not counted.
        let counts = self.work.counts;
        while moves.len() < length {
            let left = (length - moves.len()) as u8;
            let result = self.iterate(&moves, MoveSet::ALL, left, None).await?;
            moves.extend(result.prefixes.first().expect("a prefix leads to the goal").moves(left));
        }
        self.work.counts = counts;
        Ok(Some(self.replayed(moves)))
    }

    /// Extrapolates the growth of the last two iterations.
    fn forecast(&self, from: usize, last: usize) -> Option<Forecast> {
        let ([earlier, _], nodes) = (self.generated_before, self.work.counts.generated);
        let step = if self.parity().is_some() { 2 } else { 1 };
        let growth = (nodes as f64 / earlier.max(1) as f64).sqrt();
        let iterations = (last + step).saturating_sub(from) / step;
        let in_all = nodes as f64 * (growth.powi(iterations as i32) - 1.0);
        let next = (nodes as f64 * (growth - 1.0)) as u64;
        (nodes >= FORECAST_NODES).then_some(Forecast::Nodes { next, in_all })
    }

    fn work(&self) -> Work {
        self.work
    }
}
