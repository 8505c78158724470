//! The intrinsics behind the C functions for SVE, SME and NEON's `bfloat16`.
//!
//! clang's headers only declare these. So clang compiles a call of each, and its IR is read.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use intrinsics_ir::{IrInstruction, IrModule};

use super::words::{LinkNamesByName, words};

const HEADERS: [&str; 3] = ["arm_sve.h", "arm_sme.h", "arm_neon.h"];

/// The starts of the extensions that the functions need.
const EXTENSIONS: [&str; 12] = [
    "bf16", "f16f", "f32mm", "f64mm", "f8f", "faminmax", "fp8", "i8mm", "lut", "sme", "ssve", "sve",
];

const STREAMING: &str = r#"__arm_streaming __arm_inout("za") __arm_inout("zt0")"#;

/// The attributes of the caller and the value of every immediate, in the order in which they are tried.
const ATTEMPTS: [(&str, u8); 5] = [("", 0), (STREAMING, 0), ("", 1), (STREAMING, 1), ("", 90)];

/// The starts of the intrinsics that only move values between C's types and LLVM's.
const PLUMBING: [&str; 4] =
    ["llvm.aarch64.sve.convert.", "llvm.lifetime.", "llvm.mem", "llvm.vector."];

/// A function of the headers, and the index of the attempt that is made to call it.
struct Probe {
    name: String,
    params: Vec<String>,
    attempt: usize,
}

/// The functions that some attempt can call, and that become intrinsics.
pub(super) fn functions(clang: &Path, headers: &Path) -> Result<LinkNamesByName> {
    let texts = HEADERS.map(|name| fs::read_to_string(headers.join(name)).with_context(|| name));
    let [sve, sme, neon] = texts;
    let mut probes =
        Vec::from_iter(scalable(&sve?).chain(scalable(&sme?)).chain(of_bfloat(&neon?)));
    let (folder, extensions) = (tempfile::tempdir()?, extensions(clang)?);
    let includes = String::from_iter(HEADERS.map(|name| format!("#include <{name}>\n")));
    loop {
        let source = includes.clone() + &String::from_iter(probes.iter().map(Probe::function));
        fs::write(folder.path().join("probes.c"), source)?;
        let mut command = aarch64(clang);
        command.arg(format!("-march=armv9.6-a{extensions}")).arg(folder.path().join("probes.c"));
        let output =
            command.args(["-S", "-emit-llvm", "-w", "-ferror-limit=0", "-o", "-"]).output()?;
        if output.status.success() {
            return Ok(called_intrinsics(&String::from_utf8(output.stdout)?));
        }
        // Each probe has a line of its own.
        let errors = String::from_utf8(output.stderr)?;
        let index = |error: &str| {
            let line: usize = error.split_once("probes.c:")?.1.split(':').next()?.parse().ok()?;
            line.checked_sub(HEADERS.len() + 1)
        };
        let failed = BTreeSet::from_iter(
            errors.lines().filter(|it| it.contains("error:")).filter_map(index),
        );
        ensure!(!failed.is_empty(), "clang says: {errors}");
        failed.into_iter().for_each(|index| probes[index].attempt += 1);
        probes.retain(|probe| probe.attempt < ATTEMPTS.len());
    }
}

fn aarch64(clang: &Path) -> Command {
    let mut command = Command::new(clang);
    command.args(["--no-default-config", "--target=aarch64-linux-gnu", "-ffreestanding"]);
    command
}

/// Each of clang's extensions that a function may need, after a `+`.
fn extensions(clang: &Path) -> Result<String> {
    let listed =
        String::from_utf8(aarch64(clang).arg("--print-supported-extensions").output()?.stdout)?;
    let names = listed.lines().filter_map(|line| line.split_whitespace().next());
    let needed = names.filter(|name| EXTENSIONS.iter().any(|start| name.starts_with(start)));
    Ok(needed.map(|name| format!("+{name}")).collect())
}

/// The prototype that follows each `__ai`. The overloaded names have `__aio`, and stand for no one intrinsic.
fn scalable(header: &str) -> impl Iterator<Item = Probe> {
    let pairs = header.lines().zip(header.lines().skip(1));
    pairs.filter(|(before, _)| before.starts_with("__ai __attribute__((__clang_arm")).filter_map(
        |(_, line)| {
            let (head, params) = line.split_once('(')?;
            let params = params.split_once(')')?.0.split(", ").filter(|ty| *ty != "void");
            Some(Probe {
                name: words(head).last()?.to_owned(),
                params: params.map(str::to_owned).collect(),
                attempt: 0,
            })
        },
    )
}

/// NEON's functions on `bfloat16`. One with an immediate is a macro, which copies each other argument to a
/// variable.
fn of_bfloat(header: &str) -> impl Iterator<Item = Probe> {
    let (mut seen, lines) = (BTreeSet::new(), Vec::from_iter(header.lines()));
    (0..lines.len()).filter_map(move |at| {
        let (head, params) =
            lines[at].split_once("__p0").filter(|_| lines[at].starts_with(['#', '_']))?;
        let name = words(head.rsplit_once('(')?.0).last().filter(|name| name.starts_with('v'))?;
        if !(name.starts_with("vbf") || name.contains("bf16")) || !seen.insert(name) {
            return None;
        }
        let body = Vec::from_iter(lines[at..].iter().take_while(|line| !line.starts_with('}')));
        let type_of = |index: usize| {
            let (copy, parameter) = (format!(" __s{index}"), format!(" __p{index}"));
            let declared = body.iter().find_map(|line| {
                let before =
                    line.split_once(if line.starts_with("__ai") { &parameter } else { &copy })?.0;
                before.rsplit(['(', ',']).next()
            });
            declared.unwrap_or("uint64_t").trim().to_owned()
        };
        let count = 1 + params.split_once(')')?.0.matches("__p").count();
        Some(Probe { name: name.to_owned(), params: (0..count).map(type_of).collect(), attempt: 0 })
    })
}

impl Probe {
    /// One line of C.
    fn function(&self) -> String {
        let (attributes, immediate) = ATTEMPTS[self.attempt];
        let (mut params, mut arguments) = (vec!["int unused".to_owned()], Vec::new());
        for (index, ty) in self.params.iter().enumerate() {
            if ty == "uint64_t" || ty.starts_with("enum ") {
                arguments.push(immediate.to_string());
            } else {
                params.push(format!("{ty} a{index}"));
                arguments.push(format!("a{index}"));
            }
        }
        let (name, params, arguments) = (&self.name, params.join(", "), arguments.join(", "));
        format!("void probe_{name}({params}) {attributes} {{ {name}({arguments}); }}\n")
    }
}

fn called_intrinsics(ir: &str) -> LinkNamesByName {
    let mut names = LinkNamesByName::new();
    for function in &IrModule::read(ir).functions {
        let Some(name) = function.name.strip_prefix("probe_") else { continue };
        let body = function.body();
        let callees = body
            .instructions()
            .filter_map(IrInstruction::call)
            .filter_map(|call| call.callee_name());
        for callee in callees.filter(|it| {
            it.starts_with("llvm.") && !PLUMBING.iter().any(|start| it.starts_with(start))
        }) {
            names.entry(name.to_owned()).or_default().insert(callee.to_owned());
        }
    }
    names
}
