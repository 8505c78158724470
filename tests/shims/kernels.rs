//! The tests of `examples/kernels`. `.ci/run architectures` runs the one for RVV.

use crate::support::builder::Builder;
use crate::support::cross::{self, AARCH64};
use crate::support::{has_library, skip, succeed};

const EXAMPLE: &str = "examples/kernels";

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn amx_and_avx512_agree_with_plain_rust() {
    if has_library() {
        let mut cargo = Builder::Stable.cargo(EXAMPLE);
        let output = succeed(cargo.args(["test", "--quiet", "--test=x86_64", "--", "--nocapture"]));
        for line in String::from_utf8_lossy(&output.stderr).lines() {
            skip::for_processor(line.strip_prefix("skipped: ").unwrap_or_else(|| panic!("{line}")));
        }
    }
}

#[test]
fn sve_and_sme_agree_with_plain_rust_at_two_vector_lengths() {
    if cross::can_emulate() && has_library() {
        for bytes in [16, 64] {
            let mut cargo = Builder::CrossStable.cargo(EXAMPLE);
            cargo.env(
                "QEMU_CPU",
                format!("max,sve-default-vector-length={bytes},sme-default-vector-length={bytes}"),
            );
            succeed(cargo.args([
                "test",
                "--quiet",
                "--test=scalable",
                "--test=streaming",
                "--target",
                AARCH64,
            ]));
        }
    }
}
