//! Any text as moves, in each notation.
#![no_main]

use taquin::{Board, Notation};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let board: Board = "5 1 2 4/6 0 10 7/13 11 3 8/14 9 15 12".parse().unwrap();
    for notation in [Notation::Blank, Notation::Tile, Notation::Numbers] {
        if let Ok(moves) = notation.read_towards(&board.into(), text) {
            assert!(board.replay(&moves).is_ok());
            assert_eq!(notation.read(board, &notation.write(board, &moves)), Ok(moves));
        }
    }
});
