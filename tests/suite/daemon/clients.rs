//! The command line as a client, and the daemon's own standard input.

use std::io::Read;

use super::*;

#[test]
fn a_client_prints_what_a_local_run_would() {
    let daemon = Daemon::start(&[]);
    let input = format!(
        "7 {NINE}\n8 2 1 3/4 5 6/7 8 0\nnonsense\n{{\"id\":\"x\",\"board\":\"{ROSETTA}\"}}\n"
    );
    for arguments in [
        &["solve"][..],
        &["solve", "--all", "--notation", "numbers"],
        &["solve", "--timeout", "0s"],
        &["hint", "--goal", "first", "--notation", "tile"],
        &["check", NINE, "UUDU"],
        &["scramble", "--seed", "5", "--count", "40", "--distance", "30", "--as-moves"],
        &["scramble", "--distance", "99"],
    ] {
        let local = taquin(arguments, &input);
        assert_eq!(daemon.site.run(&[arguments, &["--daemon"]].concat(), &input), local);
        let timeless = |ran: Ran| {
            ran.out
                .split("\"seconds\":")
                .map(|rest| rest.trim_start_matches(|c| "0123456789.e-".contains(c)))
                .collect::<String>()
        };
        let (json, socket) = ([arguments, &["--json"]].concat(), daemon.site.socket());
        assert_eq!(
            timeless(taquin(
                &[&json[..], &["--socket", socket.to_str().unwrap()]].concat(),
                &input
            )),
            timeless(taquin(&json, &input))
        );
    }
}

#[test]
fn a_client_reads_while_it_writes() {
    let daemon = Daemon::start(&[]);
    let ran = daemon.site.run(&["solve", "--daemon"], &"123405786\n".repeat(100_000));
    assert!(ran.status == 0 && ran.out == "2 RD\n".repeat(100_000));
    assert!(daemon.site.run(&["status"], "").out.contains("100000 solved"));
}

#[test]
fn with_no_daemon_the_error_says_how_to_start_one() {
    for arguments in [&["solve", "--daemon", NINE][..], &["status"], &["stop"], &["watch"]] {
        Site::new().run(arguments, "").complains(4, "`taquin serve`");
    }
}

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
    for daemon in [&mut daemon, &mut logging] {
        assert_eq!(daemon.connect().ask(NINE)["length"], 9);
        daemon.process.signal("TERM");
        assert_eq!(daemon.process.exit_status(), Some(0));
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
