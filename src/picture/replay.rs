//! A board, or moves being played on it, as an SVG picture that needs no script.

use std::time::Duration;

use super::{counted, ends, svg};
use crate::puzzle::{Metric, Move, Puzzle};

const CELL: usize = 64;
const MARGIN: usize = 10;
const FOOTER: usize = 66;
/// The pause before the first move and after the last, in moves.
const REST: usize = 6;

/// Draws the board and plays `moves` on it, over and over, one each `delay`. It stops short at a
/// move that is illegal. The tiles of a multi-tile move slide together.
pub fn replay_svg(puzzle: &Puzzle, moves: &[Move], metric: Metric, delay: Duration) -> String {
    let (start, shape, colours) = (puzzle.board(), puzzle.shape(), svg::tile_colours(puzzle));
    let corner = |cell: usize| {
        let (row, column) = shape.place(cell);
        format!("{} {}", MARGIN + column * CELL, MARGIN + row * CELL)
    };
    // For each tile, the times at which it is in each place, counted in moves.
    let mut keys: Vec<Vec<(f64, usize)>> =
        start.homes().into_iter().map(|cell| vec![(0.0, cell)]).collect();
    let (mut grid, mut played) = (start.clone(), 0);
    for slide in metric.slides(&moves[..start.replay(moves).err().unwrap_or(moves.len())]) {
        for step in slide.moves() {
            let (time, to) = ((REST + played) as f64, grid.blank());
            let Some(tile) = grid.slide(step) else { break };
            keys[tile].extend([(time, grid.blank()), (time + 0.8, to)]);
        }
        played += 1;
    }
    let beats = (played + 2 * REST) as f64;
    let timing = format!(
        "dur=\"{:.3}s\" repeatCount=\"indefinite\"",
        beats * delay.as_secs_f64().max(0.001)
    );

    let (mut body, font) = (String::new(), if shape.cells() > 1000 { 22 } else { 28 });
    for (tile, keys) in keys.iter_mut().enumerate().skip(1) {
        let colour = colours[tile];
        body +=
            &format!("<g transform=\"translate({})\" font-weight=\"bold\">\n", corner(keys[0].1));
        body += &svg::rect((2, 2), (CELL - 4, CELL - 4), &format!("rx=\"8\" fill=\"{colour}\""));
        body += &svg::text((CELL / 2, CELL / 2 + font * 5 / 14), font, "middle", tile);
        if let [_, .., (_, last)] = keys[..] {
            keys.push((beats, last));
            let (times, places): (Vec<_>, Vec<_>) = keys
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
    let [from, to] = ends(puzzle);
    if played == 0 {
        let title = format!("The board {start}, on the way {to}");
        return svg::document((width, height), &title, svg::INK, &body);
    }
    let (length, rest) = (width - 2 * MARGIN - 4, REST as f64 / beats);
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
