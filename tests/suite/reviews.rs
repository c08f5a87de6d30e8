//! Detours, files of solves, and how moves are spelled.

use rand::seq::IndexedRandom;
use taquin::{Grid, Metric, Move, Options};

use crate::support::{program::*, reference::*, *};

#[test]
fn each_detour_leads_where_its_moves_do_and_saves_what_it_says() {
    let mut rng = rng(1);
    for (shape, metric) in
        [("3x3", Metric::Single), ("4x4", Metric::Multi), ("7x7", Metric::Single)]
    {
        let start = usual_grid(shape).shuffled(&mut rng);
        let (mut tiles, mut played) = (tiles_of(&start), Vec::new());
        while played.len() < 150 {
            let choices = moves_from(&tiles, start.shape().width(), metric);
            let (moves, next) = choices.choose(&mut rng).unwrap().clone();
            played.extend(moves);
            tiles = next;
        }
        let slides = |moves: &[Move]| -> Vec<Vec<Move>> {
            moves.chunk_by(|a, b| metric == Metric::Multi && a == b).map(<[_]>::to_vec).collect()
        };
        let after = |count: usize| replay_grid(&start, &slides(&played)[..count].concat());
        let detours = solver().detours(start.clone(), &played, Options { metric, ..multi() });
        let (detours, mut free) = (detours.unwrap(), 1);
        assert!(detours.len() > 1);
        for detour in detours {
            let (first, last) = detour.moves.clone().into_inner();
            assert!(first >= std::mem::replace(&mut free, last + 1));
            assert_eq!(detour.board, after(first - 1));
            assert_eq!(detour.played, slides(&played)[first - 1..last].concat());
            assert_eq!(replay_grid(&detour.board, &detour.better), after(last));
            assert_eq!(detour.saved + slides(&detour.better).len(), last + 1 - first);
            assert!(detour.inner_loop.is_none_or(|it| after(it.start() - 1) == after(*it.end())));
        }
    }
}

#[test]
fn an_optimal_solution_has_no_detour_and_a_loop_is_one() {
    let board: Grid = ROSETTA.parse().unwrap();
    let optimal = solver().solve(board.clone(), Options::default()).unwrap().moves;
    let detours = |moves: &[Move]| solver().detours(board.clone(), moves, Options::default());
    assert_eq!(detours(&optimal).unwrap(), []);
    let round = [Move::Right, Move::Up, Move::Left, Move::Down].repeat(3);
    let found = detours(&round).unwrap();
    assert_eq!((found.len(), &found[0].moves, found[0].saved), (1, &(1..=12), 12));
}

#[test]
fn a_file_of_solves_is_scored_however_it_was_saved() {
    let scratch = tempfile::tempdir().unwrap();
    let check = |text: &str, more: &[&str]| {
        let path = scratch.path().join("solves");
        std::fs::write(&path, text).unwrap();
        taquin(&[&["check", "--file", path.to_str().unwrap()], more].concat(), "")
    };
    let expected = "finished 2 2\nfinished 4 2 1:R\n";
    for text in [
        "1 2 3/4 0 5/7 8 6\tRD\n1 2 3/4 0 5/7 8 6\tLRRD\n",
        "123405786 rd\n\n123405786 l r2 d\n",
        "\u{feff}board;moves\r\n1 2 3 4 0 5 7 8 6;RD\r\n1 2 3 4 0 5 7 8 6;LRRD\r\n",
        "board,moves\n\"1,2,3,4,0,5,7,8,6\",\"R,D\"\n\"1,2,3,4,0,5,7,8,6\",\"L,R,R,D\"\n",
        "name,board,moves,time\nAlice,123405786,RD,1.5\nBob,123405786,LRRD,2\n",
        "moves\tboard\nRD\t1 2 3/4 0 5/7 8 6\nLRRD\t1 2 3/4 0 5/7 8 6\n",
        "1\tU L\tR D\n2\tU L\tL R2 D\n",
        "no\tscramble\tsolution\ttime\n1\tU L\tR D\t0.8\n2\tU L\tL R2 D\t1.1\n",
        "123405786\nRD\n\n1 2 3\n4 0 5\n7 8 6\n\nleft, right, right, down\n",
        "123405786 Moves: RIGHT -> DOWN\n123405786\nMoves:\nLRRD\n",
        "Scramble: U L\nSolution: R D\nScramble: U L  Solution: L R2 D\n",
        "start: 123405786\ngoal: 123456780\nMy moves: RD\nstart: 123405786 LRRD\ngoal: 123456780\n",
        "1,2,3,4,0,5,7,8,6,RD\n123405786, [L, R, R, D]\n",
        "A B C/D _ E/G H F\tRD\nA B C/D _ E/G H F | LRRD\n",
        "123405786 R, D\n\"1,2,3,4,0,5,7,8,6\",\"L,R,R,D\"\n",
        "U L,\"R, D\"\nU L,\"L, R2, D\"\n",
        "# Monday\nUL | RD\nUL | LRRD\n",
    ] {
        assert_eq!(check(text, &["--size", "3x3"]).out, expected, "{text}");
    }
    assert_eq!(check("RD\nLRRD\n", &["123405786"]).out, expected);
    assert_eq!(check("2x2: U L | R D\n", &[]).out, "finished 2 2\n");
    assert_eq!(check("123405786\nR\nD\n", &[]).first_words(), "unfinished error");
    let wide = usual_grid("9x9").to_string().replace('/', "|");
    assert_eq!(check(&format!("{wide}|UD\n"), &[]).out, "finished 2 0 1:-\n");
    let mixed = check("123405786 RD\n123405786 RR\n113405786 RD\n123405786 R\n", &[]);
    assert_eq!((mixed.status, mixed.first_words()), (2, "finished error error unfinished".into()));
    for (bad, words) in [
        ("U L R D", "between a scramble and its solution"),
        ("UUUL|RDDF", "move 4 is \"F\""),
        ("U2|DNF", "move 2 is \"N\""),
        ("123405786 RX", "move 2 is \"X\""),
        ("U3 X|R D3", "line 1: \"U3\""),
        ("Scramble: U X\nSolution: D", "the scramble's move 2 is \"X\""),
        ("123405786 R\tD", "name the columns"),
        ("312605748,012345678,DLUU", "name the columns"),
        ("123405786,skipped", "move 1 is \"s\""),
        ("123405786", "no moves"),
        ("Zoë,123405786,放弃", "name the columns"),
        ("123405786,R,D", "name the columns"),
        ("123405786,,RD", "name the columns"),
        ("123405786\tRD\tleft", "name the columns"),
        ("Ru,U L,R D,0.8", "no board of their own"),
        ("Alice 123405786 RD", "\"Alice\""),
    ] {
        let ran = check(&format!("{bad}\nUUUL|RDDD\n"), &[]);
        assert_eq!(ran.first_words(), "error finished", "{bad}");
        ran.complains(2, words);
    }
}

#[test]
fn moves_can_be_compact_and_the_notation_can_come_from_the_environment() {
    let solve = |notation: &str, more: &[&str]| {
        let mut solve = command(TAQUIN, &[&["solve", NINE], more].concat());
        finish(solve.env("TAQUIN_NOTATION", notation), "")
    };
    assert_eq!(solve("", &["--compact"]).out, "9 U3R2D2RD\n");
    assert_eq!(solve("Tile", &["--compact"]).out, "9 D3L2U2LU\n");
    assert_eq!(solve("tile", &["--notation", "blank"]).out, "9 UUURRDDRD\n");
    solve("tiles?", &[]).complains(2, "TAQUIN_NOTATION");
}

#[test]
fn an_error_in_a_request_names_its_field() {
    for (field, value) in [
        ("effort", "\"much\""),
        ("effort", "10"),
        ("at_most", "-1"),
        ("metric", "\"both\""),
        ("timeout", "5"),
        ("goal", "\"1 1/2 0\""),
        ("size", "1"),
        ("compact", "1"),
    ] {
        let ran =
            taquin(&["solve", "--json"], format!(r#"{{"board":"123405786","{field}":{value}}}"#));
        let message = ran.answers().remove(0).message.unwrap();
        assert!(message.trim_start_matches("the ").starts_with(&format!("{field}: ")), "{message}");
    }
}
