//! Has `$CLANG` make IR and an object file of `kernels.c`, with the flags in `$KERNEL_FLAGS`.

use std::env;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=kernels.c");
    println!("cargo::rerun-if-env-changed=KERNEL_FLAGS");
    let [clang, flags, target, folder] =
        ["CLANG", "KERNEL_FLAGS", "TARGET", "OUT_DIR"].map(|name| env::var(name).expect(name));
    for (kind, file) in [(&["-S", "-emit-llvm"][..], "kernels.ll"), (&["-c"], "kernels.o")] {
        let mut command = Command::new(&clang);
        command.args(["--no-default-config", "-nostdlibinc", "kernels.c", "-target", &target]);
        command.args(flags.split(' ')).args(kind).args(["-o", &format!("{folder}/{file}")]);
        assert!(command.status().expect("clang runs").success());
    }
    println!("cargo::rustc-link-arg={folder}/kernels.o");
    if !target.contains("windows") {
        println!("cargo::rustc-link-arg=-lm");
        println!("cargo::rustc-link-arg=-lc");
    }
}
