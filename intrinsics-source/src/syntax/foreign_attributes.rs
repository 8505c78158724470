//! Tells rustc's own attributes from those that may be procedural macros.

use super::{ATTRIBUTE, Delimiter, Token, TokenCursor, split_commas, ungroup};

/// The first words of rustc's attributes and of its tools', in alphabetical order.
const BUILT_IN: [&str; 51] = [
    "allow",
    "allow_internal_unstable",
    "automatically_derived",
    "bench",
    "cfg",
    "cfg_attr",
    "clippy",
    "cold",
    "collapse_debuginfo",
    "coverage",
    "deny",
    "deprecated",
    "derive",
    "diagnostic",
    "doc",
    "expect",
    "export_name",
    "forbid",
    "global_allocator",
    "ignore",
    "inline",
    "instruction_set",
    "link",
    "link_name",
    "link_ordinal",
    "link_section",
    "linkage",
    "macro_export",
    "macro_use",
    "must_use",
    "naked",
    "no_implicit_prelude",
    "no_mangle",
    "non_exhaustive",
    "optimize",
    "panic_handler",
    "path",
    "proc_macro",
    "proc_macro_attribute",
    "proc_macro_derive",
    "repr",
    "rustfmt",
    "should_panic",
    "stable",
    "target_feature",
    "test",
    "track_caller",
    "unsafe",
    "unstable",
    "used",
    "warn",
];

/// An attribute that may run a procedural macro.
pub(crate) struct ForeignAttribute<'t> {
    /// Its path and its arguments.
    pub(crate) tokens: &'t [Token],
    /// Whether it is a `derive`, which leaves its item as it is.
    pub(crate) is_derive: bool,
}

/// Whether an attribute whose path starts with this word is rustc's or a tool's, and so no macro.
pub(crate) fn is_built_in(word: &str) -> bool {
    BUILT_IN.binary_search(&word).is_ok() || word.starts_with("rustc_")
}

/// The foreign ones among an item's attributes. Those under `cfg_attr(test, ..)` are left out, since
/// no build but that of the tests has them.
pub(crate) fn foreign_attributes(attributes: &[Token]) -> Vec<ForeignAttribute<'_>> {
    let (mut cursor, mut found) = (TokenCursor::new(attributes), Vec::new());
    while !cursor.is_empty() {
        match cursor.group(Delimiter::Bracket) {
            Some(meta) => add(meta, &mut found),
            None => _ = cursor.tree(),
        }
    }
    found
}

fn add<'t>(meta: &'t [Token], found: &mut Vec<ForeignAttribute<'t>>) {
    let tokens = ungroup(meta);
    let mut cursor = TokenCursor::new(tokens);
    let path = ungroup(cursor.until(|token| token.is("=") || token.is_bracket()));
    let (Some(first), Some(last)) = (path.first(), path.last()) else { return };
    if first.is("cfg_attr") {
        let mut entries = split_commas(cursor.any_group().unwrap_or_default());
        if !entries.next().is_some_and(needs_test) {
            entries.for_each(|entry| add(entry, found));
        }
    } else if first.is("derive") || !is_built_in(first.text()) && !last.is(ATTRIBUTE) {
        found.push(ForeignAttribute { tokens, is_derive: first.is("derive") });
    }
}

/// Whether a predicate is `test`, or an `all` that has it.
fn needs_test(predicate: &[Token]) -> bool {
    let mut cursor = TokenCursor::new(predicate);
    if cursor.eat("all") {
        return split_commas(cursor.any_group().unwrap_or_default()).any(needs_test);
    }
    cursor.eat("test") && cursor.is_empty()
}
