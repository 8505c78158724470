//! When features keep LLVM from inlining.

use super::EnabledFeatures;

/// x86's inliner overlooks these, as no intrinsic depends on them.
const OVERLOOKED: [&str; 2] = ["cx16", "sahf"];

impl EnabledFeatures {
    /// The fewest features of `callee`, in rustc's spelling, whose lack keeps LLVM from inlining it
    /// into a function with these features. It is empty if nothing does, or if that is unknown.
    pub fn blocks_inlining(&self, callee: &Self) -> Vec<String> {
        let names = &self.names;
        // NVPTX has no features per function.
        if names.is_nvptx() || !self.is_complete {
            return Vec::new();
        }
        // LLVM overlooks features that only tune, and rustc has no name for those. For AMD's GPUs it
        // has no names at all, and there a set of instructions is named as one.
        let name = |feature: &&'static str| {
            let instructions = (names.is_gpu() && feature.ends_with("-insts")).then_some(*feature);
            names.in_rustc(feature).or(instructions)
        };
        let lacking =
            callee.enabled.difference(&self.enabled).filter(|it| !OVERLOOKED.contains(it));
        names.fewest(lacking.filter_map(name).collect())
    }
}
