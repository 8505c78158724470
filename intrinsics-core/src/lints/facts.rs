//! What the other crates find out and hand to the lints, beside declarations and calls.

#![expect(missing_docs, reason = "each variant's comment explains its fields")]

use crate::{MergeFunctions, RustcVersion, Target};

/// Something that reading a crate's source shows.
#[derive(Debug)]
pub enum SourceFact<'a> {
    /// Some source that may hold declarations was not read, as the `message` says.
    Unread { message: &'a str },
    /// The link name of a declaration could not be worked out.
    UnknownLinkName { reason: &'a str },
    /// A call of the intrinsic or function `name` can't be judged.
    DoubtfulCall { name: &'a str, reason: &'a str },
    /// A GPU kernel is compiled for `target`. `flag` is the build's `-Zmerge-functions`, if it has one.
    Kernel { name: &'a str, target: &'a Target, flag: Option<MergeFunctions> },
    /// The crate has so many extern `blocks` whose ABI string this `rustc` lacks.
    UnknownAbi { rustc: RustcVersion, blocks: usize },
    /// The crate's ABI strings are right, but it names the old string's gate, which this `rustc` lacks.
    UnknownAbiGate { rustc: RustcVersion },
    /// A block declares intrinsics under this `abi`, which `rustc` still takes for them.
    DiscouragedAbi { rustc: RustcVersion, abi: &'a str, has_other_items: bool },
    /// A path goes through this `module` of `core::arch` on `arch`, but it is only `available` elsewhere.
    MissingArchModule { module: &'a str, arch: &'a str, available: &'a str },
    /// What `name` stands for may call an intrinsic, and can't be looked into.
    BlindSpot { name: &'a str, reason: &'a str },
}

/// Something that a module of IR shows, whether it is a user's file or part of a build.
#[derive(Debug)]
pub enum ModuleFact<'a> {
    /// The parser or the verifier of the major `llvm` refuses the module.
    Rejected { llvm: u32, reason: &'a str },
    /// Its triple is that of no architecture that rustc has.
    UnknownTriple { triple: &'a str },
    /// A `bitcast` goes from one address space to another.
    AddressSpaceBitcast,
    /// `alias` is an alias of a GPU kernel.
    KernelAlias { alias: &'a str, kernel: &'a str },
    /// The function `caller` calls a GPU kernel.
    KernelCall { caller: &'a str, kernel: &'a str },
    /// Some IR has syntax that is not known, so it may hide calls. It is in `function`, or outside any.
    Unread { function: Option<&'a str>, reason: &'a str },
}

/// Something that a build shows of one function of the source.
#[derive(Debug)]
pub enum BuildFact<'a> {
    /// It has calls that a lack of features kept from being inlined.
    LeftCalls(LeftCalls<'a>),
    /// It has a loop that a lack of features makes slower.
    SlowLoop(SlowLoop<'a>),
    /// It has `avx`, and a `shim` with the older SSE instructions is inlined into it.
    LegacySse { function: &'a str, shim: &'a str },
    /// The back end fails on it, with no intrinsic at fault.
    FailedCode { function: &'a str, reason: &'a str, has_vectors: bool },
    /// Its `asm!` has an instruction that needs `feature`.
    AssemblyLacks { function: &'a str, feature: &'a str, target: &'a Target, is_generic: bool },
    /// No trial compiled it, though the back end may fail on it, for this reason.
    Untried { function: &'a str, reason: &'a str },
    /// It uses SIMD, and the build has no code for it.
    Uninstantiated { function: &'a str },
    /// rustc could not compile the functions of the crate `name` that nothing calls.
    UncalledFailed { name: &'a str },
    /// A supported processor can reach code in it that needs more features.
    Undetected(UndetectedUse<'a>),
    /// It has vector instructions, in a wasm module that is built without them.
    WasmVectors { function: &'a str },
    /// It runs `name`, which `needs` more features, and it may or may not test for them.
    Unproved { name: &'a str, needs: &'a [String], reason: &'a str },
    /// The whole build is for the processor of the machine that makes it.
    NativeProcessor,
    /// The whole build has `features` that this supported `processor` lacks.
    RaisedBaseline { processor: &'a str, features: &'a [String] },
}

/// A call or an instruction that some supported processor reaches and can't run.
#[derive(Debug)]
pub struct UndetectedUse<'a> {
    /// The callee, or the instruction.
    pub name: &'a str,
    /// The features that it has and the code around it lacks.
    pub needs: &'a [String],
    /// Those of them that are not tested for.
    pub missing: &'a [String],
    /// The features that are tested for on the way.
    pub tested: &'a [String],
    /// Rust's expression for each test that is missing.
    pub tests_to_add: &'a [String],
    /// Whether the crate that must add them says `no_std`.
    pub may_lack_std: bool,
    /// The newest real processor that is hit, and the features that it lacks.
    pub processor: Option<(&'a str, &'a [String])>,
    /// Whether it is certain that no real processor is hit.
    pub is_only_virtual: bool,
    /// A command of qemu for a processor that is hit.
    pub emulator: Option<&'a str>,
}

/// The calls that a build has left in one function of the source.
#[derive(Debug)]
pub struct LeftCalls<'a> {
    /// The function in which they are written.
    pub function: &'a str,
    /// The other functions whose machine code has them, since that one was inlined.
    pub hosts: Vec<&'a str>,
    /// Each callee once.
    pub callees: Vec<&'a str>,
    /// How many there are in the code, which may hold several copies of the function.
    pub count: usize,
    /// Whether any is in a loop.
    pub in_loop: bool,
    pub remedies: Remedies<'a>,
}

/// A loop in the user's own code.
#[derive(Debug)]
pub struct SlowLoop<'a> {
    /// The function in which it is written.
    pub function: &'a str,
    pub slowness: Slowness<'a>,
    /// A function that has the features and leads to the loop, if there is one.
    pub caller: Option<&'a str>,
    pub remedies: Remedies<'a>,
}

/// What makes a loop slow.
#[derive(Clone, Copy, Debug)]
pub enum Slowness<'a> {
    /// This method of a float is a call of the C library.
    LibraryCall(&'a str),
    /// Its vectors are half as wide as they could be.
    NarrowVectors,
    /// It has no vectors, and would have with the features.
    NoVectors,
}

/// The changes that give some code the features which it lacks, and that break no other path.
#[derive(Debug, Default)]
pub struct Remedies<'a> {
    /// What the code lacks, in rustc's spelling.
    pub features: Vec<String>,
    /// Whether only a flag of the whole build helps, as on wasm.
    pub needs_flag: bool,
    /// The functions that should enable the features.
    pub enabling: Vec<&'a str>,
    /// The functions that should always be inlined.
    pub inlined: Vec<&'a str>,
    /// The functions with a closure that should always be inlined.
    pub inlined_closures: Vec<&'a str>,
    /// The functions of the standard library that stand between the code and a caller with the features.
    pub adaptors: Vec<&'a str>,
    /// Whether what is to be inlined has no caller with the features yet.
    pub needs_caller: bool,
    /// Whether some of the code needs a function of its own.
    pub needs_function: bool,
}

/// What came of an `#[llvm_intrinsic]` that asks for a shim. `name` is its link name, or the name of
/// a function with `ir`.
#[derive(Debug)]
pub enum ShimFact<'a> {
    /// Its `ir` is wrong.
    InvalidIr { name: &'a str, reason: &'a str },
    /// It can't have a shim. `help` says what would get one.
    Refused { name: &'a str, reason: &'a str, help: Option<&'a str> },
    /// There is no telling whether it can have a shim.
    Untried { name: &'a str, reason: &'a str },
    /// Its shim would be faster with these `features`. `cause` says what makes it slow.
    Slow { name: &'a str, features: &'a [String], cause: &'a str },
    /// It follows another attribute on a function without a body.
    FollowsBodiless { name: &'a str },
    /// Each architecture that it is for takes the `earlier` attribute of its function.
    Covered { name: &'a str, earlier: &'a str, overlap: Overlap },
}

/// How an earlier attribute covers a later one.
#[derive(Clone, Copy, Debug)]
pub enum Overlap {
    /// The earlier one is for more architectures.
    MoreArchitectures,
    /// They are for the same architectures, and have the same features.
    Alike,
    /// They are for the same architectures, and have different features.
    OtherFeatures,
    /// Both are chosen at run time, and the later one has every feature of the earlier one.
    DetectedFirst,
}
