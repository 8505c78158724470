//! Puts the harness's traps around the assembly of a shim's Rust source.
//!
//! The first trap is followed by what rustc has been told of the registers. Only the source is read
//! for that, so the harness checks the promise that a user's build relies on.

use anyhow::{Context, Result};

use super::architecture::Architecture;

pub(super) fn instrumented(function: &str, arch: &Architecture) -> Result<String> {
    if let Some((_, signature)) = function.split_once("unsafe extern ") {
        let signature = signature.lines().next().unwrap_or_default().trim_end_matches('{');
        let signature = signature.replace("code<const USED: bool>", "watched");
        let watched = watched(&signature, "code::<true>", arch);
        return Ok(function.replace("code::<true>(", &format!("{watched} watched(")));
    }
    let (before, rest) =
        function.split_once("::core::arch::asm!(\n").context("a shim has no assembly")?;
    let mut lines = rest.lines().map(str::trim);
    let inside: Vec<_> = lines.by_ref().take_while(|line| *line != ");").collect();
    let after: String = lines.flat_map(|line| [line, "\n"]).collect();
    let (code, operands): (Vec<&str>, Vec<&str>) =
        inside.iter().partition(|line| line.starts_with('"'));
    // The traps use memory, so the options about it must go.
    let operands: Vec<_> = operands.into_iter().filter(|it| !it.starts_with("options(")).collect();
    let (mut promises, mut sizes) = (String::new(), String::new());
    for operand in operands.iter().filter(|it| !it.contains("= const ")) {
        let (name, rest) = operand.split_once(" = ").unwrap_or(("", operand));
        let (kind, rest) = rest.split_once('(').context("an operand has no register")?;
        let (place, value) = rest.rsplit_once(") ").context("an operand has no value")?;
        let register = match name {
            "" => place.trim_matches('"').to_owned(),
            _ => format!("{{{name}{}}}", arch.modifiers[usize::from(place != "reg")]),
        };
        if kind.starts_with("in") {
            promises += &format!(" in:{register}");
            sizes +=
                &format!("size_of_val(&{}),", value.split([' ', ',']).next().unwrap_or_default());
        }
        promises.extend(kind.ends_with("out").then(|| format!(" out:{register}")));
    }
    Ok(format!(
        "{before}crate::watch::expect_inputs(&[{sizes}]);\n\
         ::core::arch::asm!({} {} {} {} options({}));\n{after}",
        trap(&format!("inline{promises}"), arch),
        code.join("\n"),
        trap("leave", arch),
        operands.join("\n"),
        arch.syntax,
    ))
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

fn trap(text: &str, Architecture { illegal, padding, .. }: &Architecture) -> String {
    format!("{:?},", format!("{illegal}\n.asciz \"@@{text}\"\n{padding}"))
}
