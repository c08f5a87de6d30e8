//! The folder of stored tables: finding it, opening its files, and building what it lacks.

use std::{
    env,
    fs::{self, DirBuilder},
    io,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use bytes::Bytes;

use super::{
    Fault, Header, StoreError, TableFile,
    catalog::FileContents,
    file::{self, MappedTable},
    header::HEADER_BYTES,
    lock, partial_file,
};
use crate::{
    pdb::{Automaton, BuildContext, Cohorts, Table, generate, multi, verify_samples},
    runtime::{Budget, Lease, Purpose},
};

/// Entries that [`Store::verify`] samples from each table.
const SAMPLES: usize = 10_000;

/// What is happening to the stored tables, for whoever wants to show it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Another build holds the lock that this folder needs.
    Waiting(&'a Path),
    /// This file has this fault, and is about to be built.
    Building(&'a Path, Fault),
    /// So many of so many entries are done. It comes from any thread, and often.
    Progress(u64, u64),
    /// The build of a file is over, for better or worse.
    Finished,
    /// The stored tables would fit, but cannot be built or mapped, so light ones are used.
    GivenUp(&'a StoreError),
}

/// A folder of tables.
pub struct Store {
    folder: PathBuf,
    pub(super) threads: usize,
    pub(super) budget: Arc<Budget>,
    pub(super) observer: Arc<dyn Fn(Event) + Send + Sync>,
    cancelled: AtomicBool,
}

impl Store {
    /// `$TAQUIN_PDB_DIR`, else `./pdb` if it holds tables, else the user's cache folder.
    pub fn default_folder() -> PathBuf {
        if let Some(folder) = env::var_os("TAQUIN_PDB_DIR").filter(|folder| !folder.is_empty()) {
            return folder.into();
        }
        let mut local = fs::read_dir("pdb").into_iter().flatten().flatten();
        let holds_tables = local.any(|entry| TableFile::is_name(&entry.path(), "pdb"));
        cache_folder().filter(|_| !holds_tables).unwrap_or("pdb".into())
    }

    pub(crate) fn new(
        folder: PathBuf,
        threads: usize,
        budget: Arc<Budget>,
        observer: Arc<dyn Fn(Event) + Send + Sync>,
    ) -> Store {
        Store { folder, threads, budget, observer, cancelled: false.into() }
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where `file` is kept.
    pub fn path(&self, file: TableFile) -> PathBuf {
        self.folder.join(file.name())
    }

    /// Makes any build of a stored table, now or later, give up.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Checks `file` against its own checksum, but not the manifest, and returns its header.
    pub fn inspect(&self, file: TableFile) -> Result<Header, StoreError> {
        let _lease = self.lease_to_load(file)?;
        Ok(MappedTable::open(&self.path(file), file, self.threads)?.header)
    }

    /// Checks `file` against its checksum and the manifest, and walks a sample of an additive
    /// table's entries.
    pub fn verify(&self, file: TableFile) -> Result<(), StoreError> {
        let mut lease = self.lease_to_load(file)?;
        let pattern = match file.0 {
            FileContents::Table(_, pattern) => pattern,
            FileContents::Automaton(_) => return self.open_automaton(file).map(drop),
            FileContents::Multi => return self.open(file).map(drop),
        };
        let cohorts = Arc::new(Cohorts::new(pattern.shape, &[pattern.tiles()]));
        let (table, _) =
            self.open_table(file, &mut lease, |rows| Table::new(pattern, cohorts, rows))?;
        if verify_samples(&table, SAMPLES) {
            Ok(())
        } else {
            Err(self.faulty(file, Fault::Damaged))
        }
    }

    /// Builds whichever of `files` are missing or faulty, and returns how many that was.
    pub fn build(&self, files: &[TableFile]) -> Result<usize, StoreError> {
        if partial_file::list(&self.folder).next().is_some() {
            // Taking the lock clears them away. Good tables need no write access, so this may fail.
            let _ = self.lock();
        }
        let mut faulty = Vec::new();
        for &file in files {
            let _lease = self.path(file).exists().then(|| self.lease_to_load(file)).transpose()?;
            faulty.extend(self.faults(&[file])?);
        }
        let Some((file, fault)) = largest(&faulty) else { return Ok(0) };
        let lease = self.budget.lease(Purpose::Work, file.build_bytes());
        self.repair(&faulty, lease.map_err(|_| self.no_memory_to_build(file, fault))?)
    }

    /// Opens a table that is `made_of` the file's body. It takes its share of `lease` with it.
    pub(super) fn open_table<T>(
        &self,
        file: TableFile,
        lease: &mut Lease,
        made_of: impl FnOnce(Bytes) -> Option<T>,
    ) -> Result<(T, Arc<MappedTable>), StoreError> {
        let mapped = Arc::new(self.open(file)?);
        let table = made_of(charged(mapped.clone(), |mapped| mapped.body(), lease));
        Ok((table.ok_or_else(|| self.faulty(file, Fault::Damaged))?, mapped))
    }

    /// The automaton's bytes are used as indices. So they are copied out of reach of the file, and
    /// it is the copy that is checked.
    pub(super) fn open_automaton(&self, file: TableFile) -> Result<Automaton, StoreError> {
        let mapped = self.open(file)?;
        let copy = mapped.body().to_vec();
        Automaton::from_bytes(file.shape(), &copy)
            .filter(|_| file::checksum(&copy, 1) == mapped.header.checksum)
            .ok_or_else(|| self.faulty(file, Fault::Damaged))
    }

    /// Those of `files` that are faulty, each with its fault.
    pub(super) fn faults(
        &self,
        files: &[TableFile],
    ) -> Result<Vec<(TableFile, Fault)>, StoreError> {
        let fault = |&file| match self.open(file) {
            Ok(_) => None,
            Err(StoreError::Faulty { fault, .. }) => Some(Ok((file, fault))),
            Err(error) => Some(Err(error)),
        };
        files.iter().filter_map(fault).collect()
    }

    /// Builds some files, one at a time in the memory of `_lease`, and returns how many it built.
    pub(super) fn repair(
        &self,
        faulty: &[(TableFile, Fault)],
        _lease: Lease,
    ) -> Result<usize, StoreError> {
        let (mut lock, mut built) = (None, 0);
        for &(file, fault) in faulty {
            let (path, bytes) = (self.path(file), file.body_bytes() as u64);
            let failed = |source: io::Error| match source.kind() {
                io::ErrorKind::Interrupted => StoreError::Cancelled,
                io::ErrorKind::OutOfMemory => StoreError::MemoryRefused,
                _ => StoreError::Build { path: path.clone(), fault, bytes, source },
            };
            if lock.is_none() {
                lock = Some(self.lock().map_err(failed)?);
            }
            // Whoever held the lock may have built it.
            if !self.faults(&[file])?.is_empty() {
                (self.observer)(Event::Building(&path, fault));
                let result = self.build_one(file);
                (self.observer)(Event::Finished);
                result.map_err(failed)?;
                built += 1;
            }
        }
        Ok(built)
    }

    pub(super) fn no_memory_to_build(&self, file: TableFile, fault: Fault) -> StoreError {
        let needed = self.ceiling_for(file.build_bytes());
        StoreError::NoMemoryToBuild { path: self.path(file), fault, needed }
    }

    /// Opens a file that is whole, and is the one that the manifest lists.
    fn open(&self, file: TableFile) -> Result<MappedTable, StoreError> {
        let mapped = MappedTable::open(&self.path(file), file, self.threads)?;
        let is_listed = file.matches_manifest(&mapped.header);
        if is_listed { Ok(mapped) } else { Err(self.faulty(file, Fault::Outdated)) }
    }

    fn lease_to_load(&self, file: TableFile) -> Result<Lease, StoreError> {
        self.budget.lease(Purpose::Work, file.body_bytes()).map_err(|_| {
            let needed = self.ceiling_for(file.body_bytes());
            StoreError::NoMemoryToLoad { path: self.path(file), needed }
        })
    }

    fn build_one(&self, file: TableFile) -> io::Result<()> {
        let publish = |image: &mut [u8], histogram| {
            let (page, body) = image.split_at_mut(HEADER_BYTES);
            let (length, checksum) = (body.len() as u64, file::checksum(body, self.threads));
            let header = Header { histogram, length, checksum, ..file.identity() };
            page.copy_from_slice(&header.encode());
            file::publish(&self.path(file), image)
        };
        let progress = &|done, total| (self.observer)(Event::Progress(done, total));
        let build = BuildContext { threads: self.threads, cancelled: &self.cancelled, progress };
        match file.0 {
            FileContents::Table(_, pattern) => {
                let cohorts = Cohorts::new(pattern.shape, &[pattern.tiles()]);
                let (mut image, histogram) = generate(pattern, &cohorts, HEADER_BYTES, build)?;
                publish(&mut image, histogram)
            }
            FileContents::Automaton(partition) => {
                let body = Automaton::new(partition.shape, partition.automaton_depth).to_bytes();
                publish(&mut [vec![0; HEADER_BYTES], body].concat(), Vec::new())
            }
            FileContents::Multi => publish(&mut multi::generate(HEADER_BYTES, build)?, Vec::new()),
        }
    }

    /// Makes the folder, and waits for its lock.
    fn lock(&self) -> io::Result<lock::Lock> {
        let mut maker = DirBuilder::new();
        // The XDG specification asks this of the cache. A folder that a user names may be shared.
        #[cfg(unix)]
        if cache_folder().is_some_and(|cache| cache == self.folder) {
            std::os::unix::fs::DirBuilderExt::mode(&mut maker, 0o700);
        }
        maker.recursive(true).create(&self.folder)?;
        lock::lock(&self.folder, |attempts| {
            if attempts == 0 {
                (self.observer)(Event::Waiting(&self.folder));
            }
            !self.cancelled.load(Relaxed)
        })
    }

    /// The least ceiling that holds `bytes` beside the process itself.
    pub(super) fn ceiling_for(&self, bytes: usize) -> u64 {
        (self.budget.limit() - self.budget.room()).saturating_add(bytes) as u64
    }

    fn faulty(&self, file: TableFile, fault: Fault) -> StoreError {
        StoreError::Faulty { path: self.path(file), fault }
    }
}

/// The one of some faulty files that takes the most memory to build.
pub(super) fn largest(faulty: &[(TableFile, Fault)]) -> Option<(TableFile, Fault)> {
    faulty.iter().copied().max_by_key(|(file, _)| file.build_bytes())
}

/// The bytes that `view` finds in `owner`, which stay charged for as long as they are in memory.
pub(super) fn charged<T: Send + 'static>(
    owner: T,
    view: fn(&T) -> &[u8],
    lease: &mut Lease,
) -> Bytes {
    struct Charged<T> {
        owner: T,
        view: fn(&T) -> &[u8],
        _lease: Lease,
    }
    impl<T> AsRef<[u8]> for Charged<T> {
        fn as_ref(&self) -> &[u8] {
            (self.view)(&self.owner)
        }
    }
    let _lease = lease.split_for_tables(view(&owner).len());
    Bytes::from_owner(Charged { owner, view, _lease })
}

fn cache_folder() -> Option<PathBuf> {
    use etcetera::BaseStrategy;
    Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("taquin"))
}
