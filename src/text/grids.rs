//! Stage 4: each block is read as a board, once the next has shown that it is whole.
//!
//! Two boards always share most of their tiles. So a block that shares next to none with the one
//! before is more of that board: the next row of a wide grid, or the rest of a line that was
//! wrapped. They are read as one, and the first part is never answered alone.

use super::{
    ErrorCode, InputError,
    blocks::{Body, Piece},
    brackets::{Block, Frame},
    error::never_closed,
    goals::Entry,
    label::{Label, Role},
    layout::{Layout, lone_number, usual_length},
    row::{Row, TileSet, looks_packed},
};
use crate::{puzzle::Shape, remedy::Remedy};

#[derive(Default)]
pub(super) struct Grids {
    layout: Layout,
    held: Option<Held>,
    /// A lone number above the held block, or above the next, and its line.
    number: Option<(u32, u64)>,
    /// A lone number at the top that is no side, and its line.
    pub count: Option<(u32, u64)>,
    /// How many entries have been passed on.
    pub passed: u64,
}

/// The latest block.
struct Held {
    line: u64,
    label: Label,
    block: Block,
    is_separated: bool,
    tiles: TileSet,
    /// Lone numbers that have come after it, and their lines.
    numbers_below: Vec<(u32, u64)>,
}

impl Grids {
    pub fn push(&mut self, Piece { line, label, body }: Piece, out: &mut Vec<Entry>) {
        match (&mut self.held, body) {
            (Some(held), Body::Block(block, _)) if held.goes_on_with(label, &block) => {
                held.add(block)
            }
            // It may be more of a wrapped board that lost its bracket.
            (Some(held), Body::Number(tile))
                if (tile as usize) < Shape::MAX_CELLS && !held.tiles.contains(tile) =>
            {
                held.tiles.insert(tile);
                match held.fault() {
                    None => held.numbers_below.push((tile, line)),
                    fault => held.block.fault = fault,
                }
            }
            (Some(held), Body::Unclosed) => held.block.fault = Some(never_closed()),
            (None, Body::Unclosed) => self.pass(Entry::new(line, label, Err(never_closed())), out),
            (_, body) => {
                self.mind_header(&body);
                self.release(out);
                let entry = match body {
                    Body::Block(block, is_separated) => {
                        let tiles = TileSet::of(&block.rows);
                        let numbers_below = Vec::new();
                        return self.held =
                            Some(Held { line, label, block, is_separated, tiles, numbers_below });
                    }
                    Body::Number(number) => return self.note_number((number, line), out),
                    Body::NamedGoal(goal) => Entry::named_goal(line, goal),
                    Body::Other(content) => Entry::new(line, label, content),
                    Body::Unclosed => unreachable!("it is matched above"),
                };
                self.settle_number(out);
                self.pass(entry, out);
            }
        }
    }

    /// Passes the held block on, unless the number above it says that it has rows to come.
    pub fn pause(&mut self, out: &mut Vec<Entry>) -> bool {
        let is_unfinished = self.held.as_ref().zip(self.number).is_some_and(|(held, (side, _))| {
            let (rows, side) = (&held.block.rows, side as usize);
            rows[0].len() == side
                && rows.len() < side
                && !(0..side as u32).all(|tile| held.tiles.contains(tile))
        });
        if !is_unfinished {
            self.release(out);
        }
        !is_unfinished
    }

    pub fn finish(&mut self, out: &mut Vec<Entry>) {
        self.release(out);
        if let Some((number, line)) = self.number.take() {
            self.pass(Entry::new(line, Label::default(), Err(lone_number(number))), out);
        }
    }

    /// A first line that counts up, with more below it, may be the columns' numbers.
    fn mind_header(&mut self, next: &Body) {
        let is_first = |held: &&mut Held| self.passed == 0 && held.label.role <= Role::Titled;
        let Some(held) = self.held.as_mut().filter(is_first) else { return };
        let ([header], Frame::Flat(size)) = (&held.block.rows[..], held.block.frame) else {
            return;
        };
        let cells = size.map_or(header.len().isqrt().pow(2), Shape::cells);
        let has_index = |row: &Row| row.len() == header.len() + 1 && row.starts_with_number;
        match next {
            _ if !header.counts_up() || header.len() != cells || held.label.size.is_some() => {}
            Body::Block(block, _) if has_index(&block.rows[0]) => self.held = None,
            _ if held.is_separated => {
                let message = format!(
                    "{},{},{},... could be a board or a header as pandas writes it",
                    header.tiles[0], header.tiles[1], header.tiles[2]
                );
                held.block.fault = Some(ErrorCode::Ambiguous.error(message).with(Remedy::Header));
            }
            _ => {}
        }
    }

    fn release(&mut self, out: &mut Vec<Entry>) {
        let Some(Held { line, mut label, block, numbers_below, .. }) = self.held.take() else {
            return;
        };
        // A goal is often not written like the boards.
        let layout =
            if label.role >= Role::MaybeGoal { &mut Layout::default() } else { &mut self.layout };
        let reading = layout.read(&block, label.size);
        match (&reading, self.number) {
            (Ok((cells, _)), Some((side, _)))
                if cells.shape().map(Shape::width) != Some(side as usize) =>
            {
                self.settle_number(out)
            }
            _ => self.number = None,
        }
        label.serial = reading.as_ref().ok().and_then(|&(_, serial)| serial).or(label.serial);
        let mut entry = Entry::of_cells(line, label, reading.map(|(cells, _)| cells));
        entry.spans_lines = block.rows.last().is_some_and(|last| last.line > line);
        entry.is_words = matches!(&block.rows[..], [row] if row.numbers < 4
            && row.first_word.as_deref().is_some_and(|word| !looks_packed(word)));
        self.pass(entry, out);
        numbers_below.into_iter().for_each(|number| self.note_number(number, out));
    }

    fn note_number(&mut self, number: (u32, u64), out: &mut Vec<Entry>) {
        self.settle_number(out);
        self.number = Some(number);
    }

    /// A lone number that is no side is the count of boards at the top, and a mistake elsewhere.
    fn settle_number(&mut self, out: &mut Vec<Entry>) {
        match self.number.take() {
            count if self.passed == 0 && self.count.is_none() => self.count = count,
            Some((number, line)) => {
                let mistake = Entry::new(line, Label::default(), Err(lone_number(number)));
                self.pass(Entry { is_words: true, ..mistake }, out);
            }
            None => {}
        }
    }

    fn pass(&mut self, entry: Entry, out: &mut Vec<Entry>) {
        self.passed += 1;
        out.push(entry);
    }
}

impl Held {
    fn goes_on_with(&self, label: Label, next: &Block) -> bool {
        let is_cells = |row: &Row| {
            row.words < row.numbers.max(1)
                && row.placed().all(|tile| tile as usize <= Shape::MAX_CELLS)
        };
        self.tiles.is_apart_from(&next.rows)
            && label.role <= Role::Titled
            && self.block.rows.iter().chain(&next.rows).all(is_cells)
            && (label.size.is_none() && self.fits(next)
                || self.fault().is_some()
                || is_unclosed(next))
    }

    /// Whether the two could be one good board.
    fn fits(&self, next: &Block) -> bool {
        let (rows, first) = (&self.block.rows, &next.rows[0]);
        let all = || rows.iter().chain(&next.rows);
        let cells: usize = all().map(Row::len).sum();
        let is_after_gap = matches!(&rows[..], [.., one, last]
            if one.line < last.line && first.line - last.line > last.line - one.line);
        // A row that counts up is likelier the top of the next grid than what this one lacks.
        let has_ended = is_after_gap
            || first.counts_up()
            || matches!(self.block.frame, Frame::Closed | Frame::Boxed);
        !has_ended
            && self.numbers_below.is_empty()
            && rows.len() + next.rows.len() <= Shape::MAX_SIDE
            && next.frame != Frame::Closed
            && (usual_length(rows).abs_diff(usual_length(&next.rows)) <= 1
                || all().flat_map(Row::placed).all(|tile| tile as usize <= cells))
    }

    /// Why it is no board as it stands.
    fn fault(&self) -> Option<InputError> {
        Layout::default().read(&self.block, self.label.size).err()
    }

    fn add(&mut self, mut next: Block) {
        self.tiles.extend(&next.rows);
        if !self.fits(&next) || is_unclosed(&next) {
            self.numbers_below.clear();
            return self.block.fault =
                is_unclosed(&next).then(never_closed).or_else(|| self.fault());
        }
        self.block.rows.append(&mut next.rows);
        self.block.fault = self.block.fault.take().or(next.fault);
        self.block.frame = match (self.block.frame, next.frame) {
            (_, Frame::Boxed) => Frame::Boxed,
            (Frame::Plain(size) | Frame::Flat(size), _) => Frame::Plain(size),
            _ => Frame::Plain(None),
        };
    }
}

fn is_unclosed(block: &Block) -> bool {
    block.fault.as_ref().is_some_and(|fault| fault.code() == ErrorCode::Unclosed)
        || block.rows.iter().any(|row| row.is_unclosed)
}
