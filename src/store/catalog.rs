//! The files that make up each stored set of tables, and what they should hold.

use std::path::Path;

use super::{FORMAT_VERSION, Header};
use crate::{
    pdb::{Automaton, Cohorts, MANIFEST, Partition, Pattern, Table, build_bytes, multi},
    puzzle::{Shape, ones},
};

/// One stored file: a table, or the duplicate-move automaton.
#[derive(Clone, Copy, Debug)]
pub struct TableFile(pub(super) FileContents);

#[derive(Clone, Copy, Debug)]
pub(super) enum FileContents {
    Table(Partition, Pattern),
    Automaton(Partition),
    Multi,
}

impl TableFile {
    /// The name of the set of tables that `make pdb` and the daemon prepare.
    pub const USUAL_SET: &str = Partition::SEVEN_EIGHT.name;
    /// The name of the set that holds the multi-tile metric's table.
    pub const MULTI_SET: &str = "multi";
    pub(super) const MULTI: TableFile = TableFile(FileContents::Multi);

    /// The names of all sets of tables that can be stored.
    pub fn sets() -> impl Iterator<Item = &'static str> {
        Partition::stored().map(|partition| partition.name).chain([TableFile::MULTI_SET])
    }

    /// The usual files of the set `name`: its tables, and then any automaton. On 4x4 they serve
    /// every goal, and on larger shapes the goals whose blank is in a corner.
    pub fn of_set(name: &str) -> Vec<TableFile> {
        TableFile::named(name, |shape| if shape.is_packable() { shape.cells() } else { 1 })
    }

    /// All files of the set `name`, including the tables for goals with the blank in any cell.
    pub fn for_every_goal(name: &str) -> Vec<TableFile> {
        TableFile::named(name, Shape::cells)
    }

    /// The files of the set `name`, for goals with the blank in the first `blanks(shape)` cells.
    fn named(name: &str, blanks: fn(Shape) -> usize) -> Vec<TableFile> {
        let sets = Partition::stored().filter(|set| set.name == name);
        let files = sets.flat_map(|set| TableFile::of(set, set.patterns(0..blanks(set.shape))));
        files.chain((name == TableFile::MULTI_SET).then_some(TableFile::MULTI)).collect()
    }

    pub(super) fn of(
        partition: Partition,
        patterns: Vec<Pattern>,
    ) -> impl Iterator<Item = TableFile> {
        let tables =
            patterns.into_iter().map(move |pattern| FileContents::Table(partition, pattern));
        tables.chain([FileContents::Automaton(partition)]).map(TableFile)
    }

    /// The file's name, which includes the format version.
    pub fn name(self) -> String {
        let stem = match self.0 {
            FileContents::Table(partition, pattern) => table_stem(partition, pattern),
            FileContents::Automaton(partition) => format!("{}-moves", partition.shape),
            FileContents::Multi => format!("{}-{}", Shape::FIFTEEN, TableFile::MULTI_SET),
        };
        format!("{stem}.v{FORMAT_VERSION}.pdb")
    }

    /// A description of the file's contents, for messages.
    pub fn contents(self) -> &'static str {
        match self.0 {
            FileContents::Table(..) => "an additive pattern database",
            FileContents::Automaton(_) => "the duplicate-move automaton",
            FileContents::Multi => "the table of the multi-tile metric",
        }
    }

    /// Whether `path` has `extension` and is named like a table file of any format version.
    pub(super) fn is_name(path: &Path, extension: &str) -> bool {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let is_ours = |set: Partition| name.starts_with(&format!("{}-", set.shape));
        path.extension().is_some_and(|found| found == extension)
            && name.contains(".v")
            && Partition::stored().any(is_ours)
    }

    /// The file's length without its header. The manifest is tried first, as computing it is slow.
    pub(super) fn body_bytes(self) -> usize {
        let listed = self.listed().and_then(|line| line.split('\t').nth(1)?.parse().ok());
        listed.unwrap_or_else(|| match self.0 {
            FileContents::Table(_, pattern) => Table::bytes(pattern, cohorts(pattern)),
            FileContents::Automaton(_) => self.build_bytes(),
            FileContents::Multi => multi::BYTES,
        })
    }

    /// The peak memory for building the file's contents.
    pub(super) fn build_bytes(self) -> usize {
        match self.0 {
            FileContents::Table(_, pattern) => {
                Cohorts::bytes(pattern.shape) + build_bytes(pattern, cohorts(pattern))
            }
            FileContents::Automaton(set) => Automaton::build_bytes(set.shape, set.automaton_depth),
            FileContents::Multi => multi::BUILD_BYTES,
        }
    }

    /// A header with only the fields that identify this file's contents: shape, cells and blank.
    pub(super) fn identity(self) -> Header {
        let (cells, blank) = match self.0 {
            FileContents::Table(_, pattern) => (pattern.cells, pattern.blank),
            FileContents::Automaton(_) => (0, 0),
            FileContents::Multi => {
                (multi::FOLLOWED.0.iter().fold(0, |cells, cell| cells | 1 << cell), 15)
            }
        };
        let shape = (self.shape().width() as u8, self.shape().height() as u8);
        Header { shape, cells, blank, ..Header::default() }
    }

    /// The line of `pdb/manifest.tsv` that describes this file, given its `header`. The many tables
    /// of shapes above 16 cells are listed without their histograms.
    pub fn manifest_line(self, header: &Header) -> String {
        let Header { length, checksum, histogram, .. } = header;
        let histogram: Vec<String> =
            histogram.iter().filter(|_| self.shape().is_packable()).map(u64::to_string).collect();
        let line = format!("{}\t{length}\t{checksum:016x}\t{}", self.name(), histogram.join(" "));
        line.trim_end().into()
    }

    pub(super) fn matches_manifest(self, header: &Header) -> bool {
        self.listed() == Some(&self.manifest_line(header))
    }

    pub(super) fn shape(self) -> Shape {
        self.partition().map_or(Shape::FIFTEEN, |partition| partition.shape)
    }

    fn partition(self) -> Option<Partition> {
        match self.0 {
            FileContents::Table(partition, _) | FileContents::Automaton(partition) => {
                Some(partition)
            }
            FileContents::Multi => None,
        }
    }

    fn listed(self) -> Option<&'static str> {
        let manifest = self.partition().map_or(Some(MANIFEST), |it| Some(it.files?.manifest))?;
        let name = self.name();
        manifest.lines().find(|line| line.split('\t').next() == Some(&name))
    }
}

/// Two table files are equal if their names are.
impl PartialEq for TableFile {
    fn eq(&self, other: &TableFile) -> bool {
        self.name() == other.name()
    }
}

fn table_stem(partition: Partition, Pattern { cells, blank, .. }: Pattern) -> String {
    let stems = partition.files.map_or(&[][..], |files| files.tables);
    let Some((drawn, stem)) = partition.drawn_sets().zip(stems).find(|(it, _)| it & cells != 0)
    else {
        return format!("{}-{cells:07x}-{blank}", partition.shape);
    };
    let lost = ones(drawn & !cells).next();
    stem.replace('#', &lost.map(|cell| cell.to_string()).unwrap_or_default())
}

fn cohorts(pattern: Pattern) -> usize {
    Cohorts::count_for(pattern.shape, pattern.tiles())
}
