//! What depending on the facade adds to a first `cargo check`.

#[path = "../tests/support/mod.rs"]
mod support;
mod timing;

use std::fs;
use std::path::Path;

use support::{REPOSITORY, Source, cargo, succeed};
use timing::best_of;

fn check(dependencies: &str) {
    let package = Source::new("");
    let manifest =
        format!("package.name = 'user'\nlib.path = 'lib.rs'\n[dependencies]\n{dependencies}");
    fs::write(package.path("Cargo.toml"), manifest).unwrap();
    fs::copy(Path::new(REPOSITORY).join("Cargo.lock"), package.path("Cargo.lock")).unwrap();
    // Cargo compiles a package from a registry so, and only that of a path incrementally.
    succeed(cargo().env("CARGO_INCREMENTAL", "0").current_dir(package.path("")).args([
        "check",
        "--offline",
        "--target-dir=target",
    ]));
}

fn main() {
    let facade = |shims| {
        format!("llvm-intrinsics = {{ path = {REPOSITORY:?}, default-features = {shims} }}")
    };
    let example =
        format!("bit-tricks.path = {:?}", Path::new(REPOSITORY).join("examples/bit-tricks"));
    let [usual, without, with, prepared] = best_of(
        3,
        [
            &mut || check("serde_derive = '1'"),
            &mut || check(&facade(false)),
            &mut || check(&facade(true)),
            &mut || check(&example),
        ],
    );
    let rivals = [("without shims", without), ("with shims", with), ("a prepared crate", prepared)];
    for (name, seconds) in rivals {
        println!("{name}: {seconds:.1} s, {:.2} times serde_derive", seconds / usual);
    }
}
