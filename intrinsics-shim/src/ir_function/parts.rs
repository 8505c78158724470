//! Which functions and globals of a module belong to a shim.
//!
//! The *entry* is the function that Rust calls. A *helper* is another function that it reaches.

use std::collections::BTreeMap;

use intrinsics_core::prose::listed;
use intrinsics_ir::{GlobalValue, IrModule, IrTokenKind, ModuleFunction, tokens};

use super::error::IrError;

/// The linkages of a function that C or C++ doesn't offer to other files.
const LOCAL: [&str; 4] = ["available_externally", "internal", "linkonce_odr", "private"];

/// Something that a module defines.
#[derive(Clone, Copy)]
pub(super) enum Part<'m, 'a> {
    Function(&'m ModuleFunction<'a>),
    Global(&'m GlobalValue<'a>),
}

/// The entry, and then all that it reaches.
pub(super) struct Parts<'m, 'a> {
    pub(super) all: Vec<Part<'m, 'a>>,
    indices: BTreeMap<&'a str, usize>,
}

impl<'m, 'a> Parts<'m, 'a> {
    /// `entry` is the name that the option `function` gives.
    pub(super) fn of(module: &'m IrModule<'a>, entry: Option<&str>) -> Result<Self, IrError> {
        let definitions = module.functions.iter().filter(|it| it.is_definition());
        let mut defined =
            BTreeMap::from_iter(module.globals.iter().map(|it| (it.name, Part::Global(it))));
        for function in definitions {
            if defined.insert(function.name, Part::Function(function)).is_some() {
                let message = format!("`@{}` is defined twice", function.name.escape_debug());
                return Err(IrError { line: module.line(function.text), message });
            }
        }
        let entry = chosen_entry(module, entry)?;
        let mut parts =
            Self { all: vec![Part::Function(entry)], indices: [(entry.name, 0)].into() };
        let mut next = 0;
        while let Some(&part) = parts.all.get(next) {
            next += 1;
            let Part::Function(function) = part else { continue };
            for name in globals_in(function.body_text.unwrap_or_default()) {
                if let (Some(&reached), None) = (defined.get(name), parts.index_of(name)) {
                    parts.indices.insert(name, parts.all.len());
                    parts.all.push(reached);
                }
            }
        }
        Ok(parts)
    }

    /// The place in `all` of the part with this name.
    pub(super) fn index_of(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    pub(super) fn is_function(&self, name: &str) -> bool {
        self.index_of(name).is_some_and(|index| matches!(self.all[index], Part::Function(_)))
    }
}

fn chosen_entry<'m, 'a>(
    module: &'m IrModule<'a>,
    named: Option<&str>,
) -> Result<&'m ModuleFunction<'a>, IrError> {
    let defined =
        |name: &str| module.functions.iter().find(|it| it.name == name && it.is_definition());
    let candidates = likely_entries(module.text);
    let name = match (named, &candidates[..]) {
        (Some(name), _) | (None, &[name]) => Some(name),
        (None, _) => None,
    };
    if let Some(entry) = name.and_then(defined) {
        return Ok(entry);
    }
    let choices = listed(candidates.iter().map(|it| format!("\"{}\"", it.escape_debug())), "or");
    let message = match named {
        _ if candidates.is_empty() => "there is no `define`".to_owned(),
        Some(name) => {
            format!("it doesn't define `@{}`; `function` may be {choices}", name.escape_debug())
        }
        None => format!("it defines several functions; set `function` to {choices}"),
    };
    Err(IrError { line: candidates.last().map_or(1, |name| module.line(name)), message })
}

/// The names of the functions that a text offers to other files, or else of all that it defines.
/// The text may still have `${..}` in it.
pub(super) fn likely_entries(text: &str) -> Vec<&str> {
    let (mut offered, mut local, mut rest) = (Vec::new(), Vec::new(), tokens(text));
    while rest.any(|token| token.is("define")) {
        let mut is_local = false;
        for token in rest.by_ref() {
            is_local |= LOCAL.iter().any(|linkage| token.is(linkage));
            if token.kind == IrTokenKind::Global {
                if is_local { &mut local } else { &mut offered }.push(token.name());
                break;
            }
        }
    }
    if offered.is_empty() { local } else { offered }
}

/// The globals that a text names, without their `@`.
pub(super) fn globals_in(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter(|token| token.kind == IrTokenKind::Global).map(|token| token.name())
}
