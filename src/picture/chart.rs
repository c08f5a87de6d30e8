//! A comparison as a bar chart of nodes generated, on a log scale.

use super::{
    counted, end_captions,
    svg::{self, BLUE, GRIDLINE, ORANGE},
};
use crate::{
    api::{Algorithm, Reason},
    protocol::{Outcome, Reply},
};

const LEFT: usize = 170;
const PLOT: usize = 440;
const RIGHT: usize = 230;
const ROW: usize = 24;

/// Draws an SVG bar chart with one panel per board. A panel's rows are replies to
/// [`Task::Measure`](crate::protocol::Task::Measure); replies with no node counts are left out.
pub fn chart_svg(panels: &[Vec<Reply>]) -> String {
    let works = panels.iter().flatten().filter_map(|row| row.work.as_ref());
    let most = works.map(|work| work.generated).max().unwrap_or(1);
    let decades = most.max(1).ilog10() + 1;
    let across =
        |nodes: u64| ((nodes.max(1) as f64).log10() / f64::from(decades) * PLOT as f64) as usize;
    let title = "Nodes generated, on a log scale";
    let (mut body, mut y) = (svg::text((16, 28), 16, "start", title), 34);
    for panel in panels {
        let rows: Vec<_> = panel
            .iter()
            .filter_map(|row| Some((&row.outcome, row.puzzle.as_ref()?, row.work.as_ref()?)))
            .collect();
        let Some((_, puzzle, _)) = rows.first() else { continue };
        let length = rows.iter().find_map(|(outcome, ..)| match outcome {
            Outcome::Solved { length, .. } => Some(format!(": {}", counted(*length, "move"))),
            _ => None,
        });
        let [from, to] = end_captions(puzzle);
        let heading = format!("{from} {to}{}", length.unwrap_or_default());
        body += &svg::text((16, y + 20), 13, "start", heading);
        y += 32;
        let height = rows.len() * ROW;
        for nodes in (0..=decades).map(|decade| 10u64.saturating_pow(decade)) {
            let x = LEFT + across(nodes);
            body += &svg::rect((x, y), (1, height), &format!("fill=\"{GRIDLINE}\""));
            body +=
                &svg::text((x, y + height + 17), 11, "middle", svg::power_of_ten(nodes.ilog10()));
        }
        for (outcome, _, work) in rows {
            let is_ida = work.algorithm == Algorithm::Ida.name();
            let (algorithm, colour) = if is_ida { ("IDA*", BLUE) } else { ("A*", ORANGE) };
            let (opacity, note) = match outcome {
                Outcome::Solved { .. } => (1.0, ""),
                Outcome::Limit { reason: Reason::Memory, .. } => (0.35, ", then out of memory"),
                _ => (0.35, ", then out of time"),
            };
            let name = format!("{algorithm}, {}", work.heuristic.name());
            let bar = across(work.generated);
            let fill = format!("fill=\"{colour}\" opacity=\"{opacity}\"");
            let count = format!("{}{note}", work.generated);
            body += &svg::text((LEFT - 8, y + 16), 12, "end", name);
            body += &svg::rect((LEFT, y + 4), (bar.max(1), ROW - 8), &fill);
            body += &svg::text((LEFT + bar + 6, y + 16), 12, "start", count);
            y += ROW;
        }
        y += 28;
    }
    svg::document((LEFT + PLOT + RIGHT, y + 4), title, "white", &body)
}
