//! Colours and elements that the SVG pictures share.

use std::fmt::Display;

use crate::puzzle::{Grid, Puzzle};

pub(super) const INK: &str = "#1f2933";
pub(super) const FAINT: &str = "#9aa5b1";
pub(super) const ORANGE: &str = "#c2410c";
pub(super) const BLUE: &str = "#1d6fa5";
pub(super) const GRIDLINE: &str = "#d9dee3";
pub(super) const PALE: &str = "#e4e7eb";

/// An (x, y) position or a (width, height) size, in pixels.
type Pixels = (usize, usize);

/// Each tile's colour, chosen by its goal row. Tiles that a partial goal does not place are pale.
pub(super) fn tile_colours(puzzle: &Puzzle) -> Vec<&'static str> {
    const ROWS: [&str; 4] = ["#f6b8a2", "#f7dc94", "#b5dfb0", "#a9cdee"];
    let colour = |home: usize| match puzzle.partial() {
        Some(goal) if goal.tile(home).is_none() => PALE,
        _ => ROWS[puzzle.shape().place(home).0 % ROWS.len()],
    };
    puzzle.completed_goal().homes().into_iter().map(colour).collect()
}

/// Draws the tiles of `board`, `side` pixels square. `style` gives each tile's SVG attributes.
pub(super) fn tiles(
    board: &Grid,
    (left, top): Pixels,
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

/// An axis label for 10 to the power `exponent`, such as `10³`.
pub(super) fn power_of_ten(exponent: u32) -> String {
    format!("10<tspan dy=\"-5\" font-size=\"9\">{exponent}</tspan>")
}

/// A generous estimate of the width of `words` in pixels, at font size `size`.
pub(super) fn width_of(words: &str, size: usize) -> usize {
    words.len() * size / 2
}

/// Wraps `body` in an SVG document. Its `paper` background makes it look the same on any page.
pub(super) fn document((width, height): Pixels, title: &str, paper: &str, body: &str) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" \
         fill=\"{INK}\">\n<title>{title}</title>\n\
         <rect width=\"{width}\" height=\"{height}\" rx=\"10\" fill=\"{paper}\"/>\n{body}</svg>\n"
    )
}

/// A `<text>` element. `anchor` is `start`, `middle` or `end`.
pub(super) fn text((x, y): Pixels, size: usize, anchor: &str, words: impl Display) -> String {
    format!(
        "<text x=\"{x}\" y=\"{y}\" font-size=\"{size}\" text-anchor=\"{anchor}\">{words}</text>\n"
    )
}

/// A `<rect>` element with extra `attributes`, such as its fill.
pub(super) fn rect((x, y): Pixels, (width, height): Pixels, attributes: &str) -> String {
    format!("<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" {attributes}/>\n")
}
