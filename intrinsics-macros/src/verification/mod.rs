//! The constant that checks one declaration, once rustc knows its types.
//!
//! The macro sees only tokens. So it lists *cases*: sets of signatures, each with what to report. The
//! constant takes the first case that the real types fit.
//!
//! - A *position* is a parameter, or the result, which comes last.
//! - A *stand-in* is a Rust type for one that Rust lacks, such as `u16` for `bfloat`. It needs a cast,
//!   by rustc or else by a *shim*, which is code that the macro makes to call the intrinsic.
//! - A *form* is one way to write an intrinsic as a Rust function. A *mask*, `<N x i1>`, may be written
//!   as an integer or as a vector, which gives a form several *variants*.

mod checks;
mod encoding;
mod pinning;
pub(crate) mod wording;

use intrinsics_core::bypass::with_stand_ins;
use intrinsics_core::forms::{Case, Signatures, Written};
use intrinsics_core::{Level, Lint, Place, Report, Signature, Verdict};
use intrinsics_shim::{Reason, Refusal, ShimRequest};
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

pub(crate) use self::checks::Checks;
use self::encoding::{Consequence, Data};
use crate::declaration::NamedFunction;
use crate::guess::{self, SuggestedName};
use crate::invocation::Invocation;
use crate::types::Position;

pub(crate) struct Verification<'a> {
    invocation: &'a Invocation<'a>,
    pub(crate) declaration: NamedFunction<'a>,
    pub(crate) positions: Vec<Position<'a>>,
    /// Which of the positions are const parameters.
    immediates: Vec<usize>,
    /// A shim is sound only for the right types, so no lint about them can be allowed.
    is_shimmed: bool,
    /// Whether the types' names suggest the right signature. The check then has one span in place of
    /// one for each type, which rustc evaluates sooner.
    looks_right: bool,
    /// The last case fits any signature.
    cases: Vec<Case>,
    /// The warnings that don't depend on the types.
    warnings: Vec<String>,
    /// A statement that takes the place of the cases.
    pub(crate) pin: Option<TokenStream>,
}

impl<'a> Verification<'a> {
    pub(crate) fn new(invocation: &'a Invocation<'a>, declaration: NamedFunction<'a>) -> Self {
        let (function, target) = (&declaration.function.sig, &invocation.target);
        let (positions, variadic) = (Position::all(function), function.variadic.is_some());
        let guess = (!declaration.is_outside_block)
            .then(|| guess::signature(&positions, variadic, target))
            .flatten();
        // Outside a block there is always a shim, and `narrow_to_shim` finds its cases.
        let cases = match declaration.is_outside_block {
            true => Vec::new(),
            false => all_cases(invocation, declaration, guess.as_ref()),
        };
        let looks_right = guess.is_some()
            && cases
                .first()
                .is_some_and(|it| it.report.verdict == Verdict::Ok && it.report.declared == guess);
        Self {
            invocation,
            declaration,
            positions,
            immediates: Vec::new(),
            is_shimmed: false,
            looks_right,
            cases,
            warnings: Vec::new(),
            pin: None,
        }
    }

    /// Whether the declaration probably has stand-ins that rustc doesn't cast, so that a shim must.
    pub(crate) fn needs_shim(&self) -> bool {
        let may_need_one = self.cases.iter().any(|case| case.report.needs_shim());
        if !may_need_one || self.level(Lint::UnsupportedBypass) == Level::Allow {
            return false;
        }
        let guess = guess::signature(&self.positions, false, &self.invocation.target);
        let guess = guess.map(Signatures::Exact);
        match self.cases.iter().find(|case| Some(&case.signatures) == guess.as_ref()) {
            Some(case) => case.report.needs_shim(),
            // The types' names tell nothing, so they may be stand-ins.
            None => true,
        }
    }

    /// Keeps only the cases that the shim is right for, and gives the variants of its form.
    ///
    /// If the name has no form, the error says why. A case is then left only for a name that is unknown
    /// or of another architecture, since its lint words that better.
    ///
    /// A `sole_form` from `Intrinsics.lock` saves the search for others.
    pub(crate) fn narrow_to_shim(
        &mut self,
        request: &ShimRequest,
        sole_form: Option<Report>,
    ) -> Result<Vec<Report>, Refusal> {
        self.is_shimmed = true;
        let NamedFunction { is_outside_block, function, .. } = self.declaration;
        let (checker, target) = (&self.invocation.compiler.checker, &self.invocation.target);
        if is_outside_block
            && let Some(form) = &sole_form
            && let Some(statement) = pinning::statement(&self.positions, form)
        {
            self.pin = Some(statement);
            return Ok(Vec::from_iter(sole_form));
        }
        self.looks_right = sole_form.as_ref().is_some_and(|it| guess::is_form(&function.sig, it));
        // A function of IR names no intrinsic, and so has no cases of its own.
        if is_outside_block && sole_form.is_none() && request.ir.is_none() {
            self.cases = all_cases(self.invocation, self.declaration, None);
        }
        // Only the last case, which fits any signature, is still of use.
        let any_signature = self.cases.pop();
        self.cases.clear();
        let forms = match sole_form {
            Some(form) => Ok(vec![form]),
            None if is_outside_block => request.forms(checker, target),
            None => request.form_in_block(checker, target).map(|form| vec![form]),
        };
        match forms {
            Ok(forms) => Ok(self.narrow_to_likeliest(request, &forms, any_signature)),
            Err(refusal) => {
                self.cases.extend(any_signature.filter(is_about_the_name));
                Err(self.with_instance(refusal))
            }
        }
    }

    /// Adds cases for the form that the function most likely has, and gives that form's variants.
    /// `any_signature` is the intrinsic's own case for a mismatch.
    fn narrow_to_likeliest(
        &mut self,
        request: &ShimRequest,
        forms: &[Report],
        any_signature: Option<Case>,
    ) -> Vec<Report> {
        let head = &self.declaration.function.sig;
        let widths = self.declaration.widths(&self.invocation.target);
        let chosen =
            request.likeliest(forms, |form| guess::may_be_form(head, &form.with_masks(&widths)[0]));
        let variants = chosen.with_masks(&widths);
        let alike = forms.iter().filter(|it| *it != chosen && chosen.shares_a_shim_with(it));
        for form in variants.iter().chain(alike) {
            let Some(signature) = form.written_signature() else { continue };
            // The usual stand-ins get an exact case, which is quick to test. Any others fit the second.
            let usual = with_stand_ins(&signature).unwrap_or_else(|| signature.clone());
            let case = |signatures| Case { signatures, report: form.clone() };
            self.cases
                .extend([Signatures::Exact(usual), Signatures::StandIns(signature)].map(case));
        }
        // The intrinsic's own case would give the wrong advice for a signature of another LLVM, or for
        // a form with further const parameters or with vectors as masks.
        let is_plain = chosen.followed().is_none() && *variants[0].written() == Written::default();
        self.cases.push(match any_signature {
            Some(case) if is_plain => case,
            _ => variants[0].mismatch_case(),
        });
        variants
    }

    /// If an overloaded name is refused for lacking its types, adds a complete name as help.
    fn with_instance(&self, refusal: Refusal) -> Refusal {
        if refusal.reason != Reason::NoInstance {
            return refusal;
        }
        let NamedFunction { function, link_name, .. } = self.declaration;
        let (checker, target) = (&self.invocation.compiler.checker, &self.invocation.target);
        match guess::instance(&function.sig, link_name, checker, target) {
            Some(SuggestedName::ForTheseTypes(name)) => {
                refusal.reason.with_help(format!("with these types, its name is `{name}`"))
            }
            Some(SuggestedName::Example(name)) => {
                refusal.reason.with_help(format!("one such name is `{name}`"))
            }
            None => refusal,
        }
    }

    pub(crate) fn has_cases(&self) -> bool {
        !self.cases.is_empty()
    }

    /// Adds a warning that does not depend on the types.
    pub(crate) fn warn(&mut self, message: String) {
        self.warnings.push(message);
    }

    /// Inserts the type of each const parameter among the positions, at its index in `indices`.
    pub(crate) fn insert_immediates(&mut self, indices: &[usize]) {
        let parameters = self.declaration.function.sig.generics.const_params();
        for (&index, parameter) in indices.iter().zip(parameters) {
            // The result stays last.
            let index = index.min(self.positions.len() - 1);
            self.positions.insert(index, Position::written(&parameter.ty, Vec::new(), &[]));
            self.immediates.push(index);
        }
    }

    /// Is told that the const parameters don't match the immediates. Outside a block the check is then
    /// dropped, since each type would be compared with the wrong parameter.
    pub(crate) fn immediates_do_not_match(&mut self) {
        if self.declaration.is_outside_block {
            self.cases.clear();
        }
    }

    /// Adds the warnings, and the expression that checks the types, under the `cfg` attribute `gate`.
    pub(crate) fn add_to(&self, checks: &mut Checks, gate: Option<TokenStream>) {
        for warning in &self.warnings {
            checks.warn(gate.clone(), warning.clone(), self.declaration.name_span);
        }
        if self.cases.is_empty() {
            return;
        }
        let NamedFunction { function, attributes, name_span, is_outside_block, .. } =
            self.declaration;
        let mut data = Data::default();
        for case in &self.cases {
            data.add(&case.signatures, self.consequence(case));
        }
        let literals = data.literals();
        let allows = &attributes.rustc_allows;
        let around = quote!(#gate #allows);
        // A lone check that can only pass or fail needs no constants of its own, and has no `gate`.
        let is_local = is_outside_block && self.looks_right && data.warnings.is_empty();
        let types = self.positions.iter().map(|position| match is_local {
            true => checks.local(position),
            false => checks.lowered(position, &around, is_outside_block),
        });
        let arguments = quote!([#(#types),*], #(#literals),*);
        let ident = function.sig.ident.span();
        // The expression fails, or gives the number of a warning. `settle` does it all at once. Otherwise
        // `judge` finds the case, and each `at` fails if the fault is at its span, as `conclude` does last.
        let number = if self.looks_right {
            call((ident, ident), "settle", arguments)
        } else {
            let spans = self.positions.iter().map(|it| it.spans).chain([(ident, ident)]);
            let judged = quote!(__llvm::judge(#arguments));
            let last = spans.fold(judged, |verdict, spans| call(spans, "at", verdict));
            call((name_span, name_span), "conclude", last)
        };
        match is_local {
            true => checks.add_local(&number),
            false => checks.add(around, number, data.warnings, name_span),
        }
    }

    fn level(&self, lint: Lint) -> Level {
        if self.is_shimmed && lint != Lint::DeprecatedIntrinsic {
            Level::Deny
        } else if self.invocation.allows(lint, self.declaration.attributes) {
            Level::Allow
        } else {
            self.invocation.compiler.checker.level(lint)
        }
    }

    /// What the constant does if the types fit this case.
    fn consequence<'c>(&self, case: &'c Case) -> Consequence<'c> {
        let mut findings = case.report.findings();
        findings.retain(|finding| self.level(finding.lint) != Level::Allow);
        let text = || findings.iter().map(wording::whole).collect::<Vec<_>>().join("\n");
        match (&case.report.verdict, findings.first()) {
            (Verdict::SignatureMismatch(mismatch), finding)
                if case.signatures == Signatures::Any =>
            {
                let fitting = mismatch.fitting.as_ref();
                let notes = |it| {
                    wording::mismatch_notes(
                        it,
                        &case.report,
                        fitting,
                        self.declaration,
                        &self.immediates,
                    )
                };
                let is_strict = self.level(Lint::UnresolvedDeclaration) != Level::Allow;
                Consequence::Mismatch {
                    fitting,
                    headline: finding.map(wording::headline),
                    notes: finding.map(notes),
                    unknown_type: is_strict.then(|| {
                        wording::unknown_type(self.declaration.link_name, self.is_shimmed)
                    }),
                }
            }
            (_, None) => Consequence::Pass,
            (_, Some(first)) if self.level(first.lint) == Level::Warn => Consequence::Warn(text()),
            (_, Some(first)) => {
                // The spans are those of the positions, then the function's name, then the link name.
                let function_name = self.positions.len();
                let (result, link_name) = (function_name - 1, function_name + 1);
                let span = match first.labels[0].0 {
                    Place::Param(index) => index.min(function_name),
                    Place::Result => result,
                    _ => link_name,
                };
                Consequence::Fail(text(), span)
            }
        }
    }
}

fn is_about_the_name(case: &Case) -> bool {
    matches!(case.report.verdict, Verdict::WrongArch { .. } | Verdict::Unknown { .. })
}

/// The cases of the declaration's name that agree with it in being variadic or not.
fn all_cases(
    invocation: &Invocation<'_>,
    declaration: NamedFunction<'_>,
    guess: Option<&Signature>,
) -> Vec<Case> {
    let variadic = declaration.function.sig.variadic.is_some();
    let mut cases =
        invocation.compiler.checker.cases(declaration.link_name, guess, &invocation.target);
    cases.retain(|case| match &case.signatures {
        Signatures::Exact(it) | Signatures::StandIns(it) => it.variadic == variadic,
        Signatures::Pattern(pattern) => pattern.variadic == variadic,
        Signatures::Any => true,
    });
    cases
}

/// A call that seems to be written from one span to the other, so that a panic in it underlines them.
fn call((first, last): (Span, Span), function: &str, argument: TokenStream) -> TokenStream {
    let mut argument = Group::new(Delimiter::Parenthesis, argument);
    argument.set_span(last);
    let function = Ident::new(function, first);
    quote_spanned!(first=> __llvm::#function #argument)
}
