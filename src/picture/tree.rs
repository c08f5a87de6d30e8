//! A trace of A* as an SVG tree, with one level for each g.

use super::{
    graph::{TraceGraph, TraceNode, headings},
    svg::{self, FAINT, PALE},
};
use crate::{api::Trace, text::Spelling};

const CELL: usize = 20;
const CAPTION: usize = 17;
const MARGIN: usize = 14;
const TOP: usize = 94;
const LEGEND: &str = "Orange: the solution. Black: CLOSED. Grey: OPEN. Dashed: a repeat.";
const TINT: &str = "#fde3cf";

/// The search graph as SVG, with the solution in colour. A compact `spelling` omits the boards.
pub fn trace_svg(trace: &Trace, spelling: impl Into<Spelling>) -> String {
    let Spelling { notation, compact, .. } = spelling.into();
    let (graph, shape) = (TraceGraph::of(trace), trace.puzzle.board().shape());
    let whole = ((shape.width() * CELL).max(88) + 10, shape.height() * CELL + 2 * CAPTION + 2);
    let (size, gap, font, key) = match compact {
        false => (whole, (14, 36), 12, ""),
        true => ((28, 24), (3, 17), 9, " Each node has its number, and g+h."),
    };
    let columns = lay_out(&graph);
    let corner = |number: usize| {
        let x = MARGIN + (columns[number] * (size.0 + gap.0) as f64) as usize;
        (x, TOP + usize::from(graph.nodes[number].g) * (size.1 + gap.1))
    };
    let line = |from: usize, to: usize, style: &str| {
        let (from, to) = (corner(from), corner(to));
        let (start, end) = ((from.0 + size.0 / 2, from.1 + size.1), (to.0 + size.0 / 2, to.1));
        format!("<path d=\"M{} {}L{} {}\" {style}/>\n", start.0, start.1, end.0, end.1)
    };

    let ([title, from, to], legend) = (headings(trace), format!("{LEGEND}{key}"));
    let lines = [(26, 16, &title), (45, 12, &from), (61, 12, &to), (79, 12, &legend)];
    let mut body =
        lines.map(|(y, size, words)| svg::text((MARGIN, y), size, "start", words)).concat();
    let dashed = format!("stroke=\"{FAINT}\" stroke-dasharray=\"5 4\"");
    body.extend(graph.repeats.iter().map(|&(from, to, _)| line(from, to, &dashed)));
    for (number, node) in graph.nodes.iter().enumerate() {
        let (x, y) = corner(number);
        if let Some((parent, step)) = node.parent {
            body += &line(parent, number, &stroke(node));
            // Put the move's label on the side away from the parent, clear of the edge.
            let (side, anchor) = if corner(parent).0 > x {
                (x + size.0 / 2 - font / 3, "end")
            } else {
                (x + size.0 / 2 + font / 3, "start")
            };
            let label = notation.write(graph.nodes[parent].board, &[step]);
            body += &svg::text((side, y - font / 3), font, anchor, label);
        }
        let inside = if compact { small_node } else { board_node };
        body +=
            &format!("<g transform=\"translate({x} {y})\">\n{}</g>\n", inside(number, node, size));
    }
    let least = lines.iter().map(|(_, size, words)| svg::width_of(words, *size)).max().unwrap_or(0);
    let corners = (0..graph.nodes.len()).map(corner);
    let far = corners.fold((0, TOP), |far, at| (far.0.max(at.0), far.1.max(at.1)));
    let whole = ((far.0 + size.0).max(least + MARGIN) + MARGIN, far.1 + size.1 + MARGIN);
    svg::document(whole, &format!("{title}, {from} {to}"), "white", &body)
}

fn stroke(node: &TraceNode) -> String {
    match node.pen() {
        (colour, 1) => format!("stroke=\"{colour}\""),
        (colour, thickness) => format!("stroke=\"{colour}\" stroke-width=\"{thickness}\""),
    }
}

fn board_node(number: usize, node: &TraceNode, size: (usize, usize)) -> String {
    let corner = ((size.0 - node.board.shape().width() * CELL) / 2, CAPTION);
    let fill = |_| format!("fill=\"{}\"", if node.on_solution { TINT } else { PALE });
    svg::rect((0, 0), size, &format!("rx=\"5\" fill=\"white\" {}", stroke(node)))
        + &svg::text((size.0 / 2, 13), 10, "middle", node.heading(number))
        + &svg::text((size.0 / 2, size.1 - 6), 10, "middle", node.costs())
        + &svg::tiles(&node.board.into(), corner, CELL, fill)
}

fn small_node(number: usize, node: &TraceNode, size: (usize, usize)) -> String {
    let fill = if node.on_solution { TINT } else { "white" };
    svg::rect((0, 0), size, &format!("rx=\"3\" fill=\"{fill}\" {}", stroke(node)))
        + &svg::text((size.0 / 2, 10), 9, "middle", format!("#{number}"))
        + &svg::text((size.0 / 2, 20), 9, "middle", format!("{}+{}", node.g, node.h))
}

/// Each node's column: centred over its children, and as far left as its level allows.
fn lay_out(graph: &TraceGraph) -> Vec<f64> {
    let mut children = vec![Vec::new(); graph.nodes.len()];
    for (number, node) in graph.nodes.iter().enumerate() {
        node.parent.inspect(|&(parent, _)| children[parent].push(number));
    }
    let mut layout =
        TreeLayout { children: &children, columns: vec![0.0; graph.nodes.len()], free: [0.0; 256] };
    if !graph.nodes.is_empty() {
        layout.place(0, 0, 0.0);
    }
    layout.columns
}

struct TreeLayout<'a> {
    children: &'a [Vec<usize>],
    columns: Vec<f64>,
    /// The leftmost unused column at each depth of the tree.
    free: [f64; 256],
}

impl TreeLayout<'_> {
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
