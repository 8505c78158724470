//! Which variables of a function are constants.

use super::borrows::may_borrow;
use super::run_time::may_drop_variables;
use crate::model::{ConstParameter, NameScope, ParameterSet};
use crate::syntax::{
    Delimiter, Fragment, NoExpansion, RustParser, Token, TokenCursor, TokenKind, measure_groups,
};
use foldhash::HashMap;

/// A constant becomes unknown if substituting its variables makes it longer than this many tokens.
const MAX_TOKENS: usize = 512;

/// Once this many tokens of a function have been searched for borrows, every variable counts as
/// borrowed, so that the walk takes linear time.
const MAX_SEARCHED: usize = 1 << 18;

#[derive(Clone)]
pub(super) enum LocalValue {
    RunTime,
    /// An expression that names no variable, in brackets.
    Constant(Vec<Token>),
    /// The const parameter at this index.
    Parameter(usize),
    /// Like `Constant`, but it names these const parameters.
    Generic(Vec<Token>, ParameterSet),
    /// Anything else, such as whatever a pattern binds.
    Unknown,
}

/// The variables in scope. A later variable shadows an earlier one of the same name.
#[derive(Default)]
pub(super) struct Locals {
    all: Vec<(Token, LocalValue)>,
    /// The indexes in `all` of the variables with each name.
    positions: HashMap<String, Vec<usize>>,
    pub(super) parameters: Vec<ConstParameter>,
    /// The number of tokens that have been searched for borrows.
    searched: usize,
}

impl Locals {
    /// The parameters of a function. `signature` follows its name, and `around` is the generics of
    /// its `impl` or trait.
    pub(super) fn of(signature: &[Token], around: &[Token]) -> Self {
        let (mut locals, mut cursor) = (Self::default(), TokenCursor::new(signature));
        for mut list in [around, cursor.angles()].map(TokenCursor::new) {
            while let Some(entry) = list.typed_entry() {
                locals.add_generic(entry);
            }
        }
        let mut parameters =
            TokenCursor::new(cursor.group(Delimiter::Parenthesis).unwrap_or_default());
        while let Some(parameter) = parameters.typed_entry() {
            locals.bind(
                TokenCursor::new(parameter).until(|token| token.is(":")),
                &LocalValue::RunTime,
            );
        }
        locals
    }

    fn add_generic(&mut self, entry: &[Token]) {
        let mut cursor = TokenCursor::new(entry);
        while cursor.eat("#") && cursor.tree().is_some() {}
        let [keyword, name, _, rest @ ..] = cursor.rest else { return };
        if !keyword.is("const") {
            return;
        }
        match RustParser::new(&mut NoExpansion)
            .whole_type(TokenCursor::new(rest).until(|it| it.is("=")))
        {
            Ok(ty) if self.parameters.len() < ParameterSet::CAPACITY => {
                self.push(name, LocalValue::Parameter(self.parameters.len()));
                self.parameters
                    .push(ConstParameter { name: name.ident().unwrap_or_default().into(), ty });
            }
            _ => self.push(name, LocalValue::Unknown),
        }
    }

    /// Looks up a variable. One with another hygiene mark is unknown, since it may not be visible.
    /// Hygiene doesn't hide const parameters.
    pub(super) fn get(&self, name: &Token) -> Option<&LocalValue> {
        let positions = self.positions.get(name.ident()?).filter(|it| !it.is_empty())?;
        let mut same_name =
            positions.iter().rev().take(MAX_TOKENS).map(|&position| &self.all[position]);
        Some(
            same_name
                .find(|(token, it)| {
                    token.mark == name.mark || matches!(it, LocalValue::Parameter(_))
                })
                .map_or(&LocalValue::Unknown, |it| &it.1),
        )
    }

    pub(super) fn count(&self) -> usize {
        self.all.len()
    }

    pub(super) fn push(&mut self, name: &Token, local: LocalValue) {
        self.positions
            .entry(name.ident().unwrap_or_default().to_owned())
            .or_default()
            .push(self.all.len());
        self.all.push((name.clone(), local));
    }

    /// Changes what is known of a variable, which has been assigned to.
    pub(super) fn assign(&mut self, name: &Token, local: LocalValue) {
        let positions = name.ident().and_then(|it| self.positions.get(it)).into_iter().flatten();
        let is_same = |position: &&usize| self.all[**position].0.mark == name.mark;
        if let Some(&position) = positions.rev().take(MAX_TOKENS).find(is_same) {
            self.all[position].1 = local;
        }
    }

    /// Removes every variable after the first `count`.
    pub(super) fn end_since(&mut self, count: usize) {
        for (name, _) in self.all.drain(count..) {
            self.positions.get_mut(name.ident().unwrap_or_default()).and_then(Vec::pop);
        }
    }

    /// Makes every variable after the first `count` unknown.
    pub(super) fn mark_unknown_since(&mut self, count: usize) {
        self.all[count..].iter_mut().for_each(|(_, local)| *local = LocalValue::Unknown);
    }

    /// Makes each constant after the first `count` variables unknown, if `scope` may borrow it.
    pub(super) fn mark_borrowed_since(&mut self, count: usize, scope: &[Token]) {
        for (name, local) in &mut self.all[count..] {
            if matches!(local, LocalValue::Constant(_) | LocalValue::Generic(..)) {
                self.searched += scope.len();
                if self.searched > MAX_SEARCHED
                    || may_borrow(scope, name.ident().unwrap_or_default())
                {
                    *local = LocalValue::Unknown;
                }
            }
        }
    }

    /// Makes a variable unknown if an item of `block` may shadow its name, or a name in its value.
    pub(super) fn enter(&mut self, block: &NameScope) {
        let is_taken =
            |token: &Token| token.ident().is_some_and(|it| block.bindings.contains_key(it));
        let is_changed = |token: &Token| {
            is_taken(token) || token.kind == TokenKind::Ident && !block.globs.is_empty()
        };
        let hidden = self.all.iter().filter(|(name, local)| {
            is_taken(name)
                || matches!(local, LocalValue::Constant(value) | LocalValue::Generic(value, _) if value.iter().any(is_changed))
        });
        let hidden: Vec<_> = hidden.map(|(name, _)| name.clone()).collect();
        hidden.iter().for_each(|name| self.push(name, LocalValue::Unknown));
    }

    /// Binds every name in a pattern that looks like a variable's.
    pub(super) fn bind(&mut self, pattern: &[Token], local: &LocalValue) {
        let is_variable =
            |name: &str| !name.starts_with(char::is_uppercase) && !["mut", "ref"].contains(&name);
        let names = pattern.iter().filter(|token| token.ident().is_some_and(is_variable));
        names.for_each(|name| self.push(name, local.clone()));
    }

    pub(super) fn classify(&self, expression: &[Token]) -> LocalValue {
        self.classify_as(expression, Fragment::Expr, &[])
    }

    /// Classifies the value of a `let`. `annotation` is its `: Type`, or is empty.
    pub(super) fn classify_variable(&self, value: &[Token], annotation: &[Token]) -> LocalValue {
        self.classify_as(value, Fragment::Stmt, annotation)
    }

    fn classify_as(
        &self,
        expression: &[Token],
        group: Fragment,
        annotation: &[Token],
    ) -> LocalValue {
        let (mut is_run_time, mut is_unknown) = (false, false);
        for (index, token) in outside_const_blocks(expression) {
            let is_macro = token.kind == TokenKind::Ident
                && !["if", "matches", "cfg"].iter().any(|word| token.is(word))
                && expression.get(index + 1).is_some_and(|it| it.is("!"))
                && expression.get(index + 2).is_some_and(Token::is_bracket);
            let is_item =
                token.is("const") && expression.get(index + 2).is_some_and(|it| it.is(":"));
            // A block may bind names of its own, and a macro may drop its arguments.
            if is_macro || is_item || token.is("let") {
                return LocalValue::Unknown;
            }
            match self.used_at(expression, index) {
                Some(LocalValue::RunTime) => is_run_time = true,
                Some(LocalValue::Unknown) => is_unknown = true,
                _ => {}
            }
        }
        if is_run_time && !may_drop_variables(expression, &|part| self.has_run_time(part)) {
            return LocalValue::RunTime;
        }
        if is_run_time || is_unknown {
            return LocalValue::Unknown;
        }
        match (self.substituted(expression, group, annotation), self.parameters_in(expression)) {
            (Some(value), ParameterSet::NONE) => LocalValue::Constant(value),
            (Some(value), used) => LocalValue::Generic(value, used),
            (None, _) => LocalValue::Unknown,
        }
    }

    fn used<'a>(&'a self, tokens: &'a [Token]) -> impl Iterator<Item = &'a LocalValue> {
        (0..tokens.len()).filter_map(|index| self.used_at(tokens, index))
    }

    pub(super) fn has_run_time(&self, tokens: &[Token]) -> bool {
        self.used(tokens).any(|it| matches!(it, LocalValue::RunTime))
    }

    /// The const parameters that `tokens` name, directly or through a variable.
    pub(super) fn parameters_in(&self, tokens: &[Token]) -> ParameterSet {
        if self.parameters.is_empty() {
            return ParameterSet::NONE;
        }
        self.used(tokens).fold(ParameterSet::NONE, |set, local| match local {
            LocalValue::Parameter(index) => set | ParameterSet::from_iter([*index]),
            LocalValue::Generic(_, used) => set | *used,
            _ => set,
        })
    }

    /// Like `parameters_in`, but an unknown variable may have been made from any parameter.
    pub(super) fn parameters_behind(&self, tokens: &[Token]) -> ParameterSet {
        if self.used(tokens).any(|it| matches!(it, LocalValue::Unknown)) {
            return (0..self.parameters.len()).collect();
        }
        self.parameters_in(tokens)
    }

    /// Whether every name in an expression is bound to a constant, or is in upper case.
    pub(super) fn are_constants(&self, expression: &[Token]) -> bool {
        let is_constant = |name: &Token| match self.get(name) {
            Some(local) => matches!(local, LocalValue::Constant(_)),
            None => !name.text().contains(char::is_lowercase),
        };
        expression.iter().filter(|token| token.kind == TokenKind::Ident).all(is_constant)
    }

    /// The variable that a token is, unless it is a field, a method or part of a path.
    fn used_at(&self, tokens: &[Token], index: usize) -> Option<&LocalValue> {
        let local = self.get(&tokens[index])?;
        let is_member = index > 0 && (tokens[index - 1].is(".") || tokens[index - 1].is("::"));
        let is_label = tokens.get(index + 1).is_some_and(|next| next.is("::") || next.is(":"));
        (!is_member && !is_label).then_some(local)
    }

    /// The expression with each constant variable replaced by its value, as one invisible group.
    fn substituted(
        &self,
        expression: &[Token],
        group: Fragment,
        annotation: &[Token],
    ) -> Option<Vec<Token>> {
        let span = &expression.first()?.span;
        let bracket = |kind| Token::new(span.clone(), kind);
        let invisible = Delimiter::Invisible(group);
        let mut tokens = vec![bracket(TokenKind::Open(invisible))];
        for (index, token) in expression.iter().enumerate() {
            match self.used_at(expression, index) {
                Some(LocalValue::Constant(value) | LocalValue::Generic(value, _)) => {
                    tokens.extend_from_slice(value)
                }
                _ => tokens.push(token.clone()),
            }
            if tokens.len() + annotation.len() > MAX_TOKENS {
                return None;
            }
        }
        tokens.extend_from_slice(annotation);
        tokens.push(bracket(TokenKind::Close(invisible)));
        measure_groups(&mut tokens);
        Some(tokens)
    }
}

/// The tokens with their indexes, without the insides of `const` blocks, which can use no variable.
fn outside_const_blocks(tokens: &[Token]) -> impl Iterator<Item = (usize, &Token)> {
    let mut resume = 0;
    tokens.iter().enumerate().filter(move |&(index, token)| {
        if index >= resume && index > 0 && token.is_body() && tokens[index - 1].is("const") {
            resume = index + token.extent as usize;
        }
        index >= resume
    })
}
