//! Having cargo, or for a lone file rustc, emit the IR of a build.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, ensure};
use intrinsics_core::Target;
use intrinsics_core::prose::Visible;
use intrinsics_core::toolchain::output;

use super::artifact::Artifact;
use super::cargo_output::{read_messages, show_progress};
use crate::options::{Kinds, Options};
use crate::project::{Configuration, Crate, Project, resolving};
use crate::session::Session;

/// With several codegen units, LLVM could not inline between them before it writes their IR.
const EMIT: [&str; 3] = ["--emit=llvm-ir", "-Cdebuginfo=line-tables-only", "-Ccodegen-units=1"];

/// Every crate that is built for a target. A lone file's IR goes into `scratch`.
pub(super) fn all(
    project: &Project,
    options: &Options,
    scratch: &Path,
    session: &Session,
) -> Result<Vec<Arc<Artifact>>> {
    let mut artifacts = Vec::new();
    let is_one_build = |a: &Crate, b: &Crate| {
        a.package.is_some() && b.package.is_some() && a.workspace().root == b.workspace().root
    };
    for crates in project.crates.chunk_by(is_one_build) {
        let here = working_folder(&crates[0], session);
        let configuration = Configuration::load(here)?;
        for name in target_names(options, &configuration, session)? {
            let target = &session.target(&name)?;
            let mut rustflags = without_remapping(configuration.rustflags(target));
            rustflags.extend(options.build.rustflags()?);
            rustflags.extend(EMIT.map(str::to_owned));
            let target_argument = if name.ends_with(".json") {
                std::path::absolute(name)?.display().to_string()
            } else {
                target.triple().to_owned()
            };
            let emitter =
                Emitter { crates, here, options, target, target_argument, rustflags, session };
            if crates[0].package.is_some() {
                artifacts.extend(emitter.with_cargo()?);
            } else {
                let module = scratch.join(format!("{}.ll", artifacts.len()));
                artifacts.push(emitter.with_rustc(&module)?);
            }
        }
    }
    Ok(artifacts.into_iter().map(Arc::new).collect())
}

/// The folder to run cargo in. Cargo reads the configuration of that folder, and not that of each
/// member, so it is the user's own where that is inside the workspace.
fn working_folder<'a>(krate: &'a Crate, session: &'a Session) -> &'a Path {
    if krate.package.is_some() && session.folder.starts_with(&krate.workspace().root) {
        &session.folder
    } else {
        krate.folder()
    }
}

/// The targets that are asked for, or else those of cargo's configuration, or else the host.
fn target_names(
    options: &Options,
    configuration: &Configuration,
    session: &Session,
) -> Result<Vec<String>> {
    let mut names = options.build.targets.clone();
    if names.is_empty() {
        names = configuration.build_target_values();
    }
    if names.is_empty() {
        names.push(session.rustc()?.host.clone());
    }
    Ok(names)
}

/// Findings are placed by the paths in the debug information, so those must stay real.
fn without_remapping(rustflags: Vec<String>) -> Vec<String> {
    let (mut words, mut kept) = (rustflags.into_iter(), Vec::new());
    while let Some(word) = words.next() {
        match word.strip_prefix("--remap-path-prefix") {
            Some("") => _ = words.next(),
            Some(_) => {}
            None => kept.push(word),
        }
    }
    kept
}

/// The build of one workspace's crates, or of a lone file, for one target.
struct Emitter<'a> {
    crates: &'a [Crate],
    /// Where cargo runs.
    here: &'a Path,
    options: &'a Options,
    target: &'a Target,
    /// The target as `--target` takes it.
    target_argument: String,
    rustflags: Vec<String>,
    session: &'a Session,
}

impl Emitter<'_> {
    fn with_cargo(&self) -> Result<Vec<Artifact>> {
        let mut cargo = self.cargo()?;
        self.session.events.detail("Running", &format!("{cargo:?}"));
        let mut child = cargo
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("can't run cargo")?;
        let (stdout, stderr) =
            child.stdout.take().zip(child.stderr.take()).context("cargo has no output")?;
        let (messages, complaints) = thread::scope(|scope| {
            let complaints = scope.spawn(|| show_progress(stderr, self.session));
            (read_messages(stdout), complaints.join().unwrap_or_default())
        });
        ensure!(
            child.wait()?.success(),
            "the build for {} failed\n\n{}{}",
            self.target,
            messages.errors,
            complaints.trim_end()
        );
        let folder = self.folder().join(self.target.triple());
        let sysroot = self.session.rustc()?.sysroot()?;
        let mut artifacts = Vec::new();
        for message in messages.artifacts {
            artifacts.extend(Artifact::of(message, self.target, &folder, sysroot));
        }
        artifacts.sort_by(|a, b| {
            (a.package_name(), &a.root, &a.module).cmp(&(b.package_name(), &b.root, &b.module))
        });
        Ok(artifacts)
    }

    /// The folder to build into. In cargo's usual one, our flags would make the next `cargo build`
    /// start over.
    fn folder(&self) -> PathBuf {
        self.crates[0].workspace().target_folder().join("intrinsics")
    }

    fn cargo(&self) -> Result<Command> {
        let Options { selection, compile, .. } = self.options;
        let mut cargo = resolving(&self.crates[0].workspace().root, "check", selection);
        let profile = compile.profile();
        let folder = self.folder();
        cargo
            .current_dir(self.here)
            .arg("--target-dir")
            .arg(&folder)
            .env("CARGO_BUILD_BUILD_DIR", &folder);
        cargo.args([
            "--message-format=json",
            "--color=never",
            "--profile",
            profile,
            "--target",
            &self.target_argument,
        ]);
        // LTO would put off inlining until a link that never comes.
        cargo.arg(format!("--config=profile.{}.lto='off'", serde_json::to_string(profile)?));
        // Since a target is named, these don't reach build scripts and procedural macros.
        cargo
            .env("CARGO_ENCODED_RUSTFLAGS", self.rustflags.join("\x1f"))
            .env("CARGO_INCREMENTAL", "0");
        let mut ids =
            Vec::from_iter(self.crates.iter().filter_map(|it| Some(&it.package.as_ref()?.id)));
        ids.dedup();
        cargo.args(ids.iter().map(|id| format!("--package={id}")));
        cargo.args(selection.listed_features().map(|name| format!("--features={name}")));
        let Kinds { all, lib, bins, tests, examples, benches } = selection.kinds;
        let switches = [
            ("--all-features", selection.all_features),
            ("--no-default-features", selection.no_default_features),
            ("--all-targets", all),
            ("--lib", lib),
            ("--bins", bins),
            ("--tests", tests),
            ("--examples", examples),
            ("--benches", benches),
        ];
        cargo.args(switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag));
        cargo.args(&compile.cargo_args);
        Ok(cargo)
    }

    fn with_rustc(&self, module: &Path) -> Result<Artifact> {
        let Options { selection, compile, .. } = self.options;
        let krate = &self.crates[0];
        ensure!(
            compile.cargo_args.is_empty(),
            "`{}` is in no package, so cargo is not run",
            krate.root.visible()
        );
        let is_optimised = !["dev", "test"].contains(&compile.profile());
        let mut rustc = self.session.rustc()?.command();
        rustc.arg(&krate.root).arg("-o").arg(module).args([
            "--crate-name=lone",
            "--cap-lints=allow",
            "--target",
            &self.target_argument,
        ]);
        // As a library, a program would have no code that anything reaches.
        let is_program =
            std::fs::read_to_string(&krate.root)?.lines().any(|it| it.starts_with("fn main("));
        rustc.args([
            format!("--edition={}", krate.edition.year()),
            format!("--crate-type={}", if is_program { "bin" } else { "lib" }),
        ]);
        rustc.args(selection.listed_features().map(|name| format!("--cfg=feature={name:?}")));
        if is_optimised {
            rustc.arg("-Copt-level=3");
        }
        output(rustc.args(&self.rustflags)).with_context(|| {
            format!("the build of `{}` for {} failed", krate.root.visible(), self.target)
        })?;
        Ok(Artifact::of_lone_file(krate, module.to_owned(), self.target))
    }
}
