use crate::fixture::{Fixture, assert_types, declare, found};

const DECLARE: &str = r#"macro_rules! declare {
    ($($name:ident($($ty:ty),* $(,)?) $(-> $output:ty)?;)*) => { extern "C" {$(
        #[link_name = concat!("llvm.", stringify!($name), '.', 0x10)]
        fn $name($(_: $ty),*) $(-> $output)?;
    )*} };
}"#;

#[test]
fn declarations_with_concat_and_stringify() {
    let source = format!(
        "{DECLARE} declare! {{ a(u8, (u8, u16),) -> f32; b(); }} fn f() {{ let _ = {{ declare!(c();); }}; }}"
    );
    assert_eq!(found(&source), ["llvm.a.16(u8, (u8, u16)) -> f32", "llvm.b.16()", "llvm.c.16()"]);
}

#[test]
fn spans_point_to_where_tokens_were_written() {
    let source = Fixture::new(format!("{DECLARE}\ndeclare!(a(*const  u8););")).read();
    let declaration = &source.declarations()[0];
    let variant = declaration.resolve(&Default::default()).remove(0);
    let parameter = &variant.signature.unwrap().parameters[0];
    assert_eq!((parameter.span.text(), &*parameter.text), ("*const  u8", "*const u8"));
    assert_eq!(declaration.call_site().unwrap().line_column(), (7, 1));
    assert_eq!((variant.link_name.span.line_column().0, variant.link_name.literal), (3, None));
}

#[test]
fn recursive_macros_make_types() {
    let items = "
        macro_rules! types {
            (#![$first:meta] $($rest:tt)*) => { types! { $($rest)* } };
            ($($(#[$doc:meta])+ $v:vis struct $name:ident($n:literal x $lane:ty);)*) => {
                $($(#[$doc])* #[repr(simd)] $v struct $name([$lane; $n]);)*
            };
        }
        types! { #![stable] #![other(a = 1)]
            /// Documented.
            pub struct V(4 x f32);
        }
        macro_rules! scalable { ($name:ident, $n:expr, $lane:ty) => { #[rustc_scalable_vector($n)] struct $name($lane); } }
        macro_rules! both { ($(($name:ident, $n:expr))*) => { $(scalable!($name, $n, i8);)* } }
        both!((S, 16));
        macro_rules! pair { ($t:ty) => { ($t, $crate::V) } }
        macro_rules! kind { (u8) => { u16 }; ($t:ty) => { u32 } }
        macro_rules! forward { ($t:ty) => { kind!($t) } }
        macro_rules! count { ($a:tt) => { u8 }; ($a:tt $b:tt) => { u16 } }
        macro modern($t:ty) { $t }";
    assert_types(
        items,
        &[
            ("S", "<vscale x 16 x i8>"),
            ("pair!(u8)", "(u8, <4 x f32>)"),
            ("(kind!(u8), forward!(u8))", "(u16, u32)"),
            ("(count!(>>=), count!(> >))", "(u8, u16)"),
            ("modern!(u8)", "u8"),
            ("missing!()", "Unknown"),
        ],
    );
}

#[test]
fn items_expressions_and_names_pass_through() {
    let source = r#"
        macro_rules! gate { ($($item:item)*) => { $(#[cfg(target_arch = "arm")] $item)* } }
        macro_rules! name { ($n:literal) => { concat!("llvm.", $n) } }
        macro_rules! foreign { ($abi:literal, $link:expr, $call:expr) => { extern $abi { #[link_name = $link] fn f(); } } }
        macro_rules! one { () => { #[link_name = "llvm.c"] fn c(); } }
        gate! { struct A; extern { #[link_name = "llvm.a"] fn a(); } }
        foreign!("C", name!("b"), f::<A, B>(|a, b| a < b) as u8);
        extern { one!(); }"#;
    assert_eq!(found(source), ["llvm.b()", "llvm.c()"]);
    assert_eq!(Fixture::new(source).on("arm").len(), 3);
}

#[test]
fn scope_is_textual_or_by_path() {
    let make = |ty| format!("macro_rules! make {{ () => {{ {} }} }}", declare(&[ty]));
    let (a, b, c) = (make("u8"), make("u16"), make("u32"));
    let textual = format!("#[macro_use] mod a {{ {a} }} mod b {{ {b} }} make!(); {c} make!();");
    assert_eq!(found(&textual), ["llvm.f(u8)", "llvm.f(u32)"]);
    let by_path = format!(
        "fn f() {{ crate::make!(); }} mod c {{ use crate::b::make as m; m!(); }} mod a {{ #[macro_export] {a} }} mod b {{ {b} pub(crate) use make; }}"
    );
    assert_eq!(found(&by_path), ["llvm.f(u8)", "llvm.f(u16)"]);
    let gated = Fixture::new(format!(r#"{a} #[cfg(target_arch = "arm")] {b} make!();"#));
    assert_eq!([gated.on("x86"), gated.on("arm")], [["llvm.f(u8)"], ["llvm.f(u16)"]]);
}

#[test]
fn nothing_hides_in_silence() {
    assert_eq!(found(&format!("paste::paste! {{ {} }}", declare(&[]))), ["? llvm.f"]);
    assert_eq!(found(&format!("{DECLARE} declare!(1);")), ["? declare!"]);
    assert_eq!(found("extern { generate!(); }"), ["? generate!"]);
    assert_eq!(found("extern { #[link_name = made!()] fn f(); }"), ["? made!"]);
    assert_eq!(
        found(r#"extern { #[link_name = concat!("ll", env!("X"))] fn f(); }"#),
        [r#"? env!("X")"#]
    );
    assert_eq!(
        found(r#"extern { #[link_name = "llvm.a"] fn a() #[link_name = "llvm.b"] fn b(); }"#),
        ["? llvm.b", "? a"]
    );
}

#[test]
fn other_strings_raise_no_alarm() {
    let source = r#"
        extern { #[link_name = concat!("c_", env!("X"))] fn f(); #[link_name = "sqrt"] fn g(); }
        const NAME: &str = "llvm.x";
        fn f() { println!("llvm.x"); log::warn!("llvm.x has failed"); if !(a) {} }"#;
    assert_eq!(found(source), [""; 0]);
}
