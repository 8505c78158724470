//! Walks the code that a test may skip, and works out what each test says of its branches.

use super::branch_test::BranchTest;
use super::constraints::Guard;
use super::locals::LocalValue;
use super::route::{Onward, Route};
use super::walk::CallVisitor;
use crate::CfgCondition;
use crate::syntax::{Branch, Code, MatchArm, RustAttributes, Token, TokenCursor};

/// The further `cfg!` tests of a function are not decided, so that the walk takes linear time.
const MAX_DECIDED: usize = 64;

/// A branch with one of these words may leave its block.
const EXIT_WORDS: [&str; 7] =
    ["return", "break", "continue", "panic", "todo", "unimplemented", "unreachable"];

impl CallVisitor<'_, '_> {
    pub(super) fn if_chain(&mut self, branches: &[Branch<'_>], route: &Route) -> Onward {
        // The route on which every test so far has failed, and what that requires.
        let (mut rest, mut all_failed) = (route.clone(), CfgCondition::TRUE);
        let (mut ways_on, mut may_stop, mut has_exit) = (Vec::new(), false, false);
        let mut is_by_constant = false;
        for Branch { test, body } in branches {
            let (outer_locals, had_exited) = (self.locals.count(), self.may_have_exited);
            let mut taken = rest.clone();
            let mut when_taken = all_failed.clone();
            all_failed = CfgCondition::FALSE;
            if let Some(code) = test {
                let test = self.test(code, &rest);
                is_by_constant |= test.has_constant;
                taken = self.under(&rest, &test.when_true, &test, Guard::Holds(code.tokens));
                rest = self.under(&rest, &test.when_false, &test, Guard::Fails(code.tokens));
                all_failed = when_taken.and(&test.when_false);
                when_taken = when_taken.and(&test.when_true);
            }
            let onward = self.code(body, &taken);
            self.locals.end_since(outer_locals);
            // An exit that a constant decides is no check at run time.
            if test.as_ref().is_some_and(|it| self.locals.are_constants(it.tokens)) {
                self.may_have_exited = had_exited;
            }
            let is_decided = is_by_constant || !when_taken.is_true();
            let has_hidden_exit = onward.condition.is_true() && self.ends_in_exit(body.tokens);
            may_stop |= is_by_constant && self.may_exit(body.tokens)
                || is_decided && (onward.may_stop || has_hidden_exit);
            has_exit |= !onward.condition.is_true();
            ways_on.push(when_taken.and(&onward.condition));
        }
        ways_on.push(all_failed);
        let condition = if has_exit { CfgCondition::any(ways_on) } else { CfgCondition::TRUE };
        Onward { condition, may_stop }
    }

    pub(super) fn match_arms(
        &mut self,
        subject: &Code<'_>,
        arms: &[MatchArm<'_>],
        route: &Route,
    ) -> Onward {
        let mut rest = self.after_test(subject, route);
        let mut may_stop = false;
        for MatchArm { tokens, pattern, guard, body } in arms {
            let attributes = RustAttributes::outer(&mut TokenCursor::new(tokens), None);
            let context = rest.context.with(&attributes).into_owned();
            let outer_locals = self.locals.count();
            self.bind(pattern, &LocalValue::Unknown);
            if let Some(guard) = guard {
                // The guard of an arm also decides whether the later arms are reached.
                let guarded = self.after_test(guard, &rest.within(context.clone()));
                rest = Route { context: rest.context, ..guarded };
            }
            let taken = rest.within(context);
            self.code(body, &taken);
            self.settle(tokens, &taken);
            self.locals.end_since(outer_locals);
            may_stop |= rest.may_be_dead && self.may_exit(body.tokens);
        }
        Onward { may_stop, ..Onward::ALWAYS }
    }

    pub(super) fn while_loop(&mut self, [test, body]: &[Code<'_>; 2], route: &Route) {
        let outer_locals = self.locals.count();
        let inside = self.after_test(test, route);
        self.code(body, &inside);
        self.locals.end_since(outer_locals);
    }

    pub(super) fn lazy_operands(&mut self, operands: &[Code<'_>], route: &Route) {
        let mut route = route.clone();
        for operand in operands {
            route = self.after_test(operand, &route);
        }
    }

    /// Walks a test that isn't evaluated, and gives the route of what it may skip.
    fn after_test(&mut self, code: &Code<'_>, route: &Route) -> Route {
        let mut test = self.test(code, route);
        test.has_constant |= test.has_cfg();
        self.under(route, &CfgCondition::TRUE, &test, Guard::Opaque(code.tokens))
    }

    /// Walks a test. The variables of its `let`s stay in scope.
    fn test(&mut self, code: &Code<'_>, route: &Route) -> BranchTest {
        self.code(code, route);
        let test = BranchTest::of(code.tokens, &self.locals);
        self.decided_tests += usize::from(test.has_cfg());
        if test.has_cfg() && self.decided_tests > MAX_DECIDED {
            return BranchTest { has_constant: true, ..BranchTest::RUN_TIME };
        }
        test
    }

    /// The route into one side of a test. `condition` is what `cfg!` requires of that side.
    fn under(
        &mut self,
        route: &Route,
        condition: &CfgCondition,
        test: &BranchTest,
        guard: Guard<'_>,
    ) -> Route {
        let mut side = route.in_branch();
        side.pass(&Onward { condition: condition.clone(), may_stop: test.has_constant });
        self.constraints.add_guard(&mut side, guard, &self.locals);
        side
    }

    fn may_exit(&self, branch: &[Token]) -> bool {
        let mut words = branch.iter().filter_map(Token::ident);
        words
            .any(|word| EXIT_WORDS.contains(&word) || self.search_for.exiting_macros.contains(word))
    }

    /// Whether one of a block's own statements calls a macro that may exit. Not every such macro is expanded.
    fn ends_in_exit(&self, block: &[Token]) -> bool {
        let mut cursor = TokenCursor::new(TokenCursor::new(block).body().unwrap_or_default());
        let mut words = std::iter::from_fn(|| cursor.tree()).filter_map(|tree| tree[0].ident());
        words.any(|word| self.search_for.exiting_macros.contains(word))
    }
}
