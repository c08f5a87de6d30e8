//! Properties of the readers: any board reads back from any form, and no text makes them panic.

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use taquin::{
    Board, Notation, Shape,
    api::Defaults,
    text::{Content, Lines, Reader},
};

use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Layout {
    Flat,
    Packed,
    Grid,
    Slashes,
    Nested,
    NumPy,
    Boxed,
}

fn any_board() -> impl Strategy<Value = Board> {
    let shapes = Shape::all().chain([Shape::FIFTEEN; 8]).chain([Shape::new(3, 3).unwrap(); 8]);
    select(shapes.collect::<Vec<_>>()).prop_flat_map(|shape| {
        let tiles = Just((0..shape.cells() as u32).collect::<Vec<_>>()).prop_shuffle();
        tiles.prop_map(move |tiles| Board::new(shape, &tiles).unwrap())
    })
}

fn write(board: Board, layout: Layout, separator: &str, blank: &str) -> String {
    let cells: Vec<String> =
        board.tiles().map(|tile| if tile == 0 { blank.into() } else { tile.to_string() }).collect();
    let rows = |separator: &str, between: &str| {
        cells
            .chunks(board.shape().width())
            .map(|row| row.join(separator))
            .collect::<Vec<_>>()
            .join(between)
    };
    let shows_no_shape =
        board.shape().width() == board.shape().height() && board.shape().cells() > 4;
    match layout {
        Layout::Flat if shows_no_shape => cells.join(separator),
        Layout::Packed if shows_no_shape => board.tiles().map(|tile| format!("{tile:X}")).collect(),
        Layout::Grid if shows_no_shape => rows(separator, "\n"),
        Layout::Nested => format!("[[{}]]", rows(separator, "], [")),
        Layout::NumPy => format!("[[{}]]", rows("  ", "]\n [")),
        Layout::Boxed => format!("+---+\n| {} |\n+---+\n", rows(" | ", " |\n+---+\n| ")),
        _ => rows(separator, "/"),
    }
}

fn any_form() -> impl Strategy<Value = (Board, String)> {
    use Layout::*;
    let layouts = select(&[Flat, Packed, Grid, Slashes, Nested, NumPy, Boxed][..]);
    let separators = select(&[" ", "   ", ",", ", ", ";", "\t", "\u{a0}", "\u{3000}", "，"][..]);
    let blanks = select(&["0", "00", "x", "X", "_", "__", ".", "-", "-1", "B"][..]);
    let endings = select(&["\n", "\n\n", " # 1 2 3\n", "\n# note\n"][..]);
    (any_board(), layouts, separators, blanks, endings).prop_map(
        |(board, layout, separator, blank, ending)| {
            (board, write(board, layout, separator, blank) + ending)
        },
    )
}

fn read_in_pieces(text: &str, piece: usize) -> Vec<Result<Content, String>> {
    let (mut lines, mut reader) = (Lines::default(), Reader::new(None));
    for mut bytes in text.as_bytes().chunks(piece) {
        while let Some(line) = lines.next_line(&mut bytes) {
            reader.push(line.as_deref().map_err(Clone::clone));
        }
    }
    lines.finish().inspect(|line| reader.push(line.as_deref().map_err(Clone::clone)));
    let _ = reader.finish();
    std::iter::from_fn(|| reader.pop())
        .map(|item| item.content.map_err(|error| error.to_string()))
        .collect()
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Config::default() })]

    #[test]
    fn boards_read_back_from_any_mix_of_forms(
        forms in prop::collection::vec(any_form(), 1..5),
        title in select(&["", "\u{feff}", "Week 3 boards\n\n", "a,b,c,d\n"][..]),
        line_break in select(&["\n", "\r\n", "\r"][..]),
        piece in 1..200usize,
    ) {
        // A first row of 0,1,2 is also a header, and is rightly refused.
        prop_assume!(!forms[0].0.tiles().take(3).eq(0..3));
        let text = forms.iter().fold(title.to_owned(), |text, (_, form)| text + form).replace('\n', line_break);
        let expected: Vec<_> = forms.iter().map(|&(board, _)| Ok(Content::Board(board.into()))).collect();
        prop_assert_eq!(read_in_pieces(&text, piece), expected, "{}", text);
    }

    #[test]
    fn no_text_panics_or_reaches_a_terminal_raw(text in r#"[0-9 ,;|/\[\](){}:=#"'x_.+\-UDLR\t\n\x1b\x00é→│]{0,80}"#) {
        for error in read_in_pieces(&text, 7).into_iter().filter_map(Result::err) {
            prop_assert!(!error.contains(char::is_control));
        }
        Defaults::default().read_line(&text);
        for notation in [Notation::Blank, Notation::Tile, Notation::Numbers] {
            if let Ok(moves) = notation.read(board(NINE), &text) {
                prop_assert!(board(NINE).replay(&moves).is_ok());
            }
        }
    }
}
