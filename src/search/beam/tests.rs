use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::{
    aim::{Aim, Guide},
    layer::{BeamLayout, ShardLayer, shard_of},
    ranking::OffsetBoard,
    region::Region,
    training::{features, pattern_count},
    weights::{Model, Terms, Weights},
};
use crate::puzzle::{Goal, Grid, Move, Puzzle, Shape};

fn shape(text: &str) -> Shape {
    text.parse().unwrap()
}

#[test]
fn a_child_s_score_is_what_its_whole_board_adds_up_to() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for shape in ["2x2", "2x9", "9x3", "4x4", "7x6", "13x12"].map(shape) {
        // The `far` term is rounded per tile, so it is set to 0 to make the sums exact.
        let fitted = &Model::of(shape).weights;
        let weights = Weights { whole: Terms { far: 0, ..fitted.whole }, ..fitted.clone() };
        let goal = Goal::<Grid>::Last.grid(shape).unwrap().shuffled(&mut rng);
        let puzzle = Puzzle::on_grid(goal.shuffled(&mut rng), &Goal::Board(goal)).unwrap();
        let mut region = Region::new(&puzzle);
        let terms: [i32; 8] = bytemuck::cast(weights.whole);
        let flat = vec![0; shape.cells()];
        let score = |region: &Region| {
            let features = features(region, OffsetBoard(&OffsetBoard::of(region)), &flat);
            let patterns =
                features.patterns.iter().map(|&at| i32::from(weights.patterns[usize::from(at)]));
            patterns.chain((0..5).map(|at| features.terms[at] as i32 * terms[at])).sum::<i32>()
        };
        let guide = Guide::new(&region, Aim::Whole, Model::new(weights.clone()));
        let mut layer = ShardLayer::new(BeamLayout::new(shape, 16), 0).unwrap();
        for _ in 0..400 {
            layer.set_root(guide.root(&region), &OffsetBoard::of(&region), &guide);
            let children = layer.children(0);
            assert_eq!(children.len(), shape.moves(region.blank()).iter().count());
            for child in children {
                let mut after = region.clone();
                after.slide(Move::from_bits(child.step.into()));
                assert_eq!(child.score, score(&after) - score(&region), "{shape}");
            }
            let step = children.choose(&mut rng).unwrap().step;
            region.slide(Move::from_bits(step.into()));
        }
    }
}

#[test]
fn the_fitted_weights_fit_their_patterns_and_cannot_overflow() {
    for shape in ["2x9", "3x9", "9x9"].map(shape) {
        let patterns = &Model::of(shape).weights.patterns;
        assert_eq!(patterns.len(), pattern_count());
        // A move adds or subtracts the weights of 46 pairs and 12 squares, in 16-bit arithmetic.
        assert!(patterns.iter().all(|weight| weight.abs() <= i16::MAX / 58), "{shape}");
    }
}

#[test]
fn one_move_spreads_a_shard_s_children_over_all_outboxes() {
    let (mut rng, layout) = (ChaCha8Rng::seed_from_u64(2), BeamLayout::new(shape("6x6"), 1 << 18));
    let is_in_first = |&hash: &u32| shard_of(hash, layout.shards) == 0;
    let parents: Vec<u32> =
        (&mut rng).random_iter().filter(is_in_first).take(2 * layout.width).collect();
    for change in rng.random_iter().take(50) {
        let mut sizes = vec![0; layout.shards];
        parents
            .iter()
            .for_each(|hash| sizes[shard_of(hash.wrapping_add(change), layout.shards)] += 1);
        assert!(sizes.iter().all(|&size| size <= layout.outbox), "{change}: {sizes:?}");
    }
}
