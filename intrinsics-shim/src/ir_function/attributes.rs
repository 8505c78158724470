//! What becomes of each attribute of a function.
//!
//! A shim's function is inlined into a wrapper, so its own attributes would be lost. One that only
//! tunes the code or describes its symbol is dropped. One that changes what the code means goes onto
//! the wrapper, if a shim can honour it. Any other is refused.

use intrinsics_ir::{IrAttribute, tokens};

/// These say what code does to memory, or that it ends. `asm!` is told only what LLVM infers without
/// them, so they are dropped wherever they stand.
pub(super) const CLAIMS: [&str; 18] = [
    "argmemonly",
    "dead_on_return",
    "dead_on_unwind",
    "initializes",
    "writable",
    "inaccessiblemem_or_argmemonly",
    "inaccessiblememonly",
    "memory",
    "mustprogress",
    "nofree",
    "noreturn",
    "nosync",
    "nounwind",
    "readnone",
    "readonly",
    "speculatable",
    "willreturn",
    "writeonly",
];

/// These change the code of a function, and mean the same on a shim's wrapper.
const KEPT: [&str; 6] = [
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "denormal_fpenv",
    "noimplicitfloat",
    "null_pointer_is_valid",
    "strictfp",
];

/// These put SME into a mode or give it a state. They hold for one function, which therefore stays apart.
const MODES: [&str; 5] = [
    "aarch64_new_za",
    "aarch64_new_zt0",
    "aarch64_pstate_sm_body",
    "aarch64_pstate_sm_compatible",
    "aarch64_pstate_sm_enabled",
];

/// With these, a function works on its caller's ZA or ZT0. Each is the start of two names.
const SHARING: [&str; 4] =
    ["aarch64_in_z", "aarch64_inout_z", "aarch64_out_z", "aarch64_preserves_z"];

/// Without these, a function gives the same results. A name that ends in `*` is the start of several.
const HARMLESS: [&str; 7] = [
    // Its symbol.
    "align available_externally comdat default dllexport dso_local dso_preemptable external hidden \
     internal linkonce linkonce_odr local_unnamed_addr nonlazybind private protected section \
     unnamed_addr weak weak_odr addrspace",
    // How it is called.
    "aarch64_sve_vector_pcs aarch64_vector_pcs amdgpu_gfx arm_aapcs_vfpcc arm_aapcscc ccc coldcc \
     fastcc inreg noext preserve_allcc preserve_mostcc preserve_nonecc ptx_device riscv_vector_cc \
     signext tailcc win64cc x86_64_sysvcc x86_fastcallcc x86_regcallcc x86_stdcallcc \
     x86_vectorcallcc zeroext",
    // Its entry, its frame and its return.
    "alignstack branch-protection-pauth-lr branch-target-enforcement frame-pointer \
     darwin-stkchk-strong-link disable-tail-calls no-frame-pointer-elim* stack-protector-guard* \
     guarded-control-stack nocf_check noredzone probe-stack ptrauth-* sign-return-address* ssp \
     sspreq sspstrong stack-probe-size stack-protector-buffer-size stackrealign uwtable",
    // Promises, of which LLVM may make no use.
    "amdgpu-agpr-alloc amdgpu-no-* dereferenceable dereferenceable_or_null noalias nocallback \
     nocreateundeforpoison nofpclass nonnull norecurse noundef range uniform-work-group-size",
    // Leave to be less exact.
    "approx-func-fp-math less-precise-fpmad no-infs-fp-math no-nans-fp-math no-signed-zeros-fp-math \
     no-trapping-math reciprocal-estimates unsafe-fp-math",
    // Advice for the optimiser. A shim on a GPU is always `convergent`.
    "alwaysinline cold convergent hot inlinehint min-legal-vector-width minsize no-builtin* \
     no-jump-tables nobuiltin noinline nomerge nooutline noprofile optdebug optnone optsize \
     prefer-vector-width",
    // An `Origin` has these.
    "target-cpu target-features tune-cpu",
];

/// The values of `vscale_range` that every processor with SVE or RISC-V's vectors has. Under any other, the
/// compiler has already built a length of the vectors into the code.
const ANY_VECTOR_LENGTH: [&str; 4] = ["1,0", "1,16", "1,1024", "2,1024"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AttributeFate {
    Dropped,
    Kept,
    /// It is kept, but doesn't go onto the wrapper.
    Mode,
    Refused,
}

impl AttributeFate {
    pub(super) fn of(attribute: &IrAttribute<'_>) -> Self {
        let name = attribute.name;
        if has_default_value(attribute) || CLAIMS.contains(&name) || is_harmless(name) {
            Self::Dropped
        } else if KEPT.contains(&name) {
            Self::Kept
        } else if MODES.contains(&name) || shares_za(attribute) {
            Self::Mode
        } else {
            Self::Refused
        }
    }
}

/// Whether an attribute says only what holds without it.
fn has_default_value(attribute: &IrAttribute<'_>) -> bool {
    let Some(value) = attribute.value else { return false };
    match attribute.name {
        "denormal-fp-math" | "denormal-fp-math-f32" => value.split(',').all(|it| it == "ieee"),
        "vscale_range" => ANY_VECTOR_LENGTH.contains(&&*value.replace(' ', "")),
        "correctly-rounded-divide-sqrt-fp-math" | "use-soft-float" => value == "false",
        _ => false,
    }
}

fn is_harmless(name: &str) -> bool {
    let mut entries = HARMLESS.iter().flat_map(|names| names.split_ascii_whitespace());
    entries.any(|entry| match entry.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == entry,
    })
}

pub(super) fn shares_za(attribute: &IrAttribute<'_>) -> bool {
    SHARING.iter().any(|start| attribute.name.starts_with(start))
}

/// An attribute as IR, with a space between its tokens and no line break.
pub(super) fn on_one_line(attribute: &IrAttribute<'_>) -> String {
    Vec::from_iter(tokens(attribute.text).map(|token| token.text)).join(" ").replace('\n', " ")
}
