//! The LLVM majors of a run, each with its checker.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use intrinsics_core::live::{Live, Trials};
use intrinsics_core::live::{LlvmPath, chosen_library, load_library, load_llvm, worker_program};
use intrinsics_core::prose::{Visible, listed};
use intrinsics_core::{Checker, Oracle, OracleError, OracleKind, RustcVersion, Table};
use intrinsics_db::{NEWEST, OLDEST, OLDEST_DECLARING};

use crate::options::OracleOptions;
use crate::paths::cache_folder;
use crate::session::Session;
use crate::settings::Settings;

/// A checker for each major that the options ask for, in ascending order.
pub(crate) fn checkers(options: &OracleOptions, session: &Arc<Session>) -> Result<Vec<Checker>> {
    let rustc = match options.rustc_version {
        Some(version) => version,
        None => session.rustc_for_defaults()?.version,
    };
    // With only tables and the majors given, nothing depends on the variable's library.
    let is_needed =
        options.llvm_lib.is_some() || options.llvm.is_empty() || options.kind != OracleKind::Tables;
    let mut given = None;
    if is_needed && let Some(path) = chosen_library(options.llvm_lib.as_deref()) {
        given = Some(start(&LlvmPath::Library(path), session)?);
    }
    let majors = match (&options.llvm[..], &given) {
        ([], Some(live)) => BTreeSet::from([live.llvm()]),
        ([], None) => BTreeSet::from([session.default_llvm()?]),
        (majors, _) => majors.iter().copied().collect(),
    };
    if let (Some(live), Some(path)) = (&given, &options.llvm_lib) {
        let (major, path) = (live.llvm(), path.visible());
        ensure!(majors.contains(&major), "`{path}` is LLVM {major}, which `--llvm` leaves out");
    }
    let mut checkers = Vec::new();
    for major in majors {
        let library = given.take_if(|live| live.llvm() == major);
        checkers.push(checker(major, rustc, options, library, session)?);
    }
    Ok(checkers)
}

/// The checkers that any of the crates needs. Each crate's `settings` get the majors that it is
/// checked against: those of the flags, or else of its configuration, or else the default.
pub(crate) fn for_crates(
    options: &OracleOptions,
    settings: &mut [Settings],
    session: &Arc<Session>,
) -> Result<Vec<Checker>> {
    let by_flags = !options.llvm.is_empty() || options.llvm_lib.is_some();
    let configured = settings.iter().filter(|it| !it.llvms.is_empty());
    let manifests = configured.filter_map(|it| it.llvms_source.as_ref());
    let manifests: BTreeSet<_> = manifests.map(|path| format!("`{}`", path.visible())).collect();
    if by_flags || manifests.is_empty() {
        let checkers = checkers(options, session)?;
        for settings in settings {
            settings.llvms = checkers.iter().map(Checker::llvm).collect();
        }
        return Ok(checkers);
    }
    for settings in settings.iter_mut().filter(|it| it.llvms.is_empty()) {
        settings.llvms.push(sole(options, session)?.llvm());
    }
    let llvm = settings.iter().flat_map(|it| it.llvms.clone()).collect();
    checkers(&OracleOptions { llvm, ..options.clone() }, session)
        .with_context(|| format!("could not use `llvm` in {}", listed(manifests, "or")))
}

/// The checker of a command that takes only one major.
pub(crate) fn sole(options: &OracleOptions, session: &Arc<Session>) -> Result<Checker> {
    let mut all = checkers(options, session)?;
    ensure!(all.len() == 1, "this command takes only one `--llvm`");
    Ok(all.remove(0))
}

/// An LLVM of this major that compiles: a libLLVM, or else `llc`.
pub(crate) fn library(options: &OracleOptions, major: u32, session: &Session) -> Result<Live> {
    Ok(load_llvm(
        Some(major),
        options.llvm_lib.as_deref(),
        || session.rustc(),
        |it| start(it, session),
    )?)
}

/// The checker for one major. `given` is the libLLVM that the user named, if it is of that major.
fn checker(
    major: u32,
    rustc: RustcVersion,
    options: &OracleOptions,
    given: Option<Live>,
    session: &Arc<Session>,
) -> Result<Checker> {
    // An old LLVM's table has only declarations, so its library is better.
    let is_old = major < OLDEST;
    let prefers_library = is_old && given.is_some() && options.kind == OracleKind::Auto;
    let kind = if prefers_library { OracleKind::Live } else { options.kind };
    let uses_table = Table::declaring(major).major() == major && kind != OracleKind::Live;
    if uses_table {
        session.events.detail("Using", &format!("the table of LLVM {major}"));
    }
    let chosen = if given.is_some() { chosen_library(options.llvm_lib.as_deref()) } else { None };
    let (owned, named) = (Arc::clone(session), options.llvm_lib.clone());
    let load = move || {
        // The table's verdict stands anyway, so only a libLLVM that is there and fails is mentioned.
        let warn = |error: &OracleError| {
            if uses_table {
                owned.events.warning(&format!("unknown names get no second opinion: {error}"));
            }
        };
        let start = |library: &LlvmPath| start(library, &owned).inspect_err(warn);
        // A table of an old LLVM takes a second opinion from a libLLVM of any major.
        let wanted = if is_old && uses_table { None } else { Some(major) };
        match given {
            Some(live) => Ok(live),
            None => load_library(wanted, named.as_deref(), || owned.rustc(), start),
        }
    };
    let (checker, cause) = Checker::choose(major, rustc, kind, load)?;
    if let Some(cause) = cause {
        ensure!(
            !is_old && session.llvm().ok() == Some(major),
            "LLVM {major} is not supported: the tables cover {OLDEST_DECLARING} to {NEWEST}, and {cause}"
        );
        session.events.warning(&format!(
            "LLVM {major} is newer than the tables, and {cause}; \
             checking against LLVM {NEWEST}, with unknown names as warnings"
        ));
    }
    if options.kind == OracleKind::Tables || options.skips_trials {
        return Ok(checker.with_trials(|| Err("`--oracle tables` runs no trials".to_owned())));
    }
    let session = Arc::clone(session);
    Ok(checker
        .with_trials(move || trials(major, chosen, &session).map_err(|error| error.to_string())))
}

/// The trials of one major, with their cache. They use the `chosen` libLLVM, or else the toolchain's LLVM.
fn trials(major: u32, chosen: Option<PathBuf>, session: &Session) -> Result<Trials> {
    let llvm = match chosen {
        Some(library) => LlvmPath::Library(library),
        None => session.rustc()?.llvm_search().library_or_llc(Some(major))?,
    };
    let trials = Trials::of(&llvm, &worker_program(env!("WORKER")));
    let Some(folder) = cache_folder() else { return Ok(trials) };
    let cache = folder.visible();
    session.events.detail("Trying", &format!("calls with {llvm}, and a cache in {cache}"));
    Ok(trials.cached_in(&folder))
}

fn start(llvm: &LlvmPath, session: &Session) -> Result<Live, OracleError> {
    session.events.detail("Loading", &llvm.to_string());
    Live::load(llvm, worker_program(env!("WORKER")))
}
