//! What the unit tests of searches on stored tables share.

use std::sync::{Arc, mpsc::channel};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::{
    puzzle::{Goal, Grid, Shape, Symmetry},
    runtime::{Budget, Pool, TaskContext},
    store::{Store, TableCache},
};

/// Runs `test` as a task, with the tables that the other tests keep.
pub fn with_tables<F: Future<Output = ()> + Send + 'static>(
    test: impl FnOnce(Arc<TableCache>, TaskContext) -> F + Send + 'static,
) {
    let folder = std::env::current_exe().unwrap().ancestors().nth(3).unwrap().join("tmp/pdb");
    let cache = TableCache::new(Store::new(folder, 2, Budget::new(1 << 30), Arc::new(|_| {})));
    let (pool, (done, finished)) = (Pool::new(2).unwrap(), channel());
    let client = pool.client();
    client.spawn(|context| async move {
        test(cache, context).await;
        done.send(()).unwrap();
    });
    finished.recv().expect("the task has failed");
}

/// A random goal for `shape`, under each of the eight symmetries. They all use the same tables.
pub fn random_goals(shape: Shape) -> Vec<Grid> {
    let mut rng = ChaCha8Rng::seed_from_u64((shape.cells() + shape.width()) as u64);
    let goal = Goal::<Grid>::Last.grid(shape).unwrap().shuffled(&mut rng);
    let image = |symmetry: Symmetry| {
        let source = |cell| (0..).find(|&from| symmetry.cell(from) == cell).unwrap();
        Grid::from_fn(symmetry.shape(), |cell| goal.tile(source(cell)))
    };
    Symmetry::all(shape).map(image).collect()
}
