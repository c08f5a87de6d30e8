//! Boards and files with known answers, which are kept beside the project and not in it.
//!
//! These tests are ignored unless asked for, and then fail without their data. `make test` asks for
//! them where `../shared` is present.

use std::path::{Path, PathBuf};

use taquin::{
    Algorithm, Board, Grid, Metric, Options, Solver,
    protocol::{Status, Task},
    text::read_board,
};

use crate::{
    solving::lengths,
    support::{
        program::taquin,
        reference::{distances, tiles_of},
        *,
    },
};

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(name)
}

/// The lines of a file, of which there are some.
fn lines(name: &str) -> Vec<String> {
    let text =
        std::fs::read_to_string(path(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
    assert!(text.lines().count() > 1, "{name} is empty");
    text.lines().map(String::from).collect()
}

/// The fields of each line below the heading.
fn rows<const N: usize>(name: &str) -> Vec<[String; N]> {
    let fields =
        |line: &String| line.split('\t').map(String::from).collect::<Vec<_>>().try_into().unwrap();
    lines(name)[1..].iter().map(fields).collect()
}

/// The boards of some files, and their optimal lengths.
fn known(names: &[&str]) -> (Vec<Board>, Vec<usize>) {
    let lines = names.iter().flat_map(|name| lines(&format!("boards/{name}.txt")));
    lines
        .map(|line| {
            (board(&line), line.split('#').nth(1).unwrap().trim().parse::<usize>().unwrap())
        })
        .unzip()
}

#[test]
#[ignore = "needs ../shared"]
fn every_kernel_matches_the_reference_lengths() {
    let (boards, expected) = known(&["korf100", "hard80", "stubborn", "random2000"]);
    for solver in each_kernel() {
        assert_eq!(lengths(&solver, boards.iter().map(|&board| board.into())), expected);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_kernel_matches_them_from_the_other_end() {
    let ((boards, expected), goal) = (known(&["random2000"]), usual_goal("4x4"));
    for solver in each_kernel() {
        assert_eq!(lengths(&solver, boards.iter().map(|&board| puzzle(goal, board))), expected);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_kernel_matches_the_multi_tile_lengths() {
    let (boards, expected) = known(&["multi300", "multi-hardest"]);
    for solver in each_kernel() {
        let found = answers(&solver, multi(), boards.iter().map(|&it| Task::Solve(it.into())));
        assert_eq!(found.iter().map(replayed_length).collect::<Vec<_>>(), expected);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_multi_tile_counts_are_the_published_ones() {
    for [shape, counts] in rows("boards/multi-depths.tsv") {
        let (goal, mut total) = (usual_grid(&shape), 0);
        let counts = counts.split(' ').map(|count| count.parse::<usize>().unwrap());
        let is_small = |count: &usize| {
            total += count;
            total < 200_000
        };
        let counts: Vec<usize> = counts.take_while(is_small).collect();
        let (width, depth) = (goal.shape().width(), counts.len() - 1);
        let known = distances(vec![tiles_of(&goal)], width, Metric::Multi, depth);
        let found = (0..=depth).map(|depth| known.values().filter(|&&it| it == depth).count());
        assert_eq!(found.collect::<Vec<_>>(), counts, "{shape}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_5x5_lengths_are_bracketed_and_the_easiest_proven() {
    let known = |name| {
        let lengths =
            |line: &String| line.split('#').nth(1).unwrap().trim().parse::<usize>().unwrap();
        lines(name)
            .iter()
            .map(|line| (line.parse::<Grid>().unwrap(), lengths(line)))
            .collect::<Vec<_>>()
    };
    for (board, optimal) in known("boards/korf50.txt") {
        let found = solver().solve(board, effort(3)).unwrap();
        assert!((found.lower_bound..=found.moves.len()).contains(&optimal));
    }
    with_5x5_tables();
    let (boards, expected): (Vec<_>, Vec<_>) =
        known("boards/five10.txt").into_iter().take(4).unzip();
    let proven =
        answers(solver(), Options::default(), boards.into_iter().map(|it| Task::Solve(it.into())));
    assert!(proven.iter().all(|answer| answer.status == Status::Solved));
    assert_eq!(proven.iter().map(replayed_length).collect::<Vec<_>>(), expected);
}

#[test]
#[ignore = "needs ../shared"]
fn astar_matches_the_reference_lengths() {
    let ((boards, expected), own) = (known(&["korf100"]), Solver::new(config()).unwrap());
    let astar = Options { algorithm: Algorithm::Astar, ..Options::default() };
    let found = answers(&own, astar, boards.into_iter().map(|board| Task::Solve(board.into())));
    assert_eq!(found.iter().map(replayed_length).collect::<Vec<_>>(), expected);
    assert!(found.iter().all(|answer| answer.algorithm.as_deref() == Some("astar")));
}

#[test]
#[ignore = "needs ../shared"]
fn the_light_tables_give_the_usual_moves_for_korf_s_boards() {
    let boards = lines("boards/korf100.txt").join("\n");
    crate::memory::light_tables_give_the_usual_moves_in_64_mib(&boards);
}

#[test]
#[ignore = "needs ../shared"]
fn the_published_boards_get_their_published_answers() {
    for [source, width, height, start, goal, expected] in rows("boards/published.tsv") {
        let read = |text| read_board(text, format!("{width}x{height}").parse().ok()).unwrap();
        let task = Task::Solve(puzzle(read(&start), read(&goal)));
        let found = match &answers(solver(), Options::default(), [task])[0] {
            answer if answer.status == Status::Unsolvable => "unsolvable".into(),
            answer => replayed_length(answer).to_string(),
        };
        assert_eq!(found, expected, "{source}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_reference_inputs_give_their_expected_answers() {
    let usual = rows("inputs/expected.tsv")
        .into_iter()
        .map(|[file, options, expected]| [file, options, expected, String::new()]);
    let reported = rows("inputs/reported/expected.tsv").into_iter().map(
        |[file, options, expected, errors]| [format!("reported/{file}"), options, expected, errors],
    );
    let solving = usual.chain(reported).map(|[file, options, expected, errors]| {
        [file, format!("solve {options}"), expected, errors]
    });
    let columns =
        rows("inputs/columns/expected.tsv").into_iter().map(|[file, command, expected, errors]| {
            [format!("columns/{file}"), command, expected, errors]
        });
    for [file, command, expected, errors_will_do] in solving.chain(columns) {
        let path = path(&format!("inputs/{file}"));
        let text = std::fs::read_to_string(&path).unwrap();
        let arguments: Vec<&str> = command.split_whitespace().collect();
        let ran = taquin(&[&arguments[..], &["--file", path.to_str().unwrap()]].concat(), "");
        let is_refused = ran.status == 2 && ran.out.lines().all(|line| line == "error");
        assert!(
            ran.first_words() == expected || is_refused && errors_will_do == "yes",
            "{file}: {ran:?}"
        );
        assert_eq!(taquin(&arguments, &text), ran, "{file} in a pipe");
        if arguments[0] == "solve" && !arguments.contains(&"--header") {
            let argued = taquin(&[&arguments[..], &["--", &text]].concat(), "");
            assert_eq!((argued.status, argued.out), (ran.status, ran.out), "{file} as an argument");
        }
    }
}
