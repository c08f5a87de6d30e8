//! What the benchmarks of whole programs share.

use std::{
    path::{Path, PathBuf},
    process::Command,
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
