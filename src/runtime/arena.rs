//! Large arrays that come straight from the system and go straight back.
//!
//! An allocator keeps freed memory for later, so it could not honour a ceiling on resident memory.

use std::{
    io,
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

use bytemuck::Pod;
use memmap2::MmapMut;

/// The size of a huge page.
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// A zeroed array in a mapping of its own, on huge pages where the system has them.
pub(crate) struct Arena<T> {
    map: MmapMut,
    items: PhantomData<T>,
}

impl<T: Pod> Arena<T> {
    pub fn new(len: usize) -> io::Result<Arena<T>> {
        let map = MmapMut::map_anon(len * size_of::<T>())?;
        #[cfg(target_os = "linux")]
        if map.len() >= HUGE_PAGE {
            // Only a hint: without huge pages, lookups are slower.
            let _ = map.advise(memmap2::Advice::HugePage);
        }
        Ok(Arena { map, items: PhantomData })
    }

    pub fn into_map(self) -> MmapMut {
        self.map
    }
}

// The casts cannot fail: a mapping is page-aligned, and `new` sized it in whole items.
impl<T: Pod> Deref for Arena<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.map)
    }
}

impl<T: Pod> DerefMut for Arena<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.map)
    }
}
