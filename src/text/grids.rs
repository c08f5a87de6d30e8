//! Stage 4: parses each block as a board, once the next block has shown that it is complete.
//!
//! Two boards always share most of their tiles. So a block that shares almost none with the
//! previous block continues it, as the next row of a wide grid or the rest of a wrapped line. The
//! two are parsed together, and the first part is never answered alone.

use super::{
    ErrorCode, InputError,
    blocks::{Payload, Section},
    brackets::{Frame, RowBlock},
    error::never_closed,
    goals::RoleItem,
    label::{Label, Role},
    layout::{LineFormat, lone_number, median_length},
    row::{CellRow, TileSet, looks_packed},
};
use crate::{puzzle::Shape, remedy::Remedy};

#[derive(Default)]
pub(super) struct GridParser {
    format: LineFormat,
    held: Option<HeldBlock>,
    /// The value and line of a lone number that may be the width of the held or the next block.
    number: Option<(u32, u64)>,
    /// The value and line of a lone number at the top that is not a width, and so counts boards.
    pub count: Option<(u32, u64)>,
    /// The number of entries emitted so far.
    pub emitted: u64,
}

/// The latest block, held back because the next block may continue it.
struct HeldBlock {
    line: u64,
    label: Label,
    block: RowBlock,
    is_separated: bool,
    tiles: TileSet,
    /// The value and line of each lone number that has followed the block.
    below: Vec<(u32, u64)>,
}

impl GridParser {
    pub fn push(&mut self, Section { line, label, body }: Section, out: &mut Vec<RoleItem>) {
        match (&mut self.held, body) {
            (Some(held), Payload::Block(block, _)) if held.continues_with(label, &block) => {
                held.add(block)
            }
            // A new tile alone on a line may continue a wrapped board that lost its bracket.
            (Some(held), Payload::Number(tile))
                if (tile as usize) < Shape::MAX_CELLS && !held.tiles.contains(tile) =>
            {
                held.tiles.insert(tile);
                match held.fault() {
                    None => held.below.push((tile, line)),
                    fault => held.block.fault = fault,
                }
            }
            (Some(held), Payload::Unclosed) => held.block.fault = Some(never_closed()),
            (None, Payload::Unclosed) => {
                self.emit(RoleItem::new(line, label, Err(never_closed())), out)
            }
            (_, body) => {
                self.check_for_header(&body);
                self.release(out);
                let entry = match body {
                    Payload::Block(block, is_separated) => {
                        let tiles = TileSet::of(&block.rows);
                        let below = Vec::new();
                        let held = HeldBlock { line, label, block, is_separated, tiles, below };
                        return self.held = Some(held);
                    }
                    Payload::Number(number) => return self.note_number((number, line), out),
                    Payload::NamedGoal(goal) => RoleItem::named_goal(line, goal),
                    Payload::Other(content) => RoleItem::new(line, label, content),
                    Payload::Unclosed => unreachable!("it is matched above"),
                };
                self.settle_number(out);
                self.emit(entry, out);
            }
        }
    }

    /// Emits the held block and returns true, unless the number above it implies more rows.
    pub fn pause(&mut self, out: &mut Vec<RoleItem>) -> bool {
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

    pub fn finish(&mut self, out: &mut Vec<RoleItem>) {
        self.release(out);
        if let Some((number, line)) = self.number.take() {
            self.emit(RoleItem::new(line, Label::default(), Err(lone_number(number))), out);
        }
    }

    /// Drops or flags a first line such as `0,1,2,...`, if `next` suggests that it is a CSV header.
    fn check_for_header(&mut self, next: &Payload) {
        let is_first = |held: &&mut HeldBlock| self.emitted == 0 && held.label.role <= Role::Titled;
        let Some(held) = self.held.as_mut().filter(is_first) else { return };
        let ([header], Frame::Flat(size)) = (&held.block.rows[..], held.block.frame) else {
            return;
        };
        let cells = size.map_or(header.len().isqrt().pow(2), Shape::cells);
        let has_index = |row: &CellRow| row.len() == header.len() + 1 && row.starts_with_number;
        match next {
            _ if !header.counts_up() || header.len() != cells || held.label.size.is_some() => {}
            Payload::Block(block, _) if has_index(&block.rows[0]) => self.held = None,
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

    fn release(&mut self, out: &mut Vec<RoleItem>) {
        let Some(HeldBlock { line, mut label, block, below, .. }) = self.held.take() else {
            return;
        };
        // A goal is often formatted unlike the boards, so it does not share their format.
        let format = if label.role >= Role::MaybeGoal {
            &mut LineFormat::default()
        } else {
            &mut self.format
        };
        let reading = format.read(&block, label.size);
        match (&reading, self.number) {
            (Ok((cells, _)), Some((side, _)))
                if cells.shape().map(Shape::width) != Some(side as usize) =>
            {
                self.settle_number(out)
            }
            _ => self.number = None,
        }
        label.serial = reading.as_ref().ok().and_then(|&(_, serial)| serial).or(label.serial);
        let mut entry = RoleItem::of_cells(line, label, reading.map(|(cells, _)| cells));
        entry.spans_lines = block.rows.last().is_some_and(|last| last.line > line);
        entry.is_words = matches!(&block.rows[..], [row] if row.numbers < 4
            && row.first_word.as_deref().is_some_and(|word| !looks_packed(word)));
        self.emit(entry, out);
        below.into_iter().for_each(|number| self.note_number(number, out));
    }

    fn note_number(&mut self, number: (u32, u64), out: &mut Vec<RoleItem>) {
        self.settle_number(out);
        self.number = Some(number);
    }

    /// Handles a lone number that is not a width: the board count at the top, an error elsewhere.
    fn settle_number(&mut self, out: &mut Vec<RoleItem>) {
        match self.number.take() {
            count if self.emitted == 0 && self.count.is_none() => self.count = count,
            Some((number, line)) => {
                let mistake = RoleItem::new(line, Label::default(), Err(lone_number(number)));
                self.emit(RoleItem { is_words: true, ..mistake }, out);
            }
            None => {}
        }
    }

    fn emit(&mut self, entry: RoleItem, out: &mut Vec<RoleItem>) {
        self.emitted += 1;
        out.push(entry);
    }
}

impl HeldBlock {
    fn continues_with(&self, label: Label, next: &RowBlock) -> bool {
        let is_cells = |row: &CellRow| {
            row.words < row.numbers.max(1)
                && row.placed().all(|tile| tile as usize <= Shape::MAX_CELLS)
        };
        self.tiles.is_mostly_disjoint(&next.rows)
            && label.role <= Role::Titled
            && self.block.rows.iter().chain(&next.rows).all(is_cells)
            && (label.size.is_none() && self.fits(next)
                || self.fault().is_some()
                || is_unclosed(next))
    }

    /// Whether this block and `next` together could be one valid board.
    fn fits(&self, next: &RowBlock) -> bool {
        let (rows, first) = (&self.block.rows, &next.rows[0]);
        let all = || rows.iter().chain(&next.rows);
        let cells: usize = all().map(CellRow::len).sum();
        let is_after_gap = matches!(&rows[..], [.., one, last]
            if one.line < last.line && first.line - last.line > last.line - one.line);
        // A row such as `1 2 3` more likely starts the next grid than completes this one.
        let has_ended = is_after_gap
            || first.counts_up()
            || matches!(self.block.frame, Frame::Closed | Frame::Boxed);
        !has_ended
            && self.below.is_empty()
            && rows.len() + next.rows.len() <= Shape::MAX_SIDE
            && next.frame != Frame::Closed
            && (median_length(rows).abs_diff(median_length(&next.rows)) <= 1
                || all().flat_map(CellRow::placed).all(|tile| tile as usize <= cells))
    }

    /// The error from parsing this block as it stands, if any.
    fn fault(&self) -> Option<InputError> {
        LineFormat::default().read(&self.block, self.label.size).err()
    }

    fn add(&mut self, mut next: RowBlock) {
        self.tiles.extend(&next.rows);
        if !self.fits(&next) || is_unclosed(&next) {
            self.below.clear();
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

fn is_unclosed(block: &RowBlock) -> bool {
    block.fault.as_ref().is_some_and(|fault| fault.code() == ErrorCode::Unclosed)
        || block.rows.iter().any(|row| row.is_unclosed)
}
