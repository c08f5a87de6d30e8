//! Large arrays that come straight from the system and go straight back.
//!
//! An allocator keeps freed memory for later, so it could not honour a ceiling on resident memory.

use std::{
    io,
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

use bytemuck::Pod;

/// The size of a huge page.
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// A zeroed array in a mapping of its own, on huge pages where the system has them.
pub(crate) struct Arena<T> {
    #[cfg(not(target_family = "wasm"))]
    memory: memmap2::MmapMut,
    /// WebAssembly has no mappings, and gives no memory back in any case.
    #[cfg(target_family = "wasm")]
    memory: Box<[T]>,
    items: PhantomData<T>,
}

impl<T: Pod> Arena<T> {
    pub fn new(len: usize) -> io::Result<Arena<T>> {
        #[cfg(target_family = "wasm")]
        let memory =
            bytemuck::try_zeroed_slice_box(len).map_err(|()| io::ErrorKind::OutOfMemory)?;
        #[cfg(not(target_family = "wasm"))]
        let memory = memmap2::MmapMut::map_anon(len * size_of::<T>())?;
        #[cfg(target_os = "linux")]
        if memory.len() >= HUGE_PAGE {
            // Only a hint: without huge pages, lookups are slower.
            let _ = memory.advise(memmap2::Advice::HugePage);
        }
        Ok(Arena { memory, items: PhantomData })
    }
}

// The casts cannot fail: a mapping is page-aligned, and `new` sized it in whole items.
impl<T: Pod> Deref for Arena<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.memory)
    }
}

impl<T: Pod> DerefMut for Arena<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.memory)
    }
}
