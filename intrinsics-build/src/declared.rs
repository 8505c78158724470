//! The shims that a crate's source declares.

use std::env;
use std::path::Path;
use std::sync::Arc;

use intrinsics_core::internal::{LINK_PREFIX, ShimRequest, cases};
use intrinsics_core::{Checker, Report, Target};
use intrinsics_shim::Plan;
use intrinsics_source::{Cfg, Crate, Dependency, Edition, Environment, Error, Form};

/// What the attribute will make shims of in the crate with this root.
pub(crate) fn plans(root: &Path, checker: &Checker, target: &Target) -> Result<Vec<Plan>, Error> {
    let source = Crate::read(root, Edition::LATEST, LINK_PREFIX, Arc::new(BuildScript))?;
    source.files().for_each(|file| println!("cargo::rerun-if-changed={}", file.display()));
    let (cfg, mut plans) = (configuration(), Vec::new());
    for declaration in source.declarations() {
        let variants = declaration.resolve(&cfg);
        for request in variants.iter().flat_map(|it| declaration.shim_requests(it, &cfg)) {
            let forms = forms(&request, declaration.form(), checker, target);
            // The attribute meets the same faults, and can say where they are.
            plans.extend(forms.iter().filter_map(|form| Plan::requested(&request, form).ok()));
        }
    }
    Ok(plans)
}

fn forms(request: &ShimRequest, form: Form, checker: &Checker, target: &Target) -> Vec<Report> {
    let name = &request.link_name;
    match form {
        // The attribute tells forms of one arity apart by their types. The linker drops the others.
        Form::Bodiless => {
            let mut forms = checker.shim_forms(name, target).unwrap_or_default();
            forms.retain(|it| it.arity() == (request.parameters, request.constants.len()));
            forms
        }
        _ if cases(checker, name, None, target).iter().any(|it| it.report.needs_shim()) => {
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
        env::var(name).ok()
    }

    fn dependency(&self, _: &str) -> Result<Dependency, String> {
        Err("a build script does not see the crate's dependencies".to_owned())
    }
}
