//! Several stored sets in one budget.

use std::{fs, path::Path, sync::Arc, time::Duration};

use super::{AdditiveKind, Store, TableCache, TableFile, bytes_for_one_goal};
use crate::{
    pdb::{Partition, PatternLayout, StoredFiles},
    puzzle::Shape,
    runtime::{Budget, Pool, Purpose},
};

/// A small stored partition, whose manifest is taken from a first build in `folder`.
fn stored(name: &'static str, drawing: &'static str, folder: &Path) -> Partition {
    let stem = |letter| &*format!("4x4-{name}-{letter}#").leak();
    let files = StoredFiles { tables: ["a", "b", "c"].map(stem).to_vec().leak(), manifest: "" };
    let (shape, cut) = (Shape::FIFTEEN, PatternLayout::Drawn(drawing));
    let partition = Partition { name, shape, cut, automaton_depth: 6, files: Some(files) };
    let store = Store::new(folder.into(), 2, Budget::new(1 << 30), Arc::new(|_| {}));
    let all: Vec<TableFile> = TableFile::of(partition, partition.every_pattern()).collect();
    store.build(&all).unwrap();
    let lines: Vec<_> =
        all.iter().map(|&file| file.manifest_line(&store.inspect(file).unwrap())).collect();
    all.iter().for_each(|&file| fs::remove_file(store.path(file)).unwrap());
    Partition {
        files: Some(StoredFiles { manifest: lines.join("\n").leak(), ..files }),
        ..partition
    }
}

#[test]
fn sets_are_built_on_first_need_and_unloaded_only_when_idle() {
    let folder = tempfile::tempdir().unwrap();
    let rows = stored("rows", "CCCC CCBB BBBA AAAA", folder.path());
    let columns = stored("columns", "CCBA CCBA CBBA CBAA", folder.path());
    let budget = Budget::new(1 << 30);
    let cache =
        TableCache::new(Store::new(folder.path().into(), 2, budget.clone(), Arc::new(|_| {})));
    let pool = Pool::new(1).unwrap();
    let ask = |partition: Partition| {
        let (cache, client, (send, receive)) =
            (cache.clone(), pool.client(), std::sync::mpsc::channel());
        client.spawn(|context| async move {
            let _ = send.send(
                cache.get([AdditiveKind::new(partition, 0)].into_iter(), &context).await.unwrap(),
            );
        });
        (receive, client)
    };
    let loaded = || cache.loaded().into_iter().map(|set| set.name).collect::<Vec<_>>();
    let files = || {
        fs::read_dir(folder.path())
            .unwrap()
            .filter(|file| TableFile::is_name(&file.as_ref().unwrap().path(), "pdb"))
            .count()
    };

    assert_eq!((loaded(), files()), (vec![], 0));
    for (partition, expected) in [(rows, 4), (columns, 7)] {
        let asking = ask(partition);
        asking.0.recv().unwrap();
        assert_eq!(files(), expected, "only this goal's three tables, and the shape's automaton");
    }
    assert_eq!(loaded(), ["columns", "rows"]);

    // With room for one set, the idle set is unloaded, and the set in use stays until it is idle.
    let asking = ask(rows);
    let in_use = asking.0.recv().unwrap();
    let _rest =
        budget.lease(Purpose::Fixed, budget.limit() - bytes_for_one_goal(rows, 0) * 3 / 2).unwrap();
    assert_eq!(loaded(), ["rows"]);
    let waiting = ask(columns);
    assert!(waiting.0.recv_timeout(Duration::from_millis(50)).is_err());
    drop(in_use);
    waiting.0.recv().unwrap();
    assert_eq!(loaded(), ["columns"]);
}
