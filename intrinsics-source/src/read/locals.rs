//! Which variables of a function are constants.

use super::borrows::may_borrow;
use super::run_time::may_drop_variables;
use crate::model::{ConstParameter, NameScope, ParameterSet};
use crate::syntax::{
    Delimiter, Fragment, NoExpansion, RustParser, Token, TokenCursor, TokenKind, measure_groups,
    ungroup,
};
use foldhash::{HashMap, HashSet};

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

struct Variable {
    name: Token,
    value: LocalValue,
    /// False if a `cfg` may remove it, or an item may hide it.
    is_certain: bool,
}

/// Whether a name is that of a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shadowing {
    None,
    Possible,
    Certain,
}

/// The variables in scope. A later variable shadows an earlier one of the same name.
#[derive(Default)]
pub(super) struct Locals {
    all: Vec<Variable>,
    /// The indexes in `all` of the variables with each name.
    positions: HashMap<String, Vec<usize>>,
    pub(super) parameters: Vec<ConstParameter>,
    /// How many of the `parameters` belong to the `impl` or the trait.
    outer_parameters: usize,
    /// The names of the type parameters, which hide the types of the same names.
    type_parameters: HashSet<String>,
    /// The number of tokens that have been searched for borrows.
    searched: usize,
}

impl Locals {
    /// The parameters of a function. `signature` follows its name, and `around` is the generics of
    /// its `impl` or trait. Each parameter that is not generic has this `value`.
    pub(super) fn of(signature: &[Token], around: &[Token], value: &LocalValue) -> Self {
        let (mut locals, mut cursor) = (Self::default(), TokenCursor::new(signature));
        for mut list in [around, cursor.angles()].map(TokenCursor::new) {
            locals.outer_parameters = locals.parameters.len();
            while let Some(entry) = list.typed_entry() {
                locals.add_generic(entry);
            }
        }
        let mut parameters =
            TokenCursor::new(cursor.group(Delimiter::Parenthesis).unwrap_or_default());
        while let Some(parameter) = parameters.typed_entry() {
            locals.bind(TokenCursor::new(parameter).until(|token| token.is(":")), value);
        }
        locals
    }

    fn add_generic(&mut self, entry: &[Token]) {
        let mut cursor = TokenCursor::new(entry);
        while cursor.eat("#") && cursor.tree().is_some() {}
        if !cursor.eat("const") {
            let name = ungroup(cursor.tree().unwrap_or_default()).first().and_then(Token::ident);
            self.type_parameters.extend(name.map(str::to_owned));
            return;
        }
        let [name, _, rest @ ..] = cursor.rest else { return };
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
        let mut same_name = self.named(name).peekable();
        same_name.peek()?;
        let is_visible = |it: &&Variable| {
            it.name.mark == name.mark || matches!(it.value, LocalValue::Parameter(_))
        };
        Some(same_name.find(is_visible).map_or(&LocalValue::Unknown, |it| &it.value))
    }

    /// Whether a variable hides the function that `name` would otherwise mean.
    pub(super) fn shadowing(&self, name: &Token) -> Shadowing {
        match self.named(name).next() {
            None => Shadowing::None,
            Some(it) if it.is_certain && it.name.mark == name.mark => Shadowing::Certain,
            Some(_) => Shadowing::Possible,
        }
    }

    /// The variables that are spelt like `name`, the latest first.
    fn named(&self, name: &Token) -> impl Iterator<Item = &Variable> {
        let positions = name.ident().and_then(|it| self.positions.get(it)).into_iter().flatten();
        positions.rev().take(MAX_TOKENS).map(|&position| &self.all[position])
    }

    pub(super) fn count(&self) -> usize {
        self.all.len()
    }

    pub(super) fn push(&mut self, name: &Token, local: LocalValue) {
        self.positions
            .entry(name.ident().unwrap_or_default().to_owned())
            .or_default()
            .push(self.all.len());
        self.all.push(Variable { name: name.clone(), value: local, is_certain: true });
    }

    /// Changes what is known of a variable, which has been assigned to.
    pub(super) fn assign(&mut self, name: &Token, local: LocalValue) {
        let positions = name.ident().and_then(|it| self.positions.get(it)).into_iter().flatten();
        let is_same = |position: &&usize| self.all[**position].name.mark == name.mark;
        if let Some(&position) = positions.rev().take(MAX_TOKENS).find(is_same) {
            self.all[position].value = local;
        }
    }

    /// Makes each variable that `tokens` name unknown, since they may assign to it.
    pub(super) fn forget_named(&mut self, tokens: &[Token]) {
        for token in tokens {
            if matches!(self.get(token), Some(LocalValue::RunTime)) {
                self.assign(token, LocalValue::Unknown);
            }
        }
    }

    /// Removes every variable after the first `count`.
    pub(super) fn end_since(&mut self, count: usize) {
        for Variable { name, .. } in self.all.drain(count..) {
            self.positions.get_mut(name.ident().unwrap_or_default()).and_then(Vec::pop);
        }
    }

    /// Notes that the variables after the first `count` may not exist.
    pub(super) fn mark_uncertain_since(&mut self, count: usize) {
        for variable in &mut self.all[count..] {
            (variable.value, variable.is_certain) = (LocalValue::Unknown, false);
        }
    }

    /// Makes each constant after the first `count` variables unknown, if `scope` may borrow it.
    pub(super) fn mark_borrowed_since(&mut self, count: usize, scope: &[Token]) {
        for Variable { name, value: local, .. } in &mut self.all[count..] {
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

    /// Makes a variable uncertain if an item of `block` may shadow its name, or a name in its value.
    /// A glob import may bring in any of the `functions`.
    pub(super) fn enter(&mut self, block: &NameScope, functions: &HashSet<String>) {
        let has_glob = !block.globs.is_empty();
        let is_taken = |token: &Token| {
            let name = token.ident().unwrap_or_default();
            block.bindings.contains_key(name) || has_glob && functions.contains(name)
        };
        let is_changed =
            |token: &Token| is_taken(token) || token.kind == TokenKind::Ident && has_glob;
        let is_hidden = |variable: &&Variable| match &variable.value {
            _ if is_taken(&variable.name) => true,
            LocalValue::Constant(value) | LocalValue::Generic(value, _) => {
                value.iter().any(is_changed)
            }
            _ => false,
        };
        let hidden = Vec::from_iter(self.all.iter().filter(is_hidden).map(|it| it.name.clone()));
        let count = self.count();
        hidden.iter().for_each(|name| self.push(name, LocalValue::Unknown));
        self.mark_uncertain_since(count);
    }

    /// Binds the variables of a pattern, and returns their names.
    pub(super) fn bind<'t>(&mut self, pattern: &'t [Token], local: &LocalValue) -> Vec<&'t Token> {
        let count = self.count();
        let names = variables(pattern);
        names.iter().for_each(|name| self.push(name, local.clone()));
        // A `cfg` may remove a field, and a macro may drop its arguments.
        if pattern.iter().any(|token| token.is("#") || token.is("!")) {
            self.mark_uncertain_since(count);
        }
        names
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
        if is_run_time || is_unknown || expression.iter().any(|it| self.is_type_parameter(it)) {
            return LocalValue::Unknown;
        }
        match (self.substituted(expression, group, annotation), self.parameters_in(expression)) {
            (Some(value), ParameterSet::NONE) => LocalValue::Constant(value),
            (Some(value), used) => LocalValue::Generic(value, used),
            (None, _) => LocalValue::Unknown,
        }
    }

    fn is_type_parameter(&self, token: &Token) -> bool {
        token.ident().is_some_and(|name| self.type_parameters.contains(name))
    }

    /// The const parameters that `Self` stands for, if `tokens` name it.
    pub(super) fn parameters_in_self(&self, tokens: &[Token]) -> ParameterSet {
        if self.outer_parameters == 0 || !tokens.iter().any(|token| token.is("Self")) {
            return ParameterSet::NONE;
        }
        (0..self.outer_parameters).collect()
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

/// The names that a pattern binds. It may be a closure's parameters, with their types.
fn variables(pattern: &[Token]) -> Vec<&Token> {
    let (mut names, mut pending) = (Vec::new(), vec![(pattern, false)]);
    while let Some((tokens, has_fields)) = pending.pop() {
        let (mut cursor, mut is_in_path) = (TokenCursor::new(tokens), false);
        while let Some(tree @ [token, ..]) = cursor.tree() {
            if let [_, inside @ .., _] = tree {
                pending.push((inside, token.is_body()));
            } else if token.is(":") && !has_fields {
                cursor.until_outside_angles(|it| it.is(","));
            } else if let Some(name) = token.ident() {
                let is_owner = cursor.peek().is_some_and(|next| {
                    next.is_bracket() || next.is("::") || next.is("!") || has_fields && next.is(":")
                });
                let is_other =
                    name.starts_with(char::is_uppercase) || ["mut", "ref"].contains(&name);
                if !is_in_path && !is_owner && !is_other {
                    names.push(token);
                }
            }
            is_in_path = token.is("::");
        }
    }
    names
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
