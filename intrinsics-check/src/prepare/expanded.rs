//! The shims that only rustc sees, because a procedural macro or a build script writes them.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use intrinsics_core::Target;
use intrinsics_core::toolchain::output;
use intrinsics_shim::{RECORD_VARIABLE, Recorded};

use crate::options::Options;
use crate::project::{Crate, CrateKind, resolving};
use crate::scan::{Requested, Requests};
use crate::session::Session;

/// Has cargo check the package of `crates`, while the attribute notes what it is asked for.
pub(super) fn requests(
    crates: &[Crate],
    candidates: &[Target],
    options: &Options,
    session: &Session,
) -> Result<Requests> {
    let package = crates[0].package.as_ref().context("it is in no package")?;
    let (workspace, notes) = (crates[0].workspace(), tempfile::tempdir()?);
    session.events.status("Expanding", &package.name);
    let run = |subcommand: &str, arguments: &[&str]| {
        let mut cargo = resolving(&workspace.root, subcommand, &options.selection);
        cargo.current_dir(package.folder()).env(RECORD_VARIABLE, notes.path());
        // What is built there has no real shims, so it must not mix with the user's own build.
        let folder = workspace.target_folder().join("intrinsics/prepare");
        cargo.env("CARGO_BUILD_BUILD_DIR", &folder).arg("--target-dir").arg(&folder);
        cargo.args(["--quiet", "--package", &package.id]).args(arguments);
        session.events.detail("Running", &format!("{cargo:?}"));
        output(&mut cargo).map(drop)
    };
    let check =
        |features: &[&str]| run("check", &[&["--all-targets", "--keep-going"], features].concat());
    let built = check(&[]);
    // rustc expands macros before it finds most faults, so these runs count even if they fail.
    if package.has_features() {
        _ = (check(&["--all-features"]), check(&["--no-default-features"]));
    }
    // Another target's standard library may not be installed, but its `cfg` can be set here too.
    let host = session.host().map(Target::arch);
    let others = candidates.iter().map(Target::arch).filter(|arch| Some(*arch) != host);
    let options =
        BTreeSet::from_iter(others).into_iter().map(|arch| format!("--cfg=target_arch={arch:?}"));
    for option in options {
        let own = crates.iter().filter_map(|krate| match krate.kind {
            CrateKind::Lib => Some("--lib".to_owned()),
            CrateKind::Bin => Some(format!("--bin={}", krate.name)),
            _ => None,
        });
        for krate in own {
            let flags = ["--", "-Aexplicit_builtin_cfgs_in_flags", &option];
            _ = run(
                "rustc",
                &[&["--profile=check", "--all-features", &krate], &flags[..]].concat(),
            );
        }
    }
    if let Err(error) = &built {
        session.events.warning(&format!(
            "`{}` does not build here, so shims that procedural macros write may be missing, and \
             none is taken out of the file: {error}",
            package.name
        ));
    }
    let requested = |Recorded { declared, request, widths }| Requested {
        widths: BTreeSet::from([widths]),
        request,
        declared,
        targets: candidates.to_vec(),
        place: None,
    };
    let found = Recorded::all_in(notes.path())?.into_iter().map(requested).collect();
    Ok(Requests { found, is_whole: built.is_ok() })
}
