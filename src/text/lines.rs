//! Splits a stream of bytes into lines of bounded length.

use std::str::Utf8Chunk;

use super::{ErrorCode, InputError};

/// The longest line that is read, except for lines of moves. A 64x64 board and its goal fit in it.
pub const MAX_LINE_BYTES: usize = 64 << 10;
/// The longest line of moves. Any solution fits in it, in any notation.
pub const MAX_MOVES_BYTES: usize = 16 << 20;
/// Text longer than this is passed on without waiting, and counts against the memory limit.
pub(crate) const LONG_TEXT_BYTES: usize = 256 << 10;

/// Splits bytes into lines as they arrive, at LF, CRLF or CR. A run of CRs is one line break,
/// because Python's `csv` writes CR CR LF on Windows.
#[derive(Default)]
pub struct Lines {
    /// Whether the limit on a line is [`MAX_MOVES_BYTES`] instead of [`MAX_LINE_BYTES`].
    are_long: bool,
    partial: Vec<u8>,
    /// Whether the current line was refused, so that its remaining bytes are being dropped.
    refused: bool,
    after_return: bool,
}

impl Lines {
    /// A splitter for lines of up to [`MAX_MOVES_BYTES`]. The default allows [`MAX_LINE_BYTES`].
    pub fn long() -> Lines {
        Lines { are_long: true, ..Lines::default() }
    }

    fn limit(&self) -> usize {
        if self.are_long { MAX_MOVES_BYTES } else { MAX_LINE_BYTES }
    }

    /// Takes bytes off the front of `bytes` until a line is complete or there are no more.
    pub fn next_line(&mut self, bytes: &mut &[u8]) -> Option<Result<String, InputError>> {
        while let Some((&first, rest)) = bytes.split_first() {
            if std::mem::take(&mut self.after_return) && matches!(first, b'\n' | b'\r') {
                (*bytes, self.after_return) = (rest, first == b'\r');
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', bytes);
            let text = &bytes[..end.unwrap_or(bytes.len())];
            if !self.refused && self.partial.len() + text.len() > self.limit() {
                self.refuse();
                return Some(Err(too_long(self.limit())));
            }
            if !self.refused {
                self.partial.extend_from_slice(text);
            }
            self.after_return = bytes.get(text.len()) == Some(&b'\r');
            *bytes = bytes.get(text.len() + 1..).unwrap_or_default();
            if end.is_some() && !std::mem::take(&mut self.refused) {
                return Some(self.take());
            }
        }
        None
    }

    /// The last line, if the stream ended without a line break.
    pub fn finish(&mut self) -> Option<Result<String, InputError>> {
        (!self.partial.is_empty()).then(|| self.take())
    }

    /// Discards the incomplete line, including the part that has yet to arrive.
    pub fn refuse(&mut self) {
        (self.refused, self.partial) = (true, Vec::new());
    }

    /// The bytes allocated for the incomplete line.
    pub fn held_bytes(&self) -> usize {
        self.partial.capacity()
    }

    /// The length of the incomplete line.
    #[cfg(feature = "cli")]
    pub(crate) fn begun_bytes(&self) -> usize {
        self.partial.len()
    }

    fn take(&mut self) -> Result<String, InputError> {
        into_text(std::mem::take(&mut self.partial), self.limit())
    }
}

/// Decodes `bytes` as UTF-8, replacing each invalid sequence with the three-byte U+FFFD. Fails if
/// the replacements make the text longer than `limit` bytes.
pub(crate) fn into_text(bytes: Vec<u8>, limit: usize) -> Result<String, InputError> {
    String::from_utf8(bytes).or_else(|error| {
        let chunks = error.as_bytes().utf8_chunks();
        let length = |chunk: Utf8Chunk| chunk.valid().len() + 3 * chunk.invalid().len().min(1);
        match chunks.map(length).sum::<usize>() {
            length if length > limit => Err(too_long(limit)),
            _ => Ok(String::from_utf8_lossy(error.as_bytes()).into()),
        }
    })
}

/// Rejects input as binary if `start`, its first bytes, has many control characters.
#[cfg(feature = "cli")]
pub(crate) fn refuse_binary(start: &[u8]) -> Result<(), InputError> {
    let start = &start[..start.len().min(8 << 10)];
    let is_odd = |&&byte: &&u8| byte < b' ' && !b"\t\n\r\x0c\x1b".contains(&byte);
    match start.iter().filter(is_odd).count() {
        odd if odd >= 8.max(start.len() / 64) => Err(ErrorCode::NoBoard
            .error("the input is not text; save it as plain text or CSV, in UTF-8")),
        _ => Ok(()),
    }
}

pub(crate) fn too_long(limit: usize) -> InputError {
    ErrorCode::LineTooLong.error(format!("the line is longer than {limit} bytes"))
}
