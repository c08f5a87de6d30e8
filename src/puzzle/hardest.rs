//! The 17 boards that need 80 moves, the most that any 4x4 board needs.
//!
//! Found by Korf and Schultze, "Large-scale parallel breadth-first search" (2005). The longest
//! scrambles are derived from these boards. No search consults them.

use super::{Board, Shape, Symmetry};

/// The 80-move boards for the goal 1..15 then the blank, as one hex digit a cell in reading order.
const HARDEST: [u64; 17] = [
    0x0c9d_fbae_3725_4861,
    0x0cad_fbe9_3725_4861,
    0x0b9d_cfae_3762_4851,
    0x0f9d_bcae_3762_4851,
    0x0c9d_fbae_3762_4851,
    0x0ced_fb9a_3762_4851,
    0x0cad_fbe9_3762_4851,
    0x0cbd_fea9_3762_4851,
    0x0cad_fb9e_7362_4851,
    0x0c9d_fbea_3862_4751,
    0x0c9d_fbae_8362_4751,
    0x0ced_fb9a_8362_4751,
    0x0c9d_fbae_7862_4351,
    0x0cad_fbe9_7862_4351,
    0x0c9d_f8ae_b762_4351,
    0x0c9d_fbae_3756_4821,
    0x0c9d_fbae_7856_4321,
];

/// The boards that are 80 moves from `goal`, if that is a 4x4 board with its blank in a corner.
pub fn hardest_boards(goal: Board) -> Option<[Board; 17]> {
    let shape = Shape::FIFTEEN;
    let flip =
        (goal.shape() == shape).then(|| Symmetry::towards_origin(shape, goal.blank(), false));
    let flip = flip.filter(|flip| flip.cell(goal.blank()) == 0)?;
    Some(HARDEST.map(|digits| {
        // Unpacking from the lowest digit rotates a board 180°, so tile t belongs in cell 16 - t.
        let turned = Board::from_packed(shape, digits);
        let home = |cell| usize::from(16 - turned.tile(flip.cell(cell))) % 16;
        Board::from_fn(shape, |cell| goal.tile(flip.cell(home(cell))))
    }))
}
