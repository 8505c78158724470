//! Which features are required, as clang's builtins and LLVM's `TargetFeatures` write it.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

/// One feature of each clause is needed.
pub(crate) type Clauses = BTreeSet<BTreeSet<String>>;

/// Reads an expression such as `(a,b)|c`, where the comma means "and" and binds tighter than `|`.
pub(crate) fn parse(text: &str) -> Result<Clauses> {
    let mut rest = text;
    let clauses = alternatives(&mut rest);
    ensure!(rest.is_empty(), "`{text}` is no expression of features");
    Ok(clauses)
}

/// As a row of a table has them.
pub(crate) fn words(clauses: &Clauses) -> impl Iterator<Item = String> {
    clauses.iter().map(|clause| Vec::from_iter(clause.iter().cloned()).join("|"))
}

fn alternatives(rest: &mut &str) -> Clauses {
    let mut clauses = conjunction(rest);
    while eat(rest, '|') {
        let other = conjunction(rest);
        clauses = clauses.iter().flat_map(|a| other.iter().map(move |b| a | b)).collect();
    }
    clauses
}

fn conjunction(rest: &mut &str) -> Clauses {
    let mut clauses = Clauses::new();
    loop {
        if eat(rest, '(') {
            clauses.extend(alternatives(rest));
            eat(rest, ')');
        } else {
            let name;
            (name, *rest) = rest.split_at(rest.find([',', '|', '(', ')']).unwrap_or(rest.len()));
            clauses.extend((!name.is_empty()).then(|| BTreeSet::from([name.to_owned()])));
        }
        if !eat(rest, ',') {
            return clauses;
        }
    }
}

fn eat(rest: &mut &str, sign: char) -> bool {
    rest.strip_prefix(sign).map(|after| *rest = after).is_some()
}

#[test]
fn alternatives_are_multiplied_out() {
    for (text, expected) in [("", ""), ("a,b", "a b"), ("a,b|c", "a|c b|c"), ("a,(b|c)", "a b|c")] {
        assert_eq!(Vec::from_iter(words(&parse(text).unwrap())).join(" "), expected);
    }
    assert!(parse("a)").is_err());
}
