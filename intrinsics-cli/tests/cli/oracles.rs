//! The live oracle, and the choice between it and the tables.

use std::fmt::Write;

use fastrand::Rng;
use intrinsics_db::Upgrade;

use crate::sandbox::{Run, Sandbox};

/// Retired before the oldest release that has its signatures on record.
const ANCIENT: &str = "#[link_name = \"llvm.x86.sse2.psll.dq.bs\"]\n\
                       fn shift(a: core::arch::x86_64::__m128i, bytes: i32) -> core::arch::x86_64::__m128i;";

/// The major of the toolchain's libLLVM, unless it can't be loaded.
pub(crate) fn live_major() -> Option<u64> {
    let sandbox = Sandbox::declaring("#[link_name = \"llvm.trap\"] fn trap();");
    let run = Run::of(&mut sandbox.unpinned("list lib.rs --oracle live --message-format json"));
    if run.stderr.contains("has no shared libLLVM") {
        crate::skip::say(&run.stderr);
        return None;
    }
    Some(run.json()[0]["llvm"].as_u64().unwrap())
}

#[test]
fn a_name_that_the_table_lacks_gets_a_second_opinion() {
    let Some(major) = live_major() else { return };
    let sandbox = Sandbox::declaring(ANCIENT);
    sandbox.run("check lib.rs").expect(1, "unknown_intrinsic");
    let run = sandbox.run(&format!("check lib.rs --oracle auto --llvm {major}"));
    run.expect(0, "deprecated_intrinsic");
}

#[test]
fn wrong_signatures_on_retired_names_never_kill_the_command() {
    const COUNT: usize = 1000;
    const TYPES: [&str; 10] = [
        "bool",
        "u8",
        "i32",
        "u64",
        "f32",
        "*mut u8",
        "V<i32, 4>",
        "V<f64, 8>",
        "V<u8, 3>",
        "(u8, u32)",
    ];
    let Some(major) = live_major() else { return };
    let names: Vec<_> = Upgrade::all().map(|upgrade| upgrade.name).collect();
    let mut random = Rng::with_seed(1);
    let mut source = "#[repr(simd)] struct V<T, const N: usize>([T; N]);\n".to_owned();
    for index in 0..COUNT {
        let (name, arity) = (random.choice(&names).unwrap(), random.usize(..6));
        let mut pick = || random.choice(TYPES).unwrap();
        let params: String = (0..arity).map(|_| format!("_: {}, ", pick())).collect();
        let function = format!("fn f{index}({params}) -> {};", pick());
        writeln!(source, "extern \"C\" {{ #[link_name = {name:?}] {function} }}").unwrap();
    }
    let sandbox = Sandbox::new(&[("lib.rs", &source)]);
    let run =
        sandbox.run(&format!("check lib.rs --oracle live --llvm {major} --message-format json"));
    run.expect(1, &format!("Checked {COUNT} declarations"));
    run.expect(1, " 0 unresolved");
    let is_mismatch =
        |it: &&serde_json::Value| it["message"]["code"]["code"] == "intrinsics::signature_mismatch";
    assert!(run.json().iter().filter(is_mismatch).count() > COUNT * 3 / 4);
}

#[cfg(unix)]
#[test]
fn a_newer_toolchain_that_cannot_be_loaded_makes_unknown_names_warnings() {
    let sandbox = Sandbox::declaring(
        "#[link_name = \"llvm.of.the.future\"] fn f();\n#[link_name = \"llvm.next\"] fn g();",
    );
    sandbox
        .write("script", "#!/bin/sh\nprintf 'host: h\\nrelease: 1.99.0\\nLLVM version: 99.1.0\\n'");
    let rustc = sandbox.path().join("rustc");
    // A file that we write can't be run while another test's fork still holds it open.
    let mut install = std::process::Command::new("install");
    Run::of(install.arg(sandbox.path().join("script")).arg(&rustc)).expect(0, "");
    let run = Run::of(sandbox.unpinned("check lib.rs").env("RUSTC", &rustc));
    run.expect(0, "0 errors, 2 warnings");
    assert_eq!(run.stderr.matches("LLVM 99 is newer than the tables").count(), 1);
    let run = Run::of(sandbox.unpinned("check lib.rs --oracle live").env("RUSTC", &rustc));
    run.expect(2, "no shared libLLVM");
}
