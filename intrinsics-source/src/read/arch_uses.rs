//! Finds the paths through a module of `core::arch`.

use super::context::ItemContext;
use super::deferred::{Outside, UnresolvedArchUse, UnresolvedCall};
use super::reader::CrateReader;
use super::walk::CallVisitor;
use super::wanted::{ARCH, Sought};
use crate::names::FunctionResolver;
use crate::syntax::RustPath;
use crate::{ArchUse, CfgCondition, Doubt, Span};
use foldhash::HashSet;
use std::mem;

impl CrateReader<'_> {
    /// Keeps the path of a `use` so far, if its last segment, `module`, follows `arch`.
    pub(super) fn note_arch_path(&mut self, path: &RustPath, module: &Span, context: &ItemContext) {
        if matches!(&path.segments[..], [.., owner, _] if &*owner.name == ARCH)
            && !context.may_be_rewritten
        {
            self.arch_paths.push(UnresolvedArchUse {
                path: path.clone(),
                module: module.clone(),
                scope: context.scope,
                condition: context.condition.clone(),
                lint_levels: context.levels.clone(),
            });
        }
    }

    pub(super) fn find_arch_uses(&mut self) {
        let mut paths = mem::take(&mut self.arch_paths);
        for UnresolvedCall { path, call, .. } in self.arch_paths_in_code() {
            paths.extend(path.map(|path| UnresolvedArchUse {
                path,
                module: call.span,
                scope: call.scope,
                condition: call.condition,
                lint_levels: call.lint_levels,
            }));
        }
        let accepted = CfgCondition::any(self.errors.iter().cloned()).not();
        let mut names = FunctionResolver::new(&self.found.unit, self.links);
        for UnresolvedArchUse { path, module, scope, condition, lint_levels } in paths {
            if let Some((is_library, available)) = names.arch_module(scope, &path) {
                let condition = CfgCondition::all([condition, is_library, accepted.clone()]);
                self.found.arch_uses.push(ArchUse { module, condition, available, lint_levels });
            }
        }
    }

    /// The paths in bodies, initializers and signatures. An attribute macro may add a `cfg`, and the
    /// walk doesn't follow one on a field or a parameter, so such code is left out.
    fn arch_paths_in_code(&mut self) -> Vec<UnresolvedCall> {
        let mut search_for =
            self.search_for(Sought::ArchModules, HashSet::default(), HashSet::default());
        search_for.names.insert(ARCH.to_owned());
        search_for.macros = self.macros.mentions().leading_to(&|word| word == ARCH);
        let (bodies, outside) = (mem::take(&mut self.bodies), mem::take(&mut self.outside));
        let in_functions = bodies.iter().map(|body| (body, None));
        let is_plain = |Outside { body, doubt, .. }: &&Outside| match doubt {
            Doubt::InUnexpandedMacro => false,
            Doubt::NotUnderstood => !body.tokens.iter().any(|it| it.is("#") || it.is("!")),
            _ => true,
        };
        let elsewhere = outside.iter().filter(is_plain).map(|it| (&it.body, Some(it.doubt)));
        let mut found = Vec::new();
        for (index, (body, doubt)) in in_functions.chain(elsewhere).enumerate() {
            if !body.context.may_be_rewritten && search_for.is_in(&body.tokens) {
                found.extend(CallVisitor::visit(self, &search_for, index, body, doubt));
            }
        }
        found
    }
}
