//! A shim against `core::arch`, and the time that making one takes.

#[path = "../tests/support/mod.rs"]
mod support;
mod timing;

use support::{Source, succeed};
use timing::best_of;

const ROUNDS: usize = 15;

#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "vectors and target features")]
mod streams {
    use std::arch::x86_64::*;
    use std::hint::black_box;
    use std::mem::transmute;

    const STEPS: usize = 2_000_000;
    const STREAMS: usize = 8;

    #[llvm_intrinsics::llvm_intrinsic(
        "llvm.x86.avx512bf16.dpbf16ps.512",
        features = "avx512f,avx512bf16"
    )]
    fn dot(acc: __m512, a: __m512bh, b: __m512bh) -> __m512;

    macro_rules! kernel {
        ($name:ident, $dot:ident) => {
            #[target_feature(enable = "avx512f,avx512bf16")]
            fn $name() {
                // SAFETY: any bits are a vector.
                let small = unsafe { transmute::<[u16; 32], __m512bh>([0x3c00; 32]) };
                let [a, b] = black_box([small; 2]);
                let mut sums = black_box([_mm512_setzero_ps(); STREAMS]);
                for _ in 0..STEPS {
                    for sum in &mut sums {
                        *sum = $dot(*sum, a, b);
                    }
                }
                black_box(sums);
            }
        };
    }
    kernel!(with_core_arch, _mm512_dpbf16_ps);
    kernel!(with_shim, dot);

    pub(crate) fn run() {
        if !is_x86_feature_detected!("avx512bf16") {
            return println!("skipped: this processor has no AVX-512 BF16");
        }
        // SAFETY: the features were detected.
        let times = super::best_of(
            super::ROUNDS,
            [&mut || unsafe { with_core_arch() }, &mut || unsafe { with_shim() }],
        );
        let [base, shim] = times.map(|time| time * 1e9 / (STEPS * STREAMS) as f64);
        println!(
            "dpbf16ps.512: core::arch {base:.3} ns, shim {shim:.3} ns; {:.3} times",
            shim / base
        );
    }
}

/// Distinct intrinsics, so that no shim comes from the cache.
fn expansion(features: &str) {
    let shapes = [
        ("f32", "f32"),
        ("f64", "f64"),
        ("v4f32", "[f32; 4]"),
        ("v2f64", "[f64; 2]"),
        ("v8f32", "[f32; 8]"),
    ];
    let unary = [
        "sqrt",
        "fabs",
        "floor",
        "ceil",
        "trunc",
        "rint",
        "nearbyint",
        "roundeven",
        "round",
        "canonicalize",
    ];
    let shim = |name, (suffix, ty)| {
        format!(
            "#[llvm_intrinsic(\"llvm.{name}.{suffix}\", features = {features:?})] pub fn {name}_{suffix}(x: {ty}) -> {ty};\n"
        )
    };
    let shims: Vec<_> =
        unary.iter().flat_map(|name| shapes.map(|shape| shim(name, shape))).collect();
    let [one, all] = [&shims[..1], &shims]
        .map(|it| Source::new(&format!("use llvm_intrinsics::*;\n{}", it.concat())));
    let expand = |source: &Source| _ = succeed(source.rustc().arg("--emit=dep-info"));
    let [first, total] =
        best_of(ROUNDS, [&mut || expand(&one), &mut || expand(&all)]).map(|time| time * 1e3);
    let each = (total - first) / (shims.len() - 1) as f64;
    println!(
        "expansion with {features}: {first:.0} ms for a crate with one shim, and {each:.1} ms for each of {} more",
        shims.len() - 1
    );
}

fn main() {
    #[cfg(target_arch = "x86_64")]
    streams::run();
    // With more registers, there are more to prove untouched.
    let features: &[_] =
        if cfg!(target_arch = "x86_64") { &["avx2", "avx512f"] } else { &["neon"] };
    features.iter().for_each(|features| expansion(features));
}
