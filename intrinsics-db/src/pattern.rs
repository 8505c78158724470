//! The signatures that one intrinsic accepts.

use std::fmt;
use std::str::FromStr;

use intrinsics_rules::{Class, Condition, Constraint, Derivation, Form, Term};

use crate::parse::{Notated, NotationCursor, ParseError};
use crate::types::{Braced, Params};

const FORMS: [(Form, &str); 3] =
    [(Form::Scalar, "scalar"), (Form::Vector, "vector"), (Form::Either, "any")];
const CLASSES: [(Class, &str); 4] =
    [(Class::Int, "_int"), (Class::Float, "_float"), (Class::Ptr, "_ptr"), (Class::Any, "")];
const PLAIN_DERIVATIONS: [(Derivation, &str); 4] = [
    (Derivation::Extended, "extended"),
    (Derivation::Truncated, "truncated"),
    (Derivation::Element, "element"),
    (Derivation::Bits, "bits"),
];

/// A signature in which the caller may choose some types, written `T0`, `T1` and so on.
///
/// ```
/// let abs: intrinsics_db::Pattern = "T0:any_int (T0, i1)".parse()?;
/// assert_eq!(abs.slots(), 1);
/// # Ok::<(), intrinsics_db::ParseError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Pattern {
    /// The results, then the parameters.
    pub terms: Vec<Term>,
    /// How many of the terms are results. Two or more are returned as a struct.
    pub results: usize,
    /// Whether more arguments may follow the parameters.
    pub variadic: bool,
    /// What the verifier asks of the slots besides, written after `where`.
    pub conditions: Vec<Condition>,
}

impl Pattern {
    /// A pattern whose first `results` terms are results.
    pub fn new(terms: Vec<Term>, results: usize, variadic: bool) -> Self {
        Self { terms, results, variadic, conditions: Vec::new() }
    }

    /// How many types the caller chooses. None, unless the intrinsic is overloaded.
    pub fn slots(&self) -> usize {
        self.terms.iter().filter_map(|term| term.fills()).count()
    }
}

/// Prints a term in the tables' notation.
struct ShownTerm(Term);

fn name_of<T: PartialEq>(
    names: &[(T, &'static str)],
    value: T,
) -> Result<&'static str, fmt::Error> {
    names.iter().find(|(named, _)| *named == value).map(|(_, name)| *name).ok_or(fmt::Error)
}

impl fmt::Display for ShownTerm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Term::Exact(ty) => ty.fmt(f),
            Term::Any(slot, Constraint { form, class }) => {
                write!(f, "T{slot}:{}{}", name_of(&FORMS, form)?, name_of(&CLASSES, class)?)
            }
            Term::Pointers(slot, like) => write!(f, "T{slot}:pointers(T{like})"),
            Term::Same(slot) => write!(f, "T{slot}"),
            Term::Derived(slot, Derivation::WithElement(ty)) => write!(f, "lanes(T{slot}, {ty})"),
            Term::Derived(slot, Derivation::Fraction(n)) => write!(f, "fraction(T{slot}, {n})"),
            Term::Derived(slot, Derivation::Subdivided(n)) => write!(f, "subdivided(T{slot}, {n})"),
            Term::Derived(slot, plain) => {
                write!(f, "{}(T{slot})", name_of(&PLAIN_DERIVATIONS, plain)?)
            }
            _ => Err(fmt::Error),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms: Vec<_> = self.terms.iter().copied().map(ShownTerm).collect();
        let (results, params) = terms.split_at_checked(self.results).ok_or(fmt::Error)?;
        match results {
            [] => f.write_str("void")?,
            [result] => result.fmt(f)?,
            _ => Braced(results).fmt(f)?,
        }
        write!(f, " {}", Params(params, self.variadic))?;
        for (index, condition) in self.conditions.iter().enumerate() {
            f.write_str(if index == 0 { " where " } else { ", " })?;
            match *condition {
                Condition::Meets(slot, constraint) => ShownTerm(Term::Any(slot, constraint)).fmt(f),
                Condition::Mask(slot) => write!(f, "mask(T{slot})"),
                Condition::EvenBytes(slot) => write!(f, "even_bytes(T{slot})"),
                Condition::SameLanes(a, b) => write!(f, "same_lanes(T{a}, T{b})"),
                Condition::SameElement(a, b) => write!(f, "same_element(T{a}, T{b})"),
                _ => Err(fmt::Error),
            }?;
        }
        Ok(())
    }
}

impl NotationCursor<'_> {
    fn one_of<T: Copy>(&mut self, names: &[(T, &str)]) -> Notated<T> {
        let found = names.iter().find(|(_, name)| self.eat(name));
        found.map(|(value, _)| *value).ok_or_else(|| self.error("a type or a constraint"))
    }

    /// Reads `(T0`, then what `rest` reads, then `)`.
    fn of_slot<T>(&mut self, rest: impl FnOnce(&mut Self) -> Notated<T>) -> Notated<(u8, T)> {
        self.expect("(T")?;
        let slot = self.number()?;
        self.eat(",");
        let rest = rest(self)?;
        self.expect(")").map(|()| (slot, rest))
    }

    fn slot_term(&mut self) -> Notated<Term> {
        let slot = self.number()?;
        if !self.eat(":") {
            Ok(Term::Same(slot))
        } else if self.eat("pointers") {
            self.of_slot(|_| Ok(())).map(|(like, ())| Term::Pointers(slot, like))
        } else {
            let (form, class) = (self.one_of(&FORMS)?, self.one_of(&CLASSES)?);
            Ok(Term::Any(slot, Constraint { form, class }))
        }
    }

    fn condition(&mut self) -> Notated<Condition> {
        let second = |cursor: &mut Self| cursor.expect("T").and_then(|()| cursor.number());
        if self.eat("mask") {
            self.of_slot(|_| Ok(())).map(|(slot, ())| Condition::Mask(slot))
        } else if self.eat("even_bytes") {
            self.of_slot(|_| Ok(())).map(|(slot, ())| Condition::EvenBytes(slot))
        } else if self.eat("same_lanes") {
            self.of_slot(second).map(|(a, b)| Condition::SameLanes(a, b))
        } else if self.eat("same_element") {
            self.of_slot(second).map(|(a, b)| Condition::SameElement(a, b))
        } else if let Term::Any(slot, constraint) = self.term()? {
            Ok(Condition::Meets(slot, constraint))
        } else {
            Err(self.error("a condition"))
        }
    }

    fn term(&mut self) -> Notated<Term> {
        if self.eat("T") {
            return self.slot_term();
        }
        if self.at_value_type() {
            return self.value_type().map(Term::Exact);
        }
        let (slot, derivation) = if self.eat("lanes") {
            self.of_slot(|cursor| cursor.scalar().map(Derivation::WithElement))?
        } else if self.eat("fraction") {
            self.of_slot(|cursor| cursor.number().map(Derivation::Fraction))?
        } else if self.eat("subdivided") {
            self.of_slot(|cursor| cursor.number().map(Derivation::Subdivided))?
        } else {
            let derivation = self.one_of(&PLAIN_DERIVATIONS)?;
            self.of_slot(|_| Ok(derivation))?
        };
        Ok(Term::Derived(slot, derivation))
    }
}

impl FromStr for Pattern {
    type Err = ParseError;

    fn from_str(text: &str) -> Notated<Self> {
        NotationCursor::whole(text, |cursor| {
            let mut terms = Vec::with_capacity(6);
            if cursor.eat("{") {
                cursor.list("}", |cursor| cursor.term().map(|term| terms.push(term)))?;
            } else if !cursor.eat("void") {
                terms.push(cursor.term()?);
            }
            let results = terms.len();
            let variadic = cursor.params(|cursor| cursor.term().map(|term| terms.push(term)))?;
            let mut conditions = Vec::new();
            while cursor.eat(if conditions.is_empty() { "where" } else { "," }) {
                conditions.push(cursor.condition()?);
            }
            Ok(Self { terms, results, variadic, conditions })
        })
    }
}
