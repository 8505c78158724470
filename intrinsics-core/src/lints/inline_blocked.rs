//! `intrinsics::inline_blocked`

use super::{Definition, Finding, Level, Lint};
use crate::prose::{counted, listed};
use crate::{Call, Place, Report};

pub(super) const DEFINITION: Definition = Definition::new(
    Level::Warn,
    "A `core::arch` function, a wrapper or a shim is called from a function that lacks its features, so it stays a call.",
    "One instruction then costs a call, with its vectors in memory. Give the caller the same \
     features. A call that may follow a run-time test of the processor is left alone. \
     Calls of `core::arch` are found by `check --build`.",
)
.on_call(check);

fn check(report: &Report, call: &Call<'_>) -> Vec<Finding> {
    Vec::from_iter(fault(&report.link_name, call))
}

fn fault(link_name: &str, call: &Call<'_>) -> Option<Finding> {
    let (name, callee) = call.wrapper?;
    let caller = call.caller.filter(|_| !call.is_always_inlined)?;
    let features = Some(caller.blocks_inlining(callee)).filter(|it| !it.is_empty())?;
    let message = format!("`{name}`, which calls `{link_name}`, can't be inlined here");
    let label =
        format!("the caller lacks {}", listed(features.iter().map(|it| format!("`{it}`")), "and"));
    let help = format!("add `#[target_feature(enable = {:?})]` to the caller", features.join(","));
    Some(Finding::new(Lint::InlineBlocked, message, Place::Name, label).help([help]))
}

/// The calls that a build has left in one function of the source.
#[derive(Debug)]
pub struct LeftCalls<'a> {
    /// The function in which they are written.
    pub function: &'a str,
    /// Each callee once.
    pub callees: Vec<&'a str>,
    /// How many there are in the code, which may hold several copies of the function.
    pub count: usize,
    /// Whether any is in a loop.
    pub in_loop: bool,
    /// What the callers lack, in rustc's spelling.
    pub features: Vec<String>,
    /// The functions that should enable those, if any can.
    pub owners: Vec<&'a str>,
}

impl LeftCalls<'_> {
    /// What to say of them.
    pub fn finding(&self) -> Finding {
        let Self { function, callees, count, in_loop, features, owners } = self;
        let (calls, lacking) = (counted(*count, "call"), some_of(features, features.len()));
        let message = format!("`{function}` makes {calls} that can't be inlined without {lacking}");
        let label = if *in_loop { "this stays a call, in a loop" } else { "this stays a call" };
        let attribute = format!("`#[target_feature(enable = {:?})]`", features.join(","));
        let help = match owners[..] {
            [] => format!("move the calls into a function of their own with {attribute}"),
            _ => format!("add {attribute} to {}", some_of(owners, 4)),
        };
        Finding::new(Lint::InlineBlocked, message, Place::Name, label)
            .note([format!("it calls {}", some_of(callees, 4))])
            .help([help])
    }
}

/// At most so many names, and a count of the rest.
fn some_of(names: &[impl AsRef<str>], most: usize) -> String {
    let rest = (names.len() > most).then(|| format!("{} more", names.len() - most));
    listed(names.iter().take(most).map(|it| format!("`{}`", it.as_ref())).chain(rest), "and")
}
