//! Reading and publishing one table file.
#![allow(unsafe_code)]

use std::{
    fs::{self, File, Metadata, OpenOptions},
    io::{self, Write},
    os::unix::fs::{MetadataExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use memmap2::Mmap;
use parking_lot::Mutex;
use twox_hash::XxHash3_64;

use super::{Fault, Header, Item, StoreError, header::HEADER_BYTES, truncation::Watched};
use crate::runtime::{HUGE_PAGE, for_each_parallel};

/// A file that has been mapped and has passed its checksum.
pub(super) struct Opened {
    pub header: Header,
    pub stamp: Stamp,
    pub map: Mmap,
}

/// Tells whether a mapped file has been written to since it was checked.
pub(crate) struct Stamp {
    file: File,
    /// The file as it was when last known to be good. `None` once it has been found changed.
    good: Mutex<Option<Metadata>>,
    checksum: u64,
    watched: Watched,
}

impl Stamp {
    /// Whether `map`, the file's mapping, still holds what was checked.
    pub fn is_intact(&self, map: &[u8]) -> bool {
        let contents = |m: &Metadata| (m.len(), m.mtime(), m.mtime_nsec());
        let inode = |m: &Metadata| (m.ctime(), m.ctime_nsec());
        let (now, mut good) = (self.file.metadata().ok(), self.good.lock());
        // A writer can put the modification time back, but not the inode's. That also changes when
        // the file is deleted or renamed over, which is harmless, so there the checksum decides.
        let is_same = |(now, then): (&Metadata, &Metadata)| {
            contents(now) == contents(then)
                && (inode(now) == inode(then) || checksum(&map[HEADER_BYTES..], 1) == self.checksum)
        };
        let intact =
            now.as_ref().zip(good.as_ref()).is_some_and(is_same) && !self.watched.has_faulted();
        *good = now.filter(|_| intact);
        intact
    }
}

/// Maps `item`'s file and checks all of it. Needs no lock and no write access.
pub(super) fn open(path: &Path, item: Item, threads: usize) -> Result<Opened, StoreError> {
    let faulty = |fault| StoreError::Faulty { path: path.into(), fault };
    let unreadable = |source: io::Error| match source.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => faulty(Fault::Missing),
        _ => StoreError::Read { path: path.into(), source },
    };
    let file = File::open(path).map_err(unreadable)?;
    let then = file.metadata().map_err(unreadable)?;
    // SAFETY: tables are published read-only and replaced by rename, so the bytes do not change.
    // If someone overwrites one all the same, no index is derived from its bits, and `Stamp`
    // reports the change before an answer is given.
    let map = unsafe { Mmap::map(&file) }.map_err(unreadable)?;
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    let watched = Watched::new(&map);

    let header = Header::decode(&map).map_err(faulty)?;
    let body = &map[HEADER_BYTES..];
    if (body.len() as u64) < header.length {
        return Err(faulty(Fault::Truncated));
    }
    let identity = |header: &Header| (header.shape, header.cells, header.blank);
    if identity(&header) != identity(&item.identity()) || checksum(body, threads) != header.checksum
    {
        return Err(faulty(Fault::Damaged));
    }
    let stamp = Stamp { file, good: Some(then).into(), checksum: header.checksum, watched };
    Ok(Opened { header, map, stamp })
}

/// The XXH3 hash of the little-endian XXH3 hashes of each 2 MiB, which threads can share.
pub(super) fn checksum(body: &[u8], threads: usize) -> u64 {
    let mut hashes = vec![[0; 8]; body.len().div_ceil(HUGE_PAGE)];
    let threads = threads.min(hashes.len().div_ceil(4));
    for_each_parallel(threads, body.chunks(HUGE_PAGE).zip(&mut hashes), |(chunk, hash)| {
        *hash = XxHash3_64::oneshot(chunk).to_le_bytes();
    });
    XxHash3_64::oneshot(hashes.as_flattened())
}

/// Where a file is written before it is renamed to `path`.
pub(super) fn partial_path(path: &Path) -> PathBuf {
    path.with_extension("partial")
}

/// Makes `path` a read-only file that holds `image`, all at once. The caller holds the lock.
pub(super) fn publish(path: &Path, image: &[u8]) -> io::Result<()> {
    let partial = partial_path(path);
    let write = || {
        let mut file =
            OpenOptions::new().write(true).create_new(true).mode(0o444).open(&partial)?;
        // One large write lets the page cache hold the file in huge pages.
        file.write_all(image)?;
        file.sync_all()?;
        fs::rename(&partial, path)?;
        path.parent().map_or(Ok(()), |folder| File::open(folder)?.sync_all())
    };
    write().inspect_err(|_| drop(fs::remove_file(&partial)))
}
