//! The streaming reader of boards: lines go in, and each item comes out once it is complete.

use std::borrow::Cow;

use super::{
    Content, ErrorCode, InputError, Item, Lines,
    blocks::BlockBuilder,
    goals::RoleItem,
    grids::GridParser,
    join::Joiner,
    label::{Role, pair_column_order},
    lines::{LONG_TEXT_BYTES, MAX_LINE_BYTES},
    scan::LineKind,
    solves::SolveSplitter,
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
    joiner: Joiner,
    blocks: BlockBuilder,
    solves: Option<SolveSplitter>,
    /// The bytes of moves and requests buffered since an item was last popped.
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
        self
    }

    /// Sets the goal of boards for which the text gives none.
    pub fn towards(mut self, goal: Goal) -> Reader {
        self.blocks.grids.goals.default_goal = goal;
        self
    }

    /// Expects lines that end with moves. If `board` is given, the lines hold only moves for it.
    pub fn of_solves(self, board: Option<&Grid>) -> Reader {
        let size = self.blocks.size();
        let is_board = move |text: &str| {
            text.len() <= MAX_LINE_BYTES
                && matches!(Reader::new(size).read_one(text).content, Ok(Content::Board(_)))
        };
        Reader { solves: Some(SolveSplitter::new(board, is_board)), ..self }
    }

    pub(super) fn ignoring_roles(mut self) -> Reader {
        self.blocks.grids.goals.ignores_roles = true;
        self
    }

    /// Reads `text` as exactly one item. Several items give their first error, or a count error.
    pub fn read_one(mut self, text: &str) -> Item {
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

    /// Advances the line number past a line that is not to be read.
    pub fn skip_line(&mut self) {
        self.line += 1;
    }

    /// Reads the next line, or records the error that prevented reading it.
    pub fn push(&mut self, line: Result<&str, InputError>) {
        self.line += 1;
        let length = line.as_ref().map_or(0, |text| text.len());
        let line = match (line, &mut self.solves) {
            (Ok(text), Some(solves)) => solves.without_moves(self.line, text),
            (line, _) => line.map(Cow::Borrowed),
        };
        let line = line.map_or_else(
            |error| Some(LineKind::Invalid(error)),
            |text| self.joiner.scan(&text, &mut self.blocks),
        );
        let is_buffered = matches!(line, Some(LineKind::Moves(..) | LineKind::Request(_)))
            || self.solves.as_ref().is_some_and(|solves| solves.has_moves_on(self.line));
        if let Some(line) = line.map(|line| self.skip_title(line)) {
            self.joiner.push(self.line, line, &mut self.blocks);
        }
        if is_buffered {
            self.count_buffered(length);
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
                if let Some(solves) = &mut self.solves {
                    solves.retain(&self.blocks.grids.goals.pending_lines());
                }
            }
            self.blocks.grids.goals.release_early();
            self.buffered_bytes = 0;
        }
    }

    /// Emits what looks complete when input pauses, so that a client awaiting its answer gets it.
    pub fn pause(&mut self) {
        if !self.joiner.is_open() {
            self.blocks.pause();
        }
    }

    /// Ends the input. The error, if any, is about the input as a whole.
    pub fn finish(&mut self) -> Result<(), InputError> {
        self.flush();
        let GridParser { goals, count, .. } = &mut self.blocks.grids;
        let entries = goals.entries;
        if entries == 0
            && !self.is_past_titles
            && let Some((line, error)) = &self.first_title
        {
            goals.push(RoleItem::error(*line, error.clone()));
        }
        goals.finish();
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
        self.joiner = Joiner::default();
        self.blocks.forget();
        self.blocks.push(self.line, LineKind::Invalid(error));
    }

    /// How many items are complete.
    pub fn ready(&self) -> usize {
        self.blocks.grids.goals.ready.len()
    }

    /// Removes and returns the next complete item.
    pub fn pop(&mut self) -> Option<Item> {
        let item = self.blocks.grids.goals.ready.pop_front()?;
        self.buffered_bytes = 0;
        Some(Item { moves: self.solves.as_mut().and_then(|it| it.moves_on(item.line)), ..item })
    }

    /// Whether the input was just two similar boards, which may have been meant as start and goal.
    pub fn looks_like_a_pair(&self) -> bool {
        self.blocks.grids.goals.looks_like_a_pair()
    }

    fn skip_title(&mut self, line: LineKind) -> LineKind {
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
                        self.first_title.get_or_insert((self.line, error));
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
