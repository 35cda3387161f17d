//! Real processes on loopback, in a scratch folder.
#![cfg_attr(not(all(unix, feature = "cluster")), allow(dead_code))]

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::{Run, command};

/// A walk across a field, whose steps cost `base` plus a scattered multiple of `spread`.
/// Its heuristic never overestimates, but knows nothing in two cells out of three.
pub const FIELD: &str = r#"
params = { n = 120, base = 1, spread = 0, target = 0 }
state.x = { start = 0, values = "range(n)" }
state.y = { start = 0, values = "range(n)" }
goal.when = "x * y == (n - 1) * (n - 1) + target"
heuristics.patchy = "base * (2 * n - 2 - x - y) if (x * x + 7 * y) % 3 == 0 else 0"

[[moves]]
for = "dx in [-1, 0, 1], dy in [-1, 0, 1]"
when = "abs(dx) + abs(dy) == 1 and 0 <= x + dx < n and 0 <= y + dy < n"
do = ["x += dx", "y += dy"]
cost = "base + spread * ((x * x * 31 + y * y * 17 + x * y + dx + 3) % 7)"
"#;

/// Options that make the field too large to cross, and slow to fill memory.
pub const ENDLESS: &str =
    "--set n=1000000 --heuristic zero --backend interpreter --memory-limit 1GiB";

/// A port that was free just now, and that no other test here has been given.
pub fn free_port() -> u16 {
    static GIVEN: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());
    let offered = || TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    std::iter::repeat_with(offered).find(|&port| GIVEN.lock().unwrap().insert(port)).unwrap()
}

/// Waits for as long as even a busy machine can need.
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(300), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// In the arguments of its processes, `$DIR` stands for the scratch folder.
pub struct Site {
    folder: tempfile::TempDir,
    pub ports: Vec<u16>,
    started: AtomicUsize,
}

impl Site {
    /// With no ranks, its searches are local.
    pub fn new(ranks: usize) -> Site {
        let ports: Vec<_> = (0..ranks).map(|_| free_port()).collect();
        let site = Site { folder: tempfile::tempdir().unwrap(), ports, started: 0.into() };
        site.write_hosts("hosts", &site.ports);
        site.write("field.toml", FIELD);
        site
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn write_hosts(&self, name: &str, ports: &[u16]) {
        self.write(name, ports.iter().map(|it| format!("127.0.0.1:{it}\n")).collect::<String>());
    }

    /// What messages call a rank.
    pub fn name(&self, rank: usize) -> String {
        format!("rank {rank} (127.0.0.1:{})", self.ports[rank])
    }

    pub fn command(&self, arguments: &str) -> Command {
        let folder = shlex::try_quote(self.folder.path().to_str().unwrap()).unwrap();
        let mut command = command(&arguments.replace("$DIR", &folder));
        command.env_remove("OMPI_COMM_WORLD_RANK").env_remove("SLURM_PROCID");
        command
    }

    /// Output goes to files, since a pipe that nobody reads yet would fill up.
    pub fn spawn(&self, command: &mut Command) -> Process {
        let number = self.started.fetch_add(1, Ordering::Relaxed);
        let output = ["out", "err"].map(|kind| self.path(&format!("{number}.{kind}")));
        let [stdout, stderr] = output.each_ref().map(|path| File::create(path).unwrap());
        Process { child: command.stdout(stdout).stderr(stderr).spawn().unwrap(), output }
    }

    pub fn start(&self, rank: usize, arguments: &str) -> Process {
        let hosts = if arguments.contains("--hosts") { "" } else { "--hosts $DIR/hosts" };
        let seat = if self.ports.is_empty() { "" } else { &format!("{hosts} --rank {rank}") };
        self.spawn(&mut self.command(&format!("{arguments} {seat}")))
    }

    pub fn start_all(&self, arguments: &str) -> Vec<Process> {
        (0..self.ports.len().max(1)).map(|rank| self.start(rank, arguments)).collect()
    }

    pub fn run(&self, arguments: &str) -> Run {
        finish_alike(self.start_all(arguments))
    }

    /// Runs one process without `--hosts`.
    pub fn run_locally(&self, arguments: &str) -> Run {
        self.spawn(&mut self.command(arguments)).finish()
    }

    /// The files of saves in `$DIR/saved`.
    pub fn saves(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path("saved")).into_iter().flatten().flatten();
        let is_save = |path: &PathBuf| path.extension().is_some_and(|it| it == "checkpoint");
        entries.map(|entry| entry.path()).filter(is_save).collect()
    }

    /// Starts a search that cannot end, and returns once it is under way.
    pub fn start_endless(&self, options: &str) -> Vec<Process> {
        let all =
            self.start_all(&format!("$DIR/field.toml {ENDLESS} --checkpoint $DIR/saved {options}"));
        wait_for("a save", || self.saves().pop());
        all
    }
}

/// The first one's run. The others must end as it does, and print no result.
pub fn finish_alike(processes: Vec<Process>) -> Run {
    let mut runs: Vec<_> = processes.into_iter().map(Process::finish).collect();
    for other in &runs[1..] {
        let said = format!("{}{}", runs[0].stderr, other.stderr);
        assert_eq!((other.code, other.stdout.as_str()), (runs[0].code, ""), "{said}");
    }
    runs.swap_remove(0)
}

/// Is killed when dropped.
pub struct Process {
    child: Child,
    output: [PathBuf; 2],
}

impl Process {
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn finish(mut self) -> Run {
        let code = wait_for("a process to end", || self.child.try_wait().unwrap()).code().unwrap();
        let read = |path: &Path| fs::read_to_string(path).unwrap();
        Run { code, stdout: read(&self.output[0]), stderr: read(&self.output[1]) }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _may_have_ended = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// An error and no answer, in words that include these.
#[track_caller]
pub fn assert_fails(run: &Run, words: &str) {
    assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{}", run.stderr);
    assert!(run.stderr.contains(words) && !run.stderr.contains("panicked"), "{}", run.stderr);
}
