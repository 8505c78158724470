//! The text of `#[llvm_intrinsic(ir = ..)]`.

use super::context::ItemContext;
use super::reader::CrateReader;
use super::strings::Purpose;
use crate::syntax::{Token, span_of, string_value, ungroup};
use crate::{ReadError, Span, Unresolved};

impl CrateReader<'_> {
    /// The text, and the literal or the file that holds it. `item` is the function with its attributes.
    pub(super) fn ir_text(
        &mut self,
        tokens: &[Token],
        span: &Span,
        item: &[Token],
        context: &ItemContext,
    ) -> Result<Result<(String, Span), Unresolved>, ReadError> {
        if let Some(text) = string_value(tokens) {
            return Ok(Ok((text, span_of(ungroup(tokens)).unwrap_or_else(|| span.clone()))));
        }
        let values =
            self.strings(tokens, Purpose::Ir { item }, context).map_err(|it| it.at(span))?;
        let Ok([(_, only)]) = <[_; 1]>::try_from(values) else {
            return Ok(Err(Unresolved::unsupported(span.text(), "depends on `cfg`")));
        };
        Ok(match only.unresolved {
            Some(reason) => Err(reason),
            None => Ok((only.known, only.file.unwrap_or_else(|| span.clone()))),
        })
    }
}
