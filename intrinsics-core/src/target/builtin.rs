//! The embedded table of rustc's built-in targets.

use super::{Target, TargetError};

/// Each row holds a triple, the values of [`Target::SPEC_KEYS`], and then the `cfg` options.
const TABLE: &str = include_str!("../../targets.tsv");

impl Target {
    /// The built-in target with this triple.
    pub fn builtin(triple: &str) -> Option<Self> {
        rows().find(|row| row.split('\t').next() == Some(triple)).and_then(parse)
    }

    /// Every built-in target, by architecture and then by preference.
    pub fn all() -> impl Iterator<Item = Self> {
        rows().filter_map(parse)
    }

    /// Every value that `target_arch` has on a built-in target, in alphabetical order.
    pub fn architectures() -> impl Iterator<Item = &'static str> {
        let mut previous = None;
        rows().filter_map(arch).filter(move |&arch| previous.replace(arch) != Some(arch))
    }

    /// The built-in targets of an architecture, the most representative first.
    ///
    /// ```
    /// let arm = intrinsics_core::Target::of_arch("arm").next().unwrap();
    /// assert_eq!(arm.triple(), "armv7-unknown-linux-gnueabihf");
    /// ```
    pub fn of_arch(name: &str) -> impl Iterator<Item = Self> {
        rows().filter(move |row| arch(row) == Some(name)).filter_map(parse)
    }

    /// The built-in target of an architecture that turns the fewest features on.
    pub(crate) fn barest(arch: &str) -> Option<Self> {
        Self::of_arch(arch).min_by_key(|target| {
            let features = target.cfg().filter(|(key, _)| *key == "target_feature").count();
            (features, target.llvm_features().len())
        })
    }
}

fn rows() -> impl Iterator<Item = &'static str> {
    TABLE.lines().filter(|line| !line.starts_with('#'))
}

fn arch(row: &str) -> Option<&str> {
    row.split('\t').nth(1)
}

fn parse(row: &str) -> Option<Target> {
    let cells: Vec<_> = row.splitn(Target::SPEC_KEYS.len() + 2, '\t').collect();
    let [triple, values @ .., cfg] = cells.as_slice() else { return None };
    let spec = |wanted: &str| {
        let (_, &value) = Target::SPEC_KEYS.iter().zip(values).find(|&(&key, _)| key == wanted)?;
        (!value.is_empty()).then(|| value.to_owned())
    };
    Target::from_spec(triple, spec, cfg).ok()
}

impl Target {
    /// The target that cargo describes to a build script by its triple and its `cfg` options, one a line.
    ///
    /// For a target that is not built in, what the options don't say comes from the built-in target
    /// that shares the most of them.
    pub fn described(triple: &str, cfg: &str) -> Result<Target, TargetError> {
        if let Some(target) = Target::builtin(triple) {
            return Ok(target);
        }
        let arch = cfg.lines().find_map(|line| line.strip_prefix("target_arch="));
        let arch = arch.unwrap_or_default().trim_matches('"');
        let plain = |key: &str| match key {
            "arch" | "llvm-target" => Some(arch.to_owned()),
            "data-layout" => Some("e".to_owned()),
            _ => None,
        };
        let given = Target::from_spec(triple, plain, cfg)?;
        let distance = |other: &Target| {
            let differs = |key: &str| {
                let values = |it| Target::cfg(it).filter(|it| it.0 == key).map(|it| it.1);
                values(&given).ne(values(other))
            };
            let is_hard_float = |it: &Target| {
                it.cfg().any(|it| matches!(it, ("target_feature", Some("sse2" | "neon"))))
            };
            // The keys are in the order of their weight.
            let keys = ["pointer_width", "endian", "abi", "os", "vendor", "env"];
            let keys = keys.map(|key| differs(&format!("target_{key}")));
            (is_hard_float(&given) != is_hard_float(other), keys)
        };
        Ok(Target::of_arch(arch)
            .min_by_key(distance)
            .map_or(given.clone(), |it| it.renamed(&given)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_target_keeps_its_own_system() {
        let cfg = "target_abi=\"\"\ntarget_arch=\"x86_64\"\ntarget_endian=\"little\"\n\
                   target_feature=\"sse2\"\n\
                   target_os=\"macos\"\ntarget_pointer_width=\"64\"\ntarget_vendor=\"pear\"";
        let target = Target::described("x86_64-pear-darwin", cfg).unwrap();
        assert_eq!((target.triple(), target.cpu()), ("x86_64-pear-darwin", "penryn"));
        assert!(target.cfg().any(|option| option == ("target_vendor", Some("pear"))));
    }

    #[test]
    fn every_row_is_a_target() {
        assert_eq!(Target::all().count(), rows().count());
        for target in Target::all() {
            let width = target.pointer_width().to_string();
            assert!(target.cfg().any(|option| option == ("target_pointer_width", Some(&width))));
            assert!(target.cfg().any(|option| option == ("target_arch", Some(target.arch()))));
        }
    }
}
