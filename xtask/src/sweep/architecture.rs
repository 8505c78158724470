//! What the sweeps need to know of each architecture.

pub(super) struct Architecture {
    pub(super) name: &'static str,
    /// The harness's file that finds its registers.
    pub(super) context: &'static str,
    /// Its own recipes for random functions.
    pub(super) recipes: &'static str,
    /// An illegal instruction.
    pub(super) illegal: &'static str,
    /// What follows the text after it, to align the next instruction.
    pub(super) padding: &'static str,
    /// A call of the operand `{callee}`, and a return.
    pub(super) call: &'static str,
    pub(super) ret: &'static str,
    /// The modifiers of `asm!` that name all of a general register, and any other.
    pub(super) modifiers: [&'static str; 2],
    /// The widths of the vectors in instances of overloaded intrinsics.
    pub(super) widths: &'static [u32],
    /// Generic shims and their callers take turns with these features, since a shim's registers may
    /// be narrower than the processor's. Each has the bits of its widest vector of a fixed size.
    pub(super) widening: &'static [(&'static str, u32)],
    /// Whether later code is slow if a shim leaves the upper halves of the vector registers in use.
    pub(super) has_upper_halves: bool,
    /// Whether a shim with more than a few operands is seldom inline.
    pub(super) has_few_registers: bool,
    /// A processor like qemu's, and the features that qemu has beyond that one's stable ones.
    pub(super) emulated: (&'static str, &'static [&'static str]),
    /// Whether qemu has so few features that shims with any other are not worth running.
    pub(super) is_partly_emulated: bool,
}

impl Architecture {
    /// The width of the vectors that suit a function with these features.
    pub(super) fn vector_bits<'a>(&self, features: impl IntoIterator<Item = &'a str>) -> u32 {
        let bits = |feature| Some(self.widening.iter().find(|it| it.0 == feature)?.1);
        features.into_iter().filter_map(bits).max().unwrap_or(128)
    }
}

const X86_64: Architecture = Architecture {
    name: "x86_64",
    context: include_str!("harness/x86.rs"),
    recipes: concat!(
        include_str!("bodies/recipes/x86.txt"),
        include_str!("bodies/recipes/x86_64.txt")
    ),
    illegal: "ud2",
    padding: "",
    call: "call {callee}",
    ret: "ret",
    // With `:x`, LLVM misnames the last 16 vector registers.
    modifiers: [":r", ":z"],
    widths: &[128, 256, 512],
    widening: &[("avx2", 256), ("avx512vl", 512)],
    has_upper_halves: true,
    has_few_registers: false,
    emulated: ("haswell", &["aes", "adx", "sha", "sse4a"]),
    is_partly_emulated: true,
};

const AARCH64: Architecture = Architecture {
    name: "aarch64",
    context: include_str!("harness/aarch64.rs"),
    recipes: include_str!("bodies/recipes/aarch64.txt"),
    illegal: ".inst 0",
    padding: ".balign 4, 0",
    call: "bl {callee}",
    ret: "ret",
    modifiers: [":x", ":v"],
    widths: &[64, 128],
    widening: &[("sve", 128)],
    has_upper_halves: false,
    has_few_registers: false,
    emulated: ("neoverse-v2", &[]),
    is_partly_emulated: false,
};

pub(super) const ALL: [Architecture; 8] = [
    X86_64,
    AARCH64,
    Architecture {
        name: "x86",
        recipes: include_str!("bodies/recipes/x86.txt"),
        modifiers: [":e", ":z"],
        has_few_registers: true,
        ..X86_64
    },
    Architecture {
        name: "arm",
        context: include_str!("harness/arm.rs"),
        recipes: include_str!("bodies/recipes/arm.txt"),
        illegal: "udf #0",
        ret: "bx lr",
        modifiers: ["", ""],
        widening: &[("neon", 128)],
        has_few_registers: true,
        emulated: (
            "generic",
            &["v8", "neon", "aes", "sha2", "crc", "dotprod", "fp16", "i8mm", "bf16"],
        ),
        ..AARCH64
    },
    Architecture {
        name: "riscv64",
        context: include_str!("harness/riscv64.rs"),
        recipes: include_str!("bodies/recipes/riscv64.txt"),
        illegal: ".4byte 0",
        call: "call {callee}",
        modifiers: ["", ""],
        widths: &[128],
        widening: &[("zbb", 128), ("zfh", 128), ("v", 128)],
        emulated: ("generic-rv64", &["b", "zbb", "zbc", "zk", "zks", "zfh", "zimop", "v"]),
        ..AARCH64
    },
    Architecture {
        name: "loongarch64",
        context: include_str!("harness/loongarch64.rs"),
        recipes: include_str!("bodies/recipes/loongarch64.txt"),
        illegal: ".4byte 0",
        widths: &[128, 256],
        widening: &[("lasx", 256)],
        emulated: ("la464", &[]),
        ..AARCH64
    },
    Architecture {
        name: "s390x",
        context: include_str!("harness/s390x.rs"),
        recipes: include_str!("bodies/recipes/s390x.txt"),
        illegal: ".2byte 0",
        call: "brasl %r14, {callee}",
        ret: "br %r14",
        widths: &[128],
        widening: &[("vector", 128), ("vector-enhancements-2", 128)],
        emulated: ("z15", &[]),
        ..AARCH64
    },
    Architecture {
        name: "powerpc64",
        context: include_str!("harness/powerpc64.rs"),
        recipes: include_str!("bodies/recipes/powerpc64.txt"),
        illegal: ".4byte 0",
        call: "bl {callee}\nnop",
        ret: "blr",
        widths: &[128],
        widening: &[("power9-vector", 128)],
        emulated: ("ppc64le", &["power9-vector", "power10-vector", "isa-v31-instructions"]),
        ..AARCH64
    },
];
