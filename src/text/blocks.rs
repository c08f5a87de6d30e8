//! Stage 3: groups rows into blocks that each look like one board, and attaches their labels.

use super::{
    Content, ErrorCode, InputError,
    brackets::{self, Frame, RowBlock},
    error::never_closed,
    goals::RoleItem,
    grids::{GridParser, Section},
    label::{Label, Role},
    row::{CellRow, TileSet},
    scan::{CellText, LineKind},
    stack::RowStack,
    tokens::{OPENING, ends_with_slash, tokens},
};
use crate::puzzle::Shape;

#[derive(Default)]
pub(super) struct BlockBuilder {
    stack: RowStack,
    stack_label: Label,
    /// The label that headings and comments have built up for the next board.
    label: Label,
    /// The section to emit if no board follows the pending label or size line.
    fallback: Option<Section>,
    /// The number of open brackets that enclose lists of whole boards.
    open_lists: usize,
    last: LastLine,
    /// The size that a title or a heading has given the scrambles below it.
    pub scramble_size: Option<Shape>,
    pub grids: GridParser,
}

/// The kind of the previous line.
#[derive(Clone, Copy, Default, PartialEq)]
enum LastLine {
    #[default]
    Other,
    Border,
    /// A grid row. `follows_row` is set if the line before it was a row too.
    Row {
        is_labelled: bool,
        follows_row: bool,
    },
}

impl BlockBuilder {
    pub fn new(size: Option<Shape>) -> BlockBuilder {
        BlockBuilder { stack: RowStack { size, ..RowStack::default() }, ..BlockBuilder::default() }
    }

    /// The default shape, as from `--size`, for boards whose text does not show one.
    pub fn size(&self) -> Option<Shape> {
        self.stack.size
    }

    /// The possible lengths of a packed board, which has one character a cell: `123405786`. The
    /// last is the number of cells that the next board is expected to have.
    pub fn packed_lengths(&self) -> [usize; 3] {
        let RowStack { given, stated, size, .. } = self.stack;
        [9, 16, self.label.size.or(given).or(size).or(stated).map_or(9, Shape::cells)]
    }

    pub fn push(&mut self, number: u64, line: LineKind) {
        let last = std::mem::take(&mut self.last);
        match line {
            LineKind::Cells(cells) => self.push_cells(number, cells, last),
            LineKind::BoxSides => self.last = last,
            LineKind::Comment(Role::Titled) => {
                if self.stack.rows.is_empty() {
                    self.label.role = self.label.role.max(Role::Titled);
                }
                self.last = last;
            }
            LineKind::Comment(role) => self.add_label(Label { role, ..Label::default() }),
            LineKind::Heading(label) => {
                self.add_label(label);
                self.scramble_size = label.size.or(self.scramble_size);
                if matches!(label.role, Role::Start | Role::Goal) || label.size.is_some() {
                    let error = ErrorCode::NoBoard.error("there is no board under this label");
                    self.fallback = Some(Section::Item(RoleItem::new(number, label, Err(error))));
                }
            }
            LineKind::Empty => {
                if self.label.role == Role::Titled {
                    self.label.role = Role::None;
                }
                self.cut();
                self.label.follows_gap = true;
            }
            LineKind::Border { bottom } => {
                // If a box has no borders between its rows, the next border is its bottom.
                let closes_box =
                    self.stack.boxed && matches!(last, LastLine::Row { follows_row: true, .. });
                if bottom || closes_box || last == LastLine::Border {
                    self.cut();
                }
                self.last = LastLine::Border;
            }
            LineKind::Moves(own, mut moves) => {
                self.add_label(own);
                if let Some(size) = self.label.size.or(self.scramble_size) {
                    moves.insert_str(0, &format!("{size}: "));
                }
                self.push_content(number, Ok(Content::Scramble(moves)));
            }
            LineKind::NamedGoal(goal) => self.push_item(|_| RoleItem::named_goal(number, goal)),
            LineKind::Request(json) => self.push_content(number, Ok(Content::Request(json))),
            LineKind::Invalid(error) => self.push_content(number, Err(error)),
        }
    }

    /// Emits the rows so far, and then an item with `content` and the pending label.
    pub fn push_content(&mut self, line: u64, content: Result<Content, InputError>) {
        self.push_item(|label| RoleItem::new(line, label, content));
    }

    /// Emits the rows if they end on a grid boundary. Pauses the next stage if nothing is pending.
    pub fn pause(&mut self) {
        if self.stack.ends_on_grid() {
            self.cut();
        }
        if self.stack.rows.is_empty() && self.open_lists == 0 {
            self.grids.pause();
        }
    }

    pub fn finish(&mut self) {
        self.cut();
        self.abandon_lists(0);
        if let Some(fallback) = self.fallback.take() {
            self.grids.push(fallback);
        }
        self.grids.finish();
    }

    /// Discards the rows that have not yet been split into grids.
    pub fn forget(&mut self) {
        self.stack.rows.clear();
    }

    /// Emits the rows so far, and then the `item` that is made from the pending label.
    fn push_item(&mut self, item: impl FnOnce(Label) -> RoleItem) {
        self.cut();
        let item = item(self.take_label());
        self.grids.push(Section::Item(item));
    }

    fn push_cells(&mut self, line: u64, cells: CellText, last: LastLine) {
        let has_brackets = cells.text.contains(OPENING);
        let tokens = tokens(line, &cells.text, &self.packed_lengths());
        if !has_brackets && cells.text.contains(|letter: char| letter.is_ascii_digit()) {
            self.abandon_lists(line);
        }
        let mut blocks = brackets::blocks(tokens, &mut self.open_lists, self.stack.size);
        blocks.iter_mut().for_each(|block| block.rows[0].comment = cells.comment);
        if let Some(last) = blocks.last_mut().filter(|_| ends_with_slash(&cells.text)) {
            last.fault = Some(never_closed());
        }
        // Rows may each have a label, as in `row 1: 1 2 3`.
        let labels_a_row = |label: &Label| {
            label.role == Role::Named && matches!(last, LastLine::Row { is_labelled: true, .. })
        };
        let is_short = |block: &RowBlock| {
            matches!(block.frame, Frame::Plain(_)) && !self.is_whole(&block.rows[0], None)
        };
        if let Some(label) =
            cells.label.filter(|label| !(labels_a_row(label) && blocks.iter().all(is_short)))
        {
            self.add_label(label);
        }
        // A title such as `board goal` reads as a goal's label, but then has two boards under it.
        if self.label.role == Role::Goal && blocks.len() > 1 {
            self.label.role = Role::Unclear;
        }
        let is_bare = !has_brackets && cells.label.is_none();
        let is_separated = is_bare && cells.text.trim().contains([',', ';', '\t']);
        for mut block in blocks {
            if block.fault.is_some() || block.frame != Frame::Plain(None) {
                self.cut();
            } else if let Some(row) = self.stack_row(block.rows.remove(0), &cells) {
                if let Some(number) = row.lone_number().filter(|_| is_bare && !cells.boxed) {
                    return self.grids.push(Section::Number(number, line));
                }
                block = RowBlock::new(vec![row], Frame::Flat(None));
            } else {
                let follows_row = matches!(last, LastLine::Row { .. });
                return self.last =
                    LastLine::Row { is_labelled: cells.label.is_some(), follows_row };
            }
            let label = self.take_label();
            if let Frame::Flat(size) = &mut block.frame {
                *size = label.size.or(self.stack.flat_size(block.rows[0].len()));
            }
            self.grids.push(Section::Block(RowBlock { label, is_separated, ..block }));
        }
    }

    /// Stacks `row` if it is part of a grid. Otherwise flushes the stack and returns `row`.
    fn stack_row(&mut self, row: CellRow, cells: &CellText) -> Option<CellRow> {
        let (stack, is_number) = (&self.stack, row.lone_number().is_some());
        // In a grid that is two wide, a lone number may be a row with an empty cell or a lost one.
        let is_in_narrow_grid =
            || stack.rows.last().is_some_and(|last| last.len() == 2) && !stack.ends_on_grid();
        let stands_alone = (row.is_stray()
            || is_number && stack.rows.is_empty() && row.empty_after > 1)
            && !(row.len() == 1 && row.words == 0 && (cells.boxed || is_in_narrow_grid()));
        // A boxed row waits for more rows, unless it is far too wide or holds another whole board.
        let may_be_whole = !cells.boxed
            || row.len() > 2 * Shape::MAX_SIDE
            || row.has_every_tile()
                && !TileSet::of(&stack.rows).is_mostly_disjoint(std::slice::from_ref(&row));
        let given = stack.given.or(self.label.size);
        if stands_alone || cells.boxed != stack.boxed || may_be_whole && self.is_whole(&row, given)
        {
            // The flush may find a size line such as `2 8`, so test again whether the row is whole.
            self.cut();
            if stands_alone || may_be_whole && self.is_whole(&row, self.label.size) {
                return Some(row);
            }
        }
        if self.stack.rows.is_empty() {
            self.stack_label = self.take_label();
            (self.stack.boxed, self.stack.given) = (cells.boxed, self.stack_label.size);
        }
        self.stack.rows.push(row);
        if self.stack.is_full() {
            let (kept, given) = (self.stack.split_off_unfinished(), self.stack.given);
            self.cut();
            (self.stack.rows, self.stack.given) = (kept, given);
        }
        None
    }

    /// Whether `row`, with no brackets or box, is a whole one-line board or an attempt at one.
    fn is_whole(&self, row: &CellRow, given: Option<Shape>) -> bool {
        let fits = |shape: &Shape| [shape.width(), shape.cells()].contains(&row.len());
        let stated = self.stack.stated.filter(fits);
        match given.or(stated).or(self.stack.size) {
            Some(size) => {
                let with_edge = row.len() + usize::from(row.has_empty_end());
                with_edge >= size.cells() || row.len() > 6.max(size.width() + 1)
            }
            None => {
                let is_permutation = || row.has_blank() && row.has_every_tile();
                row.len() > 6 || row.len() == 6 && self.stack.rows.is_empty() && is_permutation()
            }
        }
    }

    fn add_label(&mut self, label: Label) {
        self.cut();
        self.label = label.after(self.label);
    }

    pub fn take_label(&mut self) -> Label {
        self.fallback = None;
        std::mem::take(&mut self.label)
    }

    fn abandon_lists(&mut self, line: u64) {
        if std::mem::take(&mut self.open_lists) > 0 {
            self.cut();
            self.grids.push(Section::Unclosed(line));
        }
    }

    /// Splits the stacked rows into grids and emits them, except for a trailing size line.
    fn cut(&mut self) {
        for (block, size_line) in self.stack.cut() {
            let label = std::mem::take(&mut self.stack_label);
            let section = Section::Block(RowBlock { label, ..block });
            if size_line.is_some() {
                self.label = Label { size: size_line, ..label };
                self.stack.stated = size_line;
                self.fallback = Some(section);
            } else {
                self.grids.push(section);
            }
        }
        self.stack.given = None;
    }
}
