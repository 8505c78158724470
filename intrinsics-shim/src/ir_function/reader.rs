//! Reading a module for a shim, and what it may not have or keep at its top level.

mod body;
mod constant;
mod head;

use std::collections::BTreeSet;
use std::ops::Range;

use intrinsics_ir::{IrModule, IrTokenKind, UnknownSyntax, tokens};

use super::call::IrCall;
use super::error::IrError;
use super::function::{IrEdit, IrFunction};
use super::library::LibraryCall;
use super::origin::Origin;
use super::parts::{Part, Parts};
use super::stated::Stated;
use super::text::{with_constants, without_comments};

/// The named metadata that says nothing about the code of a function.
const HARMLESS_METADATA: [&str; 9] = [
    "llvm.commandline",
    "llvm.dbg.cu",
    "llvm.dependent-libraries",
    "llvm.errno.tbaa",
    "llvm.ident",
    "llvm.linker.options",
    "llvm.module.flags",
    "nvvmir.version",
    "opencl.ocl.version",
];

const TYPE_NOT_UNDERSTOOD: &str = "a type of the `define` is not understood";

impl IrFunction {
    /// `entry` is what the option `function` names. `constants` are the name and the value of each const
    /// parameter.
    pub fn parse(
        text: &str,
        entry: Option<&str>,
        constants: &[(&str, i64)],
    ) -> Result<Self, IrError> {
        let text = with_constants(&without_comments(text), constants)?;
        let module = &IrModule::read(&text);
        check_top_level(module)?;
        let parts = &Parts::of(module, entry)?;
        let Part::Function(entry) = parts.all[0] else { unreachable!("the entry is a function") };
        let mut reader = ModuleReader::new(module, parts, Origin::of(module, entry));
        let head = reader.read_entry(entry)?;
        // A global's own fault says more than that of an instruction which uses it.
        for (index, part) in parts.all.iter().enumerate() {
            if let Part::Global(global) = part {
                reader.read_constant(global, index)?;
            }
        }
        for (index, part) in parts.all.iter().enumerate() {
            let Part::Function(function) = part else { continue };
            if index > 0 {
                reader.read_helper(function, index)?;
            }
            reader.read_body(function)?;
        }
        reader.remove_what_is_around()?;
        for node in &module.numbered_metadata {
            reader.read_names(node.text)?;
        }

        let ModuleReader {
            origin,
            calls,
            library_calls,
            attributes,
            unknown_syntax,
            scalable_line,
            mut edits,
            ..
        } = reader;
        edits.sort_by_key(|(range, _)| range.start);
        let data_layout = module
            .data_layout
            .map(|layout| Stated { text: layout.value.to_owned(), line: module.line(layout.text) });
        let line = module.line(entry.text);
        Ok(Self {
            signature: head.signature,
            line,
            calls,
            library_calls,
            attributes,
            wrapper_attributes: head.wrapper_attributes,
            changes_mode: head.changes_mode,
            origin,
            data_layout,
            unknown_syntax,
            scalable_line,
            text,
            edits,
        })
    }
}

/// Refuses what would run or be assembled whichever function is the entry, and what can't be read.
fn check_top_level(module: &IrModule<'_>) -> Result<(), IrError> {
    let error =
        |part, message: &str| Err(IrError { line: module.line(part), message: message.to_owned() });
    if let Some(assembly) = module.assembly.first() {
        return error(assembly.text, "a shim can't have module-level assembly");
    }
    if let Some(list) = module.globals.iter().find(|it| it.name.starts_with("llvm.global_")) {
        return error(list.text, "a shim can't have constructors or destructors");
    }
    if let Some(broken) = module.unknown.iter().find(|it| it.text.starts_with("define")) {
        let message = match broken.expected {
            "{" => "the `define` has no body",
            "}" => "the `define` has no closing brace",
            "a type" => TYPE_NOT_UNDERSTOOD,
            _ => "expected `define TYPE @NAME(PARAMETERS) {`",
        };
        return error(broken.text, message);
    }
    match module.unknown.first() {
        Some(unknown) if module.functions.iter().any(|it| it.is_definition()) => {
            Err(not_understood(module, unknown))
        }
        // A text with no `define` at all is told so.
        _ => Ok(()),
    }
}

fn not_understood(module: &IrModule<'_>, unknown: &UnknownSyntax<'_>) -> IrError {
    IrError {
        line: module.line(unknown.text),
        message: format!("its syntax is not understood: {unknown}"),
    }
}

/// Most fields become those of an [`IrFunction`].
struct ModuleReader<'m, 'a> {
    module: &'m IrModule<'a>,
    parts: &'m Parts<'m, 'a>,
    origin: Origin,
    calls: Vec<IrCall>,
    library_calls: Vec<LibraryCall>,
    /// The offset of each call's callee. No other mention of a function is allowed.
    callees: BTreeSet<usize>,
    attributes: Vec<Stated>,
    unknown_syntax: Option<IrError>,
    scalable_line: Option<usize>,
    edits: Vec<(Range<usize>, IrEdit)>,
}

impl<'m, 'a> ModuleReader<'m, 'a> {
    fn new(module: &'m IrModule<'a>, parts: &'m Parts<'m, 'a>, origin: Origin) -> Self {
        Self {
            module,
            parts,
            origin,
            calls: Vec::new(),
            library_calls: Vec::new(),
            callees: BTreeSet::new(),
            attributes: Vec::new(),
            unknown_syntax: None,
            scalable_line: None,
            edits: Vec::new(),
        }
    }

    /// Removes the header, the declarations, what the entry doesn't reach, the groups of attributes and
    /// the named metadata.
    fn remove_what_is_around(&mut self) -> Result<(), IrError> {
        let (module, parts) = (self.module, self.parts);
        for header in [module.source_filename, module.triple, module.data_layout].iter().flatten() {
            self.edit(header.text, IrEdit::Remove);
        }
        // Each call says its own types, and the attributes of a declaration are claims.
        for function in &module.functions {
            if !function.is_definition() || parts.index_of(function.name).is_none() {
                self.edit(function.text, IrEdit::Remove);
            }
        }
        for global in module.globals.iter().filter(|it| parts.index_of(it.name).is_none()) {
            self.edit(global.text, IrEdit::Remove);
        }
        for group in module.attribute_groups.values() {
            self.edit(group.text, IrEdit::Remove);
        }
        for metadata in &module.named_metadata {
            if !HARMLESS_METADATA.contains(&metadata.name) {
                let name = metadata.name.escape_debug();
                let message = format!("a shim can't have the metadata `!{name}`");
                return Err(self.error(metadata.text, &message));
            }
            self.edit(metadata.text, IrEdit::Remove);
        }
        Ok(())
    }

    /// Renames the parts and renumbers the metadata in a piece of the text. It refuses any other global
    /// but the callees.
    fn read_names(&mut self, piece: &'a str) -> Result<(), IrError> {
        for token in tokens(piece) {
            if token.kind == IrTokenKind::Global {
                let (name, shown) = (token.name(), token.name().escape_debug());
                let is_callee = self.callees.contains(&self.module.range(name).start);
                match self.parts.index_of(name) {
                    // Rust could call it with another convention than it was compiled for.
                    Some(_) if self.parts.is_function(name) && !is_callee => {
                        let message = format!(
                            "a shim can't take the address of `@{shown}`; call it by its name"
                        );
                        return Err(self.error(token.text, &message));
                    }
                    Some(index) => self.edit(token.text, IrEdit::Name(index)),
                    None if is_callee => {}
                    None => {
                        return Err(
                            self.error(token.text, &format!("a shim can't refer to `@{shown}`"))
                        );
                    }
                }
            }
            if token.kind == IrTokenKind::Metadata
                && let Ok(number) = token.text[1..].parse()
            {
                self.edit(token.text, IrEdit::Node(number));
            }
        }
        Ok(())
    }

    fn edit(&mut self, piece: &str, edit: IrEdit) {
        self.edits.push((self.module.range(piece), edit));
    }

    /// Removes a piece of the text, with the comma before it if it has one.
    fn remove_listed(&mut self, piece: &str) {
        let Range { start, end } = self.module.range(piece);
        let before = self.module.text[..start].trim_end();
        self.edits.push((before.strip_suffix(',').map_or(start, str::len)..end, IrEdit::Remove));
    }

    fn error(&self, piece: &str, message: &str) -> IrError {
        IrError { line: self.module.line(piece), message: message.to_owned() }
    }
}
