//! The question about a call's const parameters that `samples.rs` answers, and its answer.

use super::bounds::BoundsProblem;
use crate::model::{ConstParameter, ParameterSet};
use crate::syntax::Expr;
use intrinsics_core::IntType;
use std::sync::Arc;

/// What decides the samples of a call.
/// Calls that assert and pass the same things make equal requests, which are answered once.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct SampleRequest {
    pub(super) parameters: Arc<[ConstParameter]>,
    pub(super) problems: Vec<BoundsProblem>,
    /// The arguments that use a parameter, each with the parameters and the type that it may need.
    pub(super) arguments: Vec<(Arc<Expr>, ParameterSet, Option<IntType>)>,
}

/// Values of the parameters, and the values that they give the request's arguments.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ArgumentSample {
    pub(super) parameters: Vec<(usize, i128)>,
    pub(super) arguments: Vec<Option<i128>>,
}
