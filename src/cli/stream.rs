//! Reading messages from a file or a pipe, each as soon as later input cannot change its meaning.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{Failure, failure::complain, line_memory::LineMemory};
use crate::{
    protocol::Message,
    text::{InputError, Item, Lines, Reader, refuse_binary},
};

/// The most lines that are read at a time. Boards that are read together are searched together, and
/// wake the other threads only once.
const READ_AHEAD: usize = 256;

/// How long two boards that may be a start and its goal wait for the input to end. After that they are
/// answered, since whoever writes them may be waiting.
const PAIR_WAIT: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

/// A file that is never read again after its end. The decoder does read again, and a terminal would
/// then wait for another Ctrl-D.
struct FusedFile(Option<Arc<File>>);

impl Read for FusedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.as_mut().map_or(Ok(0), |source| source.read(buffer))?;
        if count == 0 && !buffer.is_empty() {
            self.0 = None;
        }
        Ok(count)
    }
}

pub(super) struct ItemStream {
    source: Arc<File>,
    bytes: BufReader<Box<dyn Read + Send>>,
    /// Whether the input has been checked for binary data, which is done once enough bytes have
    /// come.
    is_text: bool,
    lines: Lines,
    memory: LineMemory,
    reader: Reader,
    is_paused: bool,
    /// `Some` once the input has ended, holding any failure of the input as a whole that has yet to
    /// be reported.
    ending: Option<Option<Failure>>,
}

/// The messages that a function makes of a stream's items. The function gives `None` to skip an item.
pub(super) struct MessageStream<F>(pub ItemStream, pub F);

impl<F: FnMut(Item) -> Option<Message>> Iterator for MessageStream<F> {
    type Item = Result<Message, Failure>;

    fn next(&mut self) -> Option<Self::Item> {
        let MessageStream(stream, to_message) = self;
        loop {
            // Making the message uses the memory leased for its line, so release that afterwards.
            let next = stream.next_item().map(|item| item.map(&mut *to_message));
            stream.memory.release();
            if let Some(message) = next?.transpose() {
                return Some(message);
            }
        }
    }

    /// The lower bound is the number of messages that are ready without waiting for input.
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.reader.ready(), None)
    }
}

impl ItemStream {
    pub fn new(source: File, lines: Lines, memory: LineMemory, reader: Reader) -> ItemStream {
        let source = Arc::new(source);
        let decoded = decoded(FusedFile(Some(source.clone())));
        ItemStream {
            source,
            bytes: BufReader::with_capacity(64 << 10, Box::new(decoded)),
            is_text: false,
            lines,
            memory,
            reader,
            is_paused: false,
            ending: None,
        }
    }

    fn next_item(&mut self) -> Option<Result<Item, Failure>> {
        loop {
            if let Some(item) = self.reader.pop() {
                return Some(Ok(item));
            } else if let Some(ending) = &mut self.ending {
                return ending.take().map(Err);
            } else if let Err(failure) = self.advance_many() {
                // What had been read before the failure is still answered.
                self.reader.pause();
                self.reader.release_pair();
                self.ending = Some(Some(failure));
            }
        }
    }

    /// Whether the writer has stopped at the end of a line, and writes nothing for the time `wait`.
    fn is_drained(&self, wait: Timespec) -> bool {
        let mut source = [PollFd::new(&self.source, PollFlags::IN)];
        self.bytes.buffer().is_empty()
            && self.lines.held_bytes() == 0
            && poll(&mut source, Some(&wait)) == Ok(0)
    }

    /// Reads a line, and then more lines if they are already buffered.
    fn advance_many(&mut self) -> Result<(), Failure> {
        for _ in 0..READ_AHEAD {
            self.advance()?;
            if self.ending.is_some() || self.bytes.buffer().is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn advance(&mut self) -> Result<(), Failure> {
        if !self.is_paused && self.is_drained(Timespec::default()) {
            self.reader.pause();
            if self.reader.holds_possible_pair() && self.is_drained(PAIR_WAIT) {
                self.reader.release_pair();
            }
            self.is_paused = true;
            return Ok(());
        }
        self.is_paused = false;
        let mut bytes = self.bytes.fill_buf().map_err(unreadable)?;
        let available = bytes.len();
        // The decoder hands over the first three bytes by themselves.
        if available > 3
            && !std::mem::replace(&mut self.is_text, true)
            && let Err(error) = refuse_binary(bytes)
        {
            self.reader = Reader::default();
            self.reader.push(Err(error));
            return self.finish();
        }
        let line =
            if available == 0 { self.lines.finish() } else { self.lines.next_line(&mut bytes) };
        let used = available - bytes.len();
        self.bytes.consume(used);
        let line = match line {
            Some(line) => Some(line.and_then(|text| self.memory.parse(text.len()).map(|()| text))),
            None => self.memory.hold(self.lines.begun_bytes()).err().map(|error| {
                self.lines.refuse();
                Err(error)
            }),
        };
        if let Some(line) = line {
            let push = || self.reader.push(line.as_deref().map_err(Clone::clone));
            if catch_unwind(AssertUnwindSafe(push)).is_err() {
                self.reader.abandon(InputError::internal());
            }
        }
        if available == 0 { self.finish() } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<(), Failure> {
        self.ending = Some(None);
        self.reader.finish()?;
        note_pair(&self.reader);
        Ok(())
    }
}

/// Drops a byte-order mark from `source`, and decodes UTF-16 if the mark announces it, as in files
/// from Windows tools.
pub(super) fn decoded(source: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source)
}

/// Suggests `--pairs` if the whole input was two boards that could be a start and its goal.
pub(super) fn note_pair(reader: &Reader) {
    if reader.looks_like_a_pair() {
        complain(
            "the input was read as two boards; if they are a start and its goal, pass --pairs",
        );
    }
}

pub(super) fn unreadable(error: io::Error) -> Failure {
    Failure::usage(format!("cannot read the input: {error}"))
}
