//! Boards of any size: short solutions, their bounds, and proofs of shallow ones.

use taquin::{
    Algorithm, Config, Error, Grid, Move, Notation, Options, Puzzle, Shape, Solver,
    api::{Reason, Scrambles},
    protocol::{Request, Status, Task},
};

use crate::support::{program::*, *};

fn solves(puzzle: &Puzzle, moves: &[Move]) -> bool {
    taquin::Goal::Board(reference::replay_grid(&puzzle.board(), moves)) == puzzle.goal()
}

fn random(shape: &str, seed: u64) -> Puzzle {
    usual_grid(shape).shuffled(&mut rng(seed)).into()
}

#[test]
fn every_shape_up_to_12x12_is_solved_for_any_goal() {
    let mut rng = rng(1);
    for (width, height) in (2..=12).flat_map(|width| (2..=12).map(move |height| (width, height))) {
        let goal = any_goal(Shape::new(width, height).unwrap(), &mut rng);
        let puzzle = grid_puzzle(goal.shuffled(&mut rng), &goal);
        let found = [0, 1, 2].map(|level| solver().solve(puzzle.clone(), effort(level)).unwrap());
        for solution in &found {
            assert!(solves(&puzzle, &solution.moves), "{puzzle:?}");
            assert!(solution.lower_bound <= found[2].moves.len());
            assert_eq!(solution.lower_bound % 2, solution.moves.len() % 2);
            assert_eq!(solution.reason, (!solution.is_optimal()).then_some(Reason::Effort));
        }
        assert!(found.is_sorted_by(|less, more| less.moves.len() >= more.moves.len()));
        let check = Task::Check(puzzle, found[2].moves.clone());
        assert_eq!(answers(solver(), effort(0), [check])[0].status, Status::Finished);
    }
}

#[test]
fn placing_tiles_one_by_one_never_gets_stuck() {
    let mut rng = rng(2);
    for shape in ["2x3", "3x2", "2x7", "3x3", "4x3", "5x5", "6x4"] {
        for _ in 0..300 {
            let goal = any_goal(shape.parse().unwrap(), &mut rng);
            let puzzle = grid_puzzle(goal.shuffled(&mut rng), &goal);
            assert!(solves(&puzzle, &solver().solve(puzzle.clone(), effort(0)).unwrap().moves));
        }
    }
}

#[test]
fn check_takes_the_longest_solutions_in_any_notation() {
    let turned = |shape: &str| {
        let mut tiles: Vec<u32> = usual_grid(shape).tiles().map(|tile| tile as u32).collect();
        tiles.reverse();
        Grid::new(shape.parse().unwrap(), &tiles).unwrap()
    };
    for (board, level, notation) in [
        (random("2x128", 3).board(), "1", "tile"),
        (random("64x64", 3).board(), "1", "blank"),
        (turned("128x32"), "0", "numbers"),
    ] {
        let text = board.to_string();
        let solved = taquin(&["solve", &text, "--effort", level, "--notation", notation], "");
        let ["found", length, _, moves] = solved.out.split_whitespace().collect::<Vec<_>>()[..]
        else {
            panic!("{}: {:.200} {}", board.shape(), solved.out, solved.err)
        };
        assert_eq!((solved.status, solved.err.as_str()), (0, ""));
        let read =
            Notation::ALL.into_iter().find(|it| it.name() == notation).unwrap().read(&board, moves);
        assert!(solves(&board.clone().into(), &read.unwrap()));
        let checked = taquin(&["check", &text, "--notation", notation, "--effort", "0"], moves);
        assert_eq!((checked.status, checked.out), (0, format!("finished {length} ?\n")));
        let request =
            serde_json::json!({"op": "check", "board": text, "moves": moves, "notation": notation});
        let piped = taquin(&["solve", "--effort", "0"], request.to_string());
        assert_eq!(piped.out, format!("finished {length} ?\n"));
    }
}

#[test]
fn only_moves_may_make_a_line_long() {
    let (six, long) = (usual_grid("6x6").to_string(), "LR".repeat(40_000));
    assert_eq!(taquin(&["solve", "--size", "6x6"], format!("{long}L\n")).out, "1 R\n");
    let request = format!("{{\"id\":\"{long}\",\"board\":\"{six}\"}}\n{six}\n");
    let ran = taquin(&["solve"], request);
    assert_eq!(ran.out, "error\n0\n");
    ran.complains(2, "longer than 65536 bytes");
    taquin(&["check", &six], "LR".repeat(1_500_001)).complains(2, "more than 3000000 moves");
    taquin(&["check", &six], " ".repeat(17 << 20)).complains(2, "over 16777216 bytes");
    taquin(&["check", &six], "").complains(2, "give the moves");
}

#[test]
fn a_bound_never_passes_the_optimum_and_a_proof_meets_it() {
    let (mut rng, mut proven) = (rng(4), 0);
    for shape in ["3x3", "2x5", "4x3", "4x4", "7x2"].repeat(20) {
        let goal = any_goal(shape.parse().unwrap(), &mut rng);
        let puzzle = grid_puzzle(goal.wandered(120, &mut rng), &goal);
        let optimal = solver().solve(puzzle.clone(), Options::default()).unwrap().moves.len();
        for level in [0, 2, 4] {
            let solution = solver().solve(puzzle.clone(), effort(level)).unwrap();
            assert!((solution.lower_bound..=solution.moves.len()).contains(&optimal), "{puzzle:?}");
            proven += usize::from(solution.is_optimal());
        }
    }
    assert!((50..250).contains(&proven), "{proven} of 300 were proven");
}

#[test]
fn shallow_boards_of_any_size_are_proven_hinted_and_reviewed() {
    let mut rng = rng(5);
    for shape in ["6x6", "10x10", "2x16", "13x3", "4x4"].repeat(4) {
        let goal = any_goal(shape.parse().unwrap(), &mut rng);
        let board = goal.wandered(16, &mut rng);
        let (puzzle, optimal) =
            (grid_puzzle(board.clone(), &goal), reference::distance(&board, &goal));
        let solution = solver().solve(puzzle.clone(), effort(4)).unwrap();
        assert!(solution.is_optimal() && solves(&puzzle, &solution.moves));
        assert_eq!(solution.moves.len(), optimal);

        let after = |step| board.replay(&[step]).unwrap();
        let (best, worse): (Vec<Move>, Vec<Move>) = board
            .moves()
            .iter()
            .partition(|&step| reference::distance(&after(step), &goal) < optimal);
        let hint = solver().hint(puzzle.clone(), effort(4)).unwrap();
        assert_eq!((hint.distance, &hint.best), (optimal, &best));
        for astray in worse {
            let moves = [&[astray, astray.opposite()], &solution.moves[..optimal - 1]].concat();
            let review = solver().check(puzzle.clone(), &moves, effort(4)).unwrap();
            let mistakes: Vec<_> =
                review.mistakes.iter().map(|it| (it.number, it.better)).collect();
            assert_eq!(
                (review.optimal, review.remaining, mistakes),
                (optimal, 1, vec![(1, Some(best[0]))])
            );
        }
    }
    let shallow = usual_grid("64x64").wandered(30, &mut rng);
    assert!(solver().solve(shallow, Options::default()).unwrap().is_optimal());
}

#[test]
fn an_effort_gives_one_answer_on_any_number_of_threads() {
    let puzzles = [(random("4x5", 6), 7), (random("3x9", 6), 5), (random("11x11", 6), 3)];
    let found = [0, 3].map(|threads| {
        let solver = Solver::new(Config { threads, ..config() }).unwrap();
        puzzles.clone().map(|(puzzle, level)| {
            let solution = solver.solve(puzzle, effort(level)).unwrap();
            (solution.moves, solution.lower_bound, solution.stats.counts.generated)
        })
    });
    assert_eq!(found[0], found[1]);
    // The same on any machine. Only a change to the search or its weights may change these.
    assert_eq!(
        found[0].clone().map(|(moves, _, nodes)| (moves.len(), nodes)),
        [(76, 35_602_444), (167, 2_007_458), (1231, 1_437_138)]
    );
}

#[test]
fn a_search_that_is_stopped_gives_its_best_so_far() {
    let puzzle = random("8x8", 7);
    let text = puzzle.board().to_string();
    for (options, reason, words) in [
        (["--timeout", "0s"], Reason::Timeout, "the time ran out"),
        (["--memory", "40MiB"], Reason::Memory, "raise --memory"),
    ] {
        let arguments =
            [&["solve", &text, "--effort", "9", "--threads", "2"], &options[..]].concat();
        taquin(&arguments, "").complains(3, words);
        let answer = &taquin(&[&arguments[..], &["--json"]].concat(), "").answers()[0];
        assert_eq!((answer.status, answer.reason), (Status::Found, Some(reason)));
        assert!(answer.lower_bound < Some(replayed_length(answer)));
    }
    let session = solver().session();
    let ticket = session.solve(puzzle.clone(), effort(9));
    let placed = solver().solve(puzzle.clone(), effort(0)).unwrap().moves.len();
    eventually(|| ticket.progress().length.is_some_and(|length| length < placed));
    ticket.cancel();
    let solution = ticket.wait().unwrap();
    assert_eq!(solution.reason, Some(Reason::Cancelled));
    assert!(solution.moves.len() < placed && solves(&puzzle, &solution.moves));
}

#[test]
fn a_timeout_leaves_a_solution_and_a_verdict_even_where_memory_is_short() {
    let board = random("64x64", 1).board().to_string();
    let tight = |memory| {
        ["solve", "--effort", "0", "--timeout", "1ms", "--threads", "2", "--memory", memory]
    };
    assert_eq!(
        taquin(&tight("48MiB"), format!("{board}\n").repeat(4)).first_words(),
        ["found"; 4].join(" ")
    );
    taquin(&tight("36MiB"), &board).complains(3, "--memory must be at least 41MiB");
    let checked = taquin(&["check", &board, "", "--timeout", "0s"], "");
    checked.complains(3, "the review was cut short, since the time ran out");
    assert_eq!(checked.out, "unfinished 0 ?\n");
}

#[test]
fn without_a_proof_a_hint_is_a_solution_and_a_review_gives_bounds() {
    let puzzle = random("6x6", 8);
    let [solved, hinted] = &answers(
        solver(),
        effort(2),
        [Task::Solve(puzzle.clone()), Task::Hint(puzzle.clone())],
    )[..] else {
        unreachable!()
    };
    assert_eq!((hinted.status, &hinted.moves, &hinted.best), (Status::Found, &solved.moves, &None));
    assert!(matches!(solver().hint(puzzle.clone(), effort(2)), Err(Error::Unproven(_))));

    let moves = solver().solve(puzzle.clone(), effort(4)).unwrap().moves;
    let review = |moves: &[Move]| {
        let request = Request {
            options: effort(2),
            ..Request::new(Task::Check(puzzle.clone(), moves.into()))
        };
        let answer = solver().answer(request);
        (answer.status, answer.optimal, answer.lower_bound, answer.upper_bound)
    };
    assert_eq!(review(&moves), (Status::Finished, None, solved.lower_bound, Some(moves.len())));
    assert_eq!(review(&moves[..9]), (Status::Unfinished, None, solved.lower_bound, solved.length));
}

#[test]
fn what_stops_at_16_cells_says_so() {
    let five = usual_grid("5x5").to_string();
    for (arguments, words) in [
        (&["compare", &five][..], "a comparison takes boards of up to 16 cells, not 5x5"),
        (&["trace", &five], "a trace takes boards of up to 16 cells"),
        (&["solve", "--all", &five], "listing all solutions takes boards of up to 16 cells"),
        (&["hint", "--algorithm", "astar", &five], "A* takes boards of up to 16 cells"),
        (&["solve", "--all", "--effort", "1", NINE], "cannot be given an effort"),
        (&["solve", "--effort", "10", NINE], "from 0 to 9"),
        (&["scramble", "--size", "65x64"], "up to 4096 cells"),
        (&["scramble", "--size", "129x2"], "at most 128 on a side"),
    ] {
        taquin(arguments, "").complains(2, words);
    }
    let rows = (0..70).map(|row| {
        (0..70).map(|at| format!("{} ", 4899 - 70 * row - at)).collect::<String>() + "\n"
    });
    taquin(&["solve"], rows.collect::<String>()).complains(2, "a 70x70 board is not supported");
    let astar = Options { algorithm: Algorithm::Astar, ..effort(1) };
    assert!(matches!(solver().solve(board(NINE), astar), Err(Error::Input(_))));
    taquin(&["solve"], format!("{{\"board\":\"{NINE}\",\"effort\":10}}"))
        .complains(2, "effort: an effort is");
}

#[test]
fn large_scrambles_are_solvable_set_up_by_their_moves_and_at_their_distance() {
    for shape in ["5x6", "2x128", "20x20"] {
        let goal = any_goal(shape.parse().unwrap(), &mut rng(9));
        let uniform = Scrambles { count: 2, with_moves: true, ..Scrambles::new(&goal, 9) };
        let bare = solver().scramble(Scrambles { with_moves: false, ..uniform.clone() }, effort(1));
        for (one, bare) in
            solver().scramble(uniform.clone(), effort(1)).unwrap().iter().zip(bare.unwrap())
        {
            assert_eq!(reference::replay_grid(&goal, one.moves.as_ref().unwrap()), bare.board);
        }
        let near = Scrambles { count: 3, distance: "10-12".parse().ok(), ..uniform };
        let made = solver().scramble(near, Options::default()).unwrap();
        let distances: Vec<_> =
            made.iter().map(|one| reference::distance(&one.board, &goal)).collect();
        assert_eq!(distances, [10, 11, 12]);
    }
    let beyond = taquin(&["scramble", "--size", "6x6", "--distance", "200", "--effort", "1"], "");
    beyond.complains(3, "too hard to prove");
    let boards = taquin(&["scramble", "--size", "9x7", "--count", "70"], "").out;
    assert_eq!(taquin(&["solve", "--effort", "0"], boards).first_words(), ["found"; 70].join(" "));
}
