//! Checking calls: the tables first, and then a trial for what they can't vouch for.

use std::borrow::Cow;

use intrinsics_db::{OLDEST, Scalar, Signature, Type};

use super::Checker;
use crate::call::Evidence;
use crate::diagnosis::{Diagnosis, Question};
use crate::needs::MissingFeatures;
use crate::{
    Bypass, Call, Caster, EnabledFeatures, Finding, Lint, Report, Verdict, architectures, lints,
};

pub(super) const NO_TRIALS: &str = "no libLLVM is given for trials";

impl Checker {
    /// Checks a call of the declaration that `report` is about. If there is no finding, it compiles.
    /// Where that can't be told, the finding is [`Lint::UncheckedCall`].
    ///
    /// ```
    /// # use intrinsics_core::*;
    /// # let checker = Checker::new(Table::of(22).unwrap(), RustcVersion::new(1, 95));
    /// # let target = Target::builtin("x86_64-unknown-linux-gnu").unwrap();
    /// let signature = "<4 x float> (<4 x float>, i32)".parse()?;
    /// let report = checker.check_lowered("llvm.x86.sse41.round.ps", &signature, &target);
    /// let caller = EnabledFeatures::new(&target, checker.llvm(), None, &[]);
    /// let call = Call::new(&[Argument::RunTime, Argument::RunTime]).caller(&caller);
    ///
    /// let lints = Vec::from_iter(checker.check_call(&report, &call).iter().map(|it| it.lint));
    /// assert_eq!(lints, [Lint::BadImmediate, Lint::MissingFeature]);
    /// # Ok::<(), ParseError>(())
    /// ```
    pub fn check_call(&self, report: &Report, call: &Call<'_>) -> Vec<Finding> {
        self.check_calls(&[(report, *call)]).concat()
    }

    /// [`Checker::check_call`] for each of many calls, whose trials then run in batches.
    pub fn check_calls<'a>(&self, calls: &'a [(&Report, Call<'_>)]) -> Vec<Vec<Finding>> {
        let case = |(report, call): &'a (&Report, Call<'_>)| match self.why_no_facts(report) {
            Some(reason) => Case::unjudged(report, call, reason),
            None => Case::new(report, call),
        };
        let mut cases = Vec::from_iter(calls.iter().map(case));
        let questions = Vec::from_iter(cases.iter().filter_map(Case::question));
        let mut answers = self.diagnose(&questions).into_iter();
        for case in cases.iter_mut().filter(|it| it.signature.is_some()) {
            case.diagnoses.extend(answers.next().into_iter().flatten());
        }
        cases.into_iter().map(Case::findings).collect()
    }

    /// Why neither a table nor a trial can speak for the calls of a declaration, if so.
    fn why_no_facts(&self, report: &Report) -> Option<String> {
        if self.extra.contains_key(&report.link_name) {
            return Some("the intrinsic is its back end's own".to_owned());
        }
        let is_too_old = self.llvm() < OLDEST;
        #[cfg(feature = "live")]
        let is_too_old = is_too_old && self.trials().is_err();
        is_too_old.then(|| format!("before LLVM {OLDEST}, the tables cover only declarations"))
    }

    fn diagnose(&self, questions: &[Question<'_>]) -> Vec<Vec<Diagnosis>> {
        if questions.is_empty() {
            return Vec::new();
        }
        #[cfg(feature = "live")]
        let cause = match self.trials() {
            Ok(trials) => return trials.diagnose(questions),
            Err(cause) => cause,
        };
        #[cfg(not(feature = "live"))]
        let cause = NO_TRIALS;
        let reason = format!("the tables can't vouch for it, and {cause}");
        vec![vec![Diagnosis::Unchecked(reason)]; questions.len()]
    }
}

/// One call on its way to its findings.
struct Case<'a> {
    report: &'a Report,
    call: &'a Call<'a>,
    /// Those of the rules that need no trial.
    findings: Vec<Finding>,
    diagnoses: Vec<Diagnosis>,
    caller: Cow<'a, EnabledFeatures>,
    /// What the tables know the caller to lack.
    missing: Option<MissingFeatures>,
    /// Set if it needs a trial.
    signature: Option<&'a Signature>,
}

impl<'a> Case<'a> {
    fn blank(report: &'a Report, call: &'a Call<'a>) -> Self {
        let defaults = || EnabledFeatures::new(&report.target, report.llvm, None, &[]);
        Self {
            report,
            call,
            findings: Vec::new(),
            diagnoses: Vec::new(),
            caller: call.caller.map_or_else(|| Cow::Owned(defaults()), Cow::Borrowed),
            missing: None,
            signature: None,
        }
    }

    fn unjudged(report: &'a Report, call: &'a Call<'a>, reason: String) -> Self {
        // Otherwise the wrapper's own call is counted, or the declaration has a finding.
        let counts = call.wrapper.is_none()
            && (call.reaches_llvm(report) || matches!(report.verdict, Verdict::Unresolved { .. }));
        let diagnoses = Vec::from_iter(counts.then_some(Diagnosis::Unchecked(reason)));
        Self { diagnoses, ..Self::blank(report, call) }
    }

    fn new(report: &'a Report, call: &'a Call<'a>) -> Self {
        let mut case = Self { findings: lints::on_call(report, call), ..Self::blank(report, call) };
        // AutoUpgrade may replace the call with plain IR, which needs no feature.
        if call.reaches_llvm(report) && !matches!(report.verdict, Verdict::Deprecated(_)) {
            case.missing = case.caller.missing_for(&report.link_name);
        }
        match case.plan() {
            Ok(signature) => case.signature = signature,
            Err(reason) => case.diagnoses.push(Diagnosis::Unchecked(reason)),
        }
        case
    }

    /// The signature to try it with, if it needs a trial. The error says why it can't have one.
    fn plan(&self) -> Result<Option<&'a Signature>, String> {
        let Self { report, call, .. } = *self;
        let signature = match &report.verdict {
            _ if call.wrapper.is_some() => return Ok(None),
            Verdict::Unresolved { .. } => return Err("its declaration is unresolved".to_owned()),
            // The declaration has the finding.
            _ if !call.reaches_llvm(report) || report.needs_shim() => return Ok(None),
            Verdict::Bypass(Bypass { caster: Some(Caster::Rustc), .. }) => &report.expected,
            _ => &report.declared,
        };
        let lacks_a_gpu = self.missing.as_ref().is_some_and(|it| it.features.is_empty());
        let is_settled = !self.findings.is_empty() || lacks_a_gpu;
        let Some(signature) = signature.as_ref().filter(|_| !is_settled) else { return Ok(None) };
        let is_no_value =
            |ty: &Type| [Scalar::Metadata, Scalar::Token].map(Type::from).contains(ty);
        match call.evidence {
            Evidence::Compiled => Ok(None),
            Evidence::None(reason) => Err(reason.to_owned()),
            _ if signature.variadic => Err("the intrinsic is variadic".to_owned()),
            _ if signature.params.len() != call.arguments.len() => {
                Err("its arguments are not LLVM's, one for one".to_owned())
            }
            _ if signature.params.iter().chain([&signature.result]).any(is_no_value) => {
                Err("it takes metadata or a token".to_owned())
            }
            _ if self.caller.vouches_for(report, call.arguments) => Ok(None),
            Evidence::Trial => Ok(Some(signature)),
        }
    }

    fn question(&self) -> Option<Question<'_>> {
        Some(Question {
            report: self.report,
            signature: self.signature?,
            arguments: self.call.arguments,
            caller: &self.caller,
            lacking: self.missing.iter().flat_map(|it| it.features.clone()).collect(),
        })
    }

    fn findings(mut self) -> Vec<Finding> {
        let mut missing = self.missing.take();
        for diagnosis in &self.diagnoses {
            match (diagnosis, &missing) {
                (Diagnosis::Lacks(more), Some(known)) => {
                    missing =
                        Some(self.caller.lacking(&[&known.features[..], &more.features].concat()));
                }
                (Diagnosis::Lacks(more), None) => missing = Some(more.clone()),
                // Advice on features would lead nowhere.
                (Diagnosis::Unsupported { .. } | Diagnosis::Miscompiled { .. }, _) => {
                    missing = None
                }
                _ => {}
            }
        }
        self.diagnoses.retain(|it| !matches!(it, Diagnosis::Lacks(_)));
        self.diagnoses.extend(missing.map(|missing| match self.call.may_get_more() {
            Some(reason) => Diagnosis::Unchecked(format!("it needs {missing}, and {reason}")),
            None => Diagnosis::Lacks(missing),
        }));
        let is_targets =
            || self.signature.is_some() && architectures(&self.report.link_name).is_some();
        if self.diagnoses.is_empty() && self.caller.lacks_a_processor() && is_targets() {
            self.diagnoses
                .extend(self.caller.open_question().map(|it| Diagnosis::Unchecked(it.to_owned())));
        }
        let Self { report, call, mut findings, diagnoses, .. } = self;
        findings.extend(diagnoses.iter().flat_map(|it| lints::on_diagnosis(report, call, it)));
        // A call that is known to be wrong is not unchecked, and the last reason says the most.
        findings.sort_by_key(|it| it.lint);
        let judged = findings.iter().filter(|it| it.lint != Lint::UncheckedCall).count();
        if judged == 0 {
            return Vec::from_iter(findings.pop());
        }
        findings.retain(|it| it.lint != Lint::UncheckedCall);
        findings
    }
}
