//! Tables: a header that names the columns, and below it one question a row.
//!
//! A title can look like a header. So a table begins only at a line that fits under its header, and
//! until then lines are plain text. So is a sheet with one tile in each cell, since no row of it fits.

use std::sync::Arc;

use super::{
    ColumnRole, Columns, ErrorCode, InputError, MAX_LINE_BYTES,
    cells::{CellSplitter, Cells, DELIMITERS},
    header::{Evidence, Header},
    lines::too_long,
    scan::{comment_start, has_request},
};
use crate::puzzle::Shape;

/// The name and the role of each column.
type Layout = Arc<[(String, Option<ColumnRole>)]>;

/// One row of a table, whose cells have yet to be parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub(crate) layout: Layout,
    pub(crate) cells: Vec<String>,
    /// The size that a title has given the table's scrambles.
    pub(crate) scramble_size: Option<Shape>,
}

/// What a line is to the table.
pub(super) enum TableLine {
    PlainText,
    /// A header, or a line of the table that has nothing to answer.
    Skipped,
    /// A header such as `start,goal`, which also pairs any plain boards below it.
    PairHeader,
    /// A table's first row, and the number of its header's line.
    FirstRow(Result<Row, InputError>, u64),
    Row(Result<Row, InputError>),
}

#[derive(Default)]
pub(super) struct TableReader {
    pub columns: Columns,
    pub needs_moves: bool,
    /// The board for rows that have only moves.
    pub board: Option<String>,
    /// Whether a table with no goals is plain text, because its boards are to be read in pairs.
    pub needs_goal: bool,
    header: Option<Header>,
    header_line: u64,
    /// Set at the table's first row. If the header is in error, the layout is empty.
    layout: Option<Layout>,
    splitter: CellSplitter,
}

impl TableReader {
    /// Reads the `line` with this `number`. `is_at_top` says that only titles have come before it.
    pub fn read(&mut self, number: u64, line: &str, is_at_top: bool) -> TableLine {
        let no_row = if self.layout.is_some() { TableLine::Skipped } else { TableLine::PlainText };
        let is_numbers = || line.bytes().all(|byte| byte < b'A');
        if self.header.is_none() && is_numbers() && self.columns.names().next().is_none()
            || has_request(line)
        {
            return TableLine::PlainText;
        } else if line.chars().all(|it| it.is_whitespace() || "-=+:|;,\"`".contains(it)) {
            return no_row;
        }
        let cells = self.header.as_ref().map(|it| self.splitter.split(line, it.delimiter));
        let row = self.header.as_ref().zip(cells.as_ref().and_then(|cells| cells.as_ref().ok()));
        let is_comment = line.trim_start().starts_with(['#', '/'])
            && comment_start(line.trim_start()) == Some(0)
            && !row.is_some_and(|(header, cells)| header.starts_with_id(cells));
        let is_labelled = row.is_some_and(|(header, cells)| header.is_labelled_line(cells));
        if !row.is_some_and(|(header, cells)| header.has_question(cells))
            && let Some(header) = self.as_header(line)
            && self.accepts(&header, is_at_top && !is_comment)
        {
            self.header_line = number;
            return self.begin(header, is_comment);
        } else if is_labelled {
            return TableLine::PlainText;
        }
        let (Some(header), Some(cells), false) = (&self.header, cells, is_comment) else {
            return no_row;
        };
        match &self.layout {
            Some(_) if self.has_bad_header() => TableLine::Skipped,
            Some(layout) => TableLine::Row(self.row(header, layout, cells)),
            None if cells
                .as_ref()
                .map_or(header.evidence >= Evidence::Board, |it| header.fits(it)) =>
            {
                let layout = self.lay_out(header);
                let row = layout.clone().and_then(|layout| self.row(header, &layout, cells));
                self.layout = Some(layout.unwrap_or_default());
                TableLine::FirstRow(row, self.header_line)
            }
            None => {
                self.header.take_if(|header| header.evidence == Evidence::Words);
                TableLine::PlainText
            }
        }
    }

    pub fn has_bad_header(&self) -> bool {
        self.layout.as_ref().is_some_and(|layout| layout.is_empty())
    }

    /// `line` as a header, with the delimiter that gives it the most known names, and then the most.
    fn as_header(&mut self, line: &str) -> Option<Header> {
        let is_chosen = self.columns.names().next().is_some();
        let may_have_names = line.len() <= MAX_LINE_BYTES && line.contains(char::is_alphabetic);
        let is_used = |mark: &u8| is_chosen || may_have_names && line.as_bytes().contains(mark);
        let headers = DELIMITERS.into_iter().rev().filter(is_used).filter_map(|mark| {
            let names = self.splitter.split(line, mark).ok()?;
            Header::new(names, mark, &self.columns, self.board.is_some())
        });
        let best = headers.max_by_key(|it| (it.roles.iter().flatten().count(), it.names.len()));
        best.filter(|it| !self.needs_goal || it.roles.contains(&Some(ColumnRole::Goal)))
    }

    /// Whether the `new` header takes the place of any so far. Mere words do so only if they
    /// `may_be_title`, since anywhere else they are more likely a bad row.
    fn accepts(&self, new: &Header, may_be_title: bool) -> bool {
        match &self.header {
            _ if new.evidence >= Evidence::Clear => true,
            Some(old) if self.layout.is_some() => new.names.iter().all(|it| old.names.contains(it)),
            Some(old) if old.evidence > new.evidence => false,
            _ => may_be_title || new.evidence > Evidence::Words,
        }
    }

    /// Puts `header` in force. One that `is_comment` does nothing until a row fits under it.
    fn begin(&mut self, mut header: Header, is_comment: bool) -> TableLine {
        let has_goal = header.roles.contains(&Some(ColumnRole::Goal)) && !is_comment;
        let is_pair = has_goal && header.evidence == Evidence::Clear && header.is_pair();
        if self.layout.take().is_some()
            || has_goal && header.evidence == Evidence::Clear && !is_pair
        {
            header.evidence = Evidence::Binding;
        }
        match self.header.insert(header).evidence {
            _ if is_pair => TableLine::PairHeader,
            Evidence::Words | Evidence::Board => TableLine::PlainText,
            Evidence::Clear | Evidence::Binding => TableLine::Skipped,
        }
    }

    /// Gives each column its role. If no column gives the board, the layout ends with one for it.
    fn lay_out(&self, header: &Header) -> Result<Layout, InputError> {
        let board = self.board.is_none().then_some(ColumnRole::Board);
        let needed = board.into_iter().chain(self.needs_moves.then_some(ColumnRole::Moves));
        let roles = self.columns.assign(&header.names, &Vec::from_iter(needed))?;
        let lacks_board = !roles.iter().flatten().any(|role| role.gives_board());
        let board = lacks_board.then(|| (String::new(), Some(ColumnRole::Board)));
        Ok(header.names.iter().cloned().zip(roles).chain(board).collect())
    }

    /// The row of `cells`, which must reach every column that has a role, and none beyond the header.
    fn row(&self, header: &Header, layout: &Layout, cells: Cells) -> Result<Row, InputError> {
        let (mut cells, width) = (cells?, header.names.len());
        let may_be_long = |role| matches!(role, Some(ColumnRole::Moves | ColumnRole::Scramble));
        let short_cells = cells.iter().zip(&header.roles).filter(|&(_, &role)| !may_be_long(role));
        if cells.iter().skip(width).any(|cell| !cell.is_empty())
            || layout[..width].iter().skip(cells.len()).any(|(_, role)| role.is_some())
        {
            let found = cells.len();
            let advice =
                if found > width { "; quote any cell that holds the separator" } else { "" };
            let message = format!("the header has {width} cells, and this row has {found}{advice}");
            return Err(ErrorCode::RaggedRows.error(message));
        } else if short_cells.map(|(cell, _)| cell.len()).sum::<usize>() > MAX_LINE_BYTES {
            return Err(too_long(MAX_LINE_BYTES));
        }
        cells.resize(width, String::new());
        cells.extend(self.board.clone().filter(|_| layout.len() > width));
        Ok(Row { layout: layout.clone(), cells, scramble_size: None })
    }
}
