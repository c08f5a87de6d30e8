//! The command line as a client.

use super::*;

#[test]
fn a_client_prints_what_a_local_run_would() {
    let daemon = Daemon::start(&[]);
    let input = format!(
        "7 {NINE}\n8 2 1 3/4 5 6/7 8 0\nnonsense\n{{\"id\":\"x\",\"board\":\"{ROSETTA}\"}}\n"
    );
    let large = usual_grid("9x6").shuffled(&mut rng(1)).to_string();
    for arguments in [
        &["solve", &large, "--effort", "2", "--notation", "numbers"][..],
        &["hint", &large, "--effort", "1"],
        &["check", &large, "", "--effort", "1"],
        &[
            "scramble",
            "--seed",
            "5",
            "--size",
            "2x40",
            "--count",
            "3",
            "--as-moves",
            "--effort",
            "1",
        ],
        &["solve", "--at-most", "20"],
        &["solve"],
        &["solve", "--all", "--notation", "numbers"],
        &["solve", "--timeout", "0s"],
        &["hint", "--goal", "first", "--notation", "tile"],
        &["check", NINE, "UUDU"],
        &["scramble", "--seed", "5", "--count", "40", "--distance", "30", "--as-moves"],
        &["scramble", "--distance", "99"],
        &["scramble", "--seed", "5", "--distance", "1-3", "--count", "9"],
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
fn a_wide_beam_holds_up_no_other_client_and_ends_with_its_connection() {
    let daemon = Daemon::start(&[]);
    let board = usual_grid("10x10").shuffled(&mut rng(2));
    let charged = || daemon.status()["memory"]["charged"].as_u64().unwrap();
    let (idle, wide) =
        (charged(), daemon.busy_client(&format!(r#"{{"board":"{board}","effort":9}}"#)));
    eventually(|| charged() > idle + (5 << 20));
    assert_eq!(daemon.connect().ask(ROSETTA)["length"], 52);
    drop(wide);
    eventually(|| daemon.status()["queue"]["running"] == 0 && charged() <= idle + (1 << 20));

    let stopped =
        daemon.connect().ask(&format!(r#"{{"board":"{board}","effort":9,"timeout":"20ms"}}"#));
    assert_eq!((&stopped["status"], &stopped["reason"]), (&"found".into(), &"timeout".into()));
    assert_eq!(daemon.status()["totals"]["found"], 1);
    let moves = "LR".repeat(40_000);
    let check = daemon.site.run(&["check", &usual_grid("6x6").to_string(), "--daemon"], &moves);
    check.complains(2, "the line is longer than 65536 bytes");
}

#[test]
fn a_long_5x5_proof_holds_up_no_4x4_client_and_ends_with_its_connection() {
    with_5x5_tables();
    let daemon = Daemon::start(&["--memory", "640MiB"]);
    let proving = daemon.busy_client(&crate::five::endless());
    eventually(|| {
        let sets = daemon.status()["tables"]["sets"].take();
        sets.as_array().unwrap().iter().map(|set| &set["shape"]).eq(["4x4", "5x5"])
    });
    assert_eq!(daemon.connect().ask(ROSETTA)["length"], 52);
    drop(proving);
    eventually(|| daemon.status()["queue"]["running"] == 0);

    // With no room for both, it is the 5x5 tables that are done without.
    let small = Daemon::start(&["--memory", "400MiB"]);
    let starved = small.connect().ask(&crate::five::endless());
    assert_eq!((&starved["status"], &starved["reason"]), (&"found".into(), &"memory".into()));
}
