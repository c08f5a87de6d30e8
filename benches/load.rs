//! The daemon under load: many mixed clients, one pipelined client, fairness, and idleness.
//!
//! It reads `/proc`, so it runs on Linux. Without the reference boards it uses seeded ones.

mod support;

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    os::unix::net::UnixStream,
    path::PathBuf,
    process::{Child, Stdio},
    thread::{scope, sleep},
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use support::*;
use taquin::{Board, Notation, Puzzle};

const CLIENTS: usize = 200;
const REQUESTS: usize = 1000;
const NINE: &str = "5 1 2 4/9 6 3 8/13 10 7 11/0 14 15 12";

struct Daemon {
    process: Child,
    socket: PathBuf,
}

impl Daemon {
    fn connect(&self) -> UnixStream {
        UnixStream::connect(&self.socket).unwrap()
    }

    fn proc(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.process.id()).into()
    }

    fn status(&self, field: &str) -> u64 {
        let status = fs::read_to_string(self.proc("status")).unwrap();
        status
            .split(field)
            .nth(1)
            .and_then(|rest| rest.split_whitespace().nth(1)?.parse().ok())
            .unwrap()
    }

    fn footprint(&self) -> String {
        let descriptors = fs::read_dir(self.proc("fd")).unwrap().count();
        format!(
            "{} MiB, {} threads, {descriptors} descriptors",
            self.status("VmRSS") >> 10,
            self.status("Threads")
        )
    }

    /// Nanoseconds that its threads have run for.
    fn cpu(&self) -> u64 {
        let read = |task: fs::DirEntry| {
            fs::read_to_string(task.path().join("schedstat"))
                .ok()?
                .split(' ')
                .next()?
                .parse::<u64>()
                .ok()
        };
        fs::read_dir(self.proc("task")).unwrap().flatten().filter_map(read).sum()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn output(arguments: &[&str]) -> String {
    String::from_utf8(command(TAQUIN, arguments).output().unwrap().stdout).unwrap()
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let boards = |name: &str, scramble: &[&str]| {
        shared(&format!("boards/{name}.txt")).unwrap_or_else(|| {
            fs::write(
                scratch.path().join(name),
                output(&[&["scramble", "--seed", "1"], scramble].concat()),
            )
            .unwrap();
            scratch.path().join(name)
        })
    };
    let (random, slow) = (
        boards("random2000", &["--count", "2000"]),
        boards("stubborn", &["--count", "8", "--distance", "80"]),
    );
    let socket = scratch.path().join("socket");
    let process =
        command(TAQUIN, &["serve", "--memory", "512MiB", "--socket", socket.to_str().unwrap()])
            .spawn()
            .unwrap();
    let daemon = Daemon { process, socket };
    while !daemon.socket.exists() {
        sleep(Duration::from_millis(10));
    }
    let slow = fs::read_to_string(slow).unwrap();
    mixed_load(&daemon, &random, &slow);
    one_connection(&daemon, &random);
    fairness(&daemon, &slow);
    idleness(&daemon, &slow);
}

/// A request, with the field of its answer to check and the value to expect there.
fn mixed_request(
    id: usize,
    known: &[(Board, u64)],
    rng: &mut ChaCha8Rng,
) -> (String, &'static str, Value) {
    let (board, length) = known[rng.random_range(0..known.len())];
    let (request, field, expected) = match rng.random_range(0..100) {
        0..50 => (json!({"board": board}), "length", json!(length)),
        50..60 => (
            json!({"board": NINE, "heuristic": "manhattan", "algorithm": "astar"}),
            "length",
            json!(9),
        ),
        60 => (json!({"board": board, "algorithm": "astar"}), "length", json!(length)),
        61..65 => (json!({"op": "hint", "board": board}), "length", json!(length)),
        65..70 => {
            (json!({"op": "check", "board": NINE, "moves": "UUURLRRDDRD"}), "mistakes", json!([5]))
        }
        70..80 => (json!({"board": "867254301"}), "length", json!(31)),
        80 => (json!({"board": NINE, "all": true}), "count", json!(1)),
        81..85 => (json!({"op": "status"}), "status", json!("ok")),
        85..90 => (json!({"board": board, "goal": "first"}), "status", json!("unsolvable")),
        90..95 => (json!({"board": "1 1/2 0"}), "code", json!("duplicate_tile")),
        _ => return ("{\"board\": [1, 2,\n".into(), "code", json!("bad_request")),
    };
    (format!("{{\"id\":{id},{}\n", &request.to_string()[1..]), field, expected)
}

fn mixed_load(daemon: &Daemon, random: &std::path::Path, slow: &str) {
    let solved = output(&["solve", "--json", "--file", random.to_str().unwrap()]);
    let read = |line| {
        serde_json::from_str::<taquin::protocol::Answer>(line)
            .ok()
            .and_then(|answer| Some((Board::try_from(&answer.board?).ok()?, answer.length? as u64)))
    };
    let known: &Vec<(Board, u64)> = &solved.lines().map(|line| read(line).unwrap()).collect();
    let (idle, began) = (daemon.footprint(), Instant::now());
    let client = |seed: usize| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed as u64);
        let requests: Vec<_> = (0..REQUESTS).map(|id| mixed_request(id, known, &mut rng)).collect();
        // One client in ten walks away near its end, with slow boards still to be answered.
        let abandoned = if seed.is_multiple_of(10) { slow } else { "" };
        let text: String = requests.iter().map(|(line, ..)| &**line).chain([abandoned]).collect();
        let stream = daemon.connect();
        scope(|scope| {
            scope.spawn(|| (&stream).write_all(text.as_bytes()).unwrap());
            let mut lines = BufReader::new(&stream).lines();
            for (id, (request, field, expected)) in requests.iter().enumerate() {
                let answer: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
                assert!(
                    answer[field] == *expected
                        && (answer["id"] == id || !request.contains("\"id\"")),
                    "{request}{answer}"
                );
                if let (Some(board), Some(moves)) =
                    (answer["board"].as_str(), answer["moves"].as_str())
                {
                    let board: Board = board.parse().unwrap();
                    assert_eq!(
                        board.replay(&Notation::Blank.read(board, moves).unwrap()),
                        Ok(Puzzle::from(board).goal())
                    );
                }
            }
        });
    };
    scope(|scope| (0..CLIENTS).for_each(|seed| drop(scope.spawn(move || client(seed)))));
    println!(
        "{CLIENTS} clients, {} mixed requests, all right and in order: {:.1?}",
        CLIENTS * REQUESTS,
        began.elapsed()
    );
    sleep(Duration::from_secs(1));
    println!(
        "  peak {} MiB of 512; before: {idle}; after: {}",
        daemon.status("VmHWM") >> 10,
        daemon.footprint()
    );
}

fn one_connection(daemon: &Daemon, random: &std::path::Path) {
    let time = |arguments: &[&str]| {
        let began = Instant::now();
        assert!(
            command(TAQUIN, arguments)
                .stdin(File::open(random).unwrap())
                .stdout(Stdio::null())
                .status()
                .unwrap()
                .success()
        );
        began.elapsed().as_secs_f64()
    };
    let ratios = (0..15)
        .map(|_| time(&["solve"]) / time(&["solve", "--socket", daemon.socket.to_str().unwrap()]));
    println!(
        "one pipelined connection: {:.0}% of the local rate",
        100.0 * median(ratios.collect())
    );
}

fn fairness(daemon: &Daemon, slow: &str) {
    let _busy = [(); 4].map(|()| {
        let mut stream = daemon.connect();
        stream.write_all(slow.repeat(10).as_bytes()).map(|()| stream).unwrap()
    });
    let stream = daemon.connect();
    let mut lines = BufReader::new(&stream).lines();
    let ask = |_| {
        sleep(Duration::from_millis(2));
        let began = Instant::now();
        (&stream).write_all(format!("{NINE}\n").as_bytes()).unwrap();
        assert!(lines.next().unwrap().unwrap().contains("\"length\":9"));
        began.elapsed()
    };
    let mut waits: Vec<Duration> = (0..1000).map(ask).collect();
    waits.sort();
    println!(
        "a 9-move board beside four busy connections: median {:.1?}, 99th percentile {:.1?}",
        waits[500], waits[990]
    );
}

fn idleness(daemon: &Daemon, slow: &str) {
    let mut stream = daemon.connect();
    stream.write_all(slow.as_bytes()).unwrap();
    sleep(Duration::from_millis(200));
    drop(stream);
    let began = Instant::now();
    // The kernel's count can lag by a tick, so it must stand still for longer than one.
    let quiet = loop {
        let (before, since) = (daemon.cpu(), began.elapsed());
        sleep(Duration::from_millis(15));
        if daemon.cpu() == before {
            break since;
        }
    };
    let before = daemon.cpu();
    sleep(Duration::from_secs(3));
    println!(
        "idle within {quiet:.1?} of a disconnect in mid-search; then {} ns of CPU in 3 s",
        daemon.cpu() - before
    );
}
