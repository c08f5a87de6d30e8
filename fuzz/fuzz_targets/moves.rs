//! Any text as moves, in each notation and metric.
#![no_main]

use taquin::{Board, Metric, Notation, Spelling};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let board: Board = "5 1 2 4/6 0 10 7/13 11 3 8/14 9 15 12".parse().unwrap();
    for notation in Notation::ALL {
        for spelling in Metric::ALL.map(|metric| Spelling { notation, metric, compact: false }) {
            if let Ok(moves) = spelling.read_towards(&board.into(), text) {
                assert!(board.replay(&moves).is_ok());
                assert_eq!(spelling.read(board, &spelling.write(board, &moves)), Ok(moves));
            }
        }
    }
});
