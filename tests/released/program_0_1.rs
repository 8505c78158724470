//! Uses the public items of release 0.1, with their types written out.

#![allow(unsafe_code)]

use std::error::Error;
use std::path::{Path, PathBuf};

use intrinsics_core::live::{Live, serve_if_worker, toolchain_library};
use intrinsics_core::*;
use llvm_intrinsics::{LlvmType, llvm_intrinsic};

#[derive(Clone, Copy, LlvmType)]
#[llvm_type(crate = llvm_intrinsics)]
#[repr(transparent)]
struct Metres(f32);

#[llvm_intrinsic(allow(deprecated_intrinsic), features = "sse2", crate = llvm_intrinsics)]
unsafe extern "C" {}

pub(crate) fn main() {
    fn declarable<T: LlvmType>(_: T) {}
    declarable((Metres(1.0), 0_u8));
    let target = targets();
    rust_types(&target);
    llvm_types(&target);
    verdicts(&target);
    lints();

    let _: fn() = intrinsics_build::link_shims;
    let _: fn([&'static str; 1]) = intrinsics_build::link_shims_of;
    let _: fn() = serve_if_worker;
    let _: fn(&Path) -> Option<PathBuf> = toolchain_library;
    let _ = |library: &Path| -> Result<Checker, OracleError> {
        let live: Live = Live::start(library, PathBuf::new())?;
        Ok(Checker::new(live, RustcVersion::new(1, 95)))
    };
}

fn targets() -> Target {
    let target: Target = Target::builtin("x86_64-unknown-linux-gnu").unwrap();
    assert!(Target::all().any(|it| it == target) && Target::of_arch("arm").next().is_some());
    let _: [&str; 4] =
        [target.llvm_triple(), target.data_layout(), target.cpu(), target.llvm_features()];
    assert_eq!((target.triple(), target.arch()), (&*target.to_string(), "x86_64"));
    assert_eq!((target.pointer_width(), target.c_enum_min_bits()), (64_u32, 32_u32));
    assert!(target.cfg().any(|option| option == ("unix", None)));
    assert_eq!(MergeFunctions::named("aliases"), Some(target.merge_functions()));
    let _ = [MergeFunctions::Disabled, MergeFunctions::Trampolines, MergeFunctions::Aliases];
    let error: TargetError = Target::from_spec("board", |_| None, "").unwrap_err();
    let _: &dyn Error = &error;
    assert_eq!(architectures("llvm.x86.rdtsc"), Some(&["x86", "x86_64"][..]));
    target
}

fn rust_types(target: &Target) {
    let byte = || RustType::from(IntType::U8);
    let mut repr = Repr::C;
    (repr.kind, repr.packed, repr.align, repr.maybe_unsized) = (ReprKind::C, Some(1), None, false);
    let types = [
        RustType::Int(IntType::Usize),
        RustType::Float(FloatType::F32),
        RustType::Bool,
        RustType::Char,
        RustType::Never,
        RustType::UNIT,
        RustType::RAW_POINTER,
        RustType::primitive("f64").unwrap(),
        RustType::Tuple(vec![byte(), byte()]),
        RustType::Array { element: byte().into(), length: 2 },
        RustType::array(IntType::I8, 2),
        RustType::Pointer { pointee: Pointee::Slice, nullable: false },
        RustType::Option(RustType::FnPointer.into()),
        RustType::Struct { fields: vec![byte()], repr: Repr::TRANSPARENT },
        RustType::Union { fields: vec![byte()], repr },
        RustType::Simd { element: byte().into(), lanes: 4, packed: false },
        RustType::simd(FloatType::F16, 8),
        RustType::ScalableTuple(vec![RustType::scalable(IntType::I32, 4); 2]),
        RustType::Scalable { element: byte().into(), lanes: 16 },
        RustType::Enum { discriminants: vec![0, 1], repr: EnumRepr::Int(IntType::I32) },
        RustType::NonZero(IntType::U64),
        RustType::MaybeUninit(byte().into()),
        RustType::UnsafeCell(byte().into()),
        RustType::PhantomData,
    ];
    for ty in types {
        let lowered: Result<Type, LayoutError> = ty.lower(target);
        assert!(lowered.is_ok(), "{ty:?}");
    }
    assert_eq!((IntType::Isize.bits(32), IntType::Isize.is_signed()), (32, true));
    let signature =
        RustSignature { params: vec![RustType::UNIT, byte()], result: byte(), variadic: false };
    let lowered: Result<LoweredSignature, LowerError> = signature.lower(target);
    let LoweredSignature { signature, origins, .. } = lowered.unwrap();
    assert_eq!((signature.to_string(), origins), ("i8 (i8)".to_owned(), vec![1]));
}

fn llvm_types(target: &Target) {
    let mask = ValueType { lanes: Lanes::Fixed(8), element: Scalar::Int(1) };
    assert_eq!(
        (mask, mask.bits(), mask.lanes.count()),
        (ValueType::vector(8, Scalar::Int(1)), Some(8), Some(8))
    );
    assert!(ValueType::scalable(4, Scalar::Float).is_vector());
    assert!(
        Scalar::Half.is_float() && Scalar::Ptr(0).is_lane() && Scalar::Double.bits() == Some(64)
    );
    let byte = ValueType::scalar(Scalar::Int(8));
    assert_eq!(
        (Cast::stand_in(mask), Cast::between(byte, mask)),
        (Some((byte, Cast::Mask)), Some(Cast::Mask))
    );

    let parsed: Result<Type, ParseError> = "<8 x i1>".parse();
    let ty = parsed.unwrap();
    assert_eq!((ty.value(), ty.parts().len()), (Some(mask), 1));
    assert_eq!(Type::from_results(Vec::new()), Type::Void);
    assert_eq!(mangle("llvm.ctpop", &[mask.into()]), "llvm.ctpop.v8i1");
    assert_eq!(demangle(".v8i1"), Some(vec![ty]));
    let mut speller = Speller::new(target);
    assert_eq!(speller.spell(&"<8 x bfloat>".parse().unwrap()).as_deref(), Some("I16x8"));
    let definitions: &[String] = speller.definitions();
    assert_eq!(definitions, ["#[repr(simd)] struct I16x8([i16; 8]);"]);
}

fn verdicts(target: &Target) {
    let (table, rustc): (Table, RustcVersion) = (Table::of(22).unwrap(), "1.95.0".parse().unwrap());
    assert_eq!((Oracle::llvm(&table), Table::nearest(22).major()), (22, 22));
    let checker = Checker::new(table, rustc).with_second_opinion(|| Table::of(22));
    assert_eq!((checker.llvm(), checker.rustc()), (22, RustcVersion::new(1, 95)));
    let judge = |name, signature: &str| {
        checker.check_lowered(name, &signature.parse().unwrap(), target).verdict
    };

    let signature = RustSignature::new([IntType::I32.into()], FloatType::F32.into());
    let report: Report = checker.check("llvm.sqrt.f32", &signature, target);
    let Finding { lint, message, labels, notes, helps, .. } = report.findings().remove(0);
    let _: (String, Vec<String>, Vec<String>) = (message, notes, helps);
    assert_eq!((Some(lint), labels[0].0), (report.verdict.lint(), Place::Param(0)));
    let Report { link_name, target: _, llvm, rustc, declared, expected, verdict, .. } = report;
    let _: (String, u32, RustcVersion, Option<Signature>) = (link_name, llvm, rustc, declared);
    let Verdict::SignatureMismatch(mismatch) = verdict else { panic!("{verdict:?}") };
    let Mismatch { fitting, fitting_name, faults, pattern, right_in, retired, .. } = mismatch;
    let _: (Option<String>, Vec<Releases>, Option<Rewrite>) = (fitting_name, right_in, retired);
    assert!(matches!(faults[..], [Fault::Type { place: Place::Param(0), .. }]));
    assert_eq!((fitting, pattern.as_ref().map(Pattern::slots)), (expected, Some(1)));

    assert_eq!(judge("llvm.trap", "void ()"), Verdict::Ok);
    let Verdict::Bypass(Bypass { casts, caster, .. }) = judge("llvm.sqrt.bf16", "i16 (i16)") else {
        panic!()
    };
    assert_eq!((casts[1], caster), ((Place::Result, Cast::BFloat), None::<Caster>));
    let Verdict::Deprecated(old) = judge("llvm.x86.addcarry.u32", "i8 (i8, i32, i32, ptr)") else {
        panic!()
    };
    let Deprecation { rewrite, name_is_current, signature_is_known, rustc_refuses, .. } = old;
    assert_eq!((name_is_current, signature_is_known, rustc_refuses), (false, true, false));
    assert!(rewrite.intrinsics().any(|name| name == "llvm.x86.addcarry.32"));
    assert!(
        matches!(judge("llvm.bswap.i32", "i64 (i64)"), Verdict::NoncanonicalName { canonical, .. } if canonical == "llvm.bswap.i64")
    );
    assert!(
        matches!(judge("llvm.trapp", "void ()"), Verdict::Unknown { near, releases, .. } if !near.is_empty() && releases.is_empty())
    );
    assert!(matches!(
        judge("llvm.aarch64.clrex", "void ()"),
        Verdict::WrongArch { architectures: [_, ..], .. }
    ));
    let unknown = checker.check_name("llvm.trap", "why", target).verdict;
    assert!(
        matches!(&unknown, Verdict::Unresolved { reason, deprecation: None, .. } if reason == "why")
    );
    assert_eq!(unknown.name(), "unresolved_declaration");
    assert!(Releases { first: 5, last: None }.contains(22));
}

fn lints() {
    use Level::{Deny, Warn};
    for (lint, name, level) in [
        (Lint::UnresolvedDeclaration, "unresolved_declaration", Warn),
        (Lint::WrongArch, "wrong_arch", Deny),
        (Lint::NoncanonicalName, "noncanonical_name", Warn),
        (Lint::DeprecatedIntrinsic, "deprecated_intrinsic", Warn),
        (Lint::SignatureMismatch, "signature_mismatch", Deny),
        (Lint::UnknownIntrinsic, "unknown_intrinsic", Deny),
        (Lint::UnsupportedBypass, "unsupported_bypass", Deny),
        (Lint::BadImmediate, "bad_immediate", Deny),
        (Lint::MissingFeature, "missing_feature", Warn),
        (Lint::WrongAbi, "wrong_abi", Deny),
        (Lint::InlineBlocked, "inline_blocked", Warn),
        (Lint::KernelMerging, "kernel_merging", Deny),
        (Lint::InvalidIr, "invalid_ir", Deny),
    ] {
        assert_eq!((Lint::named(name), lint.name(), lint.level()), (Some(lint), name, level));
        assert_eq!(lint.to_string(), format!("intrinsics::{name}"));
        assert!(Lint::ALL.contains(&lint) && level > Level::Allow);
        let _: [&'static str; 2] = [lint.summary(), lint.explanation()];
    }
}
