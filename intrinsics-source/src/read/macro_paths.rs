//! The paths that macros are called by.

use crate::Span;
use crate::syntax::{BEFORE_NEGATION, Token, TokenKind, ungroup};

/// The standard library's macros that declare nothing and leave their arguments as they are.
pub(super) const STD_MACROS: [&str; 45] = [
    "addr_of",
    "addr_of_mut",
    "asm",
    "assert",
    "assert_eq",
    "assert_matches",
    "assert_ne",
    "cfg",
    "column",
    "compile_error",
    "concat",
    "concat_bytes",
    "const_format_args",
    "dbg",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "env",
    "eprint",
    "eprintln",
    "file",
    "format",
    "format_args",
    "global_asm",
    "include_bytes",
    "include_str",
    "line",
    "matches",
    "module_path",
    "naked_asm",
    "offset_of",
    "option_env",
    "panic",
    "pin",
    "print",
    "println",
    "stringify",
    "thread_local",
    "todo",
    "try",
    "unimplemented",
    "unreachable",
    "vec",
    "write",
    "writeln",
];

/// The modules of the standard library that have some of those.
const STD_MODULES: [&str; 4] = ["arch", "mem", "pin", "ptr"];

/// The last segment of a macro's path.
pub(super) fn macro_name(path: &[Token]) -> &str {
    ungroup(path).last().and_then(Token::ident).unwrap_or_default()
}

pub(super) fn call_span(path: &[Token]) -> Span {
    path[0].span.to(&path[path.len() - 1].span)
}

/// Whether the path is a lone name, or leads into the standard library.
pub(super) fn may_be_std(path: &[Token]) -> bool {
    let path = ungroup(path);
    let is_library = |token: &Token| ["std", "core", "alloc"].iter().any(|name| token.is(name));
    // Macros often reach the library through a re-export, as in `$crate::__private::core::write!`.
    let is_in_its_module =
        matches!(path, [.., module, _, _] if STD_MODULES.iter().any(|it| module.is(it)));
    path.len() == 1 || is_in_its_module || path.iter().any(is_library)
}

/// Whether the path names one of `STD_MACROS`, unless an import or a definition shadows it.
pub(super) fn is_std(path: &[Token]) -> bool {
    let name = macro_name(path);
    let is_detection = name.starts_with("is_") && name.ends_with("_feature_detected");
    (STD_MACROS.contains(&name) || is_detection) && may_be_std(path)
}

/// The path of each macro call in `tokens`, at any depth. A macro's body may be given.
pub(super) fn called_paths(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let is_segment =
        |token: &Token| matches!(token.kind, TokenKind::Ident | TokenKind::DollarCrate);
    let calls = tokens.windows(3).enumerate().filter(|(_, window)| {
        window[1].is("!")
            && window[2].is_bracket()
            && !BEFORE_NEGATION.iter().any(|it| window[0].is(it))
    });
    calls.filter_map(move |(end, window)| {
        // A `$path` variable ends in an invisible bracket.
        let end = if window[0].is_invisible() { end.checked_sub(1)? } else { end };
        let mut start = end;
        while start >= 2 && tokens[start - 1].is("::") && is_segment(&tokens[start - 2]) {
            start -= 2;
        }
        tokens[end].ident().map(|_| &tokens[start..=end])
    })
}
