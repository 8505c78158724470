//! From LLVM's assembly to Rust's.

mod inline;
mod listing;
mod naked;
mod template;
mod trial;

use intrinsics_core::live::{Live, Output};

pub(crate) use self::inline::{Inline, Operand};
pub(crate) use self::template::Template;
use crate::isa::Processor;
use crate::{Error, Plan};

/// The machine code for one choice of immediates.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Code {
    Inline(Inline),
    /// A function that takes a pointer to each parameter, and then to each result.
    Naked(Template),
}

/// Compiles one plan for one processor.
#[derive(Clone, Copy)]
pub(crate) struct Compiler<'a> {
    pub(crate) live: &'a Live,
    pub(crate) processor: &'a Processor,
    pub(crate) plan: &'a Plan,
    pub(crate) immediates: &'a [i64],
}

impl Compiler<'_> {
    /// Inline assembly if that can be shown to be sound, and else a naked function.
    pub(crate) fn code(self) -> Result<Code, Error> {
        match inline::attempt(self) {
            Ok(Some(inline)) => Ok(Code::Inline(inline)),
            // The markers may be what LLVM stumbled on. If not, it fails again.
            Ok(None) | Err(Error::Llvm(_)) => naked::function(self).map(Code::Naked),
            Err(error) => Err(error),
        }
    }

    /// `functions` are a module without its header.
    fn assemble(self, functions: &str) -> Result<String, Error> {
        let machine = &self.processor.machine;
        let ir = format!("target triple = \"{}\"\n{functions}", machine.triple);
        let text =
            self.live.compile(&ir, machine, Output::Assembly)?.map_err(|it| Error::llvm(&it))?;
        String::from_utf8(text).map_err(|error| Error::Refused(error.to_string()))
    }
}
