//! Puts the harness's traps around the assembly of a shim's Rust source.
//!
//! The first trap is followed by what rustc has been told of the registers. Only the source is read
//! for that, so the harness checks the promise that a user's build relies on.

use anyhow::{Context, Result};

pub(super) fn instrumented(function: &str, arch: &str) -> Result<String> {
    let (before, rest) = function.split_once("::core::arch::asm!(\n").map_or_else(
        || function.split_once("::core::arch::naked_asm!(\n").context("a shim has no assembly"),
        Ok,
    )?;
    let mut lines = rest.lines().map(str::trim);
    let inside: Vec<_> = lines.by_ref().take_while(|line| *line != ");").collect();
    let after: String = lines.flat_map(|line| [line, "\n"]).collect();
    let (code, operands): (Vec<&str>, Vec<&str>) =
        inside.iter().partition(|line| line.starts_with('"'));
    let (code, is_x86) = (code.join("\n"), arch == "x86_64");
    let trap = |text: &str| {
        let (illegal, padding) = if is_x86 { ("ud2", "") } else { (".inst 0", "\n.p2align 2") };
        format!("{:?},", format!("{illegal}\n.asciz \"@@{text}\"{padding}"))
    };
    let (leave, syntax) = (trap("leave"), if is_x86 { "att_syntax" } else { "" });
    if function.contains("naked_asm!") {
        let (enter, call) = (trap("function"), if is_x86 { "callq 8f" } else { "bl 8f" });
        return Ok(format!(
            "{before}::core::arch::naked_asm!({enter} {call:?}, {leave} \"ret\", \"8:\", {code} options({syntax}));\n{after}"
        ));
    }
    // The traps use memory, so the options about it must go.
    let operands: Vec<_> = operands.into_iter().filter(|it| !it.starts_with("options(")).collect();
    let (mut promises, mut sizes) = (String::new(), String::new());
    for operand in operands.iter().filter(|it| !it.contains("= const ")) {
        let (name, rest) = operand.split_once(" = ").unwrap_or(("", operand));
        let (kind, rest) = rest.split_once('(').context("an operand has no register")?;
        let (place, value) = rest.rsplit_once(") ").context("an operand has no value")?;
        let register = match (name, place == "reg", is_x86) {
            ("", ..) => place.trim_matches('"').to_owned(),
            (_, true, true) => format!("{{{name}:r}}"),
            (_, false, false) => format!("{{{name}:v}}"),
            _ => format!("{{{name}:x}}"),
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
         ::core::arch::asm!({} {code} {leave} {} options({syntax}));\n{after}",
        trap(&format!("inline{promises}")),
        operands.join("\n")
    ))
}
