//! A trace of A* as a Graphviz graph.

use super::{
    graph::Graph,
    svg::{ACCENT, FAINT, INK},
};
use crate::{api::Trace, puzzle::Move, text::Notation};

/// The search graph in DOT, with boards as grids and the solution in colour.
pub fn trace_dot(trace: &Trace, notation: Notation) -> String {
    let graph = Graph::of(trace);
    let mut dot = String::from(
        "digraph search {\n  node [shape=plain, fontname=Helvetica, fontsize=11];\n  edge [fontname=Helvetica, fontsize=11];\n",
    );
    let edge = |from: usize, to: usize, step: Move, style: &str| {
        format!(
            "  n{from} -> n{to} [label=\" {}\", {style}];\n",
            notation.write(graph.nodes[from].board, &[step])
        )
    };
    for (number, node) in graph.nodes.iter().enumerate() {
        let (colour, thickness) = match (node.on_solution, node.chosen) {
            (true, _) => (ACCENT, 3),
            (false, Some(_)) => (INK, 1),
            (false, None) => (FAINT, 1),
        };
        let width = node.board.shape().width();
        let caption =
            |words: String| format!("<tr><td colspan=\"{width}\" border=\"0\">{words}</td></tr>");
        let cell = |&tile: &u8| match tile {
            0 => "<td width=\"24\" bgcolor=\"#cbd2d9\"></td>".into(),
            _ => format!("<td width=\"24\">{tile}</td>"),
        };
        let tiles: Vec<u8> = node.board.tiles().collect();
        let rows: String = tiles
            .chunks(width)
            .map(|row| format!("<tr>{}</tr>", row.iter().map(cell).collect::<String>()))
            .collect();
        dot += &format!(
            "  n{number} [label=<<table color=\"{colour}\" border=\"{thickness}\" cellborder=\"1\" cellspacing=\"0\">{}{rows}{}</table>>];\n",
            caption(node.heading(number)),
            caption(node.costs())
        );
        dot.extend(node.parent.map(|(parent, step)| {
            edge(parent, number, step, &format!("color=\"{colour}\", penwidth={thickness}"))
        }));
    }
    let dashed = format!("color=\"{FAINT}\", style=dashed, constraint=false");
    dot.extend(graph.repeats.iter().map(|&(from, to, step)| edge(from, to, step, &dashed)));
    dot + "}\n"
}
