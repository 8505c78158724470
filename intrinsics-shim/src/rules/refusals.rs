//! The intrinsics that would mean something else in a shim than where they are called.

use intrinsics_db::{NEWEST, OLDEST, compiles_on};

use crate::ir_function::IrCall;
use intrinsics_core::{Scalar, Type, ValueType, architectures};

/// These look at the frame, the attributes or the thread of the function that calls them, or leave a
/// record of its address. Each entry is the start of a name.
const ABOUT_THE_CALLER: &[&str] = &[
    "aarch64.irg.sp",
    "aarch64.sme.in.streaming.mode",
    "addressofreturnaddress",
    "allow.",
    "arm.gnu.eabi.mcount",
    "asan.check.",
    "callbr.",
    "coro.",
    "eh.",
    "experimental.deoptimize",
    "experimental.guard",
    "experimental.patchpoint",
    "experimental.stackmap",
    "frameaddress",
    "gcroot",
    "get.dynamic.area",
    "hwasan.check.",
    "icall.branch.funnel",
    "instrprof.",
    "lifetime.",
    "local",
    "returnaddress",
    "s390.tbeginc",
    "seh.",
    "sponentry",
    "stackaddress",
    "stackguard",
    "stackprotector",
    "stackrestore",
    "stacksave",
    "structured.alloca",
    "swift.async.context.addr",
    "thread",
    "va_",
    "x86.seh.",
    "xray.",
];

/// These take an integer of any width, and copy as many bytes as the system's own struct has.
const OF_ONE_WIDTH: [&str; 4] = ["get.fpenv", "get.fpmode", "set.fpenv", "set.fpmode"];

/// Why the intrinsic can have no shim on this architecture, if that is so.
pub(super) fn reason(link_name: &str, arch: &str) -> Option<&'static str> {
    if is_among(link_name, ABOUT_THE_CALLER) {
        return Some("it is about the function that calls it, which would be the shim");
    }
    // amdgpu keeps the environment in registers, and its back end refuses another width.
    (is_among(link_name, &OF_ONE_WIDTH) && arch != "amdgpu").then_some(
        "it has one valid width, which depends on the system, and LLVM does not check it",
    )
}

/// Refuses a call that a function of IR may not make. That function has a frame of its own.
#[cfg(feature = "generate")]
pub(crate) fn check_call_in_ir(link_name: &str, arch: &str) -> Result<(), crate::Reason> {
    let cause =
        if is_among(link_name, &["read_register", "read_volatile_register", "write_register"]) {
            Some("it names a register, which the shim would not declare")
        } else if is_among(link_name, &["lifetime.", "stackrestore", "stacksave"]) {
            None
        } else {
            reason(link_name, arch)
        };
    match cause {
        Some(cause) => {
            Err(crate::Reason::Unsupported(format!("it can't call `{link_name}`, since {cause}")))
        }
        None => Ok(()),
    }
}

/// Whether a name, after its `llvm.`, has one of these starts.
fn is_among(link_name: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| link_name.trim_start_matches("llvm.").starts_with(start))
}

/// An integer in a call's result that fits no register, unless the back end is known to handle it.
///
/// A back end has its own code for each intrinsic with such a result. Without any, as for
/// `llvm.x86.rdrand.64` on 32 bits, it may run the code of another intrinsic.
pub(crate) fn illegal_result(call: &IrCall, arch: &str) -> Option<ValueType> {
    let is_illegal = |ty: &ValueType| match (ty.element, arch) {
        _ if ty.is_vector() => false,
        (Scalar::Int(bits), "x86") => bits > 32,
        (Scalar::Int(bits), "loongarch64" | "riscv64") => bits != 64,
        _ => false,
    };
    let results = call.signature.as_ref()?.result.parts();
    let illegal = results.iter().filter_map(Type::value).find(is_illegal)?;
    // Every back end legalises the generic intrinsics, and RISC-V's does so for its vectors.
    let is_legalised = architectures(&call.link_name).is_none() || call.has_scalable_vectors();
    let is_known = |llvm| compiles_on(llvm, &call.link_name).any(|known| known == arch);
    (!is_legalised && !(OLDEST..=NEWEST).any(is_known)).then_some(illegal)
}
