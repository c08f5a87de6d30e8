//! Moves, named for the direction in which the blank goes.

/// One step of the blank. The order is that of the letters: D, L, R, U.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Move {
    /// The blank goes down, and a tile up.
    Down,
    /// The blank goes left, and a tile right.
    Left,
    /// The blank goes right, and a tile left.
    Right,
    /// The blank goes up, and a tile down.
    Up,
}

impl Move {
    /// All four moves, in alphabetical order.
    pub const ALL: [Move; 4] = [Move::Down, Move::Left, Move::Right, Move::Up];

    /// The move whose index in [`Move::ALL`] is the low two bits of `bits`.
    #[inline]
    pub(crate) fn from_bits(bits: usize) -> Move {
        match bits & 3 {
            0 => Move::Down,
            1 => Move::Left,
            2 => Move::Right,
            _ => Move::Up,
        }
    }

    /// The move that undoes this one.
    #[inline]
    pub fn opposite(self) -> Move {
        Move::from_bits(3 - self as usize)
    }

    /// The sequence that undoes `moves`: their opposites, in reverse order.
    pub(crate) fn undoing(moves: &[Move]) -> Vec<Move> {
        moves.iter().rev().map(|step| step.opposite()).collect()
    }

    /// Whether this is `Down` or `Up`.
    #[inline]
    pub fn is_vertical(self) -> bool {
        (self as u8 + 1) & 2 == 0
    }

    /// The move's letter: `D`, `L`, `R` or `U`.
    pub fn letter(self) -> char {
        ['D', 'L', 'R', 'U'][self as usize]
    }
}

/// A set of moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MoveSet(pub(crate) u8);

impl MoveSet {
    /// All four moves.
    pub const ALL: MoveSet = MoveSet(15);

    /// Whether the set holds `step`.
    #[inline]
    pub fn contains(self, step: Move) -> bool {
        self.0 >> step as u8 & 1 == 1
    }

    /// A copy of the set with `step` removed.
    pub fn without(self, step: Move) -> MoveSet {
        MoveSet(self.0 & !(1 << step as u8))
    }

    /// The moves in alphabetical order.
    pub fn iter(self) -> impl Iterator<Item = Move> {
        super::ones(self.0).map(Move::from_bits)
    }
}

impl FromIterator<Move> for MoveSet {
    fn from_iter<I: IntoIterator<Item = Move>>(moves: I) -> MoveSet {
        MoveSet(moves.into_iter().fold(0, |set, step| set | 1 << step as u8))
    }
}
