//! Random calls of intrinsics whose needs rustc has confirmed.

use intrinsics_core::Table;

use super::rustc;
use crate::sandbox::{Run, Sandbox};

pub(super) const GATES: &str =
    "#![feature(link_llvm_intrinsics, abi_unadjusted, repr_simd, simd_ffi, stmt_expr_attributes)]";

/// With these, a call needs no value of its own types.
pub(super) const HELPERS: &str = "
pub unsafe fn get<T>(p: *const u8) -> T { p.cast::<T>().read_volatile() }
pub fn keep<T>(value: T) { std::hint::black_box(value); }";

pub(super) struct Call {
    /// The types and the extern block. The function is called `op`.
    pub(super) declaration: String,
    /// Its arguments, from a pointer `p`. `IMM` stands for an immediate.
    pub(super) arguments: String,
    /// The features without which it fails.
    pub(super) features: String,
    /// A value of `IMM` that compiles, and one that doesn't, if that is known.
    pub(super) values: (i32, Option<i32>),
}

/// `llvm.prefetch`, which needs only a right immediate, and `count` of x86's, which need features.
pub(super) fn draw(count: usize, sandbox: &Sandbox, rng: &mut fastrand::Rng) -> Vec<Call> {
    let mut calls = vec![Call {
        declaration: "extern \"unadjusted\" { #[link_name = \"llvm.prefetch.p0\"] pub fn op(p: *const u8, a: i32, b: i32, c: i32); }".to_owned(),
        arguments: "p, 0, IMM, 1".to_owned(),
        features: String::new(),
        values: (2, Some(7)),
    }];
    let plain = Table::nearest(22).intrinsics().filter(|it| !it.is_overloaded());
    let names = Vec::from_iter(plain.map(|it| it.name()).filter(|it| it.starts_with("llvm.x86.")));
    while calls.len() <= count {
        calls.extend(of_name(names[rng.usize(..names.len())], sandbox));
    }
    calls
}

fn of_name(name: &str, sandbox: &Sandbox) -> Option<Call> {
    let show = format!("show {name} --target host-tuple --message-format json");
    let entry = Run::of(&mut sandbox.unpinned(&show)).json().pop()?;
    let rust = entry["rust"]
        .as_str()
        .filter(|it| !it.contains("llvm_intrinsic\n") && !it.contains("f16"))?;
    let (before, after) = rust.split_once("pub fn ")?;
    let (params, rest) = after.split_once('(')?.1.split_once(')')?;
    let features =
        Vec::from_iter(entry["features"].as_array()?.iter().filter_map(|it| it.as_str()));
    let is_stable = |name: &&str| {
        let feature = intrinsics_core::needs::Feature::named("x86_64", name);
        feature.is_some_and(|it| it.is_stable_in(intrinsics_core::RustcVersion::new(1, 89)))
    };
    if features.is_empty() || !features.iter().all(is_stable) || rust.contains("llvm_intrinsics::")
    {
        return None;
    }
    let mut arguments = Vec::new();
    for (index, param) in params.split(", ").filter(|it| !it.is_empty()).enumerate() {
        let is_immediate =
            entry["immediates"].as_array()?.iter().any(|it| it["argument"] == index + 1);
        arguments.push(match param.split_once(": ")?.1 {
            "i32" if is_immediate => "IMM",
            _ if is_immediate => "4",
            _ => "get(p)",
        });
    }
    let before = Vec::from_iter(before.lines().filter(|it| !it.starts_with("#!"))).join("\n");
    let call = Call {
        declaration: format!("{before} pub fn op({params}){rest}"),
        arguments: arguments.join(", "),
        features: features.join(","),
        values: (4, None),
    };
    // A vendor's rule may forbid what LLVM compiles, and then rustc can't confirm a finding.
    let compiles_with = |features: &str| {
        let (declaration, arguments) = (&call.declaration, call.arguments.replace("IMM", "4"));
        let caller =
            format!("#[no_mangle] pub unsafe fn f(p: *const u8) {{ keep(op({arguments})) }}");
        let enable = format!("#[target_feature(enable = {features:?})]");
        sandbox.write("call.rs", [GATES, HELPERS, declaration, &enable, &caller].join("\n"));
        rustc(sandbox, "call.rs", &["--crate-type=lib", "--emit=obj"])
    };
    (!compiles_with("sse2") && compiles_with(&call.features)).then_some(call)
}
