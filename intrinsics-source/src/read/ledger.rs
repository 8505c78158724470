//! The mentions of wanted names that the walk has yet to explain.
//!
//! Every such token in a body or an expansion is entered before it is walked. The walk strikes out
//! those that it understands, and whatever is left becomes an unchecked call. So syntax that the walk
//! doesn't know, or passes over by mistake, can't hide one.

use crate::syntax::Token;
use std::collections::BTreeSet;

/// A token is known by its address, since a macro may copy one, and its copies may fare differently.
#[derive(Default)]
pub(super) struct Ledger(BTreeSet<usize>);

impl Ledger {
    pub(super) fn enter(&mut self, tokens: &[Token], is_wanted: impl Fn(&str) -> bool) {
        let wanted = tokens.iter().filter(|token| token.ident().is_some_and(&is_wanted));
        self.0.extend(wanted.map(|token| std::ptr::from_ref(token).addr()));
    }

    /// Strikes out the open mentions among `tokens`, and returns their indexes there.
    pub(super) fn strike(&mut self, tokens: &[Token]) -> Vec<usize> {
        let addresses = tokens.as_ptr_range();
        let start = addresses.start.addr();
        let open = Vec::from_iter(self.0.range(start..addresses.end.addr()).copied());
        for address in &open {
            self.0.remove(address);
        }
        open.into_iter().map(|address| (address - start) / size_of::<Token>()).collect()
    }
}
