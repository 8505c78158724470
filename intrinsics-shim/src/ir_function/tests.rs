use intrinsics_core::Target;

use super::{IrFunction, LibraryFunction, Naming, Stated, line_in_source};

fn naming(name: &str) -> Naming<'_> {
    Naming { linkage: "internal", name, attributes: "cold", inlines_helpers: false }
}

const CLAIMING: &str = r#"; From clang, with ${NOTHING} and @puts in a comment.
target triple = "x86_64-unknown-linux-gnu"
define dso_local noundef <4 x i32> @f(ptr noalias readonly %p,
    <4 x i32> %x) local_unnamed_addr #0 memory(none) "target-features"="+avx2" {
memory:
  %y = tail call <4 x i32> @llvm.smax.v4i32(<4 x i32> %x, <4 x i32> splat (i32 ${N})) #1 nounwind
  store <4 x i32> %y, ptr %p, !tbaa !0, !nontemporal !1
  ret <4 x i32> %y
}
declare <4 x i32> @llvm.smax.v4i32(<4 x i32>, <4 x i32>) #1
attributes #0 = { memory(none) }
!1 = !{i32 1}
!llvm.module.flags = !{!1}"#;

#[test]
fn claims_go_and_every_line_stays_where_it_is() {
    let function = IrFunction::parse(CLAIMING, None, &[("N", -7)]).unwrap();
    assert_eq!(function.signature.to_string(), "<4 x i32> (ptr, <4 x i32>)");
    let [call] = &function.calls[..] else { panic!() };
    assert_eq!((function.line, call.line, &*call.link_name), (3, 6, "llvm.smax.v4i32"));
    assert_eq!(call.signature, "<4 x i32> (<4 x i32>, <4 x i32>)".parse().ok());
    let lines = |skipped| {
        let text = function.definition(naming(""), skipped);
        Vec::from_iter(text.split('\n').map(|it| Vec::from_iter(it.split_whitespace()).join(" ")))
    };
    // The numbers of metadata follow from the name, so that functions can share a module.
    let expected = [
        "",
        "",
        "define internal <4 x i32> @\"\"(ptr noalias %p,",
        "<4 x i32> %x) alwaysinline cold {",
        "memory:",
        "%y = tail call <4 x i32> @llvm.smax.v4i32(<4 x i32> %x, <4 x i32> splat (i32 -7))",
        "store <4 x i32> %y, ptr %p , !nontemporal !2973300001",
        "ret <4 x i32> %y",
        "}",
        "",
        "",
        "!2973300001 = !{i32 1}",
        "",
    ];
    assert_eq!(lines(0), expected);
    assert_eq!(lines(1)[5], "%y = load volatile <4 x i32>, ptr null");
}

#[test]
fn only_intrinsics_the_library_and_the_modules_own_parts_are_reached() {
    let inside = [
        ("call void @abort()", "can't call `@abort`"),
        ("store ptr @f, ptr %p", "address of `@f`"),
        ("call void @\"llvm.\\00\"()", "no intrinsic"),
        ("call void %p()", "only by their names"),
        ("call void null() call void @llvm.trap()", "only by their names"),
        ("call void asm sideeffect \"nop\", \"\"()", "inline assembly"),
        ("store ptr @llvm.trap, ptr %p", "refer to `@llvm.trap`"),
        ("call void @llvm.prefetch.p0(ptr @g, i32 0, i32 0, i32 0)", "refer to `@g`"),
        ("invoke void @llvm.donothing() to label %a unwind label %b", "`invoke`"),
        ("store i32 ${M}, ptr %p", "`${M}` is not a const parameter"),
    ];
    let inside = inside.map(|(line, why)| (format!("define void @f(ptr %p) {{\n{line}\n}}"), why));
    let outside = [
        ("module asm \"nop\"", "module-level assembly"),
        ("@g = global i32 0", "mutable global; make it `const`"),
        ("@g = external constant i32", "defined outside"),
        ("@g = constant ptr @f", "holds an address"),
        ("@g = alias i8, ptr @f", "stands for something else"),
        ("@llvm.global_ctors = appending global [0 x i8] zeroinitializer", "constructors"),
        ("define void @g() { ret void }", "set `function` to \"f\" or \"g\""),
        ("define void @f() { ret void }", "defined twice"),
    ];
    let outside =
        outside.map(|(line, why)| (format!("define ptr @f() {{ ret ptr @g }}\n{line}"), why));
    for (text, why) in inside.into_iter().chain(outside) {
        let error = IrFunction::parse(&text, None, &[]).unwrap_err();
        assert!(error.line == 2 && error.message.contains(why), "{text}: {error}");
    }
}

#[test]
fn unknown_syntax_is_refused_now_or_once_llvm_has_seen_it() {
    let parse = |line: &str| {
        IrFunction::parse(&format!("define void @f(ptr %p) {{\n{line}\nret void\n}}"), None, &[])
    };
    let later = parse("%x = novel i32 1").unwrap().unknown_syntax.unwrap();
    let expected = "its syntax is not understood: expected an instruction, found `novel`";
    assert_eq!((later.line, &*later.message), (2, expected));
    for hiding in ["novel call void %p()", "novel ptr readonly %p", "novel ptr @global"] {
        assert_eq!(parse(hiding).unwrap_err().line, 2, "{hiding}");
    }
    assert_eq!(parse("fence seq_cst").unwrap().unknown_syntax, None);
}

#[test]
fn no_damage_panics_or_moves_a_line() {
    let mut random = fastrand::Rng::with_seed(16);
    let words: Vec<_> = CLAIMING.split_inclusive([' ', '(', '\n', '!', '"']).collect();
    for _ in 0..3000 {
        let mut words = words.clone();
        for _ in 0..random.usize(1..4) {
            let word = words.remove(random.usize(..words.len()));
            words.insert(random.usize(..words.len()), if random.bool() { word } else { "é" });
        }
        words.truncate(random.usize(words.len() / 2..=words.len() + 9));
        let text = words.concat();
        if let Ok(function) = IrFunction::parse(&text, None, &[("N", 1)]) {
            let written = function.definition(naming("g"), random.usize(..2));
            assert_eq!(written.matches('\n').count(), text.matches('\n').count(), "{text}");
        }
    }
}

#[test]
fn a_line_is_found_in_a_literal_with_escapes() {
    let source = r#""define void @\"f\"() {\n  br label %a\na:\n  br label %a\n}""#;
    let ir = "define void @\"f\"() {\nbr label %a\na:\nbr label %a\n}";
    let at =
        |line| line_in_source(source, ir, line).unwrap().as_ptr().addr() - source.as_ptr().addr();
    assert_eq!([at(1), at(2), at(4)], [0, source.find("br").unwrap(), source.rfind("br").unwrap()]);
}

#[test]
fn each_attribute_is_dropped_kept_or_refused() {
    let text = r#"define hidden fastcc noundef range(i32 0, 9) i32 @f() unnamed_addr #1 align 16 !dbg !4 {
      call void @llvm.donothing() #2
      ret i32 0
    }
    declare void @llvm.donothing() #3
    attributes #1 = { alignstack=8 strictfp "denormal-fp-math"="ieee,ieee" "target-features"="+strict-align,+neon" }
    attributes #2 = { nounwind strictfp }
    attributes #3 = { "only-of-a-declaration" }"#;
    let function = IrFunction::parse(text, None, &[]).unwrap();
    assert_eq!(function.attributes, [Stated { text: "strictfp".to_owned(), line: 6 }]);
    assert!(function.origin.restrictions().eq(["strict-align"]));
    let definition = function.definition(naming("g"), 0);
    let words = Vec::from_iter(definition.split_whitespace()).join(" ");
    assert!(
        words.contains("() alwaysinline cold strictfp { call void @llvm.donothing() strictfp ret"),
        "{words}"
    );

    for (from, to, line, name) in [
        ("fastcc", "x86_intrcc", 1, "`x86_intrcc`"),
        ("alignstack=8", "vscale_range(2,2)", 6, "`-msve-vector-bits`"),
        ("alignstack=8", "vscale_range(2,16)", 6, "`vscale_range`"),
        ("alignstack=8", "vscale_range(1)", 6, "`vscale_range`"),
        ("align 16", "prologue i8 0", 1, "`prologue`"),
        ("alignstack=8", "\"aarch64_inout_za\"", 6, "`aarch64_inout_za`"),
        ("attributes #3", "!nvvm.annotations = !{}\nattributes #3", 8, "`!nvvm.annotations`"),
    ] {
        let error = IrFunction::parse(&text.replace(from, to), None, &[]).unwrap_err();
        assert!(error.line == line && error.message.contains(name), "{error}");
    }
}

#[test]
fn a_layout_matters_only_where_the_function_shows_it() {
    let (linux, windows) = ("e-p:32:32-f64:32:64-f80:32", "e-p:32:32-i64:64-f80:128");
    for (access, other, expected) in [
        ("load i64, ptr %p", windows, None),
        ("getelementptr inbounds nuw [4 x double], ptr %p, i32 1", windows, None),
        (
            "load { i8, [2 x double] }, ptr %p",
            windows,
            Some("the alignment of `double` in a struct"),
        ),
        (
            "getelementptr %outer, ptr %p, i32 1",
            windows,
            Some("the alignment of `i64` in a struct"),
        ),
        ("getelementptr x86_fp80, ptr %p, i32 1", windows, Some("the size of `x86_fp80`")),
        ("load volatile ptr, ptr %p", "e", Some("the size of `ptr`")),
        ("load i16, ptr %p", "E-p:32:32", Some("the order of bytes")),
        ("ptrtoint ptr %p to i64", "E", None),
    ] {
        let text = format!(
            "%inner = type {{ i64 }} %outer = type {{ i8, %inner }}
             define void @f(ptr %p) {{ %x = {access} ret void }}"
        );
        let difference =
            IrFunction::parse(&text, None, &[]).unwrap().layout_difference(linux, other);
        assert_eq!(difference.map(|it| it.to_string()).as_deref(), expected, "{access}");
    }
}

const MODULE: &str = r#"target triple = "arm64-apple-macosx14.0.0"
@counter = global i32 0
@table = dso_local local_unnamed_addr constant [2 x i8] c"ab", section ".mine", align 16, !dbg !0
define void @other() { store i32 1, ptr @counter call void @puts() ret void }
define linkonce_odr hidden fastcc zeroext i8 @"help er"(ptr readonly %p) #0 comdat { ret i8 0 }
define i32 @kernel(ptr %p) #0 {
  %a = tail call fastcc zeroext i8 @"help er"(ptr @table)
  %b = call i32 @bcmp(ptr %p, ptr @table, i64 2)
  ret i32 %b
}
declare i32 @bcmp(ptr, ptr, i64) memory(none)
attributes #0 = { noinline "target-cpu"="apple-m1" "target-features"="+aes,-sha2" }"#;

#[test]
fn the_entry_brings_along_what_it_reaches_under_its_own_names() {
    let function = IrFunction::parse(MODULE, Some("kernel"), &[]).unwrap();
    let text = function.definition(naming("k"), 0);
    let words = Vec::from_iter(text.split_whitespace()).join(" ").replace('"', "");
    let expected = "@k.2 = internal local_unnamed_addr constant [2 x i8] cab , align 16 \
        define internal i8 @k.1(ptr %p) cold { ret i8 0 } \
        define internal i32 @k(ptr %p) alwaysinline cold { %a = tail call i8 @k.1(ptr @k.2) \
        %b = call i32 @memcmp(ptr %p, ptr @k.2, i64 2) ret i32 %b } \
        declare i32 @memcmp(ptr, ptr, i64) nounwind";
    assert_eq!(words, expected);
    let origin = function.origin;
    assert_eq!((&*origin.arch.unwrap().text, origin.cpu.as_deref()), ("aarch64", Some("apple-m1")));
    assert_eq!(origin.features, [("aes".to_owned(), true), ("sha2".to_owned(), false)]);

    let refusal =
        |text: &str, entry| IrFunction::parse(text, Some(entry), &[]).unwrap_err().message;
    assert!(refusal(MODULE, "kernal").contains(r#"may be "other" or "kernel""#));
    let with_more = MODULE.replace("#0 comdat", r#""target-features"="+sve""#);
    assert!(refusal(&with_more, "kernel").contains("`sve`, which the entry lacks"));
}

#[test]
fn a_function_of_the_library_has_the_types_of_its_target() {
    for (name, triple, expected) in [
        ("lroundf", "x86_64-unknown-linux-gnu", Some("i64 (float)")),
        ("lroundf", "x86_64-pc-windows-msvc", Some("i32 (float)")),
        ("modf", "x86_64-pc-windows-msvc", Some("double (double, ptr)")),
        ("memset", "i686-unknown-linux-gnu", Some("ptr (ptr, i32, i32)")),
        ("ldexpf", "x86_64-pc-windows-msvc", None),
        ("sincos", "aarch64-apple-darwin", None),
    ] {
        let signature =
            LibraryFunction::named(name).unwrap().signature(&Target::builtin(triple).unwrap());
        assert_eq!(signature.map(|it| it.to_string()).as_deref(), expected, "{name}");
    }
    assert_eq!(["memsetf", "sinl", "puts"].map(LibraryFunction::named), [None; 3]);
}
