//! Reading and publishing one table file.
#![allow(unsafe_code)]

#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::{
    fs::{self, File, Metadata, OpenOptions},
    io::{self, ErrorKind, Write},
    path::Path,
};

use memmap2::Mmap;
use twox_hash::XxHash3_64;

use super::{Fault, Header, StoreError, TableFile, header::HEADER_BYTES, partial_file};
use crate::runtime::{HUGE_PAGE, for_each_parallel, sync::Mutex};

/// A table file that has been memory-mapped and has passed its checksum.
pub(super) struct MappedTable {
    pub header: Header,
    file: File,
    /// The file's metadata when it was last known to be intact, or `None` once it has changed.
    good: Mutex<Option<Metadata>>,
    /// The registration with the SIGBUS handler. It is declared before `map`, to be dropped first.
    #[cfg(unix)]
    watched: super::truncation::MappingGuard,
    map: Mmap,
}

impl MappedTable {
    /// Maps the file at `path` and verifies all of it. Needs no lock and no write access.
    pub fn open(
        path: &Path,
        expected: TableFile,
        threads: usize,
    ) -> Result<MappedTable, StoreError> {
        let faulty = |fault| StoreError::Faulty { path: path.into(), fault };
        let unreadable = |source: io::Error| match source.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => faulty(Fault::Missing),
            ErrorKind::OutOfMemory => StoreError::MemoryRefused,
            _ => StoreError::Read { path: path.into(), source },
        };
        if !fs::metadata(path).map_err(unreadable)?.is_file() {
            return Err(faulty(Fault::Damaged));
        }
        let file = without_blocking().read(true).open(path).map_err(unreadable)?;
        let then = file.metadata().map_err(unreadable)?;
        // SAFETY: tables are published read-only and replaced by rename, so the bytes do not
        // change. If someone overwrites one all the same, no unchecked index is made from its
        // bits. An automaton is copied before it is used.
        let map = unsafe { Mmap::map(&file) }.map_err(unreadable)?;
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        #[cfg(unix)]
        let watched = super::truncation::MappingGuard::new(&map).ok_or(faulty(Fault::Damaged))?;

        let header = Header::decode(&map).map_err(faulty)?;
        let (body, length) = (&map[HEADER_BYTES..], header.length);
        if (body.len() as u64) < length {
            return Err(faulty(Fault::Truncated));
        }
        let identity = |header: &Header| (header.shape, header.cells, header.blank);
        if identity(&header) != identity(&expected.identity())
            || body.len() as u64 != length
            || checksum(body, threads) != header.checksum
        {
            return Err(faulty(Fault::Damaged));
        }
        Ok(MappedTable {
            header,
            file,
            good: Some(then).into(),
            #[cfg(unix)]
            watched,
            map,
        })
    }

    /// The file's contents after its header.
    pub fn body(&self) -> &[u8] {
        &self.map[HEADER_BYTES..]
    }

    /// Whether the file still holds what was verified, going by its length and timestamps. With
    /// `suspect`, the checksum is recomputed even if they have not changed.
    pub fn is_intact(&self, suspect: bool) -> bool {
        let contents = |file: &Metadata| (file.len(), file.modified().ok());
        #[cfg(unix)]
        let inode = |file: &Metadata| (file.ctime(), file.ctime_nsec());
        #[cfg(not(unix))]
        let inode = |_: &Metadata| 0;
        let (now, mut good) = (self.file.metadata().ok(), self.good.lock());
        // A writer can restore the modification time, but not the inode's change time. A harmless
        // deletion or rename also alters the change time, so in that case the checksum decides.
        let is_same = |(now, then): (&Metadata, &Metadata)| {
            contents(now) == contents(then)
                && (inode(now) == inode(then) && !suspect
                    || checksum(self.body(), 1) == self.header.checksum)
        };
        let intact = now.as_ref().zip(good.as_ref()).is_some_and(is_same);
        #[cfg(unix)]
        let intact = intact && !self.watched.has_faulted();
        *good = now.filter(|_| intact);
        intact
    }
}

/// Open options with which opening a FIFO does not block until its other end is opened.
pub(super) fn without_blocking() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = File::options();
    #[cfg(unix)]
    options.custom_flags(libc::O_NONBLOCK);
    options
}

/// The XXH3 hash of the little-endian XXH3 hashes of each 2 MiB of `body`, computed in parallel.
pub(super) fn checksum(body: &[u8], threads: usize) -> u64 {
    let mut hashes = vec![[0; 8]; body.len().div_ceil(HUGE_PAGE)];
    let threads = threads.min(hashes.len().div_ceil(4));
    for_each_parallel(threads, body.chunks(HUGE_PAGE).zip(&mut hashes), |(chunk, hash)| {
        *hash = XxHash3_64::oneshot(chunk).to_le_bytes();
    });
    XxHash3_64::oneshot(hashes.as_flattened())
}

/// Atomically makes `path` a read-only file that holds `image`.
pub(super) fn publish(path: &Path, image: &[u8]) -> io::Result<()> {
    let partial = partial_file::new_name(path);
    let write = || {
        let mut options = File::options();
        #[cfg(unix)]
        options.mode(0o444);
        let mut file = options.write(true).create_new(true).open(&partial)?;
        // One large write lets the page cache hold the file in huge pages.
        file.write_all(image)?;
        match file.sync_all() {
            Err(error)
                if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => {}
            synced => synced?,
        }
        fs::rename(&partial, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&partial)))?;
    // Some file systems cannot sync a folder. A rename lost in a crash only costs another build.
    let _ = path.parent().map(|folder| File::open(folder)?.sync_all());
    Ok(())
}
