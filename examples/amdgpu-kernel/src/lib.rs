//! A kernel that reads the size of its work-group from the dispatch packet, in constant memory.

#![no_std]
#![feature(abi_gpu_kernel)]

use llvm_intrinsics::llvm_intrinsic;

/// The start of HSA's kernel dispatch packet.
#[repr(C)]
struct Packet {
    header: u16,
    setup: u16,
    group_size: [u16; 3],
}

/// LLVM returns a `ptr addrspace(4)`.
#[llvm_intrinsic("llvm.amdgcn.dispatch.ptr")]
fn dispatch() -> *const Packet;

#[llvm_intrinsic("llvm.amdgcn.workgroup.id.x")]
fn group() -> u32;

#[llvm_intrinsic("llvm.amdgcn.workitem.id.x")]
fn item() -> u32;

/// Writes each work-item's index in the grid.
///
/// # Safety
/// `indices` has an element for each work-item.
#[unsafe(no_mangle)]
pub unsafe extern "gpu-kernel" fn number(indices: *mut u32) {
    unsafe {
        let index = group() * u32::from((*dispatch()).group_size[0]) + item();
        indices.add(index as usize).write(index);
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
