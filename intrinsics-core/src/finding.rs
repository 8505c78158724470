//! A report put into words, once for the command and the attribute.

use intrinsics_db::{Releases, Rewrite, Signature, Type};
use intrinsics_rules::Cast;

use crate::check::history::overshadowed;
use crate::prose::{listed, runs};
use crate::{
    Bypass, Deprecation, Fault, Lint, Mismatch, Place, Report, RustcVersion, Verdict, bypass,
};

/// Something to tell the user about a declaration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub lint: Lint,
    /// One line, which names the intrinsic.
    pub message: String,
    /// The parts at fault, each with a few words. There is at least one.
    pub labels: Vec<(Place, String)>,
    /// Facts that explain it.
    pub notes: Vec<String>,
    /// What to do.
    pub helps: Vec<String>,
}

impl Finding {
    /// A finding with one label, and no notes yet.
    #[doc(hidden)]
    pub fn new(lint: Lint, message: String, place: Place, label: impl Into<String>) -> Self {
        let labels = vec![(place, label.into())];
        Self { lint, message, labels, notes: Vec::new(), helps: Vec::new() }
    }

    pub(crate) fn note(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    pub(crate) fn help(mut self, helps: impl IntoIterator<Item = String>) -> Self {
        self.helps.extend(helps);
        self
    }
}

impl Report {
    /// What there is to say, which for a sound declaration is nothing.
    ///
    /// ```
    /// # use intrinsics_core::*;
    /// # let checker = Checker::new(Table::of(22).unwrap(), RustcVersion::new(1, 95));
    /// # let target = Target::builtin("x86_64-unknown-linux-gnu").unwrap();
    /// let report = checker.check_lowered("llvm.sqrtt.f32", &"float (float)".parse()?, &target);
    /// let [finding] = &report.findings()[..] else { panic!() };
    /// assert_eq!((finding.lint.name(), finding.lint.level()), ("unknown_intrinsic", Level::Deny));
    /// assert!(finding.helps[0].contains("llvm.sqrt.f32"));
    /// # Ok::<(), ParseError>(())
    /// ```
    pub fn findings(&self) -> Vec<Finding> {
        match &self.verdict {
            Verdict::Ok | Verdict::Bypass(Bypass { caster: Some(_), .. }) => Vec::new(),
            Verdict::Bypass(bypass) => vec![self.unsupported(bypass)],
            Verdict::Unresolved { reason, deprecation } => {
                let message = format!("`{}` is not checked: {reason}", self.name());
                let unresolved =
                    Finding::new(Lint::UnresolvedDeclaration, message, Place::Name, "");
                [unresolved]
                    .into_iter()
                    .chain(deprecation.iter().map(|it| self.deprecated(it)))
                    .collect()
            }
            Verdict::WrongArch { architectures } => vec![self.wrong_arch(architectures)],
            Verdict::NoncanonicalName { canonical } => vec![self.noncanonical(canonical)],
            Verdict::Deprecated(deprecation) => vec![self.deprecated(deprecation)],
            Verdict::SignatureMismatch(mismatch) => vec![self.mismatch(mismatch)],
            Verdict::Unknown { near, releases } => vec![self.unknown(near, releases)],
        }
    }

    /// The link name with its control characters made visible.
    fn name(&self) -> impl std::fmt::Display {
        self.link_name.escape_debug()
    }

    fn signatures(&self, expected: Option<&Signature>) -> Option<String> {
        let declared = format!("declared `{}`", self.declared.as_ref()?);
        Some(
            expected
                .map_or(declared.clone(), |expected| format!("expected `{expected}`\n{declared}")),
        )
    }

    fn wrong_arch(&self, architectures: &[&str]) -> Finding {
        let message = format!("`{}` belongs to another architecture", self.name());
        let conditions: Vec<_> =
            architectures.iter().map(|it| format!("target_arch = {it:?}")).collect();
        let (label, condition) = match &conditions[..] {
            [] => ("rustc has no target with it".to_owned(), None),
            [only] => (format!("only on {}", architectures[0]), Some(only.clone())),
            _ => {
                let label = format!("only on {}", listed(architectures.iter().copied(), "and"));
                (label, Some(format!("any({})", conditions.join(", "))))
            }
        };
        Finding::new(Lint::WrongArch, message, Place::Name, label)
            .help(condition.map(|it| format!("put the declaration under `#[cfg({it})]`")))
    }

    fn unsupported(&self, bypass: &Bypass) -> Finding {
        let message =
            format!("`{}` needs a cast that rustc {} does not make", self.name(), self.rustc);
        let label = |cast| match cast {
            Cast::BFloat => "stands in for `bfloat`",
            Cast::Mask => "stands in for a vector of `i1`",
            Cast::Tile => "stands in for `x86_amx`",
            _ => "stands in for a pointer in another address space",
        };
        let mut labels: Vec<_> =
            bypass.casts.iter().map(|&(place, cast)| (place, label(cast).into())).collect();
        labels.dedup();
        let casting = format!(
            "rustc {} and later cast stand-ins other than pointers, if the intrinsic is not overloaded",
            RustcVersion::CASTING
        );
        Finding { labels, ..Finding::new(Lint::UnsupportedBypass, message, Place::Name, "") }
            .note(self.signatures(self.expected.as_ref()))
            .note([casting])
            .help(["`#[llvm_intrinsic]`, with its feature `shims`, can make the cast".to_owned()])
    }

    fn noncanonical(&self, canonical: &str) -> Finding {
        let message = format!("the suffix of `{}` does not spell its types", self.name());
        Finding::new(Lint::NoncanonicalName, message, Place::Name, "LLVM renames it in silence")
            .note(self.signatures(None))
            .note(overshadowed(&self.link_name, self.llvm).map(|(name, releases)| {
                format!("`{name}` is in LLVM {}; this one calls another intrinsic", runs(&releases))
            }))
            .help([match canonical {
                // The attribute words its warnings before it knows the types.
                "" => "`cargo intrinsics check` gives the right name".to_owned(),
                _ => format!("the name for this signature is `{canonical}`"),
            }])
    }

    fn deprecated(&self, deprecation: &Deprecation) -> Finding {
        let (name, llvm) = (self.name(), self.llvm);
        let finding = if deprecation.name_is_current {
            let message = format!("`{name}` is declared with a signature older than LLVM {llvm}");
            Finding::new(Lint::DeprecatedIntrinsic, message, Place::Name, "LLVM rewrites each call")
                .note(self.signatures(self.expected.as_ref()))
        } else {
            let message = format!("`{name}` is retired in LLVM {llvm}");
            Finding::new(Lint::DeprecatedIntrinsic, message, Place::Name, "LLVM rewrites each call")
                .help([replacement(&deprecation.rewrite)])
        };
        let unchecked = self.declared.is_some() && !deprecation.signature_is_known;
        let refusal =
            || format!("rustc {} refuses the old signature once it is called", self.rustc);
        finding
            .note(
                unchecked
                    .then(|| "its old signature is not on record, so yours is not checked".into()),
            )
            .note(deprecation.rustc_refuses.then(refusal))
    }

    fn mismatch(&self, mismatch: &Mismatch) -> Finding {
        let message = format!("the signature does not fit `{}`", self.name());
        let Mismatch { fitting, fitting_name, faults, pattern, right_in, retired } = mismatch;
        let label = match (fitting, pattern) {
            _ if self.declared.is_none() => "",
            (Some(_), _) => "a stand-in needs the name to spell the type that it stands for",
            (None, Some(_)) => "no instance has these types",
            (None, None) => "the name is retired, and LLVM fails to rewrite a call of these types",
        };
        let mut finding = Finding::new(Lint::SignatureMismatch, message, Place::Name, label);
        if let Some(fitting) = fitting.as_ref().filter(|_| !faults.is_empty()) {
            finding.labels = faults.iter().map(|fault| self.label(fault, fitting)).collect();
        }
        let elsewhere = || format!("the declared signature is that of LLVM {}", runs(right_in));
        finding
            .note(self.signatures(fitting.as_ref()))
            .note(pattern.iter().map(|it| format!("it is overloaded as `{it}`")))
            .note(faults.iter().find_map(|fault| self.cause(fault)))
            .note((!right_in.is_empty()).then(elsewhere))
            .note(
                retired
                    .iter()
                    .map(|_| "the name is retired, and takes only its old signature".into()),
            )
            .help(retired.iter().map(replacement))
            .help(fitting_name.iter().map(|name| format!("the name of that instance is `{name}`")))
    }

    fn label(&self, fault: &Fault, fitting: &Signature) -> (Place, String) {
        let arity = |signature: &Signature| {
            let count = signature.params.len();
            let rest = if signature.variadic { " and `...`" } else { "" };
            format!("{count} parameter{}{rest}", if count == 1 { "" } else { "s" })
        };
        match fault {
            Fault::Type { place, declared, expected } => {
                (*place, format!("expected `{expected}`, found `{declared}`"))
            }
            Fault::Immediates(count) => (
                Place::Params,
                format!("expected a const parameter for each of {count} immediates"),
            ),
            Fault::Arity => {
                let found = self.declared.as_ref().map(arity).unwrap_or_default();
                (Place::Params, format!("expected {}, found {found}", arity(fitting)))
            }
        }
    }

    /// Why a type that looks right is not.
    fn cause(&self, fault: &Fault) -> Option<String> {
        let Fault::Type { declared, expected, .. } = fault else { return None };
        if let Some(reason) = bypass::refusal(expected, self.target.arch()) {
            return Some(format!("no plain pointer can be cast to `{expected}`: {reason}"));
        }
        let is_padded = matches!(declared, Type::Struct { .. })
            && declared.parts().iter().any(|field| matches!(field, Type::Array { .. }));
        is_padded.then(|| "rustc makes padding a member; `#[repr(C, packed)]` has none".to_owned())
    }

    fn unknown(&self, near: &[String], releases: &[Releases]) -> Finding {
        let message = format!("LLVM {} has no intrinsic `{}`", self.llvm, self.name());
        let near = listed(near.iter().map(|name| format!("`{}`", name.escape_debug())), "or");
        Finding::new(Lint::UnknownIntrinsic, message, Place::Name, "not found")
            .note((!releases.is_empty()).then(|| format!("it is in LLVM {}", runs(releases))))
            .help((!near.is_empty()).then(|| format!("did you mean {near}?")))
    }
}

/// What to use in place of a retired intrinsic.
pub fn replacement(rewrite: &Rewrite) -> String {
    let intrinsics = listed(rewrite.intrinsics().map(|name| format!("`{name}`")), "and");
    match rewrite {
        Rewrite::Replaced(_) if !intrinsics.is_empty() => {
            format!("use {intrinsics}, whose arguments or result differ")
        }
        Rewrite::Replaced(names) if names.is_empty() => "remove the call, as LLVM does".to_owned(),
        Rewrite::Replaced(names) => {
            let instructions = listed(names.iter().map(|name| format!("`{name}`")), "and");
            format!("no intrinsic is needed: LLVM uses plain {instructions}")
        }
        _ => format!("use {intrinsics}, which has the same signature"),
    }
}
