//! Rebuilds A*'s OPEN and CLOSED lists after each step of a trace.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::Serialize;

use super::graph::TraceGraph;
use crate::{
    api::{Fate, Step},
    puzzle::Board,
};

/// The order in which A* picks from OPEN: the least f, then the greatest g, then the newest.
type Priority = (u8, Reverse<u8>, Reverse<usize>);

#[derive(Default)]
pub(super) struct AStarLists {
    graph: TraceGraph,
    open: BTreeMap<Priority, usize>,
    /// The key in `open` of each node that is in OPEN, by node number.
    priorities: BTreeMap<usize, Priority>,
    closed: Vec<usize>,
    pushes: usize,
}

/// A node as OPEN and CLOSED list it, with its costs along one path.
#[derive(Clone, Copy, Serialize)]
pub(super) struct ListEntry {
    pub node: usize,
    pub board: Board,
    pub g: u8,
    pub h: u8,
    pub f: u8,
}

impl AStarLists {
    pub fn apply(&mut self, step: &Step) {
        self.graph.add(self.closed.len() + 1, step);
        let chosen = self.graph.number(step.board);
        self.priorities.remove(&chosen).map(|priority| self.open.remove(&priority));
        self.closed.push(chosen);
        for child in step.children.iter().filter(|it| matches!(it.fate, Fate::New | Fate::Shorter))
        {
            self.pushes += 1;
            let ListEntry { node, g, f, .. } = self.entry(child.board, step.g + 1);
            let priority = (f, Reverse(g), Reverse(self.pushes));
            self.priorities.insert(node, priority).map(|stale| self.open.remove(&stale));
            self.open.insert(priority, node);
        }
    }

    /// The entry of a board that has been generated, for a path of `g` moves.
    pub fn entry(&self, board: Board, g: u8) -> ListEntry {
        let node = self.graph.number(board);
        let h = self.graph.nodes[node].h;
        ListEntry { node, board, g, h, f: g + h }
    }

    /// The OPEN list, starting with the node that A* will expand next.
    pub fn open(&self) -> impl ExactSizeIterator<Item = ListEntry> {
        self.open.values().map(|&node| self.shortest(node))
    }

    /// The CLOSED list, starting with the most recently expanded node.
    pub fn closed(&self) -> impl ExactSizeIterator<Item = ListEntry> {
        self.closed.iter().rev().map(|&node| self.shortest(node))
    }

    fn shortest(&self, node: usize) -> ListEntry {
        self.entry(self.graph.nodes[node].board, self.graph.nodes[node].g)
    }
}
