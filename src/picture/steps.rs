//! A trace of A* step by step, as text, JSON or CSV.

use serde::Serialize;

use super::{
    board_text, counted, ends, guided,
    lists::{Entry, Lists},
};
use crate::{
    api::{Fate, Heuristic, Step, Trace},
    puzzle::Board,
    text::Notation,
};

/// How much of OPEN and CLOSED a short listing has.
const LISTED: usize = 20;
const CSV_HEADER: &str = "step,list,node,board,g,h,f,move,fate\n";

/// How the steps are written. All but the first have OPEN and CLOSED whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Listing {
    /// Text, with 20 entries of each list.
    Short,
    /// Text.
    Whole,
    /// One object a line, for each step.
    Json,
    /// A row for each board of each step.
    Csv,
}

/// One step, with the lists after it.
#[derive(Serialize)]
struct Record {
    step: usize,
    heuristic: Heuristic,
    goal: Board,
    chosen: Entry,
    children: Vec<Child>,
    open: Vec<Entry>,
    closed: Vec<Entry>,
    /// The solution, at the step that chooses the goal.
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<String>,
}

#[derive(Serialize)]
struct Child {
    #[serde(flatten)]
    entry: Entry,
    #[serde(rename = "move")]
    written: String,
    fate: &'static str,
    #[serde(skip)]
    explanation: &'static str,
}

/// Tells each step: the board chosen, what became of its children, and the two lists after it.
pub fn trace_text(trace: &Trace, notation: Notation) -> String {
    trace_steps(trace, notation, Listing::Short).collect()
}

/// The same in any form. It comes in pieces, since whole lists grow with the square of the steps.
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
        Listing::Short | Listing::Whole => (
            format!(
                "{}\n  {}\n\n",
                guided(trace.heuristic),
                ends(&trace.puzzle.into()).join("\n  ")
            ),
            match &solution {
                Some((length, moves)) => {
                    format!(
                        "That is the goal, after {steps}. {}: {moves}\n",
                        counted(*length, "move")
                    )
                }
                None => format!("Stopped after {steps}, short of the goal.\n"),
            },
        ),
    };
    let (mut lists, most) =
        (Lists::default(), if listing == Listing::Short { LISTED } else { usize::MAX });
    let each = (1..).zip(&trace.steps).map(move |(number, step)| {
        lists.take(step);
        let record = Record {
            step: number,
            heuristic: trace.heuristic,
            goal: trace.puzzle.goal(),
            chosen: lists.entry(step.board, step.g),
            children: children(step, &lists, notation),
            open: lists.open().take(most).collect(),
            closed: lists.closed().take(most).collect(),
            moves: solution.clone().filter(|_| number == trace.steps.len()).map(|(_, moves)| moves),
        };
        match listing {
            Listing::Json => {
                serde_json::to_string(&record).expect("plain data can be written") + "\n"
            }
            Listing::Csv => record.rows(),
            Listing::Short | Listing::Whole => record.text(lists.open().len()),
        }
    });
    [opening].into_iter().chain(each).chain([closing])
}

fn children(step: &Step, lists: &Lists, notation: Notation) -> Vec<Child> {
    let children = step.children.iter().map(|child| {
        let (fate, explanation) = match child.fate {
            Fate::New => ("new", "new, added to OPEN"),
            Fate::Shorter => ("shorter", "in OPEN by a longer path, updated"),
            Fate::Open => ("open", "in OPEN by a path as short, dropped"),
            Fate::Closed => ("closed", "in CLOSED, dropped"),
        };
        let written = notation.write(step.board, &[child.step]);
        Child { entry: lists.entry(child.board, step.g + 1), written, fate, explanation }
    });
    children.collect()
}

impl Record {
    fn text(&self, in_open: usize) -> String {
        let Record { step, chosen: Entry { node, board, g, h, f }, .. } = *self;
        let mut text = format!("Step {step}: choose #{node}, g={g} h={h} f={f}\n");
        text += &board_text(&board.into(), None);
        for Child { entry: Entry { node, board, g, h, f }, written, explanation, .. } in
            &self.children
        {
            text +=
                &format!("  {written} gives #{node}: {board}, g={g} h={h} f={f}, {explanation}\n");
        }
        let open = self.open.iter().map(|Entry { node, f, .. }| format!(" #{node} (f={f})"));
        let closed = self.closed.iter().map(|Entry { node, .. }| format!(" #{node}"));
        text + &list("OPEN, next first", open, in_open)
            + &list("CLOSED, latest first", closed, step)
            + "\n"
    }

    /// No cell can hold a comma or a quote.
    fn rows(&self) -> String {
        let row =
            |list: &str, Entry { node, board, g, h, f }: &Entry, written: &str, fate: &str| {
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
