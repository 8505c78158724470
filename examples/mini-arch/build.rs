//! Rust 1.100 removed the feature gate `abi_unadjusted`, which earlier releases need.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_unadjusted)");
    let rustc = std::env::var("RUSTC").unwrap();
    let version = std::process::Command::new(rustc).arg("--version").output().unwrap().stdout;
    let minor: u32 = String::from_utf8(version).unwrap().split('.').nth(1).unwrap().parse().unwrap();
    if minor < 100 {
        println!("cargo::rustc-cfg=has_unadjusted");
    }
}
