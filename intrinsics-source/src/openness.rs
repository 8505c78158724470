//! Tells whether other crates can name a `pub` function, from the items of its crate.
//!
//! Like an outline, it reads tokens as they are written, and knows a module by its name alone.

use std::collections::HashSet;
use std::sync::Arc;

use crate::SourceFile;
use crate::syntax::{Token, TokenKind, tokenize};

/// What the files of one crate hide, and what they export again.
#[derive(Debug, Default)]
pub struct Openness {
    public_modules: HashSet<String>,
    private_modules: HashSet<String>,
    /// The types and traits that have `pub`.
    public_owners: HashSet<String>,
    private_types: HashSet<String>,
    private_traits: HashSet<String>,
    /// The last name of each path in a `pub use`. For a glob that is the module's.
    exported: HashSet<String>,
    /// Every name in a `pub use`.
    mentioned: HashSet<String>,
}

/// Whether other crates can name a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nameable {
    /// Every module around it is public, or it is exported again.
    Yes,
    /// Its crate's names don't tell.
    Perhaps,
    /// A private module, trait or type hides it.
    No,
}

impl Openness {
    /// Takes in a file of the crate. One that is not made of Rust's tokens adds nothing.
    pub fn add(&mut self, file: &Arc<SourceFile>) {
        let tokens = tokenize(file).unwrap_or_default();
        for (index, token) in tokens.iter().enumerate() {
            let before = tokens[..index].iter().rfind(|it| !it.is("unsafe"));
            let (is_public, rest) = (before.is_some_and(|it| it.is("pub")), &tokens[index + 1..]);
            let names = match (token.text(), is_public) {
                ("mod", true) => &mut self.public_modules,
                ("mod", false) => &mut self.private_modules,
                ("enum" | "struct" | "trait" | "union", true) => &mut self.public_owners,
                ("enum" | "struct" | "union", false) => &mut self.private_types,
                ("trait", false) => &mut self.private_traits,
                ("use", true) => {
                    self.add_use(rest.split(|it| it.is(";")).next().unwrap_or_default());
                    continue;
                }
                _ => continue,
            };
            names.extend(rest.first().and_then(Token::ident).map(str::to_owned));
        }
    }

    fn add_use(&mut self, tree: &[Token]) {
        let is_separator = |token: &&Token| token.is("::") || token.is(":");
        for (index, token) in tree.iter().enumerate() {
            let Some(name) = token.ident() else { continue };
            let next = tree[index + 1..].iter().find(|it| !is_separator(it));
            let goes_on = tree.get(index + 1).is_some_and(|it| is_separator(&it))
                && next.is_some_and(|it| matches!(it.kind, TokenKind::Ident | TokenKind::Open(_)));
            if !goes_on {
                self.exported.insert(name.to_owned());
            }
            self.mentioned.insert(name.to_owned());
        }
    }

    /// `path` goes from the crate's name to the function's. `owners` are the names in the header of its `impl`.
    pub fn of_function(&self, path: &[String], owners: &[String]) -> Nameable {
        let may_be_hidden =
            |it: &String| self.private_traits.contains(it) || self.private_types.contains(it);
        // A private type doesn't hide a public trait's methods, since it may be returned as an `impl Trait`.
        let is_hidden = |it: &String| {
            let hides = self.private_traits.contains(it)
                || self.private_types.contains(it) && owners.len() == 1;
            hides && !self.public_owners.contains(it)
        };
        match self.by_modules(path) {
            _ if owners.iter().any(is_hidden) => Nameable::No,
            Nameable::Yes if owners.iter().any(may_be_hidden) => Nameable::Perhaps,
            by_modules => by_modules,
        }
    }

    fn by_modules(&self, path: &[String]) -> Nameable {
        let [_, around @ .., name] = path else { return Nameable::Perhaps };
        let hiding = around.iter().rposition(|it| self.private_modules.contains(it));
        let Some((hiding, inside)) = hiding.map(|index| (&around[index], &around[index + 1..]))
        else {
            return Nameable::Yes;
        };
        // What stands inside the private module, and is no module, is a type or an `impl`.
        let is_member = inside.iter().any(|it| !self.public_modules.contains(it));
        let is_named = self.exported.contains(name) && self.mentioned.contains(hiding);
        if is_member || self.public_modules.contains(hiding) {
            Nameable::Perhaps
        } else if around.len() == 1 && (is_named || self.exported.contains(hiding)) {
            Nameable::Yes
        } else if is_named || around.iter().any(|it| self.exported.contains(it)) {
            Nameable::Perhaps
        } else {
            Nameable::No
        }
    }
}
