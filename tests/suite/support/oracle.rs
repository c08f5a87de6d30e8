//! Holding `solve`, `hint` and `check` to distances that are known.

use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use taquin::{Metric, Move, Options, Puzzle, Solver};

use super::reference::{moves_from, replay_grid, tiles_of};

/// Asks all three about a puzzle. The `distance` must be known up to three moves from its board.
#[track_caller]
pub fn agrees(
    solver: &Solver,
    puzzle: &Puzzle,
    metric: Metric,
    distance: impl Fn(&[u8]) -> usize,
    rng: &mut ChaCha8Rng,
) {
    let (board, options) = (puzzle.board(), Options { metric, ..Options::default() });
    let (start, width) = (tiles_of(&board), board.shape().width());
    let optimal = distance(&start);

    let solution = solver.solve(puzzle.clone(), options).unwrap();
    let length = solution.moves.chunk_by(|a, b| metric == Metric::Multi && a == b).count();
    assert_eq!((length, solution.lower_bound), (optimal, optimal), "{puzzle:?}");
    assert_eq!(distance(&tiles_of(&replay_grid(&board, &solution.moves))), 0, "{puzzle:?}");

    let nearer = moves_from(&start, width, metric).into_iter();
    let nearer = nearer.filter(|(_, next)| distance(next) < optimal).map(|(moves, _)| moves);
    let hint = solver.hint(puzzle.clone(), options).unwrap();
    let best: Vec<Vec<Move>> = hint.slides().map(|slide| slide.moves().collect()).collect();
    assert_eq!((hint.distance, best), (optimal, nearer.collect()), "{puzzle:?}");

    let (mut played, mut tiles, mut mistakes) = (Vec::new(), start, Vec::new());
    for number in 1..=3 {
        let mut choices = moves_from(&tiles, width, metric);
        choices.retain(|(moves, _)| metric == Metric::Single || moves.last() != played.last());
        let (moves, next) = choices.choose(rng).unwrap().clone();
        mistakes.extend((distance(&next) >= distance(&tiles)).then_some(number));
        played.extend(moves);
        tiles = next;
    }
    let review = solver.check(puzzle.clone(), &played, options).unwrap();
    let found: Vec<usize> = review.mistakes.iter().map(|mistake| mistake.number).collect();
    let expected = (optimal, distance(&tiles), mistakes);
    assert_eq!((review.optimal, review.remaining, found), expected, "{puzzle:?} {played:?}");
    for mistake in review.mistakes {
        let better: Vec<Move> = mistake.better.map_or(vec![], |step| vec![step; mistake.tiles]);
        let [before, after] = [&mistake.board, &replay_grid(&mistake.board, &better)]
            .map(|board| distance(&tiles_of(board)));
        assert_eq!(after, before.saturating_sub(1), "{puzzle:?} {played:?}");
    }
}
