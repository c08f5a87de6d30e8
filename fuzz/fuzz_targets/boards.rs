//! Any bytes as a stream of boards. The first byte chooses `--size`.
#![no_main]

use taquin::{
    Shape,
    text::{Content, Lines, Reader},
};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&size, mut bytes)) = data.split_first() else { return };
    let (mut lines, mut reader) = (Lines::default(), Reader::new(Shape::all().nth(size.into())));
    while let Some(line) = lines.next_line(&mut bytes).or_else(|| lines.finish()) {
        reader.push(line.as_deref().map_err(Clone::clone));
    }
    let _ = reader.finish();
    while let Some(item) = reader.pop() {
        match item.content {
            Ok(Content::Board(board)) => assert_eq!(board.to_string().parse(), Ok(board)),
            Ok(_) => {}
            Err(error) => assert!(!error.to_string().contains(char::is_control)),
        }
    }
});
