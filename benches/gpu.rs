//! Korf and Felner's 50 boards of 5x5, proven by `taquin solve --device gpu`.
//!
//! Those boards are kept beside the project. Without them, 50 seeded boards are used, whose lengths
//! are not known. `cargo bench --features gpu --bench gpu -- FILE` takes the boards of another file,
//! in which a line may end with `#` and its board's length.

mod support;

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::Stdio,
    time::Instant,
};

use support::*;
use taquin::{
    Device,
    protocol::{Answer, Status},
};

/// The targets for Korf and Felner's boards on an NVIDIA H100, in seconds.
const TARGET_IN_ALL: f64 = 120.0;
const TARGET_MEDIAN: f64 = 1.0;

/// The answers of one process to `boards`, and the seconds between each answer and the one before.
/// With `is_serial`, a board is written only once the one before is answered.
fn solve(boards: &[&str], is_serial: bool) -> Vec<(Answer, f64)> {
    let mut last = Instant::now();
    let mut program = command(TAQUIN, &["solve", "--device", "gpu", "--json", "--timeout", "24h"]);
    let mut process = program.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = process.stdin.take().unwrap();
    let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
    let mut answers = Vec::new();
    for part in boards.chunks(if is_serial { 1 } else { boards.len() }) {
        writeln!(input, "{}", part.join("\n")).expect("taquin has stopped");
        for _ in part {
            let line = lines.next().expect("taquin has stopped").unwrap();
            let seconds = std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64();
            answers.push((serde_json::from_str(&line).unwrap(), seconds));
        }
    }
    drop(input);
    assert!(process.wait().unwrap().success());
    answers
}

fn main() {
    let chosen = std::env::args().skip(1).find(|it| !it.starts_with('-')).map(Into::into);
    let text = match chosen.or_else(|| shared("boards/korf50.txt")) {
        Some(path) => fs::read(path).unwrap(),
        None => {
            let arguments = ["scramble", "--size", "5x5", "--count", "50", "--seed", "1"];
            command(TAQUIN, &arguments).output().unwrap().stdout
        }
    };
    let text = String::from_utf8(text).unwrap();
    let lines = text.lines().map(|line| line.split_once('#').unwrap_or((line, "")));
    let (boards, lengths): (Vec<_>, Vec<_>) = lines.unzip();
    build_5x5_tables();

    let [together, serial] = [false, true].map(|is_serial| solve(&boards, is_serial));
    for (((one, _), (other, _)), length) in together.iter().zip(&serial).zip(&lengths) {
        let known = length.trim().parse().ok().or(one.length);
        assert_eq!((one.status, other.status), (Status::Solved, Status::Solved), "{one:?}");
        assert_eq!((one.length, other.length), (known, known), "{one:?}");
    }
    let known = lengths.iter().filter(|it| it.trim().parse::<usize>().is_ok()).count();
    let on_gpu = serial.iter().filter(|(it, _)| it.device == Some(Device::Gpu)).count();
    println!("{} boards proven, {on_gpu} on the GPU; {known} known lengths match", boards.len());
    let in_all: f64 = together.iter().map(|(_, seconds)| seconds).sum();
    let expanded: u64 = together.iter().filter_map(|(answer, _)| answer.expanded).sum();
    let rate = expanded as f64 / in_all / 1e6;
    println!(
        "as one file: {in_all:.1} s (target {TARGET_IN_ALL}), {rate:.0} M nodes expanded a second"
    );
    let times: Vec<f64> = serial.iter().map(|&(_, seconds)| seconds).collect();
    let (in_all, median) = (times.iter().sum::<f64>(), median(times));
    println!(
        "one at a time: {in_all:.1} s, with a median of {median:.2} s (target {TARGET_MEDIAN})"
    );
}
