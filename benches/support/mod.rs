//! What the benchmarks of whole programs share.
#![allow(dead_code, reason = "each benchmark uses a part")]

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

pub const TAQUIN: &str = env!("CARGO_BIN_EXE_taquin");

/// A program that uses the project's own `pdb` folder.
pub fn command(program: impl AsRef<std::ffi::OsStr>, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command
        .args(arguments)
        .env("TAQUIN_PDB_DIR", Path::new(env!("CARGO_MANIFEST_DIR")).join("pdb"));
    command
}

/// Builds those of the 5x5 tables for every goal that are missing.
pub fn build_5x5_tables() {
    let building = ["build", "5x5", "--every-goal"];
    assert!(command(env!("CARGO_BIN_EXE_taquin-pdb"), &building).status().unwrap().success());
}

/// A file of the reference material beside the project, if it is there.
pub fn shared(name: &str) -> Option<PathBuf> {
    Some(Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(name))
        .filter(|path| path.exists())
}

/// The middle one of some measurements.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The seconds that a process takes with `input`, the lengths that it prints, and its errors.
pub fn time(command: &mut Command, input: &Path) -> (f64, Vec<usize>, String) {
    let output = tempfile::NamedTempFile::new().unwrap();
    command
        .stdin(File::open(input).unwrap())
        .stdout(output.reopen().unwrap())
        .stderr(Stdio::piped());
    let began = Instant::now();
    let ran = command.output().unwrap();
    let seconds = began.elapsed().as_secs_f64();
    assert!(ran.status.success(), "{ran:?}");
    let printed = fs::read_to_string(output.path()).unwrap();
    let lengths = printed
        .lines()
        .filter_map(|line| line.trim_start_matches("found ").split(' ').next()?.parse().ok())
        .collect();
    (seconds, lengths, String::from_utf8(ran.stderr).unwrap())
}
