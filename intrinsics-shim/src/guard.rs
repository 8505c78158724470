//! The targets on which a shim's Rust is right, for source that may be built for any.

use crate::Shim;
use crate::isa::ObjectFormat;

impl Shim {
    /// The targets on which [`Shim::body`] is right, as `all(key = "value", not(key = "value"), ..)`.
    ///
    /// It is to be evaluated against `Target::cfg`, which has the unstable target features too.
    pub fn conditions(&self) -> String {
        self.guard()
    }

    /// A `cfg` predicate that holds only where the code means what it does on the shim's own target.
    pub(crate) fn guard(&self) -> String {
        let processor = &self.processor;
        let same = |key: &str| format!("{key} = {:?}", processor.cfg(key));
        let float_feature = format!("target_feature = {:?}", processor.isa.float_feature());
        let templates = || self.arms.iter().map(|(code, _)| code.template());
        let calls = templates().any(|it| !it.callees.is_empty());
        let has_constants = templates().any(|it| it.has_constants);

        let mut all = Vec::from(["target_arch", "target_pointer_width", "target_endian"].map(same));
        match processor.vector_bits {
            0 if calls => all.push(format!("not({float_feature})")),
            0 => {}
            _ => all.push(float_feature),
        }
        if calls || has_constants && processor.format != ObjectFormat::Elf {
            all.push(same("target_os"));
        } else if has_constants {
            all.push(r#"not(target_vendor = "apple")"#.to_owned());
        }
        // The code may use what its target has beyond the architecture's least, as Apple's do.
        let least = intrinsics_core::Target::of_arch(processor.isa.arch()).next();
        let is_beyond = |option: &(&str, Option<&str>)| {
            option.0 == "target_feature"
                && option.1 != Some("crt-static")
                && !least.iter().flat_map(|it| it.cfg()).any(|it| it == *option)
        };
        if processor.target.cfg().any(|option| is_beyond(&option)) {
            all.extend(["target_os", "target_env"].map(same));
        }
        all.dedup();
        format!("all({})", all.join(", "))
    }
}
