//! Each verdict, through the public API.

use intrinsics_core::{
    Cast, Caster, Checker, Deprecation, Fault, FloatType, IntType, Mismatch, Place, Report,
    Rewrite, RustSignature, RustType, RustcVersion, Table, Target, Verdict,
};

const X86: &str = "x86_64-unknown-linux-gnu";
const AARCH64: &str = "aarch64-unknown-linux-gnu";
const NVPTX: &str = "nvptx64-nvidia-cuda";

const OLD_VPDPBUSD: (&str, &str) =
    ("llvm.x86.avx512.vpdpbusd.128", "<4 x i32> (<4 x i32>, <4 x i32>, <4 x i32>)");

struct Setup {
    checker: Checker,
    target: Target,
}

impl Setup {
    fn new(triple: &str, llvm: u32, rustc_minor: u32) -> Self {
        let checker = Checker::new(Table::of(llvm).unwrap(), RustcVersion::new(1, rustc_minor));
        Self { checker, target: Target::builtin(triple).unwrap() }
    }

    fn on(triple: &str) -> Self {
        Self::new(triple, 22, 95)
    }

    fn rust(&self, name: &str, params: &[RustType], result: RustType) -> Report {
        self.checker.check(name, &RustSignature::new(params.to_vec(), result), &self.target)
    }

    fn verdict(&self, name: &str, signature: &str) -> Verdict {
        self.checker.check_lowered(name, &signature.parse().unwrap(), &self.target).verdict
    }

    #[track_caller]
    fn bypass(&self, name: &str, signature: &str) -> (Vec<(Place, Cast)>, Option<Caster>) {
        match self.verdict(name, signature) {
            Verdict::Bypass(bypass) => (bypass.casts, bypass.caster),
            other => panic!("{other:?}"),
        }
    }

    #[track_caller]
    fn deprecation(&self, name: &str, signature: &str) -> Deprecation {
        match self.verdict(name, signature) {
            Verdict::Deprecated(deprecation) => deprecation,
            other => panic!("{other:?}"),
        }
    }

    #[track_caller]
    fn mismatch(&self, name: &str, signature: &str) -> Mismatch {
        match self.verdict(name, signature) {
            Verdict::SignatureMismatch(mismatch) => mismatch,
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn a_right_declaration_is_ok() {
    let (x86, f32x4) = (Setup::on(X86), RustType::simd(FloatType::F32, 4));
    let report = x86.rust("llvm.x86.sse.min.ps", &[f32x4.clone(), f32x4.clone()], f32x4);
    assert_eq!(report.verdict, Verdict::Ok);
    assert_eq!(report.expected.unwrap().to_string(), "<4 x float> (<4 x float>, <4 x float>)");
    assert_eq!(x86.verdict("llvm.sqrt.v2f64", "<2 x double> (<2 x double>)"), Verdict::Ok);
    assert_eq!(x86.verdict("llvm.x86.addcarry.32", "<{ i8, i32 }> (i8, i32, i32)"), Verdict::Ok);
}

#[test]
fn unknown_types_leave_only_the_name_to_judge() {
    let Setup { checker, target } = Setup::on(X86);
    let verdict = |name| checker.check_name(name, "no such type", &target).verdict;
    assert!(matches!(
        verdict("llvm.x86.rdtsc"),
        Verdict::Unresolved { reason, deprecation: None, .. } if reason == "no such type"
    ));
    let retired = verdict("llvm.x86.sse2.padds.b");
    assert!(matches!(retired, Verdict::Unresolved { deprecation: Some(_), .. }), "{retired:?}");
    assert_eq!(verdict("llvm.x86.nothing").name(), "unknown_intrinsic");
    assert_eq!(verdict("llvm.aarch64.crc32b").name(), "wrong_arch");
}

#[test]
fn the_architecture_comes_before_the_signature() {
    for signature in ["i64 ()", "float (i8)"] {
        let verdict = Setup::on(AARCH64).verdict("llvm.x86.rdtsc", signature);
        assert!(matches!(verdict, Verdict::WrongArch { architectures: ["x86", "x86_64"], .. }));
    }
}

#[test]
fn a_missing_or_wrong_suffix_is_noncanonical() {
    for name in ["llvm.sqrt", "llvm.sqrt.f64", "llvm.sqrt.garbage"] {
        let verdict = Setup::on(X86).verdict(name, "float (float)");
        let Verdict::NoncanonicalName { canonical, .. } = verdict else { panic!("{verdict:?}") };
        assert_eq!(canonical, "llvm.sqrt.f32");
    }
}

#[test]
fn a_retired_name_is_deprecated() {
    let x86 = Setup::on(X86);
    let plain = x86.deprecation("llvm.x86.sse2.padds.b", "<16 x i8> (<16 x i8>, <16 x i8>)");
    assert_eq!(plain.rewrite, Rewrite::Renamed("llvm.sadd.sat.v16i8".to_owned()));
    assert!(!plain.name_is_current && plain.signature_is_known);

    let overloaded =
        x86.deprecation("llvm.experimental.vector.reduce.add.v4i32", "i32 (<4 x i32>)");
    assert_eq!(overloaded.rewrite, Rewrite::Renamed("llvm.vector.reduce.add.v4i32".to_owned()));
}

#[test]
fn an_old_signature_depends_on_llvm_and_on_rustc() {
    let (name, signature) = OLD_VPDPBUSD;
    assert_eq!(Setup::new(X86, 21, 95).verdict(name, signature), Verdict::Ok);
    for (rustc, refuses) in [(95, false), (97, true)] {
        let deprecation = Setup::new(X86, 22, rustc).deprecation(name, signature);
        assert!(deprecation.name_is_current);
        assert_eq!(deprecation.rustc_refuses, refuses);
    }
}

#[test]
fn a_mismatch_points_at_each_fault() {
    let x86 = Setup::on(X86);
    let mismatch = x86.mismatch("llvm.x86.sse.min.ps", "i32 (<4 x float>, <2 x double>)");
    assert!(matches!(
        mismatch.faults[..],
        [Fault::Type { place: Place::Param(1), .. }, Fault::Type { place: Place::Result, .. }]
    ));
    assert_eq!(mismatch.fitting.unwrap().to_string(), "<4 x float> (<4 x float>, <4 x float>)");
    assert_eq!(x86.mismatch("llvm.x86.rdtsc", "i64 (i32)").faults, [Fault::Arity]);
}

#[test]
fn a_mismatch_names_the_releases_where_it_fits() {
    let new = "<4 x i32> (<4 x i32>, <16 x i8>, <16 x i8>)";
    let mismatch = Setup::new(X86, 21, 95).mismatch(OLD_VPDPBUSD.0, new);
    assert_eq!(mismatch.right_in.iter().map(|it| it.first).collect::<Vec<_>>(), [22]);
}

#[test]
fn a_retired_name_must_have_its_old_signature() {
    let mismatch = Setup::on(X86).mismatch("llvm.x86.sse2.padds.b", "i32 (i32, i32)");
    assert_eq!(mismatch.fitting.unwrap().to_string(), "<16 x i8> (<16 x i8>, <16 x i8>)");
    assert!(mismatch.retired.is_some());
}

#[test]
fn the_verifiers_conditions_count_in_every_release() {
    for llvm in intrinsics_db::OLDEST..=intrinsics_db::NEWEST {
        let x86 = Setup::new(X86, llvm, 95);
        assert_eq!(x86.verdict("llvm.bswap.i16", "i16 (i16)"), Verdict::Ok);
        x86.mismatch("llvm.bswap.i8", "i8 (i8)");
        x86.mismatch("llvm.vector.reduce.add.v4f32", "float (<4 x float>)");
    }
}

#[test]
fn an_unknown_name_comes_with_near_names_and_releases() {
    let verdict = Setup::on(X86).verdict("llvm.x86.rdtcs", "i64 ()");
    let Verdict::Unknown { near, .. } = verdict else { panic!("{verdict:?}") };
    assert!(near.iter().any(|name| name == "llvm.x86.rdtsc"), "{near:?}");

    let verdict = Setup::new(X86, 19, 95).verdict("llvm.stepvector.v4i32", "<4 x i32> ()");
    let Verdict::Unknown { releases, .. } = verdict else { panic!("{verdict:?}") };
    assert_eq!(releases[0].first, 20);
}

#[test]
fn i16_stands_in_for_bfloat() {
    let x86 = Setup::on(X86);
    let (casts, _) = x86.bypass("llvm.x86.vcvtneps2bf16128", "<8 x i16> (<4 x float>)");
    assert_eq!(casts, [(Place::Result, Cast::BFloat)]);
    let (casts, _) = x86.bypass("llvm.is.constant.bf16", "i1 (i16)");
    assert_eq!(casts, [(Place::Param(0), Cast::BFloat)]);
}

#[test]
fn only_the_smallest_integer_stands_in_for_a_mask() {
    let (x86, name) = (Setup::on(X86), "llvm.x86.avx512.fpclass.ps.128");
    assert_eq!(x86.bypass(name, "i8 (<4 x float>, i32)").0, [(Place::Result, Cast::Mask)]);
    x86.mismatch(name, "i16 (<4 x float>, i32)");
}

#[test]
fn any_vector_of_8192_bits_stands_in_for_a_tile() {
    let (x86, name) = (Setup::on(X86), "llvm.x86.tilezero.internal");
    for signature in ["<256 x i32> (i16, i16)", "<1024 x i8> (i16, i16)"] {
        assert_eq!(x86.bypass(name, signature).0, [(Place::Result, Cast::Tile)]);
    }
    x86.mismatch(name, "<128 x i32> (i16, i16)");
}

#[test]
fn a_struct_fits_if_its_fields_do() {
    let signature = "{ i8, i8 } (<4 x i32>, <4 x i32>)";
    let (casts, _) = Setup::on(X86).bypass("llvm.x86.avx512.vp2intersect.d.128", signature);
    assert_eq!(casts, [(Place::Result, Cast::Mask); 2]);
}

#[test]
fn a_plain_pointer_stands_in_where_the_target_can_cast_it() {
    let nvptx = Setup::new(NVPTX, 22, 97);
    let shared = nvptx.bypass("llvm.nvvm.mbarrier.init.shared", "void (ptr, i32)");
    assert_eq!(shared, (vec![(Place::Param(0), Cast::AddressSpace)], None));
    nvptx.mismatch("llvm.nvvm.tcgen05.dealloc.cg1", "void (ptr, i32)");
}

#[test]
fn who_casts_depends_on_rustc() {
    let casters = |name, signature| {
        [95, 97].map(|rustc| Setup::new(X86, 22, rustc).bypass(name, signature).1)
    };
    assert_eq!(
        casters("llvm.x86.vcvtneps2bf16128", "<8 x i16> (<4 x float>)"),
        [None, Some(Caster::Rustc)]
    );
    assert_eq!(
        casters("llvm.x86.avx512bf16.cvtneps2bf16.256", "<8 x i16> (<8 x float>)"),
        [Some(Caster::AutoUpgrade), Some(Caster::Rustc)]
    );
    // rustc leaves overloaded intrinsics alone.
    assert_eq!(casters("llvm.is.constant.bf16", "i1 (i16)"), [None, None]);
}

#[test]
fn scalable_vectors_need_a_predicate_with_their_lanes() {
    let (aarch64, name) = (Setup::on(AARCH64), "llvm.aarch64.sve.add.nxv4i32");
    let vector = RustType::scalable(IntType::I32, 4);
    let with = |predicate| {
        aarch64.rust(name, &[predicate, vector.clone(), vector.clone()], vector.clone()).verdict
    };
    assert_eq!(with(RustType::scalable(RustType::Bool, 4)), Verdict::Ok);
    for predicate in [RustType::scalable(RustType::Bool, 16), IntType::U8.into()] {
        let Verdict::SignatureMismatch(mismatch) = with(predicate) else { panic!() };
        assert!(matches!(mismatch.faults[..], [Fault::Type { place: Place::Param(0), .. }]));
    }
}

#[test]
fn a_fixed_vector_is_not_a_scalable_one() {
    let verdict = Setup::on(AARCH64).verdict("llvm.sqrt.nxv4f32", "<4 x float> (<4 x float>)");
    let Verdict::NoncanonicalName { canonical, .. } = verdict else { panic!("{verdict:?}") };
    assert_eq!(canonical, "llvm.sqrt.v4f32");
}

#[test]
fn an_immediate_is_in_range_with_either_sign_of_its_type_or_of_a_byte_of_x86() {
    let checker = Checker::new(Table::of(22).unwrap(), RustcVersion::new(1, 95));
    let accepted = |triple, name, param, values: &[i128]| {
        let report = checker.spelled_instance(name, &Target::builtin(triple).unwrap()).unwrap();
        Vec::from_iter(
            values.iter().copied().filter(|it| report.check_immediate(param, *it).is_none()),
        )
    };
    let around_a_byte = [-129, -128, -1, 0, 255, 256];
    assert_eq!(accepted(X86, "llvm.x86.sse41.dpps", 2, &around_a_byte), [-128, -1, 0, 255]);
    assert_eq!(accepted(X86, "llvm.x86.vcvtps2ph.128", 1, &around_a_byte), [-128, -1, 0, 255]);
    assert_eq!(accepted(X86, "llvm.prefetch.p0", 1, &[-1, 0, 1, 7, 1 << 32]), [0, 1]);
    let loongarch = "loongarch64-unknown-linux-gnu";
    assert_eq!(accepted(loongarch, "llvm.loongarch.lsx.vandi.b", 1, &around_a_byte), [0, 255]);
}
