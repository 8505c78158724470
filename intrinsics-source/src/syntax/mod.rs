//! Tokens, and the small part of Rust's grammar that declarations depend on.
//!
//! Most of a crate is bodies and documentation that nothing here needs. Flat tokens let them be
//! skipped in one step, keep their spans through macro expansion, and put a bound on recursion,
//! none of which a full syntax tree allows.

mod attribute;
mod attribute_values;
mod code;
mod cursor;
mod expression;

mod foreign_attributes;
mod lexer;
mod literal;
mod mentions;
mod model;
mod operands;
mod parser;
mod ranges;
mod statements;
mod token;

pub(crate) use attribute::{ATTRIBUTE, RustAttribute, RustAttributes, predicate};
pub use attribute_values::{Inlining, WrittenLevel};
pub(crate) use code::{BlockKind, Branch, Code, CodeKind, LetCode, MatchArm, PathUse};
pub(crate) use cursor::{BEFORE_NEGATION, TokenCursor, split_commas};
pub(crate) use foreign_attributes::{foreign_attributes, is_built_in};
pub(crate) use lexer::tokenize;
pub(crate) use literal::{link_name_mentions, literal_text, string_value};
pub(crate) use mentions::attribute_mentions;
pub(crate) use model::{
    Comparator, Expr, GenericArgument, GenericParameter, Operator, PathRoot, ReprHint, RustPath,
    Scalable, Segment, TypeExpr,
};
pub(crate) use parser::{Expander, GrammarError, NoExpansion, RustParser};
pub(crate) use statements::CodeParser;
pub(crate) use token::{
    Delimiter, Fragment, Token, TokenKind, measure_groups, render, span_of, ungroup,
};
