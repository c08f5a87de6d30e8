//! Tables with a header and JSON records, going in, and CSV coming out.

use rand::{
    RngExt,
    seq::{IndexedRandom, SliceRandom},
};
use taquin::{
    Grid, Move, Notation,
    api::{Defaults, Operation},
    protocol::{Message, Task},
};

use crate::support::{program::taquin, *};

/// A board that is 4 moves from [`FIRST`], and 20 from [`LAST`].
const START: &str = "3 1 2 6 0 5 7 4 8";
const FIRST: &str = "0 1 2 3 4 5 6 7 8";
const LAST: &str = "1 2 3 4 5 6 7 8 0";
/// A board that `RD` solves.
const TWO: &str = "1 2 3 4 0 5 7 8 6";

/// Runs `command` on `input`, in which `<S>`, `<F>`, `<L>` and `<T>` stand for the boards above.
/// Checks the first word of each answer, and returns what went to standard error.
#[track_caller]
fn answers(command: &str, input: &str, expected: &str) -> String {
    let boards = [("<S>", START), ("<F>", FIRST), ("<L>", LAST), ("<T>", TWO)];
    let input =
        boards.iter().fold(input.to_owned(), |text, (mark, board)| text.replace(mark, board));
    let ran = taquin(&Vec::from_iter(command.split(' ')), &input);
    assert_eq!(ran.first_words(), expected, "{command}: {input:.300} gave {ran:?}");
    assert_eq!(ran.status == 2, expected.contains("error"), "{input:.300} gave {ran:?}");
    ran.err
}

#[test]
fn a_header_says_which_column_is_the_board_and_which_its_goal() {
    for table in [
        "board,goal\n<S>,<F>\n<T>,<L>\n",
        "\"start\",\"goal\"\r\n\"<S>\",\"<F>\"\r\n\"<T>\",\"<L>\"\r\n",
        "\u{feff}TARGET ; Puzzle\n<F> ; <S>\n;\n<L> ; <T>\n",
        "Initial State\tfinalState\tnote\n<S>\tfirst\ta, b\n<T>\t\t\n",
        "id, state, end\n1, \"3,1,2,6,0,5,7,4,8\", First\n# a comment, and more\n#2, <T>, last\n",
        "Puzzle, week 3\nExported 2026-02-03 18:20:05\n2026\nTarget\n\nboard,goal\n<S>,<F>\n<T>,<L>\n",
        "| board | goal |\n|---|---|\n| <S> | <F> |\n| <T> | <L> |\n",
        "# board,goal\n<S>,<F>\n<T>,<L>\n",
        "board,goal\n<S>,<F>\ngoal,board\n<L>,<T>\n",
    ] {
        assert_eq!(answers("solve", table, "4 2"), "");
    }
    answers("solve --header", "board,goal\n<S>,<F>\n", "4");
    answers("solve", "Goal: first\nname,board\nAnn,<S>\n", "4");
    answers("solve --goal last", "board,goal\n<S>,<F>\n<T>,<L>\n", "error 2");
    answers("solve", "board,name\n<T>,Ann\nname,board\nBo,<T>\n", "2 2");
    answers("solve", "id,tiles\n1,<T>\n", "2");
}

#[test]
fn lines_that_fit_no_header_are_plain_text() {
    for (input, expected) in [
        ("Puzzle, week 3\n1, 2, 3\n4, 0, 5\n7, 8, 6\n", "2"),
        ("Puzzle, week 3\n7, <T>\n", "2"),
        ("Nr;Brett\n7;<T>\n", "2"),
        ("id,board\n7,1,2,3,4,0,5,7,8,6\n", "2"),
        ("id,c1,c2,c3,c4,c5,c6,c7,c8,c9\n7,1,2,3,4,0,5,7,8,6\n", "2"),
        (
            "state_0,state_1,state_2,state_3,state_4,state_5,state_6,state_7,state_8\n,1,3,4,2,5,7,8,6\n",
            "4",
        ),
        ("start,goal\n[3,1,2,6,0,5,7,4,8],[0,1,2,3,4,5,6,7,8]\n", "4"),
        ("start,goal\n<S>\n<F>\n", "4"),
        ("Type,Board\nInitial,<S>\nGoal,<F>\n", "4"),
        ("Goal: first\nid,board\n1,<S>\nGoal: last\nid,board\n2,<S>\n", "4 error error"),
        ("start goal\n312605748 012345678\n", "4"),
        ("board goal\n312605748 012345678\n", "error"),
    ] {
        answers("solve", input, expected);
    }
    answers("solve --pairs", "id,board\n1,<S>\n2,<F>\n", "4");
    answers("solve --pairs", "Anfang,Ziel\n312605748,012345678\n", "4");
    answers("check", "# board, moves\n<T> RD\n", "finished");
}

#[test]
fn a_request_s_fields_keep_their_meaning_as_columns() {
    answers("solve", "board,Metric\n1 2 3 4 5 6 0 7 8,MULTI\n1 2 3 4 5 6 0 7 8,\n", "1 2");
    answers("solve", "size,board\n3x2,1 2 3 0 4 5\n2,1 2 0 3\n", "2 1");
    answers("solve", "scramble,size,notation\nU4,5x5,blank\nD2,3x3,tile\n", "4 2");
    answers("solve", "board,at most,distance,count\n<T>,1,2,7\n<T>,2,2,7\n", "limit 2");
    answers("solve", "board,at_most,goal\n<T>,1.0,NA\n<T>,NaN,NULL\n", "limit 2");
    answers("solve", "board,algorithm,heuristic,timeout\n<T>,A*,2,False\n", "2");
    answers("solve", "5x5 scrambles\nid,scramble\n1,U4\n", "4");
    answers("solve", "op,board,moves\ncheck,<T>,RD\nsolve,<T>,\n", "finished 2");
    assert!(answers("solve", "board,metric\n<T>,both\n", "error").contains("metric: "));
}

#[test]
fn whatever_could_change_an_answer_is_used_or_reported() {
    for (command, input, words) in [
        ("solve", "board,state\n<S>,<F>\n<T>,<L>\n", "the columns are \"board\", \"state\""),
        ("solve", "id,question\n1,<S>\n2,<T>\n", "--column board=NAME"),
        ("solve", "Anfang,Ziel\n<S>,<F>\n<T>,<L>\n", "--column board=NAME"),
        ("check", "board,moves,solution\n<T>,R,RD\n<T>,R,RD\n", "--column moves=NAME"),
        ("check", "id,board\n1,<T>\n2,<T>\n", "--column moves=NAME"),
        ("solve --column goal=ziel", "board,zeil\n<S>,<F>\n", "no column is called \"ziel\""),
        ("solve --column board=question", "<T>\n", "a column \"question\""),
        ("solve", "start,Ziel\n<S>,<F>\n", "\"Ziel\" may hold the goal"),
        ("solve", "puzzle,solution\n312605748,12345678\n", "\"solution\" may hold the goal"),
        ("solve", "board,goal type\n<S>,first\n", "may hold the goal"),
        ("solve", "kind,board,note\ngoal,<F>,\n", "may hold the goal"),
        ("solve", r#"{"board": "<S>", "goals": ["<F>", "<L>"]}"#, "may hold the goal"),
        ("solve", "event,scramble\n3x3,U L\n", "is not 4x4"),
        ("solve", "Grid size,scramble\n3,U L\n", "is not 4x4"),
        ("solve", "board,metrc\n<S>,multi\n", "misspelling of \"metric\""),
        ("solve", "board,scramble\n<T>,UL\n", "both a board and a scramble"),
        ("solve", r#"{"board": "<S>", "wanted": [[0,1,2],[3,4,5],[6,7,8]]}"#, "may hold the goal"),
        ("solve", r#"{"board": "<S>", "meta": {"goal": "first"}}"#, "may hold the goal"),
        ("solve", r#"{"board": "<S>", "Start": "<T>"}"#, "2 columns could hold the board"),
        ("solve", r#"{"op": "solve", "board": "<S>", "note": 1}"#, "no field \"note\""),
    ] {
        let complaint = answers(command, input, "error");
        assert!(complaint.contains(words), "{input}: {complaint}");
    }
    for (command, input, expected) in [
        ("solve --column goal=ZIEL", "start,Ziel\n<S>,<F>\n", "4"),
        ("solve --goal last", "start,Ziel\n<S>,<F>\n", "20"),
        ("solve --column goal=", "start,end\n<S>,10:45\n", "20"),
        ("solve --column board=state --column goal=board", "board,state\n<F>,<S>\n", "4"),
        ("solve --column board=question", "question\nDNF\n1,2,3,4,0,5,7,8,6\n", "error 2"),
        ("solve --column scramble=scramble", "board,scramble\n<T>,U3\n", "3"),
        ("solve --column board=q", r#"{"q": [[1,2],[0,3]], "level": "easy", "metrics": {}}"#, "1"),
        ("check --column moves=solution", "board,moves,solution\n<T>,R,RD\n", "finished"),
    ] {
        answers(command, input, expected);
    }
    let strict = Message::from_line(r#"{"board": "123405786", "note": 1}"#, &Defaults::default());
    assert!(matches!(strict, Message::Mistake(..)));
}

#[test]
fn every_row_gives_one_answer_or_one_error() {
    let many_cells = format!("a,<T>{}", ",".repeat(100_000));
    let long_note = format!("{},<T>,RD", "a".repeat(100_000));
    for row in [
        "Dud,DNF,DNF",
        "Ru,,",
        "Ann,\"<T>,RD",
        "Ann,<T>",
        "Ann,<T>,R,D",
        "Ann,1 2 3,RD",
        "Total",
        &many_cells,
        &long_note,
    ] {
        let table = format!("name,board,moves\nLulu,<T>,RD\n{row}\nBo,<T>,\n");
        answers("check", &table, "finished error unfinished");
    }
    answers("check", "name,board,moves\nDud,DNF,DNF\nRu,,\nLulu,<T>,RD\n", "error error finished");
    answers("solve", "scramble,note\nU L,\"two\nU,\n", "error 1");
    for first in ["<T>,easy, short", "#N/A,easy", ",easy"] {
        answers("solve", &format!("board,note\n{first}\n<T>,hard\n"), "error 2");
    }
    answers("check 123405786 --file -", "name,attempt\nRu,RD\nLulu,R\n", "finished unfinished");
}

#[test]
fn records_may_stand_in_a_json_array() {
    for array in [
        "[{\"start\": \"<S>\", \"Goal\": \"<F>\"}, {\"board\": \"<T>\", \"more\": [{}]}]",
        "[{\"board\": \"<S>\", \"goal\": \"<F>\"},\n {\"board\": \"<T>\"}]\n",
        "[\n  {\"board\": \"<S>\", \"goal\": \"<F>\"},\n  {\"board\": \"<T>\"}\n]\n",
        "[\n {\n  \"board\": \"<S>\",\n  \"goal\": \"<F>\"\n },\n {\n  \"board\": \"<T>\"\n }\n]\n",
        "[{\n  \"board\": \"<S>\",\n  \"goal\": \"<F>\"\n}, {\n  \"board\": \"<T>\"\n}]\n",
    ] {
        answers("solve", array, "4 2");
    }
}

/// The id and the task of each message in `text`, or its error.
fn questions(text: &str, operation: Operation) -> Vec<Result<(String, Task), String>> {
    let defaults = Defaults { operation, ..Defaults::default() };
    let reader = defaults.reader();
    let mut reader = if operation == Operation::Check { reader.of_solves(None) } else { reader };
    reader.read_all(text).unwrap();
    let question = |item| match Message::from_item(item, &defaults) {
        Message::Request(request) => Ok((request.tag.id.unwrap().get().into(), request.task)),
        other => Err(format!("{other:?}")),
    };
    std::iter::from_fn(|| reader.pop()).map(question).collect()
}

#[test]
fn shuffling_quoting_and_adding_columns_changes_no_answer() {
    const EXTRAS: [(&str, [&str; 4]); 7] = [
        ("name", ["Lulu", "Ru", "first", "O'Neil, \"Jo\"; | Jr"]),
        ("hand", ["left", "right", "up", ""]),
        ("reference", ["DRR", "U L", "", "R2"]),
        ("when", ["2026-02-03 18:20:05", "3/2/26", "10:45", "1770142805"]),
        ("distance", ["0", "31", "7.5", "-1"]),
        ("start time", ["noon", "board", "start: now", "[1]"]),
        ("", ["1", "2", "x", "目标"]),
    ];
    for seed in 0..3000 {
        let rng = &mut rng(seed);
        let operation = *[Operation::Solve, Operation::Check].choose(rng).unwrap();
        let shape = *["3x3", "4x4", "4x3", "2x2", "5x5"].choose(rng).unwrap();
        let mut names = vec![
            "id",
            ["board", "Start", "PUZZLE", "state", "initial_state"].choose(rng).unwrap(),
            ["goal", "Target", "end", "Goal State"].choose(rng).unwrap(),
            ["moves", "Solution", "attempt"].choose(rng).unwrap(),
        ];
        let count = rng.random_range(0..=EXTRAS.len());
        let extras = Vec::from_iter(EXTRAS.sample(rng, count));
        names.extend(extras.iter().map(|(name, _)| name));
        let (mut rows, mut expected) = (Vec::new(), Vec::new());
        for id in 0..rng.random_range(1..4) {
            let [board, goal] = [(); 2].map(|()| usual_grid(shape).shuffled(rng));
            let mut end = board.clone();
            let steps = (0..rng.random_range(0..6)).map(|_| *Move::ALL.choose(rng).unwrap());
            let moves = Vec::from_iter(steps.filter(|&step| end.slide(step).is_some()));
            let comma = *[" ", ",", ", "].choose(rng).unwrap();
            let written = |grid: &Grid| grid.to_string().replace(' ', comma);
            let letters = Notation::Blank.write(&board, &moves);
            let mut row = vec![id.to_string(), written(&board), written(&goal), letters];
            row.extend(extras.iter().map(|(_, cells)| cells.choose(rng).unwrap().to_string()));
            rows.push(row);
            let puzzle = grid_puzzle(board, &goal);
            let task = match operation {
                Operation::Check => Task::Check(puzzle, moves),
                _ => Task::Solve(puzzle),
            };
            expected.push(Ok((id.to_string(), task)));
        }
        let mut order = Vec::from_iter(0..names.len());
        order.shuffle(rng);
        let title = *["", "\u{feff}", "Week 3\n\n", "Puzzle, set 2\n", "Run 1 2 3 4\n"]
            .choose(rng)
            .unwrap();
        let mut writer = csv::WriterBuilder::new()
            .delimiter(*b",;\t".choose(rng).unwrap())
            .quote_style(
                *[csv::QuoteStyle::Always, csv::QuoteStyle::Necessary].choose(rng).unwrap(),
            )
            .from_writer(title.as_bytes().to_vec());
        writer.write_record(order.iter().map(|&at| names[at])).unwrap();
        let mut records = title.to_owned();
        for row in &rows {
            writer.write_record(order.iter().map(|&at| &row[at])).unwrap();
            let field = |&at: &usize| match at {
                0 => format!("\"id\": {}", row[0]),
                _ => format!("{}: {}", serde_json::json!(names[at]), serde_json::json!(row[at])),
            };
            records += &format!("{{{}}}\n", Vec::from_iter(order.iter().map(field)).join(", "));
        }
        let table = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        assert_eq!(questions(&table, operation), expected, "{table}");
        if !title.starts_with("Run") {
            assert_eq!(questions(&records, operation), expected, "{records}");
        }
    }
}

#[test]
fn solve_writes_a_table_that_solve_and_check_read_back() {
    let input = format!(
        "id,board,goal,metric\n7,{START},first,\n\"a,\"\"b\",1 2 3 4 5 6 0 7 8,,multi\n\"#3\",{TWO},1 2 ?/4 5 ?/? ? ?,\n"
    );
    let table = taquin(&["solve", "--format", "csv", "--notation", "numbers"], &input).out;
    let lines = Vec::from_iter(table.lines());
    assert_eq!(
        lines[0],
        "id,board,goal,metric,notation,status,length,lower_bound,moves,estimate,generated,expanded,seconds"
    );
    let row = "7,3 1 2/6 0 5/7 4 8,0 1 2/3 4 5/6 7 8,single,numbers,solved,4,,\"4,7,6,3\",4,";
    assert!(lines[1].starts_with(row), "{table}");
    let summary = |input: &str| {
        let answers = taquin(&["solve", "--json"], input).answers().into_iter();
        Vec::from_iter(
            answers.map(|it| (it.id.unwrap().get().to_owned(), it.goal, it.length.unwrap())),
        )
    };
    assert_eq!(summary(&table), summary(&input));
    assert_eq!(taquin(&["check"], &table).out, "finished 4 4\nfinished 1 1\nfinished 1 1\n");

    let failed = taquin(&["solve", "--format", "csv", "1 1/2 0", "2 1/3 0"], "");
    failed.complains(2, "appears twice");
    let statuses = failed.out.lines().map(|line| line.split(',').nth(5).unwrap());
    assert_eq!(Vec::from_iter(statuses), ["status", "error", "unsolvable"]);
}

#[test]
fn an_id_stays_text_in_a_spreadsheet() {
    for (id, cell) in [
        (r#""=1+1""#, "'=1+1"),
        (r#"" @SUM(A1)""#, "' @SUM(A1)"),
        (r#""-2+3""#, "'-2+3"),
        (r#""\t=1\n""#, r"'\t=1\n"),
        (r#""\u001b[2J""#, r"\u{1b}[2J"),
        ("-2", "-2"),
        ("[1]", "[1]"),
    ] {
        let request = format!(r#"{{"id": {id}, "board": "{TWO}"}}"#);
        let solved = taquin(&["solve", "--format", "csv"], &request).out;
        assert!(solved.lines().nth(1).unwrap().starts_with(&format!("{cell},")), "{solved}");
        let compared = taquin(&["compare", "--format", "csv"], &request).out;
        assert!(compared.lines().nth(1).unwrap().ends_with(&format!(",{cell}")), "{compared}");
    }
}
