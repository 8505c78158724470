//! What a macro call expands to, in any position.

use super::Reader;
use super::context::{Container, Context};
use crate::condition::{Choices, first_match};
use crate::limits::Limit;
use crate::macros::{Failure, Macro};
use crate::resolve::{Reach, find_macro};
use crate::syntax::{
    Cursor, Delimiter, Expander, NoExpansion, Parser, Token, predicate, render, ungroup,
};
use crate::{Cfg, Condition, Unresolved};
use std::sync::Arc;

pub(super) type Expansions = Choices<Result<Vec<Token>, Unresolved>>;

/// The last segment of a macro's path.
pub(super) fn macro_name(path: &[Token]) -> &str {
    ungroup(path).last().and_then(Token::ident).unwrap_or_default()
}

impl Reader<'_> {
    /// The definitions that `path` may mean. With no `reach`, only textual scope is searched.
    pub(super) fn definitions(
        &self,
        path: &[Token],
        reach: Option<Reach>,
        context: &Context,
    ) -> Choices<Arc<Macro>> {
        let unit = &self.found.unit;
        let mut definitions = match ungroup(path) {
            [_] => self.macros.visible(macro_name(path), context, unit),
            _ => Vec::new(),
        };
        if let Some(reach) = reach
            && !definitions.iter().any(|(condition, _)| condition.is_true())
            && let Ok(path) = Parser::new(&mut NoExpansion).whole(path, Parser::path)
        {
            definitions.extend(find_macro(unit, context.scope, &path, reach));
        }
        definitions
    }

    pub(super) fn expand(
        &mut self,
        definitions: Choices<Arc<Macro>>,
        path: &[Token],
        arguments: &[Token],
        context: &Context,
    ) -> Result<Expansions, Limit> {
        self.budget.spend(definitions.len().pow(2))?;
        let mut expansions = Vec::new();
        for (condition, definition) in first_match(definitions).0 {
            if !condition.is_true() && !context.condition.and(&condition).may_hold(&Cfg::new()) {
                continue;
            }
            let expansion = match definition.expand(arguments, &mut self.budget) {
                Ok(tokens) => Ok(tokens),
                Err(Failure::Invalid(reason)) => {
                    Err(Unresolved::unsupported(render(path) + "!", reason))
                }
                Err(Failure::Limit(limit)) => return Err(limit),
            };
            expansions.push((condition, expansion));
        }
        Ok(expansions)
    }

    /// Expands a call that stands for a type or a value.
    pub(super) fn expand_inline(
        &mut self,
        path: &[Token],
        arguments: &[Token],
        reach: Reach,
        context: &Context,
    ) -> Result<Expansions, Limit> {
        if let Some(arms) = self.cfg_arms(path, arguments)? {
            return Ok(arms
                .into_iter()
                .map(|(condition, arm)| (condition, Ok(arm.to_vec())))
                .collect());
        }
        let definitions = self.definitions(path, Some(reach), context);
        if definitions.is_empty() {
            let unknown =
                Unresolved::unknown(render(path) + "!", "is a procedural macro, or was not found");
            return Ok(vec![(Condition::TRUE, Err(unknown))]);
        }
        self.expand(definitions, path, arguments, context)
    }

    /// The arms of `cfg_if!` or `cfg_select!`, with conditions that exclude one another.
    pub(super) fn cfg_arms<'t>(
        &mut self,
        path: &[Token],
        arguments: &'t [Token],
    ) -> Result<Option<Choices<&'t [Token]>>, Limit> {
        let arm = match macro_name(path) {
            "cfg_if" => cfg_if_arm,
            "cfg_select" | "cfg_match" => cfg_select_arm,
            _ => return Ok(None),
        };
        let mut cursor = Cursor::new(arguments);
        let mut arms = Vec::new();
        while !cursor.is_empty() {
            let Some((test, body)) = arm(&mut cursor) else { return Ok(None) };
            arms.push((
                test.map_or(Condition::TRUE, |test| predicate(test, self.features())),
                body,
            ));
            self.budget.spend(arms.len() * 8)?;
        }
        Ok(Some(first_match(arms).0))
    }
}

/// A predicate, unless the arm is the fallback, and a body.
type Arm<'t> = (Option<&'t [Token]>, &'t [Token]);

fn cfg_if_arm<'t>(cursor: &mut Cursor<'t>) -> Option<Arm<'t>> {
    cursor.eat("else");
    let mut test = None;
    if cursor.eat("if") && cursor.eat("#") {
        let mut attribute = Cursor::new(ungroup(cursor.group(Delimiter::Bracket)?));
        test = Some(attribute.eat("cfg").then(|| attribute.any_group())??);
    }
    Some((test, cursor.body()?))
}

fn cfg_select_arm<'t>(cursor: &mut Cursor<'t>) -> Option<Arm<'t>> {
    let test = cursor.until(|token| token.is("=>"));
    cursor.eat("=>").then_some(())?;
    let body = cursor.body().unwrap_or_else(|| cursor.until(|token| token.is(",")));
    cursor.eat(",");
    Some((Some(test).filter(|test| !matches!(test, [only] if only.is("_"))), body))
}

/// Lets the parser expand the macros in types and constants.
pub(super) struct InContext<'r, 'a> {
    pub(super) reader: &'r mut Reader<'a>,
    pub(super) context: &'r Context,
}

impl Expander for InContext<'_, '_> {
    fn expand(&mut self, path: &[Token], arguments: &[Token]) -> Result<Expansions, Limit> {
        // Only in a declaration is the type sure to be needed.
        let is_needed = matches!(self.context.container, Container::Extern(_))
            || self.context.intrinsic.is_some();
        self.reader.expand_inline(
            path,
            arguments,
            if is_needed { Reach::Everywhere } else { Reach::Local },
            self.context,
        )
    }
}
