//! The text of an `include_str!`.

use super::context::ItemContext;
use super::reader::CrateReader;
use crate::syntax::Token;
use crate::{SourceFile, Span, Unresolved};

impl CrateReader<'_> {
    /// Reads the file that rustc would, and gives a span over all of it.
    pub(super) fn included_text(
        &mut self,
        name: &str,
        context: &ItemContext,
    ) -> Result<Span, Unresolved> {
        let path = context.location.file_folder.join(name);
        // A build script must also watch a file that is still missing.
        self.found.reached.insert(dunce::canonicalize(&path).unwrap_or_else(|_| path.clone()));
        match SourceFile::read(&path, self.found.unit.id) {
            Ok(file) => Ok(Span::new(&file, 0..file.text().len())),
            Err(error) => Err(Unresolved::unknown(call_text(name), &format!("fails: {error}"))),
        }
    }
}

/// Checks that `#[llvm_intrinsic]` finds the text that rustc includes. It sees only the tokens of
/// its `item`. If macros in other folders wrote all of them, it looks beside the `call` itself.
pub(super) fn check_attribute_finds(
    included: &Span,
    name: &str,
    call: &Token,
    item: &[Token],
    context: &ItemContext,
) -> Result<(), Unresolved> {
    let folder = &context.location.file_folder;
    let is_callers = |token: &Token| token.span.file().path().parent() == Some(folder);
    let has_same_text = || {
        let beside = call.span.file().path().with_file_name("").join(name);
        SourceFile::read(&beside, included.file().unit).is_ok_and(|it| it.text() == included.text())
    };
    if item.iter().any(is_callers) || has_same_text() {
        return Ok(());
    }
    let reason = "is relative to a macro call that passes nothing to the function, so the attribute \
                  can't find the file";
    Err(Unresolved::unsupported(call_text(name), reason))
}

fn call_text(name: &str) -> String {
    format!("include_str!({name:?})")
}
