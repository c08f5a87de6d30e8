//! A comparison over many boards, as means by solution length: the table that textbooks print.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{counted, starred};
use crate::{
    api::{Algorithm, Heuristic},
    protocol::{Outcome, Reply},
    puzzle::Grid,
};

/// One algorithm with one heuristic.
pub(super) type Series = (Algorithm, Heuristic);

/// Running sums over the boards of a comparison. They take no more memory as boards are added.
#[derive(Default)]
pub struct Means {
    /// In the order in which they first came.
    pub(super) series: Vec<Series>,
    /// By length, and by the number of the series.
    sums: BTreeMap<(usize, usize), Sums>,
    /// How many boards have each length, and how many no row solved.
    boards: BTreeMap<usize, usize>,
    unsolved: usize,
    /// The first board's goal, and whether any has had another.
    pub(super) goal: Option<(Grid, bool)>,
}

#[derive(Default)]
struct Sums {
    boards: usize,
    stopped: usize,
    expanded: u64,
    generated: u64,
    branching_factor: f64,
}

/// The means of one algorithm with one heuristic, on the boards of one length.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Mean {
    /// The optimal length.
    pub length: usize,
    /// The search.
    pub algorithm: Algorithm,
    /// Its heuristic.
    pub heuristic: Heuristic,
    /// How many boards there were.
    pub boards: usize,
    /// On how many it ran out of time or memory. With any, the true means are higher.
    pub stopped: usize,
    /// Nodes expanded.
    pub expanded: f64,
    /// Nodes generated.
    pub generated: f64,
    /// The effective branching factor, unless a search was stopped or the length is 0.
    pub branching_factor: Option<f64>,
}

impl Means {
    /// Adds one board's replies to [`Task::Measure`](crate::protocol::Task::Measure).
    pub fn add(&mut self, rows: &[Reply]) {
        let length = |row: &Reply| {
            if let Outcome::Solved { length, .. } = row.outcome { Some(length) } else { None }
        };
        let Some(length) = rows.iter().find_map(length) else {
            return self.unsolved += usize::from(rows.iter().any(|row| row.work.is_some()));
        };
        *self.boards.entry(length).or_default() += 1;
        for row in rows {
            let (Some(puzzle), Some(work)) = (&row.puzzle, &row.work) else { continue };
            let (first, has_others) =
                self.goal.get_or_insert_with(|| (puzzle.completed_goal(), false));
            *has_others |= *first != puzzle.completed_goal();
            let algorithm =
                if work.peak_open.is_some() { Algorithm::Astar } else { Algorithm::Ida };
            let known = self.series.iter().position(|&it| it == (algorithm, work.heuristic));
            let number = known.unwrap_or(self.series.len());
            self.series.extend(known.is_none().then_some((algorithm, work.heuristic)));
            let sums = self.sums.entry((length, number)).or_default();
            sums.boards += 1;
            sums.stopped += usize::from(!matches!(row.outcome, Outcome::Solved { .. }));
            sums.expanded += work.expanded;
            sums.generated += work.generated;
            sums.branching_factor += work.branching_factor.unwrap_or(0.0);
        }
    }

    /// How many boards have been measured.
    pub fn boards(&self) -> usize {
        self.boards.values().sum::<usize>() + self.unsolved
    }

    /// The means, by length.
    pub fn all(&self) -> impl Iterator<Item = Mean> {
        self.sums.iter().map(|(&(length, number), sums)| {
            let ((algorithm, heuristic), Sums { boards, stopped, .. }) =
                (self.series[number], sums);
            let mean = |sum: f64| (sum / *boards as f64 * 1e4).round() / 1e4;
            Mean {
                length,
                algorithm,
                heuristic,
                boards: *boards,
                stopped: *stopped,
                expanded: mean(sums.expanded as f64),
                generated: mean(sums.generated as f64),
                branching_factor: (*stopped == 0 && length > 0)
                    .then(|| mean(sums.branching_factor)),
            }
        })
    }

    /// For each algorithm, a table of nodes generated and one of branching factors.
    pub fn text(&self) -> String {
        let generated =
            |it: &Mean| format!("{}{:.0}", if it.stopped > 0 { ">" } else { "" }, it.generated);
        let factor = |it: &Mean| it.branching_factor.map_or("-".into(), |it| format!("{it:.2}"));
        let is_used = |algorithm: &Algorithm| self.series.iter().any(|it| it.0 == *algorithm);
        let tables = Algorithm::ALL.into_iter().filter(is_used).flat_map(|algorithm| {
            [
                self.table(algorithm, "nodes generated", generated),
                self.table(algorithm, "b*", factor),
            ]
        });
        let notes =
            self.notes(">").into_iter().map(|note| note + "\n").reduce(|all, note| all + &note);
        tables.chain(notes).collect::<Vec<_>>().join("\n")
    }

    /// What must be known to read the means, where this `mark` is on those that are too low.
    pub(super) fn notes(&self, mark: &str) -> Vec<String> {
        let is_low = self.sums.values().any(|sums| sums.stopped > 0);
        let low = is_low
            .then(|| format!("{mark} marks a mean that is too low, since a search was stopped."));
        let left_out = (self.unsolved > 0).then(|| {
            format!("Left out: {} that no search solved.", counted(self.unsolved, "board"))
        });
        low.into_iter().chain(left_out).collect()
    }

    fn table(&self, algorithm: Algorithm, name: &str, cell: impl Fn(&Mean) -> String) -> String {
        let column = |heading: &str, cell: &dyn Fn(usize, usize) -> String| -> Vec<String> {
            let cells = self.boards.iter().map(|(&length, &boards)| cell(length, boards));
            let cells: Vec<String> = [heading.into()].into_iter().chain(cells).collect();
            let width = cells.iter().map(String::len).max().unwrap_or(0);
            cells.iter().map(|cell| format!("{cell:>width$}")).collect()
        };
        let mut columns = vec![
            column("length", &|it, _| it.to_string()),
            column("boards", &|_, it| it.to_string()),
        ];
        for &(_, heuristic) in self.series.iter().filter(|series| series.0 == algorithm) {
            columns.push(column(heuristic.name(), &|length, _| {
                let is_it = |it: &Mean| {
                    (it.length, it.algorithm, it.heuristic) == (length, algorithm, heuristic)
                };
                self.all().find(is_it).map_or("-".into(), |mean| cell(&mean))
            }));
        }
        let line =
            |at: usize| columns.iter().map(|it| &it[at][..]).collect::<Vec<_>>().join("  ") + "\n";
        let lines: String = (0..=self.boards.len()).map(line).collect();
        format!("{}: mean {name}, by solution length\n{lines}", starred(algorithm))
    }
}
