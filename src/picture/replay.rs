//! A board, or moves being played on it, as an SVG picture that needs no script.

use std::time::Duration;

use super::{counted, end_captions, svg};
use crate::puzzle::{Metric, Move, Puzzle};

const CELL: usize = 64;
const MARGIN: usize = 10;
const FOOTER: usize = 66;
/// The pause before the first move and after the last, as a multiple of one move's duration.
const PAUSE: usize = 6;

/// An SVG animation that plays `moves` in a loop, one every `delay`, up to any illegal move. The
/// tiles of a multi-tile move slide together.
pub fn replay_svg(puzzle: &Puzzle, moves: &[Move], metric: Metric, delay: Duration) -> String {
    let (start, shape) = (puzzle.board(), puzzle.shape());
    let colours = svg::tile_colours(puzzle);
    let corner = |cell: usize| {
        let (row, column) = shape.place(cell);
        format!("{} {}", MARGIN + column * CELL, MARGIN + row * CELL)
    };
    // Each tile's keyframes: a time, counted in moves, and the cell that the tile is then in.
    let mut keyframes: Vec<Vec<(f64, usize)>> =
        start.homes().into_iter().map(|cell| vec![(0.0, cell)]).collect();
    let (mut grid, mut played) = (start.clone(), 0);
    for slide in metric.slides(&moves[..start.replay(moves).err().unwrap_or(moves.len())]) {
        for step in slide.moves() {
            let (time, to) = ((PAUSE + played) as f64, grid.blank());
            let Some(tile) = grid.slide(step) else { break };
            keyframes[tile].extend([(time, grid.blank()), (time + 0.8, to)]);
        }
        played += 1;
    }
    let beats = (played + 2 * PAUSE) as f64;
    let seconds = beats * delay.as_secs_f64().max(0.001);
    let timing = format!("dur=\"{seconds:.3}s\" repeatCount=\"indefinite\"");

    let (mut body, font) = (String::new(), if shape.cells() > 1000 { 22 } else { 28 });
    for (tile, keyframes) in keyframes.iter_mut().enumerate().skip(1) {
        let (colour, origin) = (colours[tile], corner(keyframes[0].1));
        body += &format!("<g transform=\"translate({origin})\" font-weight=\"bold\">\n");
        body += &svg::rect((2, 2), (CELL - 4, CELL - 4), &format!("rx=\"8\" fill=\"{colour}\""));
        body += &svg::text((CELL / 2, CELL / 2 + font * 5 / 14), font, "middle", tile);
        if let [_, .., (_, last)] = keyframes[..] {
            keyframes.push((beats, last));
            let (times, places): (Vec<_>, Vec<_>) = keyframes
                .iter()
                .map(|&(time, cell)| (format!("{:.6}", time / beats), corner(cell)))
                .unzip();
            body += &format!(
                "<animateTransform attributeName=\"transform\" type=\"translate\" {timing} keyTimes=\"{}\" values=\"{}\"/>\n",
                times.join(";"),
                places.join(";")
            );
        }
        body += "</g>\n";
    }

    let (width, height) = (shape.width() * CELL + 2 * MARGIN, shape.height() * CELL + 2 * MARGIN);
    let [from, to] = end_captions(puzzle);
    if played == 0 {
        let title = format!("The board {start}, on the way {to}");
        return svg::document((width, height), &title, svg::INK, &body);
    }
    let (length, rest) = (width - 2 * MARGIN - 4, PAUSE as f64 / beats);
    let count = counted(played, if metric == Metric::Multi { "multi-tile move" } else { "move" });
    let small = (6..=11).rfind(|&size| svg::width_of(&from, size) <= width).unwrap_or(6);
    let captions = [(24, 14, &count), (41, small, &from), (56, small, &to)]
        .map(|(below, size, words)| svg::text((width / 2, height + below), size, "middle", words));
    body += &format!(
        "<g fill=\"{}\">\n{}<rect x=\"{}\" y=\"{height}\" height=\"4\" rx=\"2\">\
         <animate attributeName=\"width\" {timing} keyTimes=\"0;{rest:.6};{:.6};1\" values=\"0;0;{length};{length}\"/></rect>\n</g>\n",
        svg::PALE,
        captions.concat(),
        MARGIN + 2,
        1.0 - rest,
    );
    svg::document((width, height + FOOTER), &format!("{count} {from} {to}"), svg::INK, &body)
}
