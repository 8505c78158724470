//! The targets that a shim is prepared for.

use intrinsics_core::arch::is_gpu;
use intrinsics_core::{Target, architectures};
use intrinsics_shim::{ASSEMBLY_ARCHITECTURES, Declared, Route};

use crate::scan::Requested;

/// Values of `target_os` and `target_env`. A shim that is prepared for one of these also serves every
/// other system on which its code means the same.
const SYSTEMS: [(&str, Option<&str>); 4] =
    [("linux", None), ("macos", None), ("windows", Some("msvc")), ("windows", Some("gnu"))];

pub(super) enum Targets {
    /// By a flag or the configuration.
    Named(Vec<Target>),
    /// Every architecture that a shim is for. The shim of a generic intrinsic is prepared for GPUs
    /// only if the package links shims from its build script.
    Usual { links_shims: bool },
}

impl Targets {
    /// All that may be chosen, with each architecture's in the order of preference.
    pub(super) fn candidates(&self) -> Vec<Target> {
        match self {
            Self::Named(targets) => targets.clone(),
            Self::Usual { .. } => Target::architectures()
                .filter(|arch| is_gpu(arch) || ASSEMBLY_ARCHITECTURES.contains(arch))
                .flat_map(Target::of_arch)
                .filter(|target| Route::of(target).is_some())
                .collect(),
        }
    }

    /// Whether each target that compiles a declaration must get its shim: the user has asked for the target,
    /// and the function has no body. Nobody knows which targets a procedural macro meant a shim for.
    pub(super) fn must_all_have(&self, shim: &Requested) -> bool {
        matches!(self, Self::Named(_))
            && shim.declared == Declared::OutsideBlock
            && shim.place.is_some()
    }

    /// Chooses among the candidates that compile a declaration.
    pub(super) fn of(&self, shim: &Requested) -> Vec<Target> {
        let Requested { request, targets: compiling, .. } = shim;
        let mut chosen = Vec::new();
        for targets in compiling.chunk_by(|a, b| a.arch() == b.arch()) {
            let arch = targets[0].arch();
            match self {
                _ if !request.is_for(arch) && !self.must_all_have(shim) => {}
                Self::Named(_) => chosen.extend(targets),
                Self::Usual { links_shims: false }
                    if is_gpu(arch) && architectures(&request.link_name).is_none() => {}
                Self::Usual { .. } => {
                    let first_of = |(os, env): (&str, Option<&str>)| {
                        let mut own = targets.iter().filter(|it| has(it, "target_os", Some(os)));
                        own.find(|it| env.is_none() || has(it, "target_env", env))
                    };
                    let usual: Vec<_> = SYSTEMS.into_iter().filter_map(first_of).collect();
                    chosen.extend(if usual.is_empty() { vec![&targets[0]] } else { usual });
                }
            }
        }
        chosen.into_iter().cloned().collect()
    }
}

fn has(target: &Target, key: &str, value: Option<&str>) -> bool {
    target.cfg().any(|option| option == (key, value))
}
