//! A trace of A* step by step, as text, JSON or CSV.

use serde::Serialize;

use super::{board_text, counted, end_captions, graph::TraceGraph, trace_title};
use crate::{
    api::{Fate, Heuristic, Step, Trace},
    puzzle::Board,
    text::Notation,
};

/// How many entries of OPEN and of CLOSED a short listing shows.
const SHORT_LIST_LEN: usize = 20;
const CSV_HEADER: &str = "step,list,node,board,g,h,f,move,fate\n";

/// The output format of a trace's steps. All but `Short` list OPEN and CLOSED in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Listing {
    /// Text, with up to 20 entries each of OPEN and CLOSED.
    Short,
    /// Text, with every entry of OPEN and CLOSED.
    Whole,
    /// JSON Lines, with one object per step.
    Json,
    /// CSV, with a row for each board of each step.
    Csv,
}

/// One step of A*, with OPEN and CLOSED as they are after it.
#[derive(Serialize)]
struct StepRecord {
    step: usize,
    heuristic: Heuristic,
    goal: Board,
    chosen: ListEntry,
    children: Vec<ChildRecord>,
    open: Vec<ListEntry>,
    closed: Vec<ListEntry>,
    /// The solution's moves, present only at the final step, which reaches the goal.
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<String>,
}

/// A node as OPEN and CLOSED list it, with its costs along one path.
#[derive(Clone, Copy, Serialize)]
struct ListEntry {
    node: usize,
    board: Board,
    g: u8,
    h: u8,
    f: u8,
}

#[derive(Serialize)]
struct ChildRecord {
    #[serde(flatten)]
    entry: ListEntry,
    #[serde(rename = "move")]
    written: String,
    fate: &'static str,
    #[serde(skip)]
    explanation: &'static str,
}

/// Describes each step as text: the board chosen, what became of its children, OPEN and CLOSED.
pub fn trace_text(trace: &Trace, notation: Notation) -> String {
    trace_steps(trace, notation, Listing::Short).collect()
}

/// Writes each step in the format `listing`, lazily, as full lists make the output quadratic.
pub fn trace_steps(
    trace: &Trace,
    notation: Notation,
    listing: Listing,
) -> impl Iterator<Item = String> {
    let solution =
        trace.solution.as_ref().map(|it| (it.len(), notation.write(trace.puzzle.board(), it)));
    let steps = counted(trace.steps.len(), "step");
    let (opening, closing) = match listing {
        Listing::Json => Default::default(),
        Listing::Csv => (CSV_HEADER.into(), String::new()),
        Listing::Short | Listing::Whole => {
            let [from, to] = end_captions(&trace.puzzle.into());
            let closing = match &solution {
                Some((length, moves)) => {
                    let length = counted(*length, "move");
                    format!("That is the goal, after {steps}. {length}: {moves}\n")
                }
                None => format!("Stopped after {steps}, short of the goal.\n"),
            };
            (format!("{}\n  {from}\n  {to}\n\n", trace_title(trace.heuristic)), closing)
        }
    };
    let mut graph = TraceGraph::default();
    let most = if listing == Listing::Short { SHORT_LIST_LEN } else { usize::MAX };
    let each = (1..).zip(&trace.steps).map(move |(number, step)| {
        graph.add(step);
        let listed = |&node: &usize| entry(&graph, graph.nodes[node].board, graph.nodes[node].g);
        let record = StepRecord {
            step: number,
            heuristic: trace.heuristic,
            goal: trace.puzzle.goal(),
            chosen: entry(&graph, step.board, step.g),
            children: children(step, &graph, notation),
            open: graph.open.values().take(most).map(listed).collect(),
            closed: graph.closed.iter().rev().take(most).map(listed).collect(),
            moves: solution.clone().filter(|_| number == trace.steps.len()).map(|(_, moves)| moves),
        };
        match listing {
            Listing::Json => {
                serde_json::to_string(&record).expect("plain data can be written") + "\n"
            }
            Listing::Csv => record.csv_rows(),
            Listing::Short | Listing::Whole => record.text(graph.open.len()),
        }
    });
    [opening].into_iter().chain(each).chain([closing])
}

/// The entry of a board that is in `graph`, for a path of `g` moves.
fn entry(graph: &TraceGraph, board: Board, g: u8) -> ListEntry {
    let node = graph.numbers[&board];
    let h = graph.nodes[node].h;
    ListEntry { node, board, g, h, f: g + h }
}

fn children(step: &Step, graph: &TraceGraph, notation: Notation) -> Vec<ChildRecord> {
    let children = step.children.iter().map(|child| {
        let (fate, explanation) = match child.fate {
            Fate::New => ("new", "new, added to OPEN"),
            Fate::Shorter => ("shorter", "in OPEN by a longer path, updated"),
            Fate::Open => ("open", "in OPEN by a path as short, dropped"),
            Fate::Closed => ("closed", "in CLOSED, dropped"),
        };
        let written = notation.write(step.board, &[child.step]);
        ChildRecord { entry: entry(graph, child.board, step.g + 1), written, fate, explanation }
    });
    children.collect()
}

impl StepRecord {
    fn text(&self, in_open: usize) -> String {
        let StepRecord { step, chosen: ListEntry { node, board, g, h, f }, .. } = *self;
        let mut text = format!("Step {step}: choose #{node}, g={g} h={h} f={f}\n");
        text += &board_text(&board.into(), None);
        for ChildRecord { entry, written, explanation, .. } in &self.children {
            let ListEntry { node, board, g, h, f } = entry;
            text +=
                &format!("  {written} gives #{node}: {board}, g={g} h={h} f={f}, {explanation}\n");
        }
        let open = self.open.iter().map(|ListEntry { node, f, .. }| format!(" #{node} (f={f})"));
        let closed = self.closed.iter().map(|ListEntry { node, .. }| format!(" #{node}"));
        text + &list("OPEN, next first", open, in_open)
            + &list("CLOSED, latest first", closed, step)
            + "\n"
    }

    /// The step as CSV rows. No field can hold a comma or a quote, so none is escaped.
    fn csv_rows(&self) -> String {
        let row = |list: &str, entry: &ListEntry, written: &str, fate: &str| {
            let ListEntry { node, board, g, h, f } = entry;
            format!("{},{list},{node},{board},{g},{h},{f},{written},{fate}\n", self.step)
        };
        let mut rows = row("chosen", &self.chosen, "", "");
        rows.extend(self.children.iter().map(|it| row("child", &it.entry, &it.written, it.fate)));
        rows.extend(self.open.iter().map(|entry| row("open", entry, "", "")));
        rows.extend(self.closed.iter().map(|entry| row("closed", entry, "", "")));
        rows
    }
}

fn list(name: &str, shown: impl ExactSizeIterator<Item = String>, total: usize) -> String {
    let more = if total > shown.len() { " ..." } else { "" };
    format!("  {name} ({total}):{}{more}\n", shown.collect::<String>())
}
