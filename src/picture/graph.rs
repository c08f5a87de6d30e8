//! The search graph, and the OPEN and CLOSED lists, that a trace of A* builds up step by step.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use super::{
    counted, end_captions,
    svg::{FAINT, INK, ORANGE},
    trace_title,
};
use crate::{
    api::{Fate, Step, Trace},
    puzzle::{Board, Move},
};

/// The order in which A* picks from OPEN: the least f, then the greatest g, then the newest.
type Priority = (u8, Reverse<u8>, Reverse<usize>);

pub(super) struct TraceNode {
    pub board: Board,
    pub g: u8,
    pub h: u8,
    /// The parent's number and the last move, on the shortest known path to this node.
    pub parent: Option<(usize, Move)>,
    /// The step at which A* took this node from OPEN, counted from 1.
    pub chosen: Option<usize>,
    pub on_solution: bool,
    /// When the node was last put into OPEN, counted from 1, or 0 if it never was.
    pushed: usize,
}

/// The boards that A* generated, numbered in the order in which they first appeared.
#[derive(Default)]
pub(super) struct TraceGraph {
    pub nodes: Vec<TraceNode>,
    /// Edges (from, to, move) that reached a known board but are not on its shortest path.
    pub repeats: Vec<(usize, usize, Move)>,
    pub open: BTreeMap<Priority, usize>,
    /// The numbers of the expanded nodes, earliest first.
    pub closed: Vec<usize>,
    pushes: usize,
    pub numbers: HashMap<Board, usize>,
}

impl TraceNode {
    pub fn costs(&self) -> String {
        format!("g={} h={} f={}", self.g, self.h, self.g + self.h)
    }

    pub fn heading(&self, number: usize) -> String {
        self.chosen.map_or(format!("#{number}, open"), |step| format!("#{number}, step {step}"))
    }

    /// The colour and the thickness of the node's outline, and of the edge from its parent.
    pub fn pen(&self) -> (&'static str, usize) {
        match (self.on_solution, self.chosen) {
            (true, _) => (ORANGE, 3),
            (false, Some(_)) => (INK, 1),
            (false, None) => (FAINT, 1),
        }
    }

    fn priority(&self) -> Priority {
        (self.g + self.h, Reverse(self.g), Reverse(self.pushed))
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
        trace.steps.iter().for_each(|step| graph.add(step));
        let mut on_path =
            trace.solution.as_ref().and_then(|_| graph.numbers.get(&trace.puzzle.goal()).copied());
        while let Some(node) = on_path.map(|number| &mut graph.nodes[number]) {
            node.on_solution = true;
            on_path = node.parent.map(|(parent, _)| parent);
        }
        graph
    }

    /// Adds the expanded board and the children of `step`, and updates OPEN and CLOSED.
    pub fn add(&mut self, step: &Step) {
        let chosen = self.insert(step.board, step.g, step.h);
        self.open.remove(&self.nodes[chosen].priority());
        self.closed.push(chosen);
        self.nodes[chosen].chosen = Some(self.closed.len());
        for child in &step.children {
            let number = self.insert(child.board, step.g + 1, child.h);
            let mut edge = Some((chosen, child.step));
            if matches!(child.fate, Fate::New | Fate::Shorter) {
                let node = &mut self.nodes[number];
                self.open.remove(&node.priority());
                self.pushes += 1;
                (node.g, node.pushed) = (step.g + 1, self.pushes);
                self.open.insert(node.priority(), number);
                std::mem::swap(&mut node.parent, &mut edge);
            }
            self.repeats.extend(edge.map(|(from, step)| (from, number, step)));
        }
    }

    fn insert(&mut self, board: Board, g: u8, h: u8) -> usize {
        *self.numbers.entry(board).or_insert_with(|| {
            let node = TraceNode {
                board,
                g,
                h,
                parent: None,
                chosen: None,
                on_solution: false,
                pushed: 0,
            };
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }
}
