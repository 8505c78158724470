//! The constant that checks one declaration, once rustc knows its types.

mod checks;
mod encoding;
mod wording;

use intrinsics_core::internal::{Case, Signatures};
use intrinsics_core::{Level, Lint, Place, Verdict};
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

pub(crate) use self::checks::Checks;
use self::encoding::{Consequence, Data};
use crate::attributes::Attributes;
use crate::guess;
use crate::invocation::Invocation;
use crate::types::Position;

pub(crate) struct Verification<'a> {
    invocation: &'a Invocation<'a>,
    attributes: &'a Attributes,
    function: &'a syn::Signature,
    link_name: &'a str,
    name_span: Span,
    positions: Vec<Position<'a>>,
    /// Whether the types' names suggest the right signature. An error is then so unlikely that a
    /// span for each position is not worth its cost.
    looks_right: bool,
    /// The last fits anything.
    cases: Vec<Case>,
}

impl<'a> Verification<'a> {
    pub(crate) fn new(
        invocation: &'a Invocation<'a>,
        attributes: &'a Attributes,
        function: &'a syn::Signature,
        link_name: &'a str,
        name_span: Span,
    ) -> Self {
        let (positions, variadic) = (Position::all(function), function.variadic.is_some());
        let guess = guess::signature(&positions, variadic, &invocation.target);
        let mut cases =
            invocation.compiler.checker.cases(link_name, guess.as_ref(), &invocation.target);
        cases.retain(|case| match &case.signatures {
            Signatures::Exact(it) | Signatures::StandIns(it) => it.variadic == variadic,
            Signatures::Pattern(pattern) => pattern.variadic == variadic,
            Signatures::Any => true,
        });
        let looks_right = guess.is_some()
            && cases
                .first()
                .is_some_and(|it| it.report.verdict == Verdict::Ok && it.report.declared == guess);
        Self {
            looks_right,
            invocation,
            attributes,
            function,
            link_name,
            name_span,
            positions,
            cases,
        }
    }

    pub(crate) fn add_to(&self, checks: &mut Checks, gate: Option<TokenStream>) {
        let mut data = Data::default();
        for case in &self.cases {
            self.add(case, &mut data);
        }
        let literals = data.literals();
        let allows = &self.attributes.rustc_allows;
        let around = quote!(#gate #allows);
        let types = self.positions.iter().map(|position| checks.lowered(position, &around));
        let arguments = quote!([#(#types),*], #(#literals),*);
        let function = self.function.ident.span();
        let number = if self.looks_right {
            call((function, function), "settle", arguments)
        } else {
            let positions = self.positions.iter().map(|it| it.spans).chain([(function, function)]);
            let judged = quote!(__llvm::judge(#arguments));
            let last = positions.fold(judged, |verdict, spans| call(spans, "at", verdict));
            call((self.name_span, self.name_span), "conclude", last)
        };
        checks.add(around, number, data.warnings, self.name_span);
    }

    fn level(&self, lint: Lint) -> Level {
        if self.invocation.allows(lint, self.attributes) {
            Level::Allow
        } else if lint == Lint::UnknownIntrinsic && self.invocation.compiler.may_lack_names() {
            Level::Warn
        } else {
            lint.level()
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
                let notes = |it| wording::mismatch_notes(it, &case.report, fitting, self.function);
                let is_strict = self.level(Lint::UnresolvedDeclaration) != Level::Allow;
                let texts = [
                    finding.map(wording::headline),
                    finding.map(notes),
                    is_strict.then(|| wording::unknown_type(self.link_name)),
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

/// A call that seems to be written from one span to the other, so that a panic in it underlines them.
fn call((first, last): (Span, Span), function: &str, argument: TokenStream) -> TokenStream {
    let mut argument = Group::new(Delimiter::Parenthesis, argument);
    argument.set_span(last);
    let function = Ident::new(function, first);
    quote_spanned!(first=> __llvm::#function #argument)
}
