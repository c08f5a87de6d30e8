//! OPEN and CLOSED after each step of a trace.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::Serialize;

use super::graph::Graph;
use crate::{
    api::{Fate, Step},
    puzzle::Board,
};

/// What A* chooses by: the least f, then the greatest g, then the newest.
type Priority = (u8, Reverse<u8>, Reverse<usize>);

#[derive(Default)]
pub(super) struct Lists {
    graph: Graph,
    open: BTreeMap<Priority, usize>,
    /// That of each node in OPEN.
    priorities: BTreeMap<usize, Priority>,
    closed: Vec<usize>,
    pushes: usize,
}

/// A node, with the length of one path to it.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Entry {
    pub node: usize,
    pub board: Board,
    pub g: u8,
    pub h: u8,
    pub f: u8,
}

impl Lists {
    pub fn take(&mut self, step: &Step) {
        self.graph.add(self.closed.len() + 1, step);
        let chosen = self.graph.number(step.board);
        self.priorities.remove(&chosen).map(|priority| self.open.remove(&priority));
        self.closed.push(chosen);
        for child in step.children.iter().filter(|it| matches!(it.fate, Fate::New | Fate::Shorter))
        {
            self.pushes += 1;
            let Entry { node, g, f, .. } = self.entry(child.board, step.g + 1);
            let priority = (f, Reverse(g), Reverse(self.pushes));
            self.priorities.insert(node, priority).map(|stale| self.open.remove(&stale));
            self.open.insert(priority, node);
        }
    }

    /// The entry of a board that has been generated, for a path of `g` moves.
    pub fn entry(&self, board: Board, g: u8) -> Entry {
        let node = self.graph.number(board);
        let h = self.graph.nodes[node].h;
        Entry { node, board, g, h, f: g + h }
    }

    /// The next to be chosen comes first.
    pub fn open(&self) -> impl ExactSizeIterator<Item = Entry> {
        self.open.values().map(|&node| self.shortest(node))
    }

    /// The latest comes first.
    pub fn closed(&self) -> impl ExactSizeIterator<Item = Entry> {
        self.closed.iter().rev().map(|&node| self.shortest(node))
    }

    fn shortest(&self, node: usize) -> Entry {
        self.entry(self.graph.nodes[node].board, self.graph.nodes[node].g)
    }
}
