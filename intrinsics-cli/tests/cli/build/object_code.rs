//! The functions that a check names, against the machine code of `cargo build`.

use std::collections::BTreeSet;
use std::process::Command;

use super::{build, manifest};
use crate::sandbox::{Sandbox, isolated};

const PROFILES: [&str; 6] = [
    "",
    "codegen-units = 1",
    "codegen-units = 16",
    "lto = 'thin'",
    "lto = 'fat'",
    "lto = 'fat'\ncodegen-units = 1",
];

/// A program of helpers that lack their features. Whether each is inlined into its kernel depends on its
/// size, its attribute, its crate and the profile.
fn program(seed: u64) -> Sandbox {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut main, mut library, mut calls) = (String::new(), String::new(), String::new());
    for index in 0..10 {
        let inline = random.choice(["", "", "#[inline]", "#[inline(never)]"]).unwrap();
        let rounds = format!("x = _pdep_u32(x, x >> 3) + {index};")
            .repeat(random.choice([1, 6, 70]).unwrap());
        let filler = "std::hint::black_box(std::hint::black_box(1_u8) ^ 2);"
            .repeat(random.choice([0, 300]).unwrap());
        let module = format!(
            "pub mod m{index} {{ use std::arch::x86_64::*;
                {inline} pub unsafe fn helper{index}(mut x: u32) -> u32 {{ for _ in 0..x & 7 {{ {rounds} }} x }}
                #[inline(never)] pub fn filler() {{ {filler} }}
            }}\n"
        );
        let (home, path) =
            if random.bool() { (&mut main, "crate") } else { (&mut library, "inner") };
        *home += &module;
        for copy in 0..random.usize(1..3) {
            main += &format!(
                "#[target_feature(enable = \"bmi2\")]
                unsafe fn kernel{index}_{copy}(x: u32) -> u32 {{ {path}::m{index}::helper{index}(x) + {copy} }}\n"
            );
            calls += &format!("x = kernel{index}_{copy}(x); {path}::m{index}::filler();");
        }
    }
    main += &format!(
        "fn main() {{ let mut x = std::process::id(); unsafe {{ {calls} }} println!(\"{{x}}\") }}"
    );
    Sandbox::new(&[
        ("src/main.rs", &main),
        ("inner/Cargo.toml", &manifest("inner", "")),
        ("inner/src/lib.rs", &library),
    ])
}

/// The functions whose machine code calls `core::arch`. `None` if there is no objdump.
fn in_object_code(sandbox: &Sandbox) -> Option<BTreeSet<String>> {
    let mut cargo = Command::new(env!("CARGO"));
    isolated(&mut cargo).current_dir(sandbox.path()).args([
        "build",
        "--quiet",
        "--release",
        "--target-dir=plain",
    ]);
    assert!(cargo.status().unwrap().success());
    let mut objdump = Command::new("objdump");
    let listing =
        objdump.current_dir(sandbox.path()).args(["-dC", "plain/release/user"]).output().ok()?;
    let (mut found, mut function) = (BTreeSet::new(), "");
    for line in std::str::from_utf8(&listing.stdout).unwrap().lines() {
        if line.ends_with(">:") {
            function = line.split("::").find(|it| it.starts_with("helper")).unwrap_or(line);
        } else if line.contains("_pdep_u32") && !function.contains("_pdep_u32") {
            found.insert(
                function.split(|it: char| !it.is_alphanumeric()).next().unwrap().to_owned(),
            );
        }
    }
    Some(found)
}

#[test]
#[ignore = "it builds each program twelve times"]
fn the_functions_that_are_named_are_those_whose_object_code_calls_core_arch() {
    let mut outcomes = BTreeSet::new();
    for seed in 0..2 {
        let sandbox = program(seed);
        for profile in PROFILES {
            let more =
                format!("[dependencies]\ninner.path = 'inner'\n[profile.release]\n{profile}");
            sandbox.write("Cargo.toml", manifest("user", &more));
            let Some(expected) = in_object_code(&sandbox) else {
                return crate::skip::say("there is no objdump");
            };
            let findings = build(&sandbox, "--message-format json -A undetected_feature").json();
            let messages = findings.iter().map(|it| it["message"]["message"].as_str().unwrap());
            let named =
                BTreeSet::from_iter(messages.map(|it| it.split('`').nth(1).unwrap().to_owned()));
            assert_eq!(named, expected, "seed {seed} with {profile:?}");
            outcomes.insert((seed, named));
        }
    }
    assert!(outcomes.len() > 4, "the profiles hardly matter: {outcomes:?}");
}
