//! Judging modules of LLVM's IR, which is what the compiler really emitted.

mod calls;
mod compile;
mod features;
mod file;
mod frames;
mod index;
mod judge;

pub(crate) use self::compile::{Excerpts, FunctionOutcome, compile_functions};
pub(crate) use self::features::FeatureAttributes;
pub(crate) use self::file::{Checked, check, is_ir};
pub(crate) use self::frames::{FramedFunction, SourceFrame};
pub(crate) use self::index::{CodeSite, ModuleIndex, emits_code, is_mangled};
pub(crate) use self::judge::{FindingSubject, ModuleFinding, ModuleJudge};
