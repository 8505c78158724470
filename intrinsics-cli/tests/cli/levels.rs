//! Lint levels and the exit status.

use crate::sandbox::Sandbox;

const WRONG: &str = "#[link_name = \"llvm.sqrt.f32\"] fn sqrt(x: i32) -> f32;";
const MISSPELT: &str = "#[link_name = \"llvm.sqrt\"] fn sqrt(x: f32) -> f32;";

#[test]
fn the_later_flag_wins() {
    let sandbox = Sandbox::declaring(WRONG);
    sandbox.run("check lib.rs").expect(1, "1 error, 0 warnings");
    sandbox.run("check lib.rs -W signature-mismatch").expect(0, "0 errors, 1 warning");
    let flags = "-D signature_mismatch -A intrinsics::signature_mismatch";
    sandbox.run(&format!("check lib.rs {flags}")).expect(0, "0 errors, 0 warnings");
    sandbox.run(&format!("check lib.rs {flags} -D signature_mismatch")).expect(1, "1 error");
}

#[test]
fn warnings_can_be_denied_together() {
    let sandbox = Sandbox::declaring(MISSPELT);
    sandbox.run("check lib.rs").expect(0, "1 warning");
    sandbox.run("check lib.rs -D warnings").expect(1, "1 error");
    sandbox.run("check lib.rs -A noncanonical_name -D warnings").expect(0, "0 errors");
}

#[test]
fn an_attribute_beats_the_flags() {
    let allow = "#[cfg_attr(false, allow(intrinsics::signature_mismatch))]";
    let sandbox = Sandbox::declaring(&format!("{allow}\n{WRONG}\n{WRONG}"));
    sandbox.run("check lib.rs -D signature_mismatch").expect(1, "1 error,");
}

#[test]
fn list_passes_whatever_it_finds() {
    Sandbox::declaring(WRONG).run("list lib.rs").expect(0, "1 declaration");
}

#[test]
fn an_attribute_covers_a_file_that_is_not_read() {
    let module = r#"mod generated { include!(concat!(env!("UNSET"), "/a.rs")); }"#;
    let allowed = format!("#[cfg_attr(false, allow(intrinsics::unresolved_declaration))] {module}");
    let sandbox = Sandbox::new(&[("a.rs", module), ("b.rs", &allowed)]);
    sandbox.run("check a.rs -D warnings").expect(1, "1 error");
    sandbox.run("check b.rs -D warnings").expect(0, "0 errors");
}
