//! The search graph that a trace of A* builds up, step by step.

use std::collections::HashMap;

use super::{counted, end_captions, trace_title};
use crate::{
    api::{Fate, Step, Trace},
    puzzle::{Board, Move},
    text::Spelling,
};

/// How the nodes of a search graph are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NodeStyle {
    /// Each node shows its board.
    Boards,
    /// Each node shows only its number and g + h, so that 100 to 200 nodes fit on a page.
    Small,
}

impl NodeStyle {
    /// The node style that `spelling` asks for: small if it is compact.
    pub fn of(spelling: Spelling) -> NodeStyle {
        if spelling.compact { NodeStyle::Small } else { NodeStyle::Boards }
    }
}

pub(super) struct TraceNode {
    pub board: Board,
    pub g: u8,
    pub h: u8,
    /// The parent's number and the last move, on the shortest known path to this node.
    pub parent: Option<(usize, Move)>,
    /// The step at which A* took this node from OPEN, counted from 1.
    pub chosen: Option<usize>,
    pub on_solution: bool,
}

/// The boards that A* generated, numbered in the order in which they first appeared.
#[derive(Default)]
pub(super) struct TraceGraph {
    pub nodes: Vec<TraceNode>,
    /// Edges (from, to, move) that reached a known board but are not on its shortest path.
    pub repeats: Vec<(usize, usize, Move)>,
    numbers: HashMap<Board, usize>,
}

impl TraceNode {
    pub fn costs(&self) -> String {
        format!("g={} h={} f={}", self.g, self.h, self.g + self.h)
    }

    pub fn heading(&self, number: usize) -> String {
        self.chosen.map_or(format!("#{number}, open"), |step| format!("#{number}, step {step}"))
    }
}

/// The three heading lines of a trace's picture: the search and its outcome, the start, the goal.
pub(super) fn headings(trace: &Trace) -> [String; 3] {
    let outcome = trace.solution.as_ref().map_or("stopped short of the goal".into(), |moves| {
        format!("a solution of {}", counted(moves.len(), "move"))
    });
    let [from, to] = end_captions(&trace.puzzle.into());
    let steps = counted(trace.steps.len(), "step");
    [format!("{}, after {steps}: {outcome}", trace_title(trace.heuristic)), from, to]
}

impl TraceGraph {
    pub fn of(trace: &Trace) -> TraceGraph {
        let mut graph = TraceGraph::default();
        for (count, step) in (1..).zip(&trace.steps) {
            graph.add(count, step);
        }
        let mut on_path =
            trace.solution.as_ref().and_then(|_| graph.numbers.get(&trace.puzzle.goal()).copied());
        while let Some(node) = on_path.map(|number| &mut graph.nodes[number]) {
            node.on_solution = true;
            on_path = node.parent.map(|(parent, _)| parent);
        }
        graph
    }

    /// The node number of `board`, which must be in the graph.
    pub fn number(&self, board: Board) -> usize {
        self.numbers[&board]
    }

    /// Adds the expanded board and the children of `step`, which is step number `count`.
    pub fn add(&mut self, count: usize, step: &Step) {
        let chosen = self.insert(step.board, step.g, step.h);
        self.nodes[chosen].chosen = Some(count);
        for child in &step.children {
            let number = self.insert(child.board, step.g + 1, child.h);
            let mut edge = Some((chosen, child.step));
            if matches!(child.fate, Fate::New | Fate::Shorter) {
                self.nodes[number].g = step.g + 1;
                std::mem::swap(&mut self.nodes[number].parent, &mut edge);
            }
            self.repeats.extend(edge.map(|(from, step)| (from, number, step)));
        }
    }

    fn insert(&mut self, board: Board, g: u8, h: u8) -> usize {
        *self.numbers.entry(board).or_insert_with(|| {
            let node = TraceNode { board, g, h, parent: None, chosen: None, on_solution: false };
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }
}
