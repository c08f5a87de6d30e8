//! A trace of A* as an SVG tree, with one level for each g.

use super::{
    counted,
    graph::{Graph, Node},
    svg::{self, ACCENT, FAINT, INK},
};
use crate::{api::Trace, text::Notation};

const CELL: usize = 20;
const CAPTION: usize = 17;
const GAP: (usize, usize) = (14, 36);
const TOP: usize = 62;
const LEGEND: &str = "Orange: the solution. Black: CLOSED. Grey: OPEN. Dashed: a repeat.";

/// The search graph as SVG, with boards as grids and the solution in colour.
pub fn trace_svg(trace: &Trace, notation: Notation) -> String {
    let graph = Graph::of(trace);
    let shape = trace.puzzle.board().shape();
    let size = ((shape.width() * CELL).max(88) + 10, shape.height() * CELL + 2 * CAPTION + 2);
    let columns = lay_out(&graph);
    let corner = |number: usize| {
        let x = GAP.0 + (columns[number] * (size.0 + GAP.0) as f64) as usize;
        (x, TOP + usize::from(graph.nodes[number].g) * (size.1 + GAP.1))
    };
    let line = |from: usize, to: usize, style: &str| {
        let (from, to) = (corner(from), corner(to));
        let (start, end) = ((from.0 + size.0 / 2, from.1 + size.1), (to.0 + size.0 / 2, to.1));
        format!("<path d=\"M{} {}L{} {}\" {style}/>\n", start.0, start.1, end.0, end.1)
    };

    let outcome = trace.solution.as_ref().map_or("stopped short of the goal".into(), |moves| {
        format!("a solution of {}", counted(moves.len(), "move"))
    });
    let title = format!("A* after {}: {outcome}", counted(trace.steps.len(), "step"));
    let mut body =
        svg::text((GAP.0, 26), 16, "start", &title) + &svg::text((GAP.0, 45), 12, "start", LEGEND);
    let dashed = format!("stroke=\"{FAINT}\" stroke-dasharray=\"5 4\"");
    body.extend(graph.repeats.iter().map(|&(from, to, _)| line(from, to, &dashed)));
    for (number, node) in graph.nodes.iter().enumerate() {
        let (x, y) = corner(number);
        if let Some((parent, step)) = node.parent {
            body += &line(parent, number, &stroke(node));
            // The label goes on the side from which the line does not come.
            let (side, anchor) = if corner(parent).0 > x {
                (x + size.0 / 2 - 5, "end")
            } else {
                (x + size.0 / 2 + 5, "start")
            };
            body += &svg::text(
                (side, y - 5),
                12,
                anchor,
                notation.write(graph.nodes[parent].board, &[step]),
            );
        }
        body +=
            &format!("<g transform=\"translate({x} {y})\">\n{}</g>\n", draw(number, node, size));
    }
    let far = (0..graph.nodes.len())
        .map(corner)
        .fold((300, TOP), |far, at| (far.0.max(at.0), far.1.max(at.1)));
    svg::document((far.0 + size.0 + GAP.0, far.1 + size.1 + GAP.0), &title, "white", &body)
}

fn stroke(node: &Node) -> String {
    match (node.on_solution, node.chosen) {
        (true, _) => format!("stroke=\"{ACCENT}\" stroke-width=\"3\""),
        (false, Some(_)) => format!("stroke=\"{INK}\""),
        (false, None) => format!("stroke=\"{FAINT}\""),
    }
}

fn draw(number: usize, node: &Node, size: (usize, usize)) -> String {
    let shape = node.board.shape();
    let mut body = svg::rect((0, 0), size, &format!("rx=\"5\" fill=\"white\" {}", stroke(node)));
    body += &svg::text((size.0 / 2, 13), 10, "middle", node.heading(number));
    body += &svg::text((size.0 / 2, size.1 - 6), 10, "middle", node.costs());
    let fill =
        format!("rx=\"2\" fill=\"{}\"", if node.on_solution { "#fde3cf" } else { "#e4e7eb" });
    for (cell, tile) in node.board.tiles().enumerate().filter(|&(_, tile)| tile != 0) {
        let (row, column) = shape.place(cell);
        let (x, y) = ((size.0 - shape.width() * CELL) / 2 + column * CELL, CAPTION + row * CELL);
        body += &svg::rect((x + 1, y + 1), (CELL - 2, CELL - 2), &fill);
        body += &svg::text((x + CELL / 2, y + 14), 11, "middle", tile);
    }
    body
}

/// Each node's column: over the middle of its children, and as far left as its level allows.
fn lay_out(graph: &Graph) -> Vec<f64> {
    let mut children = vec![Vec::new(); graph.nodes.len()];
    for (number, node) in graph.nodes.iter().enumerate() {
        node.parent.inspect(|&(parent, _)| children[parent].push(number));
    }
    let mut layout =
        Layout { children: &children, columns: vec![0.0; graph.nodes.len()], free: [0.0; 256] };
    if !graph.nodes.is_empty() {
        layout.place(0, 0, 0.0);
    }
    layout.columns
}

struct Layout<'a> {
    children: &'a [Vec<usize>],
    columns: Vec<f64>,
    /// The first free column of each level.
    free: [f64; 256],
}

impl Layout<'_> {
    fn place(&mut self, node: usize, level: usize, at_least: f64) {
        let mut column = at_least.max(self.free[level]);
        let children = &self.children[node];
        if let (Some(&first), Some(&last)) = (children.first(), children.last()) {
            for &child in children {
                self.place(child, level + 1, column - (children.len() - 1) as f64 / 2.0);
            }
            column = f64::midpoint(self.columns[first], self.columns[last]);
        }
        (self.columns[node], self.free[level]) = (column, column + 1.0);
    }
}
