//! A crate that has been read.

use crate::cfg::Atom;
use crate::loader::SourceLoader;
use crate::model::{DefinedAt, Exports, Links};
use crate::read::{self, ReadMode};
use crate::resolve::CrateResolver;
use crate::{
    ArchUse, ArgumentValue, BlindSpot, CallInstance, CalledItem, Cfg, CfgCondition, Declaration,
    DeclarationForm, Doubt, Edition, Environment, Gate, Notice, ReadError, SourceFunction, Span,
    WrittenCall, unreached,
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
    blind_spots: Vec<BlindSpot>,
    arch_uses: Vec<ArchUse>,
    linked: Vec<Arc<Self>>,
    exports: Exports,
    mixed_blocks: HashSet<Span>,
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
        Self::read_linked(root, edition, prefix, environment, Vec::new())
    }

    /// Like [`read`](Self::read), and also finds the uses of the declarations and procedural macros of
    /// the `linked` crates. Those are its [local](Environment::is_local) dependencies, direct or not.
    pub fn read_linked(
        root: &Path,
        edition: Edition,
        prefix: &str,
        environment: Arc<dyn Environment>,
        linked: Vec<Arc<Self>>,
    ) -> Result<Self, ReadError> {
        let links = &links(&linked);
        let found = read::read_file(
            root,
            edition,
            environment,
            &SourceLoader,
            ReadMode::Declarations { prefix, links },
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
            blind_spots: found.blind_spots,
            arch_uses: found.arch_uses,
            linked,
            exports: found.exports,
            mixed_blocks: found.mixed_blocks,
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

    /// The crates that it was read with.
    pub fn linked(&self) -> &[Arc<Self>] {
        &self.linked
    }

    /// The declaration that a call leads to, unless it is a call of a wrapper.
    pub fn declaration(&self, callee: CalledItem) -> Option<&Declaration> {
        match callee {
            CalledItem::Declaration(index) => self.declarations.get(index),
            CalledItem::Linked { source, declaration } => {
                self.linked.get(source)?.declarations.get(declaration)
            }
            CalledItem::Wrapper(_) => None,
        }
    }

    /// The names by which another crate may come to call a declaration: those of the declarations, of
    /// their aliases, of the macros that lead to them, and of any procedural macros.
    pub fn exported_names(&self) -> impl Iterator<Item = &str> {
        self.exports.names().map(String::as_str)
    }

    /// Whether a declaration's extern block has nothing but declarations of intrinsics.
    pub fn has_block_to_itself(&self, declaration: &Declaration) -> bool {
        declaration.block_keyword().is_some_and(|keyword| !self.mixed_blocks.contains(keyword))
    }

    /// The places that may call a declaration, with no telling which.
    pub fn blind_spots(&self) -> &[BlindSpot] {
        &self.blind_spots
    }

    /// The paths through a module of `core::arch`.
    pub fn arch_uses(&self) -> &[ArchUse] {
        &self.arch_uses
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

    /// The uses of declarations that are not in [`calls`](Self::calls), each with the reason.
    pub fn doubtful_calls(&self) -> &[(WrittenCall, Doubt)] {
        &self.doubtful_calls
    }

    /// Whether a call is compiled only with a target feature: `cfg` sets it, the caller's
    /// `#[target_feature]` enables it, or a `cfg` or a `compile_error!` insists on it. A feature that
    /// another one implies doesn't count.
    pub fn is_feature_certain(&self, call: &WrittenCall, feature: &str, cfg: &Cfg) -> bool {
        // An attribute macro may move the code into another function.
        let caller = self.functions.get(call.caller).filter(|it| !it.has_unknown_attribute);
        let attributes = caller.into_iter().flat_map(|it| &it.features);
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
        self.declaration(call.callee)?.integer_type(argument, cfg)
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

fn links(linked: &[Arc<CrateSource>]) -> Links {
    let mut links = Links::default();
    for (source, other) in linked.iter().enumerate() {
        let Exports { functions, macros, procedural } = &other.exports;
        links.exports.functions.extend(functions.iter().cloned());
        links.exports.macros.extend(macros.iter().cloned());
        links.exports.procedural.extend(procedural.iter().cloned());
        let has_link_name = |path| {
            let text = std::fs::read_to_string(path).unwrap_or_default();
            text.contains(&other.prefix) || text.contains("link_name")
        };
        if !procedural.is_empty() && other.files().any(has_link_name) {
            links.declaring_macros.extend(procedural.iter().cloned());
        }
        for (declaration, written) in other.declarations.iter().enumerate() {
            let place =
                DefinedAt { name: written.span().clone(), call_site: written.call_site().cloned() };
            let callees = links.declarations.entry(place).or_default();
            callees.push(CalledItem::Linked { source, declaration });
            links.has_extern |= written.form() == DeclarationForm::Extern;
        }
    }
    links
}

impl std::fmt::Debug for CrateSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CrateSource").field("root", &self.root).finish_non_exhaustive()
    }
}
