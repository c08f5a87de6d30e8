//! A heuristic for one goal, with the searches that run on it, behind one interface.

use std::sync::{Arc, Weak};

use super::{
    AStar, Kernel, Position, SearchMode, astar,
    ida::{self, AnyIteration, Convoy, DepthFirstIteration, Iteration, KernelFn, Node, Space},
};
use crate::{
    heuristic::{Additive, Classic, Estimator, Heuristic, Memo, Splits},
    pdb::Automaton,
    puzzle::{Board, Move, Shape},
    runtime::Lease,
};

#[derive(Clone)]
pub(crate) struct Engine {
    pub goal: Board,
    parts: Arc<Parts>,
}

struct Parts {
    searches: Box<dyn Searches>,
    /// What it has on tables.
    tabled: Option<(Arc<Additive>, Arc<Automaton>, Kernel)>,
}

/// Everything that is compiled once for each kind of heuristic.
trait Searches: Send + Sync {
    fn evaluate(&self, board: Board) -> Option<Memo>;
    fn after(&self, start: Position, moves: &[Move]) -> Position;
    fn sweep(&self, start: Position, iteration: Iteration) -> Arc<dyn AnyIteration>;
    fn astar(&self, start: Position, goal: Board, mode: SearchMode, lease: Lease)
    -> Box<dyn AStar>;
}

struct Compiled<H: Estimator> {
    heuristic: Arc<H>,
    kernel: KernelFn<H::State>,
    /// Whether it is on the tables of a tiny shape.
    is_tiny: bool,
}

impl Engine {
    pub fn additive(
        goal: Board,
        splits: Arc<Splits>,
        automaton: Arc<Automaton>,
        kernel: Kernel,
    ) -> Engine {
        let heuristic = Arc::new(Additive::new(splits, goal));
        let tabled = Some((heuristic.clone(), automaton, kernel));
        let (kernel, is_tiny) = (kernel.on(heuristic.clone()), goal.shape().is_tiny());
        let searches = Box::new(Compiled { heuristic, kernel, is_tiny });
        Engine { goal, parts: Arc::new(Parts { searches, tabled }) }
    }

    pub fn classic(goal: Board, heuristic: Heuristic) -> Engine {
        let heuristic = Arc::new(Classic::new(heuristic, goal));
        let kernel = ida::portable(heuristic.clone());
        let searches = Box::new(Compiled { heuristic, kernel, is_tiny: false });
        Engine { goal, parts: Arc::new(Parts { searches, tabled: None }) }
    }

    /// Looks a board up from nothing, or gives `None` if a table is damaged.
    pub fn position(&self, board: Board) -> Option<Position> {
        Some(Position { board, memo: self.parts.searches.evaluate(board)? })
    }

    /// A way to search several boards at once, if its kernel and tables have one.
    pub fn convoy(&self, mode: SearchMode) -> Option<Convoy<'_>> {
        let (heuristic, _, kernel) = self.parts.tabled.as_ref()?;
        Convoy::new(self, heuristic, *kernel, mode)
    }

    /// What tells its tables from any others, even from the same ones loaded again.
    pub fn tables(&self) -> Weak<Splits> {
        self.parts.tabled.as_ref().map(|(it, ..)| Arc::downgrade(&it.splits)).unwrap_or_default()
    }

    /// An A* search, which takes its memory from `lease`.
    pub fn astar(&self, start: Position, mode: SearchMode, lease: Lease) -> Box<dyn AStar> {
        self.parts.searches.astar(start, self.goal, mode, lease)
    }

    /// The least length from `bound` up that a solution of `board` could have: every move takes
    /// the blank to the other colour of the chessboard.
    pub fn with_parity(&self, board: Board, bound: u8) -> u8 {
        let parity = board.shape().distance(board.blank(), self.goal.blank()) as u8;
        bound.saturating_add((bound ^ parity) & 1)
    }
}

impl Space for Engine {
    type Position = Position;

    fn shape(&self) -> Shape {
        self.goal.shape()
    }

    fn automaton(&self) -> Option<&Arc<Automaton>> {
        self.parts.tabled.as_ref().map(|(_, automaton, _)| automaton)
    }

    fn estimate(&self, position: Position) -> u8 {
        position.estimate()
    }

    fn is_goal(&self, position: Position) -> bool {
        position.board == self.goal
    }

    fn after(&self, start: Position, moves: &[Move]) -> Position {
        self.parts.searches.after(start, moves)
    }

    fn replayed(&self, start: Position, moves: Vec<Move>) -> Vec<Move> {
        assert_eq!(start.board.replay(&moves), Ok(self.goal), "a solution missed the goal");
        moves
    }

    fn sweep(&self, start: Position, iteration: Iteration) -> Arc<dyn AnyIteration> {
        self.parts.searches.sweep(start, iteration)
    }
}

impl<H: Estimator> Searches for Compiled<H> {
    fn evaluate(&self, board: Board) -> Option<Memo> {
        self.heuristic.evaluate(board)
    }

    fn after(&self, Position { mut board, memo }: Position, moves: &[Move]) -> Position {
        let mut state = self.heuristic.restore(board, memo);
        for &step in moves {
            board = board.slide(step);
            self.heuristic.advance(&mut state, step);
        }
        Position { board, memo: self.heuristic.memo(&state) }
    }

    fn sweep(&self, start: Position, iteration: Iteration) -> Arc<dyn AnyIteration> {
        let state = self.heuristic.restore(start.board, start.memo);
        let start = (start.board.shape(), start.board.blank());
        // The textbook counts every child of a node, and all solutions may be too many for a turn.
        if self.is_tiny && iteration.mode.is_batched() && iteration.all.is_none() {
            let root = Node::root(state, start, &iteration);
            return Arc::new(DepthFirstIteration::new(&*self.heuristic, root, &iteration));
        }
        Arc::new(ida::SharedIteration::new(self.kernel.clone(), start, state, iteration))
    }

    fn astar(
        &self,
        start: Position,
        goal: Board,
        mode: SearchMode,
        lease: Lease,
    ) -> Box<dyn AStar> {
        Box::new(astar::Search::new(self.heuristic.clone(), start, goal, mode, lease))
    }
}
