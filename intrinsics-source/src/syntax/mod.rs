//! Tokens, and the small part of Rust's grammar that declarations depend on.
//!
//! Most of a crate is bodies and documentation that nothing here needs. Flat tokens let them be
//! skipped in one step, keep their spans through macro expansion, and put a bound on recursion,
//! none of which a full syntax tree allows.

mod attribute;
mod cursor;
mod expression;
mod level;
mod lexer;
mod literal;
mod mentions;
mod model;
mod parser;
mod ranges;
mod token;

pub(crate) use attribute::{ATTRIBUTE, Attribute, Attributes, predicate};
pub(crate) use cursor::{Cursor, split_commas};
pub use level::Level;
pub(crate) use lexer::tokenize;
pub(crate) use literal::{link_name_mentions, literal_text, string_value};
pub(crate) use mentions::attribute_mentions;
pub(crate) use model::{
    Argument, Comparison, Expr, GenericParameter, Operator, Path, PathRoot, ReprHint, Scalable,
    Segment, TypeExpr,
};
pub(crate) use parser::{Expander, NoExpansion, ParseError, Parser};
pub(crate) use token::{
    Delimiter, Fragment, Kind, Token, measure_groups, render, span_of, ungroup,
};
