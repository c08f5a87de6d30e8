//! Any bytes as a stream of boards or of solves. The first byte chooses which, and `--size`.
#![no_main]

use taquin::{
    Shape,
    api::Defaults,
    protocol::Message,
    text::{Content, ErrorCode, Lines},
};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, mut bytes)) = data.split_first() else { return };
    let size = Shape::all().nth(usize::from(choice % 128));
    let defaults = Defaults { size, ..Defaults::default() };
    let reader = defaults.reader().doubting_pairs(true);
    let mut reader = if choice < 128 { reader } else { reader.of_solves(None) };
    let mut lines = Lines::default();
    while let Some(line) = lines.next_line(&mut bytes).or_else(|| lines.finish()) {
        reader.push(line.as_deref().map_err(Clone::clone));
    }
    let _ = reader.finish();
    while let Some(item) = reader.pop() {
        if let Ok(Content::Board(board)) = &item.content {
            assert_eq!(board.to_string().parse().as_ref(), Ok(board));
        }
        if let Message::Mistake(_, error) = Message::from_item(item, &defaults) {
            assert!(error.code() != ErrorCode::Internal);
            assert!(!error.to_string().contains(char::is_control));
        }
    }
});
