//! The back ends, and how each is probed.

use intrinsics_core::architectures;

/// How a back end is probed.
pub(super) struct Family {
    /// The second part of its intrinsics' names.
    pub(super) name: &'static str,
    /// Triples and processors. An intrinsic must need the same on all that can compile it.
    /// With none, only its features and processors are listed.
    pub(super) machines: &'static [(&'static str, &'static str)],
    /// Features that choose a mode or take something away, and so are never switched. A final `*`
    /// matches anything.
    modes: &'static str,
    /// The widths of vector to try. With several, each instance gets a row of its own.
    pub(super) vector_bits: &'static [u32],
}

impl Family {
    pub(super) fn architectures(&self) -> &'static [&'static str] {
        architectures(&format!("llvm.{}", self.name)).unwrap_or_default()
    }

    pub(super) fn is_mode(&self, name: &str) -> bool {
        let matches =
            |mode: &str| mode.strip_suffix('*').map_or(mode == name, |it| name.starts_with(it));
        self.modes.split(' ').any(matches)
    }
}

const USUAL: Family = Family { name: "", machines: &[], modes: "", vector_bits: &[128] };

pub(super) const FAMILIES: [Family; 13] = [
    Family {
        name: "x86",
        machines: &[("x86_64-unknown-linux-gnu", "x86-64")],
        modes: "16bit-mode 32bit-mode 64bit* soft-float no-* prefer-* retpoline* lvi-* seses",
        vector_bits: &[128, 256, 512],
    },
    Family { name: "nvvm", machines: &[("nvptx64-nvidia-cuda", "")], ..USUAL },
    Family { name: "amdgcn", machines: &[("amdgcn-amd-amdhsa", "")], ..USUAL },
    Family {
        name: "aarch64",
        machines: &[("aarch64-unknown-linux-gnu", "generic")],
        modes: "no-* reserve-* call-saved-* disable-* execute-only strict-align harden-* tpidr-*",
        ..USUAL
    },
    Family {
        name: "arm",
        machines: &[("arm-none-eabi", "generic"), ("thumb-none-eabi", "generic")],
        modes: "thumb-mode soft-float no* mclass rclass arm* reserve-* execute-only big-endian* \
                strict-align harden-* read-tp-* cortex-* iwmmxt* xscale m3 m5* m7 m85 long-calls",
        ..USUAL
    },
    Family {
        name: "riscv",
        machines: &[("riscv64", "generic-rv64"), ("riscv32", "generic-rv32")],
        // With the longest vectors, LLVM takes a tenth of a second for each function.
        modes: "32bit 64bit e i no-* reserve-* zfinx zdinx zhinx* experimental zvl1024b zvl2048b \
                zvl4096b zvl8192b zvl16384b zvl32768b zvl65536b",
        ..USUAL
    },
    Family {
        name: "ppc",
        machines: &[("powerpc64le-unknown-linux-gnu", "ppc64")],
        modes: "64bit* hard-float spe efpu2 aix* modern-aix-as booke e500 msync ppc4xx ppc6xx",
        ..USUAL
    },
    Family {
        name: "s390",
        machines: &[("s390x-unknown-linux-gnu", "z10")],
        modes: "soft-float backchain",
        ..USUAL
    },
    Family {
        name: "loongarch",
        machines: &[("loongarch64-unknown-linux-gnu", "generic-la64")],
        modes: "32bit 64bit 32s la-*",
        ..USUAL
    },
    Family { name: "wasm", machines: &[("wasm32-unknown-unknown", "mvp")], ..USUAL },
    Family {
        name: "mips",
        modes: "mips16 micromips mips32r6 mips64* mips3 mips4 mips5 cnmips* gp64 ptr64 soft-float \
                single-float fpxx no* sym32 xgot long-calls use-* strict-align p5600 i6*",
        ..USUAL
    },
    Family {
        name: "hexagon",
        modes: "hvx-length* no* reserved-* long-calls tinycore small-data prev65",
        ..USUAL
    },
    Family { name: "bpf", modes: "dummy dwarfris", ..USUAL },
];
