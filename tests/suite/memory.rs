//! The ceiling on memory, against what the process really holds.

use std::io::{BufRead, BufReader, Write};

use taquin::{Move, api::Reason, protocol::Status};

use crate::{
    support::{program::*, *},
    tables::{Folder, seven},
};

/// What `taquin` prints for one line of input each, and its peak in MiB.
fn measured(arguments: &[&str], input: &str) -> (Vec<String>, f64) {
    let mut process = Running(command(TAQUIN, arguments).spawn().unwrap());
    let (mut stdin, stdout) = (process.0.stdin.take().unwrap(), process.0.stdout.take().unwrap());
    std::thread::scope(|scope| {
        // The input stays open, so that the process is still there to be measured.
        scope.spawn(|| writeln!(stdin, "{}", input.trim_end()).unwrap());
        let lines = BufReader::new(stdout).lines().take(input.lines().count());
        (lines.map(Result::unwrap).collect(), process.peak_mib())
    })
}

pub fn light_tables_give_the_usual_moves_in_64_mib(boards: &str) {
    let untouched = tempfile::tempdir().unwrap();
    let arguments = ["solve", "--memory", "64MiB", "--pdb-dir", untouched.path().to_str().unwrap()];
    let (light, peak) = measured(&arguments, boards);
    assert_eq!(light, taquin(&["solve"], boards).out.lines().collect::<Vec<_>>());
    assert!(light.iter().all(|line| line.starts_with(char::is_numeric)));
    assert!(peak < 64.0 && untouched.path().read_dir().unwrap().count() == 0, "{peak}");
}

#[test]
fn light_tables_give_the_same_answers_for_any_goal_and_shape() {
    let mut rng = rng(11);
    let request = |shape| {
        let goal = usual_goal(shape).shuffled(&mut rng);
        format!("{{\"board\":\"{}\",\"goal\":\"{goal}\"}}\n", goal.wandered(60, &mut rng))
    };
    let shapes = ["4x4", "4x4", "4x4", "3x3", "4x4", "4x4", "2x8", "4x4", "5x3"];
    light_tables_give_the_usual_moves_in_64_mib(
        &shapes.repeat(4).into_iter().map(request).collect::<String>(),
    );
}

#[test]
fn a_batch_fits_wherever_one_board_does() {
    let nodes = |lines: &[String]| {
        serde_json::from_str::<serde_json::Value>(&lines[0]).unwrap()["generated"].clone()
    };
    let (usual, _) = measured(&["solve", "--json"], ROSETTA);
    for (threads, memory, more) in [("64", 450, ""), ("2", 218, ""), ("64", 450, "--all")] {
        let ceiling = format!("{memory}MiB");
        let mut arguments = vec!["solve", "--json", "--threads", threads, "--memory", &ceiling];
        arguments.extend(more.split_whitespace());
        let (lines, peak) = measured(&arguments, &format!("{ROSETTA}\n{}", [NINE; 300].join("\n")));
        assert!(
            lines[1..].iter().all(|line| line.contains("\"length\":9,")) && peak < memory.into(),
            "{peak}"
        );
        // The light tables would take over a hundred times the nodes.
        assert!(
            nodes(&lines).as_u64() < nodes(&usual).as_u64().map(|usual| 10 * usual),
            "{}",
            lines[0]
        );
    }
}

#[test]
fn long_results_are_counted_when_tables_are_chosen_and_get_their_memory_in_order() {
    let all = ["solve", "--all", "--max-solutions", "10000", "--json", "--threads", "2"];
    for memory in ["218MiB", "222MiB", "230MiB"] {
        let ran =
            taquin(&[&all[..], &["--memory", memory]].concat(), format!("{NINE}\n").repeat(40));
        assert_eq!((ran.status, ran.answers().len()), (0, 40), "{memory}: {}", ran.err);
    }
    let scramble = ["scramble", "--distance", "30", "--count", "300", "--json", "--threads", "2"];
    assert_eq!(taquin(&[&scramble[..], &["--memory", "218MiB"]].concat(), "").status, 0);
}

#[test]
fn astar_fills_the_ceiling_and_no_more() {
    let arguments = ["solve", "--json", "--memory", "260MiB", "--algorithm", "astar"];
    let (lines, peak) = measured(&arguments, &[EIGHTY; 3].join("\n"));
    assert!(lines.iter().all(|line| line.contains("\"length\":80") && line.contains("astar+ida")));
    assert!((210.0..260.0).contains(&peak), "{peak}");
}

#[test]
fn the_memory_that_is_advised_is_just_enough() {
    let folder = Folder::new(seven());
    let build = |memory: &str| {
        let arguments = ["build", "--threads", "2", "--pdb-dir", folder.name(), "--memory", memory];
        finish(&mut command(TAQUIN_PDB, &arguments), "")
    };
    let solve = |memory: &str| taquin(&["solve", NINE, "--threads", "2", "--memory", memory], "");
    for (run, too_little) in [(&build as &dyn Fn(&str) -> Ran, "80MiB"), (&solve, "28MiB")] {
        let refused = run(too_little).err;
        let advised = refused
            .split("--memory must be at least ")
            .nth(1)
            .unwrap()
            .split("MiB")
            .next()
            .unwrap();
        let advised: u32 = advised.parse().unwrap();
        assert_ne!(run(&format!("{}MiB", advised - 1)).status, 0);
        assert_eq!(run(&format!("{advised}MiB")).status, 0);
    }
}

#[test]
fn the_manual_gives_the_least_memory_for_each_set_of_tables() {
    with_5x5_tables();
    with_multi_table();
    let (page, empty) = (include_str!("../../docs/tables.md"), tempfile::tempdir().unwrap());
    let usual_nodes = taquin(&["solve", "--json", ROSETTA], "").answers()[0].generated;
    for (set, request) in [
        ("7-8", format!("{{\"board\":\"{ROSETTA}\"}}")),
        ("5x5", format!("{{\"board\":\"{}\"}}", DEEP[0])),
        ("multi", format!("{{\"board\":\"{NINE}\",\"metric\":\"multi\"}}")),
    ] {
        let row = page.lines().find(|line| line.starts_with(&format!("| `{set}` |"))).unwrap();
        is_least(stated_mib(row, "|"), |mib| {
            let memory = format!("{mib}MiB");
            let ran = taquin(&["solve", "--json", "--threads", "2", "--memory", &memory], &request);
            // Light tables would also solve a 4x4 board, but with over twice the nodes.
            ran.status == 0
                && (set != "7-8" || ran.answers()[0].generated < usual_nodes.map(|it| 2 * it))
        });
        let arguments = ["build", set, "--threads", "2", "--memory", "28MiB", "--pdb-dir"];
        finish(command(TAQUIN_PDB, &arguments).arg(empty.path()), "")
            .complains(4, &format!("at least {}MiB", stated_mib(row, "MiB |")));
    }
}

/// A line of `check --file` with a 64x64 board one move from the goal, and two million moves.
fn long_solve(left: &str, right: &str) -> String {
    let board = usual_grid("64x64").replay(&[Move::Left]).unwrap();
    format!("{board}\t{}{right}\n", [left, right].concat().repeat(1_000_000))
}

#[test]
fn long_lines_are_read_within_the_ceiling() {
    let arguments = ["check", "--effort", "0", "--threads", "2", "--memory", "64MiB"];
    let scramble = format!(
        "{{\"size\":\"64x64\",\"scramble\":\"L\",\"moves\":\"{}R\"}}\n",
        "LR".repeat(1_000_000)
    );
    for input in [
        long_solve("L", "R").repeat(40),
        long_solve("left ", "right ").repeat(3),
        scramble.repeat(40),
    ] {
        let (lines, peak) = measured(&arguments, &input);
        assert!(lines.iter().all(|line| line.starts_with("finished 2000001 1")), "{lines:?}");
        assert!(peak < 64.0, "{peak}");
    }
}

#[test]
fn a_line_of_junk_stays_within_the_ceiling_and_costs_no_other_its_answer() {
    let arguments = ["check", "--threads", "2", "--memory", "80MiB"];
    for junk in [",".repeat(16_000_000), "1,".repeat(8_000_000), "\u{fdfa}".repeat(3_000_000)] {
        let input = format!("123405786 RD\n123405786 R ?{junk}\n123405786 RD");
        let (lines, peak) = measured(&arguments, &input);
        assert!(
            lines == ["finished 2 2", "error", "finished 2 2"] && peak < 80.0,
            "{lines:?} {peak}"
        );
    }
    let arguments = ["check", "--threads", "2", "--memory", "40MiB"];
    let ran = taquin(&arguments, long_solve("left ", "right ") + "123405786 RD");
    ran.complains(2, "line 1: there is not enough memory to read this line; raise --memory");
    assert_eq!(ran.first_words(), "error finished");
    taquin(&[&arguments[..], &[NINE]].concat(), "up down ".repeat(1_000_000))
        .complains(2, "not enough memory");
}

#[test]
fn a_long_solve_still_gets_the_goal_that_follows_it() {
    let (goal, moves) = (usual_grid("5x5").replay(&[Move::Left]).unwrap(), "LR".repeat(200_000));
    let input = format!("alice: {} | {moves}L\ngoal: {goal}\n", usual_grid("5x5"));
    assert_eq!(taquin(&["check"], input).out, "finished 400001 1\n");
}

#[test]
fn too_little_memory_for_a_partial_goal_s_tables_leaves_the_solution_in_hand() {
    let row = format!("1 2 3 4 5{}", "/? ? ? ? ?".repeat(4));
    let ask = |command, board: &str, more: &[&str]| {
        let options = ["--goal", &row, "--json", "--threads", "2", "--memory", "28MiB"];
        taquin(&[&[command, board], more, &options].concat(), "").answers().remove(0)
    };
    let optimal = taquin(&["solve", DEEP[0], "--goal", &row], "").first_words().parse().unwrap();
    for found in [ask("solve", DEEP[0], &[]), ask("hint", DEEP[0], &[])] {
        assert_eq!((found.status, found.reason), (Status::Found, Some(Reason::Memory)));
        assert!((found.lower_bound.unwrap()..=replayed_length(&found)).contains(&optimal));
    }
    assert_eq!(ask("check", DEEP[0], &["U"]).status, Status::Unfinished);
    assert_eq!(ask("solve", DEEP[0], &["--at-most", "3"]).reason, Some(Reason::Length));
    assert_eq!(ask("solve", &usual_grid("5x5").to_string(), &[]).status, Status::Solved);
}

#[test]
fn tables_that_would_fit_but_cannot_be_built_give_way_to_light_ones() {
    let empty = tempfile::tempdir().unwrap();
    let ran = taquin(
        &["solve", NINE, NINE, "--memory", "300MiB", "--pdb-dir", empty.path().to_str().unwrap()],
        "",
    );
    ran.complains(
        0,
        "4x4-8.v1.pdb is missing, and there is too little memory to build it; --memory must be",
    );
    assert_eq!((ran.first_words(), ran.err.lines().count()), ("9 9".into(), 1));
}

#[test]
fn any_limit_on_address_space_that_leaves_room_will_do() {
    let under = |limit: u32, more: &[&str]| {
        finish(
            &mut after_shell(&format!("ulimit -v {limit}"), TAQUIN, &[&["solve"], more].concat()),
            "",
        )
    };
    for limit in [160_000, 330_000, 500_000, 1_200_000, 1_400_000] {
        assert_eq!(under(limit, &[NINE, ROSETTA]).first_words(), "9 52", "{limit}");
    }
    assert_eq!(
        under(400_000, &[EIGHTY, "--algorithm", "astar", "--memory", "8GiB"]).first_words(),
        "80"
    );
    let refused = under(100_000, &[NINE, "--heuristic", "manhattan"]);
    refused.complains(2, "`ulimit -v` must be at least");
    let advised = refused.err.split_whitespace().last().unwrap().parse().unwrap();
    assert_eq!(under(advised, &[NINE, "--heuristic", "manhattan"]).first_words(), "9");
}
