//! Each kind of help is followed. The program must then check clean, and still run on an old processor.

use std::process::Command;

use super::build;
use crate::sandbox::Sandbox;

const START: &str = r#"#![allow(unsafe_op_in_unsafe_fn, unused)]
use std::{arch::x86_64::*, hint::black_box};
fn has_it() -> bool { is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") }
fn main() { let mut all = black_box(vec![1.5_f32; 64]); unsafe { run(&mut all) }; println!("{}", all[9]) }
macro_rules! wide { ($all:expr) => { for x in $all.align_to_mut::<__m256>().1 { *x = _mm256_fmadd_ps(*x, *x, *x) } } }
macro_rules! plain { ($all:expr) => { for x in $all.iter_mut() { *x = *x * *x + *x } } }
"#;

/// A program, the start of its help, and the edit that follows that help.
struct Case {
    program: &'static str,
    help: &'static str,
    edit: (&'static str, &'static str),
}

const INTO_NEW: (&str, &str) = (
    "{ wide!(all) }",
    r#"{ #[target_feature(enable = "fma")] unsafe fn new(all: &mut [f32]) { wide!(all) } new(all) }"#,
);

const CASES: [Case; 15] = [
    // Every caller has the features.
    Case {
        program: r#"#[inline(never)] unsafe fn step(all: &mut [f32]) { wide!(all) }
            #[target_feature(enable = "fma")] unsafe fn fast(all: &mut [f32]) { step(all) }
            unsafe fn run(all: &mut [f32]) { if has_it() { fast(all) } else { plain!(all) } }"#,
        help: r#"add `#[target_feature(enable = "fma")]` to `step`; callers must then test"#,
        edit: ("unsafe fn step", r#"#[target_feature(enable = "fma")] unsafe fn step"#),
    },
    // The fallback has another instance.
    Case {
        program: r#"#[inline(never)] unsafe fn step<const WIDE: bool>(all: &mut [f32]) { if WIDE { wide!(all) } else { plain!(all) } }
            #[target_feature(enable = "fma")] unsafe fn fast(all: &mut [f32]) { step::<true>(all) }
            unsafe fn run(all: &mut [f32]) { if has_it() { fast(all) } else { step::<false>(all) } }"#,
        help: "put `#[inline(always)]` on `step`, so that",
        edit: ("#[inline(never)]", "#[inline(always)]"),
    },
    // The fallback calls the same function, through another.
    Case {
        program: r#"#[inline(never)] unsafe fn step(all: &mut [f32], is_wide: bool) { if is_wide { wide!(all) } else { plain!(all) } }
            #[inline(never)] unsafe fn twice(all: &mut [f32], is_wide: bool) { step(all, is_wide); step(all, is_wide) }
            #[target_feature(enable = "fma")] unsafe fn fast(all: &mut [f32]) { twice(all, true) }
            unsafe fn run(all: &mut [f32]) { if has_it() { fast(all) } else { twice(all, false) } }"#,
        help: "put `#[inline(always)]` on `step` and `twice`",
        edit: ("#[inline(never)]", "#[inline(always)]"),
    },
    Case {
        program: r#"#[target_feature(enable = "fma")] unsafe fn with_fma(work: impl FnOnce()) { work() }
            unsafe fn run(all: &mut [f32]) {
                if has_it() { with_fma(#[inline(never)] || wide!(all)) } else { plain!(all) }
            }"#,
        help: "put `#[inline(always)]` on the closure in `run`",
        edit: ("#[inline(never)]", "#[inline(always)]"),
    },
    // A flag chooses, and no caller has the features.
    Case {
        program: r#"#[inline(never)] unsafe fn step(all: &mut [f32], is_wide: bool) { if is_wide { wide!(all) } else { plain!(all) } }
            unsafe fn run(all: &mut [f32]) { step(all, has_it()) }"#,
        help: r#"move the calls into a new function with `#[target_feature(enable = "fma")]`"#,
        edit: INTO_NEW,
    },
    // The function itself tests the processor.
    Case {
        program: r#"#[inline(never)] unsafe fn run(all: &mut [f32]) { if is_x86_feature_detected!("fma") { wide!(all) } }"#,
        help: "move the calls into a new function",
        edit: INTO_NEW,
    },
    // The flag is the test of a caller into which the function is inlined.
    Case {
        program: r#"#[inline] unsafe fn step(all: &mut [f32], is_wide: bool) { if is_wide { wide!(all) } else { plain!(all) } }
            #[inline(never)] unsafe fn run(all: &mut [f32]) { step(all, has_it()) }"#,
        help: "move the calls into a new function",
        edit: INTO_NEW,
    },
    // The caller says how much is left to the plain loop.
    Case {
        program: r#"#[inline(never)] unsafe fn step(both: &mut [f32], count: usize) {
                let (all, rest) = both.split_at_mut(count);
                plain!(rest);
                { wide!(all) }
            }
            #[inline(never)] unsafe fn run(all: &mut [f32]) { step(all, black_box(if is_x86_feature_detected!("fma") { 32 } else { 0 })) }"#,
        help: "move the calls into a new function",
        edit: (
            "{ wide!(all) }",
            r#"if count > 0 { #[target_feature(enable = "fma")] unsafe fn new(all: &mut [f32]) { wide!(all) } new(all) }"#,
        ),
    },
    // A safe function that is a value can't have features.
    Case {
        program: r#"fn step(all: &mut [f32]) { unsafe { wide!(all) } }
            fn run(all: &mut [f32]) { black_box(if has_it() { step } else { |all: &mut [f32]| plain!(all) })(all) }"#,
        help: "move the calls into a new function",
        edit: INTO_NEW,
    },
    Case {
        program: r#"fn run(all: &mut [f32]) {
                if has_it() { std::thread::scope(|scope| { scope.spawn(|| unsafe { wide!(all) }); }) } else { plain!(all) }
            }"#,
        help: "move the calls into a new function",
        edit: INTO_NEW,
    },
    // A function that calls itself can't be inlined.
    Case {
        program: r#"unsafe fn step<T: Copy>(all: &mut [f32], tag: T) {
                if all.len() > 16 { let (a, b) = all.split_at_mut(all.len() / 2); step(a, tag); step(b, tag); black_box(a); } else { wide!(all) }
            }
            #[target_feature(enable = "fma")] unsafe fn fast(all: &mut [f32]) { step(all, 0_u8) }
            unsafe fn run(all: &mut [f32]) { if has_it() { fast(all) } else { plain!(all) } }"#,
        help: "move the calls into a new function",
        edit: INTO_NEW,
    },
    Case {
        program: r#"async unsafe fn step(all: &mut [f32]) { wide!(all) }
            #[inline(never)] fn finish(future: std::pin::Pin<&mut dyn Future<Output = ()>>) {
                _ = black_box(future).poll(&mut std::task::Context::from_waker(std::task::Waker::noop()))
            }
            unsafe fn run(all: &mut [f32]) { if has_it() { finish(std::pin::pin!(step(all))) } else { plain!(all) } }"#,
        help: "move the calls into a new function",
        edit: INTO_NEW,
    },
    // A generic function that no caller with the features reaches.
    Case {
        program: r#"#[inline(never)] unsafe fn step<T: AsMut<[f32]>>(mut all: T) { wide!(all.as_mut()) }
            #[inline(never)] /**/ unsafe fn fast(all: &mut [f32]) { step(all) }
            unsafe fn run(all: &mut [f32]) { if has_it() { fast(all) } else { plain!(all) } }"#,
        help: "put `#[inline(always)]` on `step`, and call it from a function that enables `fma`",
        edit: (
            "#[inline(never)] unsafe fn step<T: AsMut<[f32]>>(mut all: T) { wide!(all.as_mut()) }\n            #[inline(never)] /**/",
            "#[inline(always)] unsafe fn step<T: AsMut<[f32]>>(mut all: T) { wide!(all.as_mut()) }\n#[target_feature(enable = \"fma\")]",
        ),
    },
    Case {
        program: r#"#[inline(never)] fn run(all: &mut [f32]) { for x in all { *x = x.mul_add(*x, 2.0) } }"#,
        help: "write `a * b + c`",
        edit: ("x.mul_add(*x, 2.0)", "*x * *x + 2.0"),
    },
    Case {
        program: r#"macro_rules! rounds { ($x:ident: $($k:literal)*) => { $($x = ($x ^ $x >> ($x & 15)).wrapping_mul(77 + 2 * $k);)* } }
            macro_rules! mix { ($row:expr) => { for v in $row { let mut x = v.to_bits();
                rounds!(x: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36);
                *v = f32::from_bits(x) } } }
            #[inline(always)] unsafe fn step(all: &mut [f32]) { all.align_to_mut::<[f32; 64]>().1.iter_mut().for_each(|row| mix!(row)) }
            #[target_feature(enable = "avx2")] unsafe fn fast(all: &mut [f32]) { step(all) }
            unsafe fn run(all: &mut [f32]) { if has_it() { fast(all) } else { step(all) } }"#,
        help: "write a `for` loop in place of the closure, which runs inside the standard library's `for_each`",
        edit: (
            "all.align_to_mut::<[f32; 64]>().1.iter_mut().for_each(|row| mix!(row))",
            "for row in all.align_to_mut::<[f32; 64]>().1 { mix!(row) }",
        ),
    },
];

/// What the program prints on a processor without AVX. `None` if there is no qemu.
fn on_nehalem(sandbox: &Sandbox) -> Option<String> {
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    let built =
        rustc.current_dir(sandbox.path()).args(["main.rs", "-O", "--edition=2024"]).status();
    assert!(built.unwrap().success());
    let mut qemu = Command::new("qemu-x86_64");
    let run = qemu.current_dir(sandbox.path()).args(["-cpu", "Nehalem", "./main"]).output().ok()?;
    assert!(run.status.success(), "{run:?}\n{}", sandbox.read("main.rs"));
    Some(String::from_utf8(run.stdout).unwrap())
}

#[test]
fn following_the_help_mends_the_finding_and_breaks_no_fallback() {
    let has_library = crate::library::find().is_some();
    // Only LLVM can tell that the last loop would have vectors.
    for Case { program, help, edit: (old, new) } in
        &CASES[..CASES.len() - usize::from(!has_library)]
    {
        let sandbox = Sandbox::new(&[("main.rs", &format!("{START}{program}"))]);
        let found = build(&sandbox, "main.rs");
        assert!(found.stderr.contains(&format!("help: {help}")), "{program}\n{}", found.stderr);
        found.expect(0, "1 warning");
        assert!(
            !help.contains("inline(always)") || !found.stderr.contains("help: add"),
            "{}",
            found.stderr
        );
        let before = on_nehalem(&sandbox);

        assert!(program.contains(old));
        sandbox.write("main.rs", format!("{START}{}", program.replace(old, new)));
        build(&sandbox, "main.rs").expect(0, "0 errors, 0 warnings");
        assert_eq!(on_nehalem(&sandbox), before);
        if before.is_none() {
            crate::skip::say("there is no qemu-x86_64");
        }
    }
}
