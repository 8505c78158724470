//! From the records of `Intrinsics.td` to our model. A class that is not known here is an error.

mod properties;
mod record;
mod signature;

use anyhow::{Context, Result, ensure};
use intrinsics_core::architectures;
use intrinsics_db::{OLDEST, Pattern, Properties};

use self::record::Record;

pub(crate) struct Intrinsic {
    pub(crate) name: String,
    pub(crate) pattern: Pattern,
    /// Empty for the releases of which only the signatures are kept.
    pub(crate) properties: Properties,
}

pub(crate) fn intrinsics(records: &serde_json::Value, major: u32) -> Result<Vec<Intrinsic>> {
    let convert = |record: Record| {
        let name = match record.text("LLVMName") {
            "" => record.name().replacen("int_", "llvm.", 1).replace('_', "."),
            name => name.to_owned(),
        };
        let pattern = signature::pattern(record, major)?;
        let mut properties = Properties::default();
        if major >= OLDEST {
            check_owner(&name, record.text("TargetPrefix"))?;
            properties = properties::properties(record)?;
        }
        anyhow::Ok(Intrinsic { name, pattern, properties })
    };
    Record::instances(records, "Intrinsic")
        .map(|record| convert(record).with_context(|| format!("in `{}`", record.name())))
        .collect()
}

/// The intrinsics of a back end that core doesn't know would pass on every architecture.
fn check_owner(name: &str, prefix: &str) -> Result<()> {
    ensure!(
        prefix.is_empty() || architectures(name).is_some(),
        "`{prefix}` is a new back end: add it to `OWNERS` in intrinsics-core/src/arch.rs"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn convert(prefix: &str) -> Result<Vec<Intrinsic>> {
        let records = json!({
            "!instanceof": { "Intrinsic": ["nop"] },
            "nop": {
                "!name": format!("int_{prefix}_nop"),
                "TargetPrefix": prefix,
                "DisableDefaultAttributes": 0,
            },
        });
        intrinsics(&records, OLDEST)
    }

    #[test]
    fn a_new_back_end_is_refused() {
        assert_eq!(convert("x86").unwrap()[0].name, "llvm.x86.nop");
        let error = convert("pdp11").err().unwrap();
        assert!(format!("{error:#}").contains("`pdp11` is a new back end"), "{error:#}");
    }
}
