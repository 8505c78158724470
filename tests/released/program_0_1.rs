//! Uses what the README and `docs/` of release 0.1 show. Only those names are promised.

#![allow(unsafe_code)]

use std::path::Path;

use intrinsics_check::{Check, Error, Lint, Report};
use intrinsics_core::{Checker, FloatType, IntType, RustSignature, RustcVersion, Table, Target};
use llvm_intrinsics::{LlvmType, llvm_intrinsic};

const FAULTY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/faulty");
const X86_64: &str = "x86_64-unknown-linux-gnu";

#[derive(Clone, Copy, LlvmType)]
#[llvm_type(crate = llvm_intrinsics)]
#[repr(transparent)]
struct Metres(f32);

#[llvm_intrinsic(allow(deprecated_intrinsic), features = "sse2", crate = llvm_intrinsics)]
unsafe extern "C" {}

pub(crate) fn main() {
    fn declarable<T: LlvmType>(_: T) {}
    declarable((Metres(1.0), 0_u8));

    check_a_package().unwrap();
    check_one_declaration();

    let _: fn() = intrinsics_build::link_shims;
    let _: fn([&'static str; 1]) = intrinsics_build::link_shims_of;
    let _: fn() = intrinsics_core::live::serve_if_worker;
}

fn check_a_package() -> Result<(), Error> {
    let check = Check::new(FAULTY).target(X86_64).llvm(22).rustc_version(RustcVersion::new(1, 95));
    let report: Report = check.allow(Lint::WrongArch).no_default_features(true).run()?;
    assert!(report.has_errors());
    assert_eq!(report.unchecked_calls(), 0);
    assert!(report.reach().is_empty());

    let [finding] = report.findings() else { panic!("{report}") };
    let file: &Path = finding.file();
    assert!(file.ends_with("src/lib.rs"));
    assert_eq!(finding.line(), 15);
    assert!(report.to_string().contains(finding.message()));

    assert!(Check::new("no/such/package").build(true).reach(true).run().is_err());
    Ok(())
}

fn check_one_declaration() {
    let checker = Checker::new(Table::of(22).unwrap(), RustcVersion::new(1, 95));
    let target = Target::builtin(X86_64).unwrap();
    let signature = RustSignature::new([IntType::I32.into()], FloatType::F32.into());
    let report = checker.check("llvm.sqrt.f32", &signature, &target);
    assert_eq!(report.verdict.name(), "signature_mismatch");
    assert!(report.to_string().contains("llvm.sqrt.f32"));

    // The docs name these methods, but show none of their arguments.
    let _ = (Checker::check_lowered, Checker::check_bodiless);
    let _ = (Checker::check_call, Checker::check_calls);
    let _ = Table::declaring;
    let _ = checker.with_extra([]);
}
