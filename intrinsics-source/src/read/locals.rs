//! Which variables of a function are constants.

use crate::model::Scope;
use crate::syntax::{Cursor, Delimiter, Kind, Token, measure_groups};
use foldhash::HashMap;

/// These functions may give a constant even for a run-time variable.
const SIZE_FUNCTIONS: [&str; 3] = ["len", "size_of_val", "align_of_val"];

/// A constant becomes unknown if substituting its variables makes it longer than this many tokens.
const MAX_TOKENS: usize = 512;

#[derive(Clone)]
pub(super) enum Local {
    RunTime,
    /// An expression that names no variable, in brackets.
    Constant(Vec<Token>),
    /// A const parameter, or whatever a pattern binds.
    Unknown,
}

/// The variables in scope. A later variable shadows an earlier one of the same name.
#[derive(Default)]
pub(super) struct Locals {
    all: Vec<(Token, Local)>,
    /// The indexes in `all` of the variables with each name.
    positions: HashMap<String, Vec<usize>>,
}

impl Locals {
    /// The parameters of a function. `signature` follows its name, and `around` is the generics of
    /// its `impl` or trait.
    pub(super) fn of(signature: &[Token], around: &[Token]) -> Self {
        let (mut locals, mut cursor) = (Self::default(), Cursor::new(signature));
        for pair in
            around.windows(2).chain(cursor.angles().windows(2)).filter(|pair| pair[0].is("const"))
        {
            locals.push(&pair[1], Local::Unknown);
        }
        let mut parameters = Cursor::new(cursor.group(Delimiter::Parenthesis).unwrap_or_default());
        while let Some(parameter) = parameters.typed_entry() {
            locals.bind(Cursor::new(parameter).until(|token| token.is(":")), &Local::RunTime);
        }
        locals
    }

    /// Looks up a variable. One with another hygiene mark is unknown, since it may not be visible.
    pub(super) fn get(&self, name: &Token) -> Option<&Local> {
        let positions = self.positions.get(name.ident()?).filter(|it| !it.is_empty())?;
        let mut same_name =
            positions.iter().rev().take(MAX_TOKENS).map(|&position| &self.all[position]);
        Some(
            same_name
                .find(|(token, _)| token.mark == name.mark)
                .map_or(&Local::Unknown, |it| &it.1),
        )
    }

    pub(super) fn count(&self) -> usize {
        self.all.len()
    }

    pub(super) fn push(&mut self, name: &Token, local: Local) {
        self.positions
            .entry(name.ident().unwrap_or_default().to_owned())
            .or_default()
            .push(self.all.len());
        self.all.push((name.clone(), local));
    }

    /// Removes every variable after the first `count`.
    pub(super) fn end_since(&mut self, count: usize) {
        for (name, _) in self.all.drain(count..) {
            self.positions.get_mut(name.ident().unwrap_or_default()).and_then(Vec::pop);
        }
    }

    /// Makes every variable after the first `count` unknown.
    pub(super) fn mark_unknown_since(&mut self, count: usize) {
        self.all[count..].iter_mut().for_each(|(_, local)| *local = Local::Unknown);
    }

    /// Makes a variable unknown if an item of `block` may shadow its name, or a name in its value.
    pub(super) fn enter(&mut self, block: &Scope) {
        let is_taken =
            |token: &Token| token.ident().is_some_and(|it| block.bindings.contains_key(it));
        let is_changed =
            |token: &Token| is_taken(token) || token.kind == Kind::Ident && !block.globs.is_empty();
        let hidden = self.all.iter().filter(|(name, local)| {
            is_taken(name)
                || matches!(local, Local::Constant(value) if value.iter().any(is_changed))
        });
        let hidden: Vec<_> = hidden.map(|(name, _)| name.clone()).collect();
        hidden.iter().for_each(|name| self.push(name, Local::Unknown));
    }

    /// Binds every name in a pattern that looks like a variable's.
    pub(super) fn bind(&mut self, pattern: &[Token], local: &Local) {
        let is_variable =
            |name: &str| !name.starts_with(char::is_uppercase) && !["mut", "ref"].contains(&name);
        let names = pattern.iter().filter(|token| token.ident().is_some_and(is_variable));
        names.for_each(|name| self.push(name, local.clone()));
    }

    pub(super) fn classify(&self, expression: &[Token]) -> Local {
        let (mut is_run_time, mut is_unknown) = (false, false);
        for (index, token) in expression.iter().enumerate() {
            let next = expression.get(index + 1);
            let is_macro = token.kind == Kind::Ident
                && next.is_some_and(|it| it.is("!"))
                && expression.get(index + 2).is_some_and(Token::is_bracket);
            let is_size_call = SIZE_FUNCTIONS.iter().any(|word| token.is(word))
                && next.is_some_and(|it| it.is_bracket() || it.is("::"));
            let is_item =
                token.is("const") && expression.get(index + 2).is_some_and(|it| it.is(":"));
            // A block may bind names of its own, and a macro may drop its arguments.
            if is_macro || is_size_call || is_item || token.is("let") {
                return Local::Unknown;
            }
            match self.used_at(expression, index) {
                Some(Local::RunTime) => is_run_time = true,
                Some(Local::Unknown) => is_unknown = true,
                _ => {}
            }
        }
        match (is_run_time, is_unknown) {
            (true, _) => Local::RunTime,
            (_, true) => Local::Unknown,
            _ => self.substituted(expression).map_or(Local::Unknown, Local::Constant),
        }
    }

    /// Whether every name in an expression is bound to a constant, or is in upper case.
    pub(super) fn are_constants(&self, expression: &[Token]) -> bool {
        let is_constant = |name: &Token| match self.get(name) {
            Some(local) => matches!(local, Local::Constant(_)),
            None => !name.text().contains(char::is_lowercase),
        };
        expression.iter().filter(|token| token.kind == Kind::Ident).all(is_constant)
    }

    /// The variable that a token is, unless it is a field, a method or part of a path.
    fn used_at(&self, tokens: &[Token], index: usize) -> Option<&Local> {
        let local = self.get(&tokens[index])?;
        let is_member = index > 0 && (tokens[index - 1].is(".") || tokens[index - 1].is("::"));
        let is_label = tokens.get(index + 1).is_some_and(|next| next.is("::") || next.is(":"));
        (!is_member && !is_label).then_some(local)
    }

    /// The expression with each constant variable replaced by its value, as one invisible group.
    fn substituted(&self, expression: &[Token]) -> Option<Vec<Token>> {
        let span = &expression.first()?.span;
        let bracket = |kind| Token::new(span.clone(), kind);
        let invisible = Delimiter::Invisible(crate::syntax::Fragment::Expr);
        let mut tokens = vec![bracket(Kind::Open(invisible))];
        for (index, token) in expression.iter().enumerate() {
            match self.used_at(expression, index) {
                Some(Local::Constant(value)) => tokens.extend_from_slice(value),
                _ => tokens.push(token.clone()),
            }
            if tokens.len() > MAX_TOKENS {
                return None;
            }
        }
        tokens.push(bracket(Kind::Close(invisible)));
        measure_groups(&mut tokens);
        Some(tokens)
    }
}
