//! How much memory the system would still give this process.

use std::fs::read_to_string;
use std::path::Path;

use sysinfo::System;

/// The files of one version of Linux's control groups.
struct Hierarchy {
    /// Where it is mounted, under `/sys/fs/cgroup`. It is also its name in `/proc/self/cgroup`.
    controller: &'static str,
    /// Past `memory.high` a process is not killed, but slowed to a crawl.
    limits: &'static [&'static str],
    usage: &'static str,
    /// The keys in `memory.stat` of the file cache, which the kernel gives back when asked.
    cache: [&'static str; 2],
}

const HIERARCHIES: [Hierarchy; 2] = [
    Hierarchy {
        controller: "",
        limits: &["memory.max", "memory.high"],
        usage: "memory.current",
        cache: ["active_file", "inactive_file"],
    },
    Hierarchy {
        controller: "memory",
        limits: &["memory.limit_in_bytes"],
        usage: "memory.usage_in_bytes",
        cache: ["total_active_file", "total_inactive_file"],
    },
];

/// The addresses that one more thread takes for its stack and its heap, even before it uses them.
const BYTES_PER_THREAD: u64 = 128 << 20;

/// Free memory on the machine, or in the process's control group or address space if that has less.
pub fn available_bytes() -> Option<u64> {
    let on_machine = System::new().ok().map(|mut system| {
        system.refresh_memory();
        // On macOS, `available_memory` counts the pages that other programs are using.
        system.total_memory().saturating_sub(system.used_memory())
    });
    let memberships = read_to_string("/proc/self/cgroup").unwrap_or_default();
    let in_groups = room_in_groups(&memberships, Path::new("/sys/fs/cgroup"));
    let [limits, status] = ["limits", "status"]
        .map(|it| read_to_string(format!("/proc/self/{it}")).unwrap_or_default());
    let threads = std::thread::available_parallelism().map_or(1, |it| it.get() as u64);
    let addresses = room_for_addresses(&limits, &status, threads);
    [on_machine.filter(|&bytes| bytes > 0), in_groups, addresses].into_iter().flatten().min()
}

/// What `ulimit -v` leaves. If the stores took all of it, the next small allocation would abort.
fn room_for_addresses(limits: &str, status: &str, threads: u64) -> Option<u64> {
    let number = |text: &str, key: &str| {
        text.split_once(key)?.1.split_whitespace().next()?.parse::<u64>().ok()
    };
    let room =
        number(limits, "Max address space")?.saturating_sub(number(status, "VmSize:")? << 10);
    Some(room - (threads * BYTES_PER_THREAD).min(room / 2))
}

/// The least room in a group that holds the process. A parent's limit covers its other children too.
fn room_in_groups(memberships: &str, mounts: &Path) -> Option<u64> {
    let rooms = memberships.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let is_named = |it: &&Hierarchy| controllers.split(',').any(|name| name == it.controller);
        let hierarchy = HIERARCHIES.iter().find(is_named)?;
        let (root, group) = (mounts.join(hierarchy.controller), group.trim_start_matches('/'));
        Path::new(group).ancestors().filter_map(|group| hierarchy.room(&root.join(group))).min()
    });
    rooms.min()
}

impl Hierarchy {
    /// `None` if the group has no limit of its own.
    fn room(&self, group: &Path) -> Option<u64> {
        let number = |file: &str| read_to_string(group.join(file)).ok()?.trim().parse::<u64>().ok();
        let limit = self.limits.iter().filter_map(|file| number(file)).min()?;
        let figures = read_to_string(group.join("memory.stat")).unwrap_or_default();
        let cache = (figures.lines().filter_map(|line| line.split_once(' ')))
            .filter(|(key, _)| self.cache.contains(key))
            .filter_map(|(_, bytes)| bytes.parse::<u64>().ok());
        Some(limit.saturating_sub(number(self.usage).unwrap_or(0).saturating_sub(cache.sum())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn room(memberships: &str, files: &[(&str, &str)]) -> Option<u64> {
        let mounts = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = mounts.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, format!("{text}\n")).unwrap();
        }
        room_in_groups(memberships, mounts.path())
    }

    #[test]
    fn the_tightest_limit_counts_with_what_its_own_group_uses() {
        let own = [("a/b/memory.max", "max"), ("a/b/memory.current", "100")];
        let with = |more: &[_]| room("0::/a/b\n", &[&own, more].concat());
        assert_eq!(with(&[]), None);
        assert_eq!(with(&[("a/b/memory.high", "500")]), Some(400));
        let parent = [("a/memory.max", "1000"), ("a/memory.current", "900")];
        assert_eq!(with(&[parent[0], parent[1], ("a/b/memory.high", "500")]), Some(100));
        let cache = ("a/memory.stat", "anon 600\nactive_file 50\ninactive_file 250");
        assert_eq!(with(&[parent[0], parent[1], cache]), Some(400));
    }

    #[test]
    fn a_limit_on_addresses_leaves_room_for_threads() {
        let room = |limit: &str| {
            let limits =
                format!("Max stack size 8 8 bytes\nMax address space {limit} unlimited bytes");
            room_for_addresses(&limits, "VmPeak:\t 9 kB\nVmSize:\t 102400 kB", 2).map(|it| it >> 20)
        };
        assert_eq!(room("unlimited"), None);
        assert_eq!(room(&(1100u64 << 20).to_string()), Some(744));
        assert_eq!(room(&(300u64 << 20).to_string()), Some(100));
    }

    #[test]
    fn a_container_of_version_1_sees_its_group_as_the_root() {
        let files =
            [("memory/memory.limit_in_bytes", "800"), ("memory/memory.usage_in_bytes", "300")];
        assert_eq!(room("5:cpu:/x\n4:memory:/docker/x\n0::/\n", &files), Some(500));
    }
}
