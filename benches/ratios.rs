//! Whole `taquin` processes against the search time of the textbook 7-8 solver.
//!
//! The baseline and its boards are kept beside the project, and without them this is skipped.
//! A shared machine's speed drifts by the second, so the baseline gets its boards in small parts,
//! and all of taquin's runs for a set are repeated after each part. Each time is then a mean.

mod support;

use std::{fs, process::Command};

use support::*;

struct Bench {
    baseline: std::path::PathBuf,
    scratch: tempfile::TempDir,
}

impl Bench {
    fn file(&self, name: &str, text: &str) -> std::path::PathBuf {
        let path = self.scratch.path().join(name);
        fs::write(&path, text).unwrap();
        path
    }

    /// Compares runs of taquin, each a kernel and some arguments, on `copies` of a set. Returns
    /// the baseline's seconds.
    fn compare(&self, set: &str, copies: usize, parts: usize, runs: &[(&str, &str)]) -> f64 {
        let text = fs::read_to_string(shared(&format!("boards/{set}.txt")).unwrap())
            .unwrap()
            .repeat(copies);
        let (whole, lines) = (self.file("whole", &text), text.lines().collect::<Vec<_>>());
        let parts: Vec<_> = lines.chunks(lines.len().div_ceil(parts)).collect();
        let (mut baseline, mut expected, mut totals, mut found) =
            (0.0, Vec::new(), vec![0.0; runs.len()], Vec::new());
        for part in &parts {
            let (_, lengths, report) =
                time(&mut Command::new(&self.baseline), &self.file("part", &part.join("\n")));
            baseline += report.split(' ').next().unwrap().parse::<f64>().unwrap();
            expected.extend(lengths);
            for ((kernel, arguments), total) in runs.iter().zip(&mut totals) {
                let mut taquin = command(TAQUIN, &arguments.split(' ').collect::<Vec<_>>());
                let (seconds, lengths, _) = time(taquin.env("TAQUIN_KERNEL", kernel), &whole);
                *total += seconds / parts.len() as f64;
                // The baseline has lengths in single tiles only.
                found.extend(Some(lengths).filter(|_| !arguments.contains("multi")));
            }
        }
        assert!(found.iter().all(|lengths| *lengths == expected));
        println!("{set} x{copies}: the baseline searches for {baseline:.2} s");
        for ((kernel, arguments), seconds) in runs.iter().zip(totals) {
            println!("  {arguments:36} {kernel:8} {seconds:7.3} s {:6.1}x", baseline / seconds);
        }
        baseline
    }
}

fn main() {
    let Some(baseline) = shared("yardstick/run") else {
        return println!("skipped: ../shared/yardstick is absent");
    };
    let bench = Bench { baseline, scratch: tempfile::tempdir().unwrap() };
    let easy = bench.file("easy", "5 1 2 4 9 6 3 8 13 10 7 11 0 14 15 12\n");
    let starts = (0..9).map(|_| {
        [Command::new(&bench.baseline), command(TAQUIN, &["solve"])]
            .map(|mut run| time(&mut run, &easy).0)
    });
    let (theirs, ours): (Vec<f64>, Vec<f64>) = starts.map(<(f64, f64)>::from).unzip();
    let (theirs, ours) = (median(theirs), median(ours));
    println!(
        "start to answer: {:.0} ms against {:.0} ms, {:.1}x",
        ours * 1e3,
        theirs * 1e3,
        theirs / ours
    );

    let best = [("", "solve --threads 2"), ("", "solve --threads 1")];
    let mut kernels = best.to_vec();
    if taquin::api::Kernel::available().contains(&taquin::api::Kernel::Avx2) {
        kernels.push(("avx2", "solve --threads 1"));
    }
    kernels.push(("portable", "solve --threads 1"));
    let hard = bench.compare("hard80", 1, 9, &kernels);
    let build = |round| {
        let mut generator = command(env!("CARGO_BIN_EXE_taquin-pdb"), &["build", "--pdb-dir"]);
        time(generator.arg(bench.scratch.path().join(format!("pdb{round}"))), &easy).0
    };
    let building = median((0..3).map(build).collect());
    println!("building all the tables: {building:.2} s, {:.2} of that", building / hard);
    bench.compare("hard80", 1, 2, &[("", "solve --threads 1 --algorithm astar")]);
    let multi = ["solve", "--threads", "2", "--metric", "multi"];
    time(&mut command(TAQUIN, &multi), &easy);
    bench.compare("random2000", 1, 5, &[best[0], ("", "hint --threads 2"), ("", &multi.join(" "))]);
    bench.compare("random2000", 10, 5, &best);
    bench.compare("stubborn", 1, 8, &best);
}
