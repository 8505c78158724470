//! The loops for SVE and RVV, against plain Rust. Run it at several vector lengths.

// It can then be built where Rust has only `core`.
#![cfg_attr(target_arch = "riscv64", no_std)]
#![no_main]

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    #[cfg(target_arch = "aarch64")]
    return i32::from(!adds(kernels::aarch64::sve));
    #[cfg(target_arch = "riscv64")]
    return i32::from(!adds(kernels::riscv64::rvv));
    #[allow(unreachable_code)]
    0
}

/// Every count up to several vectors, with nothing written past it.
#[allow(dead_code)]
fn adds(kernel: unsafe extern "C" fn(*const i32, *const i32, *mut i32, usize)) -> bool {
    let numbers =
        |factor: i32| core::array::from_fn::<_, 70, _>(|at| (at as i32 + 1).wrapping_mul(factor));
    let (a, b) = (numbers(0x2545_f491), numbers(-0x61c8_8647));
    (0..=a.len()).all(|count| {
        let mut sums = [7; 70];
        unsafe { kernel(a.as_ptr(), b.as_ptr(), sums.as_mut_ptr(), count) };
        (0..a.len()).all(|at| sums[at] == if at < count { a[at].saturating_add(b[at]) } else { 7 })
    })
}

#[cfg(target_arch = "riscv64")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { core::arch::asm!("unimp", options(noreturn)) }
}
