//! A suffix that is read is spelt back the same, and any name gets a verdict.

#![no_main]

use std::sync::LazyLock;

use intrinsics_core::{Checker, RustcVersion, Table, Target, demangle, mangle};

static TARGET: LazyLock<Target> = LazyLock::new(|| Target::of_arch("x86_64").next().unwrap());

libfuzzer_sys::fuzz_target!(|suffix: &str| {
    if let Some(slots) = demangle(suffix) {
        assert_eq!(mangle("", &slots), suffix);
    }
    // Any other name is unknown, and the search for near ones would take all the time.
    if !suffix.starts_with('.') {
        return;
    }
    let checker = Checker::new(Table::nearest(22), RustcVersion::new(1, 95));
    for stem in ["llvm.is.constant", "llvm.masked.gather", "llvm.vector.interleave2"] {
        checker.check_name(&format!("{stem}{suffix}"), "", &TARGET).findings();
    }
});
