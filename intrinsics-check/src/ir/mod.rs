//! LLVM's IR: what the compiler really emitted.

mod calls;
mod debug;
mod file;
mod functions;
mod judge;
mod loops;
mod text;

pub(crate) use self::calls::{emits_code, features_of};
pub(crate) use self::debug::{DebugInfo, Frame, Origin, unescaped};
pub(crate) use self::file::{Checked, Located, check, is_ir};
pub(crate) use self::functions::Functions;
pub(crate) use self::judge::{Found, Subject, judge};
pub(crate) use self::loops::Loops;
pub(crate) use self::text::Module;
