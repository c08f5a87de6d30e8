//! A trace of A* as text.

use std::{cmp::Reverse, collections::BTreeMap};

use super::{board_text, counted, graph::Graph};
use crate::{
    api::{Fate, Trace},
    text::Notation,
};

/// How much of OPEN and CLOSED each step lists.
const LISTED: usize = 8;

/// Tells each step: the board chosen, what became of its children, and the two lists after it.
pub fn trace_text(trace: &Trace, notation: Notation) -> String {
    let mut graph = Graph::default();
    // OPEN in the order of choice: least f, then greatest g, then newest.
    let mut open = BTreeMap::new();
    let mut keys = BTreeMap::new();
    let (mut closed, mut pushes, mut text) = (Vec::new(), 0, String::new());
    for (count, step) in (1..).zip(&trace.steps) {
        graph.add(count, step);
        let chosen = graph.number(step.board);
        keys.remove(&chosen).map(|key| open.remove(&key));
        closed.push(chosen);
        text += &format!(
            "Step {count}: choose #{chosen}, {}\n{}",
            graph.nodes[chosen].costs(),
            board_text(&step.board.into(), None)
        );
        for child in &step.children {
            let (number, g) = (graph.number(child.board), step.g + 1);
            let fate = match child.fate {
                Fate::New => "new, added to OPEN",
                Fate::Shorter => "in OPEN by a longer path, updated",
                Fate::Open => "in OPEN by a path as short, dropped",
                Fate::Closed => "in CLOSED, dropped",
            };
            let written = notation.write(step.board, &[child.step]);
            text += &format!(
                "  {written} gives #{number}: {}, g={g} h={} f={}, {fate}\n",
                child.board,
                child.h,
                g + child.h
            );
            if matches!(child.fate, Fate::New | Fate::Shorter) {
                pushes += 1;
                let key = (g + child.h, Reverse(g), Reverse(pushes));
                keys.insert(number, key).map(|stale| open.remove(&stale));
                open.insert(key, number);
            }
        }
        text += &list(
            "OPEN, next first",
            open.iter().map(|((f, ..), number)| format!("#{number} (f={f})")),
        );
        text +=
            &list("CLOSED, latest first", closed.iter().rev().map(|number| format!("#{number}")));
        text.push('\n');
    }
    let steps = counted(trace.steps.len(), "step");
    text + &match &trace.solution {
        Some(moves) => format!(
            "That is the goal, after {steps}. {}: {}\n",
            counted(moves.len(), "move"),
            notation.write(trace.puzzle.board(), moves)
        ),
        None => format!("Stopped after {steps}, short of the goal.\n"),
    }
}

fn list(name: &str, entries: impl ExactSizeIterator<Item = String>) -> String {
    let total = entries.len();
    let shown: String = entries.take(LISTED).map(|entry| format!(" {entry}")).collect();
    format!("  {name} ({total}):{shown}{}\n", if total > LISTED { " ..." } else { "" })
}
