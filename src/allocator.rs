//! The programs' allocator, set up to take little more memory or address space than is in use.
//!
//! Both binaries include this module. The library does not. The system's allocator would make them
//! about a tenth slower.
#![allow(unsafe_code)]

use mimalloc::sys::{mi_option_allow_thp, mi_option_arena_reserve, mi_option_purge_delay};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs `configure` just after mimalloc's own constructor, because Rust allocates before `main`.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_START: extern "C" fn() = configure;

extern "C" fn configure() {
    // Reserve 32 MiB at a time (the unit is KiB). `ulimit -v` would count the default 1 GiB.
    mimalloc::option_set(mi_option_arena_reserve, 32 << 10);
    // Return freed memory at once, and do not round allocations up to huge pages. Set after
    // mimalloc's constructor, `allow_thp` leaves the tables their huge pages, unlike `no_thp`.
    mimalloc::option_set(mi_option_purge_delay, 0);
    mimalloc::option_set(mi_option_allow_thp, 0);
}
