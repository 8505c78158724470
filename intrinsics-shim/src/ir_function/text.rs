//! The text of a function, on its way from Rust's source to the reader.

use intrinsics_core::text::without_byte_order_mark;
use intrinsics_ir::{IrTokenKind, tokens};

use super::error::IrError;

/// The text as a request has it: the same however an editor indents it or ends its lines.
pub(crate) fn normalised(text: &str) -> String {
    let lines = without_byte_order_mark(text).trim_end().split('\n');
    Vec::from_iter(lines.map(|line| line.trim().replace('\r', " "))).join("\n")
}

/// The text with a space for each comment. Every line stays where it is.
pub(super) fn without_comments(text: &str) -> String {
    let (mut code, mut copied) = (String::new(), 0);
    for comment in tokens(text).filter(|token| token.kind == IrTokenKind::Comment) {
        code.extend([&text[copied..comment.start], " "]);
        code.extend(comment.text.matches('\n'));
        copied = comment.range().end;
    }
    code + &text[copied..]
}

/// The text with `${usize}` replaced by the integer type of this width.
pub(crate) fn with_pointer_width(text: &str, bits: u32) -> String {
    text.replace("${usize}", &format!("i{bits}"))
}

/// The text with each `${NAME}` replaced by the value of that const parameter.
pub(super) fn with_constants(text: &str, constants: &[(&str, i64)]) -> Result<String, IrError> {
    let mut parts = text.split("${");
    let mut whole = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_once('}').unwrap_or((part, ""));
        let Some((_, value)) = constants.iter().find(|(known, _)| *known == name) else {
            let name = name.lines().next().unwrap_or_default().escape_debug();
            let message = format!("`${{{name}}}` is not a const parameter");
            return Err(IrError { line: whole.split('\n').count(), message });
        };
        whole.extend([&value.to_string(), rest]);
    }
    Ok(whole)
}

/// Where a line of the IR stands in the literal or the file that it is from.
pub fn line_in_source<'s>(source: &'s str, ir: &str, line: usize) -> Option<&'s str> {
    let (mut rest, mut found) = (source, "");
    // An earlier line may have the same text, so each line is searched for after the one before.
    for wanted in ir.split('\n').take(line).map(str::trim) {
        (found, rest) = match rest.find(wanted) {
            Some(start) => rest[start..].split_at(wanted.len()),
            // A line with an escape is not found at all.
            None => rest.split_at(0),
        };
    }
    if found.is_empty() { source.lines().nth(line - 1).map(str::trim) } else { Some(found) }
}
