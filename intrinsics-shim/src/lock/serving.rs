//! Which entries serve a build.
//!
//! Code that was made for one target serves another only if it means the same there. An entry's
//! predicate covers what `cfg` shows. The rest is compared here: features, restrictions and layout.

use intrinsics_core::Target;

use super::entry::{self, LockEntry, Prepared};
use super::file::Lock;
use super::version_1::Review;
use crate::code::ShimCode;
use crate::request::ShimRequest;
use crate::rules::WholeBuild;

/// Why an entry from an earlier release must be made anew, as a clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpoiltEntry(pub String);

impl Lock {
    /// What serves a build, for each form of the intrinsic: the entries of its own triple, or else
    /// those whose code means the same on it.
    pub fn serving(
        &self,
        request: &ShimRequest,
        build: &WholeBuild,
    ) -> Result<Vec<Prepared>, SpoiltEntry> {
        let own = build.target.triple();
        let mut entries = self.serving_among(request, build, |triple| triple == own);
        if entries.is_empty() {
            entries = self.serving_among(request, build, |triple| triple != own);
        }
        for code in entries.iter_mut().flat_map(|entry| &mut entry.code) {
            match self.review(request, code, &build.target) {
                Review::Sound => {}
                Review::Mended(mended) => *code = mended,
                Review::Spoilt(reason) => return Err(SpoiltEntry(reason)),
            }
        }
        Ok(entries)
    }

    fn serving_among(
        &self,
        request: &ShimRequest,
        build: &WholeBuild,
        is_candidate: impl Fn(&str) -> bool,
    ) -> Vec<Prepared> {
        let mut serving = Vec::new();
        for text in self.texts(request) {
            let candidates = entry::targets(text).filter(|(triple, _)| is_candidate(triple));
            let origins = Vec::from_iter(candidates.filter_map(|it| origin(it, build)));
            if origins.is_empty() {
                continue;
            }
            let Some(LockEntry { prepared, .. }) = LockEntry::parse(text) else { continue };
            let serves = match &prepared.code {
                Ok(code) => origins.iter().any(|origin| suits(code, origin, request, build)),
                Err(_) => true,
            };
            if serves {
                serving.push(prepared);
            }
        }
        serving
    }
}

/// The target that a line of an entry names, if its predicate holds for a build. A line without a
/// predicate is for its own triple alone.
fn origin((triple, predicate): (&str, Option<&str>), build: &WholeBuild) -> Option<Target> {
    let is_own = triple == build.target.triple();
    if !predicate.map_or(is_own, |predicate| holds(predicate, build)) {
        return None;
    }
    if is_own { Some(build.target.clone()) } else { Target::builtin(triple) }
}

/// Whether code that was made for `origin` is what LLVM could have made for a build.
fn suits(code: &ShimCode, origin: &Target, request: &ShimRequest, build: &WholeBuild) -> bool {
    // Bitcode is compiled by the build itself.
    if code.linked.is_some() {
        return true;
    }
    let layouts = (origin.data_layout(), build.target.data_layout());
    let has_same_layout = || match request.function(&build.target) {
        Some(Ok(function)) => function.layout_difference(layouts.0, layouts.1).is_none(),
        _ => true,
    };
    build.has_features_of(origin)
        && !build.forbids_code_of(origin, accesses_memory(code))
        && (layouts.0 == layouts.1 || has_same_layout())
}

fn accesses_memory(code: &ShimCode) -> bool {
    let mut options = code.body.lines().filter(|line| line.trim_start().starts_with("options("));
    options.any(|line| !line.contains("nomem"))
}

/// What is not understood does not hold.
fn holds(predicate: &str, build: &WholeBuild) -> bool {
    fn inside<'a>(text: &'a str, operator: &str) -> Option<&'a str> {
        text.strip_prefix(operator)?.strip_suffix(')')
    }
    let test = |term: &str| {
        let (option, is_wanted) = inside(term, "not(").map_or((term, true), |it| (it, false));
        let (key, value) = option.strip_suffix('"')?.split_once(" = \"")?;
        (!key.contains('(')).then(|| build.is_set(key, value) == is_wanted)
    };
    inside(predicate, "all(")
        .is_some_and(|all| all.split(", ").all(|term| test(term) == Some(true)))
}
