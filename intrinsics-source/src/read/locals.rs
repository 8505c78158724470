//! Which variables of a function are constants.

use crate::syntax::{Cursor, Delimiter, Kind, Token};

/// Functions of a variable that may be constants all the same.
const ABOUT_A_TYPE: [&str; 3] = ["len", "size_of_val", "align_of_val"];

/// Beyond this many tokens, a constant is not followed through the variables that it is made of.
const LONGEST: usize = 512;

#[derive(Clone)]
pub(super) enum Local {
    RunTime,
    /// An expression that names no variable, in brackets.
    Constant(Vec<Token>),
    /// A const parameter, or whatever a pattern binds.
    Unknown,
}

/// The variables in scope. The last of a name counts.
#[derive(Default)]
pub(super) struct Locals(pub(super) Vec<(Token, Local)>);

impl Locals {
    /// The parameters of a function, from what follows its name.
    pub(super) fn of(signature: &[Token]) -> Self {
        let (mut locals, mut cursor) = (Self::default(), Cursor::new(signature));
        for pair in cursor.angles().windows(2).filter(|pair| pair[0].is("const")) {
            locals.0.push((pair[1].clone(), Local::Unknown));
        }
        let mut parameters = Cursor::new(cursor.group(Delimiter::Parenthesis).unwrap_or_default());
        while let Some(parameter) = parameters.typed_entry() {
            locals.bind(Cursor::new(parameter).until(|token| token.is(":")), &Local::RunTime);
        }
        locals
    }

    pub(super) fn get(&self, name: &str) -> Option<&Local> {
        self.0.iter().rfind(|(token, _)| token.ident() == Some(name)).map(|(_, local)| local)
    }

    /// Binds every name in a pattern that looks like a variable's.
    pub(super) fn bind(&mut self, pattern: &[Token], local: &Local) {
        let is_variable =
            |name: &str| !name.starts_with(char::is_uppercase) && !["mut", "ref"].contains(&name);
        let names = pattern.iter().filter(|token| token.ident().is_some_and(is_variable));
        self.0.extend(names.map(|name| (name.clone(), local.clone())));
    }

    pub(super) fn classify(&self, expression: &[Token]) -> Local {
        let (mut is_run_time, mut is_unknown) = (false, false);
        for (index, token) in expression.iter().enumerate() {
            let next = expression.get(index + 1);
            let is_macro = token.kind == Kind::Ident
                && next.is_some_and(|it| it.is("!"))
                && expression.get(index + 2).is_some_and(Token::is_bracket);
            // A block may bind names of its own, and a macro may drop its arguments.
            if is_macro || ["let", "const"].iter().chain(&ABOUT_A_TYPE).any(|word| token.is(word)) {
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

    /// The variable that a token is, unless it is a field, a method or part of a path.
    fn used_at(&self, tokens: &[Token], index: usize) -> Option<&Local> {
        let local = self.get(tokens[index].ident()?)?;
        let is_member = index > 0 && (tokens[index - 1].is(".") || tokens[index - 1].is("::"));
        let is_label = tokens.get(index + 1).is_some_and(|next| next.is("::") || next.is(":"));
        (!is_member && !is_label).then_some(local)
    }

    /// The expression with each constant variable replaced by its value, as one invisible group.
    fn substituted(&self, expression: &[Token]) -> Option<Vec<Token>> {
        let span = &expression.first()?.span;
        let bracket = |kind| Token { span: span.clone(), kind, extent: 1 };
        let invisible = Delimiter::Invisible(crate::syntax::Fragment::Expr);
        let mut tokens = vec![bracket(Kind::Open(invisible))];
        for (index, token) in expression.iter().enumerate() {
            match self.used_at(expression, index) {
                Some(Local::Constant(value)) => tokens.extend_from_slice(value),
                _ => tokens.push(token.clone()),
            }
            if tokens.len() > LONGEST {
                return None;
            }
        }
        tokens.push(bracket(Kind::Close(invisible)));
        let mut open = Vec::new();
        for index in 0..tokens.len() {
            match tokens[index].kind {
                Kind::Open(_) => open.push(index),
                Kind::Close(_) => {
                    open.pop().map(|start| tokens[start].extent = (index + 1 - start) as u32)?
                }
                _ => {}
            }
        }
        Some(tokens)
    }
}
