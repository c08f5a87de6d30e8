//! A board as lines of text.

use crate::puzzle::{Goal, Grid};

/// Draws `board`, one row a line. With a goal in `colour_against`, tiles are coloured by whether
/// they are in place, and tiles that a partial goal does not place are grey.
pub fn board_text(board: &Grid, colour_against: Option<&Goal>) -> String {
    let goal = colour_against.and_then(|goal| goal.on(board.shape()).ok());
    let width = 1 + (board.shape().cells() - 1).to_string().len().max(2);
    let mut text = String::new();
    for (cell, tile) in board.tiles().enumerate() {
        text += &match (tile, colour_against) {
            (0, None) => format!("{:>width$}", '.'),
            (0, Some(_)) => " ".repeat(width + 1),
            (_, None) => format!("{tile:width$}"),
            (_, Some(_)) => {
                let background = match &goal {
                    Some(Goal::Partial(goal)) if goal.home(tile).is_none() => 242,
                    Some(Goal::Partial(goal)) if goal.home(tile) == Some(cell) => 29,
                    Some(Goal::Board(goal)) if goal.tile(cell) == tile => 29,
                    _ => 130,
                };
                format!("\x1b[1;97;48;5;{background}m{tile:width$} \x1b[0m")
            }
        };
        if (cell + 1) % board.shape().width() == 0 {
            text.push('\n');
        }
    }
    text
}
