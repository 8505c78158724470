//! The entry point: a declaration in, a report out.

mod bodiless;
mod calls;
pub(crate) mod cases;
pub(crate) mod choice;
mod forms;
mod function_types;
mod ir_function;
mod judge;
pub(crate) mod masks;
mod near;
mod overlays;
#[cfg(feature = "live")]
mod trials;
pub(crate) mod typed_pointers;
mod written;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use intrinsics_db::Signature;

use self::judge::{Judge, Judgement};
use self::overlays::Extra;
use self::typed_pointers::{OPAQUE_POINTERS, TypedName};
use crate::oracle::Answer;
use crate::{Fault, Oracle, Place, Report, RustSignature, RustcVersion, Target, Verdict};
#[cfg(feature = "live")]
use crate::{OracleError, trials::Trials};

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
#[derive(Clone)]
pub struct Checker {
    oracle: Arc<dyn Oracle>,
    second_opinion: Option<Arc<SecondOpinion>>,
    #[cfg(feature = "live")]
    trials: Option<Arc<Lazy<Result<Trials, OracleError>>>>,
    /// The intrinsics that a back end adds, by link name.
    extra: BTreeMap<String, Signature>,
    rustc: RustcVersion,
    /// Whether its table stands in for a newer LLVM, which may have more names.
    is_substitute: bool,
}

/// A value that is made when it is first needed.
type Lazy<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

/// `None` if the second oracle could not be started.
type SecondOpinion = Lazy<Option<Box<dyn Oracle>>>;

/// Why calls are unchecked if `with_trials` has not been called.
const NO_TRIALS: &str = "no libLLVM is given for trials";

impl Checker {
    /// A checker that takes its facts from `oracle`.
    pub fn new(oracle: impl Oracle + 'static, rustc: RustcVersion) -> Self {
        Self {
            oracle: Arc::new(oracle),
            second_opinion: None,
            #[cfg(feature = "live")]
            trials: None,
            extra: BTreeMap::new(),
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
        let start = || start().map(|oracle| Box::new(oracle) as Box<dyn Oracle>);
        Self { second_opinion: Some(Arc::new(Lazy::new(Box::new(start)))), ..self }
    }

    /// Has a libLLVM of the same major compile the calls that the tables can't vouch for. `start`
    /// is called when the first comes up. Its error becomes the reason why they are unchecked.
    #[cfg(feature = "live")]
    #[must_use]
    pub fn with_trials(
        self,
        start: impl FnOnce() -> Result<Trials, String> + Send + 'static,
    ) -> Self {
        let start = || start().map_err(OracleError);
        Self { trials: Some(Arc::new(Lazy::new(Box::new(start)))), ..self }
    }

    #[cfg(feature = "live")]
    fn trials(&self) -> Answer<&Trials> {
        let started = self.trials.as_deref().ok_or_else(|| OracleError::new(NO_TRIALS))?;
        started.as_ref().map_err(OracleError::clone)
    }

    /// Adds the intrinsics that a back end has beyond its LLVM's, each under its whole link name. One
    /// takes the place of LLVM's own of that name. Their calls are unchecked.
    ///
    /// ```
    /// # use intrinsics_core::*;
    /// # let target = Target::builtin("nvptx64-nvidia-cuda").unwrap();
    /// let (name, signature) = ("llvm.nvvm.membar", "void (i32)".parse::<Signature>()?);
    /// let checker = Checker::new(Table::declaring(7), RustcVersion::new(1, 95));
    /// let checker = checker.with_extra([(name.to_owned(), signature.clone())]);
    /// assert_eq!(checker.check_lowered(name, &signature, &target).verdict, Verdict::Ok);
    /// # Ok::<(), ParseError>(())
    /// ```
    #[must_use]
    pub fn with_extra(mut self, intrinsics: impl IntoIterator<Item = (String, Signature)>) -> Self {
        self.extra.extend(intrinsics);
        self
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
        // A Rust parameter without a size is none of LLVM's, so the places are numbered again as Rust has them.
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

    /// Puts a question to the oracle that speaks for the name, and to the second one if that doesn't know it.
    fn judge(
        &self,
        link_name: &str,
        target: &Target,
        question: impl Fn(&Judge<'_>) -> Answer<Judgement>,
    ) -> Judgement {
        let ask = |oracle: &dyn Oracle, link_name: &str| {
            question(&Judge { oracle, rustc: self.rustc, link_name, arch: target.arch() })
                .unwrap_or_else(|error| Judgement::unresolved(error.0))
        };
        if let Some(signature) = self.extra.get(link_name) {
            return ask(&Extra { llvm: self.llvm(), name: link_name, signature }, link_name);
        }
        let typed = (self.llvm() < OPAQUE_POINTERS).then(|| TypedName::new(link_name));
        let link_name = typed.as_ref().map_or(link_name, |it| &it.opaque);
        let mut judgement = ask(&*self.oracle, link_name);
        if matches!(judgement.verdict, Verdict::Unknown { .. })
            && let Some(second) = self.second_opinion.as_ref().and_then(|it| it.as_deref())
        {
            judgement = ask(second, link_name);
        }
        if let Some(typed) = &typed {
            typed.restore(&mut judgement.verdict);
        }
        judgement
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
