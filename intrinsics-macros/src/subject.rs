//! What the attribute on a function makes a shim of: an intrinsic, or a function of IR.

use intrinsics_core::attribute::LINK_PREFIX;
use intrinsics_shim::IrFunction;
use proc_macro2::{Span, TokenStream};
use syn::spanned::Spanned;
use syn::{Error, Expr, Result};

use crate::includes::Includes;
use crate::options::WrittenOptions;
use crate::strings::Evaluated;

pub(crate) struct Subject {
    /// The name of the intrinsic, or of the function of IR.
    pub(crate) name: String,
    pub(crate) span: Span,
    /// See [`Evaluated::guard`]. Every expansion that depends on the subject must have it.
    pub(crate) guard: Option<TokenStream>,
}

impl Subject {
    /// Evaluates the intrinsic's name or `ir`. The text of `ir` is stored in the options.
    pub(crate) fn read(options: &mut WrittenOptions, includes: &Includes) -> Result<Self> {
        let evaluate = |written: &Expr, what: &str| {
            Evaluated::new(written, includes).map_err(|unknown| {
                Error::new_spanned(written, format!("{what} is not known: {}", unknown.reason))
            })
        };
        if let Some(source) = &mut options.ir {
            let ir = evaluate(&source.written, "the IR")?;
            source.set_files(&ir.files);
            options.values.set_ir(&ir.text);
            let name = IrFunction::name_in(&ir.text, options.values.function.as_deref());
            return Ok(Self {
                name,
                span: source.written.span(),
                guard: ir.guard(&source.written),
            });
        }
        let written =
            options.link_name.as_ref().expect("an attribute on a function has one of them");
        let name = evaluate(written, "the name")?;
        if !name.text.starts_with(LINK_PREFIX) {
            return Err(Error::new_spanned(
                written,
                "the name of an intrinsic starts with `llvm.`",
            ));
        }
        Ok(Self { guard: name.guard(written), name: name.text, span: written.span() })
    }
}
