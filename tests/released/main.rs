//! What was written against a release still works. The other files here never change.
//! `tests/shims/stored.rs` builds from the two `Intrinsics.lock` among them.

mod program_0_1;

use intrinsics_check::{Check, RustcVersion};

#[test]
fn a_program_for_the_api_of_0_1() {
    program_0_1::main();
}

#[test]
fn a_configuration_and_a_version_1_baseline() {
    let package = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/package");
    let check = Check::new(package).rustc_version(RustcVersion::new(1, 95));
    let findings = check.run().unwrap().findings().len();
    let accepted = check.baseline(format!("{package}/baseline-1.json")).run().unwrap();
    assert_eq!(findings, 8);
    assert_eq!(
        accepted.to_string(),
        "Checked 7 declarations and 1 call on 2 targets against LLVM 21 and 22: 0 errors, 0 warnings, 8 in the baseline, 1 unresolved; 0 calls unchecked"
    );
}
