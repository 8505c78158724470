//! Where the text of `ir = ..` stands, so that a message can name its lines.

use std::path::PathBuf;

use intrinsics_core::internal::line_in_source;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Error, Expr, Result};

use crate::link_name;

pub(crate) struct IrSource {
    written: Expr,
    /// That of `include_str!`.
    file: Option<PathBuf>,
}

impl IrSource {
    /// Also gives the text.
    pub(crate) fn read(mut written: Expr) -> Result<(Self, String)> {
        while let Expr::Group(group) = written {
            written = *group.expr;
        }
        let string = |it: &Expr| {
            link_name::value(it)
                .map_err(|(_, why)| Error::new_spanned(it, format!("the IR is not known: {why}")))
        };
        let Some(call) = include(&written) else {
            let text = string(&written)?;
            return Ok((Self { written, file: None }, text));
        };
        let arguments = call.parse_body_with(
            syn::punctuated::Punctuated::<Expr, syn::Token![,]>::parse_terminated,
        )?;
        let name = arguments.first().map(string).transpose()?.unwrap_or_default();
        let beside = proc_macro::is_available().then(|| call.path.span().unwrap().local_file());
        let file = beside.flatten().unwrap_or_default().with_file_name("").join(name);
        let text = std::fs::read_to_string(&file).map_err(|error| {
            Error::new_spanned(call, format!("could not read `{}`: {error}", file.display()))
        })?;
        Ok((Self { written, file: Some(file) }, text))
    }

    pub(crate) fn span(&self) -> Span {
        self.written.span()
    }

    /// An item that has cargo build the crate again when the file changes.
    pub(crate) fn dependency(&self) -> Option<TokenStream> {
        let written = &self.written;
        self.file.as_ref().map(|_| quote!(const _: () = _ = #written;))
    }

    /// Lines that show a line of the IR. Stable Rust can't put a span on a part of a literal.
    pub(crate) fn excerpt(&self, text: &str, line: usize) -> String {
        let shown = text.lines().nth(line - 1).unwrap_or_default().trim();
        let place = match (&self.file, &self.written) {
            (Some(file), _) => Some(format!("{}:{line}, ", file.display())),
            (_, Expr::Lit(literal)) if proc_macro::is_available() => {
                let (source, span) =
                    (literal.to_token_stream().to_string(), literal.span().unwrap());
                line_in_source(&source, text, line).map(|found| {
                    let before = &source[..found.as_ptr().addr() - source.as_ptr().addr()];
                    format!("{}:{}, ", span.file(), span.line() + before.matches('\n').count())
                })
            }
            _ => None,
        };
        format!("\nat {}line {line} of the IR:\n    {shown}", place.unwrap_or_default())
    }
}

fn include(written: &Expr) -> Option<&syn::Macro> {
    let Expr::Macro(call) = written else { return None };
    call.mac.path.segments.last().is_some_and(|it| it.ident == "include_str").then_some(&call.mac)
}
