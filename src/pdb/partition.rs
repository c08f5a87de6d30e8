//! The ways in which tiles are divided into patterns. A new one is a new line of [`LISTED`].

use super::{
    Pattern,
    six_tile::{SIX_TILE_PARTITIONS, lettered, shifted},
};
use crate::puzzle::{Shape, Symmetry};

/// The partitions that are drawn by hand, each shape's best first. A solver takes the first that
/// its memory holds.
const LISTED: [Partition; 2] = [Partition::SEVEN_EIGHT, Partition::LIGHT];

/// The expected length, checksum and histogram of every stored file.
pub(crate) const MANIFEST: &str = include_str!("../../pdb/manifest.tsv");

/// The most tiles in a pattern of any other shape.
const LONGEST_RUN: usize = 6;

/// How a shape's tiles are divided into patterns. Up to 16 cells, there are at most three, of at
/// most eight tiles each.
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
    /// Several drawings for a larger shape, among which each search chooses.
    PartitionPair(&'static [&'static str]),
}

/// How a partition's tables are stored.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Files {
    /// The name of each pattern's file. `#` stands for the cell that it has lost to the blank. With
    /// no names, files are named by their cells.
    pub tables: &'static [&'static str],
    /// [`MANIFEST`], or a test's own.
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
        files: Some(Files { tables: &["4x4-8", "4x4-7-blank#"], manifest: MANIFEST }),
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

    /// The partition of a shape of 17 to 25 cells, or of its transpose.
    pub fn sixes(shape: Shape) -> Option<Partition> {
        Partition::all_sixes().find(|it| it.shape == shape || it.shape == shape.transposed())
    }

    fn all_sixes() -> impl Iterator<Item = Partition> {
        SIX_TILE_PARTITIONS.into_iter().map(|(name, width, height, drawings)| Partition {
            name,
            shape: Shape::known(width, height),
            cut: Cut::PartitionPair(drawings),
            automaton_depth: 12,
            files: Some(Files { tables: &[], manifest: MANIFEST }),
        })
    }

    /// The partitions whose tables are stored.
    pub fn stored() -> impl Iterator<Item = Partition> {
        LISTED
            .into_iter()
            .chain(Partition::all_sixes())
            .filter(|partition| partition.files.is_some())
    }

    /// The ways to turn a board of `shape` so that its goal's `blank` is where the tables have it.
    /// Each gives a view of the board with each of the [`Partition::divisions`].
    pub fn symmetries(self, shape: Shape, blank: usize) -> Vec<Symmetry> {
        if shape.is_packable() {
            return [false, true].map(|it| Symmetry::towards_origin(shape, blank, it)).into();
        }
        let upright = Symmetry::all(shape).filter(|it| it.shape() == self.shape);
        let nearest = upright.clone().map(|it| it.cell(blank)).min();
        upright.filter(|it| Some(it.cell(blank)) == nearest).take(2).collect()
    }

    /// The patterns of each drawing, for a goal that has been turned to have this shape and blank.
    pub fn divisions(self, shape: Shape, blank: usize) -> Vec<Vec<Pattern>> {
        let divisions: Vec<Vec<u32>> = match self.cut {
            Cut::Drawn(_) => vec![self.drawn_sets().map(|cells| cells & !(1 << blank)).collect()],
            Cut::Runs => {
                let cells: Vec<_> = (0..shape.cells()).rev().filter(|&at| at != blank).collect();
                // With fewer than two tiles left out, half of a table would be unreachable.
                let runs = cells.chunks((cells.len() - 2).min(LONGEST_RUN));
                vec![runs.map(|run| run.iter().map(|&cell| 1 << cell).sum()).collect()]
            }
            Cut::PartitionPair(drawings) => {
                drawings.iter().map(|it| shifted(it, shape, blank)).collect()
            }
        };
        let patterns = |sets: Vec<u32>| sets.into_iter().map(|it| Pattern::new(shape, it, blank));
        divisions.into_iter().map(|sets| patterns(sets).collect()).collect()
    }

    /// The patterns whose tables some goals need, each once. Their `blanks` are on its own shape.
    pub fn patterns(self, blanks: impl IntoIterator<Item = usize>) -> Vec<Pattern> {
        let mut patterns = Vec::new();
        for blank in blanks {
            for symmetry in self.symmetries(self.shape, blank) {
                for pattern in self.divisions(symmetry.shape(), symmetry.cell(blank)).concat() {
                    if !patterns.contains(&pattern) {
                        patterns.push(pattern);
                    }
                }
            }
        }
        patterns
    }

    /// The same for every goal.
    pub fn every_pattern(self) -> Vec<Pattern> {
        self.patterns(0..self.shape.cells())
    }

    /// The cells of each letter of a [`Cut::Drawn`].
    pub fn drawn_sets(self) -> impl Iterator<Item = u32> {
        let drawing = if let Cut::Drawn(drawing) = self.cut { drawing } else { "" };
        lettered(drawing.bytes().filter(u8::is_ascii_uppercase))
    }
}
