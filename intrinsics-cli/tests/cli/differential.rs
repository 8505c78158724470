//! A clean check means that rustc compiles the call, on seeded random calls for each back end.
//!
//! `DIFFERENTIAL_SEED` and `DIFFERENTIAL_COUNT` choose other and more calls.

use std::process::Command;

use intrinsics_core::{Table, architectures};
use serde_json::Value;

use crate::sandbox::{Run, Sandbox};

/// The start of its intrinsics' names, a target, a processor and features.
const BACK_ENDS: [(&str, &str, &str, &str); 14] = [
    ("x86.", "x86_64-unknown-linux-gnu", "skylake-avx512", ""),
    ("aarch64.neon.", "aarch64-unknown-linux-gnu", "generic", ""),
    ("aarch64.sve.", "aarch64-unknown-linux-gnu", "generic", "+sve"),
    ("arm.", "armv7-unknown-linux-gnueabihf", "cortex-a55", "+neon"),
    ("riscv.", "riscv64gc-unknown-linux-gnu", "generic-rv64", "+v"),
    ("ppc.", "powerpc64le-unknown-linux-gnu", "pwr9", ""),
    ("s390.", "s390x-unknown-linux-gnu", "z14", ""),
    ("loongarch.", "loongarch64-unknown-linux-gnu", "la664", ""),
    ("wasm.", "wasm32-unknown-unknown", "generic", "+simd128"),
    ("mips.", "mipsel-unknown-linux-gnu", "mips32r5", "+msa,+fp64"),
    ("hexagon.", "hexagon-unknown-linux-musl", "hexagonv68", "+hvxv68"),
    ("nvvm.", "nvptx64-nvidia-cuda", "sm_80", ""),
    ("amdgcn.", "amdgcn-amd-amdhsa", "gfx1030", ""),
    ("", "aarch64-unknown-linux-gnu", "generic", ""),
];

/// With this, no target's standard library is needed.
const NO_CORE: &str = r#"#![feature(no_core, lang_items, auto_traits)]
#![no_core]
#[lang = "pointee_sized"] pub trait PointeeSized {}
#[lang = "meta_sized"] pub trait MetaSized: PointeeSized {}
#[lang = "sized"] pub trait Sized: MetaSized {}
#[lang = "copy"] pub trait Copy {}
#[lang = "freeze"] unsafe auto trait Freeze {}
#[lang = "unpin"] auto trait Unpin {}
#[lang = "drop_in_place"] unsafe fn drop_in_place<T: PointeeSized>(_: *mut T) {}
"#;

/// The declaration that `show` gives, and a function that calls it.
fn program(entry: &Value, rng: &mut fastrand::Rng) -> Option<String> {
    let rust = entry["rust"]
        .as_str()
        .filter(|it| !it.contains("...") && !it.contains("llvm_intrinsics::"))?;
    let (name, rest) = rust.split_once("pub fn ")?.1.split_once('(')?;
    let (params, rest) = rest.split_once(')')?;
    let (mut inputs, mut arguments) = (Vec::new(), Vec::new());
    for (index, param) in params.split(", ").filter(|it| !it.is_empty()).enumerate() {
        let (variable, ty) = param.split_once(": ")?;
        let is_immediate =
            entry["immediates"].as_array()?.iter().any(|it| it["argument"] == index + 1);
        let value = rng.choice([0, 0, 1, 1, 2, 4, 8, 100])?;
        arguments.push(match ty {
            "bool" if is_immediate => rng.bool().to_string(),
            _ if is_immediate => format!("{value}{ty}"),
            _ => {
                inputs.push(param);
                variable.to_owned()
            }
        });
    }
    let lines = rust.lines().filter(|it| !it.starts_with("#[derive"));
    let (gates, items): (Vec<_>, Vec<_>) = lines.partition(|it| it.starts_with("#!"));
    let (inputs, arguments, result) =
        (inputs.join(", "), arguments.join(", "), rest.split(';').next()?);
    let caller =
        format!("#[no_mangle] pub unsafe fn caller({inputs}){result} {{ {name}({arguments}) }}");
    Some([&gates.join("\n"), NO_CORE, &items.join("\n"), &caller].join("\n"))
}

/// `None` if rustc refuses the program for its types.
fn compiles(sandbox: &Sandbox, target: &str, cpu: &str, features: &str) -> Option<bool> {
    let mut rustc = Command::new("rustc");
    rustc.current_dir(sandbox.path()).env("RUSTC_BOOTSTRAP", "1").env("RUSTC_ICE", "0");
    rustc.args([
        "lib.rs",
        "--crate-type=lib",
        "--edition=2021",
        "-O",
        "-Awarnings",
        "--target",
        target,
    ]);
    rustc.arg(if target.starts_with("nvptx") { "--emit=asm" } else { "--emit=obj" });
    let run = Run::of(
        rustc.args([format!("-Ctarget-cpu={cpu}"), format!("-Ctarget-feature={features}")]),
    );
    (!run.stderr.contains("error[E")).then_some(run.status == Some(0))
}

#[test]
fn a_clean_check_means_that_rustc_compiles_the_call() {
    let Some(_) = crate::library::find() else { return };
    let setting =
        |name, default| std::env::var(name).map_or(default, |it: String| it.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(setting("DIFFERENTIAL_SEED", 1));
    let (sandbox, mut counts, mut wrong) = (Sandbox::new(&[]), [0, 0], Vec::new());
    for (prefix, target, cpu, features) in BACK_ENDS {
        let is_own = |name: &&str| {
            name[5..].starts_with(prefix) && architectures(name).is_none() == prefix.is_empty()
        };
        let names =
            Vec::from_iter(Table::nearest(22).intrinsics().map(|it| it.name()).filter(is_own));
        for _ in 0..setting("DIFFERENTIAL_COUNT", 4) {
            let name = names[rng.usize(..names.len())];
            let show = format!("show {name} --target {target} --message-format json");
            let entries = Run::of(&mut sandbox.unpinned(&show)).json();
            let Some(program) = entries.first().and_then(|it| program(it, &mut rng)) else {
                continue;
            };
            sandbox.write("lib.rs", &program);
            let Some(compiles) = compiles(&sandbox, target, cpu, features) else { continue };
            counts[usize::from(compiles)] += 1;
            for oracle in ["auto", "tables"] {
                let mut check = sandbox.unpinned(&format!(
                    "check lib.rs --oracle {oracle} --target {target} --target-cpu {cpu}"
                ));
                let said =
                    Run::of(check.args(
                        (!features.is_empty()).then(|| format!("--target-feature={features}")),
                    ))
                    .stderr;
                let is_clean =
                    said.contains(": 0 errors, 0 warnings, 0 unresolved; 0 calls unchecked");
                // A vendor's rule may forbid what compiles, but these two lints claim that it doesn't.
                let claims_failure =
                    ["unsupported_call", "wrong_abi"].iter().any(|it| said.contains(it));
                if compiles && claims_failure || !compiles && is_clean {
                    wrong.push(format!("{name} on {target} with {oracle}:\n{said}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(counts.iter().all(|it| *it >= 5), "too few failures or successes: {counts:?}");
}
