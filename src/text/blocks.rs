//! Stage 3: lines become blocks of rows that each look like one board, under their labels.

use super::{
    Content, ErrorCode, InputError,
    brackets::{self, Block, Frame},
    error::never_closed,
    join::ends_with_slash,
    label::{Label, Role},
    row::{Row, TileSet},
    scan::{Cells, Line},
    stack::{Cut, Stack},
    tokens::{OPENING, tokens},
};
use crate::puzzle::{Goal, Shape};

/// A block, or anything else that the input holds.
pub(super) struct Piece {
    pub line: u64,
    pub label: Label,
    pub body: Body,
}

pub(super) enum Body {
    /// The flag tells whether it is a bare line with a separator, as a spreadsheet's header is.
    Block(Block, bool),
    /// A number alone on a line.
    Number(u32),
    /// A list that the last block was in is never closed.
    Unclosed,
    NamedGoal(Result<Goal, InputError>),
    Other(Result<Content, InputError>),
}

#[derive(Default)]
pub(super) struct Blocks {
    stack: Stack,
    stack_label: Label,
    /// What has been said of the next board, and what that is should none come.
    label: Label,
    unused: Option<Piece>,
    /// Brackets that are open around whole boards.
    lists: usize,
    last: Last,
}

/// What the line before was.
#[derive(Clone, Copy, Default, PartialEq)]
enum Last {
    #[default]
    Other,
    Border,
    /// A row, and whether it had a label, and whether there was a row just before it too.
    Row {
        is_labelled: bool,
        is_second: bool,
    },
}

impl Blocks {
    pub fn new(size: Option<Shape>) -> Blocks {
        Blocks { stack: Stack { size, ..Stack::default() }, ..Blocks::default() }
    }

    /// The shape of boards that do not show theirs.
    pub fn size(&self) -> Option<Shape> {
        self.stack.size
    }

    /// The lengths that a packed board may have.
    pub fn packed_lengths(&self) -> [usize; 3] {
        [9, 16, self.stack.size.map_or(9, Shape::cells)]
    }

    pub fn push(&mut self, number: u64, line: Line, out: &mut Vec<Piece>) {
        let last = std::mem::take(&mut self.last);
        let (label, body) = match line {
            Line::Cells(cells) => return self.push_cells(number, cells, last, out),
            Line::Nothing => return self.last = last,
            Line::Comment(Role::Titled) => {
                let is_above = self.stack.rows.is_empty();
                self.label.role =
                    self.label.role.max(if is_above { Role::Titled } else { Role::None });
                return self.last = last;
            }
            Line::Comment(role) => {
                return self.announce(Label { role, ..Label::default() }, None, out);
            }
            Line::Heading(label) => {
                let lacking = ErrorCode::NoBoard.error("there is no board under this label");
                let is_owed =
                    matches!(label.role, Role::Start | Role::Goal) || label.size.is_some();
                let unused =
                    is_owed.then(|| Piece { line: number, label, body: Body::Other(Err(lacking)) });
                return self.announce(label, unused, out);
            }
            Line::Empty => {
                self.label.role =
                    Some(self.label.role).filter(|&role| role > Role::Titled).unwrap_or_default();
                return self.cut(out);
            }
            Line::Border { bottom } => {
                // A box with no rules between its rows ends at the first that comes.
                let closes_box =
                    self.stack.boxed && matches!(last, Last::Row { is_second: true, .. });
                if bottom || closes_box || last == Last::Border {
                    self.cut(out);
                }
                return self.last = Last::Border;
            }
            Line::Moves(label, moves) => (label, Body::Other(Ok(Content::Scramble(moves)))),
            Line::NamedGoal(goal) => {
                (Label { role: Role::Goal, ..Label::default() }, Body::NamedGoal(goal))
            }
            Line::Request(json) => (Label::default(), Body::Other(Ok(Content::Request(json)))),
            Line::Mistake(error) => (Label::default(), Body::Other(Err(error))),
        };
        self.cut(out);
        out.push(Piece { line: number, label: label.after(self.take_label()), body });
    }

    /// Passes on what is whole as far as anyone can tell, and returns whether that was all.
    pub fn pause(&mut self, out: &mut Vec<Piece>) -> bool {
        if self.stack.is_even() {
            self.cut(out);
        }
        self.stack.rows.is_empty() && self.lists == 0
    }

    pub fn finish(&mut self, out: &mut Vec<Piece>) {
        self.cut(out);
        self.give_up_lists(0, out);
        out.extend(self.unused.take());
    }

    /// Drops the rows that have not been cut.
    pub fn forget(&mut self) {
        self.stack.rows.clear();
    }

    fn push_cells(&mut self, line: u64, cells: Cells, last: Last, out: &mut Vec<Piece>) {
        let has_brackets = cells.text.contains(OPENING);
        let tokens = tokens(line, &cells.text, &self.packed_lengths());
        if !has_brackets
            && cells.text.contains(|letter: char| letter.is_ascii_digit())
            && self.lists > 0
        {
            self.give_up_lists(line, out);
        }
        let mut blocks = brackets::blocks(tokens, &mut self.lists, self.stack.size);
        if let Some(last) = blocks.last_mut().filter(|_| ends_with_slash(&cells.text)) {
            last.fault = Some(never_closed());
        }
        // Rows may each have a label, as in `row 1: 1 2 3`.
        let labels_a_row = |label: &Label| {
            label.role == Role::Named && matches!(last, Last::Row { is_labelled: true, .. })
        };
        let is_short = |block: &Block| {
            matches!(block.frame, Frame::Plain(_)) && !self.is_whole(&block.rows[0], None)
        };
        if let Some(label) =
            cells.label.filter(|label| !(labels_a_row(label) && blocks.iter().all(is_short)))
        {
            self.announce(label, None, out);
        }
        let is_bare = !has_brackets && cells.label.is_none();
        let is_separated = is_bare && cells.text.trim().contains([',', ';', '\t']);
        for mut block in blocks {
            if block.fault.is_some() || block.frame != Frame::Plain(None) {
                self.cut(out);
            } else if let Some(row) = self.stack_row(block.rows.remove(0), &cells, out) {
                match row.lone_number().filter(|_| is_bare && !cells.boxed) {
                    Some(number) => {
                        return out.push(Piece {
                            line,
                            label: Label::default(),
                            body: Body::Number(number),
                        });
                    }
                    None => {
                        block = Block { rows: vec![row], frame: Frame::Flat(None), fault: None }
                    }
                }
            } else {
                let is_second = matches!(last, Last::Row { .. });
                return self.last = Last::Row { is_labelled: cells.label.is_some(), is_second };
            }
            let label = self.take_label();
            if let Frame::Flat(size) = &mut block.frame {
                *size = label.size.or(self.stack.flat_size(block.rows[0].len()));
            }
            out.push(Piece { line, label, body: Body::Block(block, is_separated) });
        }
    }

    /// Adds a row to the stack, or else cuts the stack and gives the row back.
    fn stack_row(&mut self, row: Row, cells: &Cells, out: &mut Vec<Piece>) -> Option<Row> {
        let (stack, is_number) = (&self.stack, row.lone_number().is_some());
        // In a grid that is two wide, a lone number may be a row with an empty cell or a lost one.
        let is_in_narrow_grid =
            || stack.rows.last().is_some_and(|last| last.len() == 2) && !stack.is_even();
        let stands_alone = (row.is_stray()
            || is_number && stack.rows.is_empty() && row.empty_after > 1)
            && !(row.len() == 1 && row.words == 0 && (cells.boxed || is_in_narrow_grid()));
        // A boxed row that is far too wide for a grid is not kept to wait for more rows.
        let may_be_whole = !cells.boxed
            || row.len() > 2 * Shape::MAX_SIDE
            || row.has_every_tile()
                && !TileSet::of(&stack.rows).is_apart_from(std::slice::from_ref(&row));
        let given = stack.given.or(self.label.size);
        if stands_alone || cells.boxed != stack.boxed || may_be_whole && self.is_whole(&row, given)
        {
            // That may leave rows and columns over, by which a long row is not whole after all.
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
            let cuts = self.stack.cut_most();
            self.pass_on(cuts, out);
        }
        None
    }

    /// Whether a row that nothing frames is a whole board, or an attempt at one.
    fn is_whole(&self, row: &Row, given: Option<Shape>) -> bool {
        let stated = self
            .stack
            .stated
            .filter(|stated| [stated.width(), stated.cells()].contains(&row.len()));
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

    fn announce(&mut self, label: Label, unused: Option<Piece>, out: &mut Vec<Piece>) {
        self.cut(out);
        self.label = label.after(self.label);
        self.unused = unused.or(self.unused.take());
    }

    fn take_label(&mut self) -> Label {
        self.unused = None;
        std::mem::take(&mut self.label)
    }

    fn give_up_lists(&mut self, line: u64, out: &mut Vec<Piece>) {
        if std::mem::take(&mut self.lists) > 0 {
            self.cut(out);
            out.push(Piece { line, label: Label::default(), body: Body::Unclosed });
        }
    }

    fn cut(&mut self, out: &mut Vec<Piece>) {
        let cuts = self.stack.cut();
        self.stack.given = None;
        self.pass_on(cuts, out);
    }

    fn pass_on(&mut self, cuts: Vec<Cut>, out: &mut Vec<Piece>) {
        for cut in cuts {
            let label = std::mem::take(&mut self.stack_label);
            let piece = |block: Block| Piece {
                line: block.rows[0].line,
                label,
                body: Body::Block(block, false),
            };
            match cut {
                Cut::Block(block) => out.push(piece(block)),
                Cut::Size(size, block) => {
                    (self.label, self.stack.stated) =
                        (Label { size: Some(size), ..label }, Some(size));
                    self.unused = Some(piece(block));
                }
            }
        }
    }
}
