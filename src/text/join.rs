//! Stage 2: a line that leaves a bracket open, or ends with a slash, goes on to the next.
//!
//! It stops short at a line that cannot be its rest: one that is empty, has a label, or repeats its
//! tiles. A later stage finds that it never closed, and the next board is not drawn in.

use super::{
    MAX_LINE_BYTES,
    label::Role,
    row::{self, TileSet, is_blank, looks_packed},
    scan::{Cells, Line, is_request, scan},
    tokens::{BRACKETS, OPENING},
};

/// The most text that is joined. A 64x64 board with one cell a line is a quarter of it.
const MOST_JOINED: usize = 4 * MAX_LINE_BYTES;

#[derive(Default)]
pub(super) struct Joiner {
    /// What is unfinished, and its first line.
    open: Option<(u64, Open)>,
}

enum Open {
    Cells(Box<Wrapped>),
    /// A JSON request, and how many of its brackets are open.
    Request(String, usize),
}

struct Wrapped {
    cells: Cells,
    depth: usize,
    /// The depth of the last cell.
    cell_depth: usize,
    tiles: TileSet,
    /// Whether its bracket opens on words, and so on no board.
    is_prose: bool,
}

impl Joiner {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Says what a line is, unless it is taken as the rest of a request.
    pub fn scan(&mut self, text: &str, out: &mut Vec<(u64, Line)>) -> Option<Line> {
        if let Some((first, Open::Cells(wrapped))) = &self.open
            && wrapped.cells.label.is_none()
            && wrapped.cells.text.trim() == "{"
            && is_request(&format!("{{{text}"))
        {
            self.open = Some((*first, Open::Request("{".into(), 1)));
        }
        if let Some((_, Open::Request(json, depth))) = &mut self.open
            && let Some(after) = json_depth(text, *depth)
            && json.len() + text.len() <= MAX_LINE_BYTES
            && !text.trim_start().starts_with('{')
            && (json.trim_end().ends_with(['{', '[', ',', ':'])
                || text.trim_start().starts_with([']', '}', ',']))
        {
            (*json, *depth) = (std::mem::take(json) + " " + text, after);
            if after == 0 {
                self.close(out);
            }
            return None;
        }
        Some(scan(text, matches!(&self.open, Some((_, Open::Cells(it))) if it.cell_depth > 0)))
    }

    pub fn push(&mut self, number: u64, line: Line, out: &mut Vec<(u64, Line)>) {
        match (&mut self.open, line) {
            (Some((_, Open::Cells(wrapped))), Line::Cells(cells))
                if wrapped.goes_on_with(&cells) =>
            {
                wrapped.add(&cells.text);
            }
            (Some((_, Open::Cells(it))), Line::Comment(Role::Titled) | Line::Nothing)
                if it.cell_depth > 0 => {}
            (_, line) => {
                self.close(out);
                match line {
                    Line::Cells(cells)
                        if cells.text.contains(OPENING) || ends_with_slash(&cells.text) =>
                    {
                        self.open = Some((number, Open::Cells(Box::new(Wrapped::new(cells)))));
                    }
                    Line::Request(json) if let Some(depth @ 1..) = json_depth(&json, 0) => {
                        self.open = Some((number, Open::Request(json, depth)));
                    }
                    line => out.push((number, line)),
                }
            }
        }
        if matches!(&self.open, Some((_, Open::Cells(wrapped))) if wrapped.is_finished()) {
            self.close(out);
        }
    }

    /// Passes on what is unfinished, as it is.
    pub fn close(&mut self, out: &mut Vec<(u64, Line)>) {
        out.extend(self.open.take().map(|(number, open)| match open {
            Open::Cells(wrapped) => (number, Line::Cells(wrapped.cells)),
            Open::Request(json, _) => (number, Line::Request(json)),
        }));
    }
}

impl Wrapped {
    fn new(mut cells: Cells) -> Wrapped {
        let text = std::mem::take(&mut cells.text);
        let mut wrapped =
            Wrapped { cells, depth: 0, cell_depth: 0, tiles: TileSet::default(), is_prose: false };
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

    fn goes_on_with(&self, next: &Cells) -> bool {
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
            && self.cells.text.len() + next.text.len() <= MOST_JOINED
    }

    /// Brackets that are still open around a closed list of rows are those of a list of boards.
    fn is_finished(&self) -> bool {
        self.is_prose
            || !ends_with_slash(&self.cells.text)
                && (self.depth == 0 || self.depth + 2 <= self.cell_depth)
    }
}

pub(super) fn ends_with_slash(text: &str) -> bool {
    text.trim_end().ends_with('/')
}

fn tiles(text: &str) -> impl Iterator<Item = u32> {
    text.split(|letter: char| !letter.is_alphanumeric() && !".+".contains(letter))
        .filter_map(row::number)
}

/// How many brackets are open after a line of JSON, unless the line can be no part of any.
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
            '}' | ']' => depth = depth.checked_sub(1)?,
            '0'..='9' if after_number && before.is_whitespace() => return None,
            _ => {}
        }
        after_number = letter.is_ascii_digit() || after_number && letter.is_whitespace();
        before = letter;
    }
    (!in_string && !text.trim().is_empty()).then_some(depth)
}
