//! The shims that a crate's source declares.

use std::env;
use std::path::Path;
use std::sync::Arc;

use intrinsics_core::attribute::LINK_PREFIX;
use intrinsics_core::{Checker, Report, Target};
use intrinsics_shim::Plan;
use intrinsics_shim::ShimRequest;
use intrinsics_source::{
    Cfg, CrateSource, DeclarationForm, Dependency, DependencyError, Edition, Environment, ReadError,
};

/// What the attribute will make shims of in the crate with this root.
pub(crate) fn plans(
    root: &Path,
    checker: &Checker,
    target: &Target,
) -> Result<Vec<Plan>, ReadError> {
    let source = CrateSource::read(root, Edition::LATEST, LINK_PREFIX, Arc::new(BuildScript))?;
    source.files().for_each(|file| println!("cargo::rerun-if-changed={}", file.display()));
    let (cfg, mut plans) = (configuration(), Vec::new());
    for declaration in source.declarations() {
        let variants = declaration.resolve(&cfg);
        let requests = |variant| {
            declaration.shim_requests(variant, &cfg).into_iter().map(move |it| (variant, it))
        };
        for (variant, request) in variants.iter().flat_map(requests) {
            let (forms, widths) = (
                forms(&request, declaration.form(), checker, target),
                declaration.widths(variant, target),
            );
            let forms = Vec::from_iter(forms.iter().flat_map(|form| form.with_masks(&widths)));
            // The attribute meets the same faults, and can say where they are.
            plans.extend(forms.iter().filter_map(|form| Plan::requested(&request, form).ok()));
        }
    }
    Ok(plans)
}

fn forms(
    request: &ShimRequest,
    form: DeclarationForm,
    checker: &Checker,
    target: &Target,
) -> Vec<Report> {
    let name = &request.link_name;
    match form {
        // The attribute tells forms of one arity apart by their types. The linker drops the others.
        DeclarationForm::Bodiless => {
            let mut forms = request.forms(checker, target).unwrap_or_default();
            forms.retain(|it| request.fits(it));
            forms
        }
        _ if checker.cases(name, None, target).iter().any(|it| it.report.needs_shim()) => {
            Vec::from_iter(checker.spelled_instance(name, target))
        }
        _ => Vec::new(),
    }
}

/// What cargo says of the build. The other options may hold or not.
fn configuration() -> Cfg {
    let mut cfg = Cfg::new();
    for key in ["feature", "target_arch", "target_os", "target_vendor"] {
        let values = cfg_values(key);
        values.split(',').fold(cfg.close(key), |cfg, value| cfg.set(key, Some(value)));
    }
    cfg
}

/// Those of one option, with commas between them.
pub(crate) fn cfg_values(key: &str) -> String {
    env::var(format!("CARGO_CFG_{}", key.to_uppercase())).unwrap_or_default()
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
