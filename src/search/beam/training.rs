//! What `build-tools/fit-weights` learns from. It is no part of the library's interface.

use std::sync::{Arc, OnceLock};

use rand::{Rng, RngExt};

pub use super::weights::{Terms, Weights};
use super::{
    aim::Aim,
    heading::{Coarse, Fine, Way},
    patterns::{CORNERS, NEAR, NUMBERS, pair_index, square_index},
    plan::BeamRun,
    ranking::{Ways, step_factors},
    region::Region,
    search::Beam,
    weights::Model,
};
use crate::{puzzle::Puzzle, runtime::Pool};

/// How many boards of a beam the one on its winning path is compared with.
const RIVALS: usize = 7;
/// So many levels at each end teach little: the beam is not full, or has nothing left to get wrong.
const MARGIN: usize = 8;

/// What a board's key is made of.
pub struct Features {
    /// What each of the first five [`Terms`] is multiplied by.
    pub terms: [f32; 5],
    /// The place among the weights of each of its patterns.
    pub patterns: Vec<u16>,
    /// The rest of the key.
    pub potential: i32,
}

/// A solver with weights that are being tried.
pub struct Trainer(Arc<Model>);

impl Trainer {
    /// How many weights there are for patterns.
    pub fn patterns() -> usize {
        NUMBERS.1
    }

    /// One with these weights.
    pub fn new(weights: Weights) -> Trainer {
        Trainer(Model::new(weights))
    }

    /// The length of its solution of a puzzle, by beams of one width.
    pub fn length(&self, puzzle: &Puzzle, width: usize) -> Option<usize> {
        let (pool, length) = (Pool::new(0).ok()?, Arc::new(OnceLock::new()));
        let (puzzle, beams, result) = (puzzle.clone(), (width, self.0.clone()), length.clone());
        let client = pool.client();
        let task = client.spawn(|context| async move {
            let moves = BeamRun::new(&puzzle, Some(beams), &context).carry_out().await;
            let _ = result.set(moves.ok().map(|moves| moves.len()));
        });
        task.drive(|| length.get().is_some(), None);
        *length.get()?
    }

    /// Runs one narrow beam towards the goal. For some of its levels, gives `learn` the board that
    /// led furthest, and then some rivals.
    pub fn compare(
        &self,
        puzzle: &Puzzle,
        width: usize,
        rng: &mut impl Rng,
        mut learn: impl FnMut(&[Features]),
    ) -> Option<()> {
        let (mut region, mut levels) = (Region::new(puzzle), Vec::new());
        let beam = Beam::new(&region, Aim::Whole, width, self.0.clone()).ok()?;
        let mut potential = vec![0; region.shape.cells()];
        beam.watch(|guide, board| {
            let rivals = [(); RIVALS].map(|()| board(rng.random::<u32>() as usize));
            levels.push((rivals, std::mem::replace(&mut potential, guide.potential.costs.clone())));
        });
        let (moves, lister) = (beam.outcome().0, Lister::new(&region));
        for (level, (&step, (rivals, potential))) in moves.iter().zip(levels).enumerate() {
            region.slide(step);
            if level >= MARGIN && level + MARGIN < moves.len() && rng.random() {
                let boards = [Ways::of(&region)].into_iter().chain(rivals);
                learn(&Vec::from_iter(boards.map(|ways| lister.features(Ways(&ways), &potential))));
            }
        }
        Some(())
    }
}

/// Lists the terms of a key from nothing, for boards of one shape and goal.
pub(super) struct Lister {
    width: i16,
    factors: Vec<[f32; 3]>,
}

impl Lister {
    pub fn new(region: &Region) -> Lister {
        let factors = (0..region.shape.cells()).map(|home| step_factors(region, home)).collect();
        Lister { width: region.shape.width() as i16, factors }
    }

    pub fn features(&self, ways: Ways, potential: &[i32]) -> Features {
        let (width, height) = (self.width, self.factors.len() as i16 / self.width);
        let patterns = Vec::with_capacity(16 * self.factors.len());
        let mut features = Features { terms: [0.0; 5], patterns, potential: 0 };
        // The headings, with two cells of wall all round.
        let mut headings = vec![(Fine::WALL, Coarse::WALL); ((width + 4) * (height + 4)) as usize];
        let place = |x: i16, y: i16| ((y + 2) * (width + 4) + x + 2) as usize;
        let cells = |from| (from..height).flat_map(move |y| (from..width).map(move |x| (x, y)));
        for (cell, (x, y)) in cells(0).enumerate() {
            if ways.at(cell) == Way::BLANK {
                headings[place(x, y)] = (Fine::BLANK, Coarse::BLANK);
                features.potential = potential[cell];
                continue;
            }
            let (across, down) = ways.at(cell).offset();
            headings[place(x, y)] = (Fine::new((across, down)), Coarse::new((across, down)));
            let [step, edge, far] = self.factors[((y + down) * width + x + across) as usize];
            let (distance, axes) = (f32::from(across.abs() + down.abs()), (across != 0, down != 0));
            let square = f32::from(across * across + down * down);
            let axis = f32::from(axes.0) + f32::from(axes.1);
            let terms = [step * distance, edge * distance, far * distance, square, axis];
            features.terms.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
        let numbers = &NUMBERS.0;
        for (x, y) in cells(0) {
            let own = headings[place(x, y)].0;
            for (near, (across, down)) in NEAR.into_iter().enumerate() {
                // A pair on the board is counted at its first cell.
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
}
