//! Having cargo, or for a lone file rustc, emit the IR of a build.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, ensure};
use intrinsics_core::Target;
use intrinsics_core::prose::Visible;
use intrinsics_core::toolchain::output;

use super::artifact::{Artifact, Line};
use crate::options::{Kinds, Options};
use crate::project::{Configuration, Crate, Project, resolving};
use crate::session::Session;

/// With more units, LLVM could not inline between them before it writes their IR.
const EMIT: [&str; 3] = ["--emit=llvm-ir", "-Cdebuginfo=line-tables-only", "-Ccodegen-units=1"];

/// The width to which cargo aligns the verb of a line of progress.
const VERB_WIDTH: usize = 12;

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
        // Cargo reads the configuration of the folder that it runs in, and not that of each member.
        let is_inside =
            crates[0].package.is_some() && session.folder.starts_with(&crates[0].workspace().root);
        let here = if is_inside { &session.folder } else { crates[0].folder() };
        let configuration = Configuration::load(here)?;
        let mut values = options.build.targets.clone();
        if values.is_empty() {
            values = configuration.build_target_values();
        }
        if values.is_empty() {
            values.push(session.rustc()?.host.clone());
        }
        for value in values {
            let target = session.target(&value)?;
            let mut rustflags = without_remapping(configuration.rustflags(&target));
            rustflags.extend(options.build.rustflags()?.into_iter().chain(EMIT.map(str::to_owned)));
            let value = match value.ends_with(".json") {
                true => std::path::absolute(value)?.display().to_string(),
                false => target.triple().to_owned(),
            };
            let build =
                Build { crates, here, options, target: &target, value: &value, rustflags, session };
            match crates[0].package {
                Some(_) => artifacts.extend(build.with_cargo()?),
                None => artifacts
                    .push(build.with_rustc(&scratch.join(format!("{}.ll", artifacts.len())))?),
            }
        }
    }
    Ok(artifacts.into_iter().map(Arc::new).collect())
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

struct Build<'a> {
    crates: &'a [Crate],
    /// Where cargo runs.
    here: &'a Path,
    options: &'a Options,
    target: &'a Target,
    /// The target as `--target` takes it.
    value: &'a str,
    rustflags: Vec<String>,
    session: &'a Session,
}

impl Build<'_> {
    fn with_cargo(&self) -> Result<Vec<Artifact>> {
        let mut cargo = self.cargo()?;
        self.session.events.detail("Running", &format!("{cargo:?}"));
        let mut child = cargo
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("can't run cargo")?;
        let (messages, progress) =
            child.stdout.take().zip(child.stderr.take()).context("cargo has no output")?;
        let folder = self.folder().join(self.target.triple());
        let sysroot = self.session.rustc()?.sysroot()?;
        let (mut artifacts, mut errors) = (Vec::new(), String::new());
        let complaints = thread::scope(|scope| {
            let complaints = scope.spawn(|| self.pass_on(BufReader::new(progress)));
            for line in lines(BufReader::new(messages)) {
                match serde_json::from_str(&line) {
                    Ok(Line::CompilerArtifact(it)) => {
                        artifacts.extend(Artifact::of(it, self.target, &folder, sysroot))
                    }
                    Ok(Line::CompilerMessage { message }) if message.level.starts_with("error") => {
                        errors.extend(message.rendered);
                    }
                    // A procedural macro may print anything.
                    _ => {}
                }
            }
            complaints.join().unwrap_or_default()
        });
        ensure!(
            child.wait()?.success(),
            "the build for {} failed\n\n{errors}{}",
            self.target,
            complaints.trim_end()
        );
        artifacts.sort_by(|a, b| {
            (&a.package, &a.root, &a.module).cmp(&(&b.package, &b.root, &b.module))
        });
        Ok(artifacts)
    }

    /// Shows cargo's lines of progress, and gives back the others.
    fn pass_on(&self, output: impl BufRead) -> String {
        let mut others = String::new();
        for line in lines(output) {
            let is_verb = |it: &str| {
                it.starts_with(char::is_uppercase) && it.chars().all(char::is_alphabetic)
            };
            match line
                .split_at_checked(VERB_WIDTH)
                .map(|(verb, rest)| (verb.trim_start(), rest.strip_prefix(' ')))
            {
                Some((verb, Some(object))) if is_verb(verb) => {
                    self.session.events.status(verb, object)
                }
                _ => others += &(line + "\n"),
            }
        }
        others
    }

    /// In the user's own folder, our flags would make the next `cargo build` start over.
    fn folder(&self) -> PathBuf {
        self.crates[0].workspace().target_folder().join("intrinsics")
    }

    fn cargo(&self) -> Result<Command> {
        let (Options { selection, compile, .. }, first) = (self.options, &self.crates[0]);
        let (mut cargo, profile) =
            (resolving(&first.workspace().root, "check", selection), compile.profile());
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
            self.value,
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
        let (Options { selection, compile, .. }, krate) = (self.options, &self.crates[0]);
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
            self.value,
        ]);
        // As a library, a program would have no code that anything reaches.
        let is_program =
            std::fs::read_to_string(&krate.root)?.lines().any(|it| it.starts_with("fn main("));
        rustc.args([
            format!("--edition={}", krate.edition.year()),
            format!("--crate-type={}", if is_program { "bin" } else { "lib" }),
        ]);
        rustc.args(selection.listed_features().map(|name| format!("--cfg=feature={name:?}")));
        output(rustc.args(is_optimised.then_some("-Copt-level=3")).args(&self.rustflags))
            .with_context(|| {
                format!("the build of `{}` for {} failed", krate.root.visible(), self.target)
            })?;
        Ok(Artifact::of_lone_file(krate, module.to_owned(), self.target))
    }
}

fn lines(output: impl BufRead) -> impl Iterator<Item = String> {
    output
        .split(b'\n')
        .map_while(Result::ok)
        .map(|it| String::from_utf8_lossy(&it).trim_end().to_owned())
}
