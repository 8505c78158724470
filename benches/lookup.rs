//! A lookup in the table against the same in LLVM, for every intrinsic that is not overloaded.

#![allow(unsafe_code, reason = "through the worker, LLVM's time would be that of a pipe")]

#[path = "../tests/support/mod.rs"]
mod support;
mod timing;

use std::ffi::{c_uint, c_void};
use std::hint::black_box;
use std::ptr::null_mut;

use intrinsics_core::overload::instantiate;
use intrinsics_db::Table;
use timing::best_of;

type Handle = *mut c_void;

fn main() {
    let Some(path) = support::library::find() else { return };
    // SAFETY: it is the toolchain's libLLVM, and these are the signatures of its C API.
    let (context, look_up, get_type) = unsafe {
        let library = Box::leak(Box::new(libloading::Library::new(path).unwrap()));
        let create: extern "C" fn() -> Handle = *library.get("LLVMContextCreate").unwrap();
        let look_up: extern "C" fn(*const u8, usize) -> c_uint =
            *library.get("LLVMLookupIntrinsicID").unwrap();
        let get_type: extern "C" fn(Handle, c_uint, Handle, usize) -> Handle =
            *library.get("LLVMIntrinsicGetType").unwrap();
        (create(), look_up, get_type)
    };
    let table = Table::nearest(22);
    let plain = table.intrinsics().filter(|it| !it.is_overloaded()).map(|it| it.name().to_owned());
    // Another release may have overloaded a name, and would then read types that are not there.
    let is_stable =
        |name: &String| intrinsics_db::Definition::history(name).all(|it| !it.is_overloaded());
    let mut names: Vec<_> =
        plain.filter(|it| is_stable(it) && look_up(it.as_ptr(), it.len()) != 0).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut names);

    let [ours, llvms] = best_of(
        40,
        [
            &mut || {
                names.iter().for_each(|it| {
                    _ = black_box(instantiate(&table.lookup(it).unwrap().pattern(), &[]))
                })
            },
            &mut || {
                names.iter().for_each(|it| {
                    _ = black_box(get_type(context, look_up(it.as_ptr(), it.len()), null_mut(), 0))
                })
            },
        ],
    );
    println!(
        "a lookup with its signature: {:.0} ns, {:.2} times LLVM's",
        ours * 1e9 / names.len() as f64,
        ours / llvms
    );
}
