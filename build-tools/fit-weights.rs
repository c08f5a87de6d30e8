//! Fits the weights by which beam search ranks boards, from seeded random boards alone, and prints
//! them as `src/search/beam/weights.json`. `make weights` runs this program.
//!
//! The pattern weights are fitted so that, at each level of a beam, the board that led to the goal
//! outranks random others: a softmax loss, minimized by Adam. The terms of the gathering and row
//! beams are then tuned on solution lengths, by trying random changes in both directions.

use std::{array::from_fn, thread};

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use taquin::{
    Goal, Grid, Puzzle, Shape,
    training::{Features, Terms, Weights, compare, pattern_count, solution_length},
};

/// The shapes from which training boards are drawn, and the number of training steps.
type Schedule = (&'static [&'static str], usize);

/// The schedules that fit the pattern weights, for a shorter side of two cells, three, and more.
const SMALL: [Schedule; 3] = [
    (&["2x8", "2x8", "2x10", "2x12", "2x16", "2x24", "2x40"], 900),
    (&["3x5", "3x6", "3x8", "3x10", "3x12", "3x18", "3x32"], 900),
    (&["5x5", "5x5", "5x5", "6x6", "6x6", "6x6", "7x7", "7x7", "7x7", "9x9", "4x6", "4x10"], 4000),
];
/// The schedule that tunes the terms of the gathering and row beams, which large boards need.
const LARGE: Schedule = (&["12x12", "16x16", "20x20", "26x26", "5x36"], 240);

/// The boards in each training step, each solved on its own thread.
const BATCH: usize = 8;
const SMALL_WIDTH: usize = 128;
const LARGE_WIDTH: usize = 64;
/// The softmax temperature: the gap in sort keys that makes a board e times likelier to be chosen.
const TEMPERATURE: f32 = 100.0;
/// The initial learning rate, which falls linearly to 0 by the last step.
const RATE: f32 = 4.0;

/// Rough initial [`Terms`] in the order of their fields, for the whole, gathering and row beams.
const WHOLE: [f32; 5] = [0.0, 60.0, 20.0, 35.0, -40.0];
const GATHER: [f32; 8] = [-40.0, 80.0, 50.0, 70.0, -10.0, 0.0, 0.0, 0.0];
const ROW: [f32; 8] = [-80.0, 80.0, 80.0, 60.0, -15.0, 160.0, 130.0, 60.0];
/// The size of the random trial change to each of the eight [`Terms`].
const TRIAL: [f32; 8] = [25.0, 15.0, 20.0, 8.0, 15.0, 15.0, 12.0, 12.0];

/// Rounds `values` to the first of the [`Terms`]. Any further terms are 0.
fn terms(values: &[f32]) -> Terms {
    bytemuck::cast::<[i32; 8], _>(from_fn(|at| values.get(at).map_or(0, |it| it.round() as i32)))
}

fn main() {
    let [two, three, wide] = SMALL.map(fit_patterns);
    let sets = [two, three, tune_terms(wide, LARGE)];
    let lines = sets.map(|it| serde_json::to_string(&it).expect("plain data can be written"));
    println!("[\n{}\n]", lines.join(",\n"));
}

/// A uniformly random board or the end of a random walk, most often with the usual goal.
fn puzzle(shapes: &[&str], rng: &mut ChaCha8Rng) -> Puzzle {
    let shape: Shape = shapes.choose(rng).and_then(|it| it.parse().ok()).expect("these are shapes");
    let usual = Goal::<Grid>::Last.grid(shape).expect("standard goals fit every shape");
    let goal = if rng.random_ratio(1, 8) { usual.shuffled(rng) } else { usual };
    let board = match rng.random_ratio(1, 4) {
        true => goal.wandered(shape.cells() << rng.random_range(1..7u32), rng),
        false => goal.shuffled(rng),
    };
    Puzzle::on_grid(board, &Goal::Board(goal)).expect("they have one shape")
}

/// Runs `work` on [`BATCH`] threads, each with its own generator seeded from `rng`.
fn batch<T: Send>(rng: &mut ChaCha8Rng, work: impl Fn(ChaCha8Rng) -> T + Sync) -> [T; BATCH] {
    thread::scope(|scope| {
        let (work, rngs): (_, [_; BATCH]) = (&work, from_fn(|_| ChaCha8Rng::from_rng(rng)));
        rngs.map(|rng| scope.spawn(move || work(rng))).map(|it| it.join().expect("no fit panics"))
    })
}

fn fit_patterns((shapes, steps): Schedule) -> Weights {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    // `values` holds the five fitted terms, followed by the pattern weights.
    let mut values = [&WHOLE[..], &vec![0.0; pattern_count()]].concat();
    let weights = |values: &[f32]| Weights {
        whole: terms(&values[..5]),
        gather: terms(&GATHER),
        row: terms(&ROW),
        patterns: values[5..].iter().map(|value| value.round() as i16).collect(),
    };
    let mut moments = vec![(0.0, 0.0); values.len()];
    for step in 0..steps {
        let gradients = batch(rng, |mut rng| {
            let (puzzle, mut gradient) = (puzzle(shapes, &mut rng), vec![0.0; values.len()]);
            let learn = |boards: &[Features]| add_gradient(boards, &values, &mut gradient);
            compare(weights(&values), &puzzle, SMALL_WIDTH, &mut rng, learn)
                .expect("there is memory");
            // Scale by board size, so that large boards do not outweigh small ones.
            let share = 50.0 / puzzle.shape().cells() as f32;
            gradient.into_iter().map(|slope| slope * share).collect::<Vec<_>>()
        });
        let rate = RATE * fraction_left(step, steps);
        let bias_correction = 1.0 - 0.99f32.powi(step as i32 + 1);
        for (at, (value, (mean, square))) in values.iter_mut().zip(&mut moments).enumerate() {
            let slope: f32 = gradients.iter().map(|gradient| gradient[at]).sum();
            (*mean, *square) = (0.8 * *mean + 0.2 * slope, 0.99 * *square + 0.01 * slope * slope);
            let rate = if at < 5 { rate / 4.0 } else { rate };
            *value -= rate * *mean / ((*square / bias_correction).sqrt() + 1.0);
        }
    }
    eprintln!("fitted the patterns on {}", shapes.join(" "));
    weights(&values)
}

/// Adds to `gradient` that of the softmax loss, with the first of `boards` as the right choice.
fn add_gradient(boards: &[Features], values: &[f32], gradient: &mut [f32]) {
    let key = |board: &Features| {
        let terms = board.terms.iter().zip(values).map(|(amount, value)| amount * value);
        let patterns = board.patterns.iter().map(|&at| values[5 + usize::from(at)]);
        (terms.chain(patterns).sum::<f32>() + board.potential as f32) / TEMPERATURE
    };
    let keys: Vec<f32> = boards.iter().map(key).collect();
    let least = keys.iter().copied().fold(f32::INFINITY, f32::min);
    let odds: Vec<f32> = keys.iter().map(|key| (least - key).exp()).collect();
    let total: f32 = odds.iter().sum();
    for (place, (board, odds)) in boards.iter().zip(odds).enumerate() {
        let miss = f32::from(place == 0) - odds / total;
        gradient.iter_mut().zip(board.terms).for_each(|(slope, amount)| *slope += miss * amount);
        board.patterns.iter().for_each(|&at| gradient[5 + usize::from(at)] += miss);
    }
}

fn tune_terms(weights: Weights, (shapes, steps): Schedule) -> Weights {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    let mut values = [GATHER, ROW];
    // A gathering beam has no use for the terms of the top row.
    let with = |[gather, row]: [[f32; 8]; 2]| Weights {
        gather: terms(&gather[..5]),
        row: terms(&row),
        ..weights.clone()
    };
    for step in 0..steps {
        let trials = batch(rng, |mut rng| {
            let change =
                [(); 2].map(|()| TRIAL.map(|size| if rng.random() { size } else { -size }));
            let puzzle = puzzle(shapes, &mut rng);
            let [more, less] = [1.0, -1.0].map(|sign| {
                let tried = from_fn(|aim| from_fn(|at| values[aim][at] + sign * change[aim][at]));
                solution_length(with(tried), puzzle.clone(), LARGE_WIDTH).expect("there is memory")
            });
            (change, (less as f32 / more as f32).ln().clamp(-0.05, 0.05))
        });
        for (change, gain) in trials {
            for (value, change) in values.as_flattened_mut().iter_mut().zip(change.as_flattened()) {
                *value += RATE * fraction_left(step, steps) * gain * change;
            }
        }
    }
    eprintln!("tuned the terms on {}", shapes.join(" "));
    with(values)
}

/// The fraction of `steps` that remains at `step`.
fn fraction_left(step: usize, steps: usize) -> f32 {
    1.0 - step as f32 / steps as f32
}
