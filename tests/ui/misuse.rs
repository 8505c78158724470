use llvm_intrinsics::llvm_intrinsic;

#[llvm_intrinsic]
struct NotABlock;

#[llvm_intrinsic]
fn with_a_body() {}

#[llvm_intrinsic(fast)]
unsafe extern "C" {}

#[llvm_intrinsic(allow(everything))]
unsafe extern "C" {}

#[llvm_intrinsic(features = avx)]
unsafe extern "C" {}

#[llvm_intrinsic(features = "avx", features = "fma")]
unsafe extern "C" {}

unsafe extern "C" {
    #[llvm_intrinsic]
    fn on_the_item();
}

fn main() {}
