//! Having LLVM verify and optimise a function of IR, and reading what it says of it.

use std::collections::BTreeSet;

use crate::ir_function::{IrError, IrFunction, Naming};
use intrinsics_core::live::{Live, Machine, ParsedModule};
use intrinsics_core::{Attribute, Properties, Target};
use intrinsics_ir::{
    IrModule, IrTokenKind, LlvmMessage, ModuleFunction, Quoted, UnknownSyntax, tokens,
};

use crate::refusal::{Reason, Refusal};
use crate::rules::WITH_HELPERS;

/// What the function is called in a module.
pub(crate) const NAME: &str = "shim.body";

/// Loops don't become calls of `memcpy`, nor switches tables of addresses.
const ATTRIBUTES: &str = r#""no-builtins" "no-jump-tables"="true""#;

/// What every function with a frame has. A kernel's interrupts overwrite the red zone, and a large
/// frame must touch its guard page.
pub(crate) const FRAME_ATTRIBUTES: &str = r#"noredzone "probe-stack"="inline-asm""#;

/// A module of the function alone, whose lines are those of the user's text. `tuning` is an attribute.
pub(crate) fn verified(
    function: &IrFunction,
    tuning: &str,
    skipped: usize,
    live: &Live,
    triple: &str,
    target: &Target,
) -> Result<String, Refusal> {
    let layout = Quoted(target.data_layout());
    let attributes = &format!("{ATTRIBUTES} {FRAME_ATTRIBUTES} {tuning}");
    let inlines_helpers = !WITH_HELPERS.contains(&target.arch());
    let definition = function
        .definition(Naming { linkage: "", name: NAME, attributes, inlines_helpers }, skipped);
    let module =
        format!("target datalayout = {layout} target triple = {} {definition}", Quoted(triple));
    match live.read_module(module.as_bytes())? {
        Ok(ParsedModule { complaints: None, .. }) => match &function.unknown_syntax {
            Some(unknown) => Err(unknown.clone().into()),
            None => Ok(module),
        },
        Ok(ParsedModule { complaints: Some(complaints), .. }) => {
            Err(verifier_error(&complaints, &definition, function.line).into())
        }
        Err(output) => Err(parser_error(&output, &definition, function.line).into()),
    }
}

/// The optimised definition, and what LLVM has found out about it.
pub(crate) fn optimise(
    function: &IrFunction,
    tuning: &str,
    skipped: usize,
    live: &Live,
    machine: &Machine,
    target: &Target,
) -> Result<(String, Properties), Refusal> {
    let module = verified(function, tuning, skipped, live, &machine.triple, target)?;
    let module =
        live.compiler().run_passes(&module, machine, "default<O3>")?.map_err(Reason::llvm)?;
    let module = IrModule::read(&module);
    let define = entry(&module).map_err(|reason| IrError {
        line: function.line,
        message: format!("what LLVM's optimiser makes of it is not understood: {reason}"),
    })?;
    let is_own =
        |name: &str| module.functions.iter().any(|it| it.name == name && it.is_definition());
    if !WITH_HELPERS.contains(&target.arch())
        && IrFunction::callees_in(define.body_text.unwrap_or_default()).any(is_own)
    {
        let clause = format!("it is recursive, which a shim can't be on {}", target.arch());
        return Err(Reason::Unsupported(clause).at(function.line));
    }
    Ok((for_joining(&module, define), inferred(&module, define)))
}

/// The entry of an optimised module, if all of that module was read.
fn entry<'m, 'a>(module: &'m IrModule<'a>) -> Result<&'m ModuleFunction<'a>, UnknownSyntax<'a>> {
    if let Some(unknown) = module.unknown.first() {
        return Err(*unknown);
    }
    let Some(define) = module.functions.iter().find(|function| function.name == NAME) else {
        return Err(UnknownSyntax { text: module.text, expected: "define", found: "" });
    };
    module
        .functions
        .iter()
        .find_map(|it| it.body().unknown.first().copied())
        .map_or(Ok(define), Err)
}

/// The module with its function made internal, and without what the module that it joins has too:
/// a header, and perhaps declarations of the same intrinsics.
fn for_joining(module: &IrModule<'_>, define: &ModuleFunction<'_>) -> String {
    let mut edits = vec![(module.range(&define.text[.."define".len()]), "define internal")];
    for header in [module.source_filename, module.triple, module.data_layout].iter().flatten() {
        edits.push((module.range(header.text), ""));
    }
    for intrinsic in module.functions.iter().filter(|it| it.name.starts_with("llvm.")) {
        edits.push((module.range(intrinsic.text), ""));
    }
    edits.sort_by_key(|(range, _)| range.start);
    let (mut text, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        text.extend([&module.text[copied..range.start], replacement]);
        copied = range.end;
    }
    text + &module.text[copied..]
}

/// What LLVM has found out about the function of an optimised module.
fn inferred<'a>(module: &IrModule<'a>, define: &ModuleFunction<'a>) -> Properties {
    let has = |name| module.attribute(define, name).is_some();
    let memory = module.attribute(define, "memory").and_then(|it| it.value).unwrap_or("readwrite");
    let is_hidden = |effect: &str| {
        effect.split_once(": ").is_some_and(|(place, access)| place != "argmem" && access != "none")
    };
    let facts = [
        (Attribute::Reads, memory.contains("read")),
        (Attribute::Writes, memory.contains("write")),
        (Attribute::HiddenMemory, memory.split(", ").any(is_hidden)),
        (Attribute::Throws, !has("nounwind")),
        (Attribute::WillReturn, has("willreturn")),
        (Attribute::NoReturn, has("noreturn")),
    ];
    let mut properties = Properties::default();
    properties.attributes = facts.into_iter().filter(|it| it.1).map(|it| it.0).collect();
    properties
}

/// What holds of both.
pub(crate) fn weaker(mut one: Properties, other: &Properties) -> Properties {
    let is_promise = |it: &Attribute| matches!(it, Attribute::WillReturn | Attribute::NoReturn);
    one.attributes.retain(|it| !is_promise(it) || other.has(*it));
    let effects = other.attributes.iter().filter(|it| !is_promise(it) && !one.has(**it));
    one.attributes.extend(Vec::from_iter(effects.copied()));
    one
}

/// AutoUpgrade may end the process in the parser's place, with the verifier's words.
fn parser_error(output: &LlvmMessage, text: &str, otherwise: usize) -> IrError {
    let Some((line, reason)) = output.parser_error() else {
        return verifier_error(output, text, otherwise);
    };
    IrError {
        line: line.min(text.lines().count()),
        message: format!("LLVM can't parse it: {reason}"),
    }
}

/// The verifier prints its complaint, and then the values that it is about, in its own spelling.
fn verifier_error(complaints: &LlvmMessage, text: &str, otherwise: usize) -> IrError {
    let (complaint, lines) = complaints.first_complaint();
    let is_value = |line: &&str| line.starts_with(' ') || line.contains(['%', '@']);
    let last_value = lines.take_while(is_value).last();
    IrError {
        line: last_value.and_then(|value| line_most_like(value, text)).unwrap_or(otherwise),
        message: format!("LLVM's verifier refuses it: {complaint}"),
    }
}

/// The line that defines a printed value, or else the first that shares the most words with it.
fn line_most_like(value: &str, text: &str) -> Option<usize> {
    let (value_name, value_words) = (defined_name(value), words(value));
    let (mut best_line, mut best_likeness) = (None, (false, 0));
    for (line, number) in text.lines().zip(1..) {
        let defines_it = value_name.is_some() && defined_name(line) == value_name;
        let likeness = (defines_it, words(line).intersection(&value_words).count());
        if likeness > best_likeness {
            (best_line, best_likeness) = (Some(number), likeness);
        }
    }
    best_line
}

/// The `%x` of a line that starts with `%x =`.
fn defined_name(line: &str) -> Option<&str> {
    let mut tokens = tokens(line);
    let name = tokens.next()?;
    tokens.next()?.is("=").then_some(name.text)
}

/// The tokens of a line of IR, without its punctuation.
fn words(line: &str) -> BTreeSet<&str> {
    tokens(line).filter(|it| it.kind != IrTokenKind::Punctuation).map(|it| it.text).collect()
}
