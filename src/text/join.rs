//! Stage 2: joins a line that leaves a bracket open, or ends with a slash, to the lines after it.
//!
//! Joining stops at a line that is empty, has a label or repeats the tiles so far. A later stage
//! then reports the unclosed board, and the next board is unaffected.

use serde_json::{Deserializer, value::RawValue};

use super::{
    MAX_LINE_BYTES,
    blocks::BlockBuilder,
    label::Role,
    row::{self, TileSet, is_blank, looks_packed},
    scan::{CellText, LineKind, is_array_mark, is_request, scan},
    tokens::{BRACKETS, OPENING, ends_with_slash},
};

/// The most bytes joined into one line. A 64x64 board with one cell a line takes a quarter of this.
const MAX_JOINED_BYTES: usize = 4 * MAX_LINE_BYTES;

#[derive(Default)]
pub(super) struct Joiner {
    /// The text that awaits its continuation, and the number of its first line.
    open: Option<(u64, Unfinished)>,
}

enum Unfinished {
    Cells(Box<WrappedCells>),
    /// A JSON request, and how many of its brackets are open.
    Request(String, usize),
}

/// The cells of a board that is wrapped over several lines, as joined so far.
#[derive(Default)]
struct WrappedCells {
    cells: CellText,
    depth: usize,
    /// The bracket depth at the latest tile, counted as at least 1. Before any tile, 0.
    cell_depth: usize,
    tiles: TileSet,
    /// Whether the bracket is followed by words, as in `(see below`, and so starts no board.
    is_prose: bool,
}

impl Joiner {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn is_in_request(&self) -> bool {
        matches!(self.open, Some((_, Unfinished::Request(..))))
    }

    fn is_inside_board(&self) -> bool {
        matches!(&self.open, Some((_, Unfinished::Cells(wrapped))) if wrapped.cell_depth > 0)
    }

    /// Classifies the line `text`, or returns `None` if it was appended to an open JSON request.
    pub fn scan(&mut self, text: &str, blocks: &mut BlockBuilder) -> Option<LineKind> {
        if let Some((first, Unfinished::Cells(wrapped))) = &self.open
            && wrapped.cells.label.is_none()
            && wrapped.cells.text.trim_matches(is_array_mark) == "{"
            && is_request(&format!("{{{text}"))
        {
            self.open = Some((*first, Unfinished::Request("{".into(), 1)));
        }
        if let Some((_, Unfinished::Request(json, depth))) = &mut self.open
            && let Some(after) = json_depth(text, *depth)
            && json.len() + text.len() <= MAX_LINE_BYTES
            && !text.trim_start().starts_with('{')
            && (json.trim_end().ends_with(['{', '[', ',', ':'])
                || text.trim_start().starts_with([']', '}', ',']))
        {
            json.extend([" ", text]);
            *depth = after;
            if after == 0 {
                self.close(blocks);
            }
            return None;
        }
        Some(scan(text, self.is_inside_board()))
    }

    pub fn push(&mut self, number: u64, line: LineKind, blocks: &mut BlockBuilder) {
        let is_inside = self.is_inside_board();
        match (&mut self.open, line) {
            (Some((_, Unfinished::Cells(wrapped))), LineKind::Cells(cells))
                if wrapped.continues_with(&cells) =>
            {
                wrapped.add(&cells.text);
                wrapped.cells.comment = wrapped.cells.comment.max(cells.comment);
            }
            (_, LineKind::Comment(Role::Titled) | LineKind::BoxSides) if is_inside => {}
            (_, line) => {
                // The bracket that opens an array of requests starts no board.
                let is_array = |(_, open): &mut (_, _)| matches!(open, Unfinished::Cells(it) if it.cells.text.trim() == "[");
                self.open.take_if(|open| matches!(line, LineKind::Request(_)) && is_array(open));
                self.close(blocks);
                match line {
                    LineKind::Cells(cells)
                        if cells.text.contains(OPENING) || ends_with_slash(&cells.text) =>
                    {
                        self.open =
                            Some((number, Unfinished::Cells(Box::new(WrappedCells::new(cells)))));
                    }
                    LineKind::Request(json) if let Some(depth @ 1..) = json_depth(&json, 0) => {
                        self.open = Some((number, Unfinished::Request(json, depth)));
                    }
                    LineKind::Request(json) => push_requests(number, json, blocks),
                    line => blocks.push(number, line),
                }
            }
        }
        if matches!(&self.open, Some((_, Unfinished::Cells(wrapped))) if wrapped.is_finished()) {
            self.close(blocks);
        }
    }

    /// Emits the unfinished text, if any, without waiting for its continuation.
    pub fn close(&mut self, blocks: &mut BlockBuilder) {
        let Some((number, open)) = self.open.take() else { return };
        match open {
            Unfinished::Cells(wrapped) => blocks.push(number, LineKind::Cells(wrapped.cells)),
            Unfinished::Request(json, _) => push_requests(number, json, blocks),
        }
    }
}

impl WrappedCells {
    fn new(mut cells: CellText) -> WrappedCells {
        let text = std::mem::take(&mut cells.text);
        let mut wrapped = WrappedCells { cells, ..WrappedCells::default() };
        wrapped.add(&text);
        wrapped
    }

    fn add(&mut self, text: &str) {
        for part in text.split_inclusive(BRACKETS) {
            for tile in tiles(part) {
                self.tiles.insert(tile);
                self.cell_depth = self.depth.max(1);
            }
            if part.ends_with(OPENING) {
                self.depth += 1;
            } else if part.ends_with(BRACKETS) {
                self.depth = self.depth.saturating_sub(1);
            }
        }
        let is_word = |word: &str| word.contains(char::is_alphabetic) && !is_blank(word);
        let mut inside = text.rsplit(OPENING).take(1).flat_map(|it| it.split([' ', ',', ';', ']']));
        self.is_prose = self.cell_depth == 0 && inside.any(is_word);
        self.cells.text.push(' ');
        self.cells.text += text;
    }

    fn continues_with(&self, next: &CellText) -> bool {
        let (count, repeats) =
            tiles(&next.text).filter(|&tile| tile != 0).fold((0, 0), |(count, repeats), tile| {
                (count + 1, repeats + usize::from(self.tiles.contains(tile)))
            });
        let is_another_board = next.label.is_some()
            || repeats >= 2 && 2 * repeats >= count
            || self.cell_depth > 0 && count <= 1 && looks_packed(next.text.trim());
        let is_another_list =
            (self.depth, self.cell_depth) == (1, 1) && next.text.trim_start().starts_with(OPENING);
        !is_another_board
            && !is_another_list
            && self.cells.text.len() + next.text.len() <= MAX_JOINED_BYTES
    }

    /// Whether to stop joining. `[[[1, 2], [3, 0]],` is finished: its open bracket lists boards.
    fn is_finished(&self) -> bool {
        self.is_prose
            || !ends_with_slash(&self.cells.text)
                && (self.depth == 0 || self.depth + 2 <= self.cell_depth)
    }
}

/// Emits each of the requests in `json`, which may be a stretch of an array of them.
fn push_requests(number: u64, mut json: String, blocks: &mut BlockBuilder) {
    json.truncate(json.trim_end_matches(is_array_mark).len());
    let mut rest = json.as_str();
    while json.len() <= MAX_LINE_BYTES
        && rest.matches('{').nth(1).is_some()
        && let Some(Ok(first)) = Deserializer::from_str(rest).into_iter::<&RawValue>().next()
        && let after = rest[first.get().len()..].trim_start_matches(is_array_mark)
        && after.starts_with('{')
    {
        blocks.push(number, LineKind::Request(first.get().into()));
        rest = after;
    }
    json.drain(..json.len() - rest.len());
    blocks.push(number, LineKind::Request(json));
}

fn tiles(text: &str) -> impl Iterator<Item = u32> {
    text.split(|letter: char| !letter.is_alphanumeric() && !".+".contains(letter))
        .filter_map(row::number)
}

/// The bracket depth after the line `text`, or `None` if the line cannot be part of a JSON request.
fn json_depth(text: &str, mut depth: usize) -> Option<usize> {
    let (mut in_string, mut is_escaped, mut after_number) = (false, false, false);
    let mut before = ' ';
    for letter in text.chars() {
        match letter {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' if in_string => is_escaped = true,
            '"' => in_string = !in_string,
            _ if in_string => {}
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            '0'..='9' if after_number && before.is_whitespace() => return None,
            _ => {}
        }
        after_number = letter.is_ascii_digit() || after_number && letter.is_whitespace();
        before = letter;
    }
    (!in_string && !text.trim().is_empty()).then_some(depth)
}
