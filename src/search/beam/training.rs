//! Training data for `build-tools/fit-weights`. This module is not part of the library's interface.

use std::sync::mpsc;

use rand::{Rng, RngExt};

pub use super::weights::{Terms, Weights};
use super::{
    aim::Aim,
    heading::{Coarse, Fine, HomeOffset},
    patterns::{CORNERS, NEAR, WEIGHT_NUMBERS, pair_index, square_index},
    ranking::{OffsetBoard, step_factors},
    region::Region,
    run::BeamRun,
    search::Beam,
    weights::Model,
};
use crate::{puzzle::Puzzle, runtime::Pool};

/// How many random boards of a level are compared with the board on the beam's best path.
const RIVALS: usize = 7;
/// The levels skipped at each end of a path, where the beam is not yet full or cannot go wrong.
const MARGIN: usize = 8;

/// The features of a board, from which its sort key in a beam is computed.
pub struct Features {
    /// The factor of each of the first five [`Terms`].
    pub terms: [f32; 5],
    /// The index in [`Weights::patterns`] of each local pattern on the board.
    pub patterns: Vec<u16>,
    /// The potential of the blank's cell, which is added to the sort key without a weight.
    pub potential: i32,
}

/// The number of local-pattern weights, which is the length of [`Weights::patterns`].
pub fn pattern_count() -> usize {
    WEIGHT_NUMBERS.1
}

/// The length of the solution that beams of `width` find for `puzzle`, or `None` on failure.
pub fn solution_length(weights: Weights, puzzle: Puzzle, width: usize) -> Option<usize> {
    let (sender, receiver) = mpsc::channel();
    let pool = Pool::new(1).ok()?;
    let client = pool.client();
    client.spawn(|context| async move {
        let mut run = BeamRun::new(&puzzle, Some((width, Model::new(weights))), &context);
        let _ = sender.send(run.solve().await);
    });
    Some(receiver.recv().ok()?.ok()?.len())
}

/// Runs one beam of `width` towards the goal. For a sample of its levels, passes `learn` the
/// features of the board on the best path, followed by those of random boards of that level.
pub fn compare(
    weights: Weights,
    puzzle: &Puzzle,
    width: usize,
    rng: &mut impl Rng,
    mut learn: impl FnMut(&[Features]),
) -> Option<()> {
    let (mut region, mut levels) = (Region::new(puzzle), Vec::new());
    let beam = Beam::new(&region, Aim::Whole, width, Model::new(weights)).ok()?;
    let mut potential = vec![0; region.shape.cells()];
    beam.watch(|guide, layer| {
        let places = [(); RIVALS].map(|()| rng.random::<u32>() as usize % layer.count.max(1));
        let rivals = places.map(|place| layer.get(place).1.0.to_vec());
        levels.push((rivals, std::mem::replace(&mut potential, guide.potential.costs.clone())));
    });
    let moves = beam.outcome().0;
    for (level, (&step, (rivals, potential))) in moves.iter().zip(levels).enumerate() {
        region.slide(step);
        if level >= MARGIN && level + MARGIN < moves.len() && rng.random() {
            let boards = [OffsetBoard::of(&region)].into_iter().chain(rivals);
            let features = boards.map(|it| features(&region, OffsetBoard(&it), &potential));
            learn(&Vec::from_iter(features));
        }
    }
    Some(())
}

/// Computes from scratch the features of `board`, which has the shape and the goal of `region`.
pub(super) fn features(region: &Region, board: OffsetBoard, potential: &[i32]) -> Features {
    let (width, height) = (region.shape.width() as i16, region.shape.height() as i16);
    let patterns = Vec::with_capacity(16 * region.shape.cells());
    let mut features = Features { terms: [0.0; 5], patterns, potential: 0 };
    // Each cell's headings, inside a border of two cells of wall.
    let mut headings = vec![(Fine::WALL, Coarse::WALL); ((width + 4) * (height + 4)) as usize];
    let place = |x: i16, y: i16| ((y + 2) * (width + 4) + x + 2) as usize;
    let cells = |from| (from..height).flat_map(move |y| (from..width).map(move |x| (x, y)));
    for (cell, (x, y)) in cells(0).enumerate() {
        if board.at(cell) == HomeOffset::BLANK {
            headings[place(x, y)] = (Fine::BLANK, Coarse::BLANK);
            features.potential = potential[cell];
            continue;
        }
        let (across, down) = board.at(cell).offset();
        headings[place(x, y)] = (Fine::new((across, down)), Coarse::new((across, down)));
        let [step, edge, far] = step_factors(region, ((y + down) * width + x + across) as usize);
        let (distance, axes) = (f32::from(across.abs() + down.abs()), (across != 0, down != 0));
        let square = f32::from(across * across + down * down);
        let axis = f32::from(axes.0) + f32::from(axes.1);
        let terms = [step * distance, edge * distance, far * distance, square, axis];
        features.terms.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    }
    let numbers = &WEIGHT_NUMBERS.0;
    for (x, y) in cells(0) {
        let own = headings[place(x, y)].0;
        for (near, (across, down)) in NEAR.into_iter().enumerate() {
            // Count a pair of two board cells only once, at the earlier cell.
            let other = headings[place(x + across, y + down)].0;
            if (down, across) > (0, 0) || other == Fine::WALL {
                features.patterns.push(numbers.pairs[pair_index(own, near, other)] - 1);
            }
        }
    }
    for (x, y) in cells(-1) {
        let corners = CORNERS.map(|(across, down)| headings[place(x + across, y + down)].1);
        features.patterns.push(numbers.squares[square_index(corners)] - 1);
    }
    features
}
