//! Proofs on 17 to 25 cells, and giving up at a length.

use std::{
    fs,
    io::{BufRead, BufReader},
    time::Duration,
};

use taquin::{
    Algorithm, Error, Grid, Heuristic, Move, Options,
    api::{Reason, Scrambles},
    protocol::{Status, Task},
    store::TableFile,
};

use crate::support::{program::*, *};

/// A board that takes them minutes at least: the goal turned half round.
pub fn endless() -> String {
    (0..25).map(|cell| format!("{} ", (25 - cell) % 25)).collect()
}

#[test]
fn a_proof_in_parts_finds_the_same_length_and_does_not_go_back() {
    with_5x5_tables();
    let (session, board) = (solver().session(), deep(1).board());
    let onward = |step, at_most| {
        let options = Options { at_most: Some(at_most), ..Options::default() };
        let after = reference::replay_grid(&board, &[step]);
        [session.solve_onward(after.clone(), step, options), session.solve(after, options)]
            .map(|ticket| ticket.wait().map(|it| (it.moves.len(), it.stats.counts.generated)))
    };
    let lengths = |step| onward(step, 75).map(|result| result.ok().map(|(length, _)| length));
    let lengths: Vec<_> = board.moves().iter().map(lengths).collect();
    assert!(lengths.contains(&[Some(75); 2]) && lengths.iter().all(|[part, whole]| part == whole));
    let nodes = |step| {
        onward(step, 73).map(|result| match result {
            Err(Error::Limit(limit)) => limit.stats.unwrap().counts.generated,
            other => panic!("{other:?}"),
        })
    };
    let saved = board.moves().iter().map(nodes).map(|[part, whole]| whole as i64 - part as i64);
    assert!(saved.sum::<i64>() > 0);
}

#[test]
fn a_part_that_leaves_out_the_best_move_has_no_bound_above_its_length() {
    let wanted =
        Scrambles { count: 20, distance: Some(28.into()), ..Scrambles::new(usual_grid("5x5"), 1) };
    for board in
        solver().scramble(wanted, Options::default()).unwrap().into_iter().map(|it| it.board)
    {
        let best = solver().solve(board.clone(), Options::default()).unwrap().moves[0];
        let session = solver().session();
        let part = session.solve_onward(board, best.opposite(), effort(3)).wait().unwrap();
        assert!(part.lower_bound <= part.length());
    }
}

#[test]
fn hints_and_scrambles_reach_as_far_as_the_tables_do() {
    with_5x5_tables();
    let length = |board: Grid| solver().solve(board, Options::default()).unwrap().moves.len();
    let wanted = Scrambles { distance: Some(64.into()), ..Scrambles::new(usual_grid("5x5"), 1) };
    let board = solver().scramble(wanted, Options::default()).unwrap().remove(0).board;
    let hint = solver().hint(board.clone(), Options::default()).unwrap();
    assert_eq!((hint.distance, hint.stats.heuristic), (64, Heuristic::Pdb));
    for step in board.moves().iter() {
        assert_eq!(
            length(board.replay(&[step]).unwrap()),
            if hint.best.contains(&step) { 63 } else { 65 }
        );
    }
}

#[test]
fn a_review_proves_what_a_solve_does() {
    with_5x5_tables();
    let board: Grid =
        "2 24 19 14 3 16 11 6 10 5 7 20 17 1 4 9 0 22 15 13 18 12 21 8 23".parse().unwrap();
    let best = solver().solve(board.clone(), Options::default()).unwrap().moves;
    assert_eq!((best.len(), reference::replay_grid(&board, &best)), (82, usual_grid("5x5")));
    // Stepping back and forth again wastes two moves, and the step back is the mistake.
    let wasteful = [&best[..30], &[best[29].opposite()], &best[29..]].concat();
    for timeout in [None, Some(Duration::from_secs(600))] {
        let review = |moves: &[Move]| {
            let options = Options { timeout, ..Options::default() };
            let review = solver().check(board.clone(), moves, options).unwrap();
            let mistakes: Vec<_> = review.mistakes.iter().map(|mistake| mistake.number).collect();
            (review.optimal, review.remaining, mistakes)
        };
        assert_eq!(review(&best), (82, 0, vec![]));
        assert_eq!(review(&best[..20]), (82, 62, vec![]));
        assert_eq!(review(&wasteful), (82, 0, vec![31]));
    }
}

#[test]
fn a_review_that_is_out_of_reach_ends_by_itself_and_keeps_its_detours() {
    with_5x5_tables();
    let check = |more: &[&str]| {
        let board = endless();
        let arguments = [&["check", "--json", "--detours", &board, "DU"], more].concat();
        let answer = taquin(&arguments, "").answers().remove(0);
        assert_eq!((answer.status, answer.detours.unwrap().len()), (Status::Unfinished, 1));
        assert!(answer.lower_bound < answer.upper_bound);
        answer.reason
    };
    assert_eq!(check(&[]), Some(Reason::Effort));
    assert_eq!(check(&["--timeout", "1s"]), Some(Reason::Timeout));
}

#[test]
fn tables_are_built_only_when_a_proof_needs_them() {
    let folder = tempfile::tempdir().unwrap();
    let run = |program, arguments: &[&str]| {
        finish(command(program, arguments).env("TAQUIN_PDB_DIR", folder.path()), "")
    };
    let shallow = usual_grid("5x5").wandered(36, &mut rng(1)).to_string();
    assert_eq!(run(TAQUIN, &["solve", &shallow, "--json"]).answers()[0].status, Status::Solved);
    assert_eq!(run(TAQUIN, &["solve", &endless(), "--effort", "4"]).first_words(), "found");
    assert_eq!(run(TAQUIN, &["check", &endless(), "D", "--effort", "4"]).out, "unfinished 1 ?\n");
    let classic = run(TAQUIN, &["solve", &endless(), "--heuristic", "manhattan"]);
    assert_eq!((classic.first_words().as_str(), classic.status), ("found", 0));
    let starved = run(TAQUIN, &["solve", &endless(), "--memory", "200MiB", "--threads", "2"]);
    starved.complains(3, "--memory must be at least 2");
    assert_eq!(
        (starved.first_words().as_str(), fs::read_dir(&folder).unwrap().count()),
        ("found", 0)
    );

    let hard = usual_grid("6x3").shuffled(&mut rng(1)).to_string();
    let first = run(TAQUIN, &["solve", &hard]);
    first.complains(0, "3x6-moves.v1.pdb is missing; building it");
    let files = TableFile::of_set("3x6");
    assert_eq!(run(TAQUIN_PDB, &["verify", "3x6"]).out.matches("good").count(), files.len());

    let victim = folder.path().join(files[0].name());
    let mut bytes = fs::read(&victim).unwrap();
    bytes[5000] ^= 1;
    fs::remove_file(&victim).and_then(|()| fs::write(&victim, bytes)).unwrap();
    run(TAQUIN_PDB, &["verify"]).complains(4, &format!("{} is damaged", files[0].name()));
    let again = run(TAQUIN, &["solve", &hard]);
    assert_eq!((again.out, again.err.lines().count()), (first.out, 1));
}

#[test]
fn a_long_proof_also_searches_backward_if_there_is_room_for_those_tables() {
    let folder = tempfile::tempdir().unwrap();
    let run = |program, arguments: &[&str]| {
        let ran = finish(command(program, arguments).env("TAQUIN_PDB_DIR", folder.path()), "");
        (ran, fs::read_dir(&folder).unwrap().count())
    };
    let solve = |board, more: &[&str]| {
        let (ran, files) = run(TAQUIN, &[&["solve", "--json", board], more].concat());
        let answer = ran.answers().remove(0);
        assert_eq!(answer.status, Status::Solved, "{ran:?}");
        (replayed_length(&answer), answer.moves, answer.generated, files)
    };
    let (_, usual_files) = run(TAQUIN_PDB, &["build", "3x7"]);
    let (length, .., files) = solve("9 11 16/3 12 4/6 1 2/19 5 7/8 18 14/20 0 13/10 15 17", &[]);
    assert_eq!((length, files), (78, usual_files));

    let long = "2 6 14/12 20 4/1 16 7/19 10 18/8 13 5/15 11 9/3 0 17";
    let (length, _, forward_nodes, files) = solve(long, &["--threads", "2", "--memory", "96MiB"]);
    assert_eq!((length, files), (89, usual_files));
    let (length, moves, nodes, files) = solve(long, &["--threads", "1"]);
    assert!(length == 89 && nodes < forward_nodes && files > usual_files);
    assert_eq!(solve(long, &["--threads", "3"]).1, moves);
    assert_eq!(run(TAQUIN, &["hint", long]).0.out, "89 L U\n");
}

#[test]
fn the_manifest_lists_every_file_and_the_usual_5x5_ones_are_small() {
    let manifest = include_str!("../../pdb/manifest.tsv");
    let bytes = |file: &TableFile| {
        let line = manifest.lines().find_map(|line| line.strip_prefix(&(file.name() + "\t")));
        line.unwrap_or_else(|| panic!("{}", file.name()))
            .split('\t')
            .next()
            .unwrap()
            .parse::<u64>()
            .unwrap()
    };
    let all: Vec<TableFile> = TableFile::sets().flat_map(TableFile::for_every_goal).collect();
    assert!(all.iter().all(|file| bytes(file) > 0) && all.len() + 1 == manifest.lines().count());
    assert!(TableFile::of_set("5x5").iter().map(bytes).sum::<u64>() < 320_000_000);
}

#[test]
fn a_proof_that_is_stopped_brackets_the_length() {
    with_5x5_tables();
    let (session, puzzle) = (solver().session(), deep(0));
    let optimal = solver().solve(puzzle.clone(), Options::default()).unwrap().moves.len();
    for milliseconds in [0, 20, 100] {
        let timeout = Some(Duration::from_millis(milliseconds));
        let found =
            solver().solve(puzzle.clone(), Options { timeout, ..Options::default() }).unwrap();
        assert!((found.lower_bound..=found.moves.len()).contains(&optimal));
    }
    let ticket = session.solve(endless().parse::<Grid>().unwrap(), Options::default());
    eventually(|| ticket.progress().time_left.is_some());
    let progress = ticket.progress();
    ticket.cancel();
    let found = ticket.wait().unwrap();
    assert_eq!((found.reason, found.stats.heuristic), (Some(Reason::Cancelled), Heuristic::Pdb));
    assert!(
        progress.lower_bound <= Some(found.lower_bound)
            && progress.length >= Some(found.moves.len())
    );
}

#[test]
fn at_most_gives_up_exactly_when_the_board_needs_more() {
    with_5x5_tables();
    let astar = Options { algorithm: Algorithm::Astar, ..Options::default() };
    let shallow = usual_grid("8x8").wandered(30, &mut rng(1));
    for (puzzle, options) in [
        (board(ROSETTA).into(), Options::default()),
        (board(ROSETTA).into(), astar),
        (board(NINE).into(), astar),
        (deep(0), Options::default()),
        (shallow.into(), Options::default()),
    ] {
        let moves = solver().solve(puzzle.clone(), options).unwrap().moves;
        let within = |most| Options { at_most: Some(most), ..options };
        assert_eq!(
            solver().solve(puzzle.clone(), within(moves.len())).unwrap().moves.len(),
            moves.len()
        );
        let Err(Error::Limit(limit)) = solver().solve(puzzle.clone(), within(moves.len() - 1))
        else {
            panic!("{puzzle:?}")
        };
        assert_eq!((limit.reason, limit.lower_bound), (Reason::Length, Some(moves.len())));
        let hint = &answers(solver(), within(0), [Task::Hint(puzzle)])[0];
        assert_eq!((hint.status, hint.reason), (Status::Limit, Some(Reason::Length)));
    }
    let ran = taquin(&["solve", EIGHTY, "--at-most", "69"], "");
    assert_eq!((ran.status, ran.out.as_str()), (3, "limit 70\n"));
    assert_eq!(taquin(&["check", NINE, "UUURRDDRD", "--at-most", "1"], "").out, "finished 9 9\n");
}

#[test]
fn a_hopeless_proof_is_given_up_unless_it_has_a_timeout() {
    with_5x5_tables();
    let patient = Options { timeout: Some(Duration::MAX), ..Options::default() };
    let (session, board) = (solver().session(), endless().parse::<Grid>().unwrap());
    let ticket = session.solve(board, patient);

    let ran = taquin(&["solve", &endless(), "--json"], "");
    let found = &ran.answers()[0];
    assert_eq!((found.status, found.reason), (Status::Found, Some(Reason::Effort)));
    assert!(found.message.as_ref().unwrap().ends_with("a --timeout makes it go on"));
    assert_eq!((ran.status, ran.err.matches("a long search").count()), (0, 1));

    let further = found.generated.unwrap() * 11 / 10;
    eventually(|| ticket.is_ready() || ticket.progress().generated > further);
    assert!(!ticket.is_ready());
}

#[test]
fn a_hopeless_proof_towards_a_partial_goal_is_given_up_too() {
    let goal: String = (1..=22).map(|tile| format!("{tile} ")).chain(["? ? ?".into()]).collect();
    let ran = taquin(&["solve", &endless(), "--goal", &goal], "");
    ran.complains(0, "a --timeout makes it go on");
    assert_eq!(ran.first_words(), "found");
}

#[test]
fn a_distance_that_is_out_of_reach_ends_with_a_limit() {
    with_5x5_tables();
    let ran = taquin(&["scramble", "--size", "5x5", "--distance", "130", "--seed", "1"], "");
    ran.complains(3, "no new board was found at distance 130");
    assert_eq!(ran.out, "limit\n");
}

#[test]
fn sigterm_keeps_the_solution_in_hand_and_the_answers_behind_it() {
    with_5x5_tables();
    let arguments = ["solve", "--threads", "2", "--timeout", "2min", &endless(), NINE, "123405786"];
    let mut process = Running(command(TAQUIN, &arguments).spawn().unwrap());
    let mut complaints = BufReader::new(process.0.stderr.take().unwrap()).lines();
    assert!(complaints.next().unwrap().unwrap().contains("line 1: a long search"));
    // `timeout` signals the process, and then its group.
    process.signal(&format!("TERM {}", process.0.id()));
    let out = std::io::read_to_string(process.0.stdout.take().unwrap()).unwrap();
    assert!(out.starts_with("found ") && out.ends_with("\n9 UUURRDDRD\n2 RD\n"), "{out}");
    assert_eq!(process.exit_status(), Some(3));
}
