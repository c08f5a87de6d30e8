//! Stage 3: groups rows into blocks that each look like one board, and attaches their labels.

use super::{
    Content, ErrorCode, InputError,
    brackets::{self, Frame, RowBlock},
    error::never_closed,
    join::ends_with_slash,
    label::{Label, Role},
    row::{CellRow, TileSet},
    scan::{CellText, LineKind},
    stack::{RowStack, StackPart},
    tokens::{OPENING, tokens},
};
use crate::puzzle::{Goal, Shape};

/// A block of rows, or any other unit of input, with its first line number and its label.
pub(super) struct Section {
    pub line: u64,
    pub label: Label,
    pub body: Payload,
}

pub(super) enum Payload {
    /// Rows of one board. The flag marks a bare line with `,`, `;` or tabs, like a CSV header.
    Block(RowBlock, bool),
    /// A number alone on a line.
    Number(u32),
    /// Signals that the bracketed list around the previous block was never closed.
    Unclosed,
    NamedGoal(Result<Goal, InputError>),
    Other(Result<Content, InputError>),
}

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

    /// The possible lengths of a packed board, which has one character a cell: `123405786`.
    pub fn packed_lengths(&self) -> [usize; 3] {
        [9, 16, self.stack.size.map_or(9, Shape::cells)]
    }

    pub fn push(&mut self, number: u64, line: LineKind, out: &mut Vec<Section>) {
        let last = std::mem::take(&mut self.last);
        let (label, body) = match line {
            LineKind::Cells(cells) => return self.push_cells(number, cells, last, out),
            LineKind::BoxSides => return self.last = last,
            LineKind::Comment(Role::Titled) => {
                if self.stack.rows.is_empty() {
                    self.label.role = self.label.role.max(Role::Titled);
                }
                return self.last = last;
            }
            LineKind::Comment(role) => {
                return self.add_label(Label { role, ..Label::default() }, None, out);
            }
            LineKind::Heading(label) => {
                let body = Payload::Other(Err(
                    ErrorCode::NoBoard.error("there is no board under this label")
                ));
                let needs_board =
                    matches!(label.role, Role::Start | Role::Goal) || label.size.is_some();
                let fallback = needs_board.then_some(Section { line: number, label, body });
                return self.add_label(label, fallback, out);
            }
            LineKind::Empty => {
                if self.label.role == Role::Titled {
                    self.label.role = Role::None;
                }
                return self.cut(out);
            }
            LineKind::Border { bottom } => {
                // If a box has no borders between its rows, the next border is its bottom.
                let closes_box =
                    self.stack.boxed && matches!(last, LastLine::Row { follows_row: true, .. });
                if bottom || closes_box || last == LastLine::Border {
                    self.cut(out);
                }
                return self.last = LastLine::Border;
            }
            LineKind::Moves(label, moves) => (label, Payload::Other(Ok(Content::Scramble(moves)))),
            LineKind::NamedGoal(goal) => {
                (Label { role: Role::Goal, ..Label::default() }, Payload::NamedGoal(goal))
            }
            LineKind::Request(json) => {
                (Label::default(), Payload::Other(Ok(Content::Request(json))))
            }
            LineKind::Invalid(error) => (Label::default(), Payload::Other(Err(error))),
        };
        self.cut(out);
        out.push(Section { line: number, label: label.after(self.take_label()), body });
    }

    /// Emits the rows if they end on a grid boundary, and returns whether nothing is left pending.
    pub fn pause(&mut self, out: &mut Vec<Section>) -> bool {
        if self.stack.ends_on_grid() {
            self.cut(out);
        }
        self.stack.rows.is_empty() && self.open_lists == 0
    }

    pub fn finish(&mut self, out: &mut Vec<Section>) {
        self.cut(out);
        self.abandon_lists(0, out);
        out.extend(self.fallback.take());
    }

    /// Discards the rows that have not yet been split into grids.
    pub fn forget(&mut self) {
        self.stack.rows.clear();
    }

    fn push_cells(&mut self, line: u64, cells: CellText, last: LastLine, out: &mut Vec<Section>) {
        let has_brackets = cells.text.contains(OPENING);
        let tokens = tokens(line, &cells.text, &self.packed_lengths());
        if !has_brackets
            && cells.text.contains(|letter: char| letter.is_ascii_digit())
            && self.open_lists > 0
        {
            self.abandon_lists(line, out);
        }
        let mut blocks = brackets::blocks(tokens, &mut self.open_lists, self.stack.size);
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
            self.add_label(label, None, out);
        }
        let is_bare = !has_brackets && cells.label.is_none();
        let is_separated = is_bare && cells.text.trim().contains([',', ';', '\t']);
        for mut block in blocks {
            if block.fault.is_some() || block.frame != Frame::Plain(None) {
                self.cut(out);
            } else if let Some(row) = self.stack_row(block.rows.remove(0), &cells, out) {
                if let Some(number) = row.lone_number().filter(|_| is_bare && !cells.boxed) {
                    let body = Payload::Number(number);
                    return out.push(Section { line, label: Label::default(), body });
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
            out.push(Section { line, label, body: Payload::Block(block, is_separated) });
        }
    }

    /// Stacks `row` if it is part of a grid. Otherwise flushes the stack and returns `row`.
    fn stack_row(
        &mut self,
        row: CellRow,
        cells: &CellText,
        out: &mut Vec<Section>,
    ) -> Option<CellRow> {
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
            self.cut(out);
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
            let cuts = self.stack.cut_prefix();
            self.emit_parts(cuts, out);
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
                let is_permutation = || row.tiles.contains(&0) && row.has_every_tile();
                row.len() > 6 || row.len() == 6 && self.stack.rows.is_empty() && is_permutation()
            }
        }
    }

    fn add_label(&mut self, label: Label, fallback: Option<Section>, out: &mut Vec<Section>) {
        self.cut(out);
        self.label = label.after(self.label);
        self.fallback = fallback.or(self.fallback.take());
    }

    fn take_label(&mut self) -> Label {
        self.fallback = None;
        std::mem::take(&mut self.label)
    }

    fn abandon_lists(&mut self, line: u64, out: &mut Vec<Section>) {
        if std::mem::take(&mut self.open_lists) > 0 {
            self.cut(out);
            out.push(Section { line, label: Label::default(), body: Payload::Unclosed });
        }
    }

    fn cut(&mut self, out: &mut Vec<Section>) {
        let cuts = self.stack.cut();
        self.stack.given = None;
        self.emit_parts(cuts, out);
    }

    fn emit_parts(&mut self, cuts: Vec<StackPart>, out: &mut Vec<Section>) {
        for cut in cuts {
            let label = std::mem::take(&mut self.stack_label);
            let section = |block: RowBlock| Section {
                line: block.rows[0].line,
                label,
                body: Payload::Block(block, false),
            };
            match cut {
                StackPart::Block(block) => out.push(section(block)),
                StackPart::Size(size, block) => {
                    self.label = Label { size: Some(size), ..label };
                    self.stack.stated = Some(size);
                    self.fallback = Some(section(block));
                }
            }
        }
    }
}
