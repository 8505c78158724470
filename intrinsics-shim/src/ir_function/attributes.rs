//! What becomes of each attribute of a function.
//!
//! A shim's function is inlined into a wrapper, so its own attributes would be lost. One that only
//! tunes the code or describes its symbol is dropped. One that changes what the code means goes onto
//! the wrapper, if a shim can honour it. Any other is refused.

use super::lexer::{Kind, Token, tree};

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
     unnamed_addr weak weak_odr addrspace !dbg !prof !type",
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

/// An attribute with its value or its arguments.
#[derive(Clone, Copy)]
pub(super) struct Attribute<'t, 'a>(pub(super) &'t [Token<'a>]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Dropped,
    Kept,
    Refused,
}

impl<'t, 'a> Attribute<'t, 'a> {
    /// The attribute that `tokens` start with.
    pub(super) fn first_of(tokens: &'t [Token<'a>]) -> Option<Self> {
        let length = match tokens {
            [] => return None,
            [_, equals, _, ..] if equals.is("=") => 3,
            [_, bracket, ..] if bracket.is("(") => 1 + tree(&tokens[1..]),
            [name, _, ..] if name.is("align") || name.is("section") => 2,
            [name, _, ..] if name.kind == Kind::Metadata => 2,
            _ => 1,
        };
        Some(Self(&tokens[..length]))
    }

    /// Every attribute of a list.
    pub(super) fn all_of(tokens: &'t [Token<'a>]) -> impl Iterator<Item = Self> {
        let mut rest = tokens;
        std::iter::from_fn(move || {
            let attribute = Self::first_of(rest)?;
            rest = &rest[attribute.0.len()..];
            Some(attribute)
        })
    }

    pub(super) fn name(self) -> &'a str {
        self.0[0].text.trim_matches('"')
    }

    fn value(self) -> &'a str {
        self.0.get(2).map_or("", |token| token.text.trim_matches('"'))
    }

    /// It as IR, on one line.
    pub(super) fn text(self) -> String {
        Vec::from_iter(self.0.iter().map(|token| token.text)).join(" ").replace('\n', " ")
    }

    pub(super) fn fate(self) -> Fate {
        let name = self.name();
        let is_named = |entry: &str| match entry.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == entry,
        };
        let is_default = match name {
            "denormal-fp-math" | "denormal-fp-math-f32" => {
                self.value().split(',').all(|it| it == "ieee")
            }
            "correctly-rounded-divide-sqrt-fp-math" | "use-soft-float" => self.value() == "false",
            _ => false,
        };
        let mut harmless = HARMLESS.iter().flat_map(|names| names.split_ascii_whitespace());
        if is_default || CLAIMS.contains(&name) || harmless.any(is_named) {
            Fate::Dropped
        } else if KEPT.contains(&name) {
            Fate::Kept
        } else {
            Fate::Refused
        }
    }

    /// The features that it turns on to forbid something, such as unaligned accesses.
    pub(super) fn restrictions(self) -> impl Iterator<Item = &'a str> {
        let features = if self.name() == "target-features" { self.value() } else { "" };
        let enabled = features.split(',').filter_map(|setting| setting.strip_prefix('+'));
        enabled.filter(|name| RESTRICTIONS.iter().any(|start| name.starts_with(start)))
    }
}
