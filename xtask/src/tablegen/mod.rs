//! From the records of `Intrinsics.td` to our model. A class that is not known here is an error.

mod properties;
mod record;
mod signature;

use anyhow::{Context, Result, ensure};
use intrinsics_core::architectures;
use intrinsics_db::{OLDEST, Pattern, Properties};

use self::record::Record;
use crate::requirement::{self, Clauses};

pub(crate) struct Intrinsic {
    pub(crate) name: String,
    pub(crate) pattern: Pattern,
    /// Empty for the releases of which only the signatures are kept.
    pub(crate) properties: Properties,
    /// What its `TargetFeatures` require.
    pub(crate) features: Clauses,
}

pub(crate) fn intrinsics(records: &serde_json::Value, major: u32) -> Result<Vec<Intrinsic>> {
    let convert = |record: Record| {
        let name = name(record);
        let pattern = signature::pattern(record, major)?;
        let mut properties = Properties::default();
        if major >= OLDEST {
            check_owner(&name, record.text("TargetPrefix"))?;
            properties = properties::properties(record)?;
        }
        let features = requirement::parse(record.text("TargetFeatures"))?;
        anyhow::Ok(Intrinsic { name, pattern, properties, features })
    };
    Record::instances(records, "Intrinsic")
        .map(|record| convert(record).with_context(|| format!("in `{}`", record.name())))
        .collect()
}

/// Each builtin of clang or MSVC that is nothing but a call, with its intrinsic.
pub(crate) fn builtins(records: &serde_json::Value) -> Vec<(String, String)> {
    let of = |record: Record| {
        let builtins = ["ClangBuiltinName", "MSBuiltinName"].map(|field| record.text(field));
        Vec::from_iter(
            builtins.iter().filter(|it| !it.is_empty()).map(|it| (it.to_string(), name(record))),
        )
    };
    Record::instances(records, "Intrinsic").flat_map(of).collect()
}

fn name(intrinsic: Record) -> String {
    match intrinsic.text("LLVMName") {
        "" => intrinsic.name().replacen("int_", "llvm.", 1).replace('_', "."),
        name => name.to_owned(),
    }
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
    fn sets_of_values_defaults_and_features_are_read() {
        let property = |class: &str, mut fields: serde_json::Value| {
            (fields["ArgNo"], fields["!superclasses"]) =
                (2.into(), json!(["IntrinsicProperty", class]));
            fields
        };
        let records = json!({
            "!instanceof": { "Intrinsic": ["f"] },
            "f": {
                "!name": "int_x86_f",
                "DisableDefaultAttributes": 1,
                "TargetFeatures": "a,b|c",
                "IntrProperties": [{"def": "immediate"}, {"def": "set"}],
            },
            "immediate": property("ImmArg", json!({"Default": {"def": "four"}})),
            "four": {"Value": 4},
            "set": property("RangeSet", json!({"Ranges": [[-1, 1], [4, 4]]})),
        });
        let Intrinsic { properties, features, .. } = intrinsics(&records, 23).unwrap().remove(0);
        let row = "reads writes imm(1, -1..=4) values(1, -1..=1 | 4) default(1, 4)";
        assert_eq!((properties.to_string().as_str(), row.parse()), (row, Ok(properties.clone())));
        assert_eq!(properties.values(1).unwrap().to_string(), "-1..=1 | 4");
        assert!(requirement::words(&features).eq(["a|c", "b|c"]));
    }

    #[test]
    fn a_new_back_end_is_refused() {
        assert_eq!(convert("x86").unwrap()[0].name, "llvm.x86.nop");
        let error = convert("pdp11").err().unwrap();
        assert!(format!("{error:#}").contains("`pdp11` is a new back end"), "{error:#}");
    }
}
