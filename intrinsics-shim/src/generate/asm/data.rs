//! Bringing the tables that LLVM makes into a form that a template can hold.

use std::collections::BTreeMap;

/// A `.byte` directive with the same effect as a line that is `.ascii` or `.asciz`. A string may
/// hold what starts a comment, a label or an operand elsewhere.
pub(super) fn string_as_bytes(line: &str) -> Option<String> {
    let (directive, rest) = line.trim_start().split_once(['\t', ' '])?;
    let ends_in_zero = match directive {
        ".ascii" => false,
        ".asciz" | ".string" => true,
        _ => return None,
    };
    let (mut rest, mut bytes) = (rest.trim_start().strip_prefix('"')?.as_bytes(), Vec::new());
    loop {
        let (byte, later) = match rest {
            [b'"', ..] => break,
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', later @ ..] => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), later)
            }
            [b'\\', letter, later @ ..] => (escaped_byte(*letter)?, later),
            [byte, later @ ..] => (*byte, later),
            [] => return None,
        };
        bytes.push(byte.to_string());
        rest = later;
    }
    bytes.extend(ends_in_zero.then(|| "0".to_owned()));
    Some(format!(".byte {}", bytes.join(", ")))
}

fn escaped_byte(letter: u8) -> Option<u8> {
    Some(match letter {
        b'b' => 8,
        b't' => b'\t',
        b'n' => b'\n',
        b'f' => 12,
        b'r' => b'\r',
        b'"' | b'\\' => letter,
        _ => return None,
    })
}

/// The lines with a label of one word in place of each name that may have several, such as
/// `.L.crctable` or `shim.body.1`. A constant's label is a local one.
pub(super) fn with_plain_labels(lines: Vec<String>) -> Vec<String> {
    let symbols = lines.iter().filter_map(|line| line.strip_prefix(".type ")?.split_once(','));
    let labels = BTreeMap::from_iter(symbols.enumerate().filter_map(|(index, (name, kind))| {
        let stem = if kind.ends_with("object") { ".Lobject" } else { "shim_helper" };
        (kind.ends_with("object") || name.contains('.'))
            .then(|| (name.to_owned(), format!("{stem}{index}")))
    }));
    if labels.is_empty() {
        return lines;
    }
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "._".contains(letter);
    let renamed = |line: &String| {
        let mut text = String::new();
        for piece in line.split_inclusive(|letter| !is_in_name(letter)) {
            let name = piece.trim_end_matches(|letter| !is_in_name(letter));
            text += labels.get(name).map_or(name, String::as_str);
            text += &piece[name.len()..];
        }
        text
    };
    lines.iter().map(renamed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_becomes_its_bytes() {
        let bytes = string_as_bytes("\t.ascii\t\"\\000#\\\"{\\377\\n\" # remark");
        assert_eq!(bytes.unwrap(), ".byte 0, 35, 34, 123, 255, 10");
        assert_eq!(string_as_bytes("\t.asciz\t\"a\"").unwrap(), ".byte 97, 0");
        assert_eq!(string_as_bytes("\t.quad\t1"), None);
    }

    #[test]
    fn only_whole_names_of_objects_are_replaced() {
        let lines = ["leaq t+4(%rip), %rax", "adrp x0, t.1", ".type t,@object", "t:"];
        let expected = [
            "leaq .Lobject0+4(%rip), %rax",
            "adrp x0, t.1",
            ".type .Lobject0,@object",
            ".Lobject0:",
        ];
        assert_eq!(with_plain_labels(lines.map(str::to_owned).into()), expected);
    }
}
