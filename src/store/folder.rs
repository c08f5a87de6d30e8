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

/// How many entries [`Store::verify`] samples from each table.
const SAMPLES: usize = 10_000;

/// What is happening to the stored tables, for whoever wants to show it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Another build holds the lock needed for the folder at this path, so this build is waiting.
    Waiting(&'a Path),
    /// The file at this path has this fault, and is about to be built.
    Building(&'a Path, Fault),
    /// A build's progress: the entries done, and the total. It is sent often, from any thread.
    Progress(u64, u64),
    /// The build of a file has ended, whether or not it succeeded.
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
    /// The folder `$TAQUIN_PDB_DIR`, else `./pdb` if it holds tables, else the user's cache folder.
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

    /// The folder that holds the table files.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where `file` is kept.
    pub fn path(&self, file: TableFile) -> PathBuf {
        self.folder.join(file.name())
    }

    /// Cancels every build of a stored table, whether it is running now or starts later.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Checks `file` against its own checksum, but not the manifest, and returns its header.
    pub fn inspect(&self, file: TableFile) -> Result<Header, StoreError> {
        let _lease = self.lease_to_load(file)?;
        Ok(MappedTable::open(&self.path(file), file, self.threads)?.header)
    }

    /// Checks `file` against its checksum and the manifest. For an additive table, also checks a
    /// sample of its entries.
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
            // Locking removes abandoned partial files. Good tables need no write access, so a
            // failure is ignored.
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

    /// Opens `file`, and calls `made_of` on its body. The body's bytes are moved out of `lease`,
    /// and stay charged for as long as the table lives.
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

    /// Loads the automaton in `file`. Its bytes are used as indices, so they are copied out of the
    /// mapping, where they could change, and the copy is checked.
    pub(super) fn open_automaton(&self, file: TableFile) -> Result<Automaton, StoreError> {
        let mapped = self.open(file)?;
        let copy = mapped.body().to_vec();
        Automaton::from_bytes(file.shape(), &copy)
            .filter(|_| file::checksum(&copy, 1) == mapped.header.checksum)
            .ok_or_else(|| self.faulty(file, Fault::Damaged))
    }

    /// The faulty ones among `files`, with their faults. The caller leases the room to load each.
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

    /// Builds the `faulty` files one by one in the memory of `_lease`. Returns how many it built.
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
            // The previous holder of the lock may have built this file.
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

    /// Maps `file`, and checks it against its checksum and the manifest.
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
        // The XDG specification asks for a private cache. A folder that a user names may be shared.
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

/// The file among `faulty` that takes the most memory to build.
pub(super) fn largest(faulty: &[(TableFile, Fault)]) -> Option<(TableFile, Fault)> {
    faulty.iter().copied().max_by_key(|(file, _)| file.build_bytes())
}

/// The bytes that `view` finds in `owner`, holding a part of `lease` for as long as they live.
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
