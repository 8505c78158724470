//! Having LLVM verify and optimise a function of IR, and reading what it says of it.

use std::collections::BTreeSet;

use crate::ir_function::{IrError, IrFunction};
use intrinsics_core::live::{Live, Machine, ParsedModule};
use intrinsics_core::{Attribute, Properties, Target};
use intrinsics_ir::{LlvmMessage, Quoted};

use crate::refusal::{Reason, Refusal};

/// What the function is called in a module.
pub(crate) const NAME: &str = "shim.body";

/// Loops don't become calls of `memcpy`, nor switches tables of addresses.
const ATTRIBUTES: &str = r#"alwaysinline "no-builtins" "no-jump-tables"="true""#;

/// A module of the function alone, whose lines are those of the user's text.
pub(crate) fn verified(
    function: &IrFunction,
    skipped: usize,
    live: &Live,
    triple: &str,
    target: &Target,
) -> Result<String, Refusal> {
    let layout = Quoted(target.data_layout());
    let definition = function.definition("", NAME, ATTRIBUTES, skipped);
    let module =
        format!("target datalayout = {layout} target triple = {} {definition}", Quoted(triple));
    match live.read_module(module.as_bytes())? {
        Ok(ParsedModule { complaints: None, .. }) => Ok(module),
        Ok(ParsedModule { complaints: Some(complaints), .. }) => {
            Err(verifier_error(&complaints, &definition, function.line).into())
        }
        Err(output) => Err(parser_error(&output, &definition, function.line).into()),
    }
}

/// The optimised definition, and what LLVM has found out about it.
pub(crate) fn optimise(
    function: &IrFunction,
    skipped: usize,
    live: &Live,
    machine: &Machine,
    target: &Target,
) -> Result<(String, Properties), Refusal> {
    let module = verified(function, skipped, live, &machine.triple, target)?;
    let module =
        live.compiler().run_passes(&module, machine, "default<O3>")?.map_err(Reason::llvm)?;
    // The module that it joins has its own header, and may declare the same intrinsics.
    let is_shared = |line: &str| {
        ["target ", "source_filename"].iter().any(|it| line.starts_with(it))
            || line.starts_with("declare ") && line.contains("@llvm.")
    };
    let definition = Vec::from_iter(module.lines().filter(|it| !is_shared(it))).join("\n");
    Ok((definition.replacen("\ndefine ", "\ndefine internal ", 1) + "\n", inferred(&module)))
}

/// What LLVM has found out about the function of an optimised module.
fn inferred(module: &str) -> Properties {
    let line = |start: &str| module.lines().find_map(|it| it.strip_prefix(start));
    let group = line("define ").and_then(|it| it.rsplit(' ').find(|word| word.starts_with('#')));
    let list = group.and_then(|it| line(&format!("attributes {it} = "))).unwrap_or_default();
    let has = |word| list.split(' ').any(|it| it == word);
    let memory = list.split_once(" memory(").and_then(|(_, it)| it.split(')').next());
    let memory = memory.unwrap_or("readwrite");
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
    let message = format!("LLVM's verifier refuses it: {complaint}");
    fn words(line: &str) -> BTreeSet<&str> {
        line.split(|it: char| !it.is_alphanumeric() && !"%@._".contains(it)).collect()
    }
    let is_value = |line: &&str| line.starts_with(' ') || line.contains(['%', '@']);
    let value = lines.take_while(is_value).last().unwrap_or_default();
    let defined = value.split_once(" = ").map(|(name, _)| name.trim());
    let likeness = |line: &str| {
        let defines_it = line.split_once('=').is_some_and(|(name, _)| Some(name.trim()) == defined);
        (defines_it, words(line).intersection(&words(value)).filter(|it| !it.is_empty()).count())
    };
    let lines = Vec::from_iter(text.lines().map(likeness).zip(1..));
    let best = lines.into_iter().rev().max_by_key(|it| it.0).filter(|((_, shared), _)| *shared > 0);
    IrError { line: best.map_or(otherwise, |it| it.1), message }
}
