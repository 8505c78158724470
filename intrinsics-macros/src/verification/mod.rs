//! The constant that checks one declaration, once rustc knows its types.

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
use crate::guess;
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
    /// The last fits anything.
    cases: Vec<Case>,
    /// Those that don't depend on the types.
    warnings: Vec<String>,
    /// A statement that takes the place of the cases.
    pub(crate) pin: Option<TokenStream>,
}

impl<'a> Verification<'a> {
    pub(crate) fn new(invocation: &'a Invocation<'a>, declaration: NamedFunction<'a>) -> Self {
        let (function, target) = (&declaration.function.sig, &invocation.target);
        let (positions, variadic) = (Position::all(function), function.variadic.is_some());
        let guess = (!declaration.is_bodiless)
            .then(|| guess::signature(&positions, variadic, target))
            .flatten();
        // A function's cases are those of its shim, which `narrow_to_shim` finds.
        let cases = match declaration.is_bodiless {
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

    /// Whether the types are probably stand-ins that nothing casts.
    pub(crate) fn needs_shim(&self) -> bool {
        let is_uncast = |case: &Case| case.report.needs_shim();
        let guess = || {
            guess::signature(&self.positions, false, &self.invocation.target).map(Signatures::Exact)
        };
        self.cases.iter().any(is_uncast)
            && self.level(Lint::UnsupportedBypass) != Level::Allow
            && guess()
                .and_then(|guess| self.cases.iter().find(|it| it.signatures == guess))
                .is_none_or(is_uncast)
    }

    /// Narrows the check to the instance that the name spells, and gives its form once for each type
    /// that the masks may have. If the name has no form, a check is left only if it says why.
    ///
    /// A `sole_form` from `Intrinsics.lock` saves the search for others.
    pub(crate) fn narrow_to_shim(
        &mut self,
        request: &ShimRequest,
        sole_form: Option<Report>,
    ) -> Result<Vec<Report>, Refusal> {
        self.is_shimmed = true;
        let NamedFunction { is_bodiless, function, .. } = self.declaration;
        let (checker, target) = (&self.invocation.compiler.checker, &self.invocation.target);
        if is_bodiless
            && let Some(form) = &sole_form
            && let Some(statement) = pinning::statement(&self.positions, form)
        {
            self.pin = Some(statement);
            return Ok(Vec::from_iter(sole_form));
        }
        self.looks_right = sole_form.as_ref().is_some_and(|it| guess::is_form(&function.sig, it));
        if is_bodiless && sole_form.is_none() && request.ir.is_none() {
            self.cases = all_cases(self.invocation, self.declaration, None);
        }
        let any_signature = self.cases.pop();
        self.cases.clear();
        let forms = match sole_form {
            Some(form) => Ok(vec![form]),
            None if is_bodiless => request.forms(checker, target),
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

    /// Makes the cases those of the form that the function most likely has, and gives that form once for
    /// each type that the masks may have. `any_signature` is the intrinsic's own case for a mismatch.
    fn narrow_to_likeliest(
        &mut self,
        request: &ShimRequest,
        forms: &[Report],
        any_signature: Option<Case>,
    ) -> Vec<Report> {
        let written = &self.declaration.function.sig;
        let widths = self.declaration.widths(&self.invocation.target);
        let chosen = request
            .likeliest(forms, |form| guess::may_be_form(written, &form.with_masks(&widths)[0]));
        let variants = chosen.with_masks(&widths);
        let alike = forms.iter().filter(|it| *it != chosen && chosen.shares_a_shim_with(it));
        for form in variants.iter().chain(alike) {
            let Some(signature) = form.written_signature() else { continue };
            let usual = with_stand_ins(&signature).unwrap_or_else(|| signature.clone());
            let case = |signatures| Case { signatures, report: form.clone() };
            self.cases
                .extend([Signatures::Exact(usual), Signatures::StandIns(signature)].map(case));
        }
        let is_own = chosen.followed().is_none() && *variants[0].written() == Written::default();
        self.cases.push(match any_signature {
            Some(case) if is_own => case,
            _ => variants[0].mismatch_case(),
        });
        variants
    }

    /// If a name is refused for its suffix, adds a name that has one.
    fn with_instance(&self, refusal: Refusal) -> Refusal {
        if refusal.reason != Reason::NoInstance {
            return refusal;
        }
        let NamedFunction { function, link_name, .. } = self.declaration;
        let (checker, target) = (&self.invocation.compiler.checker, &self.invocation.target);
        match guess::instance(&function.sig, link_name, checker, target) {
            Some((name, true)) => {
                refusal.reason.with_help(format!("with these types, its name is `{name}`"))
            }
            Some((name, false)) => refusal.reason.with_help(format!("one such name is `{name}`")),
            None => refusal,
        }
    }

    /// Whether it will have rustc compare the types with anything.
    pub(crate) fn has_check(&self) -> bool {
        !self.cases.is_empty()
    }

    /// Adds a warning that does not depend on the types.
    pub(crate) fn warn(&mut self, message: String) {
        self.warnings.push(message);
    }

    /// Puts each const parameter's type at its position among the others.
    pub(crate) fn insert_immediates(&mut self, positions: &[usize]) {
        for (&position, parameter) in
            positions.iter().zip(self.declaration.function.sig.generics.const_params())
        {
            let position = position.min(self.positions.len() - 1);
            self.positions.insert(position, Position::written(&parameter.ty, Vec::new(), &[]));
            self.immediates.push(position);
        }
    }

    /// Drops the check of a function without a body. Until its const parameters are matched with the
    /// immediates, each type would be compared with the wrong parameter.
    pub(crate) fn skip_check(&mut self) {
        if self.declaration.is_bodiless {
            self.cases.clear();
        }
    }

    pub(crate) fn add_to(&self, checks: &mut Checks, gate: Option<TokenStream>) {
        for warning in &self.warnings {
            checks.warn(gate.clone(), warning.clone(), self.declaration.name_span);
        }
        if self.cases.is_empty() {
            return;
        }
        let NamedFunction { function, attributes, name_span, is_bodiless, .. } = self.declaration;
        let mut data = Data::default();
        for case in &self.cases {
            self.add(case, &mut data);
        }
        let literals = data.literals();
        let allows = &attributes.rustc_allows;
        let around = quote!(#gate #allows);
        let is_local = is_bodiless && self.looks_right && data.warnings.is_empty();
        let types = self.positions.iter().map(|position| match is_local {
            true => checks.local(position),
            false => checks.lowered(position, &around, is_bodiless),
        });
        let arguments = quote!([#(#types),*], #(#literals),*);
        let function = function.sig.ident.span();
        let number = if self.looks_right {
            call((function, function), "settle", arguments)
        } else {
            let positions = self.positions.iter().map(|it| it.spans).chain([(function, function)]);
            let judged = quote!(__llvm::judge(#arguments));
            let last = positions.fold(judged, |verdict, spans| call(spans, "at", verdict));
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

    fn add(&self, case: &Case, data: &mut Data) {
        let mut findings = case.report.findings();
        findings.retain(|finding| self.level(finding.lint) != Level::Allow);
        let text = || findings.iter().map(wording::whole).collect::<Vec<_>>().join("\n");
        let consequence = match (&case.report.verdict, findings.first()) {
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
                let texts = [
                    finding.map(wording::headline),
                    finding.map(notes),
                    is_strict.then(|| wording::unknown_type(self.declaration.link_name)),
                ];
                Consequence::Mismatch(fitting, texts.map(Option::unwrap_or_default))
            }
            (_, None) => Consequence::Pass,
            (_, Some(first)) if self.level(first.lint) == Level::Warn => Consequence::Warn(text()),
            (_, Some(first)) => {
                let types = self.positions.len();
                let position = match first.labels[0].0 {
                    Place::Param(index) => index.min(types),
                    Place::Result => types - 1,
                    _ => types + 1,
                };
                Consequence::Fail(text(), position)
            }
        };
        data.add(&case.signatures, consequence);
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
