//! The automaton that keeps IDA* from taking two paths to one board (Taylor and Korf 1993).
//!
//! From each cell of the blank, list the move strings by length and then alphabetically, and forbid
//! any that reaches a board already seen. A path with a forbidden substring has a shorter or
//! alphabetically earlier equivalent, so the alphabetically first optimal solution is never pruned.
//! Other optimal solutions are, so counting them needs depth 2, which only forbids undoing a move.

use std::collections::{HashMap, HashSet};

use bytemuck::{Pod, Zeroable};

use crate::puzzle::{Move, MoveSet, Shape, Symmetry};

/// An automaton state: its number, shifted above four bits that hold the moves it allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct AutomatonState(pub u32);

impl AutomatonState {
    #[inline]
    pub fn moves(self) -> MoveSet {
        MoveSet(self.0 as u8 & 15)
    }

    /// This state, with its allowed moves limited to `moves`.
    pub fn restricted(self, moves: MoveSet) -> AutomatonState {
        AutomatonState(self.0 & (!15 | u32::from(moves.0)))
    }

    #[inline]
    fn number(self) -> usize {
        self.0 as usize >> 4
    }
}

/// A move-pruning automaton. The vector kernel relies on it allowing only legal moves.
pub(crate) struct Automaton {
    shape: Shape,
    /// Each cell's start state, padded to a whole number of states, then four successors per state.
    table: Vec<AutomatonState>,
}

/// The limit on automaton states: the vector kernel stores a state's number in 19 bits.
const MOST_STATES: usize = 1 << 19;
const FORBIDDEN: u32 = u32::MAX;

/// A node in the trie of allowed move strings that start from one cell of the blank.
struct MoveString {
    next: [u32; 4],
    /// The index of this string without its first move.
    suffix: u32,
    /// Whether this string needs a state: it is empty, or a prefix of a minimal forbidden string.
    needs_state: bool,
}

/// How many state numbers are reserved so that the start states fit at the front of the table.
fn start_states(shape: Shape) -> usize {
    shape.cells().div_ceil(4).max(4)
}

impl Automaton {
    /// Builds the automaton that forbids redundant strings of up to `depth` moves.
    pub fn new(shape: Shape, depth: usize) -> Automaton {
        let edges = compile(&allowed_strings(shape, depth), shape.cells());
        let (classes, starts) = (equivalence_classes(&edges), start_states(shape));
        let state = |number: u32| {
            let Some(edges) = edges.get(number as usize) else { return AutomatonState(0) };
            let moves: MoveSet =
                Move::ALL.into_iter().filter(|&m| edges[m as usize] != FORBIDDEN).collect();
            AutomatonState((classes[number as usize] + starts as u32) << 4 | u32::from(moves.0))
        };
        let mut table: Vec<AutomatonState> = (0..shape.cells() as u32).map(state).collect();
        table.resize(4 * starts, AutomatonState(0));
        for (edges, &class) in edges.iter().zip(&classes) {
            if table.len() == 4 * (class as usize + starts) {
                table.extend(edges.map(state));
            }
        }
        Automaton { shape, table }
    }

    /// The peak memory of [`Automaton::new`]. It grows under eightfold for each 2 added to `depth`.
    pub fn build_bytes(shape: Shape, depth: usize) -> usize {
        let at_ten: usize = if shape.is_packable() { 8 << 20 } else { 16 << 20 };
        at_ten << (3 * depth.saturating_sub(10)).div_ceil(2) >> 10usize.saturating_sub(depth)
    }

    /// Reads what [`Automaton::to_bytes`] wrote. Returns `None` unless it is valid for `shape`.
    pub fn from_bytes(shape: Shape, bytes: &[u8]) -> Option<Automaton> {
        let words = bytes.as_chunks().0.iter();
        let table: Vec<AutomatonState> =
            words.map(|&word| AutomatonState(u32::from_le_bytes(word))).collect();
        let states = table.len() / 4;
        let is_whole = (start_states(shape)..MOST_STATES).contains(&states)
            && table.iter().all(|state| state.number() < states);
        Some(Automaton { shape, table }).filter(|read| is_whole && read.allows_only_legal_moves())
    }

    /// Checks that no allowed path from any start state takes the blank off the board.
    fn allows_only_legal_moves(&self) -> bool {
        let legal: Vec<MoveSet> =
            (0..self.shape.cells()).map(|cell| self.shape.moves(cell)).collect();
        // For each state, four bits per cell of the blank: the moves already followed from there.
        let mut followed = vec![0u128; self.table.len() / 4];
        let mut waiting: Vec<(AutomatonState, usize)> =
            self.table.iter().copied().zip(0..legal.len()).collect();
        while let Some((state, cell)) = waiting.pop() {
            if state.moves().0 & !legal[cell].0 != 0 {
                return false;
            }
            let done = &mut followed[state.number()];
            let fresh = MoveSet(state.moves().0 & !(*done >> (4 * cell)) as u8);
            *done |= u128::from(fresh.0) << (4 * cell);
            let after = |step| cell.wrapping_add_signed(self.shape.step(step));
            waiting.extend(fresh.iter().map(|step| (self.next(state, step), after(step))));
        }
        true
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.table.iter().flat_map(|state| state.0.to_le_bytes()).collect()
    }

    /// The automaton for the transposed shape. It keeps one shortest path to every board, though
    /// not the alphabetically first.
    pub fn transposed(&self) -> Automaton {
        let mirror = Symmetry::new(self.shape, true, false, false);
        let mut table = self.table.clone();
        for (at, state) in self.table.iter().enumerate() {
            let moves: MoveSet = state.moves().iter().map(|step| mirror.direction(step)).collect();
            let place = match at {
                _ if at < self.shape.cells() => mirror.cell(at),
                _ if at < 4 * start_states(self.shape) => at,
                _ => at & !3 | mirror.direction(Move::from_bits(at)) as usize,
            };
            table[place] = AutomatonState(state.0 & !15 | u32::from(moves.0));
        }
        Automaton { shape: mirror.shape(), table }
    }

    pub fn start(&self, shape: Shape, blank: usize) -> AutomatonState {
        assert!(shape == self.shape && blank < shape.cells());
        self.table[blank]
    }

    #[inline]
    pub fn next(&self, state: AutomatonState, step: Move) -> AutomatonState {
        self.table[4 * state.number() + step as usize]
    }

    /// The transition table: the successor of state `s` by move `m` is at index `4s + m`.
    pub fn handles(&self, shape: Shape) -> &[AutomatonState] {
        assert!(shape == self.shape && self.table.len() < 4 * MOST_STATES);
        &self.table
    }
}

/// The trie of allowed strings of up to `depth` moves, by length. Index `c` is cell `c`'s root.
fn allowed_strings(shape: Shape, depth: usize) -> Vec<MoveString> {
    let cells = shape.cells();
    let prefix = |suffix| MoveString { next: [FORBIDDEN; 4], suffix, needs_state: false };
    let mut prefixes: Vec<MoveString> = (0..cells).map(|_| prefix(FORBIDDEN)).collect();
    // A board has five bits per cell. Each tile, and the blank, is numbered by its starting cell.
    let start: u128 = (0..cells).map(|cell| (cell as u128) << (5 * cell)).sum();
    let swapped = |board: u128, a: usize, b: usize| {
        let change = (board >> (5 * a) ^ board >> (5 * b)) & 31;
        board ^ change << (5 * a) ^ change << (5 * b)
    };
    let mut layer: Vec<(u8, u8, u128)> = (0..cells as u8).map(|cell| (cell, cell, start)).collect();
    let mut older = HashSet::new();
    let mut first = 0;
    for _ in 0..depth {
        // The graph is bipartite, so a repeated board is in the previous layer or the new one.
        let present =
            layer.iter().map(|&(origin, _, board)| (origin, board.to_le_bytes())).collect();
        let mut seen = std::mem::replace(&mut older, present);
        let mut next_layer = Vec::new();
        for (index, &(origin, blank, board)) in (first..).zip(&layer) {
            for step in shape.moves(blank.into()).iter() {
                let next = usize::from(blank).wrapping_add_signed(shape.step(step));
                let after = swapped(board, blank.into(), next);
                let suffix = match prefixes.get(prefixes[index].suffix as usize) {
                    Some(suffix) => suffix.next[step as usize],
                    None => next as u32,
                };
                if suffix == FORBIDDEN {
                    continue;
                }
                if seen.insert((origin, after.to_le_bytes())) {
                    prefixes[index].next[step as usize] = prefixes.len() as u32;
                    prefixes.push(prefix(suffix));
                    next_layer.push((origin, next as u8, after));
                } else {
                    prefixes[index].needs_state = true;
                }
            }
        }
        first += layer.len();
        layer = next_layer;
    }
    for index in (0..prefixes.len()).rev() {
        let leads_on = |&next: &u32| prefixes.get(next as usize).is_some_and(|it| it.needs_state);
        prefixes[index].needs_state |= index < cells || prefixes[index].next.iter().any(leads_on);
    }
    prefixes
}

/// Builds the transitions (Aho-Corasick). A path's state is its longest suffix that `needs_state`.
fn compile(prefixes: &[MoveString], cells: usize) -> Vec<[u32; 4]> {
    let mut states: Vec<u32> = Vec::with_capacity(prefixes.len());
    let mut count = 0;
    for prefix in prefixes {
        states.push(if prefix.needs_state { count } else { states[prefix.suffix as usize] });
        count += u32::from(prefix.needs_state);
    }
    debug_assert!(states[..cells].iter().copied().eq(0..cells as u32));
    let state = |next: u32| states.get(next as usize).copied().unwrap_or(FORBIDDEN);
    prefixes.iter().filter(|it| it.needs_state).map(|it| it.next.map(state)).collect()
}

/// Numbers the classes of states that allow the same move strings (Moore's algorithm).
fn equivalence_classes(edges: &[[u32; 4]]) -> Vec<u32> {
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
