//! `cfg_if!` and `cfg_select!`, which are understood without their definitions.

use super::macro_paths::macro_name;
use super::reader::CrateReader;
use crate::CfgCondition;
use crate::condition::{Choices, first_match};
use crate::limits::Limit;
use crate::syntax::{Delimiter, Token, TokenCursor, predicate, ungroup};

impl CrateReader<'_> {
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
        let mut cursor = TokenCursor::new(arguments);
        let mut arms = Vec::new();
        while !cursor.is_empty() {
            let Some((test, body)) = arm(&mut cursor) else { return Ok(None) };
            arms.push((
                test.map_or(CfgCondition::TRUE, |test| predicate(test, self.features())),
                body,
            ));
            self.budget.spend(arms.len() * 8)?;
        }
        Ok(Some(first_match(arms)))
    }
}

/// A predicate, unless the arm is the fallback, and a body.
type CfgArm<'t> = (Option<&'t [Token]>, &'t [Token]);

fn cfg_if_arm<'t>(cursor: &mut TokenCursor<'t>) -> Option<CfgArm<'t>> {
    cursor.eat("else");
    let mut test = None;
    if cursor.eat("if") && cursor.eat("#") {
        let mut attribute = TokenCursor::new(ungroup(cursor.group(Delimiter::Bracket)?));
        if !attribute.eat("cfg") {
            return None;
        }
        test = Some(attribute.any_group()?);
    }
    Some((test, cursor.body()?))
}

fn cfg_select_arm<'t>(cursor: &mut TokenCursor<'t>) -> Option<CfgArm<'t>> {
    let test = cursor.until(|token| token.is("=>"));
    if !cursor.eat("=>") {
        return None;
    }
    let body = cursor.body().unwrap_or_else(|| cursor.until(|token| token.is(",")));
    cursor.eat(",");
    let is_fallback = matches!(test, [only] if only.is("_"));
    Some((if is_fallback { None } else { Some(test) }, body))
}
