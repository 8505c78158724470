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
    pub fn check_calls(&self, calls: &[(&Report, Call<'_>)]) -> Vec<Vec<Finding>> {
        let mut pending = Vec::new();
        for (report, call) in calls {
            pending.push(match self.why_no_facts(report) {
                Some(reason) => PendingCall::unjudged(report, call, reason),
                None => PendingCall::new(report, call),
            });
        }
        let questions = Vec::from_iter(pending.iter().filter_map(PendingCall::question));
        let answers = self.diagnose(&questions);
        let tried = pending.iter_mut().filter(|call| call.signature.is_some());
        for (call, diagnoses) in tried.zip(answers) {
            call.diagnoses.extend(diagnoses);
        }
        pending.into_iter().map(PendingCall::findings).collect()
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

    /// What trials find in the way of each call.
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
        let cause = super::NO_TRIALS;
        let reason = format!("the tables can't vouch for it, and {cause}");
        vec![vec![Diagnosis::Unchecked(reason)]; questions.len()]
    }
}

/// Whether a call is to be tried.
enum TrialNeed<'a> {
    /// It is known to compile, or known to be wrong.
    None,
    With(&'a Signature),
    /// Only a trial could tell, and it can't have one for this reason.
    Impossible(&'a str),
}

/// One call on its way to its findings.
struct PendingCall<'a> {
    report: &'a Report,
    call: &'a Call<'a>,
    /// The findings of the rules that need no trial.
    findings: Vec<Finding>,
    diagnoses: Vec<Diagnosis>,
    caller: Cow<'a, EnabledFeatures>,
    /// What the tables know the caller to lack.
    missing: Option<MissingFeatures>,
    /// The signature to try it with, if it needs a trial.
    signature: Option<&'a Signature>,
}

impl<'a> PendingCall<'a> {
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

    /// A call that nothing can judge, for this reason.
    fn unjudged(report: &'a Report, call: &'a Call<'a>, reason: String) -> Self {
        // A call of a wrapper is counted in the wrapper, and a faulty declaration has its own finding.
        let counts = call.wrapper.is_none()
            && (call.reaches_llvm(report) || matches!(report.verdict, Verdict::Unresolved { .. }));
        let diagnoses = Vec::from_iter(counts.then_some(Diagnosis::Unchecked(reason)));
        Self { diagnoses, ..Self::blank(report, call) }
    }

    /// A call with all that the tables say of it.
    fn new(report: &'a Report, call: &'a Call<'a>) -> Self {
        let mut pending =
            Self { findings: lints::on_call(report, call), ..Self::blank(report, call) };
        // AutoUpgrade may replace the call with plain IR, which needs no feature.
        if call.reaches_llvm(report) && !matches!(report.verdict, Verdict::Deprecated(_)) {
            pending.missing = pending.caller.missing_for(&report.link_name);
        }
        match pending.trial_need() {
            TrialNeed::None => {}
            TrialNeed::With(signature) => pending.signature = Some(signature),
            TrialNeed::Impossible(reason) => {
                pending.diagnoses.push(Diagnosis::Unchecked(reason.to_owned()))
            }
        }
        pending
    }

    fn trial_need(&self) -> TrialNeed<'a> {
        let Self { report, call, .. } = *self;
        let signature = match &report.verdict {
            _ if call.wrapper.is_some() => return TrialNeed::None,
            Verdict::Unresolved { .. } => {
                return TrialNeed::Impossible("its declaration is unresolved");
            }
            // The declaration has the finding.
            _ if !call.reaches_llvm(report) || report.needs_shim() => return TrialNeed::None,
            Verdict::Bypass(Bypass { caster: Some(Caster::Rustc), .. }) => &report.expected,
            _ => &report.declared,
        };
        let Some(signature) = signature else { return TrialNeed::None };
        let lacks_a_gpu = self.missing.as_ref().is_some_and(|it| it.features.is_empty());
        if !self.findings.is_empty() || lacks_a_gpu {
            return TrialNeed::None;
        }
        let is_no_value =
            |ty: &Type| [Scalar::Metadata, Scalar::Token].map(Type::from).contains(ty);
        match call.evidence {
            Evidence::Compiled => TrialNeed::None,
            Evidence::None(reason) => TrialNeed::Impossible(reason),
            _ if signature.variadic => TrialNeed::Impossible("the intrinsic is variadic"),
            _ if signature.params.len() != call.arguments.len() => {
                TrialNeed::Impossible("its arguments are not LLVM's, one for one")
            }
            _ if signature.params.iter().chain([&signature.result]).any(is_no_value) => {
                TrialNeed::Impossible("it takes metadata or a token")
            }
            _ if self.caller.vouches_for(report, call.arguments) => TrialNeed::None,
            Evidence::Trial => TrialNeed::With(signature),
        }
    }

    fn question(&self) -> Option<Question<'_>> {
        Some(Question {
            report: self.report,
            signature: self.signature?,
            arguments: self.call.arguments,
            caller: &self.caller,
            lacking: self.missing.iter().flat_map(|it| it.features.clone()).collect(),
            is_in_debug: !self.call.is_optimised,
        })
    }

    /// Replaces what the tables and the trial each find lacking by one diagnosis.
    fn merge_missing_features(&mut self) {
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
    }

    fn findings(mut self) -> Vec<Finding> {
        self.merge_missing_features();
        // The trial had to guess the processor, so its success proves nothing about a GPU's own intrinsic.
        if self.diagnoses.is_empty()
            && self.signature.is_some()
            && self.caller.lacks_a_processor()
            && architectures(&self.report.link_name).is_some()
            && let Some(reason) = self.caller.open_question()
        {
            self.diagnoses.push(Diagnosis::Unchecked(reason.to_owned()));
        }
        let Self { report, call, mut findings, diagnoses, .. } = self;
        findings.extend(diagnoses.iter().flat_map(|it| lints::on_diagnosis(report, call, it)));
        // A call that is known to be wrong is not unchecked, and the last reason says the most.
        findings.sort_by_key(|it| it.lint);
        if findings.iter().all(|it| it.lint == Lint::UncheckedCall) {
            return Vec::from_iter(findings.pop());
        }
        findings.retain(|it| it.lint != Lint::UncheckedCall);
        findings
    }
}
