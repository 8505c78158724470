//! Runs rustc and reads the declarations in its LLVM IR.

use std::collections::HashMap;
use std::process::Command;

use intrinsics_core::{Signature, Target};

use crate::source::LINK_PREFIX;

/// What rustc prints, or its errors.
pub(crate) fn run(args: &[&str]) -> Result<String, String> {
    let output = Command::new(std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()))
        .envs([("RUSTC_BOOTSTRAP", "1"), ("RUSTC_ICE", "0")])
        .args(args)
        .output()
        .expect("rustc should run");
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

/// The signature of each numbered intrinsic in a crate.
pub(crate) fn declarations(
    source: &str,
    target: &Target,
) -> Result<HashMap<usize, Signature>, String> {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("cases.rs"), folder.path().join("cases.ll"));
    std::fs::write(&input, source).unwrap();
    // Some targets have no default processor.
    let cpu = match target.arch() {
        "amdgpu" => "gfx900",
        "avr" => "atmega328p",
        _ => target.cpu(),
    };
    run(&[
        input.to_str().unwrap(),
        "--emit=llvm-ir",
        // rustc's intermediate files go here too, and have the same names in every test.
        &format!("--out-dir={}", folder.path().display()),
        &format!("--target={target}"),
        &format!("-Ctarget-cpu={cpu}"),
        "--crate-type=lib",
        "--edition=2021",
        "-Cno-prepopulate-passes",
        "-Cpanic=abort",
    ])?;
    let ir = std::fs::read_to_string(output).unwrap();
    let named: HashMap<_, _> =
        ir.lines().filter_map(|line| line.strip_prefix('%')?.split_once(" = type ")).collect();
    Ok(ir.lines().filter_map(|line| declaration(line, &named)).collect())
}

fn declaration(line: &str, named: &HashMap<&str, &str>) -> Option<(usize, Signature)> {
    let (result, rest) = line.strip_prefix("declare ")?.split_once(&format!("@{LINK_PREFIX}"))?;
    let (number, params) = rest.split_once('(')?;
    let (params, _) = params.split_once(" unnamed_addr")?;
    let text = expand(&format!("{result}({params}"), named);
    Some((number.parse().ok()?, text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))))
}

/// Replaces each named struct by its fields.
fn expand(text: &str, named: &HashMap<&str, &str>) -> String {
    let Some((before, rest)) = text.split_once('%') else { return text.to_owned() };
    let end = match rest.strip_prefix('"') {
        Some(quoted) => quoted.find('"').unwrap() + 2,
        None => rest.find([' ', ',', ')', ']']).unwrap(),
    };
    let (name, after) = rest.split_at(end);
    format!("{before}{}{}", expand(named[name], named), expand(after, named))
}
