//! Partitions of the tiles into disjoint patterns. To add a partition, add it to [`LISTED`].

use super::{
    Pattern,
    six_tile::{SIX_TILE_PARTITIONS, lettered, shifted},
};
use crate::puzzle::{Shape, Symmetry};

/// The drawn partitions, best first for each shape. A solver takes the first that fits in memory.
const LISTED: [Partition; 2] = [Partition::SEVEN_EIGHT, Partition::LIGHT];

/// The expected length, checksum and histogram of every stored file.
pub(crate) const MANIFEST: &str = include_str!("../../pdb/manifest.tsv");

/// The most tiles in a pattern of a [`PatternLayout::Runs`] partition.
const LONGEST_RUN: usize = 6;

/// A partition of a shape's tiles into patterns. Shapes of up to 16 cells have at most three
/// patterns, of at most eight tiles each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Partition {
    /// The name that tells this partition from others of the same shape.
    pub name: &'static str,
    pub shape: Shape,
    pub cut: PatternLayout,
    /// The length of the longest move strings that the partition's automaton forbids.
    pub automaton_depth: usize,
    /// How the tables are stored, or `None` if they are built in memory on first use.
    pub files: Option<StoredFiles>,
}

/// How a partition assigns cells to patterns.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PatternLayout {
    /// A square of letters from `A`, naming each cell's pattern. The goal's blank cell is removed.
    Drawn(&'static str),
    /// Patterns are runs of consecutive cells in reading order, starting from the last cell.
    Runs,
    /// Several letter grids for a shape of 14 to 25 cells, among which each search chooses.
    SixTile(&'static [&'static str]),
}

/// How a partition's tables are stored.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredFiles {
    /// Each pattern's file name, where `#` stands for the cell of the pattern that the goal's blank
    /// takes. If this list is empty, files are named after their patterns' cells.
    pub tables: &'static [&'static str],
    /// The manifest that the files must match: [`MANIFEST`], except in tests.
    pub manifest: &'static str,
}

impl Partition {
    pub const SEVEN_EIGHT: Partition = Partition {
        name: "7-8",
        shape: Shape::FIFTEEN,
        cut: PatternLayout::Drawn(
            "BBBB
             BBBB
             AAAA
             AAAA",
        ),
        // Depth 14 saves 3% of the nodes, but has four times the states, which crowd the cache.
        automaton_depth: 12,
        files: Some(StoredFiles { tables: &["4x4-8", "4x4-7-blank#"], manifest: MANIFEST }),
    };

    /// The 6-6-3 partition (`B` loses a cell to the blank). Other 6-6-3 and 6-5-4 partitions need up to
    /// 2.3 times the nodes. 7-7-1 needs a fifth, but leaves no room for a search in 64 MiB.
    pub const LIGHT: Partition = Partition {
        name: "light",
        shape: Shape::FIFTEEN,
        cut: PatternLayout::Drawn(
            "BBBB
             BBBC
             AAAC
             AAAC",
        ),
        automaton_depth: 10,
        files: None,
    };

    /// The partitions of a `shape` of up to 16 cells, best first. The last needs no stored files.
    pub fn of(shape: Shape) -> impl Iterator<Item = Partition> + Clone {
        let listed = LISTED.into_iter().filter(move |partition| partition.shape == shape);
        let runs = Partition {
            name: "small",
            shape,
            cut: PatternLayout::Runs,
            automaton_depth: 10,
            files: None,
        };
        let is_needed = listed.clone().all(|partition| partition.files.is_some());
        listed.chain(is_needed.then_some(runs))
    }

    /// The six-tile partition for a `shape` of 14 to 25 cells except 4x4. Above 16 cells it may be of the
    /// transposed shape.
    pub fn six_tile(shape: Shape) -> Option<Partition> {
        let of = |shape| Partition::all_six_tile().find(|it| it.shape == shape);
        of(shape).or_else(|| of(shape.transposed()))
    }

    /// Whether the partition is one of those for [`Race`](crate::search::Race).
    pub fn is_six_tile(self) -> bool {
        matches!(self.cut, PatternLayout::SixTile(_))
    }

    fn all_six_tile() -> impl Iterator<Item = Partition> {
        SIX_TILE_PARTITIONS.into_iter().map(|(name, width, height, drawings)| Partition {
            name,
            shape: Shape::known(width, height),
            cut: PatternLayout::SixTile(drawings),
            automaton_depth: if width * height > 16 { 12 } else { 10 },
            // Up to 16 cells, the tables take only a tenth of a second to build.
            files: (width * height > 16).then_some(StoredFiles { tables: &[], manifest: MANIFEST }),
        })
    }

    /// The partitions whose tables are stored.
    pub fn stored() -> impl Iterator<Item = Partition> {
        LISTED.into_iter().chain(Partition::all_six_tile()).filter(|it| it.files.is_some())
    }

    /// The one or two symmetries of `shape` that take the goal's `blank` to a cell that the tables
    /// are built for. Each can be combined with any of the [`Partition::pattern_sets`].
    pub fn symmetries(self, shape: Shape, blank: usize) -> Vec<Symmetry> {
        if !self.is_six_tile() {
            return [false, true].map(|it| Symmetry::towards_origin(shape, blank, it)).into();
        }
        let upright = Symmetry::all(shape).filter(|it| it.shape() == self.shape);
        let nearest = upright.clone().map(|it| it.cell(blank)).min();
        upright.filter(|it| Some(it.cell(blank)) == nearest).take(2).collect()
    }

    /// Each alternative set of disjoint patterns, for a goal's `shape` and `blank` after symmetry.
    pub fn pattern_sets(self, shape: Shape, blank: usize) -> Vec<Vec<Pattern>> {
        let masks: Vec<Vec<u32>> = match self.cut {
            PatternLayout::Drawn(_) => {
                vec![self.drawn_sets().map(|cells| cells & !(1 << blank)).collect()]
            }
            PatternLayout::Runs => {
                let cells: Vec<_> = (0..shape.cells()).rev().filter(|&at| at != blank).collect();
                // If a pattern left out fewer than two tiles, half its table would be unreachable.
                let runs = cells.chunks((cells.len() - 2).min(LONGEST_RUN));
                vec![runs.map(|run| run.iter().map(|&cell| 1 << cell).sum()).collect()]
            }
            PatternLayout::SixTile(drawings) => {
                drawings.iter().map(|it| shifted(it, shape, blank)).collect()
            }
        };
        let patterns = |sets: Vec<u32>| sets.into_iter().map(|it| Pattern::new(shape, it, blank));
        masks.into_iter().map(|sets| patterns(sets).collect()).collect()
    }

    /// The distinct patterns needed by goals on `self.shape` whose blank is in one of `blanks`.
    pub fn patterns(self, blanks: impl IntoIterator<Item = usize>) -> Vec<Pattern> {
        let mut patterns = Vec::new();
        for blank in blanks {
            for symmetry in self.symmetries(self.shape, blank) {
                for pattern in self.pattern_sets(symmetry.shape(), symmetry.cell(blank)).concat() {
                    if !patterns.contains(&pattern) {
                        patterns.push(pattern);
                    }
                }
            }
        }
        patterns
    }

    /// The distinct patterns needed to serve every goal, wherever its blank is.
    pub fn every_pattern(self) -> Vec<Pattern> {
        self.patterns(0..self.shape.cells())
    }

    /// The cell mask of each letter of a [`PatternLayout::Drawn`] partition. Others yield none.
    pub fn drawn_sets(self) -> impl Iterator<Item = u32> {
        let drawing = if let PatternLayout::Drawn(drawing) = self.cut { drawing } else { "" };
        lettered(drawing.bytes().filter(u8::is_ascii_uppercase))
    }
}
