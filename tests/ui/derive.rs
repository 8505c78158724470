use llvm_intrinsics::LlvmType;

#[derive(LlvmType)]
struct Reordered(u8, u64);

#[derive(LlvmType)]
enum AnySize {
    A,
    B,
}

#[derive(LlvmType)]
#[repr(u8)]
enum WithFields {
    A(u8),
}

#[derive(LlvmType)]
#[repr(C)]
union Either {
    a: u8,
}

#[derive(LlvmType)]
#[repr(C)]
struct Owner(String);

#[derive(LlvmType)]
#[llvm_type(fast)]
struct Unit;

fn main() {}
