//! `#[llvm_intrinsic(ir = "define ...")]`

use std::fs;
use std::process::Command;

use crate::package::{Package, assert_says};
use crate::run_program;
use crate::support::{PRODUCTS, Source, has_library, succeed};

const SUM: &str = "define i32 @sum(ptr %from, i64 %count) {
entry:
  br label %step
step:
  %at = phi i64 [0, %entry], [%next, %step]
  %so_far = phi i32 [${START}, %entry], [%sum, %step]
  %place = getelementptr i32, ptr %from, i64 %at
  %number = load i32, ptr %place
  %sum = call i32 @llvm.sadd.sat.i32(i32 %so_far, i32 %number)
  %next = add i64 %at, 1
  %is_done = icmp eq i64 %next, %count
  br i1 %is_done, label %done, label %step
done:
  ret i32 %sum
}";

const PROGRAM: &str = r#"
    #[llvm_intrinsic(ir = include_str!("sum.ll"), range(START = -1 | 100))]
    unsafe fn sum<const START: i32>(from: *const i32, count: u64) -> i32;
    #[llvm_intrinsic(ir = "define {i8, <4 x i1>} @pair(<4 x i32> %x) {
        %odd = trunc <4 x i32> %x to <4 x i1>
        %pair = insertvalue {i8, <4 x i1>} {i8 9, <4 x i1> poison}, <4 x i1> %odd, 1
        ret {i8, <4 x i1>} %pair
    }")]
    fn pair(_: [u32; 4]) -> (u8, [i32; 4]) { (0, [0; 4]) }
    #[llvm_intrinsic(ir = "define void @f() { call i32 @llvm.hexagon.A2.abs(i32 1) ret void }")]
    fn foreign() { print!("body ") }
    fn main() {
        foreign();
        let numbers = [1, 2, 3].as_ptr();
        print!("{:?} {:?}", unsafe { [sum::<-1>(numbers, 3), sum::<100>(numbers, 2)] }, pair([1, 2, 3, 4]));
    }"#;

fn source(text: &str) -> Source {
    Source::new(&format!("use llvm_intrinsics::llvm_intrinsic;\n{text}"))
}

#[test]
fn it_has_loops_constants_and_fallbacks_and_is_prepared_and_listed() {
    if !has_library() {
        return;
    }
    let printed = "body [5, 103] (9, [-1, 0, -1, 0])";
    let source = source(PROGRAM);
    fs::write(source.path("sum.ll"), SUM).unwrap();
    assert_eq!(run_program(&source, source.stable_rustc()), printed);
    assert!(source.command_findings(&[]).is_empty());
    let mut list = Command::new(&PRODUCTS.command);
    let listed =
        succeed(list.current_dir(source.path("")).args(["list", "lib.rs", "--target=host-tuple"]));
    assert_says(
        &String::from_utf8_lossy(&listed.stdout),
        &["lib.rs:3: ok @sum", "sum.ll:9: ok llvm.sadd.sat.i32"],
    );

    let package = Package::new(PROGRAM);
    package.write("src/sum.ll", SUM);
    let package = package.prepared(&["--target=host-tuple"]);
    package.write("src/sum.ll", &format!("\u{feff}{}", SUM.replace('\n', "\r\n")));
    assert_eq!(package.run(), printed);
    package.write("src/sum.ll", &SUM.replace("sadd", "ssub"));
    assert_says(&package.errors(), &["cargo intrinsics prepare"]);
    assert_eq!(package.prepare(&["--check", "--target=host-tuple"]).0, 1);
}

#[test]
fn a_fault_is_shown_at_its_line_by_the_attribute_and_the_command() {
    if !has_library() {
        return;
    }
    let cases = [
        ("%y = add i32 %x, %nothing", "invalid_ir", "undefined value"),
        (
            "%y = add i32 %x, 1 call void @llvm.prefetch.p0(ptr null, i32 9, i32 0, i32 0)",
            "bad_immediate",
            "is out of range",
        ),
        (
            "%b = trunc i32 %x to i1 %y = call i32 @llvm.abs.i32(i32 %x, i1 %b)",
            "bad_immediate",
            "must be a constant",
        ),
        ("%y = frob i32 %x", "invalid_ir", "expected instruction"),
        ("%y = add i32 %x, %later", "invalid_ir", "does not dominate"),
        ("%y = call i32 @rand(i32 %x)", "invalid_ir", "define it in the module"),
        ("%y = call i32 @llvm.bswap.i32(i32 %x, i32 %x)", "signature_mismatch", "does not fit"),
        ("%y = call i32 @llvm.bswab.i32(i32 %x)", "unknown_intrinsic", "bswab"),
        (
            "%y = call i32 @llvm.get.rounding() %z = call ptr @llvm.frameaddress.p0(i32 0)",
            "unsupported_call",
            "can't call",
        ),
        (
            "%y = call i32 @llvm.experimental.get.vector.length.i32(i32 %x, i32 4, i1 true)",
            "unsupported_call",
            "can't compile",
        ),
    ];
    for (line, lint, cause) in cases {
        let source = source(&format!(
            "#[llvm_intrinsic(ir = \"define i32 @f(i32 %a) {{\n%x = call i32 @llvm.ctpop.i32(i32 %a)\n{line}\n\
             %later = call i32 @llvm.bitreverse.i32(i32 %y)\nret i32 %later\n}}\")] pub fn f(a: u32) -> u32;"
        ));
        let [found] = &source.compiler_findings()[..] else {
            panic!("{line}: {:?}", source.compiler_findings())
        };
        assert_says(&found.text, &[cause, "lib.rs:4, line 3 of the IR", line]);
        let [found] = &source.command_findings(&[])[..] else {
            panic!("{line}: {:?}", source.command_findings(&[]))
        };
        assert!((found.line, &*found.lint) == (4, lint) && found.text.contains(cause), "{found:?}");
    }
}

#[test]
fn the_signature_is_held_to_the_define() {
    if has_library() {
        let source = source(
            r#"#[llvm_intrinsic(ir = "define i32 @f(i32 %a) { ret i32 %a }")] pub fn f(a: u64) -> u32;"#,
        );
        for found in [source.compiler_findings(), source.command_findings(&[])] {
            assert!(found.len() == 1 && found[0].lint == "signature_mismatch", "{found:?}");
        }
    }
}

#[test]
fn options_come_from_what_the_code_does() {
    if !has_library() {
        return;
    }
    let options = |body: &str| {
        let source = source(&format!(
            "#[llvm_intrinsic(ir = \"define i32 @f(ptr readnone %p, i32 %x) #0 memory(none) willreturn {{
             entry:\n{body}\nret i32 %y }} attributes #0 = {{ memory(none) }} !0 = !{{}}\")]
             pub unsafe fn f(p: *mut u32, x: u32) -> u32;"
        ));
        let text =
            String::from_utf8(succeed(source.rustc().arg("-Zunpretty=expanded")).stdout).unwrap();
        let options = text.split_once("options(").unwrap().1.split_once(')').unwrap().0;
        Vec::from_iter(["pure", "nomem", "readonly"].into_iter().filter(|it| options.contains(it)))
            .join(" ")
    };
    assert_eq!(options("%y = add i32 %x, 1"), "pure nomem");
    assert_eq!(options("%y = load i32, ptr %p, !invariant.load !0"), "pure readonly");
    assert_eq!(options("%y = load volatile i32, ptr %p"), "");
    assert_eq!(options("store i32 %x, ptr %p\n%y = add i32 %x, 1"), "");
    assert_eq!(options("call void @llvm.sideeffect() memory(none)\n%y = add i32 %x, 1"), "");
    let endless = "br label %l\nl:\n%z = phi i32 [%x, %entry], [%y, %l]\n%y = mul i32 %z, %z\n\
                   %c = icmp ult i32 %y, 99\nbr i1 %c, label %e, label %l\ne:";
    assert_eq!(options(endless), "nomem");
}
