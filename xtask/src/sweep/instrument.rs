//! Puts the harness's traps around the assembly of a shim's Rust source.
//!
//! The first trap is followed by what rustc has been told of the registers. Only the source is read
//! for that, so the harness checks the promise that a user's build relies on.

use anyhow::{Context, Result, ensure};

use super::architecture::Architecture;

const ASM: &str = "::core::arch::asm!(\n";
const NAKED_CALL: &str = "code::<true>(";

/// The source with traps around each `asm!`, and around the call of a naked function.
pub(super) fn instrumented(function: &str, arch: &Architecture) -> Result<String> {
    ensure!(function.contains(ASM) || function.contains(NAKED_CALL), "a shim has no assembly");
    let mut pieces = function.split(ASM);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let mut lines =
            piece.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with("//"));
        let arguments = Vec::from_iter(lines.by_ref().take_while(|line| *line != ");"));
        text += &watched_asm(&arguments, arch)?;
        text.extend(lines.flat_map(|line| [line, "\n"]));
    }
    if let Some((_, signature)) = function.split_once("unsafe extern ") {
        let signature = signature.lines().next().unwrap_or_default().trim_end_matches('{');
        let signature = signature.replace("code<const USED: bool>", "watched");
        let watched = watched(&signature, "code::<true>", arch);
        text = text.replace(NAKED_CALL, &format!("{watched} watched("));
    }
    Ok(text)
}

/// A function that calls `callee` among sentinels. Its signature starts with its ABI.
pub(super) fn watched(signature: &str, callee: &str, arch: &Architecture) -> String {
    let (enter, leave) = (trap("function", arch), trap("leave", arch));
    format!(
        "#[unsafe(naked)] unsafe extern {signature} {{\n\
         ::core::arch::naked_asm!({enter} {:?}, {leave} {:?}, callee = sym {callee}) }}\n",
        arch.call, arch.ret
    )
}

/// An `asm!` with these arguments, one to a line, whose code stands between two traps.
fn watched_asm(arguments: &[&str], arch: &Architecture) -> Result<String> {
    let (code, operands): (Vec<&str>, Vec<&str>) =
        arguments.iter().partition(|line| line.starts_with('"'));
    // The traps use memory, so the options about it must go.
    let (options, operands): (Vec<&str>, Vec<&str>) =
        operands.iter().partition(|it| it.starts_with("options("));
    let syntax = if options.concat().contains("att_syntax") { "att_syntax" } else { "" };
    let (mut promises, mut sizes) = (String::new(), String::new());
    for (position, operand) in operands.iter().enumerate() {
        let position = position.to_string();
        let (name, operand) = operand.split_once(" = ").unwrap_or((&position, operand));
        if operand.starts_with("const ") || operand.starts_with("sym ") {
            continue;
        }
        if operand.starts_with("clobber_abi(") {
            promises += " clobber_abi";
            continue;
        }
        let (kind, rest) = operand.split_once('(').context("an operand has no register")?;
        let (place, value) = rest.split_once(") ").context("an operand has no value")?;
        let register = match place.strip_prefix('"') {
            Some(explicit) => explicit.trim_end_matches('"').to_owned(),
            None => format!("{{{name}{}}}", modifier(place, arch)),
        };
        if kind.starts_with("in") {
            let input = value.split(" => ").next().unwrap_or_default().trim_end_matches(',');
            promises += &format!(" in:{register}");
            sizes += &format!("size_of_val(&({input})),");
        }
        promises.extend(kind.ends_with("out").then(|| format!(" out:{register}")));
    }
    Ok(format!(
        "crate::watch::expect_inputs(&[{sizes}]);\n::core::arch::asm!({} {} {} {} options({syntax}));\n",
        trap(&format!("inline{promises}"), arch),
        code.join("\n"),
        trap("leave", arch),
        operands.join("\n"),
    ))
}

/// The modifier that names all of a register of this class, if the class takes one.
fn modifier(class: &str, arch: &Architecture) -> &'static str {
    let [general, vector] = arch.modifiers;
    match class {
        "reg_byte" | "kreg" => "",
        _ if class.starts_with("reg") => general,
        _ => vector,
    }
}

fn trap(text: &str, Architecture { illegal, padding, .. }: &Architecture) -> String {
    format!("{:?},", format!("{illegal}\n.asciz \"@@{text}\"\n{padding}"))
}
