//! Requests and answers.

use std::net::Shutdown;

use serde_json::json;

use super::*;

#[test]
fn every_op_answers_and_echoes_its_id() {
    let daemon = Daemon::start(&["--goal", "first", "--notation", "tile"]);
    let mut client = daemon.connect();
    for (mut request, field, expected) in [
        (json!({"board": NINE}), "moves", json!("UUURRDDRD")),
        (
            json!({"board": NINE, "algorithm": "astar", "heuristic": "manhattan"}),
            "algorithm",
            json!("astar"),
        ),
        (
            json!({"board": [[1, 2, 3], [4, 0, 5]], "goal": [1, 2, 3, 0, 4, 5], "notation": "numbers"}),
            "moves",
            json!("4"),
        ),
        (json!({"board": [1, 2, 0, 3], "size": "2x2"}), "length", json!(1)),
        (json!({"scramble": "U", "size": 2}), "board", json!("1 0/3 2")),
        (json!({"board": NINE, "heuristic": "hamming"}), "heuristic", json!("misplaced")),
        (json!({"board": NINE, "heuristic": "bfs"}), "heuristic", json!("none")),
        (json!({"scramble": "U2 L", "goal": "last"}), "moves", json!("RDD")),
        (json!({"board": ROSETTA, "all": true, "max_solutions": 1}), "count", json!(2)),
        (json!({"op": "hint", "board": NINE}), "best", json!(["U"])),
        (json!({"board": NINE, "compact": true}), "moves", json!("U3R2D2RD")),
        (json!({"board": NINE, "metric": "multi"}), "length", json!(5)),
        (json!({"op": "hint", "board": NINE, "metric": "mtm"}), "best", json!(["U3"])),
        (
            json!({"board": NINE, "goal": "1 2 ? ?/? ? ? ?/? ? ? ?/? ? ? ?"}),
            "moves",
            json!("UUURR"),
        ),
        (json!({"op": "check", "board": NINE, "moves": "UUURLRRDDRD"}), "mistakes", json!([5])),
        (
            json!({"op": "scramble", "distance": 0, "size": "2x2", "seed": 3, "count": 2}),
            "boards",
            json!(["1 2/3 0"]),
        ),
        (json!({"op": "scramble", "distance": "3-4", "count": 3}), "lengths", json!([3, 4, 3])),
        (json!({"op": "scramble", "distance": [3, 4], "count": 2}), "lengths", json!([3, 4])),
        (json!({"op": "scramble", "distance": 81}), "code", json!("too_large")),
        (json!({"board": NINE, "timeout": null, "moves": null}), "length", json!(9)),
        (json!({"board": NINE, "timeout": 5}), "code", json!("bad_request")),
        (json!({"board": NINE, "heuristic": "best"}), "code", json!("bad_request")),
        (json!({"op": "hint", "board": NINE, "max_solutions": 3}), "code", json!("bad_request")),
        (json!({"op": "stop", "count": 3}), "code", json!("bad_request")),
        (json!({"op": "status", "board": NINE}), "code", json!("bad_request")),
        (json!({"op": "watch", "timeout": "1s"}), "code", json!("bad_request")),
        (json!({"board": NINE, "goal": "first"}), "status", json!("unsolvable")),
        (
            json!({"board": EIGHTY, "heuristic": "manhattan", "timeout": "10ms"}),
            "reason",
            json!("timeout"),
        ),
        (json!({"op": "status"}), "version", json!(env!("CARGO_PKG_VERSION"))),
        (json!({"board": NINE, "gaol": "first"}), "code", json!("bad_request")),
        (json!({"board": NINE, "moves": "U"}), "code", json!("bad_request")),
        (json!({"board": NINE, "scramble": "U"}), "code", json!("bad_request")),
        (json!({"op": "scramble", "count": 10_001}), "code", json!("too_large")),
        (json!({"board": NINE, "all": true, "max_solutions": 10_001}), "code", json!("too_large")),
        (json!({"board": "1 1/2 0"}), "code", json!("duplicate_tile")),
    ] {
        request["id"] = json!({"any": ["\u{1b}\"", null]});
        let answer = client.ask(&request.to_string());
        assert_eq!((&answer[field], &answer["id"]), (&expected, &request["id"]), "{answer}");
    }
    assert_eq!(client.ask(r#"{"id":null,"board":"1 2/3 0"}"#).get("id"), Some(&Value::Null));
}

#[test]
fn pipelined_answers_come_in_order_even_after_the_client_stops_writing() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.connect();
    let long = "7".repeat(200_000);
    let lines = [EIGHTY, "", "{\"board\":", &long, "123405786\r", "{}", "\u{0}\u{7f}", NINE];
    client.0.get_mut().write_all(lines.join("\n").as_bytes()).unwrap();
    client.0.get_ref().shutdown(Shutdown::Write).unwrap();
    let answers: Vec<Value> =
        std::iter::repeat_with(|| client.receive()).take_while(Value::is_object).collect();
    let gist: Vec<&Value> =
        answers.iter().map(|answer| answer.get("length").unwrap_or(&answer["code"])).collect();
    assert_eq!(
        json!(gist),
        json!([80, "bad_request", "line_too_long", 2, "bad_request", "bad_cell", 9])
    );
}

#[test]
fn no_request_gets_more_time_than_the_daemon_allows() {
    let daemon = Daemon::start(&["--timeout", "20ms"]);
    for request in [ENDLESS, &ENDLESS.replace('}', r#","timeout":"500years"}"#)] {
        assert_eq!(daemon.connect().ask(request)["reason"], "timeout");
    }
}

#[test]
fn one_connection_uses_all_threads_and_holds_up_no_other() {
    let daemon = Daemon::start(&[]);
    let mut greedy = daemon.connect();
    greedy.send(&[ENDLESS; 500].join("\n"));
    eventually(|| daemon.status()["queue"] == json!({"running": 2, "waiting": 126}));
    let _others = [(); 4].map(|()| daemon.busy_client(ENDLESS));
    assert_eq!(daemon.connect().ask(NINE)["length"], 9);
    assert_eq!(daemon.connect().ask("1 2 3 4 5/6 7 8 9 10/11 12 13 0 14")["length"], 1);
}

#[test]
fn disconnecting_cancels_the_search() {
    let daemon = Daemon::start(&["--timeout", "1h"]);
    let idle = daemon.status()["memory"].clone();
    drop(
        [ENDLESS, &ENDLESS.replace('}', r#","algorithm":"astar"}"#)]
            .map(|request| daemon.busy_client(request)),
    );
    eventually(|| {
        let status = daemon.status();
        status["queue"]["running"] == 0 && status["memory"] == idle
    });
}

#[test]
fn a_client_that_does_not_read_is_no_longer_read_from_and_loses_nothing() {
    let daemon = Daemon::start(&[]);
    let mut deaf = daemon.connect();
    deaf.0.get_ref().set_write_timeout(Some(Duration::from_millis(500))).unwrap();
    let request = |id| format!("{{\"id\":{id},\"board\":\"{NINE}\"}}\n");
    let sent = (0..200_000)
        .take_while(|&id| deaf.0.get_mut().write_all(request(id).as_bytes()).is_ok())
        .count();
    assert!(sent < 200_000);
    assert_eq!(daemon.connect().ask(NINE)["length"], 9);
    assert!((0..sent).all(|id| deaf.receive()["id"] == id));
}

#[test]
fn a_scramble_that_runs_out_of_time_carries_the_boards_so_far() {
    let daemon = Daemon::start(&[]);
    let mut client = daemon.connect();
    let mut ask = |count: usize, timeout: &str| {
        client.ask(&json!({"op": "scramble", "distance": 62, "seed": 1, "count": count, "timeout": timeout}).to_string())
    };
    let stopped = ask(10_000, "1s");
    let made = stopped["boards"].as_array().unwrap();
    assert!(stopped["reason"] == "timeout" && !made.is_empty());
    assert_eq!(ask(made.len(), "1min")["boards"], stopped["boards"]);
}
