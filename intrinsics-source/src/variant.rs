//! What a declaration is on one target.

use crate::{CfgCondition, LinkName, Span, Unresolved};
use intrinsics_core::{RustSignature, RustType};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// One meaning of a declaration on one target. Equality and hashing ignore `assumed`, so that
/// variants can be merged across targets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variant {
    /// The name that it links to.
    pub link_name: LinkName,
    /// The signature, unless the item couldn't be parsed or expanded.
    pub signature: Result<ResolvedSignature, Unresolved>,
    /// The unknown options that select this variant, when the declaration has others.
    pub assumed: Option<CfgCondition>,
}

/// Why a [`Variant`] has no [`RustSignature`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnresolvedSignature {
    /// What couldn't be worked out.
    pub reason: Unresolved,
    /// The first unresolved type, or `None` if the item couldn't be parsed or expanded.
    pub span: Option<Span>,
}

impl Variant {
    /// The signature that core checks. It leaves out const parameters.
    pub fn rust_signature(&self) -> Result<RustSignature, UnresolvedSignature> {
        let unparsed =
            |reason: &Unresolved| UnresolvedSignature { reason: reason.clone(), span: None };
        let signature = self.signature.as_ref().map_err(unparsed)?;
        let ty = |part: &Parameter| {
            part.ty
                .clone()
                .map_err(|reason| UnresolvedSignature { reason, span: Some(part.span.clone()) })
        };
        Ok(RustSignature {
            params: signature.parameters.iter().map(ty).collect::<Result<_, _>>()?,
            result: ty(&signature.output)?,
            variadic: signature.variadic,
        })
    }
}

impl PartialEq for Variant {
    fn eq(&self, other: &Self) -> bool {
        self.link_name == other.link_name && self.signature == other.signature
    }
}

impl Eq for Variant {}

impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.link_name, &self.signature).hash(state);
    }
}

/// The parameters and result of a declaration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ResolvedSignature {
    /// The const parameters of a [bodiless function](crate::DeclarationForm::OutsideBlock).
    pub const_parameters: Vec<Parameter>,
    /// The parameters that are configured in.
    pub parameters: Vec<Parameter>,
    /// The result. Its name is empty; if none is written it is `()`, at the closing parenthesis.
    pub output: Parameter,
    /// Whether the parameters end in `...`.
    pub variadic: bool,
}

/// A parameter or a result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name, or `_`.
    pub name: Arc<str>,
    /// Its type as written, after the substitution of macro variables.
    pub text: Arc<str>,
    /// Where the type was written.
    pub span: Span,
    /// Its type.
    pub ty: Result<RustType, Unresolved>,
}
