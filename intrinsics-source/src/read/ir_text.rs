//! The text of `#[llvm_intrinsic(ir = ..)]`.

use super::context::Context;
use super::macro_paths::macro_name;
use super::reader::Reader;
use crate::syntax::{Cursor, Token, span_of, string_value, ungroup};
use crate::{Error, SourceFile, Span, Unresolved};

impl Reader<'_> {
    /// The text, and the literal or the file that holds it.
    pub(super) fn ir_text(
        &mut self,
        tokens: &[Token],
        span: &Span,
        context: &Context,
    ) -> Result<Result<(String, Span), Unresolved>, Error> {
        // A literal may be longer than any other string that is evaluated.
        if let Some(text) = string_value(tokens) {
            return Ok(Ok((text, span_of(ungroup(tokens)).unwrap_or_else(|| span.clone()))));
        }
        let call = Cursor::new(ungroup(tokens)).macro_call();
        let include = call.filter(|(path, _)| macro_name(path) == "include_str").map(|it| it.1);
        let values = self.strings(include.unwrap_or(tokens), context).map_err(|it| it.at(span))?;
        let string = match &values[..] {
            [(_, only)] => only.unresolved.clone().map_or(Ok(only.known.clone()), Err),
            _ => Err(Unresolved::unsupported(span.text(), "depends on `cfg`")),
        };
        let (Ok(name), Some(_)) = (&string, include) else {
            return Ok(string.map(|text| (text, span.clone())));
        };
        let path = span.file().path().with_file_name("").join(name);
        Ok(match SourceFile::read(&path, span.file().unit) {
            Ok(file) => {
                self.found.reached.extend(dunce::canonicalize(&path));
                Ok((file.text().to_owned(), Span::new(&file, 0..file.text().len())))
            }
            Err(error) => Err(Unresolved::unknown(span.text(), &format!("fails: {error}"))),
        })
    }
}
