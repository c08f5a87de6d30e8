//! Proofs on a GPU, through the library, the command and the daemon. CI names a software adapter.

#[allow(dead_code, reason = "it is the suite's, and these use a part")]
#[path = "suite/support/mod.rs"]
mod support;

use std::{os::unix::net::UnixStream, sync::LazyLock, time::Duration};

use support::{program::*, *};
use taquin::{
    Config, Device, Goal, Grid, Options, Solver,
    api::Reason,
    protocol::{Status, Task},
};

/// The goal turned half round, whose proof no test could wait for.
const ENDLESS: &str = "0 24 23 22 21/20 19 18 17 16/15 14 13 12 11/10 9 8 7 6/5 4 3 2 1";
/// One of Korf and Felner's boards.
const EIGHTY_TWO: &str = "2 24 19 14 3/16 11 6 10 5/7 20 17 1 4/9 0 22 15 13/18 12 21 8 23";

fn gpu_config() -> Config {
    with_5x5_tables();
    Config { device: Device::Gpu, ..config() }
}

/// A solver for the two tests that ask it one question at a time, and so never find its GPU full.
fn gpu_solver() -> &'static Solver {
    static SOLVER: LazyLock<Solver> = LazyLock::new(|| Solver::new(gpu_config()).unwrap());
    &SOLVER
}

#[test]
fn a_proof_has_the_processor_s_length_and_the_same_moves_on_any_threads() {
    let inline = Solver::new(Config { threads: 0, ..gpu_config() }).unwrap();
    for puzzle in [deep(1), EIGHTY_TWO.parse::<Grid>().unwrap().into()] {
        let on_cpu = solver().solve(puzzle.clone(), Options::default()).unwrap();
        let [one, other] =
            [gpu_solver(), &inline].map(|it| it.solve(puzzle.clone(), Options::default()).unwrap());
        assert!(one.is_optimal() && one.moves.len() == on_cpu.moves.len());
        assert_eq!(Goal::Board(reference::replay_grid(&puzzle.board(), &one.moves)), puzzle.goal());
        assert_eq!((one.stats.device, on_cpu.stats.device), (Device::Gpu, Device::Cpu));
        assert_eq!((one.moves, one.stats.signature), (other.moves, other.stats.signature));
    }
}

#[test]
fn hints_and_reviews_are_the_processor_s() {
    let best = gpu_solver().solve(deep(1), Options::default()).unwrap().moves;
    let wasteful = [&best[..2], &[best[1].opposite()], &best[1..]].concat();
    let tasks = [Task::Hint(deep(1)), Task::Check(deep(1), wasteful)];
    for task in tasks {
        let [gpu, cpu] = [gpu_solver(), solver()]
            .map(|solver| answers(solver, Options::default(), [task.clone()]).remove(0));
        assert_eq!((gpu.device, cpu.device), (Some(Device::Gpu), None));
        assert!(gpu.best.is_some() || gpu.mistakes == Some(vec![3]));
        assert_eq!((gpu.best, gpu.optimal, gpu.better), (cpu.best, cpu.optimal, cpu.better));
    }
}

#[test]
fn a_timeout_or_a_cancellation_keeps_the_solution_in_hand() {
    let solver = Solver::new(gpu_config()).unwrap();
    let (session, board) = (solver.session(), ENDLESS.parse::<Grid>().unwrap());
    let within =
        |seconds| Options { timeout: Some(Duration::from_secs(seconds)), ..Options::default() };
    let cancelled = session.solve(board.clone(), within(600));
    eventually(|| cancelled.progress().generated > 20_000_000);
    cancelled.cancel();
    let timed = session.solve(board.clone(), within(1));
    let [cancelled, timed] = [cancelled, timed].map(|ticket| ticket.wait().unwrap());
    assert_eq!((cancelled.reason, cancelled.stats.device), (Some(Reason::Cancelled), Device::Gpu));
    assert_eq!(timed.reason, Some(Reason::Timeout));
    for found in [cancelled, timed] {
        assert!(found.lower_bound < found.length());
        assert_eq!(reference::replay_grid(&board, &found.moves), usual_grid("5x5"));
    }
}

#[test]
fn the_command_names_the_gpu_only_where_it_was_used() {
    with_5x5_tables();
    let ran = taquin(&["solve", "--json", "--device", "gpu", DEEP[1], EIGHTY, "123405786"], "");
    let answers = ran.answers();
    let facts: Vec<_> = answers.iter().map(|it| (replayed_length(it), it.device)).collect();
    assert_eq!(facts, [(76, Some(Device::Gpu)), (80, None), (2, None)]);
    assert_eq!((ran.status, ran.out.matches(r#""device":"gpu""#).count()), (0, 1));
}

#[test]
fn a_missing_gpu_is_an_error_and_software_is_not_taken_for_one() {
    let solve = || command(TAQUIN, &["solve", "--device", "gpu", NINE]);
    finish(solve().env("WGPU_ADAPTER_NAME", "abacus"), "").complains(4, "\"abacus\"");
    finish(solve().env_remove("WGPU_ADAPTER_NAME").env("WGPU_BACKEND", "gl"), "")
        .complains(4, "no GPU");
    let name = gpu_solver().usage().gpu.unwrap();
    let unnamed = finish(solve().env_remove("WGPU_ADAPTER_NAME"), "");
    assert_eq!(unnamed.status, if name.starts_with("llvmpipe") { 4 } else { 0 });
}

#[test]
fn the_daemon_s_proofs_take_turns_and_hold_up_no_other_client() {
    with_5x5_tables();
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("socket").display().to_string();
    let start = |arguments: &[&str]| {
        Running(command(TAQUIN, &[arguments, &["--socket", &socket]].concat()).spawn().unwrap())
    };
    let ask =
        |arguments: &[&str]| taquin(&[arguments, &["--json", "--socket", &socket]].concat(), "");
    let mut daemon = start(&["serve", "--device", "gpu", "--threads", "2", "--timeout", "10min"]);
    eventually(|| UnixStream::connect(&socket).is_ok());
    let status = || serde_json::from_str::<serde_json::Value>(&ask(&["status"]).out).unwrap();
    assert_eq!(status()["gpu"].as_str(), gpu_solver().usage().gpu.as_deref());

    let _endless = start(&["solve", "--timeout", "10min", ENDLESS]);
    eventually(|| status()["queue"]["running"] == 1);
    let answers = ask(&["solve", DEEP[1], NINE]).answers();
    let facts: Vec<_> = answers.iter().map(|it| (it.status, it.length, it.device)).collect();
    assert_eq!(
        facts,
        [(Status::Solved, Some(76), Some(Device::Gpu)), (Status::Solved, Some(9), None)]
    );
    assert_eq!(status()["queue"]["running"], 1);
    daemon.signal("TERM");
    assert_eq!(daemon.exit_status(), Some(0));
}
