//! Building from an `Intrinsics.lock` of version 1, whose release had faults.

use std::fs;
use std::path::{Path, PathBuf};

use intrinsics_shim::{Lock, Review};

use crate::package::{Package, assert_says};
use crate::support::{REPOSITORY, has_library};

fn stored(name: &str) -> PathBuf {
    Path::new(REPOSITORY).join("tests/released/shims").join(name)
}

/// A package with the stored file, those of its declarations that have these names, and `main`.
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn package(names: &[&str], main: &str) -> Package {
    let source = fs::read_to_string(stored("src/lib.rs")).unwrap();
    let is_wanted = |item: &&str| names.iter().any(|name| item.contains(&format!("fn {name}(")));
    let items = Vec::from_iter(source.split("\n\n").filter(is_wanted)).join("\n");
    let items = items.replace("pub unsafe", "#[allow(deprecated)] pub unsafe");
    let package = Package::new(&format!("{items} fn main() {{ unsafe {{ {main} }} }}"));
    fs::copy(stored("Intrinsics.lock"), package.path("Intrinsics.lock")).unwrap();
    package
}

#[test]
fn only_the_entries_that_a_fault_may_have_spoilt_are_not_used_as_they_are() {
    let (lock, mut found) = (Lock::read(&stored("")).unwrap().unwrap(), Vec::new());
    for request in lock.requests() {
        for (entry, review) in lock.reviewed_entries(&request) {
            let verdict = match review {
                Review::Sound => continue,
                Review::Mended(_) => "mended",
                Review::Spoilt(_) => "spoilt",
            };
            found.push(format!("{} {} {verdict}", request.link_name, entry.targets[0].triple));
        }
    }
    let expected = [
        "@checked x86_64-unknown-linux-gnu spoilt",
        "@double x86_64-unknown-linux-gnu mended",
        "@extended x86_64-unknown-linux-gnu spoilt",
        "@field i686-pc-windows-msvc spoilt",
        "@greater x86_64-unknown-linux-gnu spoilt",
        "@lane aarch64-apple-darwin spoilt",
        "@lane aarch64-unknown-linux-gnu spoilt",
        "@quad aarch64-apple-darwin spoilt",
        "@split x86_64-unknown-linux-gnu spoilt",
        "@strict x86_64-unknown-linux-gnu spoilt",
        "@turn aarch64-apple-darwin spoilt",
        "llvm.sqrt.v16f32 x86_64-unknown-linux-gnu mended",
    ];
    assert_eq!(found, expected);
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn sound_and_mended_entries_build_with_no_llvm() {
    if !crate::registers::shows_upper_halves() {
        return;
    }
    let main = r#"
        let (mut values, in_use): (_, u32);
        values = [1.0_f32; 8];
        std::hint::black_box(double as unsafe fn(_))(values.as_mut_ptr());
        let root = std::hint::black_box(naked_roots as unsafe fn(_) -> [f32; 16])([9.0_f32; 16])[15];
        std::arch::asm!("xgetbv", in("ecx") 1, out("eax") in_use, out("edx") _);
        print!("{} {} {} {root} {}", product(1 << 8, 1 << 31), sine(0.0), values[7], in_use & 0x44);"#;
    let package = package(&["product", "sine", "double", "naked_roots"], main);
    assert_eq!(package.run(), "0 0 2 3 0");
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn a_spoilt_entry_is_an_error_until_it_is_prepared_again() {
    let main = "let (mut out, mut flag) = (0, 0); checked(&mut out, &mut flag, &6, &7, 0, 0); print!(\"{out}\")";
    let package = package(&["checked"], main);
    assert_says(&package.errors(), &["`mulq`", "`cargo intrinsics prepare`"]);
    let (status, messages) = package.prepare(&["--check"]);
    assert_eq!(status, 1);
    assert_says(&messages, &["is stale", "`@checked` from an earlier release"]);
    if has_library() {
        let package = package.prepared(&["--target=host-tuple"]);
        assert_says(&package.lock(), &["version 2"]);
        assert_eq!(package.run(), "42");
    }
}

#[test]
fn a_file_with_only_sound_entries_is_fresh() {
    let package = Package::new(
        r#"#[llvm_intrinsic("llvm.x86.sse42.crc32.32.32", features = "sse4.2")]
           #[llvm_intrinsic("llvm.aarch64.crc32cw", features = "crc")]
           pub unsafe fn crc(a: u32, b: u32) -> u32 { a ^ b }
           fn main() {}"#,
    );
    fs::copy(stored("../package/Intrinsics.lock"), package.path("Intrinsics.lock")).unwrap();
    let (status, messages) = package.prepare(&["--check"]);
    assert_eq!((status, package.run()), (0, String::new()), "{messages}");
}

#[test]
fn a_stored_entry_serves_each_target_that_it_fits() {
    let lock = Lock::read(&stored("../package")).unwrap().unwrap();
    let served = |request, triple: &str| {
        let target = intrinsics_core::Target::builtin(triple).unwrap();
        let build = intrinsics_shim::WholeBuild::plain(target);
        lock.serving(&request, &build).unwrap().swap_remove(0).code.unwrap().body
    };
    let mut requests = lock.requests();
    assert!(served(requests.next().unwrap(), "aarch64-linux-android").contains("crc32cw"));
    assert!(served(requests.next().unwrap(), "x86_64-pc-windows-msvc").contains("crc32l"));
}
