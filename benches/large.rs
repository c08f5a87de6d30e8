//! Whole `taquin` processes on boards of more than 16 cells: short solutions, and 5x5 proofs. Partial
//! goals are timed here too, at any size.
//!
//! The reference boards, the design's sketch and the textbook 4x4 solver are kept beside the
//! project. Without them, seeded boards are used and there is nothing to compare with.
//! `cargo bench --bench large -- quick`, `-- partial` or `-- five` runs one part.

mod support;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use support::*;

/// The machine's speed drifts, so each file is run in so many parts, by each program in turn.
const PARTS: usize = 2;

struct Bench(tempfile::TempDir);

impl Bench {
    fn file(&self, name: &str, text: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::write(&path, text).unwrap();
        path
    }

    /// Seeded boards, one a line, with spaces between all their cells.
    fn scrambles(&self, arguments: &str) -> String {
        let arguments: Vec<&str> =
            ["scramble", "--seed", "1"].into_iter().chain(arguments.split(' ')).collect();
        String::from_utf8(command(TAQUIN, &arguments).output().unwrap().stdout)
            .unwrap()
            .replace('/', " ")
    }

    /// The reference boards of this name, or else some scrambles.
    fn boards(&self, name: &str, otherwise: &str) -> String {
        let reference = shared(&format!("boards/{name}.txt"));
        reference
            .map_or_else(|| self.scrambles(otherwise), |path| fs::read_to_string(path).unwrap())
    }

    /// The baseline's search time for a set of 4x4 boards.
    fn yardstick(&self, name: &str) -> Option<f64> {
        let report = time(
            &mut Command::new(shared("yardstick/run")?),
            &shared(&format!("boards/{name}.txt"))?,
        )
        .2;
        report.lines().last()?.split(' ').next()?.parse().ok()
    }

    fn sketch(&self) -> Option<PathBuf> {
        let (program, mut compiler) = (self.0.path().join("sketch"), Command::new("g++"));
        compiler
            .args(["-O3", "-march=native", "-std=c++17", "-o"])
            .arg(&program)
            .arg(shared("designs/quick.cpp")?);
        compiler.status().ok()?.success().then_some(program)
    }

    fn quick(&self) {
        let sketch = self.sketch();
        println!(
            "{:20} effort {:>22} {:>22} {:>18}",
            "boards", "sketch", "one thread", "two threads"
        );
        for (name, otherwise, efforts) in [
            ("korf50", "--size 5x5 --count 50", &[3, 6][..]),
            ("deepcubea-6x6", "--size 6x6 --count 100", &[3, 6]),
            ("deepcubea-7x7", "--size 7x7 --count 100", &[3, 6]),
            ("uniform 20x20", "--size 20x20 --count 20", &[3]),
            ("one 7x7", "--size 7x7", &[8]),
        ] {
            let text = self.boards(name, otherwise);
            let lines: Vec<&str> = text.lines().collect();
            for effort in efforts {
                let ours = |threads| {
                    command(
                        TAQUIN,
                        &["solve", "--effort", &effort.to_string(), "--threads", threads],
                    )
                };
                let theirs =
                    sketch.as_ref().map(|it| command(it, &[&(4 << (2 * effort)).to_string()]));
                let mut runs = [theirs, Some(ours("1")), Some(ours("2"))].map(|it| (it, 0.0, 0.0));
                for part in lines.chunks(lines.len().div_ceil(PARTS)) {
                    let part = self.file("part", &part.join("\n"));
                    for (program, seconds, moves) in &mut runs {
                        let Some((more, lengths, _)) = program.as_mut().map(|it| time(it, &part))
                        else {
                            continue;
                        };
                        (*seconds, *moves) =
                            (*seconds + more, *moves + lengths.iter().sum::<usize>() as f64);
                    }
                }
                let [sketch, one, two] =
                    runs.map(|(_, seconds, moves)| (moves / lines.len() as f64, seconds));
                assert_eq!(one.0, two.0);
                let cell = |(moves, seconds): (f64, f64)| format!("{moves:9.1} in {seconds:7.2} s");
                println!(
                    "{name:20} {effort:6} {} {} {:9.2} s {:5.2}x",
                    cell(sketch),
                    cell(one),
                    two.1,
                    one.1 / two.1
                );
            }
        }
        let largest = self.file("largest", &self.scrambles("--size 64x64"));
        let seconds = time(&mut command(TAQUIN, &["solve", "--effort", "0"]), &largest).0;
        println!("64x64 at effort 0: {}", against(seconds, self.yardstick("random2000")));
    }

    fn partial(&self) {
        println!("{:44} effort {:>11} {:>14}", "partial goal", "mean length", "ms a board");
        let solve = |name: &str, goal: &str, effort: Option<&str>, boards: String| {
            let mut solve = command(TAQUIN, &["solve", "--threads", "2", "--goal", goal]);
            solve.args(effort.iter().flat_map(|effort| ["--effort", effort]));
            solve.arg("--pdb-dir").arg(self.0.path().join("pdb"));
            // A run on the first board has the stored tables built. Those in memory are timed.
            time(&mut solve, &self.file("boards", boards.lines().next().unwrap()));
            let (seconds, lengths, _) = time(&mut solve, &self.file("boards", &boards));
            let count = lengths.len() as f64;
            let (mean, each) =
                (lengths.iter().sum::<usize>() as f64 / count, 1e3 * seconds / count);
            println!("{name:44} {:>6} {mean:11.1} {each:14.2}", effort.unwrap_or("none"));
        };
        for effort in ["3", "6"] {
            let boards = self.boards("fringe20", "--size 5x5 --count 20");
            solve("fringe of 5x5", "fringe", Some(effort), boards);
        }
        for (goal, size, effort) in [
            ("row", "10x10", "0"),
            ("row", "10x10", "3"),
            ("fringe", "10x10", "3"),
            ("row", "30x30", "0"),
            ("row", "30x30", "3"),
        ] {
            let boards = self.scrambles(&format!("--size {size} --count 20"));
            solve(&format!("{goal} of {size}"), goal, Some(effort), boards);
        }
        for goal in [
            "1 2 3 4/5 6 7 8/9 10 ? ?/13 14 ? ?",
            "1 2 3 4/5 6 7 8/9 10 11 12/? ? ? ?",
            "1 2 3 4/5 6 7 8/9 ? ? ?/13 ? ? ?",
            "1 2 3 4/5 6 7 8/? ? ? ?/? ? ? ?",
        ] {
            solve(goal, goal, None, self.scrambles("--count 500"));
        }
    }

    fn five(&self) {
        let folder = self.0.path().join("pdb");
        let run = |program, arguments: &[&str], input: &Path| {
            time(command(program, arguments).arg("--pdb-dir").arg(&folder), input)
        };
        let (nothing, before) = (self.file("nothing", ""), self.yardstick("hard80"));
        let building =
            run(env!("CARGO_BIN_EXE_taquin-pdb"), &["build", "5x5", "--threads", "2"], &nothing).0;
        let boards =
            self.file("boards", &self.boards("five10", "--size 5x5 --distance 76 --count 10"));
        let [two, one] =
            ["2", "1"].map(|threads| run(TAQUIN, &["solve", "--threads", threads], &boards));
        assert_eq!(one.1, two.1);
        let yardstick =
            before.zip(self.yardstick("hard80")).map(|(before, after)| before.midpoint(after));
        println!("building the 5x5 tables: {}", against(building, yardstick));
        println!("proving {:?}\n  on two threads: {}", two.1, against(two.0, yardstick));
        println!("  on one: {:.2} s, {:.2} times that", one.0, one.0 / two.0);
    }
}

fn against(seconds: f64, yardstick: Option<f64>) -> String {
    let ratio = yardstick
        .map(|theirs| format!(", {:.3} of the baseline's {theirs:.1} s", seconds / theirs));
    format!("{seconds:.2} s{}", ratio.unwrap_or_default())
}

fn main() {
    let bench = Bench(tempfile::tempdir().unwrap());
    let parts =
        [("quick", Bench::quick as fn(&Bench)), ("partial", Bench::partial), ("five", Bench::five)];
    let is_named = |part: &str| std::env::args().any(|argument| argument == part);
    let runs_all = !parts.iter().any(|(part, _)| is_named(part));
    parts.iter().filter(|(part, _)| runs_all || is_named(part)).for_each(|(_, run)| run(&bench));
}
