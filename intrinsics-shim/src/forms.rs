//! Which forms of an intrinsic a request may mean.
//!
//! A *form* is a report on one signature that a function may have under the request's link name. There
//! are several if LLVM's releases differ in the intrinsic, or if a mask may be an integer or a vector.

use intrinsics_core::forms::Width;
use intrinsics_core::{Checker, Lint, Report, Table, Target, Verdict};
use intrinsics_db::{NEWEST, OLDEST};

use crate::refusal::{Reason, Refusal};
use crate::request::ShimRequest;
use crate::rules::{Declared, Interface, Route, oldest_rustc};

impl ShimRequest {
    /// Every form that its name or its IR allows, with the masks as integers. There is at least one.
    ///
    /// If none has the request's numbers of parameters, those that do once some integers are constants
    /// are added.
    pub fn forms(&self, checker: &Checker, target: &Target) -> Result<Vec<Report>, Refusal> {
        if let Some(function) = self.function(target) {
            return Ok(vec![checker.ir_form(&self.link_name, &function?.signature, target)]);
        }
        let mut forms = checker.shim_forms(&self.link_name, target).map_err(|it| no_form(&it))?;
        if !forms.iter().any(|form| self.fits(form)) {
            let arity = (self.parameters, self.constants.len());
            forms.extend(Vec::from_iter(forms.iter().filter_map(|it| it.with_arity(arity))));
        }
        Ok(forms)
    }

    /// The forms that a function whose types have these widths may have. There is at least one.
    pub fn fitting_forms(
        &self,
        widths: &[Width],
        checker: &Checker,
        target: &Target,
    ) -> Result<Vec<Report>, Refusal> {
        let forms = self.forms(checker, target)?;
        let fitting = forms.iter().filter(|form| self.fits(form));
        let fitting = Vec::from_iter(fitting.flat_map(|form| form.with_masks(widths)));
        if fitting.is_empty() {
            let (parameters, constants) = forms[0].arity();
            let clause = format!(
                "its numbers of parameters and const parameters are {parameters} and {constants}"
            );
            return Err(Reason::Fault(clause).into());
        }
        Ok(fitting)
    }

    /// The one form that a declaration in an extern block has: the instance that its name spells.
    pub fn form_in_block(&self, checker: &Checker, target: &Target) -> Result<Report, Refusal> {
        checker.spelled_instance(&self.link_name, target).map_err(|report| no_form(&report))
    }

    /// Whether a form has its numbers of parameters. A `define` has no const parameters.
    pub fn fits(&self, form: &Report) -> bool {
        let constants = if self.ir.is_some() { 0 } else { self.constants.len() };
        form.arity() == (self.parameters, constants)
    }

    /// The form that it most likely means, among its [forms](Self::forms).
    ///
    /// That is one which fits, and for which `may_have_types` holds. If none fits, it is the first, so
    /// that an error is about this release's signature.
    pub fn likeliest<'f>(
        &self,
        forms: &'f [Report],
        may_have_types: impl Fn(&Report) -> bool,
    ) -> &'f Report {
        let fitting = Vec::from_iter(forms.iter().filter(|form| self.fits(form)));
        match fitting[..] {
            [] => &forms[0],
            [only] => only,
            [first, ..] => fitting.into_iter().find(|form| may_have_types(form)).unwrap_or(first),
        }
    }

    /// Refuses a function that has not one const parameter for each immediate of its intrinsic.
    pub fn check_constants(&self, interface: &Interface, declared: Declared) -> Result<(), Reason> {
        let count = interface.immediates.len();
        if self.ir.is_some() || self.constants.len() == count {
            return Ok(());
        }
        let needs = match declared {
            Declared::InBlock | Declared::InCheckedBlock => "needs the form without a body, with",
            Declared::OutsideBlock | Declared::WithFallback => "needs",
        };
        Err(Reason::Fault(format!(
            "it {needs} a const parameter for each immediate, of which it has {count}"
        )))
    }

    /// Whether a declaration of its name in an extern block may have a stand-in that nothing casts.
    pub fn may_need_shim_in_block(&self, checker: &Checker, target: &Target) -> bool {
        checker.cases(&self.link_name, None, target).iter().any(|case| case.report.needs_shim())
    }

    /// Whether `Intrinsics.lock` should have an entry for a target. It needs none where a fallback or the
    /// block's own declaration serves with every Rust.
    pub fn needs_entry(&self, declared: Declared, target: &Target) -> bool {
        let has_route = Route::of(target).is_some();
        let needs_shim_with =
            |table| self.may_need_shim_in_block(&Checker::new(table, oldest_rustc(target)), target);
        match declared {
            Declared::InBlock => false,
            Declared::InCheckedBlock => {
                has_route && (OLDEST..=NEWEST).filter_map(Table::of).any(needs_shim_with)
            }
            Declared::OutsideBlock => true,
            Declared::WithFallback => has_route,
        }
    }
}

/// The refusal of a name that has no form. `report` is about the name alone.
fn no_form(report: &Report) -> Refusal {
    let is_about_the_name = |lint| matches!(lint, Lint::UnknownIntrinsic | Lint::WrongArch);
    let is_off_record = matches!(report.verdict, Verdict::Unresolved { deprecation: None, .. })
        && Table::of(report.llvm).is_some_and(|table| table.lookup(&report.link_name).is_none());
    match report.findings().into_iter().find(|finding| is_about_the_name(finding.lint)) {
        Some(finding) => Reason::Lint(finding.into()).into(),
        None if is_off_record => Reason::Fault(
            "LLVM retired it too long ago for its signature to be on record".to_owned(),
        )
        .into(),
        None => Reason::NoInstance.into(),
    }
}
