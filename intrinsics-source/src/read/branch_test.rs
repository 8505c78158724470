//! What is known of a test at compile time. rustc emits no code for a dead branch.

use super::locals::Locals;
use super::macro_paths::{is_std, macro_name};
use crate::CfgCondition;
use crate::syntax::{Delimiter, Token, TokenCursor, TokenKind, predicate, ungroup};

pub(super) struct BranchTest {
    pub(super) when_true: CfgCondition,
    pub(super) when_false: CfgCondition,
    /// Whether a constant that isn't evaluated may decide it.
    pub(super) has_constant: bool,
}

impl BranchTest {
    pub(super) const RUN_TIME: Self =
        Self { when_true: CfgCondition::TRUE, when_false: CfgCondition::TRUE, has_constant: false };

    pub(super) fn of(tokens: &[Token], locals: &Locals) -> Self {
        let both = |tokens| Self::all(operands(tokens, "&").map(|it| Self::operand(it, locals)));
        Self::all(operands(ungroup(tokens), "|").map(|it| both(it).not())).not()
    }

    fn operand(tokens: &[Token], locals: &Locals) -> Self {
        let mut cursor = TokenCursor::new(tokens);
        if cursor.eat("!") {
            return Self::operand(cursor.rest, locals).not();
        }
        if let Some((path, arguments)) = cursor.macro_call()
            && cursor.is_empty()
            && macro_name(path) == "cfg"
            && is_std(path)
        {
            let when_true = predicate(TokenCursor::new(arguments).until(|it| it.is(",")), None);
            return Self { when_false: when_true.not(), when_true, has_constant: false };
        }
        let mut cursor = TokenCursor::new(ungroup(tokens));
        match cursor.group(Delimiter::Parenthesis) {
            Some(inside) if cursor.is_empty() => Self::of(inside, locals),
            _ if ungroup(tokens).len() < tokens.len() => Self::of(tokens, locals),
            _ => Self { has_constant: is_constant(tokens, locals), ..Self::RUN_TIME },
        }
    }

    fn all(operands: impl Iterator<Item = Self>) -> Self {
        let operands = Vec::from_iter(operands);
        Self {
            when_true: CfgCondition::all(operands.iter().map(|it| it.when_true.clone())),
            when_false: CfgCondition::any(operands.iter().map(|it| it.when_false.clone())),
            has_constant: operands.iter().any(|it| it.has_constant),
        }
    }

    fn not(self) -> Self {
        Self { when_true: self.when_false, when_false: self.when_true, ..self }
    }

    pub(super) fn has_cfg(&self) -> bool {
        !self.when_true.is_true() || !self.when_false.is_true()
    }
}

/// Splits at `&&` or `||`, whose half is `sign`.
fn operands<'t>(tokens: &'t [Token], sign: &str) -> impl Iterator<Item = &'t [Token]> {
    let mut cursor = Some(TokenCursor::new(tokens));
    std::iter::from_fn(move || {
        let start = cursor?;
        let mut end = start;
        while !(end.at(sign) && end.skipped().at(sign)) && end.tree().is_some() {}
        cursor = (!end.is_empty()).then(|| end.skipped().skipped());
        Some(end.since(start))
    })
}

/// Whether an operand may be a constant. Those with const parameters are left to `Constraints`.
fn is_constant(tokens: &[Token], locals: &Locals) -> bool {
    let is_path =
        || tokens.iter().all(|it| it.kind != TokenKind::Punct && !it.is_bracket() || it.is("::"));
    let has_cfg = || tokens.windows(2).any(|it| it[0].is("cfg") && it[1].is("!"));
    let [first, ..] = tokens else { return false };
    locals.parameters_in(tokens).is_empty()
        && (["const", "true", "false"].iter().any(|word| first.is(word))
            || locals.are_constants(if is_path() { &tokens[tokens.len() - 1..] } else { tokens })
            || has_cfg() && !locals.has_run_time(tokens))
}
