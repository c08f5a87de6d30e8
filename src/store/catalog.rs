//! The files that make up each stored set of tables, and what they should hold.

use std::path::Path;

use super::{FORMAT_VERSION, Header};
use crate::{
    heuristic::Splits,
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

    /// The files of the set of this name: its tables for every goal, and then its automaton.
    pub fn of_set(name: &str) -> Vec<TableFile> {
        Partition::stored().filter(|set| set.name == name).flat_map(TableFile::of).collect()
    }

    pub(super) fn of(partition: Partition) -> impl Iterator<Item = TableFile> {
        let patterns = every_pattern(partition).into_iter().map(Some).chain([None]);
        patterns.map(move |pattern| TableFile { partition, pattern })
    }

    /// The file's name.
    pub fn name(self) -> String {
        let files = self.partition.files.expect("only stored partitions have files");
        let stem = self.pattern.map_or(files.automaton.into(), |pattern| {
            let mut letters = self.partition.drawn_sets().zip(files.tables);
            let (drawn, stem) = letters
                .find(|(drawn, _)| drawn & pattern.cells != 0)
                .expect("each letter of a stored partition has a name");
            let lost = ones(drawn & !pattern.cells).next();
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
            self.pattern.map_or(Automaton::build_bytes(self.partition.automaton_depth), |pattern| {
                Table::bytes(pattern, Cohorts::count_for(pattern.shape, pattern.tiles()))
            })
        })
    }

    /// The most memory that building it takes.
    pub(super) fn build_bytes(self) -> usize {
        self.pattern.map_or(Automaton::build_bytes(self.partition.automaton_depth), |pattern| {
            Cohorts::BYTES
                + build_bytes(pattern, Cohorts::count_for(pattern.shape, pattern.tiles()))
        })
    }

    /// The fields of the header that say what a file holds.
    pub(super) fn identity(self) -> Header {
        let (cells, blank) = self.pattern.map_or((0, 0), |pattern| (pattern.cells, pattern.blank));
        let shape = self.partition.shape;
        let shape = (shape.width() as u8, shape.height() as u8);
        Header { shape, cells, blank, ..Header::default() }
    }

    /// The line of `pdb/manifest.tsv` that describes a file with this header.
    pub fn manifest_line(self, header: &Header) -> String {
        let Header { length, checksum, histogram, .. } = header;
        let histogram: Vec<String> = histogram.iter().map(u64::to_string).collect();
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

/// The patterns that any goal needs, each once.
pub(super) fn every_pattern(partition: Partition) -> Vec<Pattern> {
    let mut patterns = Vec::new();
    let blanks = 0..partition.shape.cells();
    for pattern in blanks.flat_map(|blank| Splits::patterns(partition, blank)) {
        if !patterns.contains(&pattern) {
            patterns.push(pattern);
        }
    }
    patterns
}
