//! A board as lines of text.

use crate::puzzle::Grid;

/// Draws a board, one row a line. Given a goal, it colours the tiles by whether they are in place.
pub fn board_text(board: &Grid, colour_against: Option<&Grid>) -> String {
    let (mut text, width) =
        (String::new(), 1 + (board.shape().cells() - 1).to_string().len().max(2));
    for (cell, tile) in board.tiles().enumerate() {
        text += &match (tile, colour_against) {
            (0, None) => format!("{:>width$}", '.'),
            (0, Some(_)) => " ".repeat(width + 1),
            (_, None) => format!("{tile:width$}"),
            (_, Some(goal)) => {
                let background = if goal.tile(cell) == tile { 29 } else { 130 };
                format!("\x1b[1;97;48;5;{background}m{tile:width$} \x1b[0m")
            }
        };
        if (cell + 1) % board.shape().width() == 0 {
            text.push('\n');
        }
    }
    text
}
