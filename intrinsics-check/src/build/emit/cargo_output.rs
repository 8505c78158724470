//! Reading what cargo prints while it builds.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::project::CrateTarget;
use crate::session::Session;

/// The width to which cargo aligns the verb of a line of progress.
const VERB_WIDTH: usize = 12;

/// What matters here of cargo's standard output.
#[derive(Default)]
pub(super) struct CargoMessages {
    pub(super) artifacts: Vec<ArtifactMessage>,
    /// The compiler's errors, as it renders them.
    pub(super) errors: String,
    scripts: Vec<ScriptMessage>,
}

/// Cargo's message that it has compiled a crate, or had no need to.
#[derive(Deserialize)]
pub(super) struct ArtifactMessage {
    pub(super) package_id: String,
    pub(super) manifest_path: PathBuf,
    pub(super) target: CrateTarget,
    pub(super) filenames: Vec<PathBuf>,
    profile: Profile,
}

#[derive(Deserialize)]
struct Profile {
    opt_level: String,
}

impl ArtifactMessage {
    /// Whether the crate's profile optimises it. Rustflags may say otherwise.
    pub(super) fn is_optimised(&self) -> bool {
        self.profile.opt_level != "0"
    }
}

/// Cargo's message on what a build script gave.
#[derive(Deserialize)]
struct ScriptMessage {
    out_dir: String,
    env: Vec<(String, String)>,
}

impl CargoMessages {
    /// `OUT_DIR`, and the variables that were set by the build script which wrote to that folder.
    pub(super) fn variables(&self, out_dir: Option<&Path>) -> Vec<(String, String)> {
        let Some(script) = self.scripts.iter().find(|it| Some(Path::new(&it.out_dir)) == out_dir)
        else {
            return Vec::new();
        };
        [("OUT_DIR".to_owned(), script.out_dir.clone())]
            .into_iter()
            .chain(script.env.clone())
            .collect()
    }
}

/// A line of `--message-format=json`.
#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum CargoMessage {
    CompilerArtifact(ArtifactMessage),
    BuildScriptExecuted(ScriptMessage),
    CompilerMessage {
        message: RustcMessage,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct RustcMessage {
    level: String,
    rendered: Option<String>,
}

pub(super) fn read_messages(stdout: impl Read) -> CargoMessages {
    let mut messages = CargoMessages::default();
    for line in lines(stdout) {
        match serde_json::from_str(&line) {
            Ok(CargoMessage::CompilerArtifact(artifact)) => messages.artifacts.push(artifact),
            Ok(CargoMessage::BuildScriptExecuted(script)) => messages.scripts.push(script),
            Ok(CargoMessage::CompilerMessage { message }) if message.level.starts_with("error") => {
                messages.errors.extend(message.rendered);
            }
            // A procedural macro may print anything.
            _ => {}
        }
    }
    messages
}

/// Shows cargo's lines of progress as they come, and gives back its other lines.
pub(super) fn show_progress(stderr: impl Read, session: &Session) -> String {
    let mut others = String::new();
    for line in lines(stderr) {
        match verb_and_object(&line) {
            Some((verb, object)) => session.events.status(verb, object),
            None => others.extend([&line, "\n"]),
        }
    }
    others
}

/// Splits a line such as `   Compiling syn v3.0.0`.
fn verb_and_object(line: &str) -> Option<(&str, &str)> {
    let (padded, rest) = line.split_at_checked(VERB_WIDTH)?;
    let (verb, object) = (padded.trim_start(), rest.strip_prefix(' ')?);
    let is_verb = verb.starts_with(char::is_uppercase) && verb.chars().all(char::is_alphabetic);
    is_verb.then_some((verb, object))
}

/// The lines of an output that need not be UTF-8.
fn lines(output: impl Read) -> impl Iterator<Item = String> {
    let lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
    lines.map(|line| String::from_utf8_lossy(&line).trim_end().to_owned())
}
