//! What rustc knows about a compilation target.

pub(crate) mod builtin;
mod data_layout;
pub(crate) mod feature;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use data_layout::DataLayout;

use crate::RustcVersion;

/// Options that rustc prints for a target though the build profile or a flag decides them.
const PROFILE_OPTIONS: [&str; 6] = [
    "contract_checks",
    "debug_assertions",
    "emscripten_wasm_eh",
    "fmt_debug",
    "overflow_checks",
    "ub_checks",
];

/// A compilation target. It is cheap to clone, hash and compare, and prints as its triple.
///
/// ```
/// let target = intrinsics_core::Target::builtin("i686-unknown-linux-gnu").unwrap();
/// assert_eq!((target.arch(), target.pointer_width()), ("x86", 32));
/// assert!(target.cfg().any(|option| option == ("target_os", Some("linux"))));
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target(Arc<Facts>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Facts {
    triple: String,
    arch: String,
    llvm_triple: String,
    data_layout: String,
    layout: DataLayout,
    cpu: String,
    features: String,
    merge_functions: MergeFunctions,
    c_enum_min_bits: u32,
    cfg: String,
}

/// What LLVM may do by default with functions whose bodies are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum MergeFunctions {
    /// They stay apart.
    Disabled,
    /// One calls the other.
    Trampolines,
    /// One becomes an alias of the other.
    Aliases,
}

impl MergeFunctions {
    /// The policy that `-Z merge-functions` calls by this name.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "disabled" => Some(Self::Disabled),
            "trampolines" => Some(Self::Trampolines),
            "aliases" => Some(Self::Aliases),
            _ => None,
        }
    }
}

/// A fact in a target's specification that is missing or makes no sense.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetError {
    key: &'static str,
    value: Option<String>,
}

impl Target {
    /// The keys of a target specification that [`Target::from_spec`] asks for.
    pub const SPEC_KEYS: [&str; 8] = [
        "arch",
        "llvm-target",
        "data-layout",
        "cpu",
        "features",
        "merge-functions",
        "c-enum-min-bits",
        "target-c-int-width",
    ];

    /// Describes a target that is not built in.
    ///
    /// `spec` gives the value of a key of its JSON specification as text, or `None` for rustc's
    /// default. `cfg` is the output of `rustc --print cfg`.
    ///
    /// ```
    /// let spec = |key: &str| match key {
    ///     "arch" | "llvm-target" => Some("msp430".to_owned()),
    ///     "data-layout" => Some("e-p:16:16".to_owned()),
    ///     _ => None,
    /// };
    /// let target = intrinsics_core::Target::from_spec("board", spec, "target_os=\"none\"")?;
    /// assert_eq!(target.pointer_width(), 16);
    /// # Ok::<(), intrinsics_core::TargetError>(())
    /// ```
    pub fn from_spec(
        triple: &str,
        spec: impl Fn(&str) -> Option<String>,
        cfg: &str,
    ) -> Result<Self, TargetError> {
        let error = |key| TargetError { key, value: spec(key) };
        let required = |key| spec(key).ok_or_else(|| error(key));
        let width = |key, default| match spec(key).map(|bits| bits.parse()) {
            None => Ok(default),
            Some(Ok(bits @ (8 | 16 | 32 | 64 | 128))) => Ok(bits),
            Some(_) => Err(error(key)),
        };
        let data_layout = required("data-layout")?;
        Ok(Self(Arc::new(Facts {
            triple: triple.to_owned(),
            arch: required("arch")?,
            llvm_triple: required("llvm-target")?,
            layout: DataLayout::parse(&data_layout).ok_or_else(|| error("data-layout"))?,
            data_layout,
            cpu: spec("cpu").unwrap_or_else(|| "generic".to_owned()),
            features: spec("features").unwrap_or_default(),
            merge_functions: spec("merge-functions")
                .map_or(Some(MergeFunctions::Aliases), |name| MergeFunctions::named(&name))
                .ok_or_else(|| error("merge-functions"))?,
            c_enum_min_bits: width("c-enum-min-bits", width("target-c-int-width", 32)?)?,
            cfg: cfg.to_owned(),
        })))
    }

    /// The name that `--target` takes.
    pub fn triple(&self) -> &str {
        &self.0.triple
    }

    /// The value of `target_arch`.
    pub fn arch(&self) -> &str {
        &self.0.arch
    }

    /// The triple that rustc hands to LLVM.
    pub fn llvm_triple(&self) -> &str {
        &self.0.llvm_triple
    }

    /// LLVM's data layout string.
    pub fn data_layout(&self) -> &str {
        &self.0.data_layout
    }

    /// The bits of a pointer and of `usize`.
    pub fn pointer_width(&self) -> u32 {
        self.0.layout.pointer_bits
    }

    /// The processor that is assumed without `-C target-cpu`.
    pub fn cpu(&self) -> &str {
        &self.0.cpu
    }

    /// The features that the target adds to or takes from its processor's, such as `+v7,-neon`.
    pub fn llvm_features(&self) -> &str {
        &self.0.features
    }

    /// The default of `-Z merge-functions`.
    pub fn merge_functions(&self) -> MergeFunctions {
        self.0.merge_functions
    }

    /// The least width of a `repr(C)` enum.
    pub fn c_enum_min_bits(&self) -> u32 {
        self.0.c_enum_min_bits
    }

    /// The `cfg` options that hold by default, unstable ones included, as names and values.
    ///
    /// Those that follow from the build profile, such as `debug_assertions`, are left out.
    pub fn cfg(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let options = self.0.cfg.split(['\t', '\r', '\n']).filter(|option| !option.is_empty());
        options
            .map(|option| match option.split_once('=') {
                Some((name, value)) => (name, Some(value.trim_matches('"'))),
                None => (option, None),
            })
            .filter(|(name, _)| !PROFILE_OPTIONS.contains(name))
    }

    /// Whether it has the `cfg` option `key = "value"`.
    pub fn has_option(&self, key: &str, value: &str) -> bool {
        // Searching the text is far quicker than taking it apart.
        self.0.cfg.contains(value) && self.cfg().any(|option| option == (key, Some(value)))
    }

    /// This target of the table as a later release of rustc has it, as far as that is known.
    #[must_use]
    pub fn in_release(&self, rustc: RustcVersion) -> Self {
        if self.arch() != "nvptx64" || rustc < RustcVersion::NVPTX_FLOOR {
            return self.clone();
        }
        let cfg = format!("{}\ttarget_feature=\"ptx70\"\ttarget_feature=\"sm_70\"", self.0.cfg);
        Self(Arc::new(Facts { cpu: "sm_70".to_owned(), cfg, ..Facts::clone(&self.0) }))
    }

    /// The version of PTX below which rustc doesn't go, such as 70, if it has one.
    pub(crate) fn least_ptx(&self) -> Option<u32> {
        let features = self.cfg().filter(|(key, _)| *key == "target_feature");
        features.filter_map(|(_, name)| name?.strip_prefix("ptx")?.parse().ok()).max()
    }

    /// This target under the name and with the `cfg` options of another.
    fn renamed(&self, other: &Self) -> Self {
        let (triple, cfg) = (other.0.triple.clone(), other.0.cfg.clone());
        Self(Arc::new(Facts { triple, cfg, ..Facts::clone(&self.0) }))
    }

    pub(crate) fn layout(&self) -> &DataLayout {
        &self.0.layout
    }
}

impl Hash for Target {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.triple().hash(state);
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Target").field(&self.triple()).finish()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.triple())
    }
}

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Some(value) => write!(f, "`{value}` is not a valid `{}`", self.key),
            None => write!(f, "the specification has no `{}`", self.key),
        }
    }
}

impl std::error::Error for TargetError {}
