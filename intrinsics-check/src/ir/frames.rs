//! The places in Rust source that a module's debug information names.

use std::num::NonZeroU32;
use std::path::PathBuf;

use intrinsics_ir::{DebugLocation, DebugScope, IrModule, ModuleFunction, NodeRef, unescape};
use serde::{Deserialize, Serialize};

/// The crates of the standard library that hold code which users' code inlines.
const STANDARD: [&str; 5] = ["alloc", "compiler_builtins", "core", "std", "std_detect"];

/// A place in one function of the source.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct SourceFrame {
    pub(crate) file: PathBuf,
    pub(crate) line: usize,
    /// In bytes from 1, if it is known.
    pub(crate) column: Option<usize>,
    pub(crate) function: FramedFunction,
}

/// A function of the source. A closure counts as part of the function that holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct FramedFunction {
    /// The names from its crate's to its own, without generic arguments.
    pub(crate) path: Vec<String>,
    pub(crate) file: PathBuf,
    /// The line of its name, or of the closure.
    pub(crate) line: usize,
    pub(crate) is_closure: bool,
    pub(crate) is_generic: bool,
}

impl SourceFrame {
    /// The frame of an instruction's `!dbg`, and then that of each call through which it was inlined.
    pub(crate) fn chain<'a>(module: &IrModule<'a>, location: NodeRef<'a>) -> Vec<Self> {
        module.inlined_locations(location).filter_map(|it| Self::of(module, it)).collect()
    }

    fn of<'a>(module: &IrModule<'a>, location: DebugLocation<'a>) -> Option<Self> {
        let scopes = Vec::from_iter(module.enclosing_scopes(location.scope));
        let function = FramedFunction::around(module, &scopes)?;
        let Some(line) = location.line else { return Some(function.start()) };
        Some(Self {
            file: module.file(scopes.first()?.file?)?,
            line: to_usize(line),
            column: location.column.map(to_usize),
            function,
        })
    }
}

impl FramedFunction {
    /// The function that a definition was compiled from.
    pub(crate) fn of<'a>(module: &IrModule<'a>, definition: &ModuleFunction<'a>) -> Option<Self> {
        Self::around(module, &Vec::from_iter(module.enclosing_scopes(definition.debug_node()?)))
    }

    /// The innermost function among scopes, which go from the inside out.
    pub(crate) fn around<'a>(module: &IrModule<'a>, scopes: &[DebugScope<'a>]) -> Option<Self> {
        let scopes = &scopes[scopes.iter().position(|scope| scope.is_function)?..];
        let names = Vec::from_iter(scopes.iter().filter_map(|scope| scope.name));
        // rustc names a closure `{closure#0}`.
        let closures = names.iter().take_while(|name| name.starts_with('{')).count();
        let without_generics = |name: &&str| unescape(name.split('<').next().unwrap_or(name));
        Some(Self {
            path: names[closures..].iter().rev().map(without_generics).collect(),
            file: module.file(scopes[0].file?)?,
            line: to_usize(scopes[0].line?),
            // The body of an `async fn` has that function's features.
            is_closure: closures
                > usize::from(names.first().is_some_and(|it| it.starts_with("{async_fn"))),
            is_generic: names.first().is_some_and(|own| own.contains('<')),
        })
    }

    pub(crate) fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub(crate) fn is_standard(&self) -> bool {
        // LTO also brings in the crates that the standard library depends on.
        self.path.len() > 1 && STANDARD.contains(&self.path[0].as_str())
            || self.file.starts_with("/rust/deps")
    }

    pub(crate) fn is_core_arch(&self) -> bool {
        self.path.len() > 2 && self.path[..2] == ["core", "core_arch"]
    }

    /// rustc places a shim in the macro through which the attribute learns the target.
    pub(crate) fn is_shim(&self) -> bool {
        self.file.ends_with("out/with_target.rs")
            && self.file.to_string_lossy().contains("llvm-intrinsics")
    }

    /// Whether code for several processors may share it, as its instances or its captures differ.
    pub(crate) fn may_be_shared(&self) -> bool {
        self.is_generic || self.is_closure
    }

    /// The frame at its name.
    pub(crate) fn start(self) -> SourceFrame {
        SourceFrame { file: self.file.clone(), line: self.line, column: None, function: self }
    }
}

fn to_usize(number: NonZeroU32) -> usize {
    number.get() as usize
}
