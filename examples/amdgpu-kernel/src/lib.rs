//! A kernel that reverses each work-group's elements, by way of shared memory (LDS).

#![no_std]
#![feature(abi_gpu_kernel)]

use core::ptr::with_exposed_provenance_mut;
use core::sync::atomic::{Ordering, fence};

use llvm_intrinsics::llvm_intrinsic;

/// The start of HSA's kernel dispatch packet.
#[repr(C)]
struct Packet {
    header: u16,
    setup: u16,
    group_size: [u16; 3],
}

/// The start of AMD's `amd_queue_t`.
#[repr(C)]
struct Queue {
    _before: [u64; 8],
    group_segment_aperture_base_hi: u32,
}

/// LLVM returns a `ptr addrspace(4)`.
#[llvm_intrinsic("llvm.amdgcn.dispatch.ptr")]
fn dispatch() -> *const Packet;

#[llvm_intrinsic("llvm.amdgcn.queue.ptr")]
fn queue() -> *const Queue;

#[llvm_intrinsic("llvm.amdgcn.s.barrier")]
unsafe fn barrier();

#[llvm_intrinsic("llvm.amdgcn.workgroup.id.x")]
fn group() -> u32;

#[llvm_intrinsic("llvm.amdgcn.workitem.id.x")]
fn item() -> u32;

/// Rust has no way to declare shared memory. What the launch reserves starts at this address.
fn shared_tile() -> *mut u32 {
    let high = unsafe { (*queue()).group_segment_aperture_base_hi };
    with_exposed_provenance_mut((high as usize) << 32)
}

/// # Safety
/// The grid is made of whole work-groups in one dimension. Both arrays have an element for each
/// work-item, and the launch reserves four bytes of shared memory for each in a work-group.
#[unsafe(no_mangle)]
pub unsafe extern "gpu-kernel" fn reverse(input: *const u32, output: *mut u32) {
    unsafe {
        let (tile, size) = (shared_tile(), usize::from((*dispatch()).group_size[0]));
        let (start, index) = (group() as usize * size, item() as usize);
        tile.add(index).write(input.add(start + index).read());
        // The barrier itself orders no memory.
        fence(Ordering::Release);
        barrier();
        fence(Ordering::Acquire);
        output.add(start + index).write(tile.add(size - 1 - index).read());
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
