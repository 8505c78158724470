//! Finds the code that may call a declaration, though no call was found in it.

use super::context::ItemContext;
use super::deferred::{OpaqueCall, Outside};
use super::macro_paths::{called_paths, macro_name};
use super::reader::CrateReader;
use super::wanted::SearchFor;
use crate::syntax::Token;
use crate::{BlindSpot, Blindness, DeclarationForm, Doubt, ReadError, Span, Unresolved};
use foldhash::HashSet;
use std::collections::BTreeSet;
use std::mem;

impl CrateReader<'_> {
    /// `unresolved` are the mentions whose paths could not be followed.
    pub(super) fn find_blind_spots(
        &mut self,
        unresolved: Vec<BlindSpot>,
        outside: &[Outside],
        search_for: &SearchFor,
    ) {
        // The attribute itself compiles a shim, so only a call of an extern declaration can go wrong.
        let has_extern = self.links.has_extern
            || self.found.declarations.iter().any(|it| it.form == DeclarationForm::Extern);
        let procedural =
            if has_extern { &self.links.exports.procedural } else { &self.links.declaring_macros };
        let procedural = self.with_aliases(procedural.clone());
        let mut spots = if has_extern { unresolved } else { Vec::new() };
        // A macro call that has an unchecked mention in it is counted already.
        let doubted = self.found.doubtful_calls.iter().map(|(call, _)| &call.span);
        let doubted = doubted.chain(spots.iter().map(|it| &it.span));
        let counted = BTreeSet::from_iter(doubted.map(|it| place(it, it.range().start)));
        for OpaqueCall { name, whole, context } in mem::take(&mut self.opaque_calls) {
            let inside = place(&whole, whole.range().start)..place(&whole, whole.range().end);
            let last_word = name.text().rsplit(':').next().unwrap_or_default().trim();
            if (has_extern || procedural.contains(last_word))
                && counted.range(inside).next().is_none()
            {
                spots.push(blind_spot(&name, Blindness::UnexpandedMacro, &context));
            }
        }
        for Outside { body, .. } in outside.iter().filter(|it| it.doubt == Doubt::InUnexpandedMacro)
        {
            // A call with `!` is among the opaque ones.
            let called = HashSet::from_iter(called_paths(&body.tokens).map(macro_name));
            let is_attribute = |word: &str| procedural.contains(word) && !called.contains(word);
            for Token { span, .. } in
                body.tokens.iter().filter(|it| it.ident().is_some_and(is_attribute))
            {
                spots.push(blind_spot(span, Blindness::UnexpandedMacro, &body.context));
            }
        }
        if has_extern {
            spots.extend(self.in_exported_macros(search_for));
        }
        self.found.blind_spots = spots;
    }

    /// The names of declarations in the rules of macros that other crates can call.
    fn in_exported_macros(&self, search_for: &SearchFor) -> Vec<BlindSpot> {
        let (mut spots, mut followed) = (Vec::new(), HashSet::default());
        let mut pending = Vec::from_iter(self.exported_macros.iter().map(|(it, at)| (it, at)));
        while let Some((definition, context)) = pending.pop() {
            for pair in definition.body.windows(2) {
                let Some(word) = pair[1].ident() else { continue };
                let is_other = [".", "$", "fn"].iter().any(|it| pair[0].is(it));
                if search_for.names.contains(word) && !is_other {
                    spots.push(blind_spot(&pair[1].span, Blindness::ExportedMacro, context));
                }
                if search_for.macros.contains(word) && followed.insert(word) {
                    pending.extend(self.macros.named(word).map(|inner| (inner, context)));
                }
            }
        }
        spots
    }

    /// Reports the link names in a discriminant, an array's length or the like, which is not read.
    pub(super) fn report_macros_in_types(&mut self) -> Result<(), ReadError> {
        let outside = mem::take(&mut self.outside);
        for Outside { body, .. } in outside.iter().filter(|it| it.doubt == Doubt::NotUnderstood) {
            for path in called_paths(&body.tokens) {
                let definitions = self.macros.named(macro_name(path)).cloned().collect();
                let reached = self.reachable(definitions, &[], body.context.scope);
                let reached = reached.map_err(|limit| limit.at(&path[0].span))?;
                if self.has_link_name(&reached) {
                    let name = format!("{}!", macro_name(path));
                    let reason = Unresolved::unsupported(name, "has a link name, and is in a type");
                    self.report_unreadable(&path[0].span, reason, &body.context);
                }
            }
        }
        self.outside = outside;
        Ok(())
    }
}

/// A position that can be sorted: the address of the span's file, and an offset in it.
fn place(span: &Span, offset: usize) -> (usize, usize) {
    (std::sync::Arc::as_ptr(span.file()).addr(), offset)
}

fn blind_spot(span: &Span, reason: Blindness, context: &ItemContext) -> BlindSpot {
    let (condition, lint_levels) = (context.condition.clone(), context.levels.clone());
    BlindSpot { span: span.clone(), reason, condition, lint_levels }
}
