//! The ways in which tiles are divided into patterns. A new one is a new line of [`LISTED`].

use super::Pattern;
use crate::puzzle::Shape;

/// The partitions that are drawn by hand, each shape's best first. A solver takes the first that
/// its memory holds.
const LISTED: [Partition; 2] = [Partition::SEVEN_EIGHT, Partition::LIGHT];

/// The most tiles in a pattern of any other shape.
const LONGEST_RUN: usize = 6;

/// How a shape's tiles are divided into at most three patterns, of at most eight tiles each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Partition {
    /// It tells apart the partitions of one shape.
    pub name: &'static str,
    pub shape: Shape,
    pub cut: Cut,
    /// The longest move strings that its automaton forbids.
    pub automaton_depth: usize,
    /// Without files, its tables are built in memory on first use.
    pub files: Option<Files>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cut {
    /// A square, with each cell's pattern as a letter from `A`. The goal's blank is taken out.
    Drawn(&'static str),
    /// Runs of cells in reading order, from the last cell back.
    Runs,
}

/// How a partition's tables are stored.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Files {
    /// The name of each pattern's file. `#` stands for the cell that it has lost to the blank.
    pub tables: &'static [&'static str],
    pub automaton: &'static str,
    /// The expected length, checksum and histogram of every file.
    pub manifest: &'static str,
}

impl Partition {
    pub const SEVEN_EIGHT: Partition = Partition {
        name: "7-8",
        shape: Shape::FIFTEEN,
        cut: Cut::Drawn(
            "BBBB
             BBBB
             AAAA
             AAAA",
        ),
        // Depth 14 saves 3% of the nodes, but its four times as many states crowd the cache.
        automaton_depth: 12,
        files: Some(Files {
            tables: &["4x4-8", "4x4-7-blank#"],
            automaton: "4x4-moves",
            manifest: include_str!("../../pdb/manifest.tsv"),
        }),
    };

    /// 6-6-3, once the blank is out of `B`. `docs/performance.md` compares the others that were tried.
    pub const LIGHT: Partition = Partition {
        name: "light",
        shape: Shape::FIFTEEN,
        cut: Cut::Drawn(
            "BBBB
             BBBC
             AAAC
             AAAC",
        ),
        automaton_depth: 10,
        files: None,
    };

    /// The partitions of a shape of up to 16 cells, the best first. The last is never stored.
    pub fn of(shape: Shape) -> impl Iterator<Item = Partition> + Clone {
        let listed = LISTED.into_iter().filter(move |partition| partition.shape == shape);
        let runs =
            Partition { name: "small", shape, cut: Cut::Runs, automaton_depth: 10, files: None };
        let is_needed = listed.clone().all(|partition| partition.files.is_some());
        listed.chain(is_needed.then_some(runs))
    }

    /// The partitions whose tables are stored.
    pub fn stored() -> impl Iterator<Item = Partition> {
        LISTED.into_iter().filter(|partition| partition.files.is_some())
    }

    /// The patterns for a goal whose blank is in the top-left quadrant. `shape` is the
    /// partition's own, or its transpose.
    pub fn patterns(self, shape: Shape, blank: usize) -> Vec<Pattern> {
        let sets: Vec<u16> = match self.cut {
            Cut::Drawn(_) => self.drawn_sets().map(|cells| cells & !(1 << blank)).collect(),
            Cut::Runs => {
                let cells: Vec<_> = (0..shape.cells()).rev().filter(|&at| at != blank).collect();
                // With fewer than two tiles left out, half of a table would be unreachable.
                let runs = cells.chunks((cells.len() - 2).min(LONGEST_RUN));
                runs.map(|run| run.iter().map(|&cell| 1 << cell).sum()).collect()
            }
        };
        sets.into_iter().map(|cells| Pattern::new(shape, cells, blank)).collect()
    }

    /// The cells of each letter of the drawing.
    pub fn drawn_sets(self) -> impl Iterator<Item = u16> {
        let drawing = if let Cut::Drawn(drawing) = self.cut { drawing } else { "" };
        let cells_of = move |letter| {
            let cells = drawing.bytes().filter(u8::is_ascii_uppercase).enumerate();
            cells.map(|(cell, found)| u16::from(found == letter) << cell).sum()
        };
        (b'A'..).map(cells_of).take_while(|&cells| cells != 0)
    }
}
