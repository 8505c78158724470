//! Finding a function's signature and calls, and what it may not have or keep.

use std::collections::BTreeSet;
use std::ops::Range;

use intrinsics_db::Signature;
use intrinsics_ir::{
    CallBase, IrAttribute, IrAttributeKind, IrInstruction, IrModule, IrToken, IrTokenKind, IrValue,
    ModuleFunction, Opcode, UnknownSyntax, tokens,
};

use super::attributes::{AttributeFate, CLAIMS, on_one_line, restrictions};
use super::call::{IrCall, is_intrinsic, literal_signature};
use super::error::IrError;
use super::function::{IrEdit, IrFunction, Stated};
use super::text::{with_constants, without_comments};

/// An instruction's metadata that claims something about memory, or refers to debug information.
const DROPPED_ATTACHMENTS: [&str; 5] =
    ["dbg", "invariant.group", "invariant.load", "tbaa", "tbaa.struct"];

/// The metadata that a `define` may have. It is dropped.
const HARMLESS_ATTACHMENTS: [&str; 3] = ["dbg", "prof", "type"];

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

/// These make a parameter something else than the value that Rust passes.
const PASSING: [&str; 4] = ["byref", "byval", "inalloca", "preallocated"];

const TYPE_NOT_UNDERSTOOD: &str = "a type of the `define` is not understood";

impl IrFunction {
    /// `constants` are the name and the value of each const parameter.
    pub fn parse(text: &str, constants: &[(&str, i64)]) -> Result<Self, IrError> {
        let text = with_constants(&without_comments(text), constants)?;
        let module = &IrModule::read(&text);
        let mut reader = FunctionReader::new(module);
        let define = reader.sole_definition()?;
        let signature = reader.read_head(define)?;
        let unknown_syntax = reader.read_body(define)?;
        reader.remove_what_is_around()?;
        let code = [define.params_text].into_iter().chain(define.body_text);
        for part in code.chain(module.numbered_metadata.iter().map(|node| node.text)) {
            reader.read_names(part)?;
        }

        let FunctionReader { calls, attributes, restrictions, mut edits, .. } = reader;
        edits.sort_by_key(|(range, _)| range.start);
        let data_layout = module
            .data_layout
            .map(|layout| Stated { text: layout.value.to_owned(), line: module.line(layout.text) });
        let line = module.line(define.text);
        Ok(Self {
            signature,
            line,
            calls,
            attributes,
            restrictions,
            data_layout,
            unknown_syntax,
            text,
            edits,
        })
    }
}

struct FunctionReader<'m, 'a> {
    module: &'m IrModule<'a>,
    calls: Vec<IrCall>,
    /// The offset of each call's callee. No other mention of a global is allowed.
    callees: BTreeSet<usize>,
    attributes: Vec<Stated>,
    restrictions: Vec<String>,
    edits: Vec<(Range<usize>, IrEdit)>,
}

impl<'m, 'a> FunctionReader<'m, 'a> {
    fn new(module: &'m IrModule<'a>) -> Self {
        Self {
            module,
            calls: Vec::new(),
            callees: BTreeSet::new(),
            attributes: Vec::new(),
            restrictions: Vec::new(),
            edits: Vec::new(),
        }
    }

    /// The one `define`, if the top level has nothing else that would become code or data.
    fn sole_definition(&self) -> Result<&'m ModuleFunction<'a>, IrError> {
        let module = self.module;
        if let Some(assembly) = module.assembly.first() {
            return Err(self.error(assembly.text, "a shim can't have module-level assembly"));
        }
        if let Some(global) = module.globals.first() {
            return Err(self.error(global.text, "a shim can't have a global"));
        }
        if let Some(broken) = module.unknown.iter().find(|it| it.text.starts_with("define")) {
            return Err(self.broken_definition(broken));
        }
        let mut definitions = module.functions.iter().filter(|it| it.is_definition());
        let Some(first) = definitions.next() else {
            return Err(IrError { line: 1, message: "there is no `define`".to_owned() });
        };
        if let Some(second) = definitions.next() {
            return Err(self.error(second.text, "a shim has only one `define`"));
        }
        match module.unknown.first() {
            Some(unknown) => Err(self.not_understood(unknown)),
            None => Ok(first),
        }
    }

    fn broken_definition(&self, broken: &UnknownSyntax<'a>) -> IrError {
        let message = match broken.expected {
            "{" => "the `define` has no body",
            "}" => "the `define` has no closing brace",
            "a type" => TYPE_NOT_UNDERSTOOD,
            _ => "expected `define TYPE @NAME(PARAMETERS) {`",
        };
        self.error(broken.text, message)
    }

    /// Reads the `define` up to its body, and gives its signature.
    fn read_head(&mut self, define: &ModuleFunction<'a>) -> Result<Signature, IrError> {
        for attribute in define.params.iter().flat_map(|param| &param.attributes) {
            if PASSING.contains(&attribute.name) {
                let message = format!("a shim's parameters can't have `{}`", attribute.name);
                return Err(self.error(attribute.text, &message));
            }
            self.remove_if_claim(attribute);
        }
        if define.variadic {
            return Err(self.error(define.params_text, "a shim's parameters can't have `...`"));
        }
        let Some(signature) = literal_signature(&define.function_type()) else {
            return Err(self.error(define.text, TYPE_NOT_UNDERSTOOD));
        };
        let module = self.module;
        for attribute in module.expand(&define.leading).chain(module.expand(&define.attributes)) {
            self.read_function_attribute(attribute)?;
        }
        let mut attachments = define.attachments.iter();
        if let Some(other) = attachments.find(|it| !HARMLESS_ATTACHMENTS.contains(&it.name)) {
            let message =
                format!("a shim can't have the attribute `!{}`", other.name.escape_debug());
            return Err(self.error(other.text, &message));
        }

        let (whole, params) = (module.range(define.text), module.range(define.params_text));
        let opening_brace = module.range(define.body_text.expect("it is a definition")).start - 1;
        self.edits.push((whole.start..params.start, IrEdit::Head));
        self.edits.push((params.end..opening_brace, IrEdit::Attributes));
        Ok(signature)
    }

    fn read_function_attribute(&mut self, attribute: &IrAttribute<'a>) -> Result<(), IrError> {
        self.restrictions.extend(restrictions(attribute).map(str::to_owned));
        match AttributeFate::of(attribute) {
            AttributeFate::Dropped => {}
            AttributeFate::Kept => {
                let line = self.module.line(attribute.text);
                self.attributes.push(Stated { text: on_one_line(attribute), line });
            }
            AttributeFate::Refused => {
                let name = attribute.name.escape_debug();
                let message = format!("a shim can't have the attribute `{name}`");
                return Err(self.error(attribute.text, &message));
            }
        }
        Ok(())
    }

    /// Gives the [unknown syntax](IrFunction::unknown_syntax) that is left to LLVM's parser.
    fn read_body(&mut self, define: &ModuleFunction<'a>) -> Result<Option<IrError>, IrError> {
        let body = define.body();
        for instruction in body.instructions() {
            if let Some(call) = instruction.call() {
                self.read_call(instruction, call)?;
            }
            self.remove_attachments(instruction);
        }
        for record in &body.debug_records {
            self.edit(record, IrEdit::Remove);
        }
        // LLVM must never get a call or a claim that was not seen here.
        let is_vital = |token: IrToken<'_>| token.is("call") || CLAIMS.contains(&token.text);
        if let Some(vital) = body.unknown.iter().find(|it| tokens(it.text).any(is_vital)) {
            return Err(self.not_understood(vital));
        }
        Ok(body.unknown.first().map(|unknown| self.not_understood(unknown)))
    }

    fn read_call(
        &mut self,
        instruction: &IrInstruction<'a>,
        call: &CallBase<'a>,
    ) -> Result<(), IrError> {
        let keyword = instruction.keyword;
        if instruction.opcode != Opcode::Call {
            return Err(self.error(keyword, &format!("a shim can't have `{keyword}`")));
        }
        let name = match call.callee {
            IrValue::Global(name) => name,
            IrValue::Assembly(_) => {
                return Err(self.error(keyword, "a shim can't have inline assembly"));
            }
            _ => {
                let message = "only intrinsics may be called, and only by their names";
                return Err(self.error(keyword, message));
            }
        };
        let Some(read) = IrCall::of(call, self.module) else { return Err(self.no_intrinsic(name)) };
        self.edit(call.text, IrEdit::Call(self.calls.len()));
        self.calls.push(read);
        self.callees.insert(self.module.range(name).start);

        let of_arguments = call.arguments.iter().flat_map(|argument| &argument.attributes);
        for attribute in call.leading.iter().chain(of_arguments).chain(&call.attributes) {
            if attribute.kind == IrAttributeKind::Group {
                self.spell_out(attribute);
            } else {
                self.remove_if_claim(attribute);
            }
        }
        Ok(())
    }

    /// Writes out a call's group of attributes, without the harmless ones. Groups are numbered, so
    /// they would clash with those of the module that the function joins.
    fn spell_out(&mut self, group: &IrAttribute<'a>) {
        let all = self.module.expand(std::slice::from_ref(group));
        let needed = all.filter(|it| AttributeFate::of(it) != AttributeFate::Dropped);
        let text = Vec::from_iter(needed.map(on_one_line)).join(" ");
        self.edit(group.text, IrEdit::Replace(text));
    }

    fn remove_if_claim(&mut self, attribute: &IrAttribute<'a>) {
        if CLAIMS.iter().any(|claim| attribute.is(claim)) {
            self.edit(attribute.text, IrEdit::Remove);
        }
    }

    /// Removes each of the [`DROPPED_ATTACHMENTS`], with the comma before it.
    fn remove_attachments(&mut self, instruction: &IrInstruction<'a>) {
        for attachment in &instruction.attachments {
            if DROPPED_ATTACHMENTS.contains(&attachment.name) {
                let Range { start, end } = self.module.range(attachment.text);
                let comma = self.module.text[..start].rfind(',').unwrap_or(start);
                self.edits.push((comma..end, IrEdit::Remove));
            }
        }
    }

    /// Removes the header, the declarations, the groups of attributes and the named metadata.
    fn remove_what_is_around(&mut self) -> Result<(), IrError> {
        let module = self.module;
        for header in [module.source_filename, module.triple, module.data_layout].iter().flatten() {
            self.edit(header.text, IrEdit::Remove);
        }
        // Each call says its own types, and the attributes of a declaration are claims.
        for declaration in module.functions.iter().filter(|it| !it.is_definition()) {
            if !is_intrinsic(declaration.name) {
                return Err(self.no_intrinsic(declaration.name));
            }
            self.edit(declaration.text, IrEdit::Remove);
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

    /// Refuses each global in a part of the text but the callees, and renumbers its metadata.
    fn read_names(&mut self, part: &'a str) -> Result<(), IrError> {
        for token in tokens(part) {
            if token.kind == IrTokenKind::Global
                && !self.callees.contains(&self.module.range(token.name()).start)
            {
                let message = format!("a shim can't refer to `@{}`", token.name().escape_debug());
                return Err(self.error(token.text, &message));
            }
            if token.kind == IrTokenKind::Metadata
                && let Ok(number) = token.text[1..].parse()
            {
                self.edit(token.text, IrEdit::Node(number));
            }
        }
        Ok(())
    }

    fn edit(&mut self, part: &str, edit: IrEdit) {
        self.edits.push((self.module.range(part), edit));
    }

    fn no_intrinsic(&self, name: &str) -> IrError {
        self.error(name, &format!("only intrinsics may be called, not `@{}`", name.escape_debug()))
    }

    fn not_understood(&self, unknown: &UnknownSyntax<'a>) -> IrError {
        self.error(unknown.text, &format!("its syntax is not understood: {unknown}"))
    }

    fn error(&self, part: &str, message: &str) -> IrError {
        IrError { line: self.module.line(part), message: message.to_owned() }
    }
}
