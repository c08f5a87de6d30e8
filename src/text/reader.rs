//! The one reader of boards: lines go in, and items come out as soon as they are sure.

use std::{borrow::Cow, mem::take};

use super::{
    Content, ErrorCode, InputError, Item, Lines,
    blocks::{Blocks, Piece},
    goals::{Entry, Goals},
    grids::Grids,
    join::Joiner,
    label::{Label, Role, names_pairs},
    lines::{LONG_TEXT_BYTES, MAX_LINE_BYTES},
    scan::Line,
    solves::Solves,
    title::{as_title, no_board},
};
use crate::puzzle::{Goal, Grid, Shape};

/// Reads boards, and their goals, from lines of text.
///
/// A board is given only once the next line has shown that it is whole. Call [`Reader::pause`] when
/// no more has arrived, and [`Reader::finish`] at the end.
#[derive(Default)]
pub struct Reader {
    line: u64,
    titles: Titles,
    joiner: Joiner,
    blocks: Blocks,
    grids: Grids,
    goals: Goals,
    /// Whether a board that is labelled as a goal is a board like any other.
    ignores_roles: bool,
    solves: Option<Solves>,
    /// The bytes of moves and requests that have been read since an item was last taken.
    kept_bytes: usize,
    /// Empty room for what one stage hands to the next.
    spare: Spare,
}

#[derive(Default)]
struct Spare {
    lines: Vec<(u64, Line)>,
    pieces: Vec<Piece>,
    entries: Vec<Entry>,
}

enum Titles {
    /// They may still come. If one has, this is its line and its error, should no board follow.
    Allowed(Option<(u64, InputError)>),
    Over,
}

impl Default for Titles {
    fn default() -> Titles {
        Titles::Allowed(None)
    }
}

impl Reader {
    /// A reader for a file, which may have titles. `size` is for boards that do not show theirs.
    pub fn new(size: Option<Shape>) -> Reader {
        Reader { blocks: Blocks::new(size), ..Reader::default() }
    }

    /// The same reader, for text in which every line is meant as a board or a part of one.
    pub fn without_titles(self) -> Reader {
        Reader { titles: Titles::Over, ..self }
    }

    /// The same reader, for boards that are a start, its goal, a start, and so on.
    pub fn in_pairs(mut self, in_pairs: bool) -> Reader {
        self.goals.in_pairs = in_pairs;
        self
    }

    /// The same reader, told the goal of boards for which the text has none.
    pub fn towards(mut self, goal: Goal) -> Reader {
        self.goals.usual = goal;
        self
    }

    /// The same reader, for lines that end with moves. With a `board`, they hold nothing else.
    pub fn of_solves(self, board: Option<&Grid>) -> Reader {
        let size = self.blocks.size();
        let is_board = move |text: &str| {
            text.len() <= MAX_LINE_BYTES
                && matches!(Reader::new(size).read_one(text).content, Ok(Content::Board(_)))
        };
        Reader { solves: Some(Solves::new(board, is_board)), ..self }
    }

    pub(super) fn ignoring_roles(self) -> Reader {
        Reader { ignores_roles: true, ..self }
    }

    /// Reads text that holds exactly one item. If it holds more, the first mistake is the result.
    pub fn read_one(mut self, text: &str) -> Item {
        let ending = self.read_all(text);
        let mut items =
            self.goals.ready.into_iter().chain(ending.err().map(|error| Item::new(Err(error))));
        let count = items.size_hint().0;
        let item = items.find(|item| count == 1 || item.content.is_err()).unwrap_or_else(|| {
            let message = format!("expected one board, but found {count}");
            Item::new(Err(ErrorCode::WrongCount.error(message)))
        });
        Item { line: 0, goal: item.goal.filter(|_| count == 1), ..item }
    }

    /// Reads all the rest of the input, and finishes.
    pub fn read_all(&mut self, text: &str) -> Result<(), InputError> {
        let (mut lines, mut bytes) = (Lines::long(), text.as_bytes());
        while let Some(line) = lines.next_line(&mut bytes).or_else(|| lines.finish()) {
            self.push(line.as_deref().map_err(Clone::clone));
        }
        self.finish()
    }

    /// Counts a line without reading it.
    pub fn skip_line(&mut self) {
        self.line += 1;
    }

    /// Reads the next line, or notes that it could not be read.
    pub fn push(&mut self, line: Result<&str, InputError>) {
        self.line += 1;
        let length = line.as_ref().map_or(0, |text| text.len());
        let line = match (line, &mut self.solves) {
            (Ok(text), Some(solves)) => solves.without_moves(self.line, text),
            (line, _) => line.map(Cow::Borrowed),
        };
        let mut joined = take(&mut self.spare.lines);
        let line = line.map_or_else(
            |error| Some(Line::Mistake(error)),
            |text| self.joiner.scan(&text, &mut joined),
        );
        let is_kept = matches!(line, Some(Line::Moves(..) | Line::Request(_)))
            || self.solves.as_ref().is_some_and(|solves| solves.has_moves_on(self.line));
        if let Some(line) = line.map(|line| self.unless_title(line)) {
            self.joiner.push(self.line, line, &mut joined);
        }
        self.take_lines(joined);
        if is_kept {
            self.keep(length);
        }
    }

    /// Counts a line that is kept whole. With too much kept, items no longer wait for later lines,
    /// except for a labelled board that its goal may follow.
    fn keep(&mut self, length: usize) {
        self.kept_bytes += length;
        if self.kept_bytes > LONG_TEXT_BYTES {
            // A short request may still go on to the next line.
            if length > MAX_LINE_BYTES || !self.joiner.is_open() {
                self.flush();
                if let Some(solves) = &mut self.solves {
                    solves.retain(&self.goals.pending_lines());
                }
            }
            self.goals.hurry();
            self.kept_bytes = 0;
        }
    }

    /// Says that no more input has arrived, so that a program that waits for its answer gets it.
    pub fn pause(&mut self) {
        let (mut pieces, mut entries) = (Vec::new(), Vec::new());
        let is_at_rest = !self.joiner.is_open() && self.blocks.pause(&mut pieces);
        self.take_pieces(pieces);
        if is_at_rest && self.grids.pause(&mut entries) {
            self.take_entries(entries);
            self.goals.pause();
        }
    }

    /// Ends the input. The error, if any, is about the input as a whole.
    pub fn finish(&mut self) -> Result<(), InputError> {
        self.flush();
        if let (0, Titles::Allowed(Some((line, error)))) = (self.grids.passed, &self.titles) {
            self.goals.push(Entry::new(*line, Label::default(), Err(error.clone())));
        }
        self.goals.finish();
        let items = self.goals.items;
        match self.grids.count {
            _ if items == 0 => Err(no_board()),
            Some((count, line)) if ![items, self.grids.passed].contains(&count.into()) => {
                let message = format!(
                    "line {line}: {count} is neither the boards' side nor their number, which is {items}"
                );
                Err(ErrorCode::WrongCount.error(message))
            }
            _ => Ok(()),
        }
    }

    /// Gives up on the board that is being read, which gets `error`.
    pub fn abandon(&mut self, error: InputError) {
        self.joiner = Joiner::default();
        self.blocks.forget();
        self.take_lines(vec![(self.line, Line::Mistake(error))]);
    }

    /// The next item that is complete.
    pub fn pop(&mut self) -> Option<Item> {
        let item = self.goals.ready.pop_front()?;
        self.kept_bytes = 0;
        Some(Item { moves: self.solves.as_mut().and_then(|it| it.moves_on(item.line)), ..item })
    }

    /// Whether all the input was two boards, which may have been meant as a start and its goal.
    pub fn looks_like_a_pair(&self) -> bool {
        self.goals.looks_like_a_pair()
    }

    fn unless_title(&mut self, line: Line) -> Line {
        let Titles::Allowed(first) = &mut self.titles else { return line };
        match &line {
            Line::Cells(cells) if !self.joiner.is_open() => {
                match as_title(cells, &self.blocks.packed_lengths()) {
                    Some(_) if names_pairs(&cells.text) == Some(false) => {
                        let message = "in columns, each start must come before its goal";
                        return Line::NamedGoal(Err(ErrorCode::BadGoal.error(message)));
                    }
                    Some(error) => {
                        self.goals.in_pairs |= names_pairs(&cells.text).is_some();
                        first.get_or_insert((self.line, error));
                        return Line::Comment(Role::Titled);
                    }
                    // A lone number may have more titles below it.
                    None if cells.text.trim().parse::<u16>().is_ok() => {}
                    None => self.titles = Titles::Over,
                }
            }
            Line::Cells(_) | Line::Moves(..) | Line::Request(_) | Line::Mistake(_) => {
                self.titles = Titles::Over
            }
            _ => {}
        }
        line
    }

    fn flush(&mut self) {
        let (mut joined, mut pieces, mut entries) = Default::default();
        self.joiner.close(&mut joined);
        self.take_lines(joined);
        self.blocks.finish(&mut pieces);
        self.take_pieces(pieces);
        self.grids.finish(&mut entries);
        self.take_entries(entries);
    }

    fn take_lines(&mut self, mut lines: Vec<(u64, Line)>) {
        let mut pieces = take(&mut self.spare.pieces);
        lines.drain(..).for_each(|(number, line)| self.blocks.push(number, line, &mut pieces));
        self.spare.lines = lines;
        self.take_pieces(pieces);
    }

    fn take_pieces(&mut self, mut pieces: Vec<Piece>) {
        let mut entries = take(&mut self.spare.entries);
        pieces.drain(..).for_each(|piece| self.grids.push(piece, &mut entries));
        self.spare.pieces = pieces;
        self.take_entries(entries);
    }

    fn take_entries(&mut self, mut entries: Vec<Entry>) {
        for mut entry in entries.drain(..) {
            entry.role = if self.ignores_roles { Role::None } else { entry.role };
            self.goals.push(entry);
        }
        self.spare.entries = entries;
    }
}
