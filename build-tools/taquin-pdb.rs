//! The `taquin-pdb` command, which makes, checks and describes the tables.

use std::{process::ExitCode, time::Instant};

use bytesize::ByteSize;
use clap::{Args, Parser, Subcommand, builder::PossibleValuesParser};
use taquin::{
    cli::{self, Failure, Machine},
    store::{Header, Store, StoreError, TableFile},
    text::printable,
};

#[cfg(target_os = "linux")]
#[path = "../src/allocator.rs"]
mod allocator;

/// Make, check and describe taquin's pattern databases
#[derive(Parser)]
#[command(name = "taquin-pdb")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Build the tables that are missing, damaged or outdated
    Build(Sets),
    /// Check each table's checksum, and walk a sample of its entries to the goal
    Verify(Sets),
    /// Describe each table
    Info {
        #[command(flatten)]
        sets: Sets,
        /// Print the lines of pdb/manifest.tsv instead
        #[arg(long)]
        manifest: bool,
    },
    #[command(hide = true)]
    Manual(cli::Manual),
}

#[derive(Args)]
struct Sets {
    /// The stored sets of tables [default: 7-8, and any other tables that are in the folder]
    #[arg(value_name = "SET", value_parser = PossibleValuesParser::new(TableFile::sets().chain(["all"])))]
    names: Vec<String>,
    /// Above 16 cells, also the tables for goals whose blank is not in a corner
    #[arg(long)]
    every_goal: bool,
    #[command(flatten)]
    machine: Machine,
}

impl Sets {
    /// The table files that the arguments ask for, and any other files of those sets that `store`
    /// has.
    fn files(&self, store: &Store) -> Vec<TableFile> {
        let mut files = Vec::new();
        for set in TableFile::sets() {
            let is_named = self.names.iter().any(|name| name == set || name == "all");
            if !is_named && !self.names.is_empty() {
                continue;
            }
            let of = if self.every_goal { TableFile::for_every_goal } else { TableFile::of_set };
            let wanted = if is_named || set == TableFile::USUAL_SET { of(set) } else { Vec::new() };
            let is_taken = |file: &TableFile| wanted.contains(file) || store.path(*file).exists();
            files.extend(TableFile::for_every_goal(set).into_iter().filter(is_taken));
        }
        files
    }
}

fn main() -> ExitCode {
    let (version, arguments) = (env!("CARGO_PKG_VERSION").into(), std::env::args_os().collect());
    cli::run(|| match cli::parse::<Arguments>(version, arguments).command {
        Command::Build(sets) => build(&sets),
        Command::Verify(sets) => for_each_file(&sets, |store, file| {
            store.verify(file).map(|()| format!("{}: good", printable(store.path(file).display())))
        }),
        Command::Info { sets, manifest } => for_each_file(&sets, |store, file| {
            let header = store.inspect(file)?;
            Ok(if manifest { file.manifest_line(&header) } else { describe(store, file, &header) })
        }),
        Command::Manual(manual) => manual.write::<Arguments>(),
    })
}

fn build(sets: &Sets) -> Result<u8, Failure> {
    let began = Instant::now();
    let solver = sets.machine.solver()?;
    let folder = printable(solver.store().folder().display());
    let built = solver.store().build(&sets.files(solver.store())).map_err(taquin::Error::from)?;
    cli::print(&match built {
        0 => format!("Nothing to do: the tables in {folder} are good.\n"),
        _ => format!("Built the tables in {folder} in {:.1?}.\n", began.elapsed()),
    })?;
    Ok(0)
}

/// Prints the `report` on each file of `sets`, going on past the bad ones, and returns the exit
/// status.
fn for_each_file(
    sets: &Sets,
    report: impl Fn(&Store, TableFile) -> Result<String, StoreError>,
) -> Result<u8, Failure> {
    let solver = sets.machine.solver()?;
    let mut status = 0;
    for file in sets.files(solver.store()) {
        match report(solver.store(), file) {
            Ok(report) => cli::print(&format!("{report}\n"))?,
            Err(error) => status = Failure::from(taquin::Error::from(error)).report(),
        }
    }
    Ok(status)
}

fn describe(store: &Store, file: TableFile, header: &Header) -> String {
    let Header { shape: (width, height), cells, histogram, length, checksum, .. } = header;
    let mut lines = vec![
        printable(store.path(file).display()),
        format!("  shape      {width}x{height}"),
        format!("  size       {}", ByteSize(*length).display().si()),
        format!("  checksum   {checksum:016x}"),
        format!("  holds      {}", file.contents()),
    ];
    let entries: u64 = histogram.iter().sum();
    if entries > 0 {
        let mark = |cell: u8| if cells >> cell & 1 == 1 { '#' } else { '.' };
        let rows: Vec<String> = (0..*height)
            .map(|row| (0..*width).map(|column| mark(row * width + column)).collect())
            .collect();
        let mean = (0..).zip(histogram).map(|(depth, count)| depth * count).sum::<u64>() as f64
            / entries as f64;
        lines.push(format!("  pattern    {}", rows.join("/")));
        let deepest = histogram.len() - 1;
        lines.push(format!("  entries    {entries}, deepest {deepest}, mean {mean:.2}"));
        lines.push(format!("  histogram  {histogram:?}"));
    }
    lines.join("\n")
}
