//! Boards, replays, searches and comparisons, drawn as text, SVG or DOT.
//!
//! Pictures hold only numbers and taquin's own words, never text that a user wrote.

mod chart;
mod dot;
mod graph;
mod means;
mod means_chart;
mod replay;
mod steps;
mod strip;
mod svg;
mod terminal;
mod tree;

#[cfg(feature = "cli")]
pub(crate) use chart::why_stopped;
pub use chart::{chart_svg, why_tied};
pub use dot::trace_dot;
pub use means::{Mean, Means};
pub use replay::replay_svg;
pub use steps::{Listing, trace_steps, trace_text};
pub use strip::strip_svg;
pub use terminal::board_text;
pub use tree::trace_svg;

use crate::{
    api::{Algorithm, Heuristic},
    puzzle::Puzzle,
};

/// Captions for start and goal: `from 1 2/0 3`, `to 1 2/3 0`. Over 25 cells, tiles are omitted.
fn end_captions(puzzle: &Puzzle) -> [String; 2] {
    match puzzle.shape() {
        shape if shape.cells() <= 25 => {
            [format!("from {}", puzzle.board()), format!("to {}", puzzle.goal())]
        }
        shape => {
            let name = puzzle.goal().name();
            let goal = name.map_or("another".into(), |name| format!("the goal {name}"));
            [format!("from a {shape} board"), format!("to {goal}")]
        }
    }
}

/// The algorithm's display name: `A*` or `IDA*`.
fn display_name(algorithm: Algorithm) -> &'static str {
    if algorithm == Algorithm::Ida { "IDA*" } else { "A*" }
}

/// The title of a trace, such as `A* with the heuristic manhattan`.
fn trace_title(heuristic: Heuristic) -> String {
    format!("A* with the heuristic {}", heuristic.name())
}

/// `count` followed by `noun`, in the plural if needed: `1 move`, `9 moves`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
