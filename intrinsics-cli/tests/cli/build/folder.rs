//! What becomes of the folder that a check builds into.

use std::fs;
use std::path::{Path, PathBuf};

use super::{SLOW, command, findings, package};
use crate::sandbox::Run;

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

fn with_extension(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = files_in(folder);
    files.retain(|file| file.extension().is_some_and(|it| it == extension));
    files
}

#[test]
fn ir_that_is_missing_or_cut_short_is_made_again() {
    let sandbox = package(SLOW, "");
    let target = &sandbox.path().join("target");
    let damages: [&dyn Fn(&Path); 4] = [
        &|_| {},
        &|file| fs::write(file, &fs::read(file).unwrap()[..200]).unwrap(),
        &|file| fs::remove_file(file).unwrap(),
        &|file| _ = fs::remove_dir_all(file.parent().unwrap()),
    ];
    assert_eq!(findings(&sandbox, "").len(), 1);
    for damage in damages {
        let modules = with_extension(target, "ll");
        assert!(!modules.is_empty());
        modules.iter().for_each(|file| damage(file));
        assert_eq!(findings(&sandbox, "").len(), 1);
    }
}

#[test]
fn builds_for_earlier_flags_do_not_pile_up() {
    let sandbox = package(SLOW, "");
    let count = |extension| with_extension(&sandbox.path().join("target"), extension).len();
    let mut counts = Vec::new();
    for name in ["a", "b", "a"] {
        Run::of(command(&sandbox, "").env("RUSTFLAGS", format!("--cfg={name}")))
            .expect(0, "1 warning");
        assert_eq!(findings(&sandbox, &format!("--cfg {name}")).len(), 1);
        counts.push([count("ll"), count("rlib")]);
    }
    assert_eq!(counts, [counts[0]; 3]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_ends_cargo_and_leaves_no_temporary_file() {
    use std::process::{Command, Stdio};
    use std::time::Duration;

    use super::manifest;
    use crate::sandbox::Sandbox;

    fn wait_until(what: &str, is_done: impl Fn() -> bool) {
        let is_late = (0..1200).all(|_| {
            std::thread::sleep(Duration::from_millis(50));
            !is_done()
        });
        assert!(!is_late, "{what} has not happened");
    }
    // The script tells cargo's process id, and waits for cargo's end.
    let script = r#"fn main() {
        let cargo = std::os::unix::process::parent_id();
        std::fs::write("pid.new", cargo.to_string()).unwrap();
        std::fs::rename("pid.new", "pid").unwrap();
        while std::os::unix::process::parent_id() == cargo { std::thread::sleep(std::time::Duration::from_millis(50)) }
    }"#;
    // A space in the path makes the check use a temporary folder.
    let sandbox = Sandbox::new(&[
        ("a b/Cargo.toml", &manifest("user", "")),
        ("a b/src/lib.rs", ""),
        ("a b/build.rs", script),
    ]);
    let (folder, temporary) = (sandbox.path().join("a b"), sandbox.path().join("temporary"));
    fs::create_dir(&temporary).unwrap();
    for signal in ["-TERM", "-KILL"] {
        let mut check = command(&sandbox, "");
        let mut check = check
            .current_dir(&folder)
            .env("TMPDIR", &temporary)
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until("the build script's start", || folder.join("pid").exists());
        assert_eq!(fs::read_dir(&temporary).unwrap().count(), 1);
        let cargo = PathBuf::from("/proc").join(sandbox.read("a b/pid"));
        Command::new("sh").args(["-c", &format!("kill {signal} {}", check.id())]).status().unwrap();
        check.wait().unwrap();
        wait_until("cargo's end", || !cargo.exists());
        wait_until("the removal", || fs::read_dir(&temporary).unwrap().count() == 0);
        fs::remove_file(folder.join("pid")).unwrap();
    }
}
