//! Boards, replays, searches and comparisons, drawn as text, SVG or DOT.
//!
//! Pictures hold only numbers and taquin's own words, never text that a user wrote.

mod chart;
mod dot;
mod graph;
mod replay;
mod steps;
mod svg;
mod terminal;
mod tree;

pub use chart::chart_svg;
pub use dot::trace_dot;
pub use replay::replay_svg;
pub use steps::trace_text;
pub use terminal::board_text;
pub use tree::trace_svg;

/// `1 move`, `9 moves`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
