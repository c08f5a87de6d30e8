//! Every board of a solution in rows, as an SVG picture for a printed page.

use super::{counted, end_captions, svg};
use crate::{
    puzzle::{Grid, Metric, Move, Puzzle},
    text::Spelling,
};

/// The width of A4 or Letter paper within its margins, at 96 pixels an inch.
const PAGE_WIDTH: usize = 700;
const CELL: usize = 22;
const MARGIN: usize = 14;
const GAP: usize = 9;
const CAPTION: usize = 22;
const TOP: usize = 66;

/// Draws the start and the board after each of the legal `moves`, outlining the tiles that slid.
pub fn strip_svg(puzzle: &Puzzle, moves: &[Move], spelling: Spelling) -> String {
    let (shape, metric) = (puzzle.shape(), spelling.metric);
    let colours = svg::tile_colours(puzzle);
    let size = (shape.width() * CELL, shape.height() * CELL);
    // A caption may be wider than a narrow board.
    let pitch = (size.0.max(64) + GAP, size.1 + CAPTION + GAP);
    let across = ((PAGE_WIDTH - 2 * MARGIN + GAP) / pitch.0).max(1);
    let frame = |number: usize, caption: &str, board: &Grid, slid: &[usize]| {
        let (x, y) = (MARGIN + number % across * pitch.0, TOP + number / across * pitch.1);
        let outline = format!(" stroke=\"{}\" stroke-width=\"2\"", svg::INK);
        let style = |tile: usize| {
            let stroke = if slid.contains(&tile) { &outline } else { "" };
            format!("fill=\"{}\"{stroke}", colours[tile])
        };
        let edge = format!("rx=\"3\" fill=\"none\" stroke=\"{}\"", svg::FAINT);
        svg::text((x, y + CAPTION - 7), 12, "start", caption)
            + &svg::rect((x - 1, y + CAPTION - 1), (size.0 + 2, size.1 + 2), &edge)
            + &svg::tiles(board, (x, y + CAPTION), CELL, style)
    };

    let (mut board, mut played) = (puzzle.board(), 0);
    let mut body = frame(0, "start", &board, &[]);
    for slide in metric.slides(&moves[..board.replay(moves).err().unwrap_or(moves.len())]) {
        played += 1;
        let caption = format!("{played}: {}", spelling.write_slide(&board, slide));
        let slid: Vec<usize> = slide.moves().filter_map(|step| board.slide(step)).collect();
        body += &frame(played, &caption, &board, &slid);
    }

    let ([from, to], meaning) = (end_captions(puzzle), spelling.notation.meaning());
    let count = counted(played, if metric == Metric::Multi { "multi-tile move" } else { "move" });
    let shortfall = if puzzle.is_goal(&board) { "" } else { ", short of the goal" };
    let title = format!("{count}{shortfall}; {meaning}");
    body += &svg::text((MARGIN, 26), 16, "start", &title);
    body += &svg::text((MARGIN, 45), 12, "start", &from);
    body += &svg::text((MARGIN, 61), 12, "start", &to);
    let width = PAGE_WIDTH.max(size.0 + 2 * MARGIN);
    let height = TOP + (played + 1).div_ceil(across) * pitch.1 + GAP;
    svg::document((width, height), &format!("{count} {from} {to}"), "white", &body)
}
