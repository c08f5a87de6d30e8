//! Large arrays that come straight from the system and go straight back.
//!
//! An allocator keeps freed memory for later, so it could not honour a ceiling on resident memory.

use std::{
    io,
    ops::{Deref, DerefMut},
};

use bytemuck::Pod;
use memmap2::MmapMut;

/// The size of a huge page.
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// A zeroed array: usually in a mapping of its own, on huge pages where the system has them.
pub(crate) struct Arena<T>(ArenaMemory<T>);

enum ArenaMemory<T> {
    Mapped(MmapMut),
    Heap(Box<[T]>),
}

impl<T: Pod> Arena<T> {
    pub fn new(len: usize) -> io::Result<Arena<T>> {
        // WebAssembly has no mappings, and gives no memory back in any case.
        if !super::IS_HOSTED {
            return Arena::on_heap(len);
        }
        let memory = MmapMut::map_anon(len * size_of::<T>())?;
        #[cfg(target_os = "linux")]
        if memory.len() >= HUGE_PAGE {
            // Only a hint: without huge pages, lookups are slower.
            let _ = memory.advise(memmap2::Advice::HugePage);
        }
        Ok(Arena(ArenaMemory::Mapped(memory)))
    }

    /// An arena from the allocator, for small short-lived arrays: unmapping interrupts all threads.
    pub fn on_heap(len: usize) -> io::Result<Arena<T>> {
        let items = bytemuck::try_zeroed_slice_box(len).map_err(|()| io::ErrorKind::OutOfMemory)?;
        Ok(Arena(ArenaMemory::Heap(items)))
    }
}

// The casts cannot fail: a mapping is page-aligned, and `new` sized it in whole items.
impl<T: Pod> Deref for Arena<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            ArenaMemory::Mapped(bytes) => bytemuck::cast_slice(bytes),
            ArenaMemory::Heap(items) => items,
        }
    }
}

impl<T: Pod> DerefMut for Arena<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            ArenaMemory::Mapped(bytes) => bytemuck::cast_slice_mut(bytes),
            ArenaMemory::Heap(items) => items,
        }
    }
}
