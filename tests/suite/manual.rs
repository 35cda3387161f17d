//! The commands in the README and the manual print what those pages show, and their links lead somewhere.
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// These build and install, which `.ci/run` and `.ci/packages` do.
const BUILDERS: [&str; 4] = ["cargo ", "npm ", "pip ", "uvx "];

/// Stand-ins for the programs that reach other machines. They run two ranks on this one.
const STAND_INS: &str = r#"
    scp() { :; }
    ssh() { shift 2; "$@"; }
    on_two() { for rank in 0 1; do
        env $1=$rank $2=$rank sh -c 'shift 2; exec "$@"' sh "$@" & done; wait; }
    srun() { on_two SLURM_PROCID SLURM_LOCALID "$@"; }
    mpirun() { shift 2; on_two OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_LOCAL_RANK "$@"; }
"#;

fn pages() -> Vec<(PathBuf, String)> {
    let all = walkdir::WalkDir::new("docs").into_iter().map(|it| it.unwrap().into_path());
    let all = all.chain(["README.md", "CHANGELOG.md", "puzzles/README.md"].map(PathBuf::from));
    let pages = all.filter(|it| it.extension().is_some_and(|it| it == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The fenced blocks of a page, each with the words after its opening fence.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// A scratch folder in which `puzzles/` is the shipped one.
fn checkout() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let puzzles = Path::new(env!("CARGO_MANIFEST_DIR")).join("puzzles");
    std::os::unix::fs::symlink(puzzles, folder.path().join("puzzles")).unwrap();
    let player = r#"<script id="source" type="application/json">null</script>"#;
    std::fs::write(folder.path().join("player.html"), player).unwrap();
    folder
}

fn shell(command: &str, folder: &Path) -> Output {
    let programs = Path::new(env!("CARGO_BIN_EXE_solve")).parent().unwrap();
    Command::new("sh")
        .args(["-c", &format!("exec 2>&1; PATH=\"$0:$PATH\"; {command}")])
        .arg(programs)
        .current_dir(folder)
        .env_remove("CLICOLOR_FORCE")
        .env("SOLVE_CACHE_DIR", folder.join("cache"))
        .env("SOLVE_PLAYER", folder.join("player.html"))
        .output()
        .unwrap()
}

/// `...` on a line of its own stands for any lines, and `[..]` for any text.
fn check_console(block: &str, folder: &Path) {
    for example in format!("\n{block}").split("\n$ ").skip(1) {
        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
        let printed = String::from_utf8(shell(command, folder).stdout).unwrap();
        let lines = |text: &str| {
            text.trim_end().lines().flat_map(|it| [it.trim_end(), "\n"]).collect::<String>()
        };
        snapbox::assert_data_eq!(lines(&printed), lines(shown));
    }
}

/// A block that begins `toml swap.toml` adds to the file of that name.
fn follow(page: &str) -> usize {
    let (folder, mut count) = (checkout(), 0);
    for (language, block) in blocks(page) {
        if let Some(path) = language.strip_prefix("toml ").map(|name| folder.path().join(name)) {
            std::fs::write(&path, std::fs::read_to_string(&path).unwrap_or_default() + block)
                .unwrap();
        } else if language == "console" {
            check_console(block, folder.path());
            count += 1;
        } else if language == "sh" && !block.contains("--hosts") {
            let commands = block.replace("cargo run --release --", "solve");
            for command in
                commands.lines().filter(|line| !BUILDERS.iter().any(|it| line.starts_with(it)))
            {
                let output = shell(command, folder.path());
                assert!(
                    output.status.success(),
                    "{command}\n{}",
                    String::from_utf8_lossy(&output.stdout)
                );
            }
        }
    }
    count
}

/// The wheel's tests run the examples in Python.
#[test]
fn every_command_shown_works() {
    assert!(pages().iter().map(|(_, page)| follow(page)).sum::<usize>() > 50);
}

#[test]
#[cfg(feature = "cluster")]
fn the_scripts_for_several_machines_work() {
    use crate::common::ranks::free_port;
    let page = include_str!("../../docs/guides/cluster.md");
    let scripts =
        Vec::from_iter(blocks(page).filter(|it| it.0 == "sh" && it.1.contains("--hosts")));
    assert_eq!(scripts.len(), 3);
    for (_, script) in scripts {
        let (folder, ports) = (checkout(), [free_port(), free_port()]);
        let hosts = String::from_iter(ports.map(|it| format!("127.0.0.1:{it}\n")));
        // The scripts count ports up from 7000, and these need not be neighbours.
        let counted = format!("{} + {} *", ports[0], i32::from(ports[1]) - i32::from(ports[0]));
        let script = script.replace("7000 +", &counted).replace("$(hostname)", "127.0.0.1");
        let files = format!(
            "cp puzzles/bbwwe.toml puzzle.toml; printf '{hosts}' > hosts.txt; echo a-long-enough-secret > secret"
        );
        let output = shell(&format!("{files}\n{STAND_INS}\n{script}"), folder.path());
        let printed = String::from_utf8_lossy(&output.stdout);
        assert_eq!(printed.matches("Solved: cost 5").count(), 1, "{script}\n{printed}");
    }
}

#[test]
fn the_readme_shows_a_shipped_puzzle() {
    let shown = blocks(include_str!("../../README.md")).find(|it| it.0 == "toml").unwrap().1;
    assert_eq!(include_str!("../../puzzles/bbwwe.toml").split_once('\n').unwrap().1, shown);
}

/// As GitHub makes it from a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase();
    words.replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "").replace(' ', "-")
}

#[test]
fn every_link_leads_somewhere_and_the_index_has_every_page() {
    let (index, mut broken) = (include_str!("../../docs/README.md"), Vec::new());
    for (path, page) in pages() {
        let prose = String::from_iter(page.split("```").step_by(2));
        let links = prose.split("](").skip(1).filter_map(|it| Some(it.split_once(')')?.0));
        for link in links.filter(|it| !it.starts_with("http")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let text = std::fs::read_to_string(&target).unwrap_or_default();
            let has_anchor = text.lines().any(|it| it.starts_with('#') && anchor(it) == wanted);
            if !target.exists() || !(wanted.is_empty() || has_anchor) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
        if let Some(name) =
            path.strip_prefix("docs").ok().filter(|it| *it != Path::new("README.md"))
        {
            assert!(
                index.contains(&format!("({})", name.display())),
                "{name:?} is not in the index"
            );
        }
    }
    assert_eq!(broken, [""; 0]);
}
