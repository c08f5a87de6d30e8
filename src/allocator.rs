//! The programs' allocator, set up to take little more memory or address space than is in use.
//!
//! This is a module of both programs, and not of the library.
#![allow(unsafe_code)]

use mimalloc::sys::{mi_option_allow_thp, mi_option_arena_reserve, mi_option_purge_delay};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Rust allocates before `main`, so this runs earlier still: just after mimalloc's own constructor.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_START: extern "C" fn() = configure;

extern "C" fn configure() {
    // By default mimalloc reserves 1 GiB at a time, which `ulimit -v` counts. This is in KiB.
    mimalloc::option_set(mi_option_arena_reserve, 32 << 10);
    // It also keeps freed memory for a while, and rounds it up to huge pages. Set after its
    // constructor, the second option leaves the tables their huge pages, as `no_thp` does not.
    mimalloc::option_set(mi_option_purge_delay, 0);
    mimalloc::option_set(mi_option_allow_thp, 0);
}
