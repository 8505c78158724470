//! Any source, with its `macro_rules!`, is read or refused.

#![no_main]

use std::sync::Arc;

use intrinsics_source::{Cfg, CrateSource, Edition, Isolated};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // These would have it read files that the fuzzer did not write.
    if text.contains("include") || text.contains("path") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("lib.rs");
    std::fs::write(&root, text).unwrap();
    let Ok(source) = CrateSource::read(&root, Edition::E2024, "llvm.", Arc::new(Isolated)) else {
        return;
    };
    for declaration in source.declarations() {
        declaration.resolve(&Cfg::new());
        declaration.span().whole_lines();
    }
    for call in source.calls() {
        (0..call.arguments.len()).for_each(|index| _ = source.value(call, index, &Cfg::new()));
    }
});
