//! The items of a file or a pipe, each as soon as its last line has come.

use std::{
    io::{self, BufRead, BufReader, Read},
    panic::{AssertUnwindSafe, catch_unwind},
};

use super::Failure;
use crate::{
    puzzle::Shape,
    text::{InputError, Item, Lines, Reader},
};

/// A source that stays ended. A terminal would wait for another Ctrl-D, and the decoder reads again.
struct Fused<R>(Option<R>);

impl<R: Read> Read for Fused<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.as_mut().map_or(Ok(0), |source| source.read(buffer))?;
        if count == 0 && !buffer.is_empty() {
            self.0 = None;
        }
        Ok(count)
    }
}

pub(super) struct Stream {
    bytes: Box<dyn BufRead + Send>,
    lines: Lines,
    reader: Reader,
    skip_line: bool,
    /// Set at the end of the input, to what is wrong with it as a whole.
    ending: Option<Option<Failure>>,
}

impl Stream {
    pub fn new(source: impl Read + Send + 'static, size: Option<Shape>, header: bool) -> Stream {
        // A byte-order mark is dropped, and may announce UTF-16, as Windows tools write it.
        let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(Fused(Some(source)));
        Stream {
            bytes: Box::new(BufReader::with_capacity(64 << 10, decoded)),
            lines: Lines::default(),
            reader: Reader::new(size),
            skip_line: header,
            ending: None,
        }
    }

    fn read_line(&mut self) -> Result<(), Failure> {
        let mut bytes = self
            .bytes
            .fill_buf()
            .map_err(|error| Failure::usage(format!("cannot read the input: {error}")))?;
        let available = bytes.len();
        let line =
            if available == 0 { self.lines.finish() } else { self.lines.next_line(&mut bytes) };
        let used = available - bytes.len();
        self.bytes.consume(used);
        match line {
            Some(_) if std::mem::take(&mut self.skip_line) => self.reader.skip_line(),
            Some(line) => {
                let push = || self.reader.push(line.as_deref().map_err(Clone::clone));
                if catch_unwind(AssertUnwindSafe(push)).is_err() {
                    self.reader.abandon(InputError::internal());
                }
            }
            None => {}
        }
        if available == 0 {
            self.ending = Some(self.reader.finish().err().map(Failure::from));
        }
        Ok(())
    }
}

impl Iterator for Stream {
    type Item = Result<Item, Failure>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(item) = self.reader.pop() {
                return Some(Ok(item));
            } else if let Some(ending) = &mut self.ending {
                return ending.take().map(Err);
            } else if let Err(failure) = self.read_line() {
                self.ending = Some(Some(failure));
            }
        }
    }
}
