//! Follows the branches that are decided at compile time. rustc emits no code for a dead one.

use super::locals::Locals;
use super::macro_paths::{is_std, macro_name};
use crate::CfgCondition;
use crate::syntax::{Delimiter, Token, TokenCursor, TokenKind, predicate, ungroup};

/// The further `cfg!` tests of a function are not decided, so that the walk takes linear time.
const MAX_DECIDED: usize = 64;

/// Statements that start with one of these words leave the block.
const JUMPS: [&str; 3] = ["return", "break", "continue"];

/// So do calls of these macros.
const PANICS: [&str; 4] = ["panic", "todo", "unimplemented", "unreachable"];

/// When the code that the walk is in is compiled.
pub(super) struct Reachability {
    /// What the `cfg!` tests around it and before it require.
    pub(super) condition: CfgCondition,
    /// Whether a constant may rule it out.
    pub(super) may_be_dead: bool,
    decided: usize,
}

impl Reachability {
    pub(super) fn new() -> Self {
        Self { condition: CfgCondition::TRUE, may_be_dead: false, decided: 0 }
    }
}

/// What is known of a test at compile time.
struct BranchTest {
    when_true: CfgCondition,
    when_false: CfgCondition,
    /// Whether a constant that isn't evaluated may decide it.
    has_constant: bool,
}

impl BranchTest {
    const RUN_TIME: Self =
        Self { when_true: CfgCondition::TRUE, when_false: CfgCondition::TRUE, has_constant: false };

    fn of(tokens: &[Token], locals: &Locals) -> Self {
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

    fn has_cfg(&self) -> bool {
        !self.when_true.is_true() || !self.when_false.is_true()
    }
}

/// Follows the `if` chains of one sequence of tokens, and keeps a `Reachability` up to date.
pub(super) struct Chain {
    /// The condition around the sequence.
    outer: CfgCondition,
    /// What the earlier tests of the chain require by failing.
    earlier: CfgCondition,
    has_constant: bool,
    /// The last test until its braces are left, and whether it starts a statement.
    pending: Option<(BranchTest, bool)>,
}

/// The state before a branch.
pub(super) struct Entered(CfgCondition, bool);

impl Chain {
    pub(super) fn new(reach: &Reachability) -> Self {
        let outer = reach.condition.clone();
        Self { outer, earlier: CfgCondition::TRUE, has_constant: false, pending: None }
    }

    /// Notes a test. `is_plain` says that it is an `if`'s, and that braces follow it.
    pub(super) fn test(
        &mut self,
        reach: &mut Reachability,
        tokens: &[Token],
        locals: &Locals,
        is_plain: bool,
        starts_statement: bool,
    ) {
        let mut test = BranchTest::of(tokens, locals);
        // After these words or an operator, the braces may belong to the test itself.
        let is_unclear =
            tokens.iter().any(|it| ["let", "if", "match"].iter().any(|word| it.is(word)))
                || tokens.last().is_some_and(|it| it.kind == TokenKind::Punct);
        reach.decided += usize::from(test.has_cfg());
        if test.has_cfg() && (!is_plain || is_unclear || reach.decided > MAX_DECIDED) {
            test = BranchTest { has_constant: true, ..BranchTest::RUN_TIME };
        }
        self.has_constant |= test.has_constant;
        self.pending = Some((test, starts_statement));
    }

    /// Enters the braces after a test or an `else`.
    pub(super) fn enter(&self, reach: &mut Reachability) -> Entered {
        let entered = Entered(reach.condition.clone(), reach.may_be_dead);
        let own = self.pending.as_ref().map_or(CfgCondition::TRUE, |it| it.0.when_true.clone());
        reach.condition = reach.condition.and(&self.earlier).and(&own);
        reach.may_be_dead |= self.has_constant;
        entered
    }

    /// Leaves the braces around `branch`. If it exits, its test also decides what follows.
    pub(super) fn leave(
        &mut self,
        reach: &mut Reachability,
        Entered(condition, was_dead): Entered,
        branch: &[Token],
        is_exiting_macro: &dyn Fn(&str) -> bool,
        has_else: bool,
    ) {
        let (test, starts_statement) = self.pending.take().unwrap_or((BranchTest::RUN_TIME, false));
        let is_under_cfg = test.has_cfg() || !self.earlier.is_true();
        let is_exit =
            |word: &str| JUMPS.contains(&word) || PANICS.contains(&word) || is_exiting_macro(word);
        let may_exit = || branch.iter().filter_map(Token::ident).any(is_exit);
        reach.may_be_dead =
            was_dead || (self.has_constant || is_under_cfg && reach.may_be_dead) && may_exit();
        reach.condition = condition;
        if is_under_cfg && always_exits(branch) {
            match starts_statement {
                true => reach.condition = reach.condition.and(&test.when_false),
                false => reach.may_be_dead = true,
            }
        }
        self.earlier =
            if has_else { self.earlier.and(&test.when_false) } else { CfgCondition::TRUE };
        self.has_constant &= has_else;
    }

    /// Ends the sequence, or one of its arms or elements. An exit from it says nothing of the next.
    pub(super) fn end(&self, reach: &mut Reachability) {
        reach.condition = self.outer.clone();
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

/// Whether one of a block's own statements leaves it.
fn always_exits(block: &[Token]) -> bool {
    let mut cursor = TokenCursor::new(block);
    while !cursor.is_empty() {
        let is_panic =
            |(path, _): (&[Token], _)| is_std(path) && PANICS.contains(&macro_name(path));
        if JUMPS.iter().any(|word| cursor.at(word)) || { cursor }.macro_call().is_some_and(is_panic)
        {
            return true;
        }
        cursor.until(|token| token.is(";"));
        cursor.tree();
    }
    false
}
