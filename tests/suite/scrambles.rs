//! Random boards: uniform ones, and ones at a distance.

use std::{
    collections::{HashMap, HashSet},
    io::{BufRead, BufReader},
};

use taquin::{
    Board, Error, Goal, Grid, Move, Options, Shape,
    api::{Distances, Reason, Scrambles},
    protocol::Answer,
    puzzle::{diameter, hardest_boards},
};

use crate::support::{program::*, *};

fn scrambles(wanted: Scrambles) -> Result<Vec<Board>, Error> {
    Ok(solver()
        .scramble(wanted, Options::default())?
        .into_iter()
        .map(|one| Board::try_from(&one.board).unwrap())
        .collect())
}

#[test]
fn scrambles_are_uniform() {
    let boards = taquin(&["scramble", "--count", "20000", "--seed", "1"], "").out;
    let lengths = taquin(&["solve"], boards).first_words();
    let mean =
        lengths.split(' ').map(|length| length.parse::<f64>().unwrap()).sum::<f64>() / 20_000.0;
    assert!((mean - 52.59).abs() < 0.15, "{mean}");

    let mut counts = HashMap::new();
    for board in
        scrambles(Scrambles { count: 72_000, ..Scrambles::new(usual_goal("3x2"), 2) }).unwrap()
    {
        *counts.entry(board).or_insert(0.0) += 1.0;
    }
    // With 359 degrees of freedom, chance exceeds 450 less than once in a thousand.
    let chi_squared: f64 = counts.values().map(|count: &f64| (count - 200.0).powi(2) / 200.0).sum();
    assert!(counts.len() == 360 && chi_squared < 450.0, "{chi_squared}");
}

#[test]
fn scrambles_at_a_distance_are_uniform_over_what_breadth_first_search_finds() {
    // Walks are drawn at the first distance of each shape, boards at the second, and on 4x2 the third
    // is so rare that its boards are often listed.
    for (shape, distances) in [("3x3", &[12, 28][..]), ("4x2", &[18, 28, 35])] {
        let layers = reference::census(usual_goal(shape), 40).layers;
        for &distance in distances {
            let mut counts: HashMap<Board, f64> =
                layers[distance].iter().map(|&it| (it, 0.0)).collect();
            // A run gives no board twice, so the boards come from many short runs.
            let (count, runs) = (counts.len().div_ceil(50), 400);
            for seed in 0..runs {
                let wanted = Scrambles::new(usual_goal(shape), seed);
                for board in
                    scrambles(Scrambles { count, distance: Some(distance.into()), ..wanted })
                        .unwrap()
                {
                    *counts.get_mut(&board).expect("the board is at the distance") += 1.0;
                }
            }
            let expected = (count as u64 * runs) as f64 / counts.len() as f64;
            let chi_squared: f64 =
                counts.values().map(|it| (it - expected).powi(2) / expected).sum();
            let freedom = counts.len() as f64 - 1.0;
            let deviations = (chi_squared - freedom) / (2.0 * freedom).sqrt();
            assert!(deviations < 4.0, "{shape} at {distance}: {chi_squared} for {freedom} degrees");
        }
    }
}

#[test]
fn scrambles_of_a_large_board_are_uniform_too() {
    // At this distance some boards have two optimal solutions, and walks near an edge are fewer.
    let (goal, distance) = (usual_grid("5x5"), 7);
    let mut counts = HashMap::<Grid, f64>::new();
    for seed in 0..400 {
        let wanted = Scrambles {
            count: 10,
            distance: Some(distance.into()),
            ..Scrambles::new(goal.clone(), seed)
        };
        for made in solver().scramble(wanted, Options::default()).unwrap() {
            assert!(made.is_uniform && made.distance == Some(distance));
            *counts.entry(made.board).or_default() += 1.0;
        }
    }
    assert!(counts.keys().all(|board| reference::distance(board, &goal) == distance));
    // The 24-puzzle has 366 boards at distance 7 (OEIS A090031).
    let expected = 4000.0 / 366.0;
    let chi_squared: f64 = counts.values().map(|it| (it - expected).powi(2) / expected).sum();
    assert!(counts.len() == 366 && chi_squared < 475.0, "{chi_squared} on {}", counts.len());
}

#[test]
fn the_mean_manhattan_distance_is_that_of_all_boards_at_the_distance() {
    // The means are over every 4x4 board at the distance, as breadth-first search lists them.
    for (distance, mean_of_all) in [(21, 16.79), (24, 18.55)] {
        let goal: Vec<u8> = usual_goal("4x4").tiles().collect();
        let made = boards(&scramble(&format!("--seed 1 --count 20000 --distance {distance}")));
        let manhattan =
            |it: &Board| reference::manhattan(&it.tiles().collect::<Vec<_>>(), &goal, 4);
        let mean = made.iter().map(manhattan).sum::<usize>() as f64 / 20_000.0;
        // The standard error is under 0.02.
        assert!((mean - mean_of_all).abs() < 0.07, "{mean} at {distance}");
    }
}

#[test]
fn boards_that_are_not_uniform_say_so_once() {
    for (arguments, is_uniform) in [
        ("--count 2", true),
        ("--distance 68", true),
        ("--distance 60-80 --count 2", true),
        ("--distance 69 --count 2", false),
        ("--size 5x5 --distance 40", true),
        ("--size 5x5 --distance 41 --count 2", false),
    ] {
        let [plain, json] =
            ["", " --json"].map(|more| scramble(&format!("--seed 1 {arguments}{more}")));
        assert_eq!(json.answers()[0].uniform, Some(is_uniform), "{arguments}");
        for ran in [plain, json] {
            let warnings = ran.err.matches("not a uniform sample").count();
            assert_eq!((ran.status, warnings), (0, usize::from(!is_uniform)), "{arguments}");
        }
    }
}

#[test]
fn a_range_passes_over_the_distances_that_are_used_up() {
    let arguments = "--seed 1 --distance 1-30 --count 3000";
    let (made, answer) =
        (scramble(arguments), scramble(&format!("{arguments} --json")).answers().remove(0));
    let lengths = answer.lengths.unwrap();
    assert_eq!((made.status, distinct(&boards(&made))), (0, 3000));
    let written: Vec<_> = lengths.iter().map(usize::to_string).collect();
    assert_eq!(taquin(&["solve"], &made.out).first_words(), written.join(" "));
    let count_at = |distance| lengths.iter().filter(|&&length| length == distance).count();
    assert_eq!([1, 2, 3, 4, 5, 6, 7, 30].map(count_at), [2, 4, 10, 24, 54, 107, 117, 116]);
    assert_eq!(scramble(&format!("{arguments} --threads 1")), made);
    let wanted = Scrambles {
        count: 3000,
        distance: Distances::new(1, 30),
        ..Scrambles::new(usual_goal("4x4"), 1)
    };
    assert_eq!(scrambles(wanted).unwrap(), boards(&made));

    for (arguments, count) in
        [("3x2 --distance 0-21", 360), ("3x3 --distance 30-31", 223), ("6x6 --distance 1-3", 16)]
    {
        let all = scramble(&format!("--seed 1 --count 400 --size {arguments}"));
        all.complains(3, &format!("every board at distance {} has been given", &arguments[15..]));
        assert_eq!(all.out.lines().collect::<HashSet<_>>().len(), count + 1);
    }
}

#[test]
fn a_list_of_boards_that_does_not_fit_ends_the_run() {
    scramble("--seed 1 --size 5x2 --distance 55 --memory 36MiB --threads 1").complains(3, "memory");
}

#[test]
fn a_rare_distance_is_drawn_for_long_enough() {
    let made = scramble("--seed 1 --size 4x3 --distance 50 --count 5");
    assert_eq!(taquin(&["solve"], &made.out).first_words(), ["50"; 5].join(" "));
}

#[test]
fn a_seed_always_gives_the_same_boards() {
    let run =
        |more: &[&str]| taquin(&[&["scramble", "--seed", "7", "--count", "70"], more].concat(), "");
    let plain = run(&[]).out;
    assert_eq!(plain.lines().next(), Some("1 6 8 0/12 3 11 14/2 13 4 7/9 10 5 15"));
    let together =
        scrambles(Scrambles { count: 70, ..Scrambles::new(usual_goal("4x4"), 7) }).unwrap();
    assert_eq!(plain.lines().map(board).collect::<Vec<_>>(), together);
    assert_eq!(
        run(&["--json"]).answers()[0].boards,
        Some(together.into_iter().map(Grid::from).collect())
    );
    assert_eq!(
        run(&["--distance", "45", "--threads", "1"]),
        run(&["--distance", "45", "--threads", "5"])
    );
    assert_eq!(taquin(&["solve"], run(&["--as-moves"]).out).out, taquin(&["solve"], plain).out);
}

#[test]
fn there_is_a_scramble_at_every_distance() {
    let at = |goal: Board, distance, count| {
        scrambles(Scrambles {
            distance: Some(Distances::from(distance)),
            count,
            ..Scrambles::new(goal, distance as u64)
        })
    };
    let standard =
        |goal: Goal<Board>, shape: &str| goal.board(shape.parse::<Shape>().unwrap()).unwrap();
    let others = [
        (standard(Goal::First, "4x4"), 79),
        (board("4 9 2 0/3 5 7 8/1 6 10 11/12 13 15 14"), 76),
        (standard(Goal::Snail, "4x4"), 60),
        (usual_goal("3x3"), 31),
        (usual_goal("8x2"), 30),
        (usual_goal("2x2"), 6),
    ];
    for (goal, distance) in (0..=80).map(|distance| (usual_goal("4x4"), distance)).chain(others) {
        let start = at(goal, distance, 1).unwrap()[0];
        assert_eq!(
            solver().solve(puzzle(start, goal), Options::default()).unwrap().moves.len(),
            distance
        );
    }
}

fn scramble(arguments: &str) -> Ran {
    taquin(&[&["scramble"], &arguments.split(' ').collect::<Vec<_>>()[..]].concat(), "")
}

fn boards(ran: &Ran) -> Vec<Board> {
    ran.out.lines().filter(|&line| line != "limit").map(board).collect()
}

fn distinct(boards: &[Board]) -> usize {
    HashSet::<&Board>::from_iter(boards).len()
}

#[test]
fn one_seed_gives_independent_boards_at_each_distance() {
    for distance in [15, 30, 45, 70] {
        let [near, far] = [distance, distance + 1].map(|distance| {
            boards(&scramble(&format!("--seed 1 --count 20 --distance {distance}")))
        });
        let neighbours: Vec<_> =
            far.iter().flat_map(|far| Move::ALL.map(|step| far.after(step))).collect();
        assert!(near.len() == 20 && near.iter().all(|&near| !neighbours.contains(&Some(near))));
    }
}

#[test]
fn no_board_at_a_distance_is_given_twice_and_a_run_that_has_used_them_up_keeps_them() {
    let layers = reference::census(usual_goal("4x4"), 8).layers;
    let all = scramble("--seed 1 --distance 8 --count 1790");
    all.complains(3, "every board at distance 8 has been given");
    let made = boards(&all);
    assert!(all.out.ends_with("\nlimit\n") && made.len() == layers[8].len());
    assert_eq!(HashSet::<&Board>::from_iter(&made), HashSet::from_iter(&layers[8]));

    // One thread, one job and JSON all make the same run.
    assert_eq!(scramble("--seed 1 --distance 8 --count 1790 --threads 1"), all);
    let answer = &scramble("--seed 1 --distance 8 --count 1790 --json").answers()[0];
    let made: Vec<Grid> = made.into_iter().map(Grid::from).collect();
    assert_eq!((answer.reason, answer.boards.as_ref()), (Some(Reason::Effort), Some(&made)));
    let wanted =
        Scrambles { distance: Some(8.into()), count: 1790, ..Scrambles::new(usual_goal("4x4"), 1) };
    let Err(Error::Limit(limit)) = scrambles(wanted) else { panic!() };
    assert!(limit.scrambles.into_iter().map(|one| one.board).eq(made));

    let hardest = boards(&scramble("--seed 1 --distance 80 --count 18"));
    assert_eq!((hardest.len(), distinct(&hardest)), (17, 17));
}

#[test]
fn boards_beyond_68_moves_do_not_all_come_from_the_hardest() {
    let (hardest, made) =
        (hardest_boards(usual_goal("4x4")).unwrap(), scramble("--seed 2 --distance 70 --count 10"));
    let far_from_them = |&board: &Board| {
        let apart =
            |top| solver().solve(puzzle(board, top), Options::default()).unwrap().moves.len();
        hardest.into_iter().all(|top| apart(top) > 10)
    };
    assert_eq!(boards(&made).into_iter().filter(far_from_them).count(), 10);
    assert_eq!(taquin(&["solve"], &made.out).first_words(), ["70"; 10].join(" "));
    for distance in [30, 45, 69] {
        let arguments = format!("--seed 2 --distance {distance} --count 2");
        assert_eq!(scramble(&format!("{arguments} --memory 64MiB")), scramble(&arguments));
    }
}

#[test]
fn a_range_takes_each_distance_in_turn() {
    let made = scramble("--seed 3 --distance 19-22 --count 10");
    assert_eq!(taquin(&["solve"], &made.out).first_words(), "19 20 21 22 19 20 21 22 19 20");
    assert_eq!(
        boards(&scramble("--seed 3 --distance 20 --count 2")),
        [1, 5].map(|at| boards(&made)[at])
    );
    assert_eq!(
        scramble("--distance 5-6 --count 3 --json").answers()[0].lengths,
        Some(vec![5, 6, 5])
    );
    scramble("--distance 29-20").complains(2, "such as 20-29");
}

#[test]
fn an_impossible_distance_is_refused_with_the_greatest() {
    for (arguments, most) in [
        ("--size 3x3 --distance 40", "no 3x3 board is more than 31 moves"),
        ("--size 3x3 --goal snail --distance 31", "more than 30 moves"),
        ("--distance 20-81", "more than 80 moves"),
        ("--distance 0-18446744073709551615", "more than 80 moves"),
    ] {
        scramble(arguments).complains(2, most);
    }
    for shape in Shape::all().filter(|shape| shape.cells() <= 10 && shape.width() >= shape.height())
    {
        for blank in
            0..shape.cells().div_ceil(2).min(shape.width().div_ceil(2) + 3 * (shape.height() - 2))
        {
            let tiles: Vec<u32> = (0..shape.cells())
                .map(|cell| ((cell + shape.cells() - blank) % shape.cells()) as u32)
                .collect();
            let goal = Board::new(shape, &tiles).unwrap();
            assert_eq!(diameter(goal), reference::census(goal, 60).layers.len() - 1, "{goal}");
        }
    }
}

#[test]
fn scrambles_ignore_the_heuristic_and_no_moves_is_still_a_board() {
    assert_eq!(
        scramble("--seed 4 --distance 40 --heuristic none"),
        scramble("--seed 4 --distance 40")
    );
    let moves = scramble("--seed 4 --distance 0-2 --count 3 --as-moves").out;
    assert_eq!(taquin(&["solve"], moves).first_words(), "0 1 2");
}

#[test]
fn boards_are_printed_as_they_are_made_and_ctrl_c_keeps_them() {
    let start = |more: &[&str]| {
        let arguments =
            [&["scramble", "--seed", "5", "--distance", "60", "--count", "90000"], more];
        Running(command(TAQUIN, &arguments.concat()).spawn().unwrap())
    };
    let mut json = start(&["--json"]);
    let mut plain = start(&["--timeout", "1h"]);
    let lines = BufReader::new(plain.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    // By now the other run is far past its first board.
    let first: Vec<Board> = lines.take(1000).map(|line| board(&line)).collect();
    json.signal("INT");
    // A thread reads the answer, so that the wait for the exit can time out.
    let stdout = json.0.stdout.take().unwrap();
    let reading = std::thread::spawn(|| serde_json::from_reader::<_, Answer>(stdout));
    let status = json.exit_status();
    let answer = reading.join().unwrap().unwrap();
    let kept = answer.boards.unwrap();
    assert_eq!((answer.reason, status), (Some(Reason::Cancelled), Some(3)));
    assert!(!kept.is_empty() && kept.iter().zip(first).all(|(kept, first)| *kept == first.into()));
}
