//! The structured outcome of checking a declaration.

use std::fmt;

use intrinsics_db::{
    Immediate, Pattern, Properties, Releases, Rewrite, Signature, Table, Type, stems,
};
use intrinsics_rules::Cast;

use crate::history::overshadowed;
use crate::{RustcVersion, Target, demangle};

/// What stands in a link name for a pointee that is not known.
pub(crate) const SOME_POINTEE: &str = "<pointee>";

/// A verdict, with what it was reached from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Report {
    /// The name as it was declared.
    pub link_name: String,
    /// The target that it was checked for.
    pub target: Target,
    /// The LLVM major that it was checked against.
    pub llvm: u32,
    /// The rustc that it was checked for.
    pub rustc: RustcVersion,
    /// The Rust signature as rustc lowers it, if that is known.
    pub declared: Option<Signature>,
    /// The signature that this LLVM gives the name, if it has one.
    pub expected: Option<Signature>,
    /// The first verdict that fits.
    pub verdict: Verdict,
    pub(crate) followed: Option<Box<Followed>>,
    pub(crate) written: Written,
}

/// How a function with the attribute departs from its intrinsic's own signature.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Written {
    /// The positions of the parameters that are const parameters, though not immediates.
    pub constants: Vec<usize>,
    /// Each mask that is a vector: its index among the function's parameters and then the members of
    /// its result, and the width of its lanes.
    pub masks: Vec<(usize, u32)>,
}

/// How a shim reaches an intrinsic that is written as another LLVM release has it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Followed {
    /// That release.
    pub llvm: u32,
    /// The name to call.
    pub callee: String,
    /// The signature to call it with. Where a type differs from the written one, its bits don't.
    pub signature: Signature,
    /// The position and value of an argument that the written form lacks.
    pub constant: Option<(usize, i64)>,
    /// The intrinsics that are called once AutoUpgrade is done.
    pub intrinsics: Vec<String>,
}

impl Report {
    /// The verdict that the declaration differs from the expected signature by these faults.
    pub(crate) fn mismatch(&self, faults: Vec<Fault>) -> Verdict {
        Verdict::SignatureMismatch(Mismatch {
            fitting: self.expected.clone(),
            faults,
            ..Mismatch::default()
        })
    }

    /// Whether the declaration has a stand-in that neither rustc nor LLVM casts.
    pub fn needs_shim(&self) -> bool {
        matches!(self.verdict, Verdict::Bypass(Bypass { caster: None, .. }))
    }

    /// How a function with the attribute departs from the intrinsic's own signature.
    pub fn written(&self) -> &Written {
        &self.written
    }

    /// The other LLVM release that a function without a body is written for, if there is one.
    pub fn followed(&self) -> Option<&Followed> {
        self.followed.as_deref()
    }

    /// The current name of a retired one, if nothing else about it has changed.
    pub fn renamed_to(&self) -> Option<&str> {
        match &self.verdict {
            Verdict::Deprecated(Deprecation {
                rewrite: Rewrite::Renamed(name),
                signature_is_known: true,
                ..
            }) => Some(name),
            _ => None,
        }
    }

    /// The name that LLVM gives the declaration, unless its author may have meant another intrinsic:
    /// `llvm.round.even.f32` is no misspelt `llvm.round.f32`.
    pub fn better_name(&self) -> Option<&str> {
        let name = match &self.verdict {
            Verdict::NoncanonicalName { canonical } if self.only_corrects_the_suffix(canonical) => {
                canonical
            }
            _ => self.renamed_to()?,
        };
        (!name.contains(SOME_POINTEE)).then_some(name)
    }

    /// Whether every part of the link name that `canonical` drops looks like a type, and the link name is
    /// not that of another release's intrinsic.
    fn only_corrects_the_suffix(&self, canonical: &str) -> bool {
        let shared = stems(canonical).find(|stem| stems(&self.link_name).any(|it| it == *stem));
        let Some(shared) = shared else { return false };
        let is_like_a_type = |part: &str| {
            part.contains(|it: char| it.is_ascii_digit()) || demangle(&format!(".{part}")).is_some()
        };
        self.declared.is_some()
            && self.link_name[shared.len()..].split('.').skip(1).all(is_like_a_type)
            && overshadowed(&self.link_name, self.llvm).is_none()
    }

    /// The parameters of the intrinsic that must be constants.
    pub fn immediates(&self) -> Vec<Immediate> {
        let mut all = self.properties().map(|it| it.immediates).unwrap_or_default();
        all.extend(self.written.constants.iter().map(|param| Immediate::new(*param, None)));
        all.sort_by_key(|it| it.param);
        all
    }

    /// The intrinsic's attributes and immediates. An outdated declaration in a block has none.
    pub fn properties(&self) -> Option<Properties> {
        let table = Table::nearest(self.defining_llvm());
        let is_known = self.followed.is_some() || !matches!(self.verdict, Verdict::Deprecated(_));
        table.properties(table.lookup(&self.link_name).filter(|_| is_known)?.name())
    }

    /// The LLVM release whose definition the declaration goes by. A function without a body may be
    /// written for another than the one that it is checked against.
    pub fn defining_llvm(&self) -> u32 {
        self.followed.as_ref().map_or(self.llvm, |it| it.llvm)
    }
}

/// What a declaration is found to be.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// A type couldn't be worked out, or LLVM gave no answer.
    #[non_exhaustive]
    Unresolved {
        /// What is in the way.
        reason: String,
        /// Set if the name alone shows that it is outdated.
        deprecation: Option<Deprecation>,
    },
    /// The intrinsic belongs to another architecture.
    #[non_exhaustive]
    WrongArch {
        /// The values of `target_arch` that have it.
        architectures: &'static [&'static str],
    },
    /// The signature is LLVM's, and the name is canonical.
    Ok,
    /// The signature fits through stand-ins.
    Bypass(Bypass),
    /// The signature is a valid instance, but the suffix does not spell it.
    #[non_exhaustive]
    NoncanonicalName {
        /// The name that does. If the report has no declared signature, it has no suffix.
        canonical: String,
    },
    /// AutoUpgrade rewrites it.
    Deprecated(Deprecation),
    /// The name is or was real, and the signature does not fit.
    SignatureMismatch(Mismatch),
    /// LLVM neither has nor upgrades the name.
    #[non_exhaustive]
    Unknown {
        /// Names that it may be a slip for, the nearest first.
        near: Vec<String>,
        /// The other releases that have it.
        releases: Vec<Releases>,
    },
}

impl Verdict {
    /// Whether the signature is the one that the name spells, with or without stand-ins.
    pub(crate) fn fits(&self) -> bool {
        matches!(self, Self::Ok | Self::Bypass(_))
    }
}

/// A part of a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Place {
    /// The link name.
    Name,
    /// The list of parameters.
    Params,
    /// One Rust parameter, counted from 0.
    Param(usize),
    /// The return type.
    Result,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name => f.write_str("name"),
            Self::Params => f.write_str("parameters"),
            Self::Param(index) => write!(f, "parameter {}", index + 1),
            Self::Result => f.write_str("result"),
        }
    }
}

/// How a declaration with stand-ins reaches its intrinsic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Bypass {
    /// Each cast that is needed.
    pub casts: Vec<(Place, Cast)>,
    /// Who makes them, without a shim.
    pub caster: Option<Caster>,
}

/// What inserts the casts of a [`Bypass`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Caster {
    /// This release of rustc.
    Rustc,
    /// LLVM, because the stand-ins were once the real signature.
    AutoUpgrade,
}

/// An outdated declaration that LLVM still rewrites.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Deprecation {
    /// What a call becomes.
    pub rewrite: Rewrite,
    /// Whether the name is current and only the signature is old.
    pub name_is_current: bool,
    /// Whether the signature is one on record. AutoUpgrade itself does not check it.
    pub signature_is_known: bool,
    /// Whether this rustc stops the build before LLVM sees it.
    pub rustc_refuses: bool,
}

/// A signature that does not fit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Mismatch {
    /// A signature that would fit the name: LLVM's, or for a retired name its old one.
    pub fitting: Option<Signature>,
    /// The link name that goes with `fitting`, if it is not the declared one.
    pub fitting_name: Option<String>,
    /// How the declaration differs from `fitting`.
    pub faults: Vec<Fault>,
    /// Every signature that the intrinsic takes, if it is overloaded.
    pub pattern: Option<Pattern>,
    /// The releases in which the declared signature is right.
    pub right_in: Vec<Releases>,
    /// What AutoUpgrade would make of `fitting`, if the name is retired.
    pub retired: Option<Rewrite>,
}

/// One difference between two signatures.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fault {
    /// The number of parameters, or whether they end in `...`.
    Arity,
    /// The number of const parameters, which should be this.
    Immediates(usize),
    /// A type that is neither LLVM's nor a stand-in for it.
    #[non_exhaustive]
    Type {
        /// Where it stands.
        place: Place,
        /// What it lowers to.
        declared: Type,
        /// What LLVM has there.
        expected: Type,
    },
}
