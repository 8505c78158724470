//! From the records of `Intrinsics.td` to our model. A class that is not known here is an error.

mod properties;
mod record;
mod signature;

use anyhow::{Context, Result};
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
        let properties =
            if major < OLDEST { Properties::default() } else { properties::properties(record)? };
        anyhow::Ok(Intrinsic { name, pattern, properties })
    };
    Record::instances(records, "Intrinsic")
        .map(|record| convert(record).with_context(|| format!("in `{}`", record.name())))
        .collect()
}
