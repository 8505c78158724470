//! The help of every lint about code that lacks target features.
//!
//! `#[target_feature]` lets LLVM use the features anywhere in a function. If some path must run without
//! them, the program then dies of an illegal instruction. `#[inline(always)]` is always safe: each copy
//! of the function gets the features of its own caller.

use super::{Finding, Remedies};
use crate::Target;
use crate::arch::has_features_per_function;
use crate::prose::quoted;

/// Advice to build with these features.
pub(super) fn by_flag(features: &[String]) -> String {
    format!("build with `-Ctarget-feature=+{}`", features.join(",+"))
}

/// Advice for the one function that lacks these features. `subject` names it.
pub(super) fn for_function(
    subject: &str,
    features: &[String],
    target: &Target,
    is_generic: bool,
) -> String {
    if !has_features_per_function(target.arch()) {
        by_flag(features)
    } else if is_generic {
        format!("put `#[inline(always)]` on {subject}, and {}", call_with(features))
    } else {
        enable(subject, features)
    }
}

fn enable(subject: &str, features: &[String]) -> String {
    let (attribute, features) = (attribute(features), quoted(features));
    format!("add {attribute} to {subject}; callers must then test for {features} at run time")
}

fn attribute(features: &[String]) -> String {
    format!("`#[target_feature(enable = {:?})]`", features.join(","))
}

fn call_with(features: &[String]) -> String {
    format!("call it from a function that enables {}", quoted(features))
}

impl Finding {
    /// Adds a line of help for each kind of remedy. `code` names what lacks the features.
    pub(super) fn with_remedies(mut self, remedies: &Remedies<'_>, code: &str) -> Self {
        let Remedies { features, enabling, inlined, inlined_closures, adaptors, .. } = remedies;
        let mut helps = Vec::new();
        if remedies.needs_flag {
            helps.push(by_flag(features));
        }
        if !enabling.is_empty() {
            helps.push(enable(&self.first_few("these need the features", enabling), features));
        }
        let and_call = if remedies.needs_caller {
            format!(", and {}", call_with(features))
        } else {
            ", so that each copy has its caller's features".to_owned()
        };
        if !inlined.is_empty() {
            let names = self.first_few("these should be inlined", inlined);
            helps.push(format!("put `#[inline(always)]` on {names}{and_call}"));
        }
        if !inlined_closures.is_empty() {
            let names = self.first_few("these have such a closure", inlined_closures);
            helps.push(format!("put `#[inline(always)]` on the closure in {names}{and_call}"));
        }
        if !adaptors.is_empty() {
            let names = self.first_few("these are in the way", adaptors);
            helps.push(format!(
                "write a `for` loop in place of the closure, which runs inside the standard library's {names}"
            ));
        }
        if remedies.needs_function {
            let (attribute, features) = (attribute(features), quoted(features));
            helps.push(format!(
                "move {code} into a new function with {attribute}; callers must then test for \
                 {features} at run time"
            ));
        }
        self.help(helps)
    }
}
