//! Tables and searches that do not all fit in the memory at once.

use serde_json::json;

use super::*;
use crate::five::endless;

/// Room for the 5x5 tables or for the multi-tile table, with little beside either.
fn cramped_daemon() -> Daemon {
    with_5x5_tables();
    with_multi_table();
    Daemon::start(&["--memory", "576MiB", "--timeout", "1h"])
}

fn multi_request(timeout: &str) -> String {
    json!({"board": NINE, "metric": "multi", "timeout": timeout}).to_string()
}

fn large_request(timeout: &str) -> String {
    json!({"scramble": "U9L9", "size": "64x64", "effort": 0, "timeout": timeout}).to_string()
}

#[test]
fn idle_stored_tables_make_room_before_those_that_are_slow_to_build() {
    with_5x5_tables();
    with_multi_table();
    let daemon = Daemon::start(&[]);
    let mut client = daemon.connect();
    assert_eq!(client.ask(&multi_request("1h"))["length"], 5);
    assert_eq!(client.ask(DEEP[0])["length"], 76);
    let charged = || daemon.status()["memory"]["charged"].as_u64().unwrap();
    let before = charged();
    for row in 0..3 {
        let cell = |at: usize| if at / 5 == row { (at + 1).to_string() } else { "?".into() };
        let request = json!({"board": DEEP[0], "goal": Vec::from_iter((0..25).map(cell))});
        assert_eq!(client.ask(&request.to_string())["status"], "solved");
    }
    assert_eq!(daemon.sets(), "4x4 7-8, 5x5 5x5, 5x5 partial");
    // The multi-tile table has 259 MB, and each partial goal's has 78 MB.
    assert_eq!((charged() + 259_000_000 - before) / 78_000_000, 3);
}

#[test]
fn a_long_proof_steps_aside_for_another_client_and_then_goes_on() {
    for (request, length) in [(multi_request("1min"), 5), (large_request("1min"), 18)] {
        let daemon = cramped_daemon();
        let mut prover = daemon.busy_client(&[endless(), endless()].join("\n"));
        eventually(|| daemon.sets().contains("5x5"));
        assert_eq!(daemon.connect().ask(&request)["length"], length);
        eventually(|| daemon.sets().contains("5x5"));
        assert!(daemon.process.peak_mib() < 576.0);
        daemon.process.signal("TERM");
        assert_eq!(prover.receive()["code"], "stopping");
    }
}

#[test]
fn a_client_that_waits_for_its_own_proof_holds_up_no_other() {
    let daemon = cramped_daemon();
    let _prover = daemon.busy_client(&[endless(), multi_request("1h")].join("\n"));
    eventually(|| daemon.sets().contains("5x5"));
    // By the time that these are answered, the first client's second request is long overdue.
    let mut other = daemon.connect();
    for _ in 0..2 {
        assert_eq!(other.ask(&multi_request("1min"))["length"], 5);
        assert_eq!(
            other.ask(&json!({"board": DEEP[0], "timeout": "1min"}).to_string())["status"],
            "solved"
        );
    }
}

#[test]
fn a_stream_of_short_proofs_leaves_a_turn_for_other_tables() {
    let daemon = cramped_daemon();
    let mut prover = daemon.busy_client(&DEEP.repeat(3).join("\n"));
    eventually(|| daemon.sets().contains("5x5"));
    assert_eq!(daemon.connect().ask(&multi_request("1min"))["length"], 5);
    assert!((0..12).all(|_| prover.receive()["length"] == 76));
}

#[test]
fn a_wait_for_memory_is_on_the_clock_and_is_named_as_the_reason() {
    let daemon = cramped_daemon();
    let _prover = daemon.busy_client(&endless());
    eventually(|| daemon.sets().contains("5x5"));
    for request in [large_request("0s"), multi_request("0s")] {
        let answer = daemon.connect().ask(&request);
        assert_eq!((&answer["status"], &answer["reason"]), (&json!("limit"), &json!("memory")));
    }
}
