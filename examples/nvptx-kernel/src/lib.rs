//! A kernel that reverses a block's elements, by way of an asynchronous copy to shared memory.

#![no_std]
#![feature(abi_ptx, asm_experimental_arch)]

use llvm_intrinsics::llvm_intrinsic;

const THREADS: usize = 256;

/// LLVM takes a `ptr addrspace(3)` and a `ptr addrspace(1)`.
#[llvm_intrinsic("llvm.nvvm.cp.async.ca.shared.global.4")]
unsafe fn start_copy(shared: *mut u32, global: *const u32);

#[llvm_intrinsic("llvm.nvvm.cp.async.commit.group")]
fn commit();

#[llvm_intrinsic("llvm.nvvm.cp.async.wait.group", range(PENDING = 0..=3))]
fn wait<const PENDING: u32>();

#[llvm_intrinsic("llvm.nvvm.barrier.cta.sync.aligned.all")]
unsafe fn barrier(number: u32);

#[llvm_intrinsic("llvm.nvvm.read.ptx.sreg.tid.x")]
fn thread() -> u32;

/// Rust has no way to declare shared memory.
#[inline(always)]
fn shared_tile() -> *mut u32 {
    let tile;
    unsafe {
        core::arch::asm!(
            "{{ .shared .align 4 .b32 tile[{threads}]; cvta.shared.u64 {tile}, tile; }}",
            tile = out(reg64) tile,
            threads = const THREADS,
        );
    }
    tile
}

/// # Safety
/// It runs as one block of `THREADS` threads, and both arrays have that many elements.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn reverse(input: *const u32, output: *mut u32) {
    let (tile, index) = (shared_tile(), thread() as usize);
    unsafe {
        start_copy(tile.add(index), input.add(index));
        commit();
        wait::<0>();
        barrier(0);
        output.add(index).write(tile.add(THREADS - 1 - index).read());
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
