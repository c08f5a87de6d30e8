//! The folder of stored tables: finding it, loading from it, and building what it lacks.
//!
//! Readers take no lock. A builder holds the folder's lock, so that two processes never build the
//! same table, and so that any partial file that it finds is a dead builder's.

use std::{
    env,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use etcetera::BaseStrategy;

use super::{
    Automaton, Cohorts, Effort, Fault, Header, Item, Pattern, StoreError, Table, build_bytes,
    file::{self, Opened},
    generate,
    header::HEADER_BYTES,
    rank::FACTORIALS,
    verify,
};
use crate::{
    puzzle::Shape,
    runtime::{Budget, Lease},
};

/// The memory that building the automaton takes, with some to spare.
const AUTOMATON_BUILD_BYTES: usize = 64 << 20;
/// Entries that [`Store::verify`] samples from each table.
const SAMPLES: usize = 10_000;

/// What a build is doing, for whoever wants to show it.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// Another process holds the lock on this folder.
    Waiting(&'a Path),
    /// This file has this fault, and is about to be built.
    Building(&'a Path, Fault),
    /// So many of so many entries are done. It comes from any thread, and often.
    Progress(u64, u64),
    /// The build of a file is over, for better or worse.
    Finished,
}

/// A folder of tables.
pub struct Store {
    folder: PathBuf,
    threads: usize,
    budget: Arc<Budget>,
    observer: Arc<dyn Fn(Event) + Send + Sync>,
    cancelled: AtomicBool,
    cohorts: OnceLock<Arc<Cohorts>>,
}

/// The automaton, its share of the budget, and some tables.
type Loaded = (Automaton, Lease, Vec<Table>);

impl Store {
    /// `$TAQUIN_PDB_DIR`, else `./pdb` if it holds tables, else the user's cache folder.
    pub fn default_folder() -> PathBuf {
        if let Some(folder) = env::var_os("TAQUIN_PDB_DIR").filter(|folder| !folder.is_empty()) {
            return folder.into();
        }
        let mut names =
            fs::read_dir("pdb").into_iter().flatten().flatten().map(|entry| entry.file_name());
        let holds_tables = names.any(|name| name.to_str().is_some_and(Item::is_file_name));
        match etcetera::choose_base_strategy() {
            Ok(user) if !holds_tables => user.cache_dir().join("taquin"),
            _ => "pdb".into(),
        }
    }

    pub(crate) fn new(
        folder: PathBuf,
        threads: usize,
        budget: Arc<Budget>,
        observer: Arc<dyn Fn(Event) + Send + Sync>,
    ) -> Store {
        Store {
            folder,
            threads,
            budget,
            observer,
            cancelled: false.into(),
            cohorts: OnceLock::new(),
        }
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where `item` is kept.
    pub fn path(&self, item: Item) -> PathBuf {
        self.folder.join(item.file_name())
    }

    /// Makes any build, now or later, give up.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Checks `item` against its own checksum, but not the manifest, and returns its header.
    pub fn inspect(&self, item: Item) -> Result<Header, StoreError> {
        Ok(self.open_any(item)?.0.header)
    }

    /// Checks `item` against its checksum and the manifest, and walks a sample of its entries.
    pub fn verify(&self, item: Item) -> Result<(), StoreError> {
        let (opened, lease) = self.open(item)?;
        let sound = match item.0 {
            None => Automaton::from_bytes(Shape::FIFTEEN, &opened.map[HEADER_BYTES..]).is_some(),
            Some(pattern) => verify::samples_hold(&self.table(pattern, (opened, lease)), SAMPLES),
        };
        if sound { Ok(()) } else { Err(self.damaged(item)) }
    }

    /// Builds whichever files are missing or faulty, and returns how many that was.
    pub fn build(&self) -> Result<usize, StoreError> {
        self.repair(&Item::all())
    }

    /// The memory that every file takes when loaded.
    pub(crate) fn loaded_bytes() -> usize {
        Item::all().into_iter().map(Item::bytes).sum()
    }

    /// Loads the automaton and some tables, building first what has to be.
    pub(crate) fn load(&self, patterns: &[Pattern]) -> Result<Loaded, StoreError> {
        match self.load_as_stored(patterns) {
            Err(StoreError::Faulty { .. }) => {}
            result => return result,
        }
        // Having started, also build what is absent, so that another goal does not wait again.
        let wanted = |item: &Item| {
            item.0.is_none_or(|p| patterns.contains(&p)) || !self.path(*item).exists()
        };
        self.repair(&Item::all().into_iter().filter(wanted).collect::<Vec<_>>())?;
        self.load_as_stored(patterns)
    }

    fn load_as_stored(&self, patterns: &[Pattern]) -> Result<Loaded, StoreError> {
        let load = |&pattern: &Pattern| Ok(self.table(pattern, self.open(Item(Some(pattern)))?));
        let tables = patterns.iter().map(load).collect::<Result<_, StoreError>>()?;
        // The automaton's bytes are used as indices, so it is copied out of reach of the file.
        let (opened, lease) = self.open(Item::AUTOMATON)?;
        let automaton = Automaton::from_bytes(Shape::FIFTEEN, &opened.map[HEADER_BYTES..])
            .filter(|_| opened.stamp.is_intact(&opened.map));
        Ok((automaton.ok_or_else(|| self.damaged(Item::AUTOMATON))?, lease, tables))
    }

    fn table(&self, pattern: Pattern, (opened, lease): (Opened, Lease)) -> Table {
        Table::new(pattern, self.cohorts(), opened.map, Some(opened.stamp), lease)
    }

    /// Opens a file that is whole, and is the one that the manifest lists.
    fn open(&self, item: Item) -> Result<(Opened, Lease), StoreError> {
        let opened = self.open_any(item)?;
        if !item.matches_manifest(&opened.0.header) {
            return Err(StoreError::Faulty { path: self.path(item), fault: Fault::Outdated });
        }
        Ok(opened)
    }

    fn open_any(&self, item: Item) -> Result<(Opened, Lease), StoreError> {
        let (path, bytes) = (self.path(item), item.bytes());
        let Some(lease) = self.budget.wait_for(bytes) else {
            // Name a figure that is enough for every table, so that one correction will do.
            let needed = self.needed(Store::loaded_bytes());
            return Err(StoreError::NoMemoryToLoad { path, needed });
        };
        let opened = file::open(&path, item, self.threads)?;
        if item.0.is_some() && opened.map.len() != bytes {
            return Err(self.damaged(item));
        }
        Ok((opened, lease))
    }

    fn repair(&self, items: &[Item]) -> Result<usize, StoreError> {
        let (mut lock, mut built) = (None, 0);
        if Item::all().iter().any(|&item| file::partial_path(&self.path(item)).exists()) {
            // Taking the lock clears them away. Good tables need no write access, so this may fail.
            lock = self.lock().ok();
        }
        for &item in items {
            while let Some(fault) = self.fault(item)? {
                let failed = |source: io::Error| match source.kind() {
                    io::ErrorKind::Interrupted => StoreError::Cancelled,
                    _ => StoreError::Build { path: self.path(item), fault, source },
                };
                if lock.is_none() {
                    // Whoever held the lock may have built it, so look again.
                    lock = Some(self.lock().map_err(failed)?);
                    continue;
                }
                let cohorts = self.cohorts();
                let bytes =
                    item.0.map_or(AUTOMATON_BUILD_BYTES, |pattern| build_bytes(pattern, &cohorts));
                let Some(_lease) = self.budget.wait_for(bytes) else {
                    return Err(StoreError::NoMemoryToBuild {
                        path: self.path(item),
                        fault,
                        needed: self.needed(bytes),
                    });
                };
                (self.observer)(Event::Building(&self.path(item), fault));
                let result = self.build_one(item, &cohorts);
                (self.observer)(Event::Finished);
                result.map_err(failed)?;
                built += 1;
                break;
            }
        }
        Ok(built)
    }

    fn fault(&self, item: Item) -> Result<Option<Fault>, StoreError> {
        match self.open(item) {
            Ok(_) => Ok(None),
            Err(StoreError::Faulty { fault, .. }) => Ok(Some(fault)),
            Err(error) => Err(error),
        }
    }

    fn build_one(&self, item: Item, cohorts: &Cohorts) -> io::Result<()> {
        let publish = |image: &mut [u8], histogram| {
            let (page, body) = image.split_at_mut(HEADER_BYTES);
            let (length, checksum) = (body.len() as u64, file::checksum(body, self.threads));
            page.copy_from_slice(
                &Header { histogram, length, checksum, ..item.identity() }.encode(),
            );
            file::publish(&self.path(item), image)
        };
        let Some(pattern) = item.0 else {
            let body = Automaton::new(Shape::FIFTEEN, Item::AUTOMATON_DEPTH).to_bytes();
            return publish(&mut [vec![0; HEADER_BYTES], body].concat(), Vec::new());
        };
        let total = (cohorts.count(pattern.tiles()) * FACTORIALS[pattern.tiles()]) as u64;
        let done = AtomicU64::new(0);
        let progress =
            |more| (self.observer)(Event::Progress(done.fetch_add(more, Relaxed) + more, total));
        let effort =
            Effort { threads: self.threads, cancelled: &self.cancelled, progress: &progress };
        let (mut image, histogram) = generate(pattern, cohorts, HEADER_BYTES, effort)?;
        publish(&mut image, histogram)
    }

    /// Waits for the folder's lock, and removes what interrupted builds left behind.
    fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let lock =
            File::options().create(true).append(true).open(self.folder.join(".taquin-lock"))?;
        for attempt in 0.. {
            match lock.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(error)) => return Err(error),
                Err(_) if self.cancelled.load(Relaxed) => {
                    return Err(io::ErrorKind::Interrupted.into());
                }
                Err(_) if attempt == 0 => (self.observer)(Event::Waiting(&self.folder)),
                Err(_) => std::thread::sleep(Duration::from_millis(50)),
            }
        }
        for item in Item::all() {
            let _ = fs::remove_file(file::partial_path(&self.path(item)));
        }
        Ok(lock)
    }

    fn cohorts(&self) -> Arc<Cohorts> {
        self.cohorts.get_or_init(|| Arc::new(Cohorts::new(Shape::FIFTEEN, &[7, 8]))).clone()
    }

    /// The ceiling that would leave room for `bytes` more.
    fn needed(&self, bytes: usize) -> u64 {
        (self.budget.limit() - self.budget.spare() + bytes) as u64
    }

    fn damaged(&self, item: Item) -> StoreError {
        StoreError::Faulty { path: self.path(item), fault: Fault::Damaged }
    }
}
