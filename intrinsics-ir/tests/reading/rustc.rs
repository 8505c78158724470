//! What rustc really writes is all known.

use std::process::Command;

use intrinsics_ir::IrModule;

use crate::all_unknown;

/// Counts a printed module's instructions by their indentation, which the reader pays no heed to.
fn printed_instructions(text: &str) -> usize {
    let is_instruction = |line: &&str| {
        line.strip_prefix("  ").is_some_and(|rest| !rest.starts_with([' ', ']', ';']))
    };
    text.lines().filter(is_instruction).count()
}

#[test]
fn every_line_of_a_program_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("program.ll");
    for flags in [["-g", "-Copt-level=0"], ["-g", "-O"], ["-Zfewer-names", "-O"]] {
        let mut rustc = Command::new("rustc");
        rustc.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reading/program.rs"));
        rustc.args(["--edition=2024", "--emit=llvm-ir", "-Ccodegen-units=1"]).args(flags);
        assert!(
            rustc.env("RUSTC_BOOTSTRAP", "1").arg("-o").arg(&output).status().unwrap().success()
        );

        let text = std::fs::read_to_string(&output).unwrap();
        let module = IrModule::read(&text);
        assert_eq!(all_unknown(&module), []);
        let read: usize = module.functions.iter().map(|it| it.body().instructions().count()).sum();
        assert!(read > 1000);
        assert_eq!(read, printed_instructions(&text), "{flags:?}");
    }
}
