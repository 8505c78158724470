//! What the sweeps need to know of each architecture.

pub(super) struct Architecture {
    pub(super) name: &'static str,
    /// The harness's file that finds its registers.
    pub(super) context: &'static str,
    /// An illegal instruction.
    pub(super) illegal: &'static str,
    /// What follows the text after it, to align the next instruction.
    pub(super) padding: &'static str,
    /// A call of the operand `{callee}`, and a return.
    pub(super) call: &'static str,
    pub(super) ret: &'static str,
    /// The option of `asm!` for the shims' syntax.
    pub(super) syntax: &'static str,
    /// The modifiers of `asm!` that name all of a general register, and any other.
    pub(super) modifiers: [&'static str; 2],
    /// The widths of the vectors in instances of overloaded intrinsics.
    pub(super) widths: &'static [u32],
    /// Generic intrinsics take turns with these features, since a shim's registers may be narrower
    /// than the processor's.
    pub(super) widening: &'static [&'static str],
    /// A processor like qemu's, and the features that qemu has beyond that one's stable ones.
    pub(super) emulated: (&'static str, &'static [&'static str]),
    /// Whether qemu has so few features that shims with any other are not worth running.
    pub(super) is_partly_emulated: bool,
}

const X86_64: Architecture = Architecture {
    name: "x86_64",
    context: include_str!("harness/x86.rs"),
    illegal: "ud2",
    padding: "",
    call: "call {callee}",
    ret: "ret",
    syntax: "att_syntax",
    modifiers: [":r", ":x"],
    widths: &[128, 256, 512],
    widening: &["avx2", "avx512vl"],
    emulated: ("haswell", &["aes", "adx", "sha", "sse4a"]),
    is_partly_emulated: true,
};

const AARCH64: Architecture = Architecture {
    name: "aarch64",
    context: include_str!("harness/aarch64.rs"),
    illegal: ".inst 0",
    padding: ".balign 4, 0",
    call: "bl {callee}",
    ret: "ret",
    syntax: "",
    modifiers: [":x", ":v"],
    widths: &[64, 128],
    widening: &["sve"],
    emulated: ("neoverse-v2", &[]),
    is_partly_emulated: false,
};

pub(super) const ALL: [Architecture; 8] = [
    X86_64,
    AARCH64,
    Architecture { name: "x86", modifiers: [":e", ":x"], ..X86_64 },
    Architecture {
        name: "arm",
        context: include_str!("harness/arm.rs"),
        illegal: "udf #0",
        ret: "bx lr",
        modifiers: ["", ""],
        widening: &["neon"],
        emulated: (
            "generic",
            &["v8", "neon", "aes", "sha2", "crc", "dotprod", "fp16", "i8mm", "bf16"],
        ),
        ..AARCH64
    },
    Architecture {
        name: "riscv64",
        context: include_str!("harness/riscv64.rs"),
        illegal: ".4byte 0",
        call: "call {callee}",
        modifiers: ["", ""],
        widths: &[128],
        widening: &["zbb", "zfh", "v"],
        emulated: ("generic-rv64", &["b", "zbb", "zbc", "zk", "zks", "zfh", "zimop", "v"]),
        ..AARCH64
    },
    Architecture {
        name: "loongarch64",
        context: include_str!("harness/loongarch64.rs"),
        illegal: ".4byte 0",
        widths: &[128, 256],
        widening: &["lasx"],
        emulated: ("la464", &[]),
        ..AARCH64
    },
    Architecture {
        name: "s390x",
        context: include_str!("harness/s390x.rs"),
        illegal: ".2byte 0",
        call: "brasl %r14, {callee}",
        ret: "br %r14",
        widths: &[128],
        widening: &["vector", "vector-enhancements-2"],
        emulated: ("z15", &[]),
        ..AARCH64
    },
    Architecture {
        name: "powerpc64",
        context: include_str!("harness/powerpc64.rs"),
        illegal: ".4byte 0",
        call: "bl {callee}\nnop",
        ret: "blr",
        widths: &[128],
        widening: &["power9-vector"],
        emulated: ("ppc64le", &["power9-vector", "power10-vector", "isa-v31-instructions"]),
        ..AARCH64
    },
];
