//! A board as lines of text.

use crate::puzzle::Board;

/// Draws a board, one row a line. Given a goal, it colours the tiles by whether they are in place.
pub fn board_text(board: Board, colour_against: Option<Board>) -> String {
    let mut text = String::new();
    for (cell, tile) in board.tiles().enumerate() {
        text += &match (tile, colour_against) {
            (0, None) => "  .".into(),
            (0, Some(_)) => "    ".into(),
            (_, None) => format!("{tile:3}"),
            (_, Some(goal)) => {
                let background = if goal.tile(cell) == tile { 29 } else { 130 };
                format!("\x1b[1;97;48;5;{background}m{tile:3} \x1b[0m")
            }
        };
        if (cell + 1) % board.shape().width() == 0 {
            text.push('\n');
        }
    }
    text
}
