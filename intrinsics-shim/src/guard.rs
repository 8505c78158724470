//! The targets on which a shim's Rust is right, for source that may be built for any.

use intrinsics_core::Target;
use intrinsics_core::internal::{Feature, assembly_since};

use crate::Shim;
use crate::isa::{Condition, ObjectFormat, features};

impl Shim {
    /// The targets on which [`Shim::body`] is right, as `all(key = "value", not(key = "value"), ..)`.
    ///
    /// It is to be evaluated against `Target::cfg`, which has the unstable target features too.
    pub fn conditions(&self) -> String {
        all(&self.relied_on(&|_| true))
    }

    /// As much of [`Shim::conditions`] as `#[cfg]` can test on every stable Rust.
    pub(crate) fn guard(&self) -> String {
        let arch = self.processor.isa.arch();
        let is_stable = |name: &str| {
            let known = Feature::named(arch, name).zip(assembly_since(arch));
            known.is_some_and(|(feature, since)| feature.is_stable_in(since))
        };
        all(&self.relied_on(&is_stable))
    }

    /// `is_visible` tells the features that may be named.
    fn relied_on(&self, is_visible: &dyn Fn(&str) -> bool) -> Vec<Condition> {
        let (processor, target) = (&self.processor, &self.processor.target);
        let same = |key| Condition::same(target, key);
        let templates = || self.arms.iter().map(|(code, _)| code.template());
        let calls = templates().any(|it| !it.callees.is_empty());
        let has_constants = templates().any(|it| it.has_constants);

        let mut all = Vec::from(["target_arch", "target_pointer_width", "target_endian"].map(same));
        let has_floats = processor.vector_bits > 0;
        if let Some(name) = processor.isa.float_feature().filter(|_| has_floats || calls) {
            all.push(Condition {
                key: "target_feature",
                value: name.to_owned(),
                holds: has_floats,
            });
        }
        all.extend(processor.isa.conditions(target));
        all.retain(|it| it.key != "target_feature" || is_visible(&it.value));
        if calls {
            all.extend(["target_os", "target_env"].map(same));
        } else if has_constants && processor.format != ObjectFormat::Elf {
            all.push(same("target_os"));
        } else if has_constants {
            all.push(Condition::as_on(target, "target_vendor", "apple"));
        }
        // The code may use what its target has beyond the architecture's least, as Apple's do.
        let least = Target::of_arch(processor.isa.arch()).next();
        let is_beyond = |name: &str| {
            !least.iter().flat_map(features).any(|it| it == name)
                && !all.contains(&Condition::as_on(target, "target_feature", name))
        };
        if features(target).any(is_beyond) {
            all.extend(["target_os", "target_env"].map(same));
        }
        all
    }
}

fn all(conditions: &[Condition]) -> String {
    let is_first = |(index, it): &(usize, &Condition)| !conditions[..*index].contains(it);
    let distinct = conditions.iter().enumerate().filter(is_first).map(|(_, it)| it.to_string());
    format!("all({})", Vec::from_iter(distinct).join(", "))
}
