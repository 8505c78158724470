//! A crate that has been read.

use crate::cfg::Atom;
use crate::loader::SourceLoader;
use crate::read::{self, ReadMode};
use crate::resolve::CrateResolver;
use crate::{
    ArgumentValue, CallInstance, CalledItem, Cfg, CfgCondition, Declaration, Doubt, Edition,
    Environment, Gate, Notice, ReadError, SourceFunction, WrittenCall, unreached,
};
use foldhash::HashSet;
use intrinsics_core::IntType;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The declarations of one crate, for every target at once. It can be shared between threads.
pub struct CrateSource {
    root: PathBuf,
    prefix: String,
    declarations: Vec<Declaration>,
    functions: Vec<SourceFunction>,
    calls: Vec<WrittenCall>,
    doubtful_calls: Vec<(WrittenCall, Doubt)>,
    resolver: Arc<CrateResolver>,
    notices: Vec<Notice>,
    gates: Vec<Gate>,
    reached: HashSet<PathBuf>,
}

impl CrateSource {
    /// Reads the crate whose root file is `root`, keeping the declarations whose link name starts
    /// with `prefix`.
    pub fn read(
        root: &Path,
        edition: Edition,
        prefix: &str,
        environment: Arc<dyn Environment>,
    ) -> Result<Self, ReadError> {
        let found = read::read_file(
            root,
            edition,
            environment,
            &SourceLoader,
            ReadMode::Declarations { prefix },
        )?;
        let resolver = Arc::new(CrateResolver::new(found.unit));
        let declare = |data| Declaration { data, resolver: resolver.clone() };
        Ok(Self {
            root: root.to_owned(),
            prefix: prefix.to_owned(),
            declarations: found.declarations.into_iter().map(declare).collect(),
            functions: found.functions,
            calls: found.calls,
            doubtful_calls: found.doubtful_calls,
            resolver: resolver.clone(),
            notices: found.notices,
            gates: found.gates,
            reached: found.reached,
        })
    }

    /// Every declaration, in an order that depends only on the source.
    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// The functions and methods with a body. After them comes an entry for each `static`, `const`
    /// or macro call that is outside any function and has a [doubtful call](Self::doubtful_calls).
    pub fn functions(&self) -> &[SourceFunction] {
        &self.functions
    }

    /// The calls of declarations, and those of their wrappers that should be inlined.
    pub fn calls(&self) -> &[WrittenCall] {
        &self.calls
    }

    /// The uses of declarations that are not in [`calls`](Self::calls), each with the reason. Each
    /// callee is a [`CalledItem::Declaration`].
    pub fn doubtful_calls(&self) -> &[(WrittenCall, Doubt)] {
        &self.doubtful_calls
    }

    /// Whether a call is compiled only with a target feature: `cfg` sets it, the caller's
    /// `#[target_feature]` enables it, or a `cfg` or a `compile_error!` insists on it. A feature that
    /// another one implies doesn't count.
    pub fn is_feature_certain(&self, call: &WrittenCall, feature: &str, cfg: &Cfg) -> bool {
        let attributes = self.functions.get(call.caller).into_iter().flat_map(|it| &it.features);
        let enabled = attributes.filter(|(_, name)| name == feature).map(|(it, _)| it.clone());
        let enabled = CfgCondition::any(enabled);
        if enabled.is_true() {
            return true;
        }
        let is_set = CfgCondition::atom(Atom::new("target_feature", Some(feature)));
        let is_compiled = call.condition.and(&call.accepted);
        !CfgCondition::all([is_compiled, enabled.not(), is_set.not()]).may_hold(cfg)
    }

    /// What is known of one of a call's arguments under `cfg`.
    pub fn value(&self, call: &WrittenCall, argument: usize, cfg: &Cfg) -> ArgumentValue {
        self.resolver.value(call, argument, &|index| self.integer_type(call, index, cfg), cfg)
    }

    /// The call with values that the caller's compile-time assertions allow for the const parameters
    /// in its arguments, in ascending order. If those give at most 16 lists of arguments, there is
    /// an instance for each. Otherwise there are the extremes of each parameter and each argument,
    /// and the corners of several parameters. There is always at least one.
    ///
    /// An argument stays [`ArgumentValue::Unknown`] if no assertion bounds a parameter that it uses, or if
    /// an assertion or a branch depends on that parameter in a way that can't be evaluated. The
    /// call of a wrapper gets no values for const parameters.
    pub fn instances(&self, call: &WrittenCall, cfg: &Cfg) -> Vec<CallInstance> {
        self.resolver.instances(call, &|index| self.integer_type(call, index, cfg), cfg)
    }

    /// Whether an argument is arithmetic on constants that an unoptimised build with overflow checks
    /// doesn't hand to LLVM as a constant. That is so if, outside a `const` block, it multiplies
    /// integers, or adds or subtracts signed ones.
    pub fn is_overflow_checked(&self, call: &WrittenCall, index: usize, cfg: &Cfg) -> bool {
        self.resolver.is_overflow_checked(call, index, &|it| self.integer_type(call, it, cfg), cfg)
    }

    /// The type of the parameter that takes an argument, if it is a declaration's and an integer.
    fn integer_type(&self, call: &WrittenCall, argument: usize, cfg: &Cfg) -> Option<IntType> {
        let CalledItem::Declaration(index) = call.callee else { return None };
        self.declarations.get(index)?.integer_type(argument, cfg)
    }

    /// The feature gates of its root.
    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    /// The module files and includes that couldn't be followed.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// Searches the root's folder for files that have matching link names but that no module
    /// reaches. These are not in [`notices`](Self::notices), because the files beside a lone file
    /// are not part of its crate.
    pub fn unreached_files(&self) -> Vec<Notice> {
        unreached::files(&self.root, &self.reached, &self.prefix)
    }

    /// Every file that was read, by its canonical path, and each missing file of an `include_str!`.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.reached.iter().map(PathBuf::as_path)
    }

    /// Whether the file at `path` was read as part of this crate.
    pub fn reaches(&self, path: &Path) -> bool {
        dunce::canonicalize(path).is_ok_and(|path| self.reached.contains(&path))
    }
}

impl std::fmt::Debug for CrateSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CrateSource").field("root", &self.root).finish_non_exhaustive()
    }
}
