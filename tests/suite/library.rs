//! Tickets, the inline driver, tables that come and go, and grids of any size.

use std::time::Duration;

use taquin::{
    Algorithm, Board, Config, Error, Goal, Grid, Heuristic, Metric, Options, Solver,
    api::{Limit, Reason, Remedy, Scrambles},
    text::Spelling,
};

use crate::support::*;

/// Options with which an 80-move board is never finished.
const ENDLESS: Options = Options {
    metric: Metric::Single,
    algorithm: Algorithm::Ida,
    heuristic: Heuristic::Misplaced,
    effort: None,
    at_most: None,
    timeout: None,
};

fn limit<T: std::fmt::Debug>(result: Result<T, Error>) -> Box<Limit> {
    match result {
        Err(Error::Limit(limit)) => limit,
        other => panic!("{other:?}"),
    }
}

fn loaded(solver: &Solver) -> Vec<String> {
    solver.usage().tables.iter().map(|set| format!("{} {}", set.shape, set.name)).collect()
}

#[test]
fn a_ticket_shows_progress_and_can_be_cancelled_even_in_the_queue() {
    for threads in [0, 1, 2] {
        let solver = Solver::new(Config { threads, ..config() }).unwrap();
        let session = solver.session();
        let [first, second, queued] = [(); 3].map(|()| session.solve(board(EIGHTY), ENDLESS));
        eventually(|| !first.is_ready() && first.progress().lower_bound > Some(20));
        queued.cancel();
        assert_eq!(limit(queued.wait()).reason, Reason::Cancelled);
        let progress = first.progress();
        first.cancel();
        let stopped = limit(first.wait());
        assert!(stopped.reason == Reason::Cancelled && stopped.lower_bound >= progress.lower_bound);
        assert!((1..=stopped.stats.unwrap().counts.generated).contains(&progress.generated));
        drop(session);
        assert_eq!(limit(second.wait()).reason, Reason::Cancelled);
    }
}

#[test]
fn boards_that_are_queued_together_each_keep_their_own_limits() {
    let solver = Solver::new(Config { threads: 0, ..config() }).unwrap();
    let (session, plain) = (solver.session(), Options::default());
    let ask = |options| session.solve(board(ROSETTA), options);
    let (leader, cancelled) = (ask(plain), ask(plain));
    let late = ask(Options { timeout: Some(Duration::from_nanos(1)), ..plain });
    let (short, last) = (ask(Options { at_most: Some(50), ..plain }), ask(plain));
    cancelled.cancel();
    assert_eq!([leader, last].map(|it| it.wait().unwrap().length()), [52; 2]);
    let reasons = [cancelled, late, short].map(|ticket| limit(ticket.wait()).reason);
    assert_eq!(reasons, [Reason::Cancelled, Reason::Timeout, Reason::Length]);
}

#[test]
fn with_no_threads_and_no_files_the_answers_are_the_same() {
    let bare = Config {
        threads: 0,
        light_tables: true,
        pdb_dir: "/dev/null/none".into(),
        ..Config::default()
    };
    let bare = Solver::new(bare).unwrap();
    // Several threads may be waiting, and each then does some of the work.
    std::thread::scope(|scope| {
        for (seed, shape) in (0..).zip(["4x4", "4x4", "3x3", "4x3"]) {
            let bare = &bare;
            scope.spawn(move || {
                let mut rng = rng(seed);
                for start in (0..10).map(|_| usual_goal(shape).wandered(70, &mut rng)) {
                    let solve =
                        |solver: &Solver| solver.solve(start, Options::default()).unwrap().moves;
                    assert_eq!(solve(bare), solve(solver()));
                }
            });
        }
    });
    assert_eq!(loaded(&bare), ["3x3 small", "4x3 small", "4x4 light"]);
    let hurried = Options { timeout: Some(Duration::from_millis(5)), ..ENDLESS };
    assert_eq!(limit(bare.solve(board(EIGHTY), hurried)).reason, Reason::Timeout);
}

#[test]
fn idle_tables_make_room_and_a_timeout_bounds_the_wait_for_busy_ones() {
    let tight = Solver::new(Config { memory: 222 << 20, threads: 2, ..config() }).unwrap();
    let (session, narrow) = (tight.session(), usual_goal("8x2").wandered(9, &mut rng(1)));
    // These keep the 7-8 tables in use for minutes.
    let busy = [(); 400].map(|()| session.solve_all(board(EIGHTY), 0, Options::default()));
    eventually(|| busy[0].progress().generated > 0);
    let hurried = Options { timeout: Some(Duration::from_millis(20)), ..Options::default() };
    assert_eq!(limit(tight.solve(narrow, hurried)).reason, Reason::Memory);
    assert_eq!(loaded(&tight), ["4x4 7-8"]);

    let patient = tight.session();
    let waiting = patient.solve(narrow, Options::default());
    drop(session);
    assert_eq!((waiting.wait().unwrap().moves.len(), loaded(&tight)), (9, vec!["8x2 8x2".into()]));
    assert_eq!(tight.solve(board(ROSETTA), Options::default()).unwrap().moves.len(), 52);
    assert_eq!(loaded(&tight), ["4x4 7-8"]);
}

#[test]
fn astar_gives_way_to_tables_that_need_its_memory() {
    // Inline, the search stands still between polls.
    let solver = Solver::new(Config { memory: 64 << 20, threads: 0, ..config() }).unwrap();
    let (session, astar) = (solver.session(), Options { algorithm: Algorithm::Astar, ..ENDLESS });
    let growing = session.measure(board(EIGHTY), astar);
    while solver.usage().memory_charged < 48 << 20 {
        assert!(!growing.is_ready());
    }
    assert_eq!(
        solver
            .solve(usual_goal("2x8").wandered(9, &mut rng(1)), Options::default())
            .unwrap()
            .moves
            .len(),
        9
    );
    let peak = |result| limit(result).stats.unwrap().peak_lists;
    let (pressed, alone) =
        (peak(growing.wait()), Solver::new(Config { memory: 64 << 20, threads: 0, ..config() }));
    assert!(pressed < peak(alone.unwrap().measure(board(EIGHTY), astar)));
}

#[test]
fn errors_speak_of_the_puzzle_and_carry_their_remedies_apart() {
    let korf = board("14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3");
    let small = Solver::new(Config { memory: 28 << 20, threads: 2, ..config() }).unwrap();
    let nowhere = Solver::new(Config { pdb_dir: "/dev/null/none".into(), ..config() }).unwrap();
    type Test = fn(&Remedy) -> bool;
    let errors: [(Error, Test); 6] = [
        (solver().solve(korf, Options::default()).unwrap_err(), |it| {
            *it == Remedy::OtherGoals(vec!["first"])
        }),
        (small.solve(board(NINE), Options::default()).unwrap_err(), |it| {
            matches!(it, Remedy::Memory(Some(_)))
        }),
        (Solver::new(Config { memory: 1, ..config() }).err().unwrap(), |it| {
            matches!(it, Remedy::Memory(_))
        }),
        (nowhere.solve(board(NINE), Options::default()).unwrap_err(), |it| *it == Remedy::Folder),
        ("1 2 3 4 0 5".parse::<Board>().unwrap_err().into(), |it| *it == Remedy::Size),
        (Spelling::default().scramble(&usual_goal("4x4").into(), "D").unwrap_err().into(), |it| {
            *it == Remedy::ReadsIn("tile")
        }),
    ];
    for (error, is_expected) in errors {
        let remedy = error.remedy().unwrap();
        assert!(
            is_expected(&remedy) && !format!("{error} {remedy}").contains("--"),
            "{error}: {remedy:?}"
        );
    }
}

#[test]
fn a_grid_holds_any_size_and_only_small_ones_are_boards() {
    for shape in ["5x5", "2x128", "128x2", "64x64"].map(|shape| shape.parse().unwrap()) {
        let goal = Goal::<Grid>::Snail.grid(shape).unwrap();
        let last = Goal::<Grid>::Last.grid(shape).unwrap();
        let moved = Spelling::default().scramble(&last, "ULDRUL").unwrap();
        assert_eq!(goal.to_string().parse(), Ok(goal.clone()));
        let mut swapped: Vec<u32> = moved.tiles().map(|tile| tile as u32).collect();
        swapped.swap(0, 1);
        assert!(moved.can_reach(&last) && !Grid::new(shape, &swapped).unwrap().can_reach(&last));
        assert!(Board::try_from(&goal).is_err());
        let solution = solver().solve(moved, Options::default()).unwrap();
        assert!(solution.is_optimal() && solution.moves.len() == 6);
    }
    assert!(["65x64", "2x129", "1x5"].iter().all(|shape| shape.parse::<taquin::Shape>().is_err()));
    assert_eq!(Board::try_from(&Grid::from(board(NINE))), Ok(board(NINE)));
}

#[test]
fn typed_lists_keep_to_the_ceiling_on_memory() {
    let solver = Solver::new(Config { memory: 40 << 20, threads: 1, ..config() }).unwrap();
    let wanted = Scrambles { count: usize::MAX, ..Scrambles::new(usual_grid("64x64"), 1) };
    let Err(Error::Limit(limit)) = solver.scramble(wanted, Options::default()) else {
        panic!("no memory holds so many boards");
    };
    // Each board takes 8 KiB.
    assert_eq!(limit.reason, Reason::Memory);
    assert!((1000..5000).contains(&limit.scrambles.len()), "{}", limit.scrambles.len());

    let all = solver.solve_all(board("867254301"), usize::MAX, Options::default()).unwrap();
    assert_eq!((all.count, all.solutions.len()), (40, 40));
}
