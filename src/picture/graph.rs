//! The graph that a trace builds up, step by step.

use std::collections::HashMap;

use super::{counted, ends, guided};
use crate::{
    api::{Fate, Step, Trace},
    puzzle::{Board, Move},
    text::{Notation, Spelling},
};

/// How the nodes of a search graph are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Nodes {
    /// Each with its board.
    Boards,
    /// Each as its number and its g + h, so that a hundred or two fit a page.
    Small,
}

impl Nodes {
    /// How a spelling has moves written, and nodes drawn.
    pub fn of(spelling: Spelling) -> (Notation, Nodes) {
        (spelling.notation, if spelling.compact { Nodes::Small } else { Nodes::Boards })
    }
}

pub(super) struct Node {
    pub board: Board,
    pub g: u8,
    pub h: u8,
    /// The node and the move of the shortest path known to it.
    pub parent: Option<(usize, Move)>,
    /// The step at which it was chosen, from 1.
    pub chosen: Option<usize>,
    pub on_solution: bool,
}

/// Nodes are numbered in the order in which they were first generated.
#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    /// Moves that reached a known board, and are not on its shortest path.
    pub repeats: Vec<(usize, usize, Move)>,
    numbers: HashMap<Board, usize>,
}

impl Node {
    pub fn costs(&self) -> String {
        format!("g={} h={} f={}", self.g, self.h, self.g + self.h)
    }

    pub fn heading(&self, number: usize) -> String {
        self.chosen.map_or(format!("#{number}, open"), |step| format!("#{number}, step {step}"))
    }
}

/// What a picture of a trace is headed with: the search and its outcome, the start and the goal.
pub(super) fn headings(trace: &Trace) -> [String; 3] {
    let outcome = trace.solution.as_ref().map_or("stopped short of the goal".into(), |moves| {
        format!("a solution of {}", counted(moves.len(), "move"))
    });
    let ([from, to], steps) = (ends(&trace.puzzle.into()), counted(trace.steps.len(), "step"));
    [format!("{}, after {steps}: {outcome}", guided(trace.heuristic)), from, to]
}

impl Graph {
    pub fn of(trace: &Trace) -> Graph {
        let mut graph = Graph::default();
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

    /// The number of a board that is in the graph.
    pub fn number(&self, board: Board) -> usize {
        self.numbers[&board]
    }

    /// Takes in step number `count`.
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
            self.nodes.push(Node { board, g, h, parent: None, chosen: None, on_solution: false });
            self.nodes.len() - 1
        })
    }
}
