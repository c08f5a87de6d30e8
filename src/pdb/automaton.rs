//! The automaton that keeps IDA* from taking two paths to one board (Taylor and Korf 1993).
//!
//! From each cell of the blank, list the strings of moves by length and then alphabetically, and
//! forbid any that reaches a board already seen. A path that holds a forbidden string has a shorter
//! or alphabetically earlier twin, so the alphabetically first optimal solution is never lost.
//! Other optimal solutions are, so counting them needs depth 2, which only forbids undoing a move.

use std::collections::{HashMap, HashSet};

use bytemuck::{Pod, Zeroable};

use crate::puzzle::{Board, Move, MoveSet, Shape};

/// A state's number, above four bits that hold the moves that it allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Handle(pub u32);

impl Handle {
    #[inline]
    pub fn moves(self) -> MoveSet {
        MoveSet(self.0 as u8 & 15)
    }

    /// The same state, allowing only those of its moves that are in `moves`.
    pub fn restricted(self, moves: MoveSet) -> Handle {
        Handle(self.0 & (!15 | u32::from(moves.0)))
    }

    #[inline]
    fn state(self) -> usize {
        self.0 as usize >> 4
    }
}

pub(crate) struct Automaton {
    /// The start state of each of 16 cells, and then four successors for each state.
    handles: Vec<Handle>,
}

/// The states that stand for the start handles.
const START_STATES: usize = 4;
const FORBIDDEN: u32 = u32::MAX;

/// An allowed string of moves from some cell.
struct Trail {
    next: [u32; 4],
    /// The string less its first move.
    suffix: u32,
    /// Whether a forbidden string, which holds no shorter one, starts with this.
    matters: bool,
}

impl Automaton {
    /// The automaton that forbids strings of up to `depth` moves.
    pub fn new(shape: Shape, depth: usize) -> Automaton {
        let edges = compile(&list_trails(shape, depth), shape.cells());
        let classes = merge_equals(&edges);
        let handle = |state: u32| {
            let Some(edges) = edges.get(state as usize) else { return Handle(0) };
            let moves: MoveSet =
                Move::ALL.into_iter().filter(|&m| edges[m as usize] != FORBIDDEN).collect();
            Handle((classes[state as usize] + START_STATES as u32) << 4 | u32::from(moves.0))
        };
        let mut handles: Vec<Handle> = (0..shape.cells() as u32).map(handle).collect();
        handles.resize(4 * START_STATES, Handle(0));
        for (edges, &class) in edges.iter().zip(&classes) {
            if handles.len() == 4 * (class as usize + START_STATES) {
                handles.extend(edges.map(handle));
            }
        }
        Automaton { handles }
    }

    /// The inverse of [`Automaton::to_bytes`], if every handle names a state.
    pub fn from_bytes(bytes: &[u8]) -> Option<Automaton> {
        let words = bytes.as_chunks().0.iter();
        let handles: Vec<Handle> = words.map(|&word| Handle(u32::from_le_bytes(word))).collect();
        let states = handles.len() / 4;
        let whole =
            (START_STATES..1 << 19).contains(&states) && handles.iter().all(|h| h.state() < states);
        whole.then_some(Automaton { handles })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.handles.iter().flat_map(|handle| handle.0.to_le_bytes()).collect()
    }

    pub fn bytes(&self) -> usize {
        self.handles.capacity() * size_of::<Handle>()
    }

    pub fn start(&self, blank: usize) -> Handle {
        self.handles[blank]
    }

    #[inline]
    pub fn next(&self, handle: Handle, step: Move) -> Handle {
        self.handles[4 * handle.state() + step as usize]
    }

    /// The successor of state `s` by move `m` is at `4s + m`.
    #[cfg(target_arch = "x86_64")]
    pub fn handles(&self) -> &[Handle] {
        &self.handles
    }
}

/// Every allowed string shorter than `depth`, by length. The first are each cell's empty string.
fn list_trails(shape: Shape, depth: usize) -> Vec<Trail> {
    let cells = shape.cells();
    let trail = |suffix| Trail { next: [FORBIDDEN; 4], suffix, matters: false };
    let mut trails: Vec<Trail> = (0..cells).map(|_| trail(FORBIDDEN)).collect();
    let start = |blank| Board::from_fn(shape, |cell| ((cell + cells - blank) % cells) as u8);
    let mut layer: Vec<(usize, Board)> = (0..cells).map(|blank| (blank, start(blank))).collect();
    let mut older = HashSet::new();
    let mut first = 0;
    for _ in 0..depth {
        // A board seen before is one layer back or in the new layer, since the graph is bipartite.
        let mut seen = std::mem::replace(
            &mut older,
            layer.iter().map(|&(origin, board)| (origin as u8, board.packed())).collect(),
        );
        let mut next_layer = Vec::new();
        for (index, &(origin, board)) in (first..).zip(&layer) {
            for step in board.moves().iter() {
                let after = board.slide(step);
                let suffix = match trails.get(trails[index].suffix as usize) {
                    Some(suffix) => suffix.next[step as usize],
                    None => after.blank() as u32,
                };
                if suffix == FORBIDDEN {
                    continue;
                }
                if seen.insert((origin as u8, after.packed())) {
                    trails[index].next[step as usize] = trails.len() as u32;
                    trails.push(trail(suffix));
                    next_layer.push((origin, after));
                } else {
                    trails[index].matters = true;
                }
            }
        }
        first += layer.len();
        layer = next_layer;
    }
    for index in (0..trails.len()).rev() {
        let leads_on = |&next: &u32| trails.get(next as usize).is_some_and(|next| next.matters);
        trails[index].matters |= index < cells || trails[index].next.iter().any(leads_on);
    }
    trails
}

/// Aho-Corasick: the state after any path is its longest suffix that matters.
fn compile(trails: &[Trail], cells: usize) -> Vec<[u32; 4]> {
    let mut states: Vec<u32> = Vec::with_capacity(trails.len());
    let mut count = 0;
    for trail in trails {
        states.push(if trail.matters { count } else { states[trail.suffix as usize] });
        count += u32::from(trail.matters);
    }
    debug_assert!(states[..cells].iter().copied().eq(0..cells as u32));
    let state = |next: u32| states.get(next as usize).copied().unwrap_or(FORBIDDEN);
    trails.iter().filter(|trail| trail.matters).map(|trail| trail.next.map(state)).collect()
}

/// Moore's algorithm: numbers the classes of states that allow the same strings.
fn merge_equals(edges: &[[u32; 4]]) -> Vec<u32> {
    let mut classes = vec![0; edges.len()];
    loop {
        let mut numbers = HashMap::new();
        let refine = |edges: &[u32; 4]| {
            let signature =
                edges.map(|next| classes.get(next as usize).copied().unwrap_or(FORBIDDEN));
            let fresh = numbers.len() as u32;
            *numbers.entry(signature).or_insert(fresh)
        };
        let refined: Vec<u32> = edges.iter().map(refine).collect();
        if refined == classes {
            return classes;
        }
        classes = refined;
    }
}
