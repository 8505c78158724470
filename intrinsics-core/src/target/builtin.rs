//! The embedded table of rustc's built-in targets.

use super::Target;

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
    #[doc(hidden)]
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

#[cfg(test)]
mod tests {
    use super::*;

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
