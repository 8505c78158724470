//! Decides which arguments are certainly constants. A name among them may be a `static`.

use crate::WrittenCall;
use crate::model::{ArgumentExpr, ConstParameter, ScopeId};
use crate::names::FunctionResolver;
use crate::syntax::{Expr, RustPath, TypeExpr};
use foldhash::HashMap;
use intrinsics_core::RustType;
use std::sync::Arc;

/// Whether each path that has been looked up names a constant.
#[derive(Default)]
pub(super) struct Constness(HashMap<(ScopeId, RustPath), bool>);

impl Constness {
    /// Marks the constant arguments of a call that has not been cloned yet.
    pub(super) fn mark(
        &mut self,
        call: &mut WrittenCall,
        scope: ScopeId,
        names: &mut FunctionResolver<'_>,
    ) {
        let parameters = call.generics.as_ref().map_or(&[][..], |it| &it.parameters);
        let mut is_item = |path: &RustPath| {
            *self.0.entry((scope, path.clone())).or_insert_with(|| names.is_constant(scope, path))
        };
        for argument in Arc::get_mut(&mut call.arguments).into_iter().flatten() {
            if let ArgumentExpr::Constant(value) | ArgumentExpr::Generic(value, _) =
                &argument.operand
            {
                argument.is_constant = is_constant(value, parameters, &mut is_item);
            }
        }
    }
}

fn is_constant(
    expression: &Expr,
    parameters: &[ConstParameter],
    is_item: &mut dyn FnMut(&RustPath) -> bool,
) -> bool {
    match expression {
        Expr::Const(_) => true,
        Expr::Named(TypeExpr::Path(path)) => {
            let is_of_primitive = matches!(&path.segments[..], [ty, name]
                if RustType::primitive(&ty.name).is_some() && !name.name.contains(char::is_lowercase));
            is_of_primitive
                || parameters.iter().any(|it| path.as_name() == Some(&it.name))
                || is_item(path)
        }
        Expr::Named(_) | Expr::Unresolved(_) => false,
        _ => expression.operands().iter().all(|it| is_constant(it, parameters, is_item)),
    }
}
