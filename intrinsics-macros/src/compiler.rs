//! The rustc that runs the macros, and its LLVM.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, OnceLock};

use intrinsics_core::toolchain::Toolchain;
use intrinsics_core::{Checker, OracleError, OracleKind, RustcVersion, Table};
use intrinsics_db::{NEWEST, OLDEST};

pub(crate) static TOOLCHAIN: LazyLock<Toolchain> = LazyLock::new(|| {
    let version = include_str!(concat!(env!("OUT_DIR"), "/rustc.txt"));
    Toolchain::running(version).expect("the facade's build script has parsed it")
});

/// Whether rustc generates code with something other than LLVM, such as Cranelift or GCC.
pub(crate) fn has_other_back_end() -> bool {
    // The macro runs inside rustc, so these are its arguments. The last choice counts.
    let chosen = std::env::args_os().rev().find_map(|argument| {
        let option = argument.to_str()?.trim_start_matches("-Z");
        option.strip_prefix("codegen-backend=").map(|name| name != "llvm")
    });
    chosen.unwrap_or(TOOLCHAIN.llvm.is_none())
}

pub(crate) struct Compiler {
    pub(crate) checker: Checker,
    pub(crate) rustc: RustcVersion,
    /// Set if a table stands in for an LLVM that it does not describe.
    substitution: Option<String>,
    has_warned: AtomicBool,
}

impl Compiler {
    pub(crate) fn active() -> &'static Self {
        static ACTIVE: LazyLock<Compiler> = LazyLock::new(|| {
            // A rustc with another back end implements the intrinsics of a recent LLVM.
            let newest = Table::nearest(u32::MAX).major();
            Compiler::new(TOOLCHAIN.version, TOOLCHAIN.llvm.unwrap_or(newest), start_live)
        });
        &ACTIVE
    }

    /// The same rustc with the table of an LLVM major, or else the nearest one.
    pub(crate) fn of_table(llvm: u32) -> &'static Self {
        static ALL: [OnceLock<Compiler>; (NEWEST - OLDEST + 1) as usize] =
            [const { OnceLock::new() }; _];
        let llvm = Table::nearest(llvm).major();
        let no_library = || Err::<Table, _>(OracleError::new("the table is enough"));
        ALL[(llvm - OLDEST) as usize].get_or_init(|| Self::new(TOOLCHAIN.version, llvm, no_library))
    }

    pub(crate) fn new<O: intrinsics_core::Oracle + 'static>(
        rustc: RustcVersion,
        llvm: u32,
        start: fn() -> Result<O, OracleError>,
    ) -> Self {
        let (checker, cause) = Checker::choose(llvm, rustc, OracleKind::Auto, start)
            .expect("`Auto` falls back to a table");
        let substitution = cause.map(|cause| {
            format!(
                "there is no table for LLVM {llvm}, and {cause}; `llvm.*` declarations are \
                 checked against LLVM {}, with unknown names as warnings",
                checker.llvm()
            )
        });
        Self { checker, rustc, substitution, has_warned: AtomicBool::new(false) }
    }

    /// The warning about a substitute table, the first time that it is asked for.
    pub(crate) fn take_warning(&self) -> Option<&str> {
        self.substitution.as_deref().filter(|_| !self.has_warned.swap(true, Ordering::Relaxed))
    }
}

#[cfg(feature = "shims")]
fn start_live() -> Result<intrinsics_core::live::Live, OracleError> {
    use intrinsics_core::live::{Live, load_library, worker_program};
    // rustc compiles an extern block with its own LLVM, so a library of another major is passed over.
    load_library(
        TOOLCHAIN.llvm,
        None,
        || Ok(&TOOLCHAIN),
        |library| Live::load(library, worker_program(env!("WORKER"))),
    )
}

#[cfg(not(feature = "shims"))]
fn start_live() -> Result<Table, OracleError> {
    Err(OracleError::new("asking the toolchain's own needs the feature `shims`"))
}
