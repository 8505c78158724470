//! `cargo intrinsics inspect`: the code that each shim of a package becomes.

use std::sync::Arc;

use anyhow::Result;
use intrinsics_shim::make::{self, ShimOrder};
use intrinsics_shim::{Inspection, Refusal, ShimBuild};

use super::entries::{LockMaker, ThreadLlvm, forms};
use super::packages;
use crate::check::Check;

/// One form of a shim on one target.
pub struct InspectedShim {
    /// Its intrinsic, or its function of IR.
    pub name: String,
    /// Its file and line, unless a procedural macro wrote it.
    pub place: Option<String>,
    /// The target's triple.
    pub target: String,
    /// The names of its const parameters.
    pub constants: Vec<String>,
    /// Its code, or why it has none.
    pub code: Result<Inspection, Refusal>,
}

/// Has LLVM make each shim for the plain build of each target. It writes no file.
pub fn inspect(check: &Check) -> Result<Vec<InspectedShim>> {
    check.in_session(|session| {
        let (maker, mut inspected) = (LockMaker::new(&check.options.oracle, session), Vec::new());
        for wanted in packages(&check.options, session)? {
            let mut shims = Vec::from_iter(&wanted.declared);
            shims.sort_by_key(|shim| shim.place.as_deref().and_then(file_and_line));
            for shim in shims {
                let (ThreadLlvm { checker, generator }, request) = (maker.llvm()?, &shim.request);
                for target in &shim.targets {
                    session.learn_features(target, request.features.iter().map(String::as_str));
                    let build = &ShimBuild::new(target.clone(), checker.rustc());
                    let generator = &|| Ok(Arc::clone(generator));
                    let code_of = |form| {
                        make::inspection(ShimOrder {
                            request,
                            form: &form,
                            build,
                            checker,
                            generator,
                            seeks_speed: false,
                            seeks_remedy: true,
                        })
                    };
                    let codes = match forms(shim, target, checker) {
                        Ok(forms) => forms.into_iter().map(code_of).collect(),
                        Err(refusal) => vec![Err(refusal)],
                    };
                    inspected.extend(codes.into_iter().map(|code| InspectedShim {
                        name: request.link_name.clone(),
                        place: shim.place.clone(),
                        target: target.triple().to_owned(),
                        constants: request.constants.iter().map(|(name, _)| name.clone()).collect(),
                        code,
                    }));
                }
            }
        }
        Ok(inspected)
    })
}

fn file_and_line(place: &str) -> Option<(&str, usize)> {
    let (file, line) = place.rsplit_once(':')?;
    Some((file, line.parse().ok()?))
}
