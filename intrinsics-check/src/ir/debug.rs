//! Where in the source an instruction comes from, by a module's debug information.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::text::{Function, Module, references};

/// Scopes and inlined calls nest no deeper than this, unless they form a circle.
const DEEPEST: usize = 1024;

/// The crates of the standard library that hold code which users' code inlines.
const STANDARD: [&str; 5] = ["alloc", "compiler_builtins", "core", "std", "std_detect"];

/// A place in one function of the source.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub(crate) file: PathBuf,
    pub(crate) line: usize,
    /// In bytes from 1, or 0 if it is not known.
    pub(crate) column: usize,
    pub(crate) function: Origin,
}

/// A function of the source. A closure counts as part of the function that holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// From its crate's name to its own, without generic arguments.
    pub(crate) path: Vec<String>,
    pub(crate) file: PathBuf,
    /// That of its name, or of the closure.
    pub(crate) line: usize,
    pub(crate) is_closure: bool,
}

impl Origin {
    pub(crate) fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub(crate) fn is_standard(&self) -> bool {
        self.path.len() > 1 && STANDARD.contains(&self.path[0].as_str())
    }

    pub(crate) fn is_core_arch(&self) -> bool {
        self.path.len() > 2 && self.path[..2] == ["core", "core_arch"]
    }

    /// rustc places a shim in the macro through which the attribute learns the target.
    pub(crate) fn is_shim(&self) -> bool {
        self.file.ends_with("out/with_target.rs")
            && self.file.to_string_lossy().contains("llvm-intrinsics")
    }

    /// The place of its name.
    pub(crate) fn start(self) -> Frame {
        Frame { file: self.file.clone(), line: self.line, column: 0, function: self }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct DebugInfo<'a>(pub(crate) &'a Module<'a>);

impl<'a> DebugInfo<'a> {
    /// The number of the location of the instruction that `part` is a piece of.
    pub(crate) fn location(self, part: &str) -> Option<usize> {
        let mut lines = self.0.text[self.0.offset(part)..].lines();
        // An `invoke` goes on over a second line.
        let (first, second) =
            (lines.next()?, lines.next().filter(|it| it.trim_start().starts_with("to label")));
        references(second.unwrap_or(first).rsplit_once("!dbg ")?.1).next()
    }

    /// A location, and then each call through which it was inlined.
    pub(crate) fn frames(self, location: usize) -> Vec<Frame> {
        let chain = std::iter::successors(self.0.node(location), |it| self.linked(it, "inlinedAt"));
        chain.take(DEEPEST).filter_map(|it| self.frame(it)).collect()
    }

    /// The function that a definition was compiled from.
    pub(crate) fn origin(self, definition: &Function<'_>) -> Option<Origin> {
        self.subprogram(self.0.node(references(definition.tail.rsplit_once("!dbg ")?.1).next()?)?)
    }

    fn frame(self, location: &'a str) -> Option<Frame> {
        let scope = self.linked(location, "scope")?;
        let function =
            self.subprogram(self.scopes(scope).find(|it| it.contains("!DISubprogram("))?)?;
        // The optimiser gives no line to an instruction that it made of several.
        let Some(line) = number(location, "line").filter(|it| *it > 0) else {
            return Some(function.start());
        };
        Some(Frame {
            file: self.file(scope)?,
            line,
            column: number(location, "column").unwrap_or(0),
            function,
        })
    }

    fn subprogram(self, node: &'a str) -> Option<Origin> {
        let names = self.scopes(node).filter_map(|it| string(it, "name"));
        let mut path =
            Vec::from_iter(names.map(|it| it.split('<').next().unwrap_or_default().to_owned()));
        let closures = path.iter().take_while(|it| it.starts_with('{')).count();
        path.drain(..closures);
        path.reverse();
        Some(Origin {
            path,
            file: self.file(node)?,
            line: number(node, "line")?,
            is_closure: closures > 0,
        })
    }

    /// A scope, and then those around it.
    fn scopes(self, scope: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(scope), move |it| self.linked(it, "scope")).take(DEEPEST)
    }

    fn file(self, scope: &str) -> Option<PathBuf> {
        let file = self.linked(scope, "file")?;
        Some(PathBuf::from(string(file, "directory")?).join(string(file, "filename")?))
    }

    fn linked(self, node: &str, key: &str) -> Option<&'a str> {
        self.0.node(references(field(node, key).filter(|it| it.starts_with('!'))?).next()?)
    }
}

/// The text of a node from a field's value on.
fn field<'a>(node: &'a str, key: &str) -> Option<&'a str> {
    // A string escapes its quotes, so every second piece is outside the strings.
    node.split('"').step_by(2).find_map(|piece| {
        let is_key = |at: &usize| {
            piece[..*at].ends_with(['(', ' ']) && piece[at + key.len()..].starts_with(": ")
        };
        let at = piece.match_indices(key).map(|it| it.0).find(is_key)?;
        Some(&node[piece.as_ptr().addr() - node.as_ptr().addr() + at + key.len() + 2..])
    })
}

fn number(node: &str, key: &str) -> Option<usize> {
    field(node, key)?.split([',', ')']).next()?.parse().ok()
}

fn string(node: &str, key: &str) -> Option<String> {
    Some(unescaped(field(node, key)?.strip_prefix('"')?))
}

/// The string that `text` starts inside of. IR writes a byte as `\0A`, and a backslash as `\\`.
pub(crate) fn unescaped(text: &str) -> String {
    let quoted = text.split('"').next().unwrap_or_default();
    let encoded = quoted.replace('%', "%25").replace("\\\\", "%5C").replace('\\', "%");
    percent_encoding::percent_decode_str(&encoded).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use intrinsics_ir::Quoted;

    use super::*;

    #[test]
    fn any_name_is_read_back_and_hides_no_field() {
        let mut rng = fastrand::Rng::with_seed(3);
        let pieces = ["\\", "\"", "%", "5C", "é", "\n", " line: 9,", "!4", "(", "a"];
        for _ in 0..500 {
            let name: String = (0..rng.usize(..8)).filter_map(|_| rng.choice(pieces)).collect();
            let node = format!("!DISubprogram(name: {}, scopeLine: 1, line: 12)", Quoted(&name));
            assert_eq!((string(&node, "name"), number(&node, "line")), (Some(name), Some(12)));
        }
        assert_eq!(unescaped(r#"C:\\41" rest"#), r"C:\41");
    }
}
