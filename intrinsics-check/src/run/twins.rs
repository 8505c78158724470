//! The faults that both the source and the build show.

use std::collections::HashMap;

use intrinsics_core::Lint;

use crate::diagnostic::Diagnostic;

/// What a diagnostic of the source and one of the build have in common if they are about one fault.
#[derive(PartialEq, Eq, Hash)]
enum Fault {
    /// The build has no place for a declaration, so only its package and link name tell.
    Declaration { lint: Lint, package: String, link_name: String },
    /// A call, by its file and line.
    Call { lint: Lint, file: String, line: usize, link_name: Option<String> },
    /// The build has one finding for all the calls that stay calls in a function.
    Function { package: String, file: String, name: String },
}

/// Makes one diagnostic of each such pair. For a declaration that is the source's, which has its place and
/// its fix. For a call it is the build's, which knows the values and whether the build fails.
pub(super) fn without_twins(diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let (of_build, mut of_source): (Vec<_>, Vec<_>) =
        diagnostics.into_iter().partition(is_of_build);
    let mut declarations = HashMap::new();
    for (index, diagnostic) in of_source.iter().enumerate().filter(|(_, it)| it.is_on_declaration) {
        declarations.extend(as_declaration(diagnostic).map(|fault| (fault, index)));
    }
    let (mut kept, mut calls) = (Vec::<Diagnostic>::new(), HashMap::new());
    for diagnostic in of_build {
        if let Some(&index) = as_declaration(&diagnostic).and_then(|fault| declarations.get(&fault))
        {
            of_source[index].absorb_twin(diagnostic);
        } else {
            calls.extend(as_call(&diagnostic).map(|fault| (fault, kept.len())));
            kept.push(diagnostic);
        }
    }
    for diagnostic in of_source {
        match as_call(&diagnostic).and_then(|fault| calls.get(&fault)) {
            Some(&index) => kept[index].absorb_twin(diagnostic),
            None => kept.push(diagnostic),
        }
    }
    kept
}

fn is_of_build(diagnostic: &Diagnostic) -> bool {
    diagnostic.occurrences.first().is_some_and(|it| it.identity.is_of_build())
}

fn as_declaration(Diagnostic { content, occurrences, .. }: &Diagnostic) -> Option<Fault> {
    let (package, link_name) =
        (&occurrences.first()?.identity.package, content.cause.link_name.as_ref()?);
    Some(Fault::Declaration {
        lint: content.lint()?,
        package: package.clone(),
        link_name: link_name.clone(),
    })
}

fn as_call(Diagnostic { content, occurrences, .. }: &Diagnostic) -> Option<Fault> {
    let (identity, lint, span) = (&occurrences.first()?.identity, content.lint()?, content.span());
    if lint == Lint::InlineBlocked {
        let (package, file) = (identity.package.clone(), identity.file.clone());
        return Some(Fault::Function { package, file, name: identity.item.clone() });
    }
    let file = span.file().path().display().to_string();
    Some(Fault::Call {
        lint,
        file,
        line: span.line_column().0,
        link_name: content.cause.link_name.clone(),
    })
}
