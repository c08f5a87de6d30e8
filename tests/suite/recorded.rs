//! Answers that no change to the code may alter, for each method, question and reason for stopping.
//!
//! Each line of `recorded.jsonl` is a request, and the fields of its answer.

use serde_json::{Map, Value};

use crate::support::{program::*, *};

#[test]
fn every_recorded_request_gets_its_recorded_answer() {
    with_5x5_tables();
    with_multi_table();
    let read = |line| serde_json::from_str::<(Value, Map<String, Value>)>(line).unwrap();
    let recorded: Vec<_> = include_str!("recorded.jsonl").lines().map(read).collect();
    let requests: String = recorded.iter().map(|(request, _)| format!("{request}\n")).collect();
    let answers = taquin(&["solve", "--json"], requests).out;
    assert_eq!(answers.lines().count(), recorded.len());
    for (answer, (request, expected)) in answers.lines().zip(recorded) {
        let answer: Value = serde_json::from_str(answer).unwrap();
        for (name, value) in expected {
            assert_eq!(answer[&name], value, "{name} of {request}");
        }
    }
}
