//! The tests of `examples/kernels`. `.ci/architectures` runs the one for RVV.

use crate::host_cargo;
use crate::support::cross::{self, AARCH64};
use crate::support::{has_library, skip, succeed};

const TEST: [&str; 3] = ["test", "--quiet", "--manifest-path=examples/kernels/Cargo.toml"];

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn amx_and_avx512_agree_with_plain_rust() {
    if has_library() {
        let output = succeed(host_cargo().args(TEST).args(["--test=x86_64", "--", "--nocapture"]));
        for line in String::from_utf8_lossy(&output.stderr).lines() {
            skip::for_processor(line.strip_prefix("skipped: ").unwrap_or_else(|| panic!("{line}")));
        }
    }
}

#[test]
fn sve_agrees_with_plain_rust_at_two_vector_lengths() {
    if cross::can_emulate() && has_library() {
        for bytes in [16, 64] {
            let mut cargo = cross::cargo();
            cargo.env("QEMU_CPU", format!("max,sve-default-vector-length={bytes}"));
            succeed(cargo.args(TEST).args(["--test=scalable", "--target", AARCH64]));
        }
    }
}
