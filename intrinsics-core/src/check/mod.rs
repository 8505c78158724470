//! The entry point: a declaration in, a report out.

pub(crate) mod bodiless;
mod calls;
pub(crate) mod cases;
pub(crate) mod choice;
pub(crate) mod forms;
pub(crate) mod history;
mod ir_function;
mod judge;
mod near;
#[cfg(feature = "worker")]
pub(crate) mod trials;
pub(crate) mod written;

use std::sync::LazyLock;

use intrinsics_db::Signature;

use self::judge::{Judge, Judgement};
use crate::oracle::Answer;
use crate::{Fault, Oracle, Place, Report, RustSignature, RustcVersion, Target, Verdict};

/// Checks declarations against one LLVM major, for one release of rustc.
///
/// ```
/// use intrinsics_core::{Checker, FloatType, IntType, RustSignature, RustcVersion, Table, Target};
///
/// let checker = Checker::new(Table::of(22).unwrap(), RustcVersion::new(1, 95));
/// let target = Target::builtin("x86_64-unknown-linux-gnu").unwrap();
/// let signature = RustSignature::new([IntType::I32.into()], FloatType::F32.into());
///
/// let report = checker.check("llvm.sqrt.f32", &signature, &target);
/// assert_eq!(report.verdict.name(), "signature_mismatch");
/// assert_eq!(report.expected.unwrap().to_string(), "float (float)");
/// ```
pub struct Checker {
    oracle: Box<dyn Oracle>,
    second_opinion: Option<LazyLock<Option<Box<dyn Oracle>>, Start>>,
    #[cfg(feature = "worker")]
    trials: Option<trials::LazyTrials>,
    rustc: RustcVersion,
    /// Whether its table stands in for a newer LLVM, which may have more names.
    is_substitute: bool,
}

type Start = Box<dyn FnOnce() -> Option<Box<dyn Oracle>> + Send>;

impl Checker {
    /// A checker that takes its facts from `oracle`.
    pub fn new(oracle: impl Oracle + 'static, rustc: RustcVersion) -> Self {
        Self {
            oracle: Box::new(oracle),
            second_opinion: None,
            #[cfg(feature = "worker")]
            trials: None,
            rustc,
            is_substitute: false,
        }
    }

    /// Has another oracle of the same major judge the names that this one does not know. `start`
    /// is called when the first such name comes up.
    ///
    /// ```
    /// # use intrinsics_core::*;
    /// let checker = Checker::new(Table::of(22).unwrap(), RustcVersion::new(1, 95));
    /// // A real one would start a `live::Live`.
    /// let checker = checker.with_second_opinion(|| Table::of(22));
    /// assert_eq!(checker.llvm(), 22);
    /// ```
    pub fn with_second_opinion<O: Oracle + 'static>(
        self,
        start: impl FnOnce() -> Option<O> + Send + 'static,
    ) -> Self {
        let start: Start = Box::new(|| start().map(|oracle| Box::new(oracle) as _));
        Self { second_opinion: Some(LazyLock::new(start)), ..self }
    }

    /// The LLVM major that it checks against.
    pub fn llvm(&self) -> u32 {
        self.oracle.llvm()
    }

    /// The release of rustc that it checks for.
    pub fn rustc(&self) -> RustcVersion {
        self.rustc
    }

    /// Checks a Rust declaration.
    pub fn check(&self, link_name: &str, signature: &RustSignature, target: &Target) -> Report {
        let lowered = match signature.lower(target) {
            Ok(lowered) => lowered,
            Err(error) => return self.check_name(link_name, &error.to_string(), target),
        };
        let mut report = self.check_lowered(link_name, &lowered.signature, target);
        let places: Vec<_> = match &mut report.verdict {
            Verdict::Bypass(bypass) => bypass.casts.iter_mut().map(|(place, _)| place).collect(),
            Verdict::SignatureMismatch(mismatch) => {
                mismatch.faults.iter_mut().filter_map(Fault::place_mut).collect()
            }
            _ => Vec::new(),
        };
        for place in places {
            if let Place::Param(index) = place {
                *index = lowered.origins[*index];
            }
        }
        report
    }

    /// Checks a declaration whose LLVM signature is known.
    pub fn check_lowered(&self, link_name: &str, signature: &Signature, target: &Target) -> Report {
        let judgement = self.judge(link_name, target, |judge| judge.declaration(signature));
        self.report(link_name, Some(signature), target, judgement)
    }

    /// Checks the name alone, for a declaration whose types are not known for the given reason.
    ///
    /// ```
    /// # use intrinsics_core::*;
    /// # let checker = Checker::new(Table::of(22).unwrap(), RustcVersion::new(1, 95));
    /// # let arm = Target::builtin("aarch64-unknown-linux-gnu").unwrap();
    /// let verdict = |name| checker.check_name(name, "`T` is not known", &arm).verdict.name();
    /// assert_eq!(verdict("llvm.x86.rdtsc"), "wrong_arch");
    /// assert_eq!(verdict("llvm.sqrt.f32"), "unresolved_declaration");
    /// ```
    pub fn check_name(&self, link_name: &str, reason: &str, target: &Target) -> Report {
        let judgement = self.judge(link_name, target, |judge| judge.name_alone(reason));
        self.report(link_name, None, target, judgement)
    }

    fn judge(
        &self,
        link_name: &str,
        target: &Target,
        question: impl Fn(&Judge<'_>) -> Answer<Judgement>,
    ) -> Judgement {
        let ask = |oracle: &dyn Oracle| {
            question(&Judge { oracle, rustc: self.rustc, link_name, arch: target.arch() })
                .unwrap_or_else(|error| Judgement::unresolved(error.0))
        };
        let judgement = ask(&*self.oracle);
        match (&judgement.verdict, &self.second_opinion) {
            (Verdict::Unknown { .. }, Some(second)) => second.as_deref().map_or(judgement, ask),
            _ => judgement,
        }
    }

    fn report(
        &self,
        link_name: &str,
        declared: Option<&Signature>,
        target: &Target,
        Judgement { verdict, expected }: Judgement,
    ) -> Report {
        Report {
            link_name: link_name.to_owned(),
            target: target.clone(),
            llvm: self.llvm(),
            rustc: self.rustc,
            declared: declared.cloned(),
            expected,
            verdict,
            followed: None,
            written: Default::default(),
        }
    }
}

impl Fault {
    fn place_mut(&mut self) -> Option<&mut Place> {
        match self {
            Self::Type { place, .. } => Some(place),
            Self::Arity | Self::Immediates(_) => None,
        }
    }
}
