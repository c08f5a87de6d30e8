//! The ways to write moves.

use super::{
    ErrorCode, InputError,
    moves::{self, WrittenMove},
};
use crate::{
    named::named_enum,
    puzzle::{Grid, Metric, Move, Puzzle, Slide},
    remedy::Remedy,
};

named_enum! {
    /// What a written move refers to: the blank's direction, a tile's direction or a tile.
    #[derive(Default)]
    pub enum Notation {
        /// Letters for the direction of the blank
        #[default]
        Blank = "blank",
        /// Letters for the direction of the tile
        Tile = "tile",
        /// The numbers of the tiles moved
        Numbers = "numbers",
    }
}

/// The options that decide how moves are written and read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spelling {
    /// Whether a written move is the blank's direction, a tile's direction or a tile's number.
    pub notation: Notation,
    /// In the multi-tile metric, letters have counts and a number is the farthest tile that slides.
    pub metric: Metric,
    /// Whether letters have counts in the single-tile metric too, as in `R3U2`.
    pub compact: bool,
}

impl Notation {
    /// Writes legal `moves` that start from `board`, in the single-tile metric and without counts.
    pub fn write(self, board: impl Into<Grid>, moves: &[Move]) -> String {
        Spelling::from(self).write(board, moves)
    }

    /// Reads moves that start from `board`, and checks that each is legal.
    pub fn read(self, board: impl Into<Grid>, text: &str) -> Result<Vec<Move>, InputError> {
        Spelling::from(self).read(board, text)
    }

    /// A short explanation of this notation, for captions.
    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Notation::Blank => "letters move the blank",
            Notation::Tile => "letters move a tile",
            Notation::Numbers => "numbers are the tiles moved",
        }
    }

    /// Converts between the blank's direction and the written one. Tile notation reverses it.
    fn convert(self, step: Move) -> Move {
        if self == Notation::Tile { step.opposite() } else { step }
    }
}

impl From<Notation> for Spelling {
    fn from(notation: Notation) -> Spelling {
        Spelling { notation, ..Spelling::default() }
    }
}

impl Spelling {
    /// Writes legal moves that start from `board`.
    pub fn write(self, board: impl Into<Grid>, moves: &[Move]) -> String {
        let (mut text, mut digits) = (String::with_capacity(moves.len()), itoa::Buffer::new());
        if self.notation == Notation::Numbers {
            let mut grid = board.into();
            let mut farthest = |slide: Slide| slide.moves().try_fold(0, |_, step| grid.slide(step));
            for tile in self.metric.slides(moves).map_while(&mut farthest) {
                text.extend([digits.format(tile), ","]);
            }
            text.pop();
            return text;
        }
        let counting = if self.compact { Metric::Multi } else { self.metric };
        for Slide { direction, tiles } in counting.slides(moves) {
            text.push(self.notation.convert(direction).letter());
            text.extend((tiles > 1).then(|| digits.format(tiles)));
        }
        text
    }

    /// Writes `slide`, a single counted move that starts from `board`.
    pub fn write_slide(self, board: impl Into<Grid>, slide: Slide) -> String {
        self.write(board, &slide.moves().collect::<Vec<_>>())
    }

    /// Reads moves that start from `board`, and checks that each is legal.
    pub fn read(self, board: impl Into<Grid>, text: &str) -> Result<Vec<Move>, InputError> {
        let (mut grid, mut moves) = (board.into(), Vec::new());
        let limit = moves::move_limit(grid.shape());
        // A syntax error takes priority over an illegal move, so keep reading after an illegal one.
        let mut played = Ok(());
        moves::read(text, limit, self.notation == Notation::Numbers, |written| {
            if played.is_err() {
                return;
            }
            if let Err(why) = self.play(&mut grid, written, &mut moves) {
                let is_begun = matches!(written, WrittenMove::Direction(_));
                let number = self.metric.length(&moves) + usize::from(!is_begun);
                played = Err(ErrorCode::IllegalMove.error(format!("move {number} {why}")));
            } else if moves.len() > limit {
                played = Err(moves::too_many(limit));
            }
        })?;
        played.map(|()| moves)
    }

    /// Reads moves that are meant to solve `puzzle`. If they cannot be played, but would solve it
    /// in another notation, the error's remedy says so.
    pub fn read_towards(self, puzzle: &Puzzle, text: &str) -> Result<Vec<Move>, InputError> {
        self.read(puzzle.board(), text)
            .map_err(|error| error.with(self.solved_otherwise(puzzle, text)))
    }

    /// The grid that results from playing the moves in `text` on `goal`.
    pub fn scramble(self, goal: &Grid, text: &str) -> Result<Grid, InputError> {
        let moves = self.read(goal, text).map_err(|error| {
            let other = self.alternatives().find(|other| other.read(goal, text).is_ok());
            match error.to_string().starts_with("move ") {
                true => error.code().error(format!("the scramble's {error}")),
                false => error.about("the scramble"),
            }
            .with(other.map(|other| Remedy::ReadsIn(other.notation.name())))
        })?;
        Ok(goal.replay(&moves).expect("the moves that are read are legal"))
    }

    /// The advice to use another notation, if `text` solves `puzzle` in one.
    pub(crate) fn solved_otherwise(self, puzzle: &Puzzle, text: &str) -> Option<Remedy> {
        let solves = |other: &Spelling| {
            other.read(puzzle.board(), text).is_ok_and(|it| puzzle.is_solved_by(&it))
        };
        let other = self.alternatives().find(solves)?;
        Some(Remedy::SolvesIn(other.notation.name()))
    }

    fn alternatives(self) -> impl Iterator<Item = Spelling> {
        let all = Notation::ALL.into_iter().map(move |notation| Spelling { notation, ..self });
        all.filter(move |&other| other != self)
    }

    /// Plays `written` on `grid` and appends it to `moves`, or says why it is illegal.
    fn play(
        self,
        grid: &mut Grid,
        written: WrittenMove,
        moves: &mut Vec<Move>,
    ) -> Result<(), String> {
        match written {
            WrittenMove::Direction(direction) => {
                let step = self.notation.convert(direction);
                let why = match self.notation {
                    Notation::Tile => "has no tile to move that way",
                    _ => "would take the blank off the board",
                };
                moves.push(step);
                grid.slide(step).map(drop).ok_or_else(|| format!("({}) {why}", direction.letter()))
            }
            WrittenMove::Tile(tile) => {
                let reaches_it = |slide: &Slide| {
                    let way = grid.shape().step(slide.direction) * slide.tiles as isize;
                    grid.tile(grid.blank().wrapping_add_signed(way)) == tile as usize
                };
                let slide = self.metric.choices(grid.shape(), grid.blank()).find(reaches_it);
                let place = if self.metric == Metric::Multi { "in line with" } else { "next to" };
                let slide =
                    slide.ok_or_else(|| format!("(tile {tile}) is not {place} the blank"))?;
                moves.extend(slide.moves().inspect(|&step| _ = grid.slide(step)));
                Ok(())
            }
        }
    }
}
