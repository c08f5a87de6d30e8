//! The files that make up the stored tables, and what they should hold.

use super::{
    FORMAT_VERSION, Header, Pattern, header::HEADER_BYTES, rank::FACTORIALS, table::row_bytes,
};
use crate::puzzle::Shape;

/// The expected checksum and histogram of every file.
const MANIFEST: &str = include_str!("../../pdb/manifest.tsv");

/// One stored file: a table, or the duplicate-move automaton.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Item(pub(crate) Option<Pattern>);

impl Item {
    pub(crate) const AUTOMATON: Item = Item(None);
    /// The longest move strings that the stored automaton forbids. Depth 14 saves 3% of the nodes,
    /// but its four times as many states crowd the cache, and the search takes longer.
    pub(super) const AUTOMATON_DEPTH: usize = 12;

    /// The 8-tile table, the four forms of the 7-tile table, and the automaton.
    pub fn all() -> [Item; 6] {
        let table =
            |blank, part: usize| Item(Some(Pattern::partition(Shape::FIFTEEN, blank)[part]));
        [table(0, 0), table(0, 1), table(1, 1), table(4, 1), table(5, 1), Item::AUTOMATON]
    }

    /// The file's name.
    pub fn file_name(self) -> String {
        let what = match self.0 {
            None => "moves".into(),
            Some(pattern) if pattern.tiles() == 8 => "8".into(),
            Some(pattern) => format!("7-blank{}", pattern.cells.trailing_ones()),
        };
        format!("4x4-{what}.v{FORMAT_VERSION}.pdb")
    }

    /// The size of a table's file, or room for the automaton's and a copy of it.
    pub(super) fn bytes(self) -> usize {
        let table = |tiles, cohorts| HEADER_BYTES + FACTORIALS[tiles] * row_bytes(cohorts);
        match self.0.map(Pattern::tiles) {
            Some(8) => table(8, 35_347),
            Some(tiles) => table(tiles, 27_748),
            None => 512 << 10,
        }
    }

    /// Whether `name` is one of these files, in any version of the format.
    pub(super) fn is_file_name(name: &str) -> bool {
        name.starts_with("4x4-") && name.ends_with(".pdb")
    }

    /// The fields of the header that say which item a file holds.
    pub(super) fn identity(self) -> Header {
        let (cells, blank) = self.0.map_or((0, 0), |pattern| (pattern.cells, pattern.blank));
        Header { shape: (4, 4), cells, blank, ..Header::default() }
    }

    /// The line of `pdb/manifest.tsv` that describes a file with this header.
    pub fn manifest_line(self, header: &Header) -> String {
        let histogram: Vec<String> = header.histogram.iter().map(u64::to_string).collect();
        let line = format!(
            "{}\t{}\t{:016x}\t{}",
            self.file_name(),
            header.length,
            header.checksum,
            histogram.join(" ")
        );
        line.trim_end().into()
    }

    pub(super) fn matches_manifest(self, header: &Header) -> bool {
        let line = self.manifest_line(header);
        MANIFEST.lines().any(|expected| expected == line)
    }
}
