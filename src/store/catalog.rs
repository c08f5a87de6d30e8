//! The files that make up each stored set of tables, and what they should hold.

use std::path::Path;

use super::{FORMAT_VERSION, Header};
use crate::{
    pdb::{Automaton, Cohorts, Partition, Pattern, Table, build_bytes},
    puzzle::ones,
};

/// One stored file: a table, or the duplicate-move automaton.
#[derive(Clone, Copy, Debug)]
pub struct TableFile {
    pub(super) partition: Partition,
    pub(super) pattern: Option<Pattern>,
}

impl TableFile {
    /// The set that `make pdb` and the daemon prepare.
    pub const USUAL_SET: &str = Partition::SEVEN_EIGHT.name;

    /// The names of the stored sets.
    pub fn sets() -> impl Iterator<Item = &'static str> {
        Partition::stored().map(|partition| partition.name)
    }

    /// The usual files of the set of this name: its tables, and then its automaton. On 4x4 they
    /// serve every goal, and on larger shapes those whose blank is in a corner.
    pub fn of_set(name: &str) -> Vec<TableFile> {
        let usual = |set: Partition| {
            if set.shape.is_packable() { set.every_pattern() } else { set.patterns([0]) }
        };
        let sets = Partition::stored().filter(|set| set.name == name);
        sets.flat_map(|set| TableFile::of(set, usual(set))).collect()
    }

    /// The same, with the tables that any other goal needs.
    pub fn for_every_goal(name: &str) -> Vec<TableFile> {
        let sets = Partition::stored().filter(|set| set.name == name);
        sets.flat_map(|set| TableFile::of(set, set.every_pattern())).collect()
    }

    pub(super) fn of(
        partition: Partition,
        patterns: Vec<Pattern>,
    ) -> impl Iterator<Item = TableFile> {
        let patterns = patterns.into_iter().map(Some).chain([None]);
        patterns.map(move |pattern| TableFile { partition, pattern })
    }

    /// The file's name.
    pub fn name(self) -> String {
        let (shape, stems) =
            (self.partition.shape, self.partition.files.map_or(&[][..], |it| it.tables));
        let stem =
            self.pattern.map_or(format!("{shape}-moves"), |Pattern { cells, blank, .. }| {
                let mut letters = self.partition.drawn_sets().zip(stems);
                let Some((drawn, stem)) = letters.find(|(drawn, _)| drawn & cells != 0) else {
                    return format!("{shape}-{cells:07x}-{blank}");
                };
                let lost = ones(drawn & !cells).next();
                stem.replace('#', &lost.map(|cell| cell.to_string()).unwrap_or_default())
            });
        format!("{stem}.v{FORMAT_VERSION}.pdb")
    }

    /// Whether `path` is named as these files are, in any version of the format.
    pub(super) fn is_name(path: &Path, extension: &str) -> bool {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let is_ours = |set: Partition| name.starts_with(&format!("{}-", set.shape));
        path.extension().is_some_and(|found| found == extension)
            && name.contains(".v")
            && Partition::stored().any(is_ours)
    }

    /// The length of the file less its header. The manifest knows it sooner than counting does.
    pub(super) fn body_bytes(self) -> usize {
        let listed = self.listed().and_then(|line| line.split('\t').nth(1)?.parse().ok());
        listed.unwrap_or_else(|| {
            self.pattern.map_or(self.automaton_bytes(), |pattern| {
                Table::bytes(pattern, Cohorts::count_for(pattern.shape, pattern.tiles()))
            })
        })
    }

    /// The most memory that building it takes.
    pub(super) fn build_bytes(self) -> usize {
        self.pattern.map_or(self.automaton_bytes(), |pattern| {
            Cohorts::bytes(pattern.shape)
                + build_bytes(pattern, Cohorts::count_for(pattern.shape, pattern.tiles()))
        })
    }

    fn automaton_bytes(self) -> usize {
        Automaton::build_bytes(self.partition.shape, self.partition.automaton_depth)
    }

    /// The fields of the header that say what a file holds.
    pub(super) fn identity(self) -> Header {
        let (cells, blank) = self.pattern.map_or((0, 0), |pattern| (pattern.cells, pattern.blank));
        let shape = self.partition.shape;
        let shape = (shape.width() as u8, shape.height() as u8);
        Header { shape, cells, blank, ..Header::default() }
    }

    /// The line of `pdb/manifest.tsv` that describes a file with this header. The many tables of
    /// larger shapes are listed without their histograms.
    pub fn manifest_line(self, header: &Header) -> String {
        let Header { length, checksum, histogram, .. } = header;
        let histogram: Vec<String> = histogram
            .iter()
            .filter(|_| self.partition.shape.is_packable())
            .map(u64::to_string)
            .collect();
        let line = format!("{}\t{length}\t{checksum:016x}\t{}", self.name(), histogram.join(" "));
        line.trim_end().into()
    }

    pub(super) fn matches_manifest(self, header: &Header) -> bool {
        self.listed() == Some(&self.manifest_line(header))
    }

    fn listed(self) -> Option<&'static str> {
        let name = self.name();
        self.partition.files?.manifest.lines().find(|line| line.split('\t').next() == Some(&name))
    }
}
