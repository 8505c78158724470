//! Compares the built-in description of `core` with its source.

use crate::fixture::{Fixture, declare, target};
use intrinsics_source::UnresolvedKind;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

const ARCHES: [&str; 15] = [
    "x86",
    "x86_64",
    "arm",
    "aarch64",
    "arm64ec",
    "wasm32",
    "wasm64",
    "mips",
    "mips64",
    "powerpc",
    "powerpc64",
    "s390x",
    "nvptx64",
    "loongarch64",
    "hexagon",
];

/// The words in the files under `path` that follow one of `markers`.
fn words_after(markers: &[&str], path: &Path, words: &mut BTreeSet<String>) {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.for_each(|entry| words_after(markers, &entry.unwrap().path(), words));
    }
    let text = fs::read_to_string(path).unwrap();
    for after in markers.iter().flat_map(|marker| text.split(marker).skip(1)) {
        let word: String =
            after.chars().take_while(|&c| c.is_ascii_alphanumeric() || c == '_').collect();
        words.extend(word.starts_with(|c: char| !c.is_numeric()).then_some(word));
    }
}

#[test]
fn agrees_with_rust_src() {
    let Some(library) = env::var_os("RUST_SRC").map(PathBuf::from) else {
        return crate::skip::say("set RUST_SRC to the `library` folder of rust-src");
    };
    let arch_modules = [
        "x86",
        "x86_64",
        "arm",
        "aarch64",
        "wasm32",
        "wasm64",
        "wasm",
        "mips",
        "mips64",
        "powerpc",
        "powerpc64",
        "s390x",
        "nvptx",
        "loongarch64",
        "hexagon::v64",
        "hexagon::v128",
    ];
    let sources = [
        (
            "stdarch/crates/core_arch/src",
            &["pub struct ", "pub type "][..],
            arch_modules.map(|module| format!("arch::{module}")).to_vec(),
        ),
        (
            "portable-simd/crates/core_simd/src/alias.rs",
            &["        "],
            vec!["simd".into(), "simd::prelude".into()],
        ),
        ("core/src/ffi/primitives.rs", &["md\", ", "pub type "], vec!["ffi".into()]),
    ];
    let mut paths = Vec::new();
    for (source, markers, modules) in sources {
        let mut names = BTreeSet::new();
        words_after(markers, &library.join(source), &mut names);
        paths.extend(
            modules
                .iter()
                .flat_map(|module| names.iter().map(move |name| format!("{module}::{name}"))),
        );
    }
    let blocks: String = paths
        .iter()
        .map(|path| declare(&[&format!("core::{path}"), &format!("real::{path}")]))
        .collect();
    let mut fixture = Fixture::new(blocks);
    fixture.outside.insert("real".into(), library.join("core/src/lib.rs"));
    let source = fixture.read();

    let mut compared = 0;
    for arch in ARCHES {
        for declaration in source.declarations() {
            for variant in declaration.resolve(&target(arch)) {
                let [ours, real] = &variant.signature.unwrap().parameters[..] else { panic!() };
                match &real.ty {
                    // Barrier markers hold no data, so no intrinsic takes one.
                    Ok(intrinsics_core::RustType::Struct { fields, .. }) if fields.is_empty() => {}
                    Ok(_) => {
                        assert_eq!(ours.ty, real.ty, "{} on {arch}", ours.text);
                        compared += 1;
                    }
                    Err(reason) if reason.kind == UnresolvedKind::Limit => panic!("{reason}"),
                    Err(_) => {}
                }
            }
        }
    }
    assert!(compared > 3000, "only {compared} types were compared");
}
