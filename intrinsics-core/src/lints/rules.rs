//! Asking every lint's rules.

use std::fmt;

use super::definition::LintDefinition;
use super::lint::registry;
use super::{BuildFact, Finding, Level, Lint, ModuleFact, ShimFact, SourceFact};
use crate::diagnosis::Diagnosis;
use crate::{Call, Report};

macro_rules! define_table {
    ($($variant:ident = $name:ident,)*) => {
        /// The definitions, in the order of `Lint`'s variants.
        static DEFINITIONS: &[LintDefinition] = &[$(super::$name::DEFINITION),*];
    };
}
registry!(define_table);

impl Lint {
    /// Its level, unless the user sets another.
    pub fn level(self) -> Level {
        DEFINITIONS[self as usize].level
    }

    /// One sentence on what it finds.
    pub fn summary(self) -> &'static str {
        DEFINITIONS[self as usize].summary
    }

    /// Why that matters, and what to do.
    pub fn explanation(self) -> &'static str {
        DEFINITIONS[self as usize].explanation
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
        about(self, ask_each(&|lint| (lint.on_declaration)(self)))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { target, llvm, verdict, .. } = self;
        write!(f, "`{}` on {target} with LLVM {llvm}: {verdict}", self.shown_name())?;
        self.findings().iter().try_for_each(|finding| write!(f, "\n{finding}"))
    }
}

pub(crate) fn on_call(report: &Report, call: &Call<'_>) -> Vec<Finding> {
    about(report, DEFINITIONS.iter().flat_map(|lint| (lint.on_call)(report, call)).collect())
}

pub(crate) fn on_diagnosis(
    report: &Report,
    call: &Call<'_>,
    diagnosis: &Diagnosis,
) -> Vec<Finding> {
    about(report, ask_each(&|lint| (lint.on_diagnosis)(report, call, diagnosis)))
}

impl SourceFact<'_> {
    /// What the lints say of it.
    pub fn findings(&self) -> Vec<Finding> {
        ask_each(&|lint| (lint.on_source)(self))
    }
}

impl ModuleFact<'_> {
    /// What the lints say of it.
    pub fn findings(&self) -> Vec<Finding> {
        ask_each(&|lint| (lint.on_module)(self))
    }
}

impl BuildFact<'_> {
    /// What the lints say of it.
    pub fn findings(&self) -> Vec<Finding> {
        ask_each(&|lint| (lint.on_build)(self))
    }
}

impl ShimFact<'_> {
    /// What the lints say of it.
    pub fn findings(&self) -> Vec<Finding> {
        ask_each(&|lint| (lint.on_shim)(self))
    }
}

fn ask_each(ask: &dyn Fn(&LintDefinition) -> Option<Finding>) -> Vec<Finding> {
    DEFINITIONS.iter().filter_map(ask).collect()
}

fn about(report: &Report, findings: Vec<Finding>) -> Vec<Finding> {
    findings.into_iter().map(|finding| finding.about(report)).collect()
}
