//! The intrinsics behind the functions and macros of clang's headers.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::words::{LinkNamesByName, words};

/// Each function or macro, with the words of its body.
type WordsByName = BTreeMap<String, BTreeSet<String>>;

/// The functions and macros of the headers that reach one of the `builtins`, directly or through others.
pub(super) fn functions(headers: &Path, builtins: &LinkNamesByName) -> Result<LinkNamesByName> {
    let mut bodies = WordsByName::new();
    for entry in headers.read_dir().with_context(|| headers.display().to_string())? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // s390x's functions are overloaded, so a name there stands for no one intrinsic.
        if name.contains("intrin") && name != "vecintrin.h" {
            read(&fs::read_to_string(&path)?, &mut bodies);
        }
    }
    let mut names = LinkNamesByName::new();
    for name in bodies.keys() {
        let (mut pending, mut seen) = (vec![name], BTreeSet::new());
        while let Some(word) = pending.pop() {
            if seen.insert(word)
                && let Some(body) = bodies.get(word)
            {
                pending.extend(body);
            }
        }
        let reached = seen.into_iter().filter_map(|it| builtins.get(it)).flatten();
        names.insert(name.clone(), reached.cloned().collect());
    }
    names.retain(|_, link_names| !link_names.is_empty());
    Ok(names)
}

fn read(header: &str, bodies: &mut WordsByName) {
    let (text, mut code) = (without_comments(header).replace("\\\n", " "), String::new());
    for line in text.lines().map(str::trim) {
        match line.strip_prefix('#').map(|it| it.trim_start().strip_prefix("define ")) {
            Some(definition) => {
                let mut words = words(definition.unwrap_or_default()).map(str::to_owned);
                if let Some(name) = words.next() {
                    bodies.entry(name).or_default().extend(words);
                }
            }
            // Its braces would make one function of all that is inside.
            None if line.starts_with("extern \"C") => {}
            None => code.extend([line, " "]),
        }
    }
    let (mut depth, mut head, mut body) = (0_usize, 0, 0);
    for (at, mark) in code.match_indices(['{', '}', ';']) {
        match (mark, depth) {
            ("{", 0) => (depth, body) = (1, at),
            ("{", _) => depth += 1,
            (_, 0) => head = at + 1,
            ("}", 1) => {
                if let Some(name) = function_name(&code[head..body]) {
                    let own = bodies.entry(name.to_owned()).or_default();
                    own.extend(words(&code[body..at]).map(str::to_owned));
                }
                (depth, head) = (0, at + 1);
            }
            ("}", _) => depth -= 1,
            _ => {}
        }
    }
}

/// The last word before parentheses that is inside none, and that starts no attribute.
fn function_name(head: &str) -> Option<&str> {
    let is_outside = |before: &&str| before.matches('(').count() == before.matches(')').count();
    let before = head.match_indices('(').map(|(at, _)| &head[..at]).filter(is_outside);
    before.filter_map(|it| words(it).last()).rfind(|it| *it != "__attribute__")
}

fn without_comments(mut rest: &str) -> String {
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('/') {
        let (kept, end) = match after.as_bytes().first() {
            Some(b'/') => ("\n", "\n"),
            Some(b'*') => (" ", "*/"),
            _ => ("/", ""),
        };
        text.extend([before, kept]);
        rest = after.split_once(end).map_or("", |(_, rest)| rest);
    }
    text + rest
}

#[test]
fn functions_and_macros_are_read() {
    let mut bodies = WordsByName::new();
    let header = "extern \"C\" {\nvoid fence(void);\n}\n/// f(x) { no }\n#define turn(a) \\\n  spin((a))\n\
                  static T __attribute__((x(1))) add(T a) { /* no } */ if (a) { return plus(a / 2); } }";
    read(header, &mut bodies);
    assert!(bodies.keys().eq(["add", "turn"]), "{bodies:?}");
    assert!(bodies["add"].iter().eq(["2", "a", "if", "plus", "return"]));
    assert!(bodies["turn"].iter().eq(["a", "spin"]));
}
