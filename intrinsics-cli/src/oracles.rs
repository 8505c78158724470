//! Choosing, for each LLVM major, between the embedded table and a real libLLVM.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use intrinsics_core::internal::listed;
use intrinsics_core::live::{Live, named_library};
use intrinsics_core::{Checker, Level, Lint, Oracle, RustcVersion, Table};
use intrinsics_db::{NEWEST, OLDEST};

use crate::args::{OracleArgs, OracleKind};
use crate::project::Crate;
use crate::report::shell;
use crate::settings::Settings;
use crate::toolchain;

/// One LLVM major, and whoever speaks for it.
pub(crate) struct Llvm {
    pub(crate) checker: Checker,
    /// Whether an older table stands in for the LLVM that was meant, which may have more names.
    is_substitute: bool,
}

impl Llvm {
    /// Each major that the flags ask for, in ascending order.
    pub(crate) fn chosen(args: &OracleArgs) -> Result<Vec<Self>> {
        let rustc = match args.rustc_version {
            Some(version) => version,
            None => toolchain::active()?.version,
        };
        // With only tables and the majors given, nothing depends on the variable's library.
        let is_needed =
            args.llvm_lib.is_some() || args.llvm.is_empty() || args.oracle != OracleKind::Tables;
        let mut given =
            given_library(args).filter(|_| is_needed).as_deref().map(start).transpose()?;
        let mut majors = match (&args.llvm[..], &given) {
            ([], Some(live)) => vec![live.llvm()],
            ([], None) => vec![toolchain::llvm()?],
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

    /// The majors that any of the crates needs, which become part of each one's `settings`.
    pub(crate) fn for_crates(
        args: &OracleArgs,
        crates: &[Crate],
        settings: &mut [Settings],
    ) -> Result<Vec<Self>> {
        let by_flags = !args.llvm.is_empty() || args.llvm_lib.is_some();
        let configured =
            crates.iter().zip(&*settings).filter(|(_, it)| !by_flags && !it.llvms.is_empty());
        let tables =
            configured.flat_map(|(krate, _)| krate.package.iter().flat_map(|it| &it.metadata));
        let manifests: BTreeSet<_> = tables
            .filter(|(_, table)| table.get("llvm").is_some())
            .map(|(manifest, _)| format!("`{}`", manifest.display()))
            .collect();
        if manifests.is_empty() {
            let llvms = Self::chosen(args)?;
            settings.iter_mut().for_each(|it| it.llvms = llvms.iter().map(Self::major).collect());
            return Ok(llvms);
        }
        for settings in settings.iter_mut().filter(|it| it.llvms.is_empty()) {
            settings.llvms.push(Self::sole(args)?.major());
        }
        let llvm = settings.iter().flat_map(|it| it.llvms.clone()).collect();
        Self::chosen(&OracleArgs { llvm, ..args.clone() })
            .with_context(|| format!("could not use `llvm` in {}", listed(manifests, "or")))
    }

    /// The major of a command that takes only one.
    pub(crate) fn sole(args: &OracleArgs) -> Result<Self> {
        let [only]: [Self; 1] =
            Self::chosen(args)?.try_into().ok().context("this command takes only one `--llvm`")?;
        Ok(only)
    }

    fn new(major: u32, rustc: RustcVersion, kind: OracleKind, given: Option<Live>) -> Result<Self> {
        let alone = |checker| Self { checker, is_substitute: false };
        if let Some(table) = Table::of(major).filter(|_| kind != OracleKind::Live) {
            shell::detail("Using", &format!("the table of LLVM {major}"));
            let checker = Checker::new(table, rustc);
            return Ok(alone(match kind {
                OracleKind::Tables => checker,
                _ => checker.with_second_opinion(move || given.or_else(|| second_opinion(major))),
            }));
        }
        let cause = match kind {
            OracleKind::Tables => "`--oracle tables` forbids asking it".to_owned(),
            _ => match given.map_or_else(|| start_active(major), Ok) {
                Ok(live) => return Ok(alone(Checker::new(live, rustc))),
                Err(error) if kind == OracleKind::Live => return Err(error),
                Err(error) => format!("{error:#}"),
            },
        };
        if major < OLDEST || toolchain::llvm().ok() != Some(major) {
            bail!(
                "LLVM {major} is not supported: the tables cover {OLDEST} to {NEWEST}, and {cause}"
            );
        }
        shell::warning(&format!(
            "LLVM {major} is newer than the tables, and {cause}; \
             checking against LLVM {NEWEST}, with unknown names as warnings"
        ));
        Ok(Self { checker: Checker::new(Table::nearest(major), rustc), is_substitute: true })
    }

    pub(crate) fn major(&self) -> u32 {
        self.checker.llvm()
    }

    pub(crate) fn default_level(&self, lint: Lint) -> Level {
        if self.is_substitute && lint == Lint::UnknownIntrinsic {
            Level::Warn
        } else {
            lint.level()
        }
    }
}

/// The libLLVM of this major: the one that the flags name, or else the toolchain's.
pub(crate) fn library(args: &OracleArgs, major: u32) -> Result<Live> {
    let given = given_library(args).as_deref().map(start).transpose()?;
    given.filter(|live| live.llvm() == major).map_or_else(|| start_active(major), Ok)
}

/// The flag beats the variable.
fn given_library(args: &OracleArgs) -> Option<PathBuf> {
    args.llvm_lib.clone().or_else(named_library)
}

fn start(library: &Path) -> Result<Live> {
    shell::detail("Loading", &library.display().to_string());
    Ok(Live::start(library, std::env::current_exe()?)?)
}

/// The table's verdict stands without one, so only a libLLVM that is there and fails is mentioned.
fn second_opinion(major: u32) -> Option<Live> {
    let unasked =
        |error| shell::warning(&format!("unknown names get no second opinion: {error:#}"));
    start(&active_library(major).ok()?).map_err(unasked).ok()
}

fn start_active(major: u32) -> Result<Live> {
    start(&active_library(major)?)
}

/// The active toolchain's libLLVM, if it is of this major.
fn active_library(major: u32) -> Result<PathBuf> {
    let active = toolchain::llvm()?;
    ensure!(
        active == major,
        "the active toolchain has LLVM {active}; name a libLLVM {major} with `--llvm-lib`"
    );
    Ok(toolchain::active()?.library()?)
}
