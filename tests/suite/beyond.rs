//! All solutions, hints, reviews and replays.

use rand::RngExt;
use taquin::{Algorithm, Board, Config, Move, Notation, Options, Solver, protocol::Task};

use crate::support::{
    program::taquin,
    reference::{Census, census},
    *,
};

fn check_counts_and_hints(goal: Board, census: &Census, boards: &[Board], options: Options) {
    for boards in boards.chunks(20_000) {
        let tasks = boards
            .iter()
            .map(|&board| puzzle(board, goal))
            .flat_map(|puzzle| [Task::SolveAll(puzzle.clone(), 0), Task::Hint(puzzle)]);
        for (board, [all, hint]) in
            boards.iter().zip(answers(solver(), options, tasks).as_chunks().0)
        {
            let (distance, count) = census.paths[board];
            let is_nearer = |&step: &Move| {
                census
                    .paths
                    .get(&board.after(step).unwrap())
                    .is_some_and(|paths| paths.0 < distance)
            };
            let best: Vec<String> =
                board.moves().iter().filter(is_nearer).map(|step| step.letter().into()).collect();
            assert_eq!((all.length, all.count), (Some(distance), Some(count)), "{board}");
            assert_eq!((hint.length, hint.best.as_ref()), (Some(distance), Some(&best)), "{board}");
        }
    }
}

#[test]
fn counts_and_hints_equal_breadth_first_search_on_3x3() {
    let (goal, astar) =
        (usual_goal("3x3"), Options { algorithm: Algorithm::Astar, ..Options::default() });
    let census = census(goal, 31);
    check_counts_and_hints(goal, &census, &census.layers.concat(), Options::default());
    check_counts_and_hints(goal, &census, &census.layers[29], astar);
}

/// It takes one board in fifty, or all 3.4 million if `TAQUIN_EXHAUSTIVE` is set.
#[test]
fn counts_and_hints_equal_breadth_first_search_on_4x4_to_depth_20() {
    let goal = usual_goal("4x4");
    let census = census(goal, 20);
    let stride = if std::env::var_os("TAQUIN_EXHAUSTIVE").is_some() { 1 } else { 50 };
    let boards: Vec<Board> = census.layers.concat().into_iter().step_by(stride).collect();
    check_counts_and_hints(goal, &census, &boards, Options::default());
}

#[test]
fn long_solutions_are_listed_in_order_and_counted_alike_from_either_end() {
    assert_eq!(solver().solve_all(board(ROSETTA), 10, Options::default()).unwrap().count, 2);
    let (goal, mut rng) = (usual_goal("4x4"), rng(8));
    for kernel in kernels() {
        let solver = Solver::new(Config { kernel, threads: 3, ..config() }).unwrap();
        for start in (0..15).map(|_| goal.shuffled(&mut rng)) {
            let all = solver.solve_all(start, 10_000, Options::default()).unwrap();
            assert_eq!(
                (all.solutions.len() as u64, &all.solutions[0]),
                (all.count, &all.one.moves)
            );
            assert!(all.solutions.is_sorted_by(|a, b| a < b));
            assert!(all.solutions.iter().all(|moves| moves.len() == all.one.moves.len()
                && reference::replay(start, moves) == goal));
            assert_eq!(
                solver.solve_all(puzzle(goal, start), 0, Options::default()).unwrap().count,
                all.count
            );
            let few = solver.solve_all(start, 3, Options::default()).unwrap();
            assert_eq!(
                (few.count, &few.solutions[..]),
                (all.count, &all.solutions[..all.solutions.len().min(3)])
            );
            let mut firsts: Vec<Move> = all.solutions.iter().map(|moves| moves[0]).collect();
            firsts.dedup();
            assert_eq!(solver.hint(start, Options::default()).unwrap().best, firsts);
        }
    }
}

#[test]
fn a_review_finds_every_move_that_leads_away() {
    let mut rng = rng(9);
    for shape in ["4x4", "3x3", "2x2"] {
        let goal = usual_goal(shape);
        let distance =
            |board: Board| solver().solve(board, Options::default()).unwrap().moves.len();
        let (mut boards, mut moves) = (vec![goal.shuffled(&mut rng)], Vec::new());
        for _ in 0..300 {
            let at = boards[moves.len()];
            let good = solver()
                .solve(at, Options::default())
                .unwrap()
                .moves
                .first()
                .copied()
                .filter(|_| rng.random_ratio(1, 2));
            let legal: Vec<Move> = at.moves().iter().collect();
            moves.push(good.unwrap_or(legal[rng.random_range(0..legal.len())]));
            boards.push(at.after(moves[moves.len() - 1]).unwrap());
        }
        let review = solver().check(boards[0], &moves, Options::default()).unwrap();
        let away: Vec<usize> =
            (1..=300).filter(|&at| distance(boards[at]) > distance(boards[at - 1])).collect();
        assert_eq!(review.mistakes.iter().map(|mistake| mistake.number).collect::<Vec<_>>(), away);
        assert_eq!(
            (review.optimal, review.remaining),
            (distance(boards[0]), distance(boards[300]))
        );
        for mistake in review.mistakes {
            let before = Board::try_from(&mistake.board).unwrap();
            let nearer = mistake.better.map(|step| distance(before.after(step).unwrap()));
            assert_eq!(
                (before, nearer),
                (boards[mistake.number - 1], distance(before).checked_sub(1))
            );
        }
    }
}

#[test]
fn check_names_an_illegal_move_and_the_other_notation() {
    let check = |moves: &[&str]| taquin(&[&["check", NINE], moves].concat(), "");
    assert_eq!(check(&["u3", "r2", "↓↓", "R", "d"]).out, "finished 9 9\n");
    assert_eq!((check(&["UU"]).status, check(&[""]).out), (1, "unfinished 0 9\n".into()));
    check(&["UUUU"]).complains(2, "move 4 (U)");
    check(&["DDDLLUULU"]).complains(2, "--notation tile");
    check(&["13,9,5,1,2,3,7,11,12"]).complains(2, "--notation numbers");
    check(&["U99999999999999999999"]).complains(2, "more than 10000 moves");
    check(&[]).complains(2, "give the moves");
    // These moves are legal in both notations.
    taquin(&["check", "123405786", "LU"], "").complains(1, "--notation tile");
    let cells =
        "check 5 1 2 4 9 6 3 8 13 10 7 11 0 14 15 12 13 9 5 1 2 3 7 11 12 --notation numbers";
    assert_eq!(taquin(&cells.split(' ').collect::<Vec<_>>(), "").out, "finished 9 9\n");
}

#[test]
fn moves_read_back_in_every_notation() {
    let mut rng = rng(10);
    for goal in ["4x4", "3x2"].map(usual_goal) {
        let start = goal.shuffled(&mut rng);
        let moves = solver().solve(start, Options::default()).unwrap().moves;
        for notation in [Notation::Blank, Notation::Tile, Notation::Numbers] {
            assert_eq!(
                notation.read(start, &notation.write(start, &moves).to_lowercase()),
                Ok(moves.clone())
            );
        }
    }
    let solve = |notation| taquin(&["solve", "3 1/2 0", "--notation", notation], "").out;
    assert_eq!(
        [solve("tile"), solve("blank"), solve("numbers")],
        ["4 RDLU\n", "4 LURD\n", "4 2,3,1,2\n"]
    );
}

#[test]
fn show_gives_plain_frames_in_a_pipe_and_animates_the_tiles_that_move() {
    let frames = taquin(&["show", "1 2/0 3", "R"], "").out;
    assert_eq!(frames, "start\n  1  2\n  .  3\n\nmove 1 of 1: R\n  1  2\n  3  .\n");
    assert_eq!(taquin(&["show"], "1 2\n0 3\n").out, "  1  2\n  .  3\n");
    let svg = taquin(&["show", NINE, "--solve", "--format", "svg"], "").out;
    assert_eq!((svg.matches("<animateTransform").count(), svg.contains("9 moves")), (9, true));
}
