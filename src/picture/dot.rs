//! A trace of A* as a Graphviz graph.

use super::{
    graph::{TraceGraph, TraceNode, headings},
    svg::FAINT,
};
use crate::{api::Trace, puzzle::Move, text::Spelling};

/// The search graph in DOT, with the solution in colour. A compact `spelling` omits the boards.
pub fn trace_dot(trace: &Trace, spelling: impl Into<Spelling>) -> String {
    let Spelling { notation, compact, .. } = spelling.into();
    let (graph, label) = (TraceGraph::of(trace), headings(trace).join("\\l"));
    let (spacing, node, size, arrow) = match compact {
        false => ("", "shape=plain", 11, 1.0),
        true => {
            (", nodesep=0.04, ranksep=0.1", "shape=box, margin=0.02, width=0, height=0", 8, 0.4)
        }
    };
    let mut dot = format!(
        "digraph search {{\n  graph [label=\"{label}\\l\", labelloc=t, labeljust=l, fontname=Helvetica{spacing}];\n  \
         node [{node}, fontname=Helvetica, fontsize={size}];\n  \
         edge [fontname=Helvetica, fontsize={size}, arrowsize={arrow}];\n"
    );
    let edge = |from: usize, to: usize, step: Move, style: &str| {
        let label = notation.write(graph.nodes[from].board, &[step]);
        format!("  n{from} -> n{to} [label=\" {label}\", {style}];\n")
    };
    for (number, node) in graph.nodes.iter().enumerate() {
        let (colour, thickness) = node.pen();
        dot += &match compact {
            false => format!(
                "  n{number} [label=<<table color=\"{colour}\" border=\"{thickness}\" cellborder=\"1\" cellspacing=\"0\">{}</table>>];\n",
                rows(number, node)
            ),
            true => format!(
                "  n{number} [label=\"#{number}\\n{}+{}\", color=\"{colour}\", penwidth={thickness}];\n",
                node.g, node.h
            ),
        };
        dot.extend(node.parent.map(|(parent, step)| {
            edge(parent, number, step, &format!("color=\"{colour}\", penwidth={thickness}"))
        }));
    }
    let dashed = format!("color=\"{FAINT}\", style=dashed, constraint=false");
    dot.extend(graph.repeats.iter().map(|&(from, to, step)| edge(from, to, step, &dashed)));
    dot + "}\n"
}

/// The HTML table rows that draw the board of `node`, with a caption above and below.
fn rows(number: usize, node: &TraceNode) -> String {
    let width = node.board.shape().width();
    let caption =
        |words: String| format!("<tr><td colspan=\"{width}\" border=\"0\">{words}</td></tr>");
    let cell = |&tile: &u8| match tile {
        0 => "<td width=\"24\" bgcolor=\"#cbd2d9\"></td>".into(),
        _ => format!("<td width=\"24\">{tile}</td>"),
    };
    let tiles: Vec<u8> = node.board.tiles().collect();
    let row = |row: &[u8]| format!("<tr>{}</tr>", row.iter().map(cell).collect::<String>());
    caption(node.heading(number))
        + &tiles.chunks(width).map(row).collect::<String>()
        + &caption(node.costs())
}
