//! A table's header, and how to tell one from a title such as `Puzzle, week 3`.

use super::{
    ColumnRole, Columns,
    label::Role,
    moves::is_mostly_moves,
    read_grid,
    row::{distinct_digits, is_cell},
    tokens::BRACKETS,
};

/// How sure it is that a line is a header, from the least to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Evidence {
    /// The line is only a row of words, as in `question,answer`.
    Words,
    /// One name is the board's, as in `name,board`.
    Board,
    /// Another name is known too, as in `id,board`, so the line is no title.
    Clear,
    /// Every line below is a row, since as plain text it would lose what the header says.
    Binding,
}

pub(super) struct Header {
    pub delimiter: u8,
    pub names: Vec<String>,
    /// The role that each name has by itself.
    pub roles: Vec<Option<ColumnRole>>,
    /// The columns without which a row asks nothing: its board or scramble, or else its moves.
    main_columns: Vec<usize>,
    pub evidence: Evidence,
}

impl Header {
    /// The header with these `names`, unless they are mostly numbers or include a board. With
    /// `has_board`, the rows need give only moves.
    pub fn new(
        names: Vec<String>,
        delimiter: u8,
        columns: &Columns,
        has_board: bool,
    ) -> Option<Header> {
        let filled = || names.iter().filter(|name| !name.is_empty());
        let numbers =
            filled().filter(|it| distinct_digits(it) > 0 && !it.contains(char::is_alphabetic));
        let is_chosen = columns.are_among(&names);
        let are_words = filled().count() > (2 * numbers.count()).max(1);
        (is_chosen || are_words && !filled().any(|name| holds_board(name))).then_some(())?;
        let roles = Vec::from_iter(names.iter().map(|name| columns.role_of(name)));
        let is_main =
            |role: ColumnRole| role.gives_board() || has_board && role == ColumnRole::Moves;
        let main_columns =
            Vec::from_iter((0..roles.len()).filter(|&at| roles[at].is_some_and(is_main)));
        let evidence = match roles.iter().flatten().count() {
            _ if is_chosen => Evidence::Binding,
            _ if main_columns.is_empty() => Evidence::Words,
            1 if !has_board => Evidence::Board,
            _ => Evidence::Clear,
        };
        Some(Header { delimiter, names, roles, main_columns, evidence })
    }

    /// Whether the columns are a board and then its goal, with nothing else but an id.
    pub fn is_pair(&self) -> bool {
        let roles = self.roles.iter().filter(|&&role| role != Some(ColumnRole::Id));
        roles.eq(&[Some(ColumnRole::Board), Some(ColumnRole::Goal)])
    }

    /// Whether `cells` that start like a comment are a row whose id is such as `#7`.
    pub fn starts_with_id(&self, cells: &[String]) -> bool {
        cells.len() == self.names.len()
            && !self.main_columns.contains(&0)
            && !cells[0].contains(' ')
    }

    /// Whether `cells` have tiles or moves in a main column, and so are no header themselves.
    pub fn has_question(&self, cells: &[String]) -> bool {
        self.main_cells(cells).any(|cell| distinct_digits(cell) >= 3 || is_mostly_moves(cell))
    }

    /// Whether `cells` are a labelled line such as `Goal: first` or `goal,012345678`, and no row.
    pub fn is_labelled_line(&self, cells: &[String]) -> bool {
        let label = || Role::of_heading(cells[0].split(':').next()?);
        (cells.len() == 1 || cells.len() == 2 && self.main_columns == [1])
            && cells[0].starts_with(char::is_alphabetic)
            && label().is_some_and(|role| role >= Role::Start)
    }

    /// Whether `cells` can be the first row under this header. A row with a tile in each cell cannot.
    pub fn fits(&self, cells: &[String]) -> bool {
        let is_tile = |cell: &str| is_cell(cell.trim_matches(BRACKETS));
        let tiles = cells.iter().filter(|cell| is_tile(cell)).count();
        let is_spread = match cells.iter().skip(self.names.len()).any(|cell| !cell.is_empty()) {
            true => {
                2 * tiles > cells.iter().filter(|cell| !cell.is_empty()).count()
                    && !self.main_cells(cells).any(holds_board)
            }
            false => {
                self.main_cells(cells).any(is_tile) && (cells[0].is_empty() || is_tile(&cells[0]))
            }
        };
        let boards = || cells.iter().filter(|cell| holds_board(cell)).count();
        match self.evidence {
            // Under unknown names, a board and one other cell are a numbered board, or a solve.
            Evidence::Words if cells.len() == 2 && self.roles == [None; 2] => boards() == 2,
            Evidence::Words => cells.len() == self.names.len() && boards() > 0,
            Evidence::Board if cells.len() < self.names.len() => {
                cells.len() > 1 && self.main_cells(cells).any(holds_board)
            }
            Evidence::Board | Evidence::Clear => cells.len() > 1 && !is_spread,
            Evidence::Binding => true,
        }
    }

    fn main_cells<'a>(&self, cells: &'a [String]) -> impl Iterator<Item = &'a str> {
        self.main_columns.iter().filter_map(|&at| Some(cells.get(at)?.as_str()))
    }
}

fn holds_board(cell: &str) -> bool {
    distinct_digits(cell) >= 3 && read_grid(cell, None).is_ok()
}
