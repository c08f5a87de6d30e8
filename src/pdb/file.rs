//! Reading and publishing one table file.
#![allow(unsafe_code)]

use std::{
    fs::{self, File, Metadata, OpenOptions},
    io::{self, Write},
    os::unix::fs::{MetadataExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use memmap2::Mmap;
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
    then: Metadata,
    watched: Watched,
}

impl Stamp {
    pub fn is_intact(&self) -> bool {
        let Ok(now) = self.file.metadata() else { return false };
        let contents = |m: &Metadata| (m.len(), m.mtime(), m.mtime_nsec());
        let inode = |m: &Metadata| (m.ctime(), m.ctime_nsec());
        // A writer can put the modification time back, but not the inode's. Deleting the file or
        // renaming another over it also changes that, and is harmless.
        contents(&now) == contents(&self.then)
            && (inode(&now) == inode(&self.then) || now.nlink() == 0)
            && !self.watched.has_faulted()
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
    let stamp = Stamp { file, then, watched: Watched::new(&map) };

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
