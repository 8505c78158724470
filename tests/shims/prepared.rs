//! `cargo intrinsics prepare`, and building from its file.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::package::{Package, assert_says};
use crate::support::builder::Builder;
use crate::support::{GATES, REPOSITORY, has_library, succeed};

const HOST: &[&str] = &["--target=host-tuple"];
const SQRT: &str = r#"#[llvm_intrinsic("llvm.sqrt.bf16")] fn sqrt(bits: u16) -> u16;
                      fn main() { print!("{:x}", sqrt(0x4110)) }"#;

fn scaled(range: &str, scale: u32) -> String {
    format!(
        r#"#[llvm_intrinsic("llvm.umul.fix.i32", range(N = {range}))]
           fn product<const N: u32>(a: u32, b: u32) -> u32;
           fn main() {{ print!("{{}}", product::<{scale}>(16, 16)) }}"#
    )
}

fn triples(lock: &str, link_name: &str) -> BTreeSet<String> {
    let section = lock.split("\nshim ").find(|it| it.lines().next() == Some(link_name)).unwrap();
    let targets = section.lines().filter_map(|line| line.strip_prefix("target "));
    targets.map(|it| it.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn a_package_builds_from_the_file_alone() {
    if !has_library() {
        return;
    }
    let package = Package::new(SQRT);
    assert_says(&package.errors(), &["`shims`", "`cargo intrinsics prepare`"]);
    assert_eq!(package.prepare(&["--check"]).0, 1);
    let package = package.prepared(&[]);
    assert_eq!((package.run(), package.prepare(&["--check"]).0), ("4040".to_owned(), 0));

    let lock = package.lock();
    let wanted = ["x86_64-apple-darwin", "aarch64-pc-windows-msvc", "riscv64gc-unknown-linux-gnu"];
    assert!(wanted.iter().all(|it| triples(&lock, "llvm.sqrt.bf16").contains(*it)), "{lock}");
    assert_says(&package.prepare(&[]).1, &["Fresh"]);
    fs::remove_file(package.path("Intrinsics.lock")).unwrap();
    assert_says(&package.errors(), &["`cargo intrinsics prepare`"]);
    assert_eq!(package.prepared(&[]).lock(), lock);
}

#[test]
fn the_signature_is_still_verified() {
    if has_library() {
        let package = Package::new(SQRT).prepared(HOST);
        package.set_main(&SQRT.replace("bits: u16", "bits: u32"));
        assert_says(&package.errors(), &["intrinsics::signature_mismatch"]);
        package.set_main(&format!("#[allow(non_camel_case_types)] type u16 = u32; {SQRT}"));
        assert_says(&package.errors(), &["mismatched types"]);
    }
}

#[test]
fn an_entry_for_another_declaration_is_never_used() {
    if !has_library() {
        return;
    }
    let package = Package::new(&scaled("1..=2", 2)).prepared(HOST);
    assert_eq!(package.run(), "64");
    let feature = if cfg!(target_arch = "aarch64") { "crc" } else { "bmi2" };
    let with_feature =
        scaled("1..=2", 2).replace("range(", &format!("features = {feature:?}, range("));
    for changed in [scaled("1..=3", 3), scaled("1..=2", 2).replace("umul", "smul"), with_feature] {
        package.set_main(&changed);
        assert_says(&package.errors(), &["as it is now written", "run `cargo intrinsics prepare`"]);
        let (status, messages) = package.prepare(&["--check", HOST[0]]);
        assert_eq!(status, 1);
        assert_says(
            &messages,
            &["is stale", "at src/main.rs:2", "(N = 1..=2), which nothing asks for"],
        );
    }
    package.set_main(&scaled("1..=3", 3));
    assert_eq!(package.prepared(HOST).run(), "32");
}

#[test]
fn targets_are_the_given_ones_or_else_the_configured() {
    if !has_library() {
        return;
    }
    let configured = "[package.metadata.intrinsics]\ntargets = ['s390x-unknown-linux-gnu']";
    let source =
        r#"#[llvm_intrinsic("llvm.bswap.i32")] fn swap(x: u32) -> u32; fn main() { swap(1); }"#;
    let package = Package::with(source, configured).prepared(&[]);
    let only = |triple: &str| BTreeSet::from([triple.to_owned()]);
    assert_eq!(triples(&package.lock(), "llvm.bswap.i32"), only("s390x-unknown-linux-gnu"));
    assert_says(&package.errors(), &["does not have it for", "--target"]);
    assert_eq!(package.prepare(&["--check", HOST[0]]).0, 1);
    let package = package.prepared(&["--target=aarch64-apple-darwin"]);
    assert_eq!(triples(&package.lock(), "llvm.bswap.i32"), only("aarch64-apple-darwin"));
}

#[test]
fn each_configuration_has_its_shims() {
    if !has_library() {
        return;
    }
    let source = r#"
        #[cfg(target_os = "none")] #[llvm_intrinsic("llvm.aarch64.rndr")] fn bare() -> (u64, bool);
        #[cfg(windows)] #[llvm_intrinsic("llvm.x86.sse2.pause")] fn pause();
        #[cfg(test)] #[llvm_intrinsic("llvm.ctpop.i64", features = "popcnt")] fn ones(x: u64) -> u64;
        #[cfg_attr(feature = "fast", target_feature(enable = "crc"))]
        #[cfg(target_arch = "aarch64")] #[llvm_intrinsic("llvm.bswap.i64")] unsafe fn swap(x: u64) -> u64;
        fn main() {}"#;
    let lock = Package::with(source, "[features]\nfast = []").prepared(&[]).lock();
    assert!(triples(&lock, "llvm.aarch64.rndr").iter().eq(["aarch64-unknown-none"]), "{lock}");
    assert!(triples(&lock, "llvm.x86.sse2.pause").iter().all(|it| it.contains("windows")));
    assert!(triples(&lock, "llvm.ctpop.i64").iter().all(|it| it.contains("86")));
    assert_says(
        &lock,
        &["bswap.i64\nparameters 1\n\n", "bswap.i64\nparameters 1\nfeature crc\n\n"],
    );
}

#[test]
fn a_damaged_file_is_an_error_that_names_it() {
    if !has_library() {
        return;
    }
    let package = Package::new(SQRT).prepared(HOST);
    let clean = package.lock();
    assert_eq!(package.run(), "4040");
    let cases = [
        (clean.replacen("| ", "| // ", 1), "does not match its checksum"),
        (clean[..clean.len() / 2].to_owned(), "does not finish with `end`"),
        (String::new(), "does not start with its version"),
        (clean.replacen("\nshim", "\n<<<<<<< HEAD\nshim", 1), "conflict marker at line 4"),
    ];
    for (text, cause) in cases {
        package.write("Intrinsics.lock", &text);
        assert_says(&package.errors(), &["Intrinsics.lock", cause]);
        let (status, messages) = package.prepare(&["--check", HOST[0]]);
        assert!(status == 1 && messages.contains(cause), "{messages}");
        assert_says(&package.prepare(HOST).1, &[cause, "is replaced"]);
        assert_eq!(package.lock(), clean);
    }

    let later = clean.replace("version 2", "version 3");
    package.write("Intrinsics.lock", &later);
    assert_says(&package.errors(), &["Intrinsics.lock", "from a later release"]);
    assert_eq!((package.prepare(HOST).0, package.lock()), (2, later));

    package.write("Intrinsics.lock", &format!("\u{feff}{}", clean.replace('\n', "\r\n")));
    assert_eq!((package.run(), package.prepare(&["--check", HOST[0]]).0), ("4040".to_owned(), 0));
}

#[test]
fn a_shim_that_no_target_can_have_leaves_the_file_alone() {
    if !has_library() {
        return;
    }
    let package = Package::new(SQRT).prepared(HOST);
    let before = package.lock();
    let cases = [
        (r#""llvm.sqrd.f32")] fn f(x: f32) -> f32"#, "has no intrinsic"),
        (r#""llvm.sqrt.f32", features = "avx3")] fn f(x: f32) -> f32"#, "no target feature `avx3`"),
        (r#""llvm.umul.fix.i32")] fn f<const N: u32>(a: u32, b: u32) -> u32"#, "`range(N = "),
        (r#""llvm.sqrt.f32")] fn f() -> f32"#, "parameters are 1 and 0"),
    ];
    for (declaration, cause) in cases {
        package.set_main(&format!("#[llvm_intrinsic({declaration};\n{SQRT}"));
        let (status, messages) = package.prepare(&[]);
        assert_says(&messages, &["src/main.rs:2", cause]);
        assert_eq!((status, &package.lock()), (2, &before));
    }
}

#[test]
fn a_block_takes_its_shims_from_the_file() {
    if !has_library() {
        return;
    }
    let package = Package::new("");
    let source = crate::support::Source::new(&format!(
        r#"{GATES} #[llvm_intrinsics::llvm_intrinsic] unsafe extern "unadjusted" {{
            #[link_name = "llvm.sqrt.bf16"] safe fn root(_: u16) -> u16;
            #[link_name = "llvm.ctpop.i8"] safe fn ones(x: u8) -> u8;
        }}
        fn main() {{ print!("{{:x}} {{}}", root(0x4110), ones(7)) }}"#
    ));
    fs::copy(source.path("lib.rs"), package.path("src/main.rs")).unwrap();
    let package = package.prepared(HOST);
    assert_eq!(package.lock().matches("\nshim ").count(), 1);
    let output = succeed(&mut package.cargo_of(Builder::Nightly, "run"));
    assert_eq!(output.stdout, b"4040 3");
}

#[test]
fn shims_from_a_procedural_macro_or_a_build_script_are_covered() {
    if !has_library() {
        return;
    }
    let source = r#"
        include!(concat!(env!("OUT_DIR"), "/made.rs"));
        maker::shim!(bswap i32);
        #[cfg(target_arch = "s390x")] maker::shim!(ctpop i32);
        fn main() { print!("{:x} {:x}", bswap(1), sqrt(0x4110)) }"#;
    let package = Package::with(source, "maker.path = 'maker'");
    package.write(
        "maker/Cargo.toml",
        "package = { name = 'maker', edition = '2024' }\nlib.proc-macro = true",
    );
    package.write(
        "maker/src/lib.rs",
        r##"#[proc_macro] pub fn shim(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
            let words = input.to_string();
            let (name, ty) = words.split_once(' ').unwrap();
            format!(r#"#[llvm_intrinsic("llvm.{name}.{ty}")] fn {name}(x: {ty}) -> {ty};"#).parse().unwrap()
        }"##,
    );
    package.write(
        "build.rs",
        r##"fn main() {
            let text = concat!("#[llvm_intrinsic(\"llvm", ".sqrt.bf16\")] fn sqrt(bits: u16) -> u16;");
            std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", text).unwrap();
        }"##,
    );
    succeed(package.cargo("metadata").arg("--format-version=1"));
    let flags = [HOST[0], "--target=s390x-unknown-linux-gnu"];
    let package = package.prepared(&flags);
    assert_eq!(package.run(), "1000000 4040");
    let lock = package.lock();
    assert!(triples(&lock, "llvm.ctpop.i32").contains("s390x-unknown-linux-gnu"));
    // Cargo has nothing to build this time, unless it is made to.
    assert_eq!(package.prepare(&[&flags[..], &["--check"]].concat()).0, 0);

    package.write("maker/src/lib.rs", "not Rust");
    assert_says(&package.prepare(&flags).1, &["does not build here"]);
    assert_eq!(package.lock(), lock);
}

#[test]
fn the_fixture_agrees_with_plain_rust_from_the_file_alone() {
    if !has_library() {
        return;
    }
    let package = Package::with("", "fastrand = '2'\nlibc = '0.2'");
    fs::remove_dir_all(package.path("src")).unwrap();
    let manifest = fs::read_to_string(package.path("Cargo.toml")).unwrap();
    let fixture = Path::new(REPOSITORY).join("tests/shims/fixture/src");
    let main = fs::read_dir(fixture.join("bin")).unwrap().next().unwrap().unwrap().path();
    let main = if main.is_dir() { main.join("main.rs") } else { main };
    let crates = format!(
        "[lib]\nname = 'shims'\npath = '{}'\n[[bin]]\nname = 'prepared-fixture'\npath = '{}'\n",
        fixture.join("lib.rs").display(),
        main.display()
    );
    package.write("Cargo.toml", &format!("{manifest}\n{crates}"));
    succeed(package.cargo("metadata").arg("--format-version=1"));
    let package = package.prepared(HOST);
    assert_eq!(succeed(&mut package.cargo("run")).stdout, b"all agree\n");
}

#[test]
fn the_example_is_prepared() {
    let example = Path::new(REPOSITORY).join("examples/bit-tricks");
    let (status, messages) = Package::new("").prepare(&["--check", example.to_str().unwrap()]);
    assert_eq!(status, 0, "{messages}");
}
