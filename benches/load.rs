//! The daemon under load, at its default ceiling: many clients with every kind of board, one
//! pipelined client, fairness, and idleness.
//!
//! It reads `/proc`, so it runs on Linux. Without the reference boards it uses seeded ones.

mod support;

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    net::Shutdown,
    os::unix::net::UnixStream,
    path::{Path, PathBuf},
    process::{Child, Stdio},
    sync::Arc,
    thread::{scope, sleep, spawn},
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use support::*;
use taquin::{Grid, Notation, protocol::Answer};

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

    /// Nanoseconds that its living threads have run for.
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

/// Requests, each with the length that the command gives when it has the machine to itself.
struct Known {
    fours: Vec<(Value, Value)>,
    multi: Vec<(Value, Value)>,
    /// Proofs on 5x5, which need its tables.
    fives: Vec<(Value, Value)>,
    large: Vec<(Value, Value)>,
}

impl Known {
    fn new(random: &str, scratch: &Path) -> Known {
        let solved = |boards: &str, more: Value| -> Vec<(Value, Value)> {
            let request = |board: &str| {
                let mut request = more.clone();
                request["board"] = board.split('#').next().into();
                request
            };
            let (requests, file) = (boards.lines().map(request), scratch.join("requests"));
            fs::write(&file, requests.clone().map(|it| format!("{it}\n")).collect::<String>())
                .unwrap();
            let (_, lengths, _) = time(&mut command(TAQUIN, &["solve"]), &file);
            assert_eq!(lengths.len(), boards.lines().count());
            requests.zip(lengths.into_iter().map(Value::from)).collect()
        };
        let scrambles = |size, more: &[&str]| {
            output(&[&["scramble", "--seed", "2", "--count", "8", "--size", size], more].concat())
        };
        let large = ["5x5", "7x7", "12x12"].map(|size| scrambles(size, &[])).concat();
        Known {
            fours: solved(random, json!({})),
            multi: solved(random, json!({"metric": "multi"})),
            fives: solved(&scrambles("5x5", &["--distance", "72"]), json!({})),
            large: solved(&large, json!({"effort": 3})),
        }
    }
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
    let known = Known::new(&fs::read_to_string(&random).unwrap(), scratch.path());
    // Otherwise the daemon would build these tables while its delays and its idleness are measured.
    build_5x5_tables();
    let socket = scratch.path().join("socket");
    let process =
        command(TAQUIN, &["serve", "--socket", socket.to_str().unwrap()]).spawn().unwrap();
    let daemon = Daemon { process, socket };
    while !daemon.socket.exists() {
        sleep(Duration::from_millis(10));
    }
    let slow = fs::read_to_string(slow).unwrap();
    mixed_load(&daemon, &known, &slow);
    one_connection(&daemon, &random);
    fairness(&daemon, "4x4 boards", [(); 4].map(|()| slow.clone()));
    let multi = known.multi.iter().map(|(request, _)| format!("{request}\n")).collect::<String>();
    let [five, large] =
        ["5x5", "10x10"].map(|size| output(&["scramble", "--seed", "1", "--size", size]));
    fairness(&daemon, "4x4, 5x5, multi-tile and 10x10", [slow.clone(), five, multi, large]);
    let (peak, limit) = (daemon.status("VmHWM") >> 10, taquin::Config::default().memory >> 20);
    println!("the peak of it all: {peak} MiB of {limit}");
    assert!(peak <= limit);
    idleness(&daemon, &slow);
}

/// A request, with the field of its answer to check and the value to expect there.
fn mixed_request(id: usize, known: &Known, rng: &mut ChaCha8Rng) -> (String, &'static str, Value) {
    let kind = match rng.random_range(0..1000) {
        0 => &known.fives,
        1..10 => &known.large,
        10..200 => &known.multi,
        _ => &known.fours,
    };
    let ((any, its_length), (four, length)) =
        (kind.choose(rng).unwrap(), known.fours.choose(rng).unwrap());
    let board = &four["board"];
    let (request, field, expected) = match rng.random_range(0..100) {
        0..50 => (any.clone(), "length", its_length.clone()),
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

fn mixed_load(daemon: &Daemon, known: &Known, slow: &str) {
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
                let line = lines.next().unwrap().unwrap();
                let answer: Value = serde_json::from_str(&line).unwrap();
                assert!(
                    answer[field] == *expected
                        && (answer["id"] == id || !request.contains("\"id\"")),
                    "{request}{answer}"
                );
                if answer["moves"].is_string() {
                    let Answer { board, goal, moves, .. } = serde_json::from_str(&line).unwrap();
                    let board: Grid = board.unwrap();
                    let end = board.replay(&Notation::Blank.read(&board, &moves.unwrap()).unwrap());
                    assert_eq!(end.unwrap(), goal.unwrap().grid(board.shape()).unwrap());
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
        "  peak {} MiB; before: {idle}; after: {}",
        daemon.status("VmHWM") >> 10,
        daemon.footprint()
    );
}

fn one_connection(daemon: &Daemon, random: &Path) {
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

/// Times an easy board while a connection is busy with each of `loads`, and never without work.
fn fairness(daemon: &Daemon, name: &str, loads: [String; 4]) {
    let busy = loads.map(|load| {
        let stream = Arc::new(daemon.connect());
        let (writer, reader) = (stream.clone(), stream.clone());
        spawn(move || while (&*writer).write_all(load.as_bytes()).is_ok() {});
        spawn(move || std::io::copy(&mut &*reader, &mut std::io::sink()));
        stream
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
    busy.iter().for_each(|stream| stream.shutdown(Shutdown::Both).unwrap());
    println!(
        "a 9-move board beside four connections busy with {name}: median {:.1?}, 99th percentile {:.1?}",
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
    let used =
        daemon.cpu().checked_sub(before).expect("a thread ended, so the daemon was not idle");
    println!("idle within {quiet:.1?} of a disconnect in mid-search; then {used} ns of CPU in 3 s");
}
