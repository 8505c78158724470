//! Where the text of `ir = ..` stands, so that a message can name its lines.

use std::path::PathBuf;

use intrinsics_core::attribute::StringMacro;
use intrinsics_shim::line_in_source;
use quote::ToTokens;
use syn::Expr;
use syn::spanned::Spanned;

pub(crate) struct IrSource {
    pub(crate) written: Expr,
    /// The file, if the whole text is one `include_str!`.
    file: Option<PathBuf>,
}

impl IrSource {
    pub(crate) fn new(mut written: Expr) -> Self {
        while let Expr::Group(group) = written {
            written = *group.expr;
        }
        Self { written, file: None }
    }

    /// Takes note of the files that the text was read from.
    pub(crate) fn set_files(&mut self, files: &[PathBuf]) {
        let Expr::Macro(call) = &self.written else { return };
        let name = call.mac.path.segments.last().map(|it| it.ident.to_string());
        if StringMacro::named(&name.unwrap_or_default()) == Some(StringMacro::IncludeStr) {
            self.file = files.first().cloned();
        }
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
