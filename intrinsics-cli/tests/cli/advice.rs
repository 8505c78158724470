//! What we suggest in place of a retired intrinsic, put to rustc.

use std::collections::BTreeSet;
use std::process::Command;

use intrinsics_core::immediates::immediate_values;
use intrinsics_core::toolchain::Toolchain;
use intrinsics_core::{Speller, Table, Target};
use intrinsics_db::Upgrade;

use crate::sandbox::{Run, Sandbox, X86_64, block};

/// Each finding's helps, for a crate that declares every plain x86 intrinsic which `llvm` rewrites.
fn helps(llvm: u32, flags: &str) -> (Vec<String>, Vec<(String, Vec<String>)>) {
    let target = Target::builtin("x86_64-unknown-linux-gnu").unwrap();
    let (mut speller, mut items) = (Speller::new(&target), String::new());
    let retired =
        Upgrade::all().filter(|it| it.name.starts_with("llvm.x86.") && it.releases.contains(llvm));
    for (index, Upgrade { name, old, .. }) in retired.enumerate() {
        let signature = old.to_string().parse().ok();
        let function =
            signature.and_then(|it| speller.function(&format!("f{index}"), &it, &[], None));
        items.extend(function.map(|it| format!("#[link_name = {name:?}] {it};\n")));
    }
    let sandbox = Sandbox::new(&[("lib.rs", &(speller.definitions().concat() + &block(&items)))]);
    let lines = sandbox.run(&format!("check lib.rs {X86_64} --message-format json {flags}")).json();
    let retired = lines
        .iter()
        .map(|it| &it["message"])
        .filter(|it| it["code"]["code"] == "intrinsics::deprecated_intrinsic");
    let helps = retired.map(|message| {
        let children =
            message["children"].as_array().unwrap().iter().filter(|it| it["level"] == "help");
        let name = message["message"].as_str().unwrap().split('`').nth(1).unwrap();
        (name.to_owned(), children.map(|it| it["message"].as_str().unwrap().to_owned()).collect())
    });
    (speller.definitions().to_vec(), helps.collect())
}

#[test]
fn a_name_is_kept_where_rust_can_declare_no_replacement() {
    let of = |helps: &[(String, Vec<String>)], name: &str| {
        helps.iter().find(|it| it.0 == format!("llvm.x86.{name}")).unwrap().1.join("\n")
    };
    let (_, today) = helps(22, "");
    let names = [
        "avx512.mask.compress.d.512",
        "avx512.mask.expand.load.ps.256",
        "avx512.mask.fpclass.ps.512",
        "avx512.mask.cvttps2dq.128",
        "avx512.mask.cvtdq2ps.256",
        "avx512.cvtw2mask.512",
    ];
    insta::assert_snapshot!(names.map(|name| format!("{name}\n{}\n", of(&today, name))).join("\n"));
    // That rustc casts the mask of an intrinsic that is not overloaded.
    let (_, later) = helps(22, "--rustc-version 1.97");
    assert!(
        of(&later, names[2]).contains("(arg0: F32x16, arg1: i32) -> i16;"),
        "{}",
        of(&later, names[2])
    );
    assert!(of(&later, names[0]).starts_with("keeping this name is fine"));
}

/// A module that declares an intrinsic as a help says, and calls it.
fn calling(link_name: &str, function: &str, structs: &[&str], llvm: u32) -> String {
    let (name, rest) =
        function.trim_start_matches("fn ").trim_end_matches(';').split_once('(').unwrap();
    let table = Table::nearest(llvm);
    let immediates = table.properties(table.lookup(link_name).unwrap().name()).unwrap().immediates;
    let params = rest.split(", ").filter_map(|it| it.split_once(':')).enumerate();
    let arguments =
        params.map(|(index, (param, _))| match immediates.iter().any(|it| it.param == index) {
            true if link_name.starts_with("llvm.x86.") => {
                let values = immediate_values(link_name, llvm, index);
                values.and_then(|it| it.iter().next()).unwrap_or(4).to_string()
            }
            true => "false".to_owned(),
            false => param.to_owned(),
        });
    format!(
        "use super::*; {} unsafe extern \"unadjusted\" {{ #[link_name = {link_name:?}] {function} }}
         #[unsafe(export_name = module_path!())] unsafe fn call({rest} {{ {name}({}) }}",
        structs.concat(),
        Vec::from_iter(arguments).join(", "),
    )
}

#[test]
fn each_suggestion_compiles() {
    let rustc = Toolchain::from_environment().unwrap();
    let Some(llvm) =
        rustc.llvm.filter(|it| Table::of(*it).is_some() && cfg!(target_arch = "x86_64"))
    else {
        return crate::skip::say("it needs a rustc for x86_64 whose LLVM has a table");
    };
    let (structs, findings) =
        helps(llvm, &format!("--llvm {llvm} --rustc-version {}", rustc.version));
    let (mut modules, mut operations) = (BTreeSet::new(), BTreeSet::new());
    for (retired, helps) in &findings {
        let lines = Vec::from_iter(helps.iter().flat_map(|it| it.lines()));
        let structs = Vec::from_iter(lines.iter().copied().filter(|it| it.starts_with("#[repr")));
        let before = modules.len();
        for pair in lines.windows(2).filter(|it| it[1].starts_with("fn ")) {
            let link_name = pair[0].split('"').nth(1).unwrap_or(retired);
            modules.insert(calling(link_name, pair[1], &structs, llvm));
        }
        let quoted = || lines[0].split('`').skip(1).step_by(2);
        operations.extend(quoted().filter(|it| it.starts_with("simd_")));
        let is_declared = modules.len() > before || lines.iter().any(|it| it.starts_with("fn "));
        let differs = lines[0].starts_with("use `llvm.") && !lines[0].contains("same signature");
        assert!(is_declared || !differs, "{retired}: {helps:?}");
    }
    assert!(modules.len() > 100 && operations.len() > 8, "{} {operations:?}", modules.len());
    let modules =
        modules.iter().enumerate().map(|(index, it)| format!("mod m{index} {{ {it} }}\n"));
    let gate = rustc.version.intrinsic_abi_gate().unwrap_or_default();
    let source = format!(
        "#![feature(core_intrinsics, f16, link_llvm_intrinsics, repr_simd, simd_ffi, {gate})]
         use core::intrinsics::simd::{{{}}}; {} {}",
        Vec::from_iter(operations).join(", "),
        structs.concat(),
        String::from_iter(modules).replace("unadjusted", rustc.version.intrinsic_abi()),
    );
    let sandbox = Sandbox::new(&[("lib.rs", &source)]);
    let mut compile = Command::new("rustc");
    compile.current_dir(sandbox.path()).env("RUSTC_BOOTSTRAP", "1");
    compile.args(
        "lib.rs --crate-type=lib --edition=2021 --emit=obj -Awarnings -Zverify-llvm-ir -O"
            .split(' '),
    );
    compile.args([
        "-Ctarget-cpu=sapphirerapids",
        "-Ctarget-feature=+avx10.2,+avxvnniint8,+avxvnniint16,+xop",
    ]);
    Run::of(&mut compile).expect(0, "");
}
