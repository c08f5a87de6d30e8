//! The `taquin-pdb` command, which makes, checks and describes the tables.

use std::{
    io::{Write, stdout},
    process::ExitCode,
    time::Instant,
};

use bytesize::ByteSize;
use clap::{Parser, Subcommand};
use taquin::{
    cli::{self, Failure, Machine},
    pdb::{Header, Item, Store, StoreError},
};

#[cfg(target_os = "linux")]
#[path = "../src/allocator.rs"]
mod allocator;

/// Make, check and describe taquin's pattern databases
#[derive(Parser)]
#[command(name = "taquin-pdb", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Build the tables that are missing, damaged or outdated
    Build(Machine),
    /// Check each table's checksum, and walk a sample of its entries to the goal
    Verify(Machine),
    /// Describe each table
    Info {
        #[command(flatten)]
        machine: Machine,
        /// Print the lines of pdb/manifest.tsv instead
        #[arg(long)]
        manifest: bool,
    },
    #[command(hide = true)]
    Manual(cli::Manual),
}

fn main() -> ExitCode {
    cli::run(|| match Arguments::parse().command {
        Command::Build(machine) => build(machine.solver()?.store()),
        Command::Verify(machine) => for_each_file(&machine, |store, item| {
            store.verify(item).map(|()| format!("{}: good", store.path(item).display()))
        }),
        Command::Info { machine, manifest } => for_each_file(&machine, |store, item| {
            let header = store.inspect(item)?;
            Ok(if manifest { item.manifest_line(&header) } else { describe(store, item, &header) })
        }),
        Command::Manual(manual) => manual.write::<Arguments>(),
    })
}

fn build(store: &Store) -> Result<u8, Failure> {
    let (began, folder) = (Instant::now(), store.folder().display());
    match store.build().map_err(taquin::Error::from)? {
        0 => writeln!(stdout(), "Nothing to do: the tables in {folder} are good.")?,
        _ => writeln!(stdout(), "Built the tables in {folder} in {:.1?}.", began.elapsed())?,
    }
    Ok(0)
}

/// Prints a report on each file, going on past the bad ones.
fn for_each_file(
    machine: &Machine,
    report: impl Fn(&Store, Item) -> Result<String, StoreError>,
) -> Result<u8, Failure> {
    let solver = machine.solver()?;
    let mut status = 0;
    for item in Item::all() {
        match report(solver.store(), item) {
            Ok(report) => writeln!(stdout(), "{report}")?,
            Err(error) => status = Failure::environment(error).report(),
        }
    }
    Ok(status)
}

fn describe(store: &Store, item: Item, header: &Header) -> String {
    let Header { shape: (width, height), cells, histogram, length, checksum, .. } = header;
    let path = store.path(item);
    let mut lines = vec![
        path.display().to_string(),
        format!("  shape      {width}x{height}"),
        format!("  size       {}", ByteSize(*length).display().si()),
        format!("  checksum   {checksum:016x}"),
    ];
    let entries: u64 = histogram.iter().sum();
    if entries == 0 {
        lines.push("  holds      the duplicate-move automaton".into());
    } else {
        let mark = |cell: u8| if cells >> cell & 1 == 1 { '#' } else { '.' };
        let rows: Vec<String> = (0..*height)
            .map(|row| (0..*width).map(|column| mark(row * width + column)).collect())
            .collect();
        let mean = (0..).zip(histogram).map(|(depth, count)| depth * count).sum::<u64>() as f64
            / entries as f64;
        lines.push(format!("  pattern    {}", rows.join("/")));
        lines.push(format!(
            "  entries    {entries}, deepest {}, mean {mean:.2}",
            histogram.len() - 1
        ));
        lines.push(format!("  histogram  {histogram:?}"));
    }
    lines.join("\n")
}
