//! Stage 4: parses each block as a board, once the next block has shown that it is complete.
//!
//! Two boards always share most of their tiles. So a block that shares almost none with the
//! previous block continues it, as the next row of a wide grid or the rest of a wrapped line. The
//! two are parsed together, and the first part is never answered alone.

use super::{
    ErrorCode, InputError,
    brackets::{Frame, RowBlock},
    error::never_closed,
    goals::{GoalMatcher, RoleItem},
    label::Role,
    layout::{LineFormat, lone_number, median_length},
    row::{CellRow, TileSet, are_one_open_goal, looks_packed},
};
use crate::{puzzle::Shape, remedy::Remedy};

/// A block of rows, or any other unit of input.
pub(super) enum Section {
    Block(RowBlock),
    /// A number alone on a line, and that line's number.
    Number(u32, u64),
    /// Signals, on this line, that the bracketed list around the previous block was never closed.
    Unclosed(u64),
    /// A scramble, a named goal, a request or an error.
    Item(RoleItem),
}

#[derive(Default)]
pub(super) struct GridParser {
    format: LineFormat,
    held: Option<HeldBlock>,
    /// The value and line of a lone number that may be the width of the held or the next block.
    number: Option<(u32, u64)>,
    /// The value and line of a lone number at the top that is not a width, and so counts boards.
    pub count: Option<(u32, u64)>,
    pub goals: GoalMatcher,
}

/// The latest block, held back because the next block may continue it.
struct HeldBlock {
    block: RowBlock,
    tiles: TileSet,
    /// The value and line of each lone number that has followed the block.
    below: Vec<(u32, u64)>,
}

impl GridParser {
    pub fn push(&mut self, section: Section) {
        match (&mut self.held, section) {
            (Some(held), Section::Block(block)) if held.continues_with(&block) => held.add(block),
            (_, Section::Block(block)) => {
                self.check_for_header(Some(&block));
                self.release();
                let tiles = TileSet::of(&block.rows);
                self.held = Some(HeldBlock { block, tiles, below: Vec::new() });
            }
            // A new tile alone on a line may continue a wrapped board that lost its bracket.
            (Some(held), Section::Number(tile, line))
                if (tile as usize) < Shape::MAX_CELLS && !held.tiles.contains(tile) =>
            {
                held.tiles.insert(tile);
                match held.fault() {
                    None => held.below.push((tile, line)),
                    fault => held.block.fault = fault,
                }
            }
            (_, Section::Number(number, line)) => {
                self.check_for_header(None);
                self.release();
                self.note_number((number, line));
            }
            (Some(held), Section::Unclosed(_)) => held.block.fault = Some(never_closed()),
            (None, Section::Unclosed(line)) => {
                self.goals.push(RoleItem::error(line, never_closed()))
            }
            (_, Section::Item(entry)) => {
                self.check_for_header(None);
                self.release();
                self.settle_number();
                self.goals.push(entry);
            }
        }
    }

    /// Emits the held block and pauses the next stage, unless the number above implies more rows.
    pub fn pause(&mut self) {
        let is_unfinished = self.held.as_ref().zip(self.number).is_some_and(|(held, (side, _))| {
            let (rows, side) = (&held.block.rows, side as usize);
            rows[0].len() == side
                && rows.len() < side
                && !(0..side as u32).all(|tile| held.tiles.contains(tile))
        });
        if !is_unfinished {
            self.release();
            self.goals.pause();
        }
    }

    pub fn finish(&mut self) {
        self.release();
        if let Some((number, line)) = self.number.take() {
            self.goals.push(RoleItem::error(line, lone_number(number)));
        }
    }

    /// Drops or flags a first line such as `0,1,2,...`, if `next` suggests that it is a CSV header.
    fn check_for_header(&mut self, next: Option<&RowBlock>) {
        let Some(HeldBlock { block: held, .. }) = &mut self.held else { return };
        let is_first = self.goals.entries == 0 && held.label.role <= Role::Titled;
        let ([header], Frame::Flat(size)) = (&held.rows[..], held.frame) else {
            return;
        };
        let cells = size.map_or(header.len().isqrt().pow(2), Shape::cells);
        let has_index = |row: &CellRow| row.len() == header.len() + 1 && row.starts_with_number;
        match next {
            _ if !is_first || held.label.size.is_some() => {}
            _ if !header.counts_up() || header.len() != cells => {}
            Some(block) if has_index(&block.rows[0]) => self.held = None,
            _ if held.is_separated => {
                let message = format!(
                    "{},{},{},... could be a board or a header as pandas writes it",
                    header.tiles[0], header.tiles[1], header.tiles[2]
                );
                held.fault = Some(ErrorCode::Ambiguous.error(message).with(Remedy::Header));
            }
            _ => {}
        }
    }

    fn release(&mut self) {
        let Some(HeldBlock { block, below, .. }) = self.held.take() else { return };
        let (line, mut label) = (block.rows[0].line, block.label);
        if label.role < Role::Start {
            label.role = block.rows.iter().map(|row| row.comment).fold(label.role, Role::max);
        }
        // A goal is often formatted unlike the boards, so it does not share their format.
        let format = if label.role >= Role::MaybeGoal {
            &mut LineFormat::default()
        } else {
            &mut self.format
        };
        let mut reading = format.read(&block);
        // Some courses put the number of tiles above a board, and then the blank's place in the goal.
        if let (Ok((cells, _)), Some((tiles, _)), Some((place, _))) =
            (&reading, self.count, self.number)
            && cells
                .shape()
                .is_some_and(|it| it.cells() == tiles as usize + 1 && it.width() != place as usize)
            && self.goals.entries == 0
        {
            let message = format!(
                "the {place} above the board may be the blank's place in the goal; leave out both numbers, and give the goal"
            );
            (reading, self.count) = (Err(ErrorCode::Ambiguous.error(message)), None);
        }
        match (&reading, self.number) {
            (Ok((cells, _)), Some((side, _)))
                if cells.shape().map(Shape::width) != Some(side as usize) =>
            {
                self.settle_number()
            }
            _ => self.number = None,
        }
        label.serial = reading.as_ref().ok().and_then(|&(_, serial)| serial).or(label.serial);
        let mut entry = RoleItem::of_cells(line, label, reading.map(|(cells, _)| cells));
        entry.spans_lines = block.rows.last().is_some_and(|last| last.line > line);
        entry.is_words = matches!(&block.rows[..], [row] if row.numbers < 4
            && row.first_word.as_deref().is_some_and(|word| !looks_packed(word)));
        self.goals.push(entry);
        below.into_iter().for_each(|number| self.note_number(number));
    }

    fn note_number(&mut self, number: (u32, u64)) {
        self.settle_number();
        self.number = Some(number);
    }

    /// Handles a lone number that is not a width: the board count at the top, an error elsewhere.
    fn settle_number(&mut self) {
        match self.number.take() {
            count if self.goals.entries == 0 && self.count.is_none() => self.count = count,
            Some((number, line)) => {
                let mistake = RoleItem::error(line, lone_number(number));
                self.goals.push(RoleItem { is_words: true, ..mistake });
            }
            None => {}
        }
    }
}

impl HeldBlock {
    fn continues_with(&self, next: &RowBlock) -> bool {
        let is_cells = |row: &CellRow| {
            row.words < row.numbers.max(1)
                && row.placed().all(|tile| tile as usize <= Shape::MAX_CELLS)
        };
        (self.tiles.is_mostly_disjoint(&next.rows)
            || are_one_open_goal(&self.block.rows, &next.rows))
            && next.label.role <= Role::Titled
            && self.block.rows.iter().chain(&next.rows).all(is_cells)
            && (next.label.size.is_none() && self.fits(next)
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
        LineFormat::default().read(&self.block).err()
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
