//! The limits that the system puts on this process's memory.

use std::{fs, path::Path};

/// Address space that no lease covers: the program's code, and what its allocator has reserved.
#[cfg(unix)]
pub(crate) const UNCHARGED_ADDRESSES: u64 = 96 << 20;

/// How much memory the limit on address space (`ulimit -v`) leaves room for, if there is one.
pub(crate) fn address_space() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::As)
        .current
        .map(|limit| limit.saturating_sub(UNCHARGED_ADDRESSES));
    #[cfg(not(unix))]
    None
}

/// The least limit of this process's control group and of those around it, if there is one.
pub(crate) fn container_memory() -> Option<u64> {
    least_limit(&fs::read_to_string("/proc/self/cgroup").ok()?, Path::new("/sys/fs/cgroup"))
}

/// Inside a container the group's path may not exist, and the root is then the group itself.
fn least_limit(groups: &str, root: &Path) -> Option<u64> {
    let files_of = |line| {
        let (controllers, group) = str::split_once(line, ':')?.1.split_once(":/")?;
        let (folder, name) = match controllers {
            "" => ("", "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                ("memory", "memory.limit_in_bytes")
            }
            _ => return None,
        };
        Some(
            Path::new(group).ancestors().map(move |group| root.join(folder).join(group).join(name)),
        )
    };
    let files = groups.lines().filter_map(files_of).flatten();
    files.filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok()).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_group_counts_in_either_version() {
        let root = tempfile::tempdir().unwrap();
        let limit_of = |groups| least_limit(groups, root.path());
        let write = |file: &str, text| {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap()
        };
        write("jobs/7/memory.max", "max\n");
        assert_eq!(limit_of("0::/jobs/7\n"), None);
        write("jobs/memory.max", "3000\n");
        write("memory.max", "5000\n");
        assert_eq!((limit_of("0::/jobs/7\n"), limit_of("0::/\n")), (Some(3000), Some(5000)));
        write("memory/memory.limit_in_bytes", "2000\n");
        assert_eq!(limit_of("5:cpu:/jobs\n4:memory:/docker/unseen\n"), Some(2000));
    }
}
