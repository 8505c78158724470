//! The state of the processor that is in no operand, and that later code relies on.

use core::arch::asm;

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
pub use x86::*;

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86 {
    use core::arch::asm;

    use crate::arch::__cpuid_count;

    /// x87's control word, then MXCSR's control bits from bit 16 on, and the direction flag in bit 42.
    pub unsafe fn control_bits() -> u64 {
        let (mut x87, mut sse) = (0_u16, 0_u32);
        let flags: usize;
        asm!("fnstcw [{}]", "stmxcsr [{}]", in(reg) &raw mut x87, in(reg) &raw mut sse);
        #[cfg(target_arch = "x86")]
        asm!("pushfd", "pop {}", out(reg) flags);
        #[cfg(target_arch = "x86_64")]
        asm!("pushfq", "pop {}", out(reg) flags);
        u64::from(x87) | u64::from(sse & 0xffc0) << 16 | (flags as u64 & 0x400) << 32
    }

    /// Whether it has cleared the upper halves of the vector registers, and the processor shows that.
    pub unsafe fn clear_upper_halves() -> bool {
        let has_avx = __cpuid_count(1, 0).ecx >> 27 & 3 == 3;
        let shows_use = has_avx && __cpuid_count(0xd, 1).eax & 4 != 0;
        if shows_use {
            asm!("vzeroupper");
        }
        shows_use && !has_dirty_upper_halves()
    }

    /// In XINUSE, bit 2 is for the upper halves of ymm0 to ymm15, and bit 6 for those of zmm0 to zmm15.
    pub unsafe fn has_dirty_upper_halves() -> bool {
        let in_use: u32;
        asm!("xgetbv", in("ecx") 1, out("eax") in_use, out("edx") _);
        in_use & 0x44 != 0
    }
}

/// The floating-point control register, without the bits that record exceptions and results.
#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
pub unsafe fn control_bits() -> u64 {
    let (register, mask): (usize, usize);
    #[cfg(target_arch = "aarch64")]
    {
        asm!("mrs {}, fpcr", out(reg) register);
        mask = !0;
    }
    #[cfg(target_arch = "arm")]
    {
        asm!("vmrs {}, fpscr", out(reg) register);
        mask = 0x07ff_9f00;
    }
    #[cfg(target_arch = "riscv64")]
    {
        asm!("frrm {}", out(reg) register);
        mask = !0;
    }
    #[cfg(target_arch = "loongarch64")]
    {
        asm!("movfcsr2gr {}, $fcsr0", out(reg) register);
        mask = 0x31f;
    }
    #[cfg(target_arch = "s390x")]
    {
        asm!("efpc {}", out(reg) register);
        mask = 0xfc00_0077;
    }
    #[cfg(target_arch = "powerpc64")]
    {
        let status: f64;
        asm!("mffs {}", out(freg) status);
        (register, mask) = (status.to_bits() as usize, 0xff);
    }
    (register & mask) as u64
}
