//! Which architectures own an intrinsic, and which of their address spaces a pointer can reach.

/// The second part of a target intrinsic's name, with the values of `target_arch` that have it.
/// rustc has no target for those with none.
const OWNERS: [(&str, &[&str]); 19] = [
    ("aarch64", &["aarch64", "arm64ec"]),
    ("amdgcn", &["amdgpu"]),
    ("arm", &["arm"]),
    ("avr", &["avr"]),
    ("bpf", &["bpf"]),
    ("dx", &[]),
    ("hexagon", &["hexagon"]),
    ("loongarch", &["loongarch32", "loongarch64"]),
    ("mips", &["mips", "mips32r6", "mips64", "mips64r6"]),
    ("nvvm", &["nvptx64"]),
    ("ppc", &["powerpc", "powerpc64"]),
    ("r600", &[]),
    ("riscv", &["riscv32", "riscv64"]),
    ("s390", &["s390x"]),
    ("spv", &["spirv"]),
    ("ve", &[]),
    ("wasm", &["wasm32", "wasm64"]),
    ("x86", &["x86", "x86_64"]),
    ("xcore", &[]),
];

/// The values of `target_arch` that have the intrinsic, or `None` if it is for every target.
///
/// ```
/// assert_eq!(intrinsics_core::architectures("llvm.x86.rdtsc"), Some(&["x86", "x86_64"][..]));
/// assert_eq!(intrinsics_core::architectures("llvm.sqrt.f32"), None);
/// ```
pub fn architectures(link_name: &str) -> Option<&'static [&'static str]> {
    let family = link_name.strip_prefix("llvm.")?.split('.').next()?;
    OWNERS.iter().find(|(owner, _)| *owner == family).map(|(_, architectures)| *architectures)
}

/// The second part of the names of an architecture's own intrinsics.
pub fn family(arch: &str) -> Option<&'static str> {
    OWNERS.iter().find(|(_, architectures)| architectures.contains(&arch)).map(|(name, _)| *name)
}

/// Whether an architecture has the intrinsic.
pub fn is_available(link_name: &str, arch: &str) -> bool {
    architectures(link_name).is_none_or(|architectures| architectures.contains(&arch))
}

/// The feature that puts a whole build in the mode that an intrinsic belongs to, if no target of
/// rustc is in that mode. Hexagon has each vector intrinsic twice, for 64 and for 128 bytes.
pub fn build_mode(link_name: &str) -> Option<&'static str> {
    let is_short = link_name.starts_with("llvm.hexagon.V6.") && !link_name.ends_with(".128B");
    is_short.then_some("hvx-length64b")
}

/// Whether an architecture is a GPU, where the processor decides which intrinsics there are.
pub fn is_gpu(arch: &str) -> bool {
    ["amdgpu", "nvptx64"].contains(&arch)
}

/// Orders AMD's processors by age: `gfx90a` comes after `gfx908`.
pub fn amd_generation(cpu: &str) -> Option<u32> {
    u32::from_str_radix(cpu.strip_prefix("gfx")?, 16).ok()
}

/// Whether an overloaded intrinsic is meant for scalable vectors. Its pattern does not say.
pub fn is_for_scalable_vectors(name: &str) -> bool {
    const MARKS: [&str; 7] =
        [".sve.", ".sme.", "riscv.v", "riscv.sf.", "riscv.nds.", "riscv.th.", "riscv.ri."];
    MARKS.iter().any(|mark| name.contains(mark))
}

/// Whether one lowered declaration is sure to get the same verdict on both architectures.
pub fn are_judged_alike(link_name: &str, a: &str, b: &str) -> bool {
    let has_own_rules = |arch| (1..16).any(|space| uncastable(arch, space).is_some());
    a == b
        || is_available(link_name, a) == is_available(link_name, b)
            && !has_own_rules(a)
            && !has_own_rules(b)
}

/// Why the back end can't cast between a plain pointer and one in `space`, if it can't.
pub fn uncastable(arch: &str, space: u32) -> Option<&'static str> {
    match (arch, space) {
        ("amdgpu", 2) => Some("the flat address space does not cover region memory"),
        ("amdgpu", 7..=9) => Some("a buffer pointer holds a 128-bit descriptor, not an address"),
        ("nvptx64", 6) => Some("the generic address space does not cover tensor memory"),
        ("wasm32" | "wasm64", 1..) => Some("a WebAssembly reference is not an address"),
        _ => None,
    }
}

/// Whether a program may have functions for features that its processor lacks. A wasm engine refuses
/// the whole module, so there a feature belongs to the build.
pub fn has_features_per_function(arch: &str) -> bool {
    !arch.starts_with("wasm")
}
