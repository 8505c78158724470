//! One form of a shim on some targets.

use std::fmt;

use crate::code::{Linked, ShimCode, Slow};
use crate::request::fields;

/// What the file has as the signature of an intrinsic that has no form on a target.
const NO_SIGNATURE: &str = "none";

/// What was prepared for some targets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LockEntry {
    /// The targets that it was made for.
    pub targets: Vec<EntryTarget>,
    /// What they share.
    pub prepared: Prepared,
}

/// A target that an entry was made for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct EntryTarget {
    /// Its name.
    pub triple: String,
    /// A `cfg` predicate for all targets on which the entry's code means the same. It is a flat
    /// `all(key = "value", not(key = "value"))`. Without one, the entry serves `triple` alone.
    pub predicate: Option<String>,
}

/// Why `prepare` could make no shim, as a clause.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StoredRefusal(pub String);

/// What LLVM made of one form of an intrinsic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prepared {
    /// That LLVM's major.
    pub llvm: u32,
    /// The form's signature, as LLVM prints it. `None` if the request has no form on the target.
    pub signature: Option<String>,
    /// The shim, or why there can be none.
    pub code: Result<ShimCode, StoredRefusal>,
}

impl LockEntry {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (mut targets, mut code) = (Vec::new(), ShimCode::default());
        let (mut llvm, mut signature, mut refusal) = (None, None, None);
        let (head, body) = text.split_once("\n|").unwrap_or((text, ""));
        for line in body.split_terminator('\n') {
            let line = line.strip_prefix('|').unwrap_or(line);
            code.body += line.strip_prefix(' ').unwrap_or(line);
            code.body.push('\n');
        }
        for (key, value) in fields(head) {
            match key {
                "target" => {
                    let (triple, predicate) = target(value);
                    let (triple, predicate) = (triple.to_owned(), predicate.map(str::to_owned));
                    targets.push(EntryTarget { triple, predicate });
                }
                "llvm" => llvm = value.parse().ok(),
                "signature" => signature = Some(value),
                "refused" => refusal = Some(StoredRefusal(value.to_owned())),
                "feature" => code.features.push(value.to_owned()),
                "parameter" => code.parameters.push(value.to_owned()),
                "slow" => {
                    let (features, cause) = value.split_once(' ')?;
                    let features = features.split(',').map(str::to_owned).collect();
                    code.slow = Some(Slow { features, cause: cause.to_owned() });
                }
                "results" => code.results = value.parse().ok()?,
                "symbol" => value.clone_into(&mut code.linked.get_or_insert_default().symbol),
                "bitcode" => {
                    for at in (0..value.len()).step_by(2) {
                        let byte = u8::from_str_radix(value.get(at..at + 2)?, 16).ok()?;
                        code.linked.as_mut()?.bitcode.push(byte);
                    }
                }
                _ => return None,
            }
        }
        let code = refusal.map_or(Ok(code), Err);
        let signature = signature?;
        let signature = (signature != NO_SIGNATURE).then(|| signature.to_owned());
        Some(Self { targets, prepared: Prepared { llvm: llvm?, signature, code } })
    }
}

impl fmt::Display for LockEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for EntryTarget { triple, predicate } in &self.targets {
            write!(f, "target {triple}")?;
            if let Some(predicate) = predicate {
                write!(f, " if {predicate}")?;
            }
            f.write_str("\n")?;
        }
        let Prepared { llvm, signature, code } = &self.prepared;
        write!(f, "llvm {llvm}\nsignature {}", signature.as_deref().unwrap_or(NO_SIGNATURE))?;
        let code = match code {
            Ok(code) => code,
            Err(StoredRefusal(reason)) => {
                return write!(f, "\nrefused {}", reason.replace(['\n', '\r'], " ").trim());
            }
        };
        code.features.iter().try_for_each(|name| write!(f, "\nfeature {name}"))?;
        code.parameters.iter().try_for_each(|ty| write!(f, "\nparameter {ty}"))?;
        write!(f, "\nresults {}", code.results)?;
        if let Some(Slow { features, cause }) = &code.slow {
            write!(f, "\nslow {} {cause}", features.join(","))?;
        }
        if let Some(Linked { symbol, bitcode }) = &code.linked {
            write!(f, "\nsymbol {symbol}")?;
            for line in bitcode.chunks(64) {
                f.write_str("\nbitcode ")?;
                line.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
            }
        }
        // Editors strip the spaces at the end of a line.
        code.body.lines().try_for_each(|line| write!(f, "\n{}", format!("| {line}").trim_end()))
    }
}

/// The triples at the start of an entry's text, each with its predicate if it has one.
pub(super) fn targets(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    text.split('\n').map_while(|line| line.strip_prefix("target ")).map(target)
}

fn target(value: &str) -> (&str, Option<&str>) {
    value.split_once(" if ").map_or((value, None), |(triple, it)| (triple, Some(it)))
}
