//! A package that has one call, in random surroundings.
//!
//! Each table has templates. `CALL` stands for the code so far,
//! and `VALUE` for the immediate's value. The templates that the reader is known to leave unchecked are
//! among the others.

use super::MACROS;
use super::calls::{Call, GATES, HELPERS};

/// Items, and the path by which they reach `ffi::op`.
const NAMES: [(&str, &str); 10] = [
    ("", "ffi::op"),
    ("use ffi::op;", "op"),
    ("use ffi::*;", "op"),
    ("use ffi::op as renamed;", "renamed"),
    ("mod a { pub use crate::ffi::op as one; } use a::one as two;", "two"),
    ("mod a { pub use crate::ffi::*; } mod b { pub use crate::a::*; }", "self::b::op"),
    ("use ffi as other;", "other::op"),
    ("use ffi::*; mod near { pub fn op() {} } fn nearby() { near::op() }", "op"),
    (
        "use ffi::op; struct S { op: u8 } impl S { fn op(&self) -> u8 { Self::op(self) + self.op } }",
        "op",
    ),
    ("use ffi::op; fn nearby(op: fn(u8)) { op(1) }", "op"),
];

/// Statements, and the immediate after them.
const IMMEDIATES: [(&str, &str); 24] = [
    ("", "VALUE"),
    ("", "VALUE"),
    ("", "(VALUE)"),
    ("", "VALUE_u8 as i32"),
    ("", "const { VALUE - 1 + 1 }"),
    ("", "const { if true { VALUE } else { 0 } }"),
    ("", "VALUE << 1 >> 1"),
    ("", "VALUE | 0"),
    ("", "VALUE_u32.cast_signed()"),
    ("", "-(-VALUE)"),
    ("", "VALUE / 1"),
    ("", "VALUE * 1"),
    ("", "get::<i32>(p) + p as i32"),
    ("", "if true { VALUE } else { 0 }"),
    ("const LEVEL: i32 = VALUE;", "LEVEL"),
    ("const LEVEL: i32 = VALUE; const TWICE: i32 = LEVEL * 2;", "TWICE / 2"),
    ("let level = VALUE;", "level"),
    ("let level: i32 = VALUE; let same = level;", "same"),
    ("let level = 99; let level = VALUE;", "level"),
    ("let level = VALUE; { let level = 99; }", "level"),
    ("let level = VALUE; let level = p as i32;", "level"),
    ("let level = VALUE; keep(&level);", "level"),
    ("let mut level = VALUE; level += 0;", "level"),
    ("for level in 0..2 {} let level = VALUE;", "level"),
];

/// Statements around the call.
const STATEMENTS: [&str; 40] = [
    "{ CALL }",
    "unsafe { CALL }",
    "if !p.is_null() { CALL }",
    "if p.is_null() {} else if get(p) { CALL }",
    "if p.is_null() { return; } CALL",
    "if cfg!(target_arch = \"x86_64\") { CALL }",
    "if cfg!(target_arch = \"arm\") { return; } CALL",
    "#[cfg(target_arch = \"x86_64\")] { CALL }",
    "#[cfg(target_arch = \"arm\")] return; CALL",
    "match get::<u8>(p) { 0 => {} 1 | 2 if get(p) => { CALL } _ => (), }",
    "for _ in 0..get::<u8>(p) { CALL }",
    "while get(p) { CALL }",
    "'outer: loop { loop { if get(p) { break 'outer; } CALL } }",
    "let _ = get::<bool>(p) && { CALL; true };",
    "let closure = || { CALL }; closure();",
    "(|p: *const u8| { CALL })(p);",
    "[p].iter().for_each(|&p| { CALL });",
    "keep(&(move |_: u8| { CALL }) as &dyn Fn(u8));",
    "keep(Box::pin(async move { CALL }) as std::pin::Pin<Box<dyn std::future::Future<Output = ()>>>);",
    "unsafe fn inner(p: *const u8) { CALL } inner(p);",
    "struct Local; impl Local { unsafe fn run(p: *const u8) { CALL } } Local::run(p);",
    "macro_rules! wrap { ($e:expr) => { $e } } wrap!({ CALL });",
    "macro_rules! pass { ($t:tt) => { $t } } pass! { { CALL } }",
    "macro_rules! twice { ($b:block) => { $b $b } } twice!({ CALL });",
    "assert!({ CALL; true });",
    "println!(\"{:?}\", { CALL });",
    "keep(vec![{ CALL }; 2]);",
    "keep(std::ops::Range { start: { CALL }, end: () });",
    "if let Some(op) = get::<Option<u8>>(p) { keep(op); } CALL",
    "let Some(op) = get::<Option<u8>>(p) else { CALL; return };",
    "match get::<Option<u8>>(p) { Some(op) => keep(op), None => { CALL } }",
    "{ let op = 1; keep(op); } CALL",
    "keep(|op: u8| op); CALL",
    "for op in 0..2 { keep(op) } CALL",
    "while let Some(op) = get::<Option<u8>>(p) { keep(op) } CALL",
    "#[cfg(miri)] let op = || (); CALL",
    "static RUN: fn(*const u8) = |p| unsafe { CALL }; std::hint::black_box(RUN)(p);",
    "std::hint::black_box::<fn(*const u8)>(const { |p| unsafe { CALL } })(p);",
    "thread_local! { static ONCE: () = unsafe { let p = std::ptr::null::<u8>(); CALL }; } ONCE.with(|_| ());",
    "macros::same! { CALL }",
];

/// The function, with `ENABLE` for its `#[target_feature]`.
const FUNCTIONS: [&str; 10] = [
    "ENABLE #[no_mangle] pub unsafe fn f(p: *const u8) { CALL }",
    "ENABLE #[no_mangle] pub unsafe extern \"C\" fn f(p: *const u8) { CALL }",
    "ENABLE #[inline] unsafe fn g(p: *const u8) { CALL } ENABLE #[no_mangle] pub unsafe fn f(p: *const u8) { g(p) }",
    "unsafe fn g(p: *const u8) { CALL } ENABLE #[no_mangle] pub unsafe fn f(p: *const u8) { g(p) }",
    "ENABLE unsafe fn g<T: Copy>(p: *const u8) where T: Sized { CALL } #[no_mangle] pub unsafe fn f(p: *const u8) { g::<u8>(p) }",
    "pub struct T; impl T { ENABLE #[no_mangle] pub unsafe fn f(&self, p: *const u8) { CALL } }",
    "trait Run { ENABLE unsafe fn run(p: *const u8) { CALL } } impl Run for u8 {} #[no_mangle] pub unsafe fn f(p: *const u8) { u8::run(p) }",
    "macro_rules! define { ($name:ident) => { ENABLE #[no_mangle] pub unsafe fn $name(p: *const u8) { CALL } } } define!(f);",
    "const _: () = { ENABLE #[no_mangle] pub unsafe fn f(p: *const u8) { CALL } };",
    "macro_rules! items { ($($it:item)*) => { $($it)* } } items! { ENABLE #[no_mangle] pub unsafe fn f(p: *const u8) { CALL } }",
];

pub(super) struct Program {
    pub(super) files: Vec<(&'static str, String)>,
    /// The root of the crate with the call.
    pub(super) root: &'static str,
    /// The root of the crate `sys`, if the declaration is there.
    pub(super) library: Option<&'static str>,
}

impl Program {
    pub(super) fn draw(calls: &[Call], rng: &mut fastrand::Rng) -> Self {
        let call = &calls[if rng.u8(..3) == 0 { 0 } else { rng.usize(1..calls.len()) }];
        let (items, function) = caller(call, rng);
        let ffi = format!("pub mod ffi {{ {} }}", call.declaration);
        let (root, library) = match rng.u8(..6) {
            0 => ("src/main.rs", Some("src/lib.rs")),
            1 => ("src/lib.rs", Some("sys/src/lib.rs")),
            _ => ("src/lib.rs", None),
        };
        let name = if root == "src/main.rs" { "sys" } else { "user" };
        let mut manifest =
            format!("{}[workspace]\n[dependencies]\nmacros.path = 'macros'\n", package(name));
        let mut files = vec![
            ("macros/Cargo.toml", package("macros") + "[lib]\nproc-macro = true"),
            ("macros/src/lib.rs", MACROS.to_owned()),
        ];
        if library == Some("sys/src/lib.rs") {
            manifest += "sys.path = 'sys'";
            files.push(("sys/Cargo.toml", package("sys")));
        }
        files.extend(library.map(|file| (file, format!("{GATES}\n{ffi}"))));
        let ffi = if library.is_some() { "use sys::ffi;" } else { &ffi };
        files.push((root, [GATES, HELPERS, ffi, items, &function].join("\n")));
        files.push(("Cargo.toml", manifest));
        Self { files, root, library }
    }
}

/// The items that name the declaration, and the function that calls it.
fn caller(call: &Call, rng: &mut fastrand::Rng) -> (&'static str, String) {
    let (items, name) = rng.choice(NAMES).unwrap();
    let (before, immediate) = rng.choice(IMMEDIATES).unwrap();
    let value = call.values.1.filter(|_| rng.u8(..4) == 0).unwrap_or(call.values.0);
    let arguments = call.arguments.replace("IMM", immediate);
    let mut code =
        format!("{before} keep({name}({arguments}))").replace("VALUE", &value.to_string());
    // Each is used once, since one that is nested in itself may hide its own names.
    let count = rng.usize(..3);
    for around in rng.choose_multiple(STATEMENTS, count) {
        code = around.replace("CALL", &code);
    }
    let has_features = !call.features.is_empty() && rng.u8(..3) > 0;
    let enable = format!("#[target_feature(enable = {:?})]", call.features);
    let function = rng.choice(FUNCTIONS).unwrap();
    (
        items,
        function.replace("ENABLE", if has_features { &enable } else { "" }).replace("CALL", &code),
    )
}

fn package(name: &str) -> String {
    format!("[package]\nname = '{name}'\nedition = '2021'\n")
}
