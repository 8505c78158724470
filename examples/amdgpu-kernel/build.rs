fn main() {
    intrinsics_build::link_shims();
}
