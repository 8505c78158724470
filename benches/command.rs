//! `cargo intrinsics check` against parsing, against rustc, and against itself on more input.

#[path = "../tests/support/mod.rs"]
mod support;
mod timing;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use intrinsics_db::Table;
use support::{GATES, Source, cargo, json_lines, succeed};
use timing::best_of;

fn main() {
    let built = succeed(cargo().args([
        "build",
        "--release",
        "-pcargo-intrinsics",
        "--message-format=json",
    ]));
    let artifacts = json_lines(&built.stdout);
    let program = artifacts.iter().rev().find_map(|it| it["executable"].as_str()).unwrap();
    let check = |path: &Path| {
        let mut command = Command::new(program);
        command.arg("check").arg(path).stderr(Stdio::null());
        command
    };
    let measures: [(&str, Measure); 7] = [
        ("small", one_small_file),
        ("declarations", ten_times_the_declarations),
        ("modules", ten_times_the_modules),
        ("build", a_build),
        ("findings", ten_times_the_findings),
        ("guards", guards),
        ("core_arch", core_arch),
    ];
    // Names after `--` choose among the measures. Cargo adds a flag of its own.
    let chosen = Vec::from_iter(std::env::args().skip(1).filter(|it| !it.starts_with('-')));
    for (name, measure) in measures {
        if chosen.is_empty() || chosen.iter().any(|it| it == name) {
            measure(&check);
        }
    }
}

type Measure = fn(Check<'_>);
type Check<'a> = &'a dyn Fn(&Path) -> Command;

fn one_small_file(check: Check<'_>) {
    let source = Source::new(&format!(
        r#"{GATES} unsafe extern "unadjusted" {{ #[link_name = "llvm.sqrt.f32"] fn sqrt(x: f32) -> f32; }}
        pub fn root(x: f32) -> f32 {{ unsafe {{ sqrt(x) }} }}"#
    ));
    let mut rustc = Command::new("rustc");
    rustc.current_dir(source.path("")).env("RUSTC_BOOTSTRAP", "1");
    rustc.args(["lib.rs", "--edition=2024", "--crate-type=lib", "--emit=metadata"]);
    let [ours, rustc] =
        best_of(40, [&mut || run(check(&source.path("lib.rs"))), &mut || _ = succeed(&mut rustc)]);
    println!(
        "one small file: {:.1} ms, {:.2} times rustc --emit=metadata",
        ours * 1e3,
        ours / rustc
    );
}

fn ten_times_the_declarations(check: Check<'_>) {
    let names = Table::nearest(22)
        .intrinsics()
        .map(|it| it.name())
        .filter(|it| it.starts_with("llvm.x86."));
    let mut decl = Command::new(check(Path::new("")).get_program());
    decl.args(["decl", "--oracle=tables"]);
    let written = String::from_utf8(decl.args(names).output().unwrap().stdout).unwrap();
    let (types, block) = written.split_once("unsafe extern").unwrap();
    let items: Vec<_> =
        block.split("    #[link_name").skip(1).filter_map(|it| it.split_once(";\n")).collect();
    let generate = |count: usize| {
        let mut items = items.iter().cycle();
        let modules = (0..count / 100).map(|index| {
            let block: String =
                items.by_ref().take(100).map(|(item, _)| format!("#[link_name{item};\n")).collect();
            format!("mod m{index} {{ use super::*; unsafe extern \"unadjusted\" {{\n{block}}} }}\n")
        });
        Source::new(&(types.to_owned() + &modules.collect::<String>()))
    };
    let sources = [6_000, 60_000].map(generate);
    let [small, large] = sources.each_ref().map(|source| move || check(&source.path("lib.rs")));
    let [less, more] = [small(), large()].map(peak_megabytes);
    let [short, long] = best_of(5, [&mut || run(small()), &mut || run(large())]);
    println!(
        "60,000 declarations: {long:.2} s and {more:.0} MB, {:.1} and {:.1} times 6,000",
        long / short,
        more / less
    );
}

/// Each module declares an intrinsic and calls it, and gets the type from its parent by a glob import.
/// In the second crate, the parent also imports every module's names.
fn ten_times_the_modules(check: Check<'_>) {
    for (has_globs, what) in [(false, "modules"), (true, "glob imports")] {
        let module = |index: usize| {
            let declaration = format!(
                "#[link_name = \"llvm.x86.sse42.crc32.32.32\"] pub fn f{index}(a: Word, b: Own{index}) -> Word;"
            );
            let export = if has_globs { format!("pub use m{index}::*;") } else { String::new() };
            let callee = if has_globs { index / 2 } else { index };
            format!(
                "pub mod m{index} {{ use super::*; pub type Own{index} = u32; unsafe extern \"unadjusted\" {{ {declaration} }}
                #[target_feature(enable = \"sse4.2\")] pub unsafe fn g{index}(a: u32) -> u32 {{ f{callee}(a, a) }} }} {export}\n"
            )
        };
        let sources = [1_000, 10_000].map(|count| {
            Source::new(
                &("pub type Word = u32;".to_owned() + &String::from_iter((0..count).map(module))),
            )
        });
        let [small, large] = sources.each_ref().map(|source| move || check(&source.path("lib.rs")));
        let [short, long] = best_of(5, [&mut || run(small()), &mut || run(large())]);
        println!("10,000 {what}: {long:.2} s, {:.1} times 1,000", long / short);
    }
}

/// A package that depends on some published SIMD crates.
fn a_build(check: Check<'_>) {
    let package = Source::new("");
    let crates = ["aes = '=0.9.4'", "chacha20 = '=0.10.2'", "simd-json = '=0.19.0'"].join("\n");
    let manifest =
        format!("[package]\nname = 'user'\n[lib]\npath = 'lib.rs'\n[dependencies]\n{crates}");
    fs::write(package.path("Cargo.toml"), manifest).unwrap();
    let (folder, target) = (package.path(""), package.path("target"));
    succeed(cargo().arg("fetch").current_dir(&folder));
    let ours = || {
        let mut command = check(&folder);
        command
            .arg("--build")
            .env("CARGO_TARGET_DIR", &target)
            .env("INTRINSICS_CACHE", target.join("trials"));
        run(command)
    };
    let [build, cold, warm] = best_of(
        2,
        [
            &mut || {
                _ = fs::remove_dir_all(&target);
                succeed(
                    cargo()
                        .args(["build", "--release"])
                        .current_dir(&folder)
                        .env("CARGO_TARGET_DIR", &target),
                );
            },
            &mut || ours(),
            &mut || ours(),
        ],
    );
    println!(
        "--build: {cold:.1} s, {:.2} times cargo build --release; {warm:.2} s with no change",
        cold / build
    );
}

/// A package in which each function has a finding.
fn ten_times_the_findings(check: Check<'_>) {
    let generate = |count: u32| {
        let function = |index| {
            format!(
                "#[inline(never)] pub unsafe fn f{index}(x: u32) -> u32 {{ _pdep_u32(x, {index}) + 1 }}\n"
            )
        };
        let package = Source::new(&String::from_iter(
            ["use std::arch::x86_64::*;\n".to_owned()].into_iter().chain((0..count).map(function)),
        ));
        fs::write(package.path("Cargo.toml"), "[package]\nname = 'user'\n[lib]\npath = 'lib.rs'")
            .unwrap();
        package
    };
    let [few, many] = [900, 9_000].map(generate);
    let built = |package: &Source, is_cold: bool| {
        if is_cold {
            _ = fs::remove_dir_all(package.path("target"));
        }
        let mut command = check(&package.path(""));
        command.arg("--build").env("CARGO_TARGET_DIR", package.path("target"));
        run(command)
    };
    for (is_cold, state) in [(true, "cold"), (false, "with no change")] {
        let [short, long] =
            best_of(2, [&mut || built(&few, is_cold), &mut || built(&many, is_cold)]);
        println!(
            "--build with 9,000 findings, {state}: {long:.2} s, {:.1} times 900",
            long / short
        );
    }
}

/// What the analysis of guards adds to a cold build of the program in `SIMD_PROGRAM`.
fn guards(check: Check<'_>) {
    let Some(folder) = std::env::var_os("SIMD_PROGRAM") else {
        return println!("skipped guards: set SIMD_PROGRAM to a package that calls SIMD crates");
    };
    let scratch = tempfile::tempdir().unwrap();
    let target = scratch.path().join("target");
    let built = || {
        let mut command = check(Path::new(&folder));
        command.arg("--build").env("CARGO_TARGET_DIR", &target);
        command
    };
    let forget_verdicts = || {
        let files = target.join("intrinsics/plain").read_dir().unwrap().map(|it| it.unwrap());
        let kept = files.filter(|it| it.file_name().to_string_lossy().starts_with("guards-"));
        kept.for_each(|file| fs::remove_file(file.path()).unwrap());
    };
    let [cold, analysed, unchanged] = best_of(
        2,
        [
            &mut || {
                _ = fs::remove_dir_all(&target);
                run(built())
            },
            &mut || {
                forget_verdicts();
                run(built())
            },
            &mut || run(built()),
        ],
    );
    forget_verdicts();
    let (megabytes, added) = (peak_megabytes(built()), analysed - unchanged);
    println!(
        "guards: {added:.2} s and {megabytes:.0} MB, {:.0}% more than the {:.1} s of a cold --build without; {unchanged:.2} s with no change",
        100.0 * added / (cold - added),
        cold - added
    );
}

fn core_arch(check: Check<'_>) {
    let Some(library) = std::env::var_os("RUST_SRC") else {
        return println!(
            "skipped core_arch: set RUST_SRC to the `library` folder of rust-src 1.95"
        );
    };
    let folder = &Path::new(&library).join("stdarch/crates/core_arch");
    let caches = tempfile::tempdir().unwrap();
    let with = |flags: &[&str], cache: &str| {
        let mut command = check(folder);
        command.args(flags).env("INTRINSICS_CACHE", caches.path().join(cache));
        command
    };
    run(with(&[], "warm"));
    // Workers are started only for a cold cache, and GNU time would count the largest of them.
    let megabytes = peak_megabytes(with(&[], "warm"));
    let (mut files, mut round) = (Vec::new(), 0);
    rust_files(&folder.join("src"), &mut files);
    let texts = || files.iter().map(|path| fs::read_to_string(path).unwrap());
    let [parsing, tables, warm, cold] = best_of(
        7,
        [
            &mut || texts().for_each(|text| _ = syn::parse_file(&text)),
            &mut || run(with(&["--oracle=tables"], "warm")),
            &mut || run(with(&[], "warm")),
            &mut || {
                round += 1;
                run(with(&[], &format!("cold {round}")))
            },
        ],
    );
    println!("core_arch: {megabytes:.0} MB; syn::parse_file takes {parsing:.2} s");
    for (name, time) in [("tables", tables), ("a warm cache", warm), ("a cold cache", cold)] {
        println!("core_arch with {name}: {time:.2} s, {:.2} times syn::parse_file", time / parsing);
    }
}

fn rust_files(folder: &Path, files: &mut Vec<PathBuf>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            rust_files(&path, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
}

fn run(mut check: Command) {
    assert!(matches!(check.status().unwrap().code(), Some(0 | 1)), "{check:?}");
}

/// As GNU time gives it, or not a number without that.
fn peak_megabytes(check: Command) -> f64 {
    let mut time = Command::new("time");
    time.envs(check.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output = time.args(["-f", "%M"]).arg(check.get_program()).args(check.get_args()).output();
    let kilobytes =
        output.ok().and_then(|it| String::from_utf8(it.stderr).ok()?.lines().last()?.parse().ok());
    kilobytes.unwrap_or(f64::NAN) / 1e3
}
