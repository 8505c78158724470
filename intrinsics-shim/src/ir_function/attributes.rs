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
     nocreateundeforpoison nofpclass nonnull norecurse noundef range uniform-work-group-size \
     vscale_range",
    // Leave to be less exact.
    "approx-func-fp-math less-precise-fpmad no-infs-fp-math no-nans-fp-math no-signed-zeros-fp-math \
     no-trapping-math reciprocal-estimates unsafe-fp-math",
    // Advice for the optimiser. A shim on a GPU is always `convergent`.
    "alwaysinline cold convergent hot inlinehint min-legal-vector-width minsize no-builtin* \
     no-jump-tables nobuiltin noinline nomerge nooutline noprofile optdebug optnone optsize \
     prefer-vector-width tune-cpu",
    // The build and the option `features` choose these.
    "target-cpu target-features",
];

/// The starts of the target features that forbid something, which a build must not override.
const RESTRICTIONS: [&str; 2] = ["strict-align", "reserve-"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AttributeFate {
    Dropped,
    Kept,
    Refused,
}

impl AttributeFate {
    pub(super) fn of(attribute: &IrAttribute<'_>) -> Self {
        let name = attribute.name;
        if has_default_value(attribute) || CLAIMS.contains(&name) || is_harmless(name) {
            Self::Dropped
        } else if KEPT.contains(&name) {
            Self::Kept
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

/// The features that an attribute turns on to forbid something, such as unaligned accesses.
pub(super) fn restrictions<'a>(attribute: &IrAttribute<'a>) -> impl Iterator<Item = &'a str> {
    let features = attribute.value.filter(|_| attribute.name == "target-features");
    let settings = features.unwrap_or_default().split(',');
    let enabled = settings.filter_map(|setting| setting.strip_prefix('+'));
    enabled.filter(|name| RESTRICTIONS.iter().any(|start| name.starts_with(start)))
}

/// An attribute as IR, with a space between its tokens and no line break.
pub(super) fn on_one_line(attribute: &IrAttribute<'_>) -> String {
    Vec::from_iter(tokens(attribute.text).map(|token| token.text)).join(" ").replace('\n', " ")
}
