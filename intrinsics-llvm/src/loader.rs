//! What the system's dynamic loader says of a process.

use std::ffi::{CStr, c_void};
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// The shared libraries that a command and its children load, in order. Only the loaders of glibc
/// and macOS tell. The request is in the environment, so it passes through proxies and wrappers.
pub(crate) fn files_loaded_by(command: &mut Command) -> Vec<PathBuf> {
    if cfg!(windows) {
        return Vec::new();
    }
    command.env("LD_DEBUG", "files").env_remove("LD_DEBUG_OUTPUT").env("DYLD_PRINT_LIBRARIES", "1");
    let trace = command.stdin(Stdio::null()).output().map(|it| it.stderr).unwrap_or_default();
    String::from_utf8_lossy(&trace).lines().filter_map(loaded_file).map(PathBuf::from).collect()
}

fn loaded_file(line: &str) -> Option<&str> {
    if line.starts_with("dyld") {
        return line.find('/').map(|start| &line[start..]);
    }
    line.split_once("calling init: ").map(|(_, file)| file)
}

/// The shared library or the program that this code is a part of.
pub(crate) fn own_file() -> Option<PathBuf> {
    file_at(own_file as *const c_void)
}

/// The shared library that gives this process a symbol.
#[cfg(unix)]
pub(crate) fn file_that_defines(symbol: &CStr) -> Option<PathBuf> {
    // SAFETY: the name ends in a NUL, and the address is only looked up.
    file_at(unsafe { libc::dlsym(libc::RTLD_DEFAULT, symbol.as_ptr()) })
}

/// Here each library has symbols of its own.
#[cfg(not(unix))]
pub(crate) fn file_that_defines(_: &CStr) -> Option<PathBuf> {
    None
}

#[cfg(unix)]
fn file_at(address: *const c_void) -> Option<PathBuf> {
    use std::os::unix::ffi::OsStrExt;
    // SAFETY: zeros are a valid `Dl_info`, and any address may be asked about. The name belongs to
    // a file that is in use, and is copied.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let is_known = libc::dladdr(address, &mut info) != 0 && !info.dli_fname.is_null();
        is_known
            .then(|| std::ffi::OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into())
    }
}

#[cfg(windows)]
fn file_at(address: *const c_void) -> Option<PathBuf> {
    use std::os::windows::ffi::OsStringExt;
    const FROM_ADDRESS: u32 = 4;
    const UNCHANGED_REFCOUNT: u32 = 2;
    const LONGEST_PATH: u32 = 1 << 15;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, name: *const c_void, module: *mut *mut c_void) -> i32;
        fn GetModuleFileNameW(module: *mut c_void, name: *mut u16, size: u32) -> u32;
    }
    let (mut module, mut name) = (std::ptr::null_mut(), vec![0; LONGEST_PATH as usize]);
    // SAFETY: any address may be asked about, and the outputs are locals of the stated size.
    let length = unsafe {
        if GetModuleHandleExW(FROM_ADDRESS | UNCHANGED_REFCOUNT, address, &mut module) == 0 {
            return None;
        }
        GetModuleFileNameW(module, name.as_mut_ptr(), LONGEST_PATH)
    };
    (length > 0).then(|| std::ffi::OsString::from_wide(&name[..length as usize]).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_trace_of_each_loader() {
        let lines = [
            "      7:\tcalling init: /a b/libLLVM",
            "dyld[7]: <4C4C4405-5555-3144-A1B2-0123456789AB> /a b/libLLVM",
            "dyld: loaded: /a b/libLLVM",
        ];
        assert_eq!(lines.map(loaded_file), [Some("/a b/libLLVM"); 3]);
        assert_eq!(loaded_file("dyld[7]: move loaded to delayed: Foundation"), None);
        assert_eq!(loaded_file("      7:\tfile=libLLVM.so [0];  needed by /bin/rustc [0]"), None);
    }
}
