//! The daemon's own standard input.

use std::io::Read;

use super::*;

#[test]
fn answers_to_standard_input_go_to_standard_output_and_every_watcher() {
    let mut daemon = Daemon::start(&["--stdin"]);
    let (mut raw, mut watching) =
        (daemon.connect(), daemon.site.spawn(command(TAQUIN, &["watch"])));
    assert_eq!(raw.ask(r#"{"op":"watch"}"#)["status"], "ok");
    eventually(|| daemon.status()["watchers"] == 2);
    write!(daemon.process.0.stdin.take().unwrap(), "{NINE}\nnonsense\n").unwrap();
    assert_eq!(
        (raw.receive()["length"].as_u64(), raw.receive()["line"].as_u64()),
        (Some(9), Some(2))
    );
    assert_eq!(
        daemon.connect().ask(ROSETTA)["length"],
        52,
        "it serves on after the end of its input"
    );
    assert_eq!(daemon.site.run(&["stop"], "").status, 0);
    for process in [&mut daemon.process, &mut watching] {
        let mut printed = String::new();
        process.0.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
        assert_eq!((&*printed, process.exit_status()), ("9 UUURRDDRD\nerror\n", Some(0)));
    }
}

#[test]
fn a_watcher_that_cannot_keep_up_is_dropped() {
    let mut daemon = Daemon::start(&["--stdin"]);
    let mut deaf = daemon.connect();
    deaf.ask(r#"{"op":"watch"}"#);
    let (mut input, output) =
        (daemon.process.0.stdin.take().unwrap(), daemon.process.0.stdout.take().unwrap());
    std::thread::spawn(move || input.write_all("123405786\n".repeat(50_000).as_bytes()));
    assert_eq!(BufReader::new(output).lines().take(50_000).count(), 50_000);
    eventually(|| daemon.status()["watchers"] == 0);
}

#[test]
fn a_blocked_standard_output_and_log_hold_up_no_client() {
    let mut daemon = Daemon::start(&["--stdin", "--json"]);
    let mut input = daemon.process.0.stdin.take().unwrap();
    std::thread::spawn(move || input.write_all("123405786\n".repeat(50_000).as_bytes()));
    let mut logging = Daemon::start(&["--stdin"]);
    logging.process.0.stdin.take().unwrap().write_all("1 1/2 0\n".repeat(5000).as_bytes()).unwrap();
    eventually(|| {
        logging.status()["totals"]["errors"] == 5000
            && daemon.status()["totals"]["answers"].as_u64() > Some(200)
    });
    for (daemon, status) in [(&mut daemon, 4), (&mut logging, 0)] {
        assert_eq!(daemon.connect().ask(NINE)["length"], 9);
        daemon.process.signal("TERM");
        assert_eq!(daemon.process.exit_status(), Some(status));
    }
}

#[test]
fn a_watcher_is_not_held_up_by_a_blocked_standard_output() {
    let mut daemon = Daemon::start(&["--stdin", "--json"]);
    let mut watcher = daemon.connect();
    watcher.ask(r#"{"op":"watch"}"#);
    daemon
        .process
        .0
        .stdin
        .take()
        .unwrap()
        .write_all("123405786\n".repeat(3000).as_bytes())
        .unwrap();
    assert!((1..=3000).all(|line| watcher.receive()["line"] == line));
}

#[test]
fn a_stop_answers_what_came_on_standard_input() {
    let mut daemon = Daemon::start(&["--stdin"]);
    writeln!(daemon.process.0.stdin.as_ref().unwrap(), "{ENDLESS}\n{NINE}").unwrap();
    eventually(|| daemon.status()["queue"]["running"] == 1);
    daemon.process.signal("TERM");
    let mut printed = String::new();
    daemon.process.0.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
    assert_eq!(printed, "error\n9 UUURRDDRD\n");
}

/// A daemon that has answered 8000 boards, which nobody has read.
fn with_a_backlog(command: Command) -> Daemon {
    let mut daemon = Site::new().serve(command);
    daemon
        .process
        .0
        .stdin
        .take()
        .unwrap()
        .write_all("123405786\n".repeat(8000).as_bytes())
        .unwrap();
    eventually(|| daemon.status()["totals"]["answers"] == 8000);
    assert_eq!(daemon.site.run(&["stop"], "").status, 0);
    daemon
}

#[test]
fn a_stop_writes_every_answer_to_a_reader_that_is_slow() {
    let mut daemon = with_a_backlog(serve(&["--stdin", "--json"]));
    let lines = BufReader::new(daemon.process.0.stdout.take().unwrap()).lines().enumerate();
    let dawdle = |(count, _): &(usize, _)| {
        std::thread::sleep(Duration::from_millis((count % 5 == 0).into()))
    };
    assert_eq!((lines.inspect(dawdle).count(), daemon.process.exit_status()), (8000, Some(0)));
}

#[test]
fn answers_that_cannot_be_written_are_counted() {
    let mut full = with_a_backlog(after_shell("exec >/dev/full", TAQUIN, &["serve", "--stdin"]));
    assert_eq!(full.process.exit_status(), Some(4));
    let log = full.process.complaints();
    assert!(log.contains("No space left") && log.contains("8000 of 8000 answers"), "{log}");

    let mut unread = with_a_backlog(serve(&["--stdin", "--json"]));
    assert_eq!(unread.process.exit_status(), Some(4));
    let written = std::io::read_to_string(unread.process.0.stdout.take().unwrap()).unwrap();
    let lost = format!("{} of 8000 answers", 8000 - written.lines().count());
    assert!(written.ends_with("}\n") && unread.process.complaints().contains(&lost));
}

#[test]
fn an_empty_answer_is_not_a_lost_one() {
    let mut daemon = Daemon::start(&["--stdin"]);
    writeln!(daemon.process.0.stdin.take().unwrap(), r#"{{"op":"scramble","count":0}}"#).unwrap();
    eventually(|| daemon.status()["totals"]["answers"] == 1);
    daemon.process.signal("TERM");
    assert_eq!(daemon.process.exit_status(), Some(0));
}

#[test]
fn long_ids_behind_a_blocked_output_stay_under_the_ceiling() {
    let mut daemon = Daemon::start(&["--stdin", "--json", "--memory", "320MiB"]);
    let request = format!("{{\"id\":\"{}\",\"board\":\"{NINE}\"}}\n", "x".repeat(60_000));
    let mut input = daemon.process.0.stdin.take().unwrap();
    std::thread::spawn(move || (0..3000).try_for_each(|_| input.write_all(request.as_bytes())));
    let mut answers = Value::Null;
    eventually(|| {
        std::thread::sleep(Duration::from_millis(300));
        let before = std::mem::replace(&mut answers, daemon.status()["totals"]["answers"].clone());
        before == answers && answers != 0
    });
    let output = BufReader::new(daemon.process.0.stdout.take().unwrap());
    assert_eq!(output.lines().take(3000).count(), 3000);
    assert!(daemon.process.peak_mib() < 320.0);
}
