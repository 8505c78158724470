//! Placing the findings on a crate in its source.

use std::collections::BTreeSet;
use std::sync::Arc;

use intrinsics_core::lints::SourceFact;
use intrinsics_core::{Checker, Finding, Lint, Place, Report, Target};
use intrinsics_source::{
    Declaration, Notice, NoticeKind, SourceFunction, Span, WrittenCall, WrittenLevel,
};

use super::fitting;
use super::outcome::Outcome;
use crate::diagnostic::{Content, CrateInfo, Diagnostic, Expansion, Occurrence};
use crate::levels::{LevelScope, Levels};
use crate::project::Crate;
use crate::settings::backends;

/// The label on the macro call from which a finding comes.
const IN_MACRO_CALL: &str = "in this macro call";

/// Makes diagnostics of the findings on one crate.
pub(super) struct CratePlacer<'a> {
    pub(super) krate: &'a Crate,
    info: Arc<CrateInfo>,
    configured: &'a Levels,
}

/// The lint attributes that enclose a finding.
type LintAttributes = [(String, WrittenLevel)];

impl<'a> CratePlacer<'a> {
    pub(super) fn new(krate: &'a Crate, configured: &'a Levels) -> Self {
        Self { krate, info: Arc::new(CrateInfo::of(krate)), configured }
    }

    /// The diagnostics for all the outcomes of a declaration.
    pub(super) fn declaration(
        &self,
        declaration: &Declaration,
        outcomes: &[Outcome],
        checkers: &[Checker],
    ) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        for outcome in outcomes {
            let checker = checkers.iter().find(|checker| checker.llvm() == outcome.llvm);
            for finding in outcome.findings(declaration) {
                let lint = finding.lint;
                let default = checker.map_or(lint.level(), |checker| checker.level(lint));
                let mut content = declaration_content(finding, declaration, outcome);
                content.set_level(default);
                diagnostics.push(self.on_declaration(content, lint, declaration, outcome));
            }
        }
        diagnostics
    }

    fn on_declaration(
        &self,
        content: Content,
        lint: Lint,
        declaration: &Declaration,
        outcome: &Outcome,
    ) -> Diagnostic {
        let link_name = &outcome.variant.link_name;
        let allowed = declaration.attribute().map_or(&[][..], |attribute| &attribute.allow);
        let occurrence = Occurrence::new(
            Some(self.krate),
            lint,
            Some(declaration.name()),
            Some(&name_and_signature(outcome)),
            declaration.span(),
            declaration.call_site(),
        );
        Diagnostic {
            is_on_declaration: true,
            targets: outcome.targets.iter().cloned().collect(),
            llvms: BTreeSet::from([outcome.llvm]),
            level_scope: self.level_scope(lint, declaration.lint_levels(), allowed),
            occurrences: vec![occurrence],
            link_literal: link_name.literal.clone(),
            expansion: declaration.whole_call().map(|call| Expansion::new(call, &link_name.span)),
            ..self.in_crate(content)
        }
    }

    /// The diagnostic for a finding on a call in the function `caller`.
    pub(super) fn call(
        &self,
        finding: Finding,
        call: &WrittenCall,
        caller: &SourceFunction,
        target: &Target,
        llvm: u32,
    ) -> Diagnostic {
        let (lint, at_fault) = (finding.lint, finding.labels[0].0);
        let mut content = Content::new(finding, |place| match place {
            Place::Param(index) => call.arguments[index].span.clone(),
            _ => call.span.clone(),
        });
        if let Some(call_site) = &call.call_site {
            content.add_context(call_site, Some(IN_MACRO_CALL));
        }
        let (span, callee) = (content.span(), call.span.text());
        let written = match at_fault {
            Place::Param(index) => format!("{callee}({}:{})", index + 1, span.text()),
            _ => format!("{callee}()"),
        };
        let occurrence = Occurrence::new(
            Some(self.krate),
            lint,
            Some(caller.name.text()),
            Some(&written),
            span,
            call.call_site.as_ref(),
        );
        // A wrong argument that was handed to a macro is the fault of whoever handed it over.
        let faulty_macro = call.whole_call.as_ref().filter(|whole| !whole.contains(span));
        Diagnostic {
            targets: BTreeSet::from([target.clone()]),
            llvms: BTreeSet::from([llvm]),
            level_scope: self.level_scope(lint, &call.lint_levels, &[]),
            occurrences: vec![occurrence],
            expansion: faulty_macro.map(|whole| Expansion::new(whole, &call.span)),
            ..self.in_crate(content)
        }
    }

    /// The diagnostic for a finding on a whole function.
    pub(super) fn function(
        &self,
        finding: Finding,
        function: &SourceFunction,
        target: &Target,
    ) -> Diagnostic {
        let (lint, name) = (finding.lint, &function.name);
        let occurrence =
            Occurrence::new(Some(self.krate), lint, Some(name.text()), None, name, None);
        Diagnostic {
            targets: BTreeSet::from([target.clone()]),
            level_scope: self.level_scope(lint, &function.lint_levels, &[]),
            occurrences: vec![occurrence],
            ..self.in_crate(Content::at(finding, name.clone()))
        }
    }

    /// The diagnostic for a finding on a piece of text that belongs to no function.
    pub(super) fn text(
        &self,
        finding: Finding,
        span: &Span,
        around: &LintAttributes,
    ) -> Diagnostic {
        let lint = finding.lint;
        let occurrence =
            Occurrence::new(Some(self.krate), lint, None, Some(span.text()), span, None);
        Diagnostic {
            level_scope: self.level_scope(lint, around, &[]),
            occurrences: vec![occurrence],
            ..self.in_crate(Content::at(finding, span.clone()))
        }
    }

    /// The diagnostics for source that was not read.
    pub(super) fn notice(&self, notice: &Notice) -> Vec<Diagnostic> {
        // rustc doesn't compile such a file either, so this is a note and not a finding.
        if let NoticeKind::UnreachedFile(_) = notice.kind {
            let message = "no module reaches this file, so its declarations are not checked";
            return vec![self.in_crate(Content::note(message, notice.span.clone()))];
        }
        let findings = SourceFact::Unread { message: &notice.to_string() }.findings();
        findings.into_iter().map(|it| self.text(it, &notice.span, &notice.lint_levels)).collect()
    }

    fn in_crate(&self, content: Content) -> Diagnostic {
        Diagnostic { krate: Some(Arc::clone(&self.info)), ..Diagnostic::new(content) }
    }

    fn level_scope(&self, lint: Lint, around: &LintAttributes, allowed: &[Lint]) -> LevelScope {
        LevelScope::in_package(self.configured).under_attributes(lint, around, allowed)
    }
}

/// Puts a finding's labels on a declaration, and adds the advice that needs its source.
fn declaration_content(finding: Finding, declaration: &Declaration, outcome: &Outcome) -> Content {
    let is_unresolved = finding.lint == Lint::UnresolvedDeclaration;
    let mut content = Content::new(finding, |place| match &outcome.obstacle {
        Some(obstacle) if is_unresolved => obstacle.clone(),
        _ => span_of(place, declaration, outcome).clone(),
    });
    // One argument of a macro may be the type of several parameters.
    content.labels.dedup();
    content.add_context(&outcome.variant.link_name.span, None);
    if let Some(call_site) = declaration.call_site() {
        content.add_context(call_site, Some(IN_MACRO_CALL));
    }
    if let Some(assumed) = &outcome.variant.assumed {
        content.notes.push(format!("when `{assumed}` holds"));
    }
    content.helps.extend(fitting::help(declaration, outcome));
    content.helps.extend(outcome.report.as_ref().ok().and_then(backends::hint));
    content
}

/// The source of a part of a declaration. Where that is not known, it is the link name.
fn span_of<'a>(place: Place, declaration: &'a Declaration, outcome: &'a Outcome) -> &'a Span {
    let link_name = &outcome.variant.link_name.span;
    if outcome.is_call_in_ir {
        return link_name;
    }
    match (place, &outcome.variant.signature) {
        (Place::Param(index), _) => {
            let parameters = outcome.parameters().unwrap_or_default();
            parameters.get(index).map_or(link_name, |parameter| &parameter.span)
        }
        (Place::Result, Ok(signature)) => &signature.output.span,
        (Place::Params, _) => declaration.span(),
        _ => link_name,
    }
}

/// How a baseline knows a declaration: by its link name, and its lowered or else its written types.
fn name_and_signature(Outcome { variant, report, .. }: &Outcome) -> String {
    let name = variant.link_name.value.as_deref().unwrap_or("?");
    if let Ok(Report { declared: Some(lowered), .. }) = report {
        format!("{name}:{lowered}")
    } else if let Ok(signature) = &variant.signature {
        let parameters = signature.const_parameters.iter().chain(&signature.parameters);
        let types: Vec<_> = parameters.map(|parameter| &*parameter.text).collect();
        format!("{name}({})->{}", types.join(","), signature.output.text)
    } else {
        name.to_owned()
    }
}
