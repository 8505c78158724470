//! A module's `global_asm!` and `naked_asm!`, of which the IR has the text but no place.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::artifact::Artifact;

/// rustc writes these around each piece on x86.
const SYNTAX: [&str; 2] = [".intel_syntax", ".att_syntax"];

/// A call of one of the two macros.
pub(super) struct MacroCall<'a> {
    pub(super) artifact: &'a Arc<Artifact>,
    pub(super) file: &'a Path,
    pub(super) line: usize,
    /// The source from its name to the next call, or to the end of the file.
    text: String,
}

/// Splits a module's lines of assembly where one macro call's end, as far as that shows.
pub(super) fn pieces(lines: &[String]) -> Vec<String> {
    let mut pieces = vec![Vec::new()];
    for line in lines.iter().flat_map(|it| it.lines()).map(str::trim).filter(|it| !it.is_empty()) {
        let is_syntax = SYNTAX.iter().any(|it| line.starts_with(it));
        // A naked function has a section of its own.
        if is_syntax || line.starts_with(".pushsection .text.") {
            pieces.push(Vec::new());
        }
        if !is_syntax && let Some(last) = pieces.last_mut() {
            last.push(line);
        }
    }
    pieces.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n")).collect()
}

/// Every call of the macros in the source files of these crates.
pub(super) fn macro_calls(artifacts: &[Arc<Artifact>]) -> Vec<MacroCall<'_>> {
    let mut calls = Vec::new();
    for artifact in artifacts {
        for file in &artifact.source_files {
            let text = fs::read_to_string(file).unwrap_or_default();
            let found =
                ["global_asm!", "naked_asm!"].iter().flat_map(|name| text.match_indices(name));
            let mut starts = Vec::from_iter(found.map(|(start, _)| start));
            starts.sort_unstable();
            let ends = starts.iter().skip(1).copied().chain([text.len()]);
            for (&start, end) in starts.iter().zip(ends) {
                let line = text[..start].matches('\n').count() + 1;
                calls.push(MacroCall { artifact, file, line, text: text[start..end].to_owned() });
            }
        }
    }
    calls
}

/// The call whose source has the most lines of a piece. Of equals, one in `module`'s own crate wins.
pub(super) fn origin<'c, 'a>(
    piece: &str,
    calls: &'c [MacroCall<'a>],
    module: &Arc<Artifact>,
) -> Option<&'c MacroCall<'a>> {
    let matching =
        |call: &MacroCall<'_>| piece.lines().filter(|line| call.text.contains(line)).count();
    let candidates = calls.iter().rev().filter(|call| matching(call) > 0);
    candidates.max_by_key(|call| (matching(call), Arc::ptr_eq(call.artifact, module)))
}
