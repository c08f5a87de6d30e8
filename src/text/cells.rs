//! Splits one line of a table into its cells.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::{ErrorCode, InputError};

/// What may stand between cells. Bars are for tables in Markdown.
pub(super) const DELIMITERS: [u8; 4] = *b"\t|;,";
/// The most columns in a table, which is as many as Excel has.
const MAX_COLUMNS: usize = 1 << 14;

/// A line's cells, or the reason that it cannot be split.
pub(super) type Cells = Result<Vec<String>, InputError>;

/// The parser for each delimiter that has been used. A parser takes microseconds to build.
#[derive(Default)]
pub(super) struct CellSplitter(Vec<(u8, Reader)>);

impl CellSplitter {
    /// The cells of `line`, trimmed and without their quotes. The parser sees only this line, so a
    /// quote that is never closed affects no other.
    pub fn split(&mut self, line: &str, delimiter: u8) -> Cells {
        let at = self.0.iter().position(|&(known, _)| known == delimiter).unwrap_or_else(|| {
            self.0.push((delimiter, ReaderBuilder::new().delimiter(delimiter).build()));
            self.0.len() - 1
        });
        let parser = &mut self.0[at].1;
        parser.reset();
        // The parser takes a quote only as a cell's first byte, but people type `7, "1, 2, ..."`.
        let mark = char::from(delimiter);
        let mut line = match line.contains(" \"") {
            true => {
                line.trim_start_matches(' ').replace(&format!("{mark} \""), &format!("{mark}\""))
            }
            false => line.into(),
        };
        line.push('\n');
        let mut text = vec![0; line.len()];
        let mut ends = vec![0; line.len().min(MAX_COLUMNS)];
        let (result, _, _, count) = parser.read_record(line.as_bytes(), &mut text, &mut ends);
        drop(line);
        if result == ReadRecordResult::Record {
            let starts = [0].into_iter().chain(ends.iter().copied());
            let cell = |(start, &end)| String::from_utf8_lossy(&text[start..end]).trim().into();
            Ok(starts.zip(&ends[..count]).map(cell).collect())
        } else if count == MAX_COLUMNS {
            Err(ErrorCode::TooLarge.error(format!("a table has at most {MAX_COLUMNS} columns")))
        } else {
            Err(ErrorCode::Unclosed.error("a quote is not closed; each row must be on one line"))
        }
    }
}
