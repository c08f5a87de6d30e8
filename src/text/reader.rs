//! The streaming reader of boards: lines go in, and each item comes out once it is complete.

use super::{
    Columns, Content, ErrorCode, InputError, Item, Lines,
    alphabet::{LetterRows, with_numbers},
    blocks::BlockBuilder,
    goals::RoleItem,
    grids::GridParser,
    join::Joiner,
    label::{Role, pair_column_order, size_in},
    lines::{LONG_TEXT_BYTES, MAX_LINE_BYTES},
    scan::LineKind,
    single::as_taquin_writes_it,
    solves::split_solve,
    table::{Row, TableLine, TableReader},
    title::{as_title, no_board},
};
use crate::puzzle::{Goal, Grid, Shape};

/// Reads boards, and their goals, from lines of text.
///
/// A board is emitted only once the next line has shown that it is complete. Call [`Reader::pause`]
/// when no more input is available for now, and [`Reader::finish`] at the end.
#[derive(Default)]
pub struct Reader {
    line: u64,
    /// Whether titles can no longer appear, because they are turned off or a board has begun.
    is_past_titles: bool,
    /// The first title's line, and the error to report for it if no board follows.
    first_title: Option<(u64, InputError)>,
    skips_first_line: bool,
    table: TableReader,
    letters: LetterRows,
    joiner: Joiner,
    blocks: BlockBuilder,
    /// The bytes of moves, rows and requests buffered since an item was last popped.
    buffered_bytes: usize,
}

impl Reader {
    /// A reader for a file, which may have titles. `size` is for boards that do not show theirs.
    pub fn new(size: Option<Shape>) -> Reader {
        Reader { blocks: BlockBuilder::new(size), ..Reader::default() }
    }

    /// Turns off title skipping, for text in which every line is a board or a part of one.
    pub fn without_titles(self) -> Reader {
        Reader { is_past_titles: true, ..self }
    }

    /// Sets whether unlabelled boards alternate between a start and its goal.
    pub fn in_pairs(mut self, in_pairs: bool) -> Reader {
        self.blocks.grids.goals.in_pairs = in_pairs;
        self.table.needs_goal = in_pairs;
        self
    }

    /// Sets whether the first line is skipped, unless it is a table's header.
    pub fn skipping_first_line(self, skips_first_line: bool) -> Reader {
        Reader { skips_first_line, ..self }
    }

    /// Sets the columns of a table that the user has chosen by name.
    pub fn with_columns(mut self, columns: Columns) -> Reader {
        self.table.columns = columns;
        self
    }

    /// Sets whether an input of just two boards is an error if they are much like a start and its
    /// goal. Such boards wait at a pause, until [`Reader::release_pair`].
    pub fn doubting_pairs(mut self, doubts_pairs: bool) -> Reader {
        self.blocks.grids.goals.doubt.is_on = doubts_pairs;
        self
    }

    /// Sets the goal of boards for which the text gives none.
    pub fn towards(mut self, goal: Goal) -> Reader {
        self.blocks.grids.goals.default_goal = goal;
        self
    }

    /// Expects moves with each board. If `board` is given, the input holds only moves for it.
    pub fn of_solves(mut self, board: Option<&Grid>) -> Reader {
        self.table.needs_moves = true;
        self.table.board = board.map(Grid::to_string);
        self
    }

    pub(super) fn ignoring_roles(mut self) -> Reader {
        self.blocks.grids.goals.ignores_roles = true;
        self
    }

    /// Reads `text` as exactly one item. Several items give their first error, or a count error.
    pub fn read_one(mut self, text: &str) -> Item {
        if let Some(grid) = as_taquin_writes_it(text).filter(|_| {
            self.line == 0 && !self.blocks.grids.goals.in_pairs && !self.skips_first_line
        }) {
            return Item::new(Ok(Content::Board(grid)));
        }
        let ending = self.read_all(text);
        let ready = self.blocks.grids.goals.ready;
        let mut items = ready.into_iter().chain(ending.err().map(|error| Item::new(Err(error))));
        let count = items.size_hint().0;
        let item = items.find(|item| count == 1 || item.content.is_err()).unwrap_or_else(|| {
            let message = format!("expected one board, but found {count}");
            Item::new(Err(ErrorCode::WrongCount.error(message)))
        });
        Item { line: 0, goal: item.goal.filter(|_| count == 1), ..item }
    }

    /// Reads `text` as the rest of the input, then calls [`Reader::finish`].
    pub fn read_all(&mut self, text: &str) -> Result<(), InputError> {
        let (mut lines, mut bytes) = (Lines::long(), text.as_bytes());
        while let Some(line) = lines.next_line(&mut bytes).or_else(|| lines.finish()) {
            self.push(line.as_deref().map_err(Clone::clone));
        }
        self.finish()
    }

    /// Reads the next line, or records the error that prevented reading it.
    pub fn push(&mut self, line: Result<&str, InputError>) {
        self.line += 1;
        let in_table = match line {
            Ok(text) if !self.joiner.is_open() && !self.blocks.grids.goals.ignores_roles => {
                self.table.read(self.line, text, !self.is_past_titles)
            }
            _ => TableLine::PlainText,
        };
        let length = line.as_ref().map_or(0, |text| text.len());
        let (number, row) = match in_table {
            TableLine::PlainText if self.skips_first_line && self.line == 1 => return,
            TableLine::PlainText => {
                let is_held = line.as_ref().is_ok_and(|text| self.letters.hold(self.line, text));
                self.release_letters(!is_held);
                if !is_held {
                    self.push_text(self.line, line);
                }
                return;
            }
            TableLine::Skipped => return,
            TableLine::PairHeader => return self.blocks.grids.goals.in_pairs = true,
            TableLine::FirstRow(row, header_line) => {
                self.release_letters(true);
                self.blocks.take_label();
                self.flush();
                self.blocks.grids.goals.forget_titles(header_line);
                (self.is_past_titles, self.blocks.grids.count) = (true, None);
                self.blocks.grids.goals.in_pairs = false;
                (if self.table.has_bad_header() { header_line } else { self.line }, row)
            }
            TableLine::Row(row) => (self.line, row),
        };
        self.release_letters(true);
        let scramble_size = self.blocks.scramble_size;
        self.blocks.push_content(number, row.map(|row| Content::Row(Row { scramble_size, ..row })));
        self.count_buffered(length);
    }

    /// Reads the lines that were held as possible rows of letters: all of them, if `is_ending`.
    fn release_letters(&mut self, is_ending: bool) {
        while let Some((number, text)) = self.letters.release(self.blocks.size(), is_ending) {
            self.push_text(number, Ok(&text));
        }
    }

    /// Reads the `line` with this `number`, which is in no table.
    fn push_text(&mut self, number: u64, line: Result<&str, InputError>) {
        let board = self.table.board.clone();
        let parts =
            line.and_then(|text| match self.table.needs_moves && !self.joiner.is_in_request() {
                true => split_solve(text, self.blocks.size(), board.as_deref()),
                false => Ok((Some(text), None)),
            });
        let (kind, length, moves) = match parts {
            Ok((Some(text), moves)) => {
                let numbers = moves.and_then(|_| with_numbers(text, self.blocks.size()));
                let kind = self.joiner.scan(numbers.as_deref().unwrap_or(text), &mut self.blocks);
                (kind, text.len(), moves)
            }
            Ok((None, moves)) => (None, 0, moves),
            Err(error) => (Some(LineKind::Invalid(error)), 0, None),
        };
        self.is_past_titles |= moves.is_some();
        let is_buffered = matches!(kind, Some(LineKind::Moves(..) | LineKind::Request(_)));
        if let Some(kind) = kind.map(|kind| self.skip_title(number, kind)) {
            self.joiner.push(number, kind, &mut self.blocks);
        }
        if let Some(moves) = moves {
            self.flush();
            self.blocks.take_label();
            self.blocks.grids.goals.push_moves(number, moves);
        }
        if is_buffered || moves.is_some() {
            self.count_buffered(length + moves.map_or(0, str::len));
        }
    }

    /// Counts `length` more buffered bytes. Above [`LONG_TEXT_BYTES`], items stop waiting for later
    /// lines, except a labelled board whose goal may follow.
    fn count_buffered(&mut self, length: usize) {
        self.buffered_bytes += length;
        if self.buffered_bytes > LONG_TEXT_BYTES {
            // Do not flush a short, unfinished request: it may continue on the next line.
            if length > MAX_LINE_BYTES || !self.joiner.is_open() {
                self.flush();
            }
            self.blocks.grids.goals.release_early();
            self.buffered_bytes = 0;
        }
    }

    /// Emits what looks complete when input pauses, so that a client awaiting its answer gets it.
    pub fn pause(&mut self) {
        if self.letters.is_unfinished() && self.blocks.size().is_none() {
            return;
        }
        self.release_letters(true);
        if !self.joiner.is_open() {
            self.blocks.pause();
        }
    }

    /// Ends the input. The error, if any, is about the input as a whole.
    pub fn finish(&mut self) -> Result<(), InputError> {
        self.release_letters(true);
        self.flush();
        let GridParser { goals, count, .. } = &mut self.blocks.grids;
        let entries = goals.entries;
        if entries == 0
            && !self.is_past_titles
            && let Some((line, error)) = &self.first_title
        {
            goals.push(RoleItem::error(*line, error.clone()));
        }
        goals.finish(count.is_some());
        let items = goals.items;
        match *count {
            _ if items == 0 => Err(no_board()),
            Some((count, line)) if ![items, entries].contains(&count.into()) => {
                let message = format!(
                    "line {line}: {count} is neither the boards' side nor their number, which is {items}"
                );
                Err(ErrorCode::WrongCount.error(message))
            }
            _ => Ok(()),
        }
    }

    /// Discards the partly read board, and emits `error` in its place.
    pub fn abandon(&mut self, error: InputError) {
        (self.letters, self.joiner) = Default::default();
        self.blocks.forget();
        self.blocks.push(self.line, LineKind::Invalid(error));
    }

    /// How many items are complete.
    pub fn ready(&self) -> usize {
        let goals = &self.blocks.grids.goals;
        goals.ready.len() - usize::from(self.table.needs_moves && goals.last_awaits_moves())
    }

    /// Removes and returns the next complete item.
    pub fn pop(&mut self) -> Option<Item> {
        (self.ready() > 0).then_some(())?;
        self.buffered_bytes = 0;
        self.blocks.grids.goals.ready.pop_front()
    }

    /// Whether two boards are being held, because they are an error if the input ends with them.
    pub fn holds_possible_pair(&self) -> bool {
        self.blocks.grids.goals.holds_possible_pair()
    }

    /// Makes the boards of a possible pair ready after all.
    pub fn release_pair(&mut self) {
        self.blocks.grids.goals.release_pair();
    }

    /// Whether the input was read as two boards, which may have been meant as a start and its goal.
    pub fn looks_like_a_pair(&self) -> bool {
        self.blocks.grids.goals.has_two_boards()
    }

    fn skip_title(&mut self, number: u64, line: LineKind) -> LineKind {
        // A title such as `5x5 scrambles` gives their size, until another such title.
        if let LineKind::Cells(cells) = &line
            && self.blocks.size().is_none()
            && (!self.is_past_titles || self.blocks.scramble_size.is_some())
            && let Some(size) = size_in(&cells.text)
            && as_title(cells, &self.blocks.packed_lengths()).is_some()
            && self.blocks.scramble_size.replace(size).is_some()
        {
            return LineKind::Comment(Role::Titled);
        }
        match &line {
            _ if self.is_past_titles => {}
            LineKind::Cells(cells) if !self.joiner.is_open() => {
                match as_title(cells, &self.blocks.packed_lengths()) {
                    Some(_) if pair_column_order(&cells.text) == Some(false) => {
                        let message = "in columns, each start must come before its goal";
                        return LineKind::NamedGoal(Err(ErrorCode::BadGoal.error(message)));
                    }
                    Some(error) => {
                        self.blocks.grids.goals.in_pairs |=
                            pair_column_order(&cells.text).is_some();
                        self.first_title.get_or_insert((number, error));
                        return LineKind::Comment(Role::Titled);
                    }
                    // A lone number, such as a count of boards, may have more titles below it.
                    None if cells.text.trim().parse::<u16>().is_ok() => {}
                    None => self.is_past_titles = true,
                }
            }
            LineKind::Cells(_)
            | LineKind::Moves(..)
            | LineKind::Request(_)
            | LineKind::Invalid(_) => self.is_past_titles = true,
            _ => {}
        }
        line
    }

    fn flush(&mut self) {
        self.joiner.close(&mut self.blocks);
        self.blocks.finish();
    }
}
