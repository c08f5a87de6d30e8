//! What students hand in: whole lists, pictures that say what they show, and tables of means.

use serde_json::Value;

use crate::support::{program::*, *};

const HARDER: &str = "5 1 2 4/6 0 10 7/13 11 3 8/14 9 15 12";

fn objects(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_trace_lists_open_and_closed_whole_and_alike_in_every_format() {
    let trace = |more: &[&str]| taquin(&[&["trace", HARDER], more].concat(), "").out;
    let (text, csv, steps) = (trace(&["--full"]), trace(&["--format", "csv"]), trace(&["--json"]));
    let steps = objects(&steps);
    for (list, heading) in [("open", "  OPEN, "), ("closed", "  CLOSED, ")] {
        let lines: Vec<&str> = text.lines().filter(|line| line.starts_with(heading)).collect();
        assert_eq!(lines.len(), steps.len());
        for (line, step) in lines.into_iter().zip(&steps) {
            let nodes = step[list].as_array().unwrap().iter();
            let nodes: Vec<String> = nodes.map(|entry| entry["node"].to_string()).collect();
            assert!(line.split('#').skip(1).map(|it| it.split(' ').next().unwrap()).eq(&nodes));
            let start = format!("{},{list},", step["step"]);
            let rows = csv.lines().filter_map(|row| row.strip_prefix(&start)?.split(',').next());
            assert!(rows.eq(&nodes));
        }
    }
    assert_eq!(steps.last().unwrap()["closed"].as_array().unwrap().len(), 29);
}

#[test]
fn a_homework_file_serves_every_command() {
    let (text, file) =
        ("Start: 312605748\nGoal: 012345678\n", tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, text).unwrap();
    let path = file.path().to_str().unwrap();
    for arguments in [&["trace"][..], &["show", "--solve"], &["solve"]] {
        let from_file = taquin(&[arguments, &["--file", path]].concat(), "");
        assert_eq!((from_file.status, from_file.out), (0, taquin(arguments, text).out));
        assert_eq!(taquin(&[arguments, &["--file", path, NINE]].concat(), "").status, 2);
    }
}

#[test]
fn the_textbook_names_of_heuristics_are_understood() {
    let trace = |heuristic| taquin(&["trace", NINE, "--heuristic", heuristic], "").out;
    for (alias, name) in [("hamming", "misplaced"), ("BFS", "none")] {
        assert!(trace(alias).contains(name) && trace(alias) == trace(name), "{alias}");
    }
}

#[test]
fn each_picture_names_what_it_shows() {
    for (arguments, heuristic) in [
        (&["trace", "--format", "svg"][..], "manhattan"),
        (&["trace", "--format", "svg", "--compact", "--heuristic", "misplaced"], "misplaced"),
        (&["trace", "--format", "dot", "--heuristic", "misplaced"], "misplaced"),
        (&["compare", "--format", "svg"], "linear-conflict"),
        (&["show", "--solve", "--format", "svg"], ""),
        (&["show", "--solve", "--format", "strip"], ""),
    ] {
        let picture = taquin(&[arguments, &[NINE]].concat(), "").out;
        let named =
            [NINE, &usual_grid("4x4").to_string(), heuristic].map(|it| picture.contains(it));
        assert_eq!(named, [true; 3], "{arguments:?}");
    }
}

#[test]
fn the_means_are_those_of_the_rows_of_each_length() {
    let wanted =
        ["scramble", "--size", "3x3", "--distance", "8-10", "--count", "12", "--seed", "1"];
    let boards = taquin(&wanted, "").out;
    let compare = |more: &[&str]| {
        let chosen = ["compare", "--heuristic", "manhattan,misplaced", "--timeout", "5min"];
        taquin(&[&chosen, more].concat(), &boards).out
    };
    let (rows, means) = (objects(&compare(&["--json"])), objects(&compare(&["--json", "--means"])));
    assert_eq!(means.len(), 3 * 2 * 2);
    for mean in means {
        let is_its = |row: &&Value| {
            ["length", "algorithm", "heuristic"].iter().all(|&it| row[it] == mean[it])
        };
        let sum: f64 =
            rows.iter().filter(is_its).map(|row| row["generated"].as_f64().unwrap()).sum();
        assert_eq!(
            (mean["boards"].as_u64(), mean["generated"].as_f64()),
            (Some(4), Some(sum / 4.0))
        );
    }
    assert!(compare(&[]).ends_with(&compare(&["--means"])));
    assert_eq!(compare(&["--means", "--format", "svg"]).matches("<circle").count(), 12);
}

#[test]
fn a_comparison_keeps_to_the_options_of_its_request() {
    let compare = |more: &str| {
        let request = format!("{{\"board\":\"867254301\",{more}}}\n");
        taquin(&["compare", "--json", "--heuristic", "manhattan"], request).answers()
    };
    let bounded = compare("\"at_most\":25");
    let endings: Vec<_> = bounded.iter().map(|row| (row.reason, row.length)).collect();
    assert_eq!(endings, [(Some(taquin::api::Reason::Length), None); 2]);
    let refused: Vec<_> = compare("\"effort\":2").into_iter().map(|row| row.message).collect();
    assert_eq!(refused, [Some("a comparison cannot be given an effort".into())]);
}
