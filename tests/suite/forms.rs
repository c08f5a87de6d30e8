//! Properties of the readers: boards and goals read back from any form, damage gives an error and
//! never another board, and no text makes them panic.

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use rand::{
    RngExt,
    seq::{IndexedRandom, SliceRandom},
};
use rand_chacha::ChaCha8Rng;
use taquin::{
    Goal, Grid, Move, Notation, Shape,
    api::Defaults,
    text::{Content, Item, Lines, Reader},
};

use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Form {
    Flat,
    Packed,
    List,
    GameId,
    Rows,
    UnderSide,
    UnderSizes,
    PrintedRows,
    Slashes,
    Matlab,
    Nested,
    NumPy,
    Java,
    Boxed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Damage {
    Cell,
    Row,
    Bracket,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Arrangement {
    NoGoals,
    StartFirst,
    GoalFirst,
    GoalOnTop,
    Pairs,
}

/// How one file writes its boards.
struct Writer {
    rng: ChaCha8Rng,
    separator: &'static str,
    blank: &'static str,
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.rng).unwrap()
    }

    /// Half are nearly solved, and so share whole rows with each other.
    fn grid(&mut self, shape: Shape) -> Grid {
        let mut tiles: Vec<u32> = (0..shape.cells() as u32).collect();
        tiles.shuffle(&mut self.rng);
        let mut near = Goal::<Grid>::Last.grid(shape).unwrap();
        for _ in 0..self.rng.random_range(0..12) {
            near.slide(self.pick(&Move::ALL));
        }
        if self.rng.random() { near } else { Grid::new(shape, &tiles).unwrap() }
    }

    fn form(&mut self, shape: Shape) -> Form {
        use Form::*;
        let mut forms = vec![GameId, UnderSizes, Slashes, Matlab, Nested, NumPy, Java, Boxed];
        if shape.width() == shape.height() {
            forms.extend([Rows, Rows, Rows, UnderSide, PrintedRows]);
            forms.extend([Flat, List].into_iter().filter(|_| shape.cells() > 4));
            forms.extend([Packed].into_iter().filter(|_| [9, 16].contains(&shape.cells())));
        }
        self.pick(&forms)
    }

    /// The text, or `None` where the damage cannot be done or leaves another good board.
    fn write(&mut self, grid: &Grid, form: Form, damage: Option<Damage>) -> Option<String> {
        let (shape, (width, height)) =
            (grid.shape(), (grid.shape().width(), grid.shape().height()));
        let cell = |tile: usize| match form {
            Form::Packed => format!("{tile:X}"),
            _ if tile == 0 => self.blank.into(),
            _ => tile.to_string(),
        };
        let cells: Vec<String> = grid.tiles().map(cell).collect();
        let mut rows: Vec<Vec<String>> = cells.chunks(width).map(Vec::from).collect();
        let (row, column) = (self.rng.random_range(0..height), self.rng.random_range(0..width));
        match damage {
            Some(Damage::Cell) => drop(rows[row].remove(column)),
            Some(Damage::Row) => drop(rows.remove(row)),
            Some(Damage::Bracket) | None => {}
        }
        // What is left may be a smaller board, or a row of two that reads as rows and columns.
        let mut left = grid.tiles().enumerate().filter(|(at, _)| at / width != row);
        let is_smaller =
            form >= Form::Slashes && left.all(|(_, tile)| tile <= shape.cells() - width);
        let is_narrow = width == 2 && (height == 2 || (Form::Rows..Form::Slashes).contains(&form));
        if damage == Some(Damage::Row) && is_smaller || damage.is_some() && is_narrow {
            return None;
        }
        let join = |cells: &str, between: &str| {
            rows.iter().map(|row| row.join(cells)).collect::<Vec<_>>().join(between)
        };
        let (separator, wraps) = (self.separator, self.rng.random_ratio(1, 3));
        let mut text = match form {
            Form::Flat => join(separator, separator),
            Form::Packed => join("", ""),
            Form::List => format!("[{}]", join(", ", ", ")),
            Form::GameId => format!("{shape}:{}", join(",", ",")),
            Form::Rows => join(separator, "\n"),
            Form::UnderSide => format!("{width}\n{}", join(" ", "\n")),
            Form::UnderSizes => format!("{height} {width}\n{}", join(" ", "\n")),
            Form::PrintedRows => format!("[{}]", join(", ", "]\n[")),
            Form::Slashes => join(separator, if wraps { "/\n" } else { "/" }),
            Form::Matlab => format!("[{}]", join(" ", "; ")),
            Form::Nested => format!("[[{}]]", join(", ", "], [")),
            Form::NumPy => format!("array([[{}]])", join(",  ", "],\n       [")),
            Form::Java => format!("new int[][]{{{{{}}}}};", join(", ", "}, {")),
            Form::Boxed => format!("+---+\n| {} |\n+---+\n\n", join(" | ", " |\n+---+\n| ")),
        };
        if wraps && matches!(form, Form::List | Form::Matlab | Form::Nested) {
            text = text
                .chars()
                .map(|it| if it == ' ' && self.rng.random_ratio(1, 4) { '\n' } else { it })
                .collect();
        }
        if damage == Some(Damage::Bracket) {
            let brackets: Vec<_> =
                text.match_indices(['[', ']', '{', '}', '(', ')']).map(|it| it.0).collect();
            text.remove(*brackets.choose(&mut self.rng)?);
        }
        let (indent, after) =
            (self.pick(&["", "", "  "]), self.pick(&["", "", "\n", "# note\n", ",,,\n"]));
        Some(text.lines().map(|line| format!("{indent}{line}\n")).collect::<String>() + after)
    }
}

/// A start, and the goal that the text gives it.
type Question = (Grid, Option<Grid>);

/// A file, and what it asks.
struct Sample {
    text: String,
    in_pairs: bool,
    questions: Vec<Question>,
}

fn sample(seed: u64, damage: Option<Damage>) -> Option<Sample> {
    use Arrangement::*;
    let mut writer = Writer { rng: rng(seed), separator: "", blank: "" };
    writer.separator = writer.pick(&[" ", "   ", ",", ", ", ";", "\t", "\u{a0}", "\u{3000}", "，"]);
    writer.blank = writer.pick(&["0", "0", "0", "00", "x", "X", "_", "__", ".", "-1", "B"]);
    let shapes = [
        "4x4", "4x4", "4x4", "3x3", "3x3", "2x2", "3x2", "2x3", "4x3", "3x4", "8x2", "2x8", "5x5",
        "9x9", "10x3",
    ];
    let shape: Shape = writer.pick(&shapes).parse().unwrap();
    let arrangement = writer.pick(&[NoGoals, NoGoals, StartFirst, GoalFirst, GoalOnTop, Pairs]);
    let [start, goal] = writer.pick(&[
        ["start = ", "goal = "],
        ["Initial state:\n", "Goal state:\n"],
        ["# start\n", "# target\n"],
        ["int[][] initialBoard = ", "int[][] goalState = "],
        ["初始状态：\n", "目标状态：\n"],
        ["Input\n", "Output\n"],
    ]);
    let top = writer.grid(shape);
    let (mut questions, mut boards) = (Vec::new(), Vec::new());
    boards.extend((arrangement == GoalOnTop).then(|| ("Goal\n", top.clone())));
    for _ in 0..writer.rng.random_range(1..5) {
        let (board, own) = (writer.grid(shape), writer.grid(shape));
        let (one, other) = (board.clone(), own.clone());
        boards.extend(match arrangement {
            NoGoals | GoalOnTop => vec![("", one)],
            StartFirst => vec![(start, one), (goal, other)],
            GoalFirst => vec![(goal, other), (start, one)],
            Pairs => vec![("", one), ("", other)],
        });
        questions.push((
            board,
            (arrangement != NoGoals)
                .then(|| if arrangement == GoalOnTop { top.clone() } else { own }),
        ));
    }
    let (victim, is_mixed, usual) =
        (writer.rng.random_range(0..boards.len()), writer.rng.random(), writer.form(shape));
    let mut text = writer.pick(&["", "\u{feff}", "Week 3 boards\n\n", "a,b,c,d\n\n"]).to_owned();
    for (at, (label, grid)) in boards.iter().enumerate() {
        let form = if is_mixed { writer.form(shape) } else { usual };
        // A first line that counts up, with commas, is rightly taken for a header.
        if at == 0 && form == Form::Flat && grid.tiles().is_sorted() {
            return None;
        }
        let is_under = matches!(form, Form::UnderSide | Form::UnderSizes | Form::Boxed);
        text += &if is_under && label.ends_with(' ') {
            format!("{label}\n")
        } else {
            label.to_string()
        };
        text += &writer.write(grid, form, damage.filter(|_| at == victim))?;
    }
    let text = text.replace('\n', writer.pick(&["\n", "\r\n", "\r"]));
    Some(Sample { text, in_pairs: arrangement == Pairs, questions })
}

fn read_in_pieces(mut reader: Reader, text: &str, piece: usize) -> Vec<Item> {
    let mut lines = Lines::default();
    for mut bytes in text.as_bytes().chunks(piece) {
        while let Some(line) = lines.next_line(&mut bytes) {
            reader.push(line.as_deref().map_err(Clone::clone));
        }
    }
    lines.finish().inspect(|line| reader.push(line.as_deref().map_err(Clone::clone)));
    let _ = reader.finish();
    std::iter::from_fn(|| reader.pop()).collect()
}

impl Sample {
    /// Each item's question, or `None` for an error.
    fn read(&self) -> Vec<Option<Question>> {
        let items = read_in_pieces(
            Reader::new(None).in_pairs(self.in_pairs),
            &self.text,
            1 + self.text.len() % 97,
        );
        let question = |item: Item| match (item.content.ok()?, item.goal) {
            (Content::Board(grid), None) => Some((grid, None)),
            (Content::Board(grid), Some(Goal::Board(goal))) => Some((grid, Some(goal))),
            other => panic!("{other:?} in\n{}", self.text),
        };
        items.into_iter().map(question).collect()
    }
}

/// Checks what is read from many files, and shows the shortest that fail.
fn check(damage: Option<Damage>, holds: impl Fn(&[Option<Question>], &[Question]) -> bool) {
    let samples = (0..20_000).filter_map(|seed| sample(seed, damage));
    let mut failures: Vec<String> = samples
        .filter(|sample| !holds(&sample.read(), &sample.questions))
        .map(|sample| {
            format!("{:?} (pairs: {}) gave {:?}", sample.text, sample.in_pairs, sample.read())
        })
        .collect();
    failures.sort_by_key(String::len);
    let count = failures.len();
    assert!(count == 0, "{count} fail with {damage:?}:\n{}", failures[..count.min(10)].join("\n"));
}

#[test]
fn boards_and_goals_read_back_from_any_mix_of_forms() {
    check(None, |read, asked| read.iter().map(Option::as_ref).eq(asked.iter().map(Some)));
}

#[test]
fn a_lost_cell_row_or_bracket_gives_an_error_and_never_another_board() {
    for damage in [Damage::Cell, Damage::Row, Damage::Bracket] {
        check(Some(damage), |read, asked| {
            let mut asked = asked.iter();
            read.iter().flatten().all(|read| asked.any(|asked| asked == read))
        });
    }
}

#[test]
fn a_board_with_a_lost_cell_keeps_its_place_in_the_batch() {
    check(Some(Damage::Cell), |read, asked| read.len() == asked.len());
}

#[test]
fn every_shape_s_own_output_reads_back() {
    let sides = || 2..=Shape::MAX_SIDE;
    let shapes =
        sides().flat_map(|width| sides().flat_map(move |height| Shape::new(width, height)));
    let mut rng = rng(27);
    for shape in shapes {
        // Narrow boards get more tries, since a short row is the likeliest to pass for something else.
        for _ in 0..if shape.width() <= 4 { 8 } else { 1 } {
            let grid = Goal::<Grid>::Last.grid(shape).unwrap().shuffled(&mut rng);
            assert_eq!(grid.to_string().parse(), Ok(grid.clone()), "{shape}");
            let in_a_file = Reader::new(None).read_one(&grid.to_string()).content;
            assert_eq!(in_a_file, Ok(Content::Board(grid.clone())), "{shape}");
            if shape.width() <= 4 || shape.cells() <= 400 {
                let drawn = taquin::picture::board_text(&grid, None);
                assert_eq!(taquin::text::read_grid(&drawn, Some(shape)), Ok(grid), "{drawn}");
            }
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_text_panics_or_reaches_a_terminal_raw(text in r#"([0-9 ,;|/\[\](){}:=#"'x_.+\-UDLR\t\n\x1b\x00é→│]|goal|start|up){0,80}"#) {
        for error in read_in_pieces(Reader::new(None), &text, 7).into_iter().filter_map(|item| item.content.err()) {
            prop_assert!(!error.to_string().contains(char::is_control));
        }
        if let taquin::protocol::Message::Mistake(_, error) = taquin::protocol::Message::from_line(&text, &Defaults::default()) {
            prop_assert_ne!(error.code().name(), "internal");
        }
        for notation in Notation::ALL {
            if let Ok(moves) = notation.read(board(NINE), &text) {
                prop_assert!(board(NINE).replay(&moves).is_ok());
            }
        }
    }
}
