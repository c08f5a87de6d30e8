//! The stored tables: whatever happens to them, the result is a good table or a clear error.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::{FileExt, PermissionsExt, symlink},
    path::PathBuf,
    time::{Duration, SystemTime},
};

use rustix::fs::{FlockOperation, fcntl_lock};
use taquin::{Config, Options, Solution, Solver, store::TableFile};
use tempfile::TempDir;

use crate::support::{program::*, *};

/// A folder that links to the good tables, except that it has its own copy of one.
pub struct Folder {
    pub root: TempDir,
    pub victim: PathBuf,
    pub good: Vec<u8>,
}

/// The 7-tile table that the usual goal needs.
pub fn seven() -> TableFile {
    files()[1]
}

impl Folder {
    pub fn new(victim: TableFile) -> Folder {
        let root = tempfile::tempdir().unwrap();
        for name in
            files().into_iter().filter(|&item| item.name() != victim.name()).map(TableFile::name)
        {
            symlink(tables().join(&name), root.path().join(name)).unwrap();
        }
        let good = fs::read(tables().join(victim.name())).unwrap();
        Folder { victim: root.path().join(victim.name()), root, good }
    }

    pub fn name(&self) -> &str {
        self.root.path().to_str().unwrap()
    }

    pub fn put(&self, bytes: &[u8]) {
        let new = self.root.path().join("new");
        fs::write(&new, bytes).and_then(|()| fs::rename(&new, &self.victim)).unwrap();
    }

    fn generator(&self, arguments: &[&str]) -> Ran {
        finish(command(TAQUIN_PDB, arguments).args(["--pdb-dir", self.name()]), "")
    }

    pub fn solve(&self, more: &[&str]) -> Ran {
        taquin(&[&["solve", ROSETTA, "--pdb-dir", self.name()], more].concat(), "")
    }

    #[track_caller]
    pub fn assert_good(&self) {
        assert!(fs::read(&self.victim).unwrap() == self.good);
        assert_eq!(fs::metadata(&self.victim).unwrap().permissions().mode() & 0o222, 0);
        assert!(!self.has_partial_file());
    }

    fn has_partial_file(&self) -> bool {
        self.root
            .path()
            .read_dir()
            .unwrap()
            .any(|file| file.unwrap().path().extension().is_some_and(|it| it == "partial"))
    }
}

#[test]
fn the_tables_match_the_manifest_and_need_no_second_build() {
    let run = |arguments: &[&str]| finish(&mut command(TAQUIN_PDB, arguments), "");
    let verified = run(&["verify", "7-8"]);
    assert_eq!((verified.status, verified.out.matches("good").count()), (0, 6), "{verified:?}");
    assert!(run(&["build"]).out.starts_with("Nothing to do"));
    run(&["build", "9-6"]).complains(2, "7-8");
    assert!(run(&["info", "7-8"]).out.contains("1425191040, deepest 38, mean 24.48"));
}

#[test]
fn a_faulty_file_is_named_and_rebuilt() {
    for item in [seven(), files()[5]] {
        let folder = Folder::new(item);
        let flipped = |at: usize| {
            let mut bytes = folder.good.clone();
            bytes[at] ^= 4;
            Some(bytes)
        };
        let cases = [
            (None, "missing"),
            (Some(Vec::new()), "truncated"),
            (Some(folder.good[..100_000].to_vec()), "truncated"),
            (flipped(folder.good.len() / 2), "damaged"),
            (flipped(8), "outdated"),
            (Some(fs::read(tables().join(files()[2].name())).unwrap()), "damaged"),
        ];
        for (threads, (bytes, fault)) in (1..).zip(cases) {
            bytes.inspect(|bytes| folder.put(bytes));
            let report = format!("{} is {fault}", folder.victim.display());
            folder.generator(&["info"]).complains(4, &report);
            let ran = folder.solve(&["--threads", &threads.to_string()]);
            ran.complains(0, &report);
            assert_eq!(ran.first_words(), "52");
            folder.assert_good();
        }
    }
}

#[test]
fn a_question_builds_only_the_tables_that_it_needs() {
    let (folder, other) = (Folder::new(seven()), files()[4].name());
    fs::remove_file(folder.root.path().join(&other)).unwrap();
    assert_eq!(folder.solve(&[]).first_words(), "52");
    assert!(folder.victim.exists() && !folder.root.path().join(other).exists());
}

#[test]
fn good_tables_load_with_no_lock_and_no_write() {
    let folder = Folder::new(seven());
    folder.put(&folder.good);
    let lock = fs::File::create(folder.root.path().join(".taquin-lock")).unwrap();
    fcntl_lock(&lock, FlockOperation::LockExclusive).unwrap();
    let changed = || fs::metadata(folder.root.path()).unwrap().modified().unwrap();
    let before = changed();
    assert_eq!((folder.solve(&[]).first_words(), changed()), ("52".into(), before));
}

#[test]
fn a_build_that_cannot_be_done_names_the_file_and_the_next_step() {
    let folder = Folder::new(seven());
    // A limit on the size of files stands in for a full disk.
    let mut full = after_shell(
        "trap '' XFSZ; ulimit -f 100",
        TAQUIN,
        &["solve", NINE, "--pdb-dir", folder.name()],
    );
    finish(&mut full, "")
        .complains(4, &format!("{} is missing and cannot be built", folder.victim.display()));
    assert!(!folder.victim.exists() && !folder.has_partial_file());

    let empty = tempfile::tempdir().unwrap();
    let mut small = command(TAQUIN_PDB, &["build", "--memory", "300MiB", "--pdb-dir"]);
    finish(small.arg(empty.path()), "")
        .complains(4, "4x4-8.v1.pdb is missing, and there is too little memory");
    taquin(&["solve", NINE, "--pdb-dir", "/dev/null/tables"], "").complains(4, "--pdb-dir");
}

#[test]
fn a_killed_build_leaves_nothing_that_the_next_does_not_mend() {
    let folder = Folder::new(seven());
    for delay in [0, 100, 300, 600] {
        let _ = fs::remove_file(&folder.victim);
        let mut building =
            Running(command(TAQUIN_PDB, &["build", "--pdb-dir", folder.name()]).spawn().unwrap());
        BufReader::new(building.0.stderr.take().unwrap()).lines().next();
        std::thread::sleep(Duration::from_millis(delay));
        drop(building);
        assert!(fs::read(&folder.victim).ok().is_none_or(|bytes| bytes == folder.good));
    }
    // A limit on the size of files kills it in mid-write.
    let _ = fs::remove_file(&folder.victim);
    let arguments = ["build", "--pdb-dir", folder.name()];
    finish(&mut after_shell("ulimit -c 0; ulimit -f 100", TAQUIN_PDB, &arguments), "");
    assert!(folder.has_partial_file());
    assert_eq!(folder.generator(&["build"]).status, 0);
    folder.assert_good();
    // What such a build leaves is also removed when the table is in place.
    fs::remove_file(&folder.victim).unwrap();
    finish(&mut after_shell("ulimit -c 0; ulimit -f 100", TAQUIN_PDB, &arguments), "");
    folder.put(&folder.good);
    fs::set_permissions(&folder.victim, fs::Permissions::from_mode(0o444)).unwrap();
    assert!(folder.has_partial_file());
    assert_eq!(folder.generator(&["build"]).status, 0);
    folder.assert_good();
}

#[test]
fn what_another_machine_is_writing_is_left_until_it_is_old() {
    let folder = Folder::new(seven());
    let partial = folder.victim.with_extension("elsewhere-0123456789abcdef.partial");
    let file = fs::File::create(&partial).unwrap();
    assert!(folder.generator(&["build"]).status == 0 && partial.exists());
    file.set_modified(SystemTime::now() - Duration::from_secs(2 * 60 * 60)).unwrap();
    assert_eq!(folder.generator(&["build"]).status, 0);
    folder.assert_good();
}

#[test]
fn two_solvers_of_one_process_build_each_table_once() {
    let folder = Folder::new(seven());
    let build = || {
        let config = Config { pdb_dir: folder.root.path().into(), ..config() };
        Solver::new(config).unwrap().store().build(&[seven()]).unwrap()
    };
    let built = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(build)).map(|build| build.join().unwrap())
    });
    assert_eq!(built.iter().sum::<usize>(), 1);
    folder.assert_good();
}

#[test]
fn two_builds_at_once_build_each_table_once() {
    let folder = Folder::new(seven());
    let both = std::thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(|| folder.generator(&["build"])))
            .map(|build| build.join().unwrap())
    });
    assert!(both.iter().all(|ran| ran.status == 0));
    assert_eq!(both.iter().filter(|ran| ran.err.contains("building it")).count(), 1);
    folder.assert_good();
}

#[test]
fn the_folder_is_the_option_then_the_variable_then_pdb_then_the_cache() {
    let home = tempfile::tempdir().unwrap();
    let first_complaint = |arguments: &[&str], variable: &str| {
        let mut info = command(TAQUIN_PDB, arguments);
        info.current_dir(home.path())
            .env("HOME", home.path())
            .env_remove("XDG_CACHE_HOME")
            .env("TAQUIN_PDB_DIR", variable);
        finish(&mut info, "").err.lines().next().unwrap().to_owned()
    };
    fs::create_dir(home.path().join("pdb")).unwrap();
    assert!(first_complaint(&["info"], "").contains(".cache/taquin/4x4-8"));
    fs::write(home.path().join("pdb").join(seven().name()), "").unwrap();
    assert!(first_complaint(&["info"], "").contains(" pdb/4x4-8"));
    assert!(first_complaint(&["info"], "b").contains(" b/4x4-8"));
    assert!(first_complaint(&["info", "--pdb-dir", "a"], "b").contains(" a/4x4-8"));
}

#[test]
fn boards_in_line_keep_nothing_that_was_found_on_a_table_that_had_changed() {
    let (folder, mut rng) = (Folder::new(seven()), rng(5));
    folder.put(&folder.good);
    let config = Config { threads: 0, pdb_dir: folder.root.path().into(), ..config() };
    let (solver, options) = (Solver::new(config).unwrap(), Options::default());
    let boards: Vec<_> = (0..12).map(|_| usual_goal("4x4").shuffled(&mut rng)).collect();
    let facts = |found: Solution| (found.moves, found.stats.counts);
    let alone: Vec<_> =
        boards.iter().map(|&it| facts(solver.solve(it, options).unwrap())).collect();

    // So few bits that the first estimates are likely to be right, and the searches to be misled.
    let file = fs::File::options().write(true).open(&folder.victim).unwrap();
    for at in (4096..folder.good.len()).step_by(1009) {
        file.write_all_at(&[folder.good[at] ^ 1], at as u64).unwrap();
    }
    let session = solver.session();
    let tickets: Vec<_> = boards.iter().map(|&board| session.solve(board, options)).collect();
    assert_eq!(Vec::from_iter(tickets.into_iter().map(|it| facts(it.wait().unwrap()))), alone);
    folder.assert_good();
}
