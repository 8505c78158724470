//! The flags of rustc that matter to intrinsics.

use crate::MergeFunctions;

/// What some flags say.
#[derive(Clone, Debug, Default)]
pub struct Flags {
    /// `-Ctarget-cpu`
    pub cpu: Option<String>,
    /// `-Ctarget-feature` and `-Zllvm-target-feature`: each name with whether it is turned on, in order.
    /// One that is turned on and then off is there twice, since what it implies stays on.
    pub features: Vec<(String, bool)>,
    /// `-Coverflow-checks`
    pub overflow_checks: Option<bool>,
    /// `--cfg`: each name, with its value if it has one.
    pub cfg: Vec<(String, Option<String>)>,
    /// `-Zmerge-functions`
    pub merge_functions: Option<MergeFunctions>,
}

impl Flags {
    /// Takes in more of a command line, which wins over what came before.
    pub fn read<'a>(&mut self, words: impl IntoIterator<Item = &'a str>) {
        // An option's name may be joined to its `-C` or follow it.
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            if let Some(rest) = word.strip_prefix("--cfg") {
                let option = rest.strip_prefix('=').or_else(|| words.next());
                self.cfg.extend(option.and_then(Self::cfg_option));
                continue;
            }
            let option = ["-C", "-Z", "--codegen="]
                .iter()
                .fold(word, |it, flag| it.trim_start_matches(flag));
            let (key, value) = option.split_once('=').unwrap_or((option, "yes"));
            match key.replace('_', "-").as_str() {
                "target-cpu" => self.cpu = Some(value.to_owned()),
                "target-feature" | "llvm-target-feature" => self.add_features(value.split(',')),
                "overflow-checks" => {
                    self.overflow_checks = Some(["y", "yes", "on", "true"].contains(&value))
                }
                "merge-functions" => self.merge_functions = MergeFunctions::named(value),
                _ => {}
            }
        }
    }

    /// Reads a value of `--cfg`, if it is `NAME` or `NAME="VALUE"`.
    pub fn cfg_option(text: &str) -> Option<(String, Option<String>)> {
        let (name, value) = match text.split_once('=') {
            Some((name, value)) => (name.trim(), Some(value.trim().trim_matches('"').to_owned())),
            None => (text.trim(), None),
        };
        let is_name = !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_');
        is_name.then(|| (name.to_owned(), value))
    }

    /// Takes in features that start with `+` or `-`.
    pub fn add_features<'a>(&mut self, signed: impl IntoIterator<Item = &'a str>) {
        for (sign, name) in signed.into_iter().filter_map(|feature| feature.split_at_checked(1)) {
            self.set((name.to_owned(), sign == "+"));
        }
    }

    fn set(&mut self, setting: (String, bool)) {
        self.features.retain(|earlier| *earlier != setting);
        self.features.push(setting);
    }

    /// Takes in other flags, which win over these.
    pub fn extend(&mut self, later: &Self) {
        self.cpu = later.cpu.clone().or(self.cpu.take());
        self.overflow_checks = later.overflow_checks.or(self.overflow_checks);
        self.merge_functions = later.merge_functions.or(self.merge_functions);
        later.features.iter().for_each(|setting| self.set(setting.clone()));
        self.cfg.extend_from_slice(&later.cfg);
    }

    /// The features, borrowed.
    pub fn settings(&self) -> Vec<(&str, bool)> {
        self.features.iter().map(|(name, is_on)| (name.as_str(), *is_on)).collect()
    }

    /// The features that are last turned on, or those that are last turned off.
    pub fn turned(&self, on: bool) -> Vec<String> {
        let last = |name: &String| self.features.iter().rfind(|(other, _)| other == name);
        let kept = self.features.iter().filter(|&it| it.1 == on && last(&it.0) == Some(it));
        kept.map(|(name, _)| name.clone()).collect()
    }
}
