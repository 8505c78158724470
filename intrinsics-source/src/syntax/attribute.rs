//! Attributes, with `cfg_attr` unfolded.

use super::literal::integer_value;
use super::{
    Delimiter, ReprHint, Scalable, Token, TokenCursor, TokenKind, render, split_commas,
    string_value, ungroup,
};
use crate::cfg::Atom;
use crate::condition::Choices;
use crate::condition::DependencyFeature;
use crate::{CfgCondition, Inlining, WrittenLevel};
use intrinsics_core::RustType;
use intrinsics_core::attribute::AttributeOptions;

/// The name of our attribute, unless `use .. as` gives it another.
pub(crate) const ATTRIBUTE: &str = "llvm_intrinsic";

/// The attributes that the reader uses. Others are dropped before their `cfg_attr` is parsed.
const RELEVANT: [&str; 11] = [
    "inline",
    "instruction_set",
    "target_feature",
    "cfg",
    "link_name",
    "path",
    "repr",
    "macro_use",
    "macro_export",
    ATTRIBUTE,
    "rustc_scalable_vector",
];

const LINT_TOOL: &str = "intrinsics";

pub(crate) struct RustAttribute<'a> {
    /// The condition of the enclosing `cfg_attr`s.
    pub(crate) condition: CfgCondition,
    pub(crate) path: &'a [Token],
    /// The last segment of its path, or `ATTRIBUTE` if the path is known to lead there.
    name: &'a str,
    /// What is in its brackets or after its `=`.
    pub(crate) input: &'a [Token],
    is_possible_alias: bool,
}

/// Tells from an attribute's path and input whether it may be `#[llvm_intrinsic]` under another name.
pub(crate) type AliasTest<'a> = &'a dyn Fn(&[Token], &[Token]) -> bool;

impl<'a> RustAttribute<'a> {
    /// Makes it an `#[llvm_intrinsic]` in the configurations in which `condition` holds.
    pub(crate) fn make_ours(&mut self, condition: &CfgCondition) {
        (self.name, self.is_possible_alias) = (ATTRIBUTE, false);
        self.condition = self.condition.and(condition);
    }

    /// The value of its option `ir`.
    pub(crate) fn ir(&self) -> Option<&'a [Token]> {
        split_commas(self.input).find_map(|option| {
            let mut cursor = TokenCursor::new(ungroup(option));
            (cursor.eat("ir") && cursor.eat("=")).then_some(cursor.rest)
        })
    }

    /// Reads it as `#[llvm_intrinsic]`. A wrong option is passed over, since the macro reports it.
    pub(crate) fn add_options(&self, options: &mut AttributeOptions) {
        for option in split_commas(self.input) {
            let mut cursor = TokenCursor::new(ungroup(option));
            if cursor.eat("allow") {
                let lints = split_commas(cursor.any_group().unwrap_or_default());
                for name in lints.filter_map(|lint| ungroup(lint).last()) {
                    _ = options.add_allowed(name.text());
                }
            } else if cursor.eat("range") {
                for entry in split_commas(cursor.any_group().unwrap_or_default()) {
                    if let [name, _, values @ ..] = entry {
                        _ = options.add_range(name.text(), &render(values));
                    }
                }
            } else if cursor.eat("cpu") && cursor.eat("=") {
                options.cpu = string_value(cursor.rest);
            } else if cursor.eat("function") && cursor.eat("=") {
                options.function = string_value(cursor.rest);
            } else if cursor.eat("detect") {
                options.detects |= cursor.rest.is_empty();
            } else if cursor.eat("features") && cursor.eat("=") {
                _ = options.add_features(&string_value(cursor.rest).unwrap_or_default());
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct RustAttributes<'a> {
    list: Vec<RustAttribute<'a>>,
    features: Option<&'a [DependencyFeature]>,
    /// The number of tokens in the attributes that are kept.
    pub(crate) size: usize,
}

impl<'a> RustAttributes<'a> {
    /// Consumes attributes of the form `#![..]`. `features` are the enabled ones, if they are known.
    pub(crate) fn inner(
        cursor: &mut TokenCursor<'a>,
        features: Option<&'a [DependencyFeature]>,
    ) -> Self {
        Self::read(cursor, true, features, None)
    }

    /// Consumes attributes of the form `#[..]`. `features` are the enabled ones, if they are known.
    pub(crate) fn outer(
        cursor: &mut TokenCursor<'a>,
        features: Option<&'a [DependencyFeature]>,
    ) -> Self {
        Self::read(cursor, false, features, None)
    }

    /// Consumes outer attributes of the checked crate, and also keeps those that pass `test`.
    pub(crate) fn parse_with_aliases(cursor: &mut TokenCursor<'a>, test: AliasTest<'_>) -> Self {
        Self::read(cursor, false, None, Some(test))
    }

    fn read(
        cursor: &mut TokenCursor<'a>,
        inner: bool,
        features: Option<&'a [DependencyFeature]>,
        test: Option<AliasTest<'_>>,
    ) -> Self {
        let mut attributes = Self { list: Vec::new(), features, size: 0 };
        loop {
            if cursor.eat_kind(TokenKind::DocComment { inner }).is_some() {
                continue;
            }
            let mut ahead = *cursor;
            if !(ahead.eat("#") && ahead.eat("!") == inner) {
                return attributes;
            }
            let Some(meta) = ahead.group(Delimiter::Bracket) else { return attributes };
            *cursor = ahead;
            let before = attributes.list.len();
            attributes.add(meta, &CfgCondition::TRUE, test);
            if attributes.list.len() > before {
                attributes.size += meta.len();
            }
        }
    }

    /// Keeps the attribute whose brackets hold `meta`, or those in a `cfg_attr`, if the reader uses them.
    fn add(&mut self, meta: &'a [Token], condition: &CfgCondition, test: Option<AliasTest<'_>>) {
        let mut cursor = TokenCursor::new(ungroup(meta));
        let path = cursor.until(|token| token.is("=") || token.is_bracket());
        let Some(name) = ungroup(path).last() else { return };
        let has_value = cursor.eat("=");
        let input = if has_value { cursor.rest } else { cursor.any_group().unwrap_or_default() };
        let is_relevant = |token: &Token| RELEVANT.iter().any(|name| token.is(name));
        let names_lint = |token: &Token| token.is(LINT_TOOL);
        if name.is("unsafe") {
            self.add(input, condition, test);
        } else if name.is("cfg_attr") {
            if test.is_some() || input.iter().any(|token| is_relevant(token) || names_lint(token)) {
                let mut entries = split_commas(input);
                let condition =
                    condition.and(&predicate(entries.next().unwrap_or_default(), self.features));
                entries.for_each(|meta| self.add(meta, &condition, test));
            }
        } else {
            let is_possible_alias =
                !has_value && !name.is(ATTRIBUTE) && test.is_some_and(|it| it(path, input));
            let is_used = is_relevant(name) || name.is("test") || input.iter().any(names_lint);
            if is_used || is_possible_alias {
                let (condition, name) = (condition.clone(), name.text());
                self.list.push(RustAttribute { condition, path, name, input, is_possible_alias });
            }
        }
    }

    /// The attributes that passed the test of `parse_with_aliases`, and are not known to be ours.
    pub(crate) fn possible_aliases(&mut self) -> impl Iterator<Item = &mut RustAttribute<'a>> {
        self.list.iter_mut().filter(|attribute| attribute.is_possible_alias)
    }

    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = &RustAttribute<'a>> {
        self.list.iter().filter(move |attribute| attribute.name == name)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.named(name).next().is_some()
    }

    /// The condition under which the item has an attribute of this name.
    pub(crate) fn when_has(&self, name: &str) -> CfgCondition {
        CfgCondition::any(self.named(name).map(|attribute| attribute.condition.clone()))
    }

    /// The condition under which the attributed item is compiled.
    pub(crate) fn condition(&self) -> CfgCondition {
        CfgCondition::all(self.named("cfg").map(|cfg| {
            let required =
                predicate(split_commas(cfg.input).next().unwrap_or_default(), self.features);
            CfgCondition::any([cfg.condition.not(), required])
        }))
    }

    /// The strongest `#[inline]`, under any condition.
    pub(crate) fn inlining(&self) -> Inlining {
        let each = self.named("inline").map(|attribute| match attribute.input {
            [] => Inlining::Hint,
            [word] if word.is("always") => Inlining::Always,
            _ => Inlining::Unasked,
        });
        each.max().unwrap_or(Inlining::Unasked)
    }

    /// Each feature of `#[target_feature]`, with the condition of its `cfg_attr`.
    pub(crate) fn target_features(&self) -> Choices<String> {
        let mut features = Vec::new();
        for attribute in self.named("target_feature") {
            let lists =
                split_commas(attribute.input).filter_map(|entry| string_value(entry.get(2..)?));
            for list in lists {
                let names = list.split_terminator(',').map(|name| name.trim().to_owned());
                features.extend(names.map(|name| (attribute.condition.clone(), name)));
            }
        }
        features
    }

    /// The levels of `intrinsics::NAME` lints. A `cfg_attr` condition is ignored, because rustc
    /// accepts these lints only under a false one.
    pub(crate) fn lint_levels(&self) -> Vec<(String, WrittenLevel)> {
        let mut levels = Vec::new();
        for attribute in &self.list {
            let level = match attribute.name {
                "allow" => WrittenLevel::Allow,
                "expect" => WrittenLevel::Expect,
                "warn" => WrittenLevel::Warn,
                "deny" => WrittenLevel::Deny,
                "forbid" => WrittenLevel::Forbid,
                _ => continue,
            };
            for lint in split_commas(attribute.input) {
                if let [tool, _, name] = ungroup(lint)
                    && tool.is(LINT_TOOL)
                {
                    levels.push((name.text().to_owned(), level));
                }
            }
        }
        levels
    }

    /// The options of `#[llvm_intrinsic]` on top of the `inherited` ones of its block. `None` if the
    /// item has no such attribute.
    pub(crate) fn intrinsic(
        &self,
        inherited: Option<&AttributeOptions>,
    ) -> Option<AttributeOptions> {
        if !self.has(ATTRIBUTE) {
            return None;
        }
        let mut options = inherited.cloned().unwrap_or_default();
        self.named(ATTRIBUTE).for_each(|attribute| attribute.add_options(&mut options));
        Some(options)
    }

    pub(crate) fn repr(&self) -> Choices<ReprHint> {
        let mut hints = Vec::new();
        for repr in self.named("repr") {
            hints.extend(
                split_commas(repr.input).map(|hint| (repr.condition.clone(), repr_hint(hint))),
            );
        }
        for scalable in self.named("rustc_scalable_vector") {
            let hint = match count(scalable.input) {
                Some(lanes) => ReprHint::Scalable(Scalable::Vector(lanes)),
                None if scalable.input.is_empty() => ReprHint::Scalable(Scalable::Tuple),
                None => ReprHint::Unknown(render(scalable.input)),
            };
            hints.push((scalable.condition.clone(), hint));
        }
        hints
    }
}

/// The value of `tokens` if they are one integer that is not negative.
fn count(tokens: &[Token]) -> Option<u64> {
    let [token] = ungroup(tokens) else { return None };
    integer_value(token)?.try_into().ok()
}

fn repr_hint(tokens: &[Token]) -> ReprHint {
    let mut cursor = TokenCursor::new(ungroup(tokens));
    let hint = match (cursor.ident().unwrap_or_default(), cursor.any_group()) {
        ("Rust", None) => Some(ReprHint::Rust),
        ("C", None) => Some(ReprHint::C),
        ("transparent", None) => Some(ReprHint::Transparent),
        ("simd", None) => Some(ReprHint::Simd),
        ("packed", None) => Some(ReprHint::Packed(1)),
        ("packed", Some(bytes)) => count(bytes).map(ReprHint::Packed),
        ("align", Some(bytes)) => count(bytes).map(ReprHint::Align),
        (name, _) => match RustType::primitive(name) {
            Some(RustType::Int(int)) => Some(ReprHint::Int(int)),
            _ => None,
        },
    };
    hint.unwrap_or_else(|| ReprHint::Unknown(render(tokens)))
}

/// Parses a `cfg` predicate. One that isn't understood becomes an option of its own, which may
/// hold.
///
/// `features` are given for a dependency, whose features aren't those of the crate being checked.
pub(crate) fn predicate(tokens: &[Token], features: Option<&[DependencyFeature]>) -> CfgCondition {
    let mut cursor = TokenCursor::new(ungroup(tokens));
    let key = cursor.ident().unwrap_or_default();
    let value = if cursor.eat("=") { string_value(cursor.rest) } else { None };
    let operands = cursor
        .group(Delimiter::Parenthesis)
        .map(|list| split_commas(list).map(|operand| predicate(operand, features)));
    match (key, value, operands, features) {
        ("all", _, Some(operands), _) => CfgCondition::all(operands),
        ("any", _, Some(operands), _) => CfgCondition::any(operands),
        ("not", _, Some(operands), _) => CfgCondition::all(operands).not(),
        ("true", ..) => CfgCondition::TRUE,
        ("false", ..) => CfgCondition::FALSE,
        // A dependency is never built for its tests or its documentation.
        ("test" | "doc" | "doctest", None, None, Some(_)) => CfgCondition::FALSE,
        ("feature", Some(name), _, Some(enabled)) => {
            let causes = enabled.iter().filter(|(feature, _)| *feature == name);
            CfgCondition::any(causes.map(|(_, condition)| condition.clone()))
        }
        (_, Some(value), ..) => CfgCondition::atom(Atom::new(key, Some(&value))),
        _ => CfgCondition::atom(Atom::new(&render(tokens), None)),
    }
}
