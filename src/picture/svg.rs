//! What all SVG pictures share.

use crate::puzzle::{Grid, Puzzle};

pub(super) const INK: &str = "#1f2933";
pub(super) const FAINT: &str = "#9aa5b1";
pub(super) const ACCENT: &str = "#c2410c";
pub(super) const SECOND: &str = "#1d6fa5";

pub(super) const RULE: &str = "#d9dee3";
pub(super) const PALE: &str = "#e4e7eb";

/// The colour of each tile: that of the row where it belongs, or a pale one if that is anywhere.
pub(super) fn tile_colours(puzzle: &Puzzle) -> Vec<&'static str> {
    const ROWS: [&str; 4] = ["#f6b8a2", "#f7dc94", "#b5dfb0", "#a9cdee"];
    let colour = |home: usize| match puzzle.partial() {
        Some(goal) if goal.tile(home).is_none() => PALE,
        _ => ROWS[puzzle.shape().place(home).0 % ROWS.len()],
    };
    puzzle.completed_goal().homes().into_iter().map(colour).collect()
}

/// A board's tiles at `side` pixels each, with the attributes that `style` gives each tile's square.
pub(super) fn tiles(
    board: &Grid,
    (left, top): (usize, usize),
    side: usize,
    style: impl Fn(usize) -> String,
) -> String {
    let font = if board.shape().cells() > 100 { side * 2 / 5 } else { side * 11 / 20 };
    let draw = |(cell, tile): (usize, usize)| {
        let (row, column) = board.shape().place(cell);
        let (x, y) = (left + column * side, top + row * side);
        rect((x + 1, y + 1), (side - 2, side - 2), &format!("rx=\"2\" {}", style(tile)))
            + &text((x + side / 2, y + side / 2 + font * 2 / 5), font, "middle", tile)
    };
    board.tiles().enumerate().filter(|&(_, tile)| tile != 0).map(draw).collect()
}

/// `10³`, for an axis.
pub(super) fn power_of_ten(exponent: u32) -> String {
    format!("10<tspan dy=\"-5\" font-size=\"9\">{exponent}</tspan>")
}

/// About the most pixels that some words take.
pub(super) fn width_of(words: &str, size: usize) -> usize {
    words.len() * size / 2
}

/// A self-contained picture. With a `paper` colour, it reads the same on any page.
pub(super) fn document(
    (width, height): (usize, usize),
    title: &str,
    paper: &str,
    body: &str,
) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" \
         fill=\"{INK}\">\n<title>{title}</title>\n\
         <rect width=\"{width}\" height=\"{height}\" rx=\"10\" fill=\"{paper}\"/>\n{body}</svg>\n"
    )
}

/// A line of text. `anchor` is `start`, `middle` or `end`.
pub(super) fn text(
    (x, y): (usize, usize),
    size: usize,
    anchor: &str,
    words: impl std::fmt::Display,
) -> String {
    format!(
        "<text x=\"{x}\" y=\"{y}\" font-size=\"{size}\" text-anchor=\"{anchor}\">{words}</text>\n"
    )
}

/// A rectangle with more `attributes`.
pub(super) fn rect(
    (x, y): (usize, usize),
    (width, height): (usize, usize),
    attributes: &str,
) -> String {
    format!("<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" {attributes}/>\n")
}
