//! Choosing, for each LLVM major, between the embedded table and a real libLLVM.

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use intrinsics_core::live::{Live, toolchain_library};
use intrinsics_core::{Checker, Oracle, Report, RustcVersion, Table, Verdict};
use intrinsics_db::{NEWEST, OLDEST};

use crate::args::{OracleArgs, OracleKind};
use crate::report::shell;
use crate::toolchain::Toolchain;

/// One LLVM major, and whoever speaks for it.
pub(crate) struct Llvm {
    checker: Checker,
    rustc: RustcVersion,
    /// Asked about names that the table lacks. Starting it is put off until there is one.
    second_opinion: OnceLock<Option<Checker>>,
    /// Whether an older table stands in for the LLVM that was meant, which may have more names.
    pub(crate) is_substitute: bool,
}

impl Llvm {
    /// Each major that the flags ask for, in ascending order.
    pub(crate) fn chosen(args: &OracleArgs) -> Result<Vec<Self>> {
        let rustc = match args.rustc_version {
            Some(version) => version,
            None => Toolchain::active()?.version,
        };
        let mut given = args.llvm_lib.as_deref().map(start).transpose()?;
        let mut majors = match (&args.llvm[..], &given) {
            ([], Some(live)) => vec![live.llvm()],
            ([], None) => vec![Toolchain::active()?.llvm()?],
            (majors, _) => majors.to_vec(),
        };
        majors.sort_unstable();
        majors.dedup();
        if let Some((live, path)) = given.as_ref().zip(args.llvm_lib.as_ref()) {
            let (major, path) = (live.llvm(), path.display());
            ensure!(majors.contains(&major), "`{path}` is LLVM {major}, which `--llvm` leaves out");
        }
        let choose = |major| {
            let given = given.take_if(|live| live.llvm() == major);
            Self::new(major, rustc, args.oracle, given)
        };
        majors.into_iter().map(choose).collect()
    }

    fn new(major: u32, rustc: RustcVersion, kind: OracleKind, given: Option<Live>) -> Result<Self> {
        let alone = |checker| Self {
            checker,
            rustc,
            second_opinion: OnceLock::from(None),
            is_substitute: false,
        };
        if let Some(table) = Table::of(major).filter(|_| kind != OracleKind::Live) {
            shell::detail("Using", &format!("the table of LLVM {major}"));
            let second_opinion = match (kind, given) {
                (OracleKind::Tables, _) => OnceLock::from(None),
                (_, Some(live)) => OnceLock::from(Some(Checker::new(live, rustc))),
                (_, None) => OnceLock::new(),
            };
            return Ok(Self { second_opinion, ..alone(Checker::new(table, rustc)) });
        }
        let cause = match kind {
            OracleKind::Tables => "`--oracle tables` forbids asking it".to_owned(),
            _ => match given.map_or_else(|| start_active(major), Ok) {
                Ok(live) => return Ok(alone(Checker::new(live, rustc))),
                Err(error) if kind == OracleKind::Live => return Err(error),
                Err(error) => format!("{error:#}"),
            },
        };
        if major < OLDEST || Toolchain::active().and_then(Toolchain::llvm).ok() != Some(major) {
            bail!(
                "LLVM {major} is not supported: the tables cover {OLDEST} to {NEWEST}, and {cause}"
            );
        }
        shell::warning(&format!(
            "LLVM {major} is newer than the tables, and {cause}; \
             checking against LLVM {NEWEST}, with unknown names as warnings"
        ));
        Ok(Self { is_substitute: true, ..alone(Checker::new(Table::nearest(major), rustc)) })
    }

    pub(crate) fn major(&self) -> u32 {
        self.checker.llvm()
    }

    pub(crate) fn ask(&self, question: impl Fn(&Checker) -> Report) -> Report {
        let report = question(&self.checker);
        let start = || start_active(self.major()).ok().map(|live| Checker::new(live, self.rustc));
        match report.verdict {
            Verdict::Unknown { .. } => {
                self.second_opinion.get_or_init(start).as_ref().map_or(report, question)
            }
            _ => report,
        }
    }
}

fn start(library: &Path) -> Result<Live> {
    shell::detail("Loading", &library.display().to_string());
    Ok(Live::start(library, std::env::current_exe()?)?)
}

/// The active toolchain's libLLVM, if it is of this major.
fn start_active(major: u32) -> Result<Live> {
    let toolchain = Toolchain::active()?;
    let active = toolchain.llvm()?;
    ensure!(
        active == major,
        "the active toolchain has LLVM {active}; name a libLLVM {major} with `--llvm-lib`"
    );
    let sysroot = toolchain.sysroot()?;
    let library = toolchain_library(sysroot)
        .with_context(|| format!("the toolchain `{}` has no shared libLLVM", sysroot.display()))?;
    start(&library)
}
