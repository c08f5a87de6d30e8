//! The limits that the system puts on this process's memory.

use std::{fs, path::Path};

/// Address space that no lease covers: the program's code, and what its allocator has reserved.
pub(crate) const UNCHARGED_ADDRESSES: u64 = 96 << 20;

/// The limit on address space (`ulimit -v`), if there is one.
pub(crate) fn address_limit() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(unix))]
    None
}

/// How much memory a new solver can have under the limit on address space, if there is one. A host
/// such as Python may have taken much of that limit already.
pub(crate) fn address_space() -> Option<u64> {
    let limit = address_limit()?;
    let mapped = field(Path::new("/proc/self/status"), "VmSize:").map_or(0, |kib| kib << 10);
    Some(limit.saturating_sub(UNCHARGED_ADDRESSES.max(mapped)))
}

/// Under a limit on address space, makes new threads share the arenas of the C library's allocator.
/// Each thread would otherwise reserve 64 MiB for an arena of its own.
#[allow(unsafe_code)]
pub(crate) fn conserve_address_space() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if address_limit().is_some() {
        // SAFETY: this only sets a parameter of the allocator, under the allocator's own lock.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}

/// The least of the machine's memory and the limits of this process's control groups, on Linux.
pub(crate) fn system_memory() -> Option<u64> {
    least_limit(Path::new("/"))
}

/// [`system_memory`], for a system whose `proc` and `sys` are in `root`.
fn least_limit(root: &Path) -> Option<u64> {
    let machine = field(&root.join("proc/meminfo"), "MemTotal:").map(|kib| kib << 10);
    let groups = fs::read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    let limits = groups.lines().filter_map(|line| group_limit(line, &root.join("sys/fs/cgroup")));
    limits.chain(machine).min()
}

/// The least limit on the group that a line of `/proc/self/cgroup` names, and on those above it.
///
/// Inside a container the group's path may not exist, and `mount` is then the group itself. Version 1
/// gives the limits of groups that are out of sight as `hierarchical_memory_limit`.
fn group_limit(line: &str, mount: &Path) -> Option<u64> {
    let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
    let limits_of = |group: &Path| {
        if controllers.is_empty() {
            ["memory.max", "memory.high"].map(|name| field(&mount.join(group).join(name), ""))
        } else if controllers.split(',').any(|name| name == "memory") {
            let folder = mount.join("memory").join(group);
            [
                field(&folder.join("memory.limit_in_bytes"), ""),
                field(&folder.join("memory.stat"), "hierarchical_memory_limit "),
            ]
        } else {
            [None; 2]
        }
    };
    Path::new(group).ancestors().flat_map(limits_of).flatten().min()
}

/// The number after `label`, on the first line of `file` that starts with `label`.
fn field(file: &Path, label: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    let rest = text.lines().find_map(|line| line.strip_prefix(label))?;
    rest.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_limit_counts_in_either_version_of_control_groups() {
        let root = tempfile::tempdir().unwrap();
        assert_eq!(least_limit(root.path()), None);
        for (file, text, limit) in [
            ("proc/meminfo", "MemTotal:       9 kB\nMemFree:        1 kB\n", 9216),
            ("proc/self/cgroup", "0::/jobs/7\n", 9216),
            ("sys/fs/cgroup/jobs/7/memory.max", "max\n", 9216),
            ("sys/fs/cgroup/memory.max", "8000\n", 8000),
            ("sys/fs/cgroup/jobs/memory.max", "7000\n", 7000),
            ("sys/fs/cgroup/jobs/7/memory.high", "6000\n", 6000),
            ("proc/self/cgroup", "0::/\n", 8000),
            ("proc/self/cgroup", "5:cpu:/jobs\n4:memory:/docker/unseen\n", 9216),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n", 5000),
            ("sys/fs/cgroup/memory/memory.stat", "rss 1\nhierarchical_memory_limit 4000\n", 4000),
        ] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
            assert_eq!(least_limit(root.path()), Some(limit), "after {file}");
        }
    }
}
