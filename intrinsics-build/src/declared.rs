//! The shims that a crate's source declares.

use std::env;
use std::path::Path;
use std::sync::Arc;

use intrinsics_core::attribute::LINK_PREFIX;
use intrinsics_core::{Checker, Report, Target};
use intrinsics_shim::ShimRequest;
use intrinsics_source::{
    Cfg, CrateSource, DeclarationForm, Dependency, DependencyError, Edition, Environment, ReadError,
};

/// What the attribute may make shims of in the crate with this root: each request, once for each form.
///
/// The attribute tells the forms apart by their types, and the linker drops those that nothing calls.
/// A request without any form is left out, since the attribute refuses it too, and can say where it is.
pub(crate) fn shims(
    root: &Path,
    checker: &Checker,
    target: &Target,
) -> Result<Vec<(ShimRequest, Report)>, ReadError> {
    let source = CrateSource::read(root, Edition::LATEST, LINK_PREFIX, Arc::new(BuildScript))?;
    for file in source.files() {
        println!("cargo::rerun-if-changed={}", file.display());
    }
    let (cfg, mut shims) = (configuration(), Vec::new());
    for declaration in source.declarations() {
        for variant in declaration.resolve(&cfg) {
            let widths = declaration.widths(&variant, target);
            for request in declaration.shim_requests(&variant, &cfg) {
                let forms = if declaration.form() == DeclarationForm::OutsideBlock {
                    request.fitting_forms(&widths, checker, target).unwrap_or_default()
                } else if request.may_need_shim_in_block(checker, target) {
                    Vec::from_iter(request.form_in_block(checker, target))
                } else {
                    Vec::new()
                };
                shims.extend(forms.into_iter().map(|form| (request.clone(), form)));
            }
        }
    }
    Ok(shims)
}

/// What cargo says of the build. The other options may hold or not.
fn configuration() -> Cfg {
    let mut cfg = Cfg::new();
    for key in ["feature", "target_arch", "target_os", "target_vendor"] {
        let values = env::var(format!("CARGO_CFG_{}", key.to_uppercase())).unwrap_or_default();
        cfg.close(key);
        for value in values.split(',') {
            cfg.set(key, Some(value));
        }
    }
    cfg
}

struct BuildScript;

impl Environment for BuildScript {
    fn variable(&self, name: &str) -> Option<String> {
        println!("cargo::rerun-if-env-changed={name}");
        env::var(name).ok()
    }

    fn dependency(&self, _: &str) -> Result<Dependency, DependencyError> {
        Err("a build script does not see the crate's dependencies".into())
    }

    /// A dependency may rename the attribute, and the linker drops a shim that nothing calls.
    fn trusts_look_alikes(&self) -> bool {
        true
    }
}
