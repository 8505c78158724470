//! Whether a declaration is replaced by a shim, and how that gets into the program.

use intrinsics_core::arch::is_gpu;
use intrinsics_core::prose::listed;
use intrinsics_core::{Lanes, Report, RustcVersion, Target};

use super::assembly::{ASSEMBLY_ARCHITECTURES, assembly_since, has_assembly};
use super::interface::Interface;
use crate::refusal::Reason;

/// How a shim gets into a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The attribute writes its assembly.
    Assembly,
    /// The build script hands its bitcode to the linker, since the target has no stable `asm!`.
    Bitcode,
}

impl Route {
    /// The route on a target, or `None` if the target has no shims.
    pub fn of(target: &Target) -> Option<Self> {
        if is_gpu(target.arch()) {
            Some(Self::Bitcode)
        } else {
            has_assembly(target).then_some(Self::Assembly)
        }
    }

    /// The route on a target, unless the target has no shims or `rustc` is too old for them.
    pub fn with(rustc: RustcVersion, target: &Target) -> Result<Self, Reason> {
        let Some(route) = Self::of(target) else {
            return Err(Reason::NoRoute(format!(
                "there are none for {target}; they need stable `asm!`, and exist for the usual \
                 targets of {}",
                listed(ASSEMBLY_ARCHITECTURES, "and")
            )));
        };
        match assembly_since(target.arch()) {
            Some(first) if rustc < first => {
                Err(Reason::NoRoute(format!("`asm!` is stable on {target} from Rust {first}")))
            }
            _ => Ok(route),
        }
    }
}

/// How an intrinsic is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declared {
    /// In a plain extern block.
    InBlock,
    /// In an extern block with `#[llvm_intrinsic]`.
    InCheckedBlock,
    /// As a function without a body.
    OutsideBlock,
    /// As a function whose body runs where no shim can.
    WithFallback,
}

/// The route of the shim that replaces a declaration on `target`, if one does.
pub fn shim_route(report: &Report, declared: Declared, target: &Target) -> Option<Route> {
    let is_wanted = match declared {
        Declared::InBlock => false,
        Declared::InCheckedBlock => report.needs_shim(),
        Declared::OutsideBlock | Declared::WithFallback => true,
    };
    if !is_wanted {
        return None;
    }
    let interface = Interface::new(report, report.expected.as_ref()?).ok()?;
    // A function in an extern block has no const parameters, and stable Rust no scalable vectors.
    let lacks_constants = declared == Declared::InCheckedBlock && !interface.immediates.is_empty();
    let mut values = interface.params.iter().chain(&interface.results);
    if lacks_constants || values.any(|it| matches!(it.stand_in.lanes, Lanes::Scalable(_))) {
        return None;
    }
    Route::of(target)
}
