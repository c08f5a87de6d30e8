//! The one reader of boards: lines go in, and boards or errors come out as soon as they are sure.

use std::collections::VecDeque;

use super::{
    InputError,
    grid::{Layout, Reading, has_lost_a_row, read_rows, realign, usual_length},
    preamble::{self, Opening},
    row::{Row, number},
    tokens::{self, Cells, Line, Token},
};
use crate::{
    puzzle::{Grid, Shape},
    remedy::Remedy,
};

/// A framed grid is cut off here. It is far past any supported shape.
const MOST_ROWS: usize = 64;

/// One thing that the input asks for, or one mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// The line on which it starts, from 1.
    pub line: u64,
    /// Its serial number.
    pub serial: Option<u32>,
    /// What it is.
    pub content: Result<Content, InputError>,
}

/// What an [`Item`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// A board.
    Board(Grid),
    /// A board that the text calls the goal.
    Goal(Grid),
    /// Moves that scramble the goal.
    Scramble(String),
    /// A request in JSON.
    Request(String),
}

/// What shows where a grid ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Frame {
    /// Nothing: it ends when it is square, or of the given size.
    #[default]
    Plain,
    Box,
    /// Its rows are in brackets at this depth, and it ends when the brackets around them close.
    Brackets(usize),
    /// Its rows are all on one line.
    Line,
}

/// Reads boards from lines of text.
#[derive(Default)]
pub struct Reader {
    layout: Layout,
    line: u64,
    ready: VecDeque<Item>,
    count: u64,
    /// Whether a title may still come.
    in_preamble: bool,
    /// A lone number above the first board, and its line.
    announced: Option<(u32, u64)>,
    first_shape: Option<Shape>,
    /// A first line that is a header if more follows, and else a board.
    doubtful: Option<(Cells, u64)>,
    /// The grid so far.
    rows: Vec<Row>,
    frame: Frame,
    serial: Option<u32>,
    /// Whether the next board has been labelled as a goal.
    is_goal: bool,
    /// The rows of the grid just before, if it was bad.
    rejected: Vec<Row>,
    depth: usize,
    after_border: bool,
}

impl Reader {
    /// A reader for a file, which may have titles. `size` is for boards that do not show theirs.
    pub fn new(size: Option<Shape>) -> Reader {
        Reader { in_preamble: true, ..Reader::without_titles(size) }
    }

    /// A reader for text in which every line is meant as a board or a part of one.
    pub fn without_titles(size: Option<Shape>) -> Reader {
        let mut reader = Reader::default();
        reader.layout.size = size;
        reader
    }

    /// Reads all of some text that has no titles. An error about it as a whole comes last.
    pub fn read_all(text: &str, size: Option<Shape>) -> Vec<Item> {
        let mut reader = Reader::without_titles(size);
        text.lines().for_each(|line| reader.push(Ok(line)));
        let whole = reader.finish().err();
        let whole = whole.map(|error| Item { line: 0, serial: None, content: Err(error) });
        reader.ready.into_iter().chain(whole).collect()
    }

    /// Reads text that holds exactly one item. If it holds more, the first mistake is the result.
    pub fn read_one(text: &str, size: Option<Shape>) -> Item {
        let items = Reader::read_all(text, size);
        let count = items.len();
        items.into_iter().find(|item| count == 1 || item.content.is_err()).unwrap_or_else(|| {
            let message = format!("expected one board, but found {count}");
            Item { line: 0, serial: None, content: Err(InputError::new("wrong_count", message)) }
        })
    }

    /// Counts a line without reading it.
    pub fn skip_line(&mut self) {
        self.line += 1;
    }

    /// Reads the next line, or notes that it could not be read.
    pub fn push(&mut self, line: Result<&str, InputError>) {
        self.line += 1;
        let text = match line {
            Ok(text) if tokens::is_request(text) => {
                let request = Content::Request(text.trim_start_matches('\u{feff}').into());
                return self.interrupt(Ok(request), None);
            }
            Ok(text) => text,
            Err(error) => return self.interrupt(Err(error), None),
        };
        let packed_lengths = [9, 16, self.layout.size.map_or(9, Shape::cells)];
        match tokens::scan(self.line, text, &packed_lengths) {
            Line::Nothing => {}
            Line::Empty => self.end_all(),
            Line::Border { bottom } => {
                if std::mem::replace(&mut self.after_border, true) || bottom {
                    self.end_all();
                }
            }
            Line::Moves(moves, serial) => {
                self.interrupt(Ok(Content::Scramble(moves)), serial);
            }
            Line::Cells(cells) => {
                self.after_border = false;
                self.refuse_doubtful();
                if cells.announces_goal() {
                    self.end_all();
                    self.is_goal = true;
                }
                if self.in_preamble {
                    self.read_preamble(text, cells)
                } else {
                    self.read_cells(cells, self.line)
                }
            }
        }
    }

    /// Gives up on the board that is being read, which gets `error`.
    pub fn abandon(&mut self, error: InputError) {
        (self.rows, self.doubtful) = Default::default();
        self.interrupt(Err(error), None);
    }

    /// Ends the input. The error, if any, is about the input as a whole.
    pub fn finish(&mut self) -> Result<(), InputError> {
        if let Some((cells, line)) = self.doubtful.take() {
            self.read_cells(cells, line);
        }
        self.end_all();
        match self.announced {
            _ if self.count == 0 => {
                Err(InputError::new("no_board", "there is no board in the input"))
            }
            Some((lone, line))
                if u64::from(lone) != self.count
                    && self.first_shape.is_some_and(|shape| shape.width() != lone as usize) =>
            {
                let message = format!(
                    "line {line}: {lone} is neither the boards' side nor their number, which is {}",
                    self.count
                );
                Err(InputError::new("wrong_count", message))
            }
            _ => Ok(()),
        }
    }

    /// The next item that is complete.
    pub fn pop(&mut self) -> Option<Item> {
        self.ready.pop_front()
    }

    /// Reads a line of cells above the first board, or at it.
    fn read_preamble(&mut self, text: &str, cells: Cells) {
        match preamble::classify(text, &cells) {
            Opening::Title => return,
            Opening::Number(lone) if self.announced.is_none() => {
                return self.announced = Some((lone, self.line));
            }
            Opening::HeaderOrBoard => self.doubtful = Some((cells, self.line)),
            Opening::Number(_) | Opening::Board => self.read_cells(cells, self.line),
        }
        self.in_preamble = false;
    }

    fn read_cells(&mut self, cells: Cells, line: u64) {
        if cells.label_holds_a_board() {
            let message = "there are numbers before the = or :, where only a label can stand; put one board on a line";
            self.end_all();
            return self.emit(line, Err(InputError::new("ambiguous", message)));
        }
        let several = cells.rows().count() > 1;
        let all_whole = cells.rows().all(|row| row.len() >= 9);
        let serial = number(&cells.label);
        let mut tokens = cells.tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            let row = match token {
                Token::Row(row) => row,
                Token::Open => {
                    self.depth += 1;
                    continue;
                }
                Token::Close => {
                    self.depth = self.depth.saturating_sub(1);
                    if matches!(self.frame, Frame::Brackets(rows) if self.depth + 2 <= rows) {
                        self.end_grid();
                    }
                    continue;
                }
            };
            let frame = match tokens.peek() {
                Some(Token::Close) if self.depth >= 2 => Frame::Brackets(self.depth),
                _ if several => Frame::Line,
                _ if cells.boxed => Frame::Box,
                _ => Frame::Plain,
            };
            let is_whole = match frame {
                Frame::Plain => self.layout.is_whole_board(&row) || row.is_stray(),
                Frame::Line => false,
                Frame::Box | Frame::Brackets(_) => all_whole,
            };
            // Something like `4 4` is not the first row of a grid that is twice as wide.
            let follows_stray = matches!(&self.rows[..], [first] if first.len() + 2 <= row.len());
            if is_whole || frame != self.frame || frame == Frame::Plain && follows_stray {
                self.end_grid();
                self.rejected.clear();
            }
            if self.rows.is_empty() {
                self.serial = serial;
            }
            if is_whole {
                let reading = self.layout.read_flat(&row);
                self.emit(line, reading);
            } else {
                self.frame = frame;
                self.rows.push(row);
                if self.grid_is_complete() {
                    self.end_grid();
                }
            }
        }
        if self.frame == Frame::Line {
            self.end_grid();
        }
    }

    fn grid_is_complete(&self) -> bool {
        let rows = &self.rows;
        match self.frame {
            // A first row of 2 may be a row of 3 whose blank is an empty cell.
            Frame::Plain => rows.len() >= self.layout.plain_dimensions(rows).1.max(2),
            // Sixteen cells are the most, unless their numbers show the board to be larger.
            Frame::Box if rows.len() * usual_length(rows) == 16 => {
                rows.iter().flat_map(|row| &row.tiles).all(|&tile| tile < 16)
            }
            Frame::Box | Frame::Brackets(_) => rows.len() >= MOST_ROWS,
            Frame::Line => false,
        }
    }

    fn end_grid(&mut self) {
        let mut rows = std::mem::take(&mut self.rows);
        let Some(mut line) = rows.first().map(|row| row.line) else { return };
        let reading = match (self.frame, &rows[..]) {
            (Frame::Plain, _) => {
                let (width, height) = self.layout.plain_dimensions(&rows);
                let reading = read_rows(&rows, width, height);
                let rejected = std::mem::take(&mut self.rejected);
                let is_in_doubt = reading.is_err() || has_lost_a_row(&rejected);
                match is_in_doubt.then(|| realign(&self.layout, &rejected, &rows)) {
                    Some(Some((first, board, taken))) => {
                        (line, self.rows) = (first, rows.split_off(taken));
                        board
                    }
                    _ => {
                        self.rejected = if reading.is_err() { rows } else { Vec::new() };
                        reading
                    }
                }
            }
            (_, [row]) => self.layout.read_flat(row),
            (_, [first, .., last]) if first.line == last.line => {
                self.layout.read_marked(&rows, self.frame != Frame::Line)
            }
            _ => read_rows(&rows, usual_length(&rows), rows.len()),
        };
        self.emit(line, reading);
    }

    fn end_all(&mut self) {
        while !self.rows.is_empty() {
            self.end_grid();
        }
        (self.depth, self.rejected) = (0, Vec::new());
    }

    /// Adds an item that is no part of any grid.
    fn interrupt(&mut self, content: Result<Content, InputError>, serial: Option<u32>) {
        self.refuse_doubtful();
        self.end_all();
        (self.in_preamble, self.count) = (false, self.count + 1);
        self.ready.push_back(Item { line: self.line, serial, content });
    }

    fn refuse_doubtful(&mut self) {
        if let Some((_, line)) = self.doubtful.take() {
            let message = "0,1,2,... could be a board or a header as pandas writes it";
            self.emit(line, Err(InputError::new("ambiguous", message).with(Remedy::Header)));
        }
    }

    fn emit(&mut self, line: u64, reading: Reading) {
        let (labelled, board) = (self.serial.take(), reading.as_ref().ok());
        self.first_shape = self.first_shape.or(board.map(|(board, _)| board.shape()));
        self.count += 1;
        let kind = if std::mem::take(&mut self.is_goal) { Content::Goal } else { Content::Board };
        let serial = board.and_then(|&(_, serial)| serial).or(labelled);
        self.ready.push_back(Item { line, serial, content: reading.map(|(board, _)| kind(board)) });
    }
}
