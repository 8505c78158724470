use crate::fixture::{Fixture, assert_types, declare, target};
use intrinsics_source::Variant;

fn variant(items: &str, types: &[&str]) -> Variant {
    let source = Fixture::new(format!("{items} {}", declare(types))).read();
    source.declarations()[0].resolve(&target("x86_64")).remove(0)
}

#[test]
fn primitives_tuples_and_arrays() {
    assert_types(
        "",
        &[
            ("(bool, char, u128, isize, !)", "(bool, char, u128, isize, never)"),
            ("(f16, f16b, f32, f64, f128)", "(f16, f16b, f32, f64, f128)"),
            ("((u8), (u8,), ())", "(u8, (u8), ())"),
            ("[[u8; 0x10]; 2usize]", "[[u8; 16]; 2]"),
            ("core::primitive::u32", "u32"),
            ("[u8]", "Unsupported"),
            ("Missing", "Unknown"),
            ("impl Copy", "Unsupported"),
        ],
    );
}

#[test]
fn pointers_know_their_metadata() {
    let items = "struct Node { next: *mut Node } struct Tail<T: ?Sized>(u8, T); type Text = str; trait Old {} extern { type Opaque; }";
    assert_types(
        items,
        &[
            ("Node", "{*Thin}"),
            ("&'static mut [Missing]", "&Slice"),
            ("*const Tail<Text>", "*Slice"),
            ("&&str", "&Thin"),
            ("&(dyn Fn(u8) -> u8 + Send + 'static)", "&Dyn"),
            ("&Old", "&Dyn"),
            ("*mut libc::FILE", "Unknown"),
            ("*mut Opaque", "*Thin"),
            ("&core::ffi::CStr", "&Slice"),
            ("for<'a> unsafe extern \"C\" fn(&'a u8) -> u8", "&fn"),
        ],
    );
}

#[test]
fn representations() {
    let items = "
        #[repr(C, packed)] struct Packed<A, B = A> where A: Copy { pub a: A, pub(crate) b: B }
        #[repr(C)] #[repr(align(16))] struct Aligned(pub (u8, u8));
        #[repr(simd)] struct Lanes(f32, f32);
        #[repr(simd)] struct Vector<T, const N: usize = 2>([T; N]);
        #[rustc_scalable_vector(4)] struct Scalable(i32);
        #[rustc_scalable_vector] struct Pair(Scalable, Scalable);
        #[repr(C)] union Either { a: u8, b: f32 }
        #[repr(i32)] enum Mode { A = -1, B, C = 1 << 3, D }
        enum Data { A(u8) }
        #[repr(novel)] struct Novel;";
    assert_types(
        items,
        &[
            ("Packed<u8, u64>", "C packed1 {u8, u64}"),
            ("Packed<u8>", "C packed1 {u8, u8}"),
            ("Aligned", "C align16 {(u8, u8)}"),
            ("Lanes", "<2 x f32>"),
            ("Vector<u8>", "<2 x u8>"),
            ("Pair", "scalable(<vscale x 4 x i32>, <vscale x 4 x i32>)"),
            ("Either", "C union{u8, f32}"),
            ("Mode", "Int(I32) enum[-1, 0, 8, 9]"),
            ("Data", "Unsupported"),
            ("Novel", "Unsupported"),
        ],
    );
}

#[test]
fn constants() {
    let items = "
        const BITS: u32 = 128; mod m { pub const LANES: usize = super::BITS as usize / 32; }
        struct V<const N: usize>([u8; N]); impl V<1> { const LEN: usize = 7; }
        macro_rules! double { ($e:expr) => { $e * 2 } }";
    assert_types(
        items,
        &[
            ("[u8; m::LANES + 2 * 3]", "[u8; 10]"),
            ("V<{ m::LANES - 1 }>", "{[u8; 3]}"),
            ("V<m::LANES>", "{[u8; 4]}"),
            ("[u8; V::<1>::LEN]", "[u8; 7]"),
            ("[u8; double!(1 + 2)]", "[u8; 6]"),
            ("[u8; 257 as u8 as usize]", "[u8; 1]"),
            ("[u8; 1 / 0]", "Unsupported"),
            ("[u8; size_of::<u8>()]", "Unsupported"),
        ],
    );
}

#[test]
fn library_wrappers() {
    let items = "use std::{cell::*, marker::PhantomData, mem::*, num::*, os::raw, ptr::NonNull, simd::prelude::*};";
    assert_types(
        items,
        &[
            ("(Option<&u8>, Option<NonNull<[u8]>>, Option<fn()>)", "(*Thin, *Slice, option &fn)"),
            ("(NonZeroU8, Option<NonZero<i32>>)", "(nonzero u8, i32)"),
            ("Option<ManuallyDrop<&u8>>", "*Thin"),
            ("Option<MaybeUninit<&u8>>", "Unsupported"),
            ("Option<Cell<&u8>>", "Unsupported"),
            ("Option<*const u8>", "Unsupported"),
            ("Cell<Wrapping<u8>>", "transparent {cell transparent {u8}}"),
            ("PhantomData<Missing>", "{}"),
            ("(raw::c_long, raw::c_char)", "(i64, i8)"),
            ("f32x4", "packed <4 x f32>"),
            ("core::arch::x86_64::__m128i", "<2 x i64>"),
            ("core::arch::aarch64::svint8x2_t", "ConfiguredOut"),
        ],
    );
}

#[test]
fn associated_types() {
    let items = "
        #[repr(simd)] struct V<T, const N: usize>([T; N]);
        trait Lanes { type Vector; } trait Other { type Vector; }
        impl Lanes for f32 { type Vector = V<Self, 4>; }
        impl Other for f32 { type Vector = u8; }
        impl<T, const N: usize> Lanes for [T; N] { type Vector = V<T, N>; }
        impl<T, const N: usize> Lanes for V<T, N> { type Vector = [T; N]; }
        struct Simd<A: Lanes>(A::Vector);";
    assert_types(
        items,
        &[
            ("<f32 as Lanes>::Vector", "<4 x f32>"),
            ("Simd<[u16; 8]>", "{<8 x u16>}"),
            ("<V<u8, 2> as Lanes>::Vector", "[u8; 2]"),
            ("Simd<f32>", "Unsupported"),
            ("<u8 as Lanes>::Vector", "Unsupported"),
        ],
    );
}

const UNKNOWN_LAYOUTS: &str = "
    #[repr(u8)] enum Two { A = f(), B } #[repr(u8)] enum Three { A = f(), B, C }
    #[repr(i16)] enum Wide { A = f() } #[repr(align(8))] enum Aligned { A }
    #[repr(simd)] struct Mixed(f32, u32); #[cfg(false)] struct Absent;";

#[test]
fn an_enum_with_unknown_discriminants_is_its_integer_unless_it_may_be_a_bool() {
    assert_types(UNKNOWN_LAYOUTS, &[("Two", "Unsupported"), ("Three", "u8"), ("Wide", "i16")]);
}

#[test]
fn a_signature_gives_its_first_unresolved_type() {
    for (ty, reason) in [
        ("(u8, Two)", "`(u8, Two)` has a discriminant that can't be evaluated"),
        ("Aligned", "`Aligned` has a layout that is not understood"),
        ("(Mixed, Two)", "`(Mixed, Two)` has a layout that is not understood"),
        ("(Mixed, Absent)", "`Absent` exists but is configured out on this target"),
    ] {
        let error = variant(UNKNOWN_LAYOUTS, &["u8", ty, "Missing"]).rust_signature().unwrap_err();
        assert_eq!(error.reason.to_string(), reason);
        assert_eq!(error.span.unwrap().text(), ty);
    }
}

#[test]
fn an_untyped_vector_is_known_through_aliases_and_tuples() {
    use intrinsics_core::{IntType, RustType};
    let items = "type Bits = core::arch::x86_64::__m128i;";
    let parameters = variant(items, &["Bits", "(u8, (Bits,))"]).signature.unwrap().parameters;
    let bits = RustType::Untyped(Box::new(RustType::simd(IntType::I64, 2)));
    let nested = RustType::Tuple(vec![IntType::U8.into(), RustType::Tuple(vec![bits.clone()])]);
    assert_eq!((&parameters[0].ty, &parameters[1].ty), (&Ok(bits), &Ok(nested)));
}

#[test]
fn constants_have_the_width_of_their_type() {
    let items = "const M: u8 = 0x21 << 3; const ALL: u16 = !0; const ONE: u8 = 1;";
    let cases = [
        ("u32::BITS", 32),
        ("usize::BITS", 64),
        ("<i8>::MAX", 127),
        ("i8::MIN as u8", 128),
        ("!0u8", 255),
        ("!1 & 7u8", 6),
        ("0x11u8 << 4", 16),
        ("(0x81 << 1) + ONE", 3),
        ("(b'a' << 4) >> 4", 1),
        ("-128i8 / -64", 2),
        ("M", 8),
        ("ALL >> 12", 15),
        ("!0usize >> 60", 15),
    ];
    for (value, length) in cases {
        let ty = format!("[u8; ({value}) as usize]");
        assert_types(items, &[(&ty, &format!("[u8; {length}]"))]);
    }
    for value in ["255u8 + 1", "1u8 << 8", "!0"] {
        assert_types("", &[(&format!("[u8; ({value}) as usize]"), "Unsupported")]);
    }
}

#[test]
fn boxes_pins_and_atomics() {
    assert_types(
        "use std::{pin::Pin, sync::atomic::*}; struct Arena(usize);",
        &[
            ("Box<u8>", "&Thin"),
            ("Option<std::boxed::Box<[u8]>>", "*Slice"),
            ("Box<u8, Arena>", "Unsupported"),
            ("Pin<&mut u8>", "transparent {&Thin}"),
            ("AtomicU32", "C align4 {cell u32}"),
            ("AtomicPtr<u8>", "C align8 {cell *Thin}"),
        ],
    );
}

#[test]
fn a_container_is_unsized_if_its_content_is() {
    assert_types(
        "use std::{cell::RefCell, sync::{Arc, Mutex}}; struct Node(Vec<Node>);",
        &[
            ("*const Mutex<[u8]>", "*Slice"),
            ("&RefCell<dyn Send>", "&Dyn"),
            ("*const Mutex<u8>", "*Thin"),
            ("*const Arc<str>", "*Thin"),
            ("*const Node", "*Thin"),
            ("*const other::Lock<[u8]>", "Unknown"),
            ("*const (u8, String)", "*Thin"),
            ("*const <Vec<u8> as core::ops::Deref>::Target", "Unknown"),
            ("Mutex<u8>", "Unsupported"),
        ],
    );
}
