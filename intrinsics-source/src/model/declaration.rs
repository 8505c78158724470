//! A declaration as it is written, before its types are resolved.

use super::ScopeId;
use crate::condition::Choices;
use crate::syntax::TypeExpr;
use crate::{CfgCondition, Span, Unresolved, WrittenLevel};
use intrinsics_core::attribute::AttributeOptions;
use std::sync::Arc;

/// The name that a declaration links to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LinkName {
    /// The name. It starts with the prefix that was asked for, or with `@` for a function of IR.
    pub value: Result<Arc<str>, Unresolved>,
    /// Where the value was written.
    pub span: Span,
    /// The literal with its quotes, if a fix can safely replace it. That is so if it is the whole
    /// name and no `macro_rules!` macro passed it on.
    pub literal: Option<Span>,
    /// The index in `ShimData::attributes` of the `#[llvm_intrinsic]` that gives it, if one does. Its
    /// span does not tell, because a macro's repetition gives several attributes the same one.
    pub(crate) attribute: Option<usize>,
}

/// How a declaration is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeclarationForm {
    /// An item of an `extern` block.
    Extern,
    /// A function with `#[llvm_intrinsic("name")]`. It has no body, or only a
    /// [fallback](crate::Declaration::has_fallback).
    OutsideBlock,
    /// A link name inside something that couldn't be parsed or expanded.
    Unreadable,
}

/// What the reader stores of one declaration.
pub(crate) struct DeclarationData {
    pub(crate) form: DeclarationForm,
    pub(crate) name: Arc<str>,
    pub(crate) span: Span,
    pub(crate) call_site: Option<Span>,
    pub(crate) whole_call: Option<Span>,
    pub(crate) abi: Option<BlockAbi>,
    pub(crate) attribute: Option<Arc<AttributeOptions>>,
    pub(crate) levels: Arc<[(String, WrittenLevel)]>,
    pub(crate) scope: ScopeId,
    /// Each condition includes those of the enclosing items. Without a fallback, it excludes the
    /// other conditions.
    pub(crate) link_names: Choices<LinkName>,
    pub(crate) parts: Result<Vec<SignaturePart>, Unresolved>,
    pub(crate) shim: ShimData,
}

/// The ABI of an `extern` block.
#[derive(Clone)]
pub(crate) struct BlockAbi {
    pub(crate) name: Arc<str>,
    /// `None` if no ABI is written.
    pub(crate) literal: Option<Span>,
    /// The word `extern`.
    pub(crate) keyword: Span,
}

/// What shapes a declaration's shim, besides its link name and signature.
#[derive(Default)]
pub(crate) struct ShimData {
    pub(crate) has_fallback: bool,
    pub(crate) is_unsafe: bool,
    /// Each `#[llvm_intrinsic]` of a function.
    pub(crate) attributes: Vec<ShimAttribute>,
    /// The features of its `#[target_feature]`s.
    pub(crate) features: Choices<String>,
}

/// One `#[llvm_intrinsic]` of a function.
#[derive(Default)]
pub(crate) struct ShimAttribute {
    pub(crate) options: AttributeOptions,
    /// The literal or the file of its `ir`.
    pub(crate) ir_source: Option<Span>,
}

/// A parameter or the result, as it is written.
pub(crate) struct SignaturePart {
    pub(crate) role: Role,
    pub(crate) condition: CfgCondition,
    pub(crate) name: Arc<str>,
    pub(crate) text: Arc<str>,
    pub(crate) span: Span,
    pub(crate) ty: Arc<TypeExpr>,
}

#[derive(Clone, Copy)]
pub(crate) enum Role {
    Const,
    Parameter,
    Variadic,
    Output,
}
