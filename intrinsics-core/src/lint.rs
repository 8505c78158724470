//! The registry of lints: one record each drives the levels, the explanations and the docs.

use std::fmt;

/// What a finding does to a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// It is not shown.
    Allow,
    /// It is shown.
    Warn,
    /// It is shown, and the run fails.
    Deny,
}

macro_rules! lints {
    ($($variant:ident = $name:literal, $level:ident, $summary:literal, $explanation:literal;)*) => {
        /// A kind of finding. It prints as its full name, such as `intrinsics::wrong_arch`.
        ///
        /// ```
        /// use intrinsics_core::{Level, Lint};
        ///
        /// assert_eq!(Lint::named("wrong-arch").map(Lint::level), Some(Level::Deny));
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Lint {
            $(#[doc = $summary] $variant,)*
        }

        impl Lint {
            /// Every lint.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name, without `intrinsics::`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// Its level, unless the user sets another.
            pub fn level(self) -> Level {
                match self { $(Self::$variant => Level::$level,)* }
            }

            /// One sentence on what it finds.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary,)* }
            }

            /// Why that matters, and what to do.
            pub fn explanation(self) -> &'static str {
                match self { $(Self::$variant => $explanation,)* }
            }
        }
    };
}

lints! {
    UnresolvedDeclaration = "unresolved_declaration", Warn,
    "The link name or a type couldn't be worked out, so the declaration is not checked.",
    "The command reads source and compiles nothing, so it can't see what a proc-macro generates. \
     The finding says what is in the way. Put `#[llvm_intrinsic]` on the block to have rustc \
     resolve the types instead.";

    WrongArch = "wrong_arch", Deny,
    "The intrinsic belongs to another architecture.",
    "A call to it can't be compiled for this target. Put the declaration under \
     `#[cfg(target_arch = \"..\")]`, or choose the link name with `cfg_attr`.";

    NoncanonicalName = "noncanonical_name", Warn,
    "The signature is valid, but the name's suffix does not spell its types.",
    "LLVM goes by the signature and renames the declaration in silence. If the suffix shows what \
     was meant, the code calls another instance than its author thinks. Use the name in the \
     finding, or correct the types.";

    DeprecatedIntrinsic = "deprecated_intrinsic", Warn,
    "The name or the signature is an old one, which LLVM's AutoUpgrade rewrites.",
    "It works for as long as LLVM keeps the rewrite. rustc 1.97 and later refuse the old \
     signature of a name that is still in use. Move to the replacement in the finding.";

    SignatureMismatch = "signature_mismatch", Deny,
    "The signature, as rustc lowers it, is not one that the intrinsic takes.",
    "A call crashes the compiler or gives wrong results. Vectors must agree in lane count and \
     lane type, not only in width. A struct must have LLVM's fields and no padding, which \
     `#[repr(C, packed)]` ensures.";

    UnknownIntrinsic = "unknown_intrinsic", Deny,
    "LLVM neither has the name nor upgrades it.",
    "A call is compiled as one to an ordinary function, which fails to link. The finding lists \
     near names, and the releases that have this one.";

    UnsupportedBypass = "unsupported_bypass", Deny,
    "A type stands in for one that Rust can't name, and nothing casts it.",
    "`u16` may stand for `bfloat`, an integer for `<N x i1>`, an 8192-bit vector for `x86_amx` \
     and a plain pointer for one in another address space. rustc 1.97 and later cast the first \
     three if the intrinsic is not overloaded. Otherwise the call crashes the compiler or is \
     miscompiled. `#[llvm_intrinsic]` on the block replaces the declaration with a shim.";

    BadImmediate = "bad_immediate", Deny,
    "An argument that must be a constant is not one, or is out of range.",
    "LLVM encodes an immediate in the instruction. Given a run-time value, it crashes or picks a \
     wrong encoding. Pass a literal, a `const` or a const parameter, or `match` on the value.";

    MissingFeature = "missing_feature", Warn,
    "The calling function lacks a target feature, processor or PTX version that the intrinsic needs.",
    "The build ends in \"LLVM ERROR: Cannot select\" with no file or line, or emits an instruction \
     that the processor may lack. Add `#[target_feature]` to the caller, or tell the command the \
     flags that you build with. On a GPU, nothing is said of the processor unless one is chosen.";

    WrongAbi = "wrong_abi", Deny,
    "rustc lacks the block's ABI, refuses the call under it, or changes its signature.",
    "rustc 1.100 renamed `extern \"unadjusted\"` to `extern \"llvm-intrinsic\"`, and removed the gate \
     `abi_unadjusted`; `--fix` makes both changes. To pass a vector, `extern \"C\"` needs the target feature for its width, and before rustc 1.97 \
     so does `extern \"unadjusted\"`. Before 1.95, `extern \"C\"` also repacks structs.";

    InlineBlocked = "inline_blocked", Warn,
    "A wrapper or a shim is called from a function that lacks its features, so it stays a call.",
    "One instruction then costs a call, with its vectors in memory. Give the caller the same \
     features. A call that may follow a run-time test of the processor is left alone.";

    KernelMerging = "kernel_merging", Deny,
    "An NVPTX build may merge identical kernels, or its IR shows that it has.",
    "A kernel that becomes an alias of another ends in a fatal error of LLVM, and one that calls \
     another is rejected by `ptxas` or the driver. Keep `merge-functions` at `disabled`.";

    InvalidIr = "invalid_ir", Deny,
    "A file of IR does not parse or verify, or has a `bitcast` between address spaces.",
    "The finding has LLVM's own words. A pointer changes its address space by `addrspacecast`.";
}

impl Lint {
    /// The lint of this name. As in rustc, the prefix is optional and `-` may stand for `_`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("intrinsics::").unwrap_or(name).replace('-', "_");
        Self::ALL.iter().copied().find(|lint| lint.name() == name)
    }
}

/// What to say of a name that no lint has.
pub fn no_such_lint() -> String {
    let names: Vec<_> = Lint::ALL.iter().map(|lint| lint.name()).collect();
    format!("no such lint; the lints are {}", names.join(", "))
}

impl fmt::Display for Lint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "intrinsics::{}", self.name())
    }
}
