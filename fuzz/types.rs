//! A type or a signature that is read prints as text that reads the same, and gets a verdict.

#![no_main]

use std::sync::LazyLock;

use intrinsics_core::{Checker, Pattern, RustcVersion, Signature, Speller, Table, Target, Type};

static TARGET: LazyLock<Target> = LazyLock::new(|| Target::of_arch("x86_64").next().unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = text.parse::<Pattern>();
    if let Ok(ty) = text.parse::<Type>() {
        Speller::new(&TARGET).spell(&ty);
        assert_eq!(ty.to_string().parse(), Ok(ty));
    }
    if let Ok(signature) = text.parse::<Signature>() {
        let checker = Checker::new(Table::nearest(22), RustcVersion::new(1, 95));
        for name in ["llvm.bswap", "llvm.vector.deinterleave2", "llvm.aarch64.neon.smull"] {
            checker.check_lowered(name, &signature, &TARGET).findings();
        }
        assert_eq!(signature.to_string().parse(), Ok(signature));
    }
});
